"""Words as the sequences of patterns that the unrolled kernel reads."""

from collections.abc import Mapping, Sequence

import numpy as np

from netc.ir.alphabet import Word
from netc.ir.coding import Coding
from netrun.kernels.arrays import Array
from netrun.kernels.noise import stream_key
from netrun.kernels.unrolled.layout import NO_UNIT, Sequences


def pattern_table(patterns: Sequence[tuple[int, ...]], places: int) -> Array:
    """Patterns as [step, place]. There are few distinct ones, so each is laid out once."""
    numbers: dict[tuple[int, ...], int] = {}
    steps = [numbers.setdefault(pattern, len(numbers)) for pattern in patterns]
    table = np.full((len(numbers), places), NO_UNIT, np.int16)
    for row, pattern in enumerate(numbers):
        table[row, : len(pattern)] = pattern
    return table[steps]


def code_words(
    codings: Sequence[Coding],
    symbols: Mapping[int, Sequence[Word]],
    names: Sequence[str] | None,
    places: int = 1,
    shares: Mapping[int, Sequence[Sequence[Word]]] | None = None,
) -> Sequences:
    """The words' patterns in the codings that `symbols` has. In the others they have no steps.

    `names` start their dropout and noise, if there is any. `shares` are the steps of the outputs that are aligned.
    """
    count = len(symbols[min(symbols)])
    patterns: list[tuple[int, ...]] = []
    first, length = np.zeros((len(codings), count), np.int64), np.zeros((len(codings) + 1, count), np.int64)
    length[-1] = 1
    for index, words in symbols.items():
        coding = codings[index]
        start = len(patterns)
        lengths = []
        for *chunks, last in shares[index] if shares and index in shares else map(coding.chunks, words):
            patterns += [coding.pattern(chunk, False) for chunk in chunks]
            patterns.append(coding.pattern(last, True))
            lengths.append(len(chunks) + 1)
        length[index] = lengths
        first[index] = start + np.cumsum(lengths) - lengths
    keys = np.array([stream_key(0, name) for name in names] if names else [0] * count, np.uint64)
    return Sequences(pattern_table(patterns, max(places, *map(len, patterns))), first, length, keys)
