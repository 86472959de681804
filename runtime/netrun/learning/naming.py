"""`netrun.name`: pronunciations, latencies and activations from a trained network."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from attrs import Factory, frozen

import netc
from netc.base.errors import NetcError, listing, normal, unknown
from netc.base.files import PathLike
from netc.base.notices import Progress, log, no_progress
from netc.base.results import Row, Table, carried
from netc.base.tables import read_table
from netc.ir.alphabet import Word
from netc.ir.layers import MEASURES
from netc.ir.network import Network
from netc.ir.parameters import Formula, calculate
from netrun.kernels.arrays import Array
from netrun.learning.machine import layers_of
from netrun.learning.reader import Reader, Readings
from netrun.learning.weights import find_weights, identity
from netrun.provenance import provenance
from netrun.threads import thread_count

WORD_HEADINGS = ("word", "spelling", "words", "item", "stimulus", "nonword", "string", "orthography")


@frozen
class Stimulus:
    text: str
    place: str = ""  # file and line
    columns: dict[str, str] = Factory(dict)  # the rest of its row


Stimuli = str | os.PathLike[str] | Sequence[str | Stimulus]


def stimuli_from(words: Stimuli) -> list[Stimulus]:
    """One word, a list of them, or the path of a list or table (as a Path, since a str is a word)."""
    if isinstance(words, os.PathLike):
        table = read_table(words, {"word": WORD_HEADINGS}, or_list=True)
        return [Stimulus(r.cells["word"], table.place(r), table.others(r, ["word"])) for r in table.records]
    return [
        Stimulus(normal(word)) if isinstance(word, str) else word
        for word in ([words] if isinstance(words, str) else words)
    ]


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
        self.reader = Reader(self.network, self.values, self.weights.blocks)
        self.provenance = provenance(
            self.network,
            self.weights.overrides | given,
            weights=origin,
            weights_hash=identity(self.weights),
            seed=self.weights.seed,
            updates=self.weights.updates,
            latency_measure=written(self.latency),
        )

    tasks = ("naming",)

    def latencies(self, readings: Readings) -> Array:
        return np.broadcast_to(
            calculate(self.latency, {**self.values, **readings.measures}), len(readings.said)
        )

    def read_rows(self, rows: list[int], keep: Sequence[int] = ()) -> Readings:
        """Read some of the corpus's own words."""
        corpus, codings = self.spec.corpus, self.spec.codings
        symbols = {
            index: corpus.symbols(codings[index].alphabet.column, rows) for index in self.reader.inputs
        }
        return self.reader.read(symbols, [corpus.words[row] for row in rows], self.threads, keep)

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
            read.append(place)
            for words, form in zip(symbols.values(), forms, strict=True):
                words.append(form)
            if remarks:
                notes[place] = "; ".join(dict.fromkeys(remarks))
        readings = self.reader.read(symbols, [texts[place] for place in read], self.threads, keep, progress)
        for place in np.array(read, int)[~readings.ended].tolist():
            notes[place] = "; ".join(
                filter(None, [notes.get(place), "the output did not end, and was cut off"])
            )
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
        if unseen := coding.unseen(word):
            remarks.append(f"no training word has the bigram {listing(unseen)}")
        return word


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


def item_rows(
    stimuli: Sequence[Stimulus], response: Response, results: Mapping[str, Sequence[object]]
) -> tuple[tuple[str, ...], list[Row]]:
    """The columns and a row for each stimulus. `results` has a value for each word that could be read."""
    columns = ("word", *results, "note", "problem")
    rows: list[Row] = [{"word": stimulus.text, **carried(stimulus.columns, columns)} for stimulus in stimuli]
    others = tuple(name for name in rows[0] if name != "word") if rows else ()
    for name, values in results.items():
        for place, value in zip(response.read, values, strict=True):
            rows[place][name] = value
    for place, note in response.notes.items():
        rows[place]["note"] = note
    for place, problem in response.problems.items():
        rows[place]["problem"] = problem
        log.warning(f"{stimuli[place].place or f'word {place + 1}'}: {problem}")
    return (*columns, *others), rows


def name(
    network: Network | PathLike | None,
    words: Stimuli,
    *,
    weights: PathLike | None = None,
    latency: str | None = None,
    parameters: Mapping[str, float] | None = None,
    threads: int | None = None,
    progress: Progress = no_progress,
) -> Table:
    """Read words aloud: a row for each. One that cannot be read gets the reason, and the rest go on."""
    stimuli, model = stimuli_from(words), Model(network, weights, parameters, latency, threads)
    response = model.respond([stimulus.text for stimulus in stimuli], progress=progress)
    said = [" ".join(word) for word in response.readings.said]
    results = {"pronunciation": said, "latency": model.latencies(response.readings).tolist()}
    return Table(*item_rows(stimuli, response, results), model.provenance)


def activations(
    network: Network | PathLike | None,
    words: Stimuli,
    layer: str,
    *,
    weights: PathLike | None = None,
    parameters: Mapping[str, float] | None = None,
    threads: int | None = None,
) -> Table:
    """A layer's activations while words are read: a row for each word and step, and a column for each unit."""
    stimuli, model = stimuli_from(words), Model(network, weights, parameters, None, threads)
    layers = {model.spec.layers[index].name: index for index in sorted(model.reader.runs)}
    if layer not in layers:
        raise NetcError(unknown("layer", layer, layers))
    index, coding = layers[layer], model.spec.layers[layers[layer]].coding
    units = (
        model.spec.codings[coding].units if coding >= 0 else range(1, model.reader.machine.sizes[index] + 1)
    )
    columns = ("word", "item", "step", *(f"{layer}_{str(unit).strip('<>')}" for unit in units))
    response = model.respond([stimulus.text for stimulus in stimuli], [index])
    rows = [
        dict(zip(columns, (stimuli[place].text, place + 1, step, *values), strict=True))
        for place, steps in zip(response.read, response.readings.activations[index], strict=True)
        for step, values in enumerate(steps.tolist(), 1)
    ]
    return Table(columns, rows, model.provenance)


def accuracy(
    network: Network | PathLike | None, *, weights: PathLike | None = None, threads: int | None = None
) -> Table:
    """The share of each of the corpus's sets that is said exactly right."""
    model = Model(network, weights, threads=threads)
    rows = []
    for name in model.spec.corpus.sets:
        if words := model.spec.corpus.rows(name):
            correct = sum(model.right(words, model.read_rows(words).said))
            rows.append(
                {"set": name, "words": len(words), "correct": correct, "accuracy": correct / len(words)}
            )
    return Table.of(rows, model.provenance)
