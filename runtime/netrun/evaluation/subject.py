"""A trained model as an evaluation sees it. Nothing else in this package knows how a model reads."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import pandas as pd

from netc.base.files import PathLike
from netc.base.results import Row
from netc.ir.alphabet import Alphabet, Word
from netc.ir.corpus import TRAINING, Corpus
from netc.ir.network import Network
from netc.ir.weights import CurvePoint
from netrun.learning.model import Model
from netrun.lesions import Lesion

PAPERS_MEASURE = "doubt"  # the column of `read_set` that is reported beside the model's own latency


class Conditions(NamedTuple):
    parameters: Mapping[str, float] | None
    latency: str | None  # a measure to use in place of the source's formula
    threads: int
    lesions: Sequence[Lesion]
    seed: int  # of the lesions


class Subject:
    def __init__(self, model: Model) -> None:
        self._model = model
        self.corpus: Corpus = model.spec.corpus
        self.written: Alphabet = model.spec.codings[min(model.reader.inputs)].alphabet
        self.spoken: Alphabet = model.reader.coding.alphabet
        self.says_stress: bool = model.reader.coding.stress
        self.mergers: Sequence[tuple[Word, Word]] = model.spec.mergers
        self.tasks: Sequence[str] = model.tasks
        self.provenance: Row = model.provenance
        self.seed: int = model.weights.seed
        self.curve: Sequence[CurvePoint] = model.weights.curve

    @classmethod
    def load(cls, network: Network, weights: PathLike | None, conditions: Conditions) -> "Subject":
        return cls(Model(network, weights, **conditions._asdict()))

    def read(self, words: Sequence[str]) -> pd.DataFrame:
        """word, said (a tuple of symbols), ended, latency and note. A word with an unknown letter has no row."""
        response = self._model.respond(words)
        return pd.DataFrame(
            {
                "word": [words[place] for place in response.read],
                "said": response.readings.said,
                "ended": response.readings.ended,
                "latency": self._model.latencies(response.readings),
                "note": [response.notes.get(place, "") for place in response.read],
            }
        )

    def read_set(self, name: str) -> pd.DataFrame:
        """word, said, target (both tuples), correct, latency and the measures, for `corpus.distinct_rows(name)`.

        If the model makes decisions, the training set has called_word and decision_latency too.
        """
        rows = self.corpus.distinct_rows(name)
        readings = self._model.read_rows(rows)
        targets = self.corpus.symbols(self.spoken.column, rows)
        columns = {
            "word": [self.corpus.words[row] for row in rows],
            "said": readings.said,
            "target": [self._model.reader.coding.spoken(target) for target in targets],
            "correct": self.right(rows, readings.said),
            "latency": self._model.latencies(readings),
            **readings.measures,
        }
        if name == TRAINING and "decision" in self.tasks:
            columns["called_word"], columns["decision_latency"] = self._model.decisions(readings)
        return pd.DataFrame(columns)

    def right(self, rows: list[int], said: Sequence[Word]) -> list[bool]:
        """Whether each of some rows of the corpus was said exactly as it was taught."""
        return self._model.right(rows, said)
