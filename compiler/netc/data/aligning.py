"""Shares the sounds of each word out among its letters, by expectation maximisation."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from netc.ir.alphabet import Word
from netc.ir.coding import Coding
from netc.ir.corpus import Corpus

Array = NDArray[Any]

_USUAL_MOST = 3  # sounds for one letter, unless a word needs more
_ROUNDS = 8
_LONGER = 0.1  # at first, how much less likely each further sound makes a share
_EARLIER = 1e-6  # where two letters could have a sound, as in "aa", the first gets it


def shares_of(coding: Coding, corpus: Corpus, rows: list[int]) -> list[list[Word]]:
    """For an output that goes along an input. The rows' order has no part in it."""
    ordered = sorted(rows)
    sounds = list(map(coding.spoken, corpus.symbols(coding.alphabet.column, ordered)))
    found = dict(zip(ordered, aligned(corpus.symbols(coding.along, ordered), sounds), strict=True))
    return [found[row] for row in rows]


def aligned(spellings: Sequence[Word], sounds: Sequence[Word]) -> list[list[Word]]:
    """For each word: the sounds of each of its letters, of which there may be none."""
    by_shape = defaultdict(list)
    for place, (letters, said) in enumerate(zip(spellings, sounds, strict=True)):
        by_shape[len(letters), len(said)].append(place)
    numbers: dict[Any, int] = {}  # of the letters, and of the runs of sounds
    keys = [
        _keys([spellings[p] for p in own], [sounds[p] for p in own], numbers) for own in by_shape.values()
    ]
    known = np.unique(np.concatenate([np.unique(each) for each in keys]))
    pairs = [np.searchsorted(known, each).astype(np.int32) for each in keys]
    letter_of = known >> 32
    lengths = np.array([len(key) if isinstance(key, tuple) else 0 for key in numbers])
    chances = _LONGER ** abs(lengths[known & 0xFFFFFFFF] - 1.0)
    for _ in range(_ROUNDS):
        counts = sum(np.bincount(own.ravel(), _posteriors(chances[own]).ravel(), len(known)) for own in pairs)
        chances = (counts + 1e-9) / np.bincount(letter_of, counts + 1e-9)[letter_of]
    found: list[list[Word]] = [[] for _ in spellings]
    for places, own in zip(by_shape.values(), pairs, strict=True):
        for place, ends in zip(places, _best_ends(np.log(chances[own])).tolist(), strict=True):
            found[place] = [sounds[place][start:end] for start, end in zip([0, *ends], ends, strict=False)]
    return found


def _keys(spellings: Sequence[Word], sounds: Sequence[Word], numbers: dict[Any, int]) -> Array:
    """Of each letter with each run of sounds, as [word, letter, the run's end, its length]."""
    letters, count = len(spellings[0]), len(sounds[0])
    most = max(_USUAL_MOST, -(-count // letters))
    spans = [(max(0, end - length), end) for end in range(count + 1) for length in range(most + 1)]
    runs = [[numbers.setdefault(said[start:end], len(numbers)) for start, end in spans] for said in sounds]
    own = np.array(
        [[numbers.setdefault(letter, len(numbers)) for letter in word] for word in spellings], np.int64
    )
    return own[:, :, None, None] << 32 | np.array(runs, np.int64).reshape(-1, 1, count + 1, most + 1)


def _before(values: Array, most: int, fill: float) -> Array:
    """From [word, end] to [word, end, length]: the value at the start of each run."""
    padded = np.pad(values, ((0, 0), (most, 0)), constant_values=fill)
    return np.lib.stride_tricks.sliding_window_view(padded, most + 1, axis=1)[:, :, ::-1]


def _posteriors(chances: Array) -> Array:
    """The chance that each letter has each run, given its whole word."""
    words, letters, ends, lengths = chances.shape
    found = np.zeros_like(chances)
    reached = np.zeros((words, ends))
    reached[:, 0] = 1
    for letter in range(letters):
        found[:, letter] = _before(reached, lengths - 1, 0) * chances[:, letter]
        reached = found[:, letter].sum(axis=2)
        reached /= reached.sum(axis=1, keepdims=True)
    left = np.zeros((words, ends))  # the chance of each end, given the whole word
    left[:, -1] = 1
    for letter in reversed(range(letters)):
        own = found[:, letter]
        own *= (left / np.maximum(own.sum(axis=2), 1e-300))[:, :, None]
        left = np.zeros((words, ends))
        for length in range(min(lengths, ends)):
            left[:, : ends - length] += own[:, length:, length]
    return found


def _best_ends(scores: Array) -> Array:
    """As [word, letter]: the number of sounds up to and including that letter's."""
    words, letters, ends, lengths = scores.shape
    best = np.full((words, ends), -np.inf)
    best[:, 0] = 0
    chosen = []
    for letter in range(letters):
        rivals = (
            _before(best, lengths - 1, -np.inf) + scores[:, letter] - _EARLIER * letter * np.arange(lengths)
        )
        chosen.append(rivals.argmax(axis=2))
        best = rivals.max(axis=2)
    found = np.full((words, letters), ends - 1)
    for letter in range(letters - 1, 0, -1):
        found[:, letter - 1] = found[:, letter] - chosen[letter][np.arange(words), found[:, letter]]
    return found
