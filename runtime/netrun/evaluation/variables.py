"""Lexical variables, computed from all the words of a model's corpus."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import groupby, takewhile
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from attrs import frozen
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist

from netc.base.cache import cache_file, trim_cache
from netc.base.errors import NetcError
from netc.base.files import digest
from netc.base.version import VERSION
from netc.ir import storage
from netc.ir.alphabet import Alphabet, Word
from netc.ir.corpus import Corpus
from netrun.kernels.arrays import Array

OF_SOUNDS = ("phonological_n", "pld20", "onset_consistency", "rime_consistency", "levenshtein_consistency")

_NEAREST = 20
_WORDS_AT_ONCE = 256
_KIND = "neighbourhoods"


@frozen(eq=False)
class _Variables:
    columns: dict[str, Array]


def lexical_variables(
    corpus: Corpus, written: Alphabet, spoken: Alphabet, rows: list[int], threads: int
) -> pd.DataFrame:
    """Each variable for some rows of the corpus; NaN where it has no value. They are slow, so they are kept."""
    cells = ["\n".join(corpus.columns[alphabet.column]) for alphabet in (written, spoken)]
    key = digest(*cells, repr((written, spoken, rows)), VERSION, Path(__file__).read_bytes())
    copy = cache_file(_KIND, key)
    found = None
    if copy:
        with suppress(NetcError):
            found = storage.load(copy, _KIND, _Variables)
    if found is None:
        found = _Variables(_computed(corpus, written, spoken, rows, threads))
        if copy:
            with suppress(NetcError):
                storage.save(copy, _KIND, found)
            trim_cache()
    frequency = pd.Series(corpus.frequency[rows], dtype=float)
    return pd.DataFrame({"log_frequency": np.log10(frequency.where(frequency > 0)), **found.columns})


def _computed(
    corpus: Corpus, written: Alphabet, spoken: Alphabet, rows: list[int], threads: int
) -> dict[str, Array]:
    everything = list(range(len(corpus.words)))
    spellings = corpus.symbols(written.column, everything)
    sounds = [spoken.without_stress(word) for word in corpus.symbols(spoken.column, everything)]
    words = pd.DataFrame(
        [_parts(spelling, sound, written, spoken) for spelling, sound in zip(spellings, sounds, strict=True)]
    )
    orthographic_n, old20 = _neighbourhoods(spellings, rows, threads)
    phonological_n, pld20 = _neighbourhoods(sounds, rows, threads)
    return {
        "length": words["length"].to_numpy(float)[rows],
        "syllables": words["syllables"].to_numpy(float)[rows],
        "orthographic_n": orthographic_n,
        "phonological_n": phonological_n,
        "old20": old20,
        "pld20": pld20,
        "onset_consistency": _share_alike(words, ["head"], "onset")[rows],
        "rime_consistency": _share_alike(words, ["syllables", "body"], "rime")[rows],
        "levenshtein_consistency": old20 / pld20,
    }


class _Parts(NamedTuple):
    length: int
    syllables: int
    head: Word  # the letters that spell the onset
    onset: Word
    body: Word  # the letters that spell the rime
    rime: Word


def _parts(spelling: Word, sound: Word, written: Alphabet, spoken: Alphabet) -> _Parts:
    syllables = sum(symbol in spoken.vowel_of for symbol in sound)
    head = _onset(spelling, written)
    onset = _onset(sound, spoken)
    body = spelling[len(head) :]
    rime = sound[len(onset) :]
    if syllables > 1:  # where the first syllable ends is unknown, so take its vowel in context
        runs = [tuple(run) for _, run in groupby(body, key=written.vowel_of.__contains__)]
        body = sum(runs[:2], ())
        rime = rime[:1]
    return _Parts(len(spelling), syllables, head or spelling[:1], onset, body, rime)


def _onset(word: Word, alphabet: Alphabet) -> Word:
    return tuple(takewhile(lambda symbol: symbol not in alphabet.vowel_of, word))


def _share_alike(words: pd.DataFrame, group: list[str], outcome: str) -> Array:
    """For each word, the share of its group, itself included, that has its outcome."""
    friends = words.groupby([*group, outcome], sort=False).transform("size")
    shares: Array = (friends / words.groupby(group, sort=False).transform("size")).to_numpy(float)
    return shares


def stress_typicality(sounds: Sequence[Word], alphabet: Alphabet, tags: Sequence[str]) -> Array:
    """The share of words with a word's part of speech and length in syllables that are stressed where it is."""
    levels = [
        [alphabet.vowel_of[symbol][1] for symbol in word if symbol in alphabet.vowel_of] or [0]
        for word in sounds
    ]
    words = pd.DataFrame(
        {
            "tag": tags,
            "syllables": [len(word) for word in levels],
            "stressed": [word.index(max(word)) for word in levels],
        }
    )
    shares = _share_alike(words, ["tag", "syllables"], "stressed")
    return np.where((words["tag"] != "") & (words["syllables"] > 1), shares, np.nan)


def _neighbourhoods(words: list[Word], rows: list[int], threads: int) -> tuple[Array, Array]:
    """Coltheart's N, and the mean edit distance to the 20 nearest other words."""
    symbols = sorted({symbol for word in words for symbol in word})
    letters = {symbol: chr(33 + index) for index, symbol in enumerate(symbols)}
    spelled = ["".join(map(letters.__getitem__, word)) for word in words]
    others = sorted(set(spelled), key=len)
    texts = [spelled[row] for row in rows]
    lengths = np.array(list(map(len, others)))
    wanted = min(_NEAREST, len(others) - 1)
    count = np.zeros(len(texts))
    distance = np.full(len(texts), np.nan)
    by_length = sorted(range(len(texts)), key=lambda index: len(texts[index]))
    for length, group in groupby(by_length, key=lambda index: len(texts[index])):
        members = np.array(list(group))
        reach = 2
        # A word whose length differs by more than `reach` is further away than that, so look there only if need be.
        while len(members) and wanted:
            start, same, longer, stop = np.searchsorted(
                lengths, [length - reach, length, length + 1, length + reach + 1]
            )
            for part in np.array_split(members, -(-len(members) // _WORDS_AT_ONCE)):
                steps = cdist(
                    [texts[i] for i in part],
                    others[start:stop],
                    scorer=Levenshtein.distance,
                    dtype=np.uint8,
                    workers=threads,
                )
                count[part] = (steps[:, same - start : longer - start] == 1).sum(axis=1)
                total = np.zeros(len(part))
                missing = np.full(len(part), wanted)
                for step in range(1, reach + 2):
                    total += missing
                    missing = np.maximum(
                        0,
                        missing
                        - np.bitwise_count(np.packbits(steps == step, axis=1)).sum(axis=1, dtype=np.int64),
                    )
                distance[part] = np.where(missing == 0, total / wanted, np.nan)
            members = members[np.isnan(distance[members])]
            reach = 2 * reach + 1
    return count, distance
