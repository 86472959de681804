"""The codes that word nodes keep, and the distances from them."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from attrs import frozen

from netc.ir.alphabet import Word
from netc.ir.coding import Coding
from netc.ir.corpus import Corpus
from netrun.engine.keeping import kept
from netrun.engine.lesions import Lesion
from netrun.kernels.arrays import Array

WORDS_AT_ONCE = 48  # so that their distances to every unit stay in the cache
_SAMPLE = 1000  # words, for the typical distance to the nearest other word

Pattern = Sequence[int]  # the units that are on; one that is listed twice is at 2
Given = Array | Sequence[Pattern]


class Codes(ABC):
    """A code for each training word."""

    _lengths: Array  # squared

    @abstractmethod
    def squared_distances(self, given: Given) -> Array:
        """As [word, unit]."""

    @abstractmethod
    def damage(self, lesion: Lesion, seed: int, name: str) -> None: ...

    def typical_distance(self, own: Given) -> float:
        """The median squared distance from a word's code to the nearest code of another word."""
        sample = own[:: max(1, len(own) // _SAMPLE)]
        nearest = []
        for first in range(0, len(sample), WORDS_AT_ONCE):
            distances = self.squared_distances(sample[first : first + WORDS_AT_ONCE])
            nearest.append(np.where(distances > 1e-5 * self._lengths.max(), distances, np.inf).min(axis=1))
        median = float(np.median(np.concatenate(nearest)))
        return median if np.isfinite(median) else 1.0


class LayerCodes(Codes):
    """A layer's activations, as [word, unit]."""

    def __init__(self, activations: Array) -> None:
        self._centres = activations
        self._lengths = (activations**2).sum(axis=1)

    def squared_distances(self, given: Given) -> Array:
        codes = np.asarray(given)
        distances = (-2 * codes) @ self._centres.T
        distances += self._lengths
        distances += (codes**2).sum(axis=1, keepdims=True)
        return np.maximum(distances, 0, out=distances)  # type: ignore[no-any-return]

    def damage(self, lesion: Lesion, seed: int, name: str) -> None:
        size = float(np.sqrt((self._centres**2).mean()))
        self._centres = lesion.changed(self._centres, seed, name, size)
        self._lengths = (self._centres**2).sum(axis=1)


class PatternCodes(Codes):
    """An input's patterns. Few units are on, so a product is the sum of a few rows."""

    def __init__(self, cells: Array, counts: Array, shape: tuple[int, int]) -> None:
        """`cells` are the flat places, in [unit, word], of the units that are on."""
        self._centres: Array = np.zeros(shape, np.uint8)
        self._centres.ravel()[cells] = counts
        self._lengths = np.bincount(cells % shape[1], counts.astype(int) ** 2).astype(np.float32)
        self._most = int(counts.max())

    def squared_distances(self, given: Given) -> Array:
        distances = np.empty((len(given), len(self._lengths)), np.float32)
        for row, pattern in zip(distances, given, strict=True):
            fits = self._most * len(pattern) <= np.iinfo(np.uint8).max
            products = self._centres[list(pattern)].sum(
                axis=0, dtype=self._centres.dtype if fits else np.float32
            )
            np.multiply(products, np.float32(-2), out=row)
            row += self._lengths
            row += np.float32((np.bincount(pattern) ** 2).sum())
        return distances

    def damage(self, lesion: Lesion, seed: int, name: str) -> None:
        """Only the units that are on in a word have weights to its node."""
        cells = np.flatnonzero(self._centres)
        weights = self._centres.flat[cells].astype(np.float32)
        weights = lesion.changed(weights, seed, name, weights)
        self._centres = np.zeros(self._centres.shape, np.float32)
        self._centres.flat[cells] = weights
        self._lengths = np.bincount(cells % len(self._lengths), weights**2).astype(np.float32)


@frozen(eq=False)
class _KeptPatterns:
    cells: Array
    counts: Array
    typical_distance: float


def pattern_codes(coding: Coding, corpus: Corpus) -> tuple[PatternCodes, float]:
    """The training words' patterns, with their typical distance."""
    rows = corpus.rows()
    shape = (len(coding.units), len(rows))

    def compute() -> _KeptPatterns:
        patterns = patterns_of(coding, corpus.symbols(coding.alphabet.column, rows))
        words = np.repeat(np.arange(len(patterns)), list(map(len, patterns)))
        cells, counts = np.unique(np.concatenate(patterns) * len(patterns) + words, return_counts=True)
        return _KeptPatterns(
            cells, counts.astype(np.uint8), PatternCodes(cells, counts, shape).typical_distance(patterns)
        )

    words = "\n".join(corpus.columns[coding.alphabet.column])
    found = kept(
        "words",
        _KeptPatterns,
        compute,
        words,
        corpus.set_of.tobytes(),
        repr(coding),
        Path(__file__).read_bytes(),
    )
    return PatternCodes(found.cells, found.counts, shape), found.typical_distance


def patterns_of(coding: Coding, words: Sequence[Word]) -> list[Pattern]:
    return [coding.pattern(coding.spoken(word), True) for word in words]
