"""A trained network with its weights found and its lesions made, ready to read words."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path

import numpy as np
from attrs import frozen

import netc
from netc.base.errors import NetcError, unknown
from netc.base.files import PathLike
from netc.base.notices import Progress, no_progress
from netc.ir.alphabet import Word
from netc.ir.layers import MEASURES
from netc.ir.network import Network
from netc.ir.parameters import Formula, calculate
from netrun.kernels.arrays import Array
from netrun.learning.experience import Experience
from netrun.learning.machine import layers_of
from netrun.learning.reader import Reader, Readings
from netrun.learning.weights import find_weights, identity
from netrun.lesions import Lesion, read_lesions
from netrun.provenance import chosen_seed, provenance
from netrun.threads import thread_count


@frozen
class Response:
    """The readings of the words that could be read, and why the others could not."""

    readings: Readings
    read: list[int]  # the places of the former among the stimuli
    notes: dict[int, str]
    problems: dict[int, str]


class Model:
    """A trained network, ready to read."""

    def __init__(
        self,
        network: Network | PathLike | None,
        weights: PathLike | None = None,
        parameters: Mapping[str, float] | None = None,
        latency: str | None = None,
        threads: int | None = None,
        lesions: Sequence[str | Lesion] = (),
        seed: int | None = None,
    ) -> None:
        self.network = netc.load(network)
        self.spec, self.threads, given = (
            layers_of(self.network),
            thread_count(threads),
            dict(parameters or {}),
        )
        if latency is not None and latency not in MEASURES:
            raise NetcError(unknown("latency measure", latency, MEASURES))
        self.weights, origin = find_weights(self.network, given, None if weights is None else Path(weights))
        self.values = self.network.values(self.weights.overrides | given)
        self.latency: Formula = (latency,) if latency else self.spec.latency
        self.tasks = ("naming", "decision") if self.spec.decision else ("naming",)
        damage = read_lesions(lesions)
        seed = chosen_seed(seed, matters=bool(damage))
        self.reader = Reader(self.network, self.values, self.weights.blocks, damage, seed, self.threads)
        self.provenance = provenance(
            self.network,
            self.weights.overrides | given,
            weights=origin,
            weights_hash=identity(self.weights.blocks),
            seed=self.weights.seed,
            updates=self.weights.updates,
            latency_measure=written(self.latency),
            **({"lesions": " ".join(map(str, damage)), "lesion_seed": seed} if damage else {}),
        )

    def latencies(self, readings: Readings) -> Array:
        return self._finite(self._calculated(self.latency, readings), written(self.latency), readings)

    def _calculated(self, formula: Formula, readings: Readings) -> Array:
        return np.broadcast_to(calculate(formula, {**self.values, **readings.measures}), len(readings.said))

    def _finite(self, values: Array, what: str, readings: Readings) -> Array:
        if len(bad := np.flatnonzero(~np.isfinite(values))):
            raise NetcError(
                f"{self.network.name}: {what} comes to {values[bad[0]]} for {len(bad):,} of {len(values):,} "
                f"words, first for the reading '{' '.join(readings.said[bad[0]])}'; "
                "a formula must give a number for every word"
            )
        return values

    def decisions(self, readings: Readings) -> tuple[Array, Array]:
        """Whether each is called a word, and the latency of that answer."""
        if not self.spec.decision:
            raise NetcError(
                f"{self.network.name} makes no lexical decisions: its source has no 'decide'; try dual_route.net"
            )
        evidence, yes, no = (self._calculated(formula, readings) for formula in self.spec.decision)
        is_word = self._finite(evidence, "the decision's evidence", readings) > 0
        return is_word, self._finite(np.where(is_word, yes, no), "the decision's latency", readings)

    def read_rows(self, rows: list[int], keep: Sequence[int] = ()) -> Readings:
        return self.reader.read_rows(rows, self.threads, keep)

    def right(self, rows: list[int], said: Sequence[Word]) -> list[bool]:
        """Whether each of some corpus words was said as the corpus has it."""
        coding = self.reader.coding
        words = self.spec.corpus.symbols(coding.alphabet.column, rows)
        wanted = ((*coding.spoken(word)[1:], "#") if coding.ahead else coding.spoken(word) for word in words)
        return [got == word for got, word in zip(said, wanted, strict=True)]

    def respond(
        self, texts: Sequence[str], keep: Sequence[int] = (), progress: Progress = no_progress
    ) -> Response:
        symbols: dict[int, list[Word]] = {index: [] for index in self.reader.inputs}
        read, notes, problems = [], {}, {}
        for place, text in enumerate(texts):
            remarks: list[str] = []
            try:
                forms = [self._input(index, text, remarks) for index in symbols]
            except NetcError as error:
                problems[place] = str(error)
                continue
            if (row := self.spec.corpus.row_of.get(text.lower())) is not None and self.spec.corpus.set_of[
                row
            ]:
                (due,) = self.spec.corpus.symbols(self.reader.coding.alphabet.column, [row])
                remarks += self._output_experience.lacks_syllables(due)
            read.append(place)
            for words, form in zip(symbols.values(), forms, strict=True):
                words.append(form)
            if remarks:
                notes[place] = "; ".join(dict.fromkeys(remarks))
        readings = self.reader.read(symbols, self.threads, keep, progress)
        for place, said, ended in zip(read, readings.said, readings.ended.tolist(), strict=True):
            if not said or not ended:
                fault = "the output did not end, and was cut off" if said else "the reading is empty"
                notes[place] = f"{notes[place]}; {fault}" if place in notes else fault
        return Response(readings, read, notes, problems)

    def _input(self, index: int, text: str, remarks: list[str]) -> Word:
        coding, corpus = self.spec.codings[index], self.spec.corpus
        column = coding.alphabet.column
        if column != "spelling" and text in corpus.row_of:
            (word,) = corpus.symbols(column, [corpus.row_of[text]])
            if "".join(word) != text:
                remarks.append(f"given the corpus's {column}, {' '.join(word)}")
        else:
            word = coding.alphabet.read(text)
            if 1 < len(text.split()) < len(word):
                remarks.append("read as one word, without its spaces")
        remarks += self._experience[index].lacks(word)
        return word

    @cached_property
    def _output_experience(self) -> Experience:
        return Experience(self.reader.coding, self.spec.corpus)

    @cached_property
    def _experience(self) -> dict[int, Experience]:
        return {index: Experience(self.spec.codings[index], self.spec.corpus) for index in self.reader.inputs}


def written(formula: Formula) -> str:
    """A postfix formula as a source would write it."""
    stack: list[str] = []
    for term in formula:
        if isinstance(term, str) and term.endswith("()"):
            stack[-1] = f"{term[:-2]}({stack[-1]})"
        elif isinstance(term, str) and term in "+-*/^":
            stack[-2:] = [f"({stack[-2]} {term} {stack[-1]})"]
        else:
            stack.append(term if isinstance(term, str) else f"{term:g}")
    return stack[0][1:-1] if stack[0].startswith("(") else stack[0]
