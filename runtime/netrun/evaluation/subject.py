"""A network as an evaluation sees it. Nothing else in this package knows how a network reads."""

from collections.abc import Sequence
from contextlib import suppress

import pandas as pd

from netc.base.errors import NetcError
from netc.base.results import Row
from netc.ir.alphabet import Alphabet, Word
from netc.ir.arrays import floats, ints
from netc.ir.corpus import TRAINING, Corpus
from netc.ir.morphology import Morphology
from netc.ir.task import WORD
from netc.ir.weights import CurvePoint
from netrun.engine.responses import Outcome, Responses
from netrun.engine.simulator import Simulator
from netrun.evaluation.yardstick import fitted_values
from netrun.tasks.deciding import require_decisions
from netrun.tasks.items import NO_COMPETITOR, Item, Request
from netrun.tasks.job import spelled, task_of
from netrun.tasks.latencies import unit_of
from netrun.tasks.naming import remarks
from netrun.tasks.reading import Reading
from netrun.tasks.responding import Responding
from netrun.tasks.rows import require_latencies
from netrun.tasks.timing import Timetable

PAPERS_MEASURE = "doubt"  # the column of `read_set` that is reported beside the model's own latency


class Subject:
    """A network without a corpus is given one of the words that it knows, spelled as it should say them."""

    def __init__(self, simulator: Simulator) -> None:
        network = simulator.network
        self._simulator = simulator
        self._task = task = task_of(network)
        self._known: dict[str, Item] = {}
        self.mergers: Sequence[tuple[Word, Word]] = network.task.mergers
        self.tasks = ("naming", "decision") if network.decides else ("naming",)
        self.provenance: Row = simulator.provenance()
        self.seed: int = simulator.found.weights.seed if simulator.found else simulator.seed
        self.curve: Sequence[CurvePoint] = simulator.found.weights.curve if simulator.found else ()
        self.fitted_values = fitted_values(network)
        self.says_stress = isinstance(task, Reading) and task.output.stress
        if isinstance(task, Reading):
            self.corpus = network.corpus
            self.written = network.codings[task.ports[0]].alphabet
            self.spoken = task.output.alphabet
        else:
            self.written = self.spoken = self._know_vocabulary()

    @property
    def latency_unit(self) -> str:
        return unit_of(self._simulator.network, self._simulator.latency)

    def _know_vocabulary(self) -> Alphabet:
        counts: dict[str, float] = {}
        for target, count in self._task.vocabulary().items():
            item = self._task.item(Request(target, NO_COMPETITOR))
            word = target if isinstance(self._task, Responding) else spelled(item.intended)
            if spelled(item.intended):
                self._known.setdefault(word, item)
                counts[word] = counts.get(word, 0.0) + count
        if not counts:
            raise NetcError(
                f"{self._simulator.network.name} has no target with an intended response to evaluate"
            )
        words = [self._symbols(item.intended or ()) for item in self._known.values()]
        cells = {"spelling": tuple(map(" ".join, words))}
        sets = ints([0] * len(words))
        self.corpus = Corpus(
            "its own words", tuple(counts), cells, floats(counts.values()), (TRAINING,), sets
        )
        morphology = self._simulator.network.port(Morphology)
        vowels = morphology.phonology.vowels if morphology else ()
        consonants = sorted({symbol for word in words for symbol in word}.difference(vowels))
        return Alphabet("spelling", vowels, tuple(consonants), (), (), False)

    def _symbols(self, said: Word) -> Word:
        """A node that stands for a whole word is taken apart into its letters."""
        return said if not isinstance(self._task, Responding) else tuple(spelled(said).replace(" ", ""))

    def read(self, words: Sequence[str], *, decisions: bool = False) -> pd.DataFrame:
        """word, said (a tuple of symbols), ended, latency and note. A word that the network cannot take has no row.

        With `decisions`, it has called_word and decision_latency too.
        """
        items = {}
        for word in words:
            with suppress(NetcError):
                items[word] = self._known.get(word) or self._task.item(Request(word))
        responses, outcomes = self._run(list(items.values()))
        notes = (responses.problems.get(place, item.note) for place, item in enumerate(items.values()))
        return pd.DataFrame(
            {
                "word": pd.Series(list(items), dtype=object),
                "said": pd.Series([self._symbols(outcome.said) for outcome in outcomes], dtype=object),
                "ended": [not outcome.stalled for outcome in outcomes],
                "latency": pd.Series([outcome.latency for outcome in outcomes], dtype=float),
                "note": list(map(remarks, notes, outcomes)),
                **(self._decisions(outcomes) if decisions else {}),
            }
        )

    def read_set(self, name: str, rows: list[int] | None = None) -> pd.DataFrame:
        """word, said, target (both tuples), correct, latency and the measures, for a set's distinct rows, or some.

        If the network makes decisions, the training set has called_word and decision_latency too.
        """
        rows = self.corpus.distinct_rows(name) if rows is None else rows
        responses, outcomes = self._run(self._items(rows))
        said = [self._symbols(outcome.said) for outcome in outcomes]
        targets = self.corpus.symbols(self.spoken.column, rows)
        columns = {
            "word": [self.corpus.words[row] for row in rows],
            "said": said,
            "target": targets if self.says_stress else list(map(self.spoken.without_stress, targets)),
            "correct": self.right(rows, said),
            "latency": pd.Series([outcome.latency for outcome in outcomes], dtype=float),
            **(responses.readings.measures if responses.readings else {}),
        }
        if name == TRAINING and "decision" in self.tasks:
            columns |= self._decisions(outcomes)
        return pd.DataFrame(columns)

    def _decisions(self, outcomes: Sequence[Outcome]) -> dict[str, pd.Series]:
        require_decisions(self._simulator.network, outcomes)
        return {
            "called_word": pd.Series([outcome.decision == WORD for outcome in outcomes], dtype=bool),
            "decision_latency": pd.Series([outcome.decision_latency for outcome in outcomes], dtype=float),
        }

    def right(self, rows: list[int], said: Sequence[Word]) -> list[bool]:
        """Whether each of some rows of the corpus was said in a way that the corpus lists for it."""
        if isinstance(self._task, Reading):
            listed = map(self._task.pronunciations, self._task.corpus_items(rows))
        else:
            listed = map(list, zip(self.corpus.symbols("spelling", rows)))
        return [word in own for word, own in zip(said, listed, strict=True)]

    def _items(self, rows: list[int]) -> list[Item]:
        if isinstance(self._task, Reading):
            return self._task.corpus_items(rows)
        return [self._known[self.corpus.words[row]] for row in rows]

    def _run(self, items: Sequence[Item]) -> tuple[Responses, list[Outcome]]:
        """One run of each. A reading that does not fit its chain counts as no response."""
        responses = self._simulator.run(list(map(Timetable(self._simulator.values).trial, items)))
        outcomes = [own[0] if own else Outcome((), True, None, 1, 0, 1) for own in responses.outcomes]
        require_latencies(self._simulator, outcomes)
        return responses, outcomes
