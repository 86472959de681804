"""Lexical variables, computed from all the words of a model's corpus."""

from collections.abc import Sequence
from itertools import groupby, takewhile
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from attrs import frozen

from netc.ir.alphabet import Alphabet, Word
from netc.ir.corpus import Corpus
from netrun.engine.keeping import kept
from netrun.evaluation.neighbourhoods import neighbourhoods
from netrun.kernels.arrays import Array

OF_SOUNDS = ("phonological_n", "pld20", "onset_consistency", "rime_consistency", "levenshtein_consistency")

_KIND = "neighbourhoods"


@frozen(eq=False)
class _Variables:
    columns: dict[str, Array]


def lexical_variables(
    corpus: Corpus, written: Alphabet, spoken: Alphabet, rows: list[int], threads: int
) -> pd.DataFrame:
    """Each variable for some rows of the corpus; NaN where it has no value. They are slow, so they are kept."""
    cells = ["\n".join(corpus.columns[alphabet.column]) for alphabet in (written, spoken)]
    found = kept(
        _KIND,
        _Variables,
        lambda: _Variables(_computed(corpus, written, spoken, rows, threads)),
        *cells,
        repr((written, spoken, rows)),
        Path(__file__).read_bytes(),
    )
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
    orthographic_n, old20 = neighbourhoods(spellings, rows, threads)
    phonological_n, pld20 = neighbourhoods(sounds, rows, threads)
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
