"""The lexical variables of the paper's Table 2, computed from all the words of a model's corpus."""

from collections import Counter
from collections.abc import Hashable, Sequence
from contextlib import suppress
from itertools import groupby, takewhile
from pathlib import Path

import numpy as np
from attrs import frozen
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist

from netc.base.cache import cache_file, trim_cache
from netc.base.errors import NetcError
from netc.base.files import digest
from netc.ir import storage
from netc.ir.alphabet import Alphabet, Word
from netc.ir.corpus import Corpus
from netrun.kernels.arrays import Array

_NEAREST = 20
_WORDS_AT_ONCE = 256
_KIND = "neighbourhoods"


@frozen(eq=False)
class _Neighbourhoods:
    count: Array
    distance: Array


def lexical_variables(
    corpus: Corpus, written: Alphabet, spoken: Alphabet, rows: list[int], threads: int
) -> dict[str, Array]:
    """Each variable for some rows of the corpus; NaN where it has no value."""
    everything = list(range(len(corpus.words)))
    spellings = corpus.symbols(written.column, everything)
    sounds = [spoken.without_stress(word) for word in corpus.symbols(spoken.column, everything)]
    syllables = [sum(symbol in spoken.vowel_of for symbol in word) for word in sounds]
    by_eye, by_ear = (_neighbourhoods(words, rows, threads) for words in (spellings, sounds))
    onsets = [_onset(word, written) for word in spellings], [_onset(word, spoken) for word in sounds]
    bodies, rimes = [], []
    for spelling, sound, count, letters, phonemes in zip(spellings, sounds, syllables, *onsets, strict=True):
        body, rime = spelling[len(letters) :], sound[len(phonemes) :]
        if (
            count > 1
        ):  # where a longer word's first syllable ends is unknown, so take its first vowel in context
            runs = [tuple(run) for _, run in groupby(body, key=written.vowel_of.__contains__)]
            body, rime = sum(runs[:2], ()), rime[:1]
        bodies.append((count, body))
        rimes.append(rime)
    frequency = corpus.frequency[rows].astype(float)
    with np.errstate(all="ignore"):
        return {
            "log_frequency": np.where(frequency > 0, np.log10(frequency), np.nan),
            "length": np.array([len(spellings[row]) for row in rows], float),
            "syllables": np.array(syllables, float)[rows],
            "orthographic_n": by_eye.count,
            "phonological_n": by_ear.count,
            "old20": by_eye.distance,
            "pld20": by_ear.distance,
            "onset_consistency": share_alike(
                [letters or word[:1] for letters, word in zip(onsets[0], spellings, strict=True)], onsets[1]
            )[rows],
            "rime_consistency": share_alike(bodies, rimes)[rows],
            "levenshtein_consistency": by_eye.distance / by_ear.distance,
        }


def _onset(word: Word, alphabet: Alphabet) -> Word:
    return tuple(takewhile(lambda symbol: symbol not in alphabet.vowel_of, word))


def share_alike(groups: Sequence[Hashable], outcomes: Sequence[Hashable]) -> Array:
    """For each word, the share of its group, itself included, that has its outcome."""
    sizes, friends = Counter(groups), Counter(zip(groups, outcomes, strict=True))
    return np.array([friends[pair] / sizes[pair[0]] for pair in zip(groups, outcomes, strict=True)])


def stress_typicality(words: Sequence[Word], alphabet: Alphabet, tags: Sequence[object]) -> Array:
    """The share of words with a word's part of speech and length in syllables that are stressed where it is."""
    levels = [
        [alphabet.vowel_of[symbol][1] for symbol in word if symbol in alphabet.vowel_of] or [0]
        for word in words
    ]
    shares = share_alike(
        [(tag, len(word)) for tag, word in zip(tags, levels, strict=True)],
        [word.index(max(word)) for word in levels],
    )
    return np.where(
        [tag is None or len(word) < 2 for tag, word in zip(tags, levels, strict=True)], np.nan, shares
    )


def _neighbourhoods(words: list[Word], rows: list[int], threads: int) -> _Neighbourhoods:
    """Coltheart's N, and the mean edit distance to the 20 nearest other words. They are slow, so they are kept."""
    letters = {
        symbol: chr(33 + index) for index, symbol in enumerate(sorted({s for word in words for s in word}))
    }
    texts = ["".join(map(letters.__getitem__, word)) for word in words]
    copy = cache_file(_KIND, digest(" ".join(texts), str(rows), Path(__file__).read_bytes()))
    if copy:
        with suppress(NetcError):
            return storage.load(copy, _KIND, _Neighbourhoods)
    found = _measure(sorted(set(texts), key=len), [texts[row] for row in rows], threads)
    if copy:
        with suppress(NetcError):
            storage.save(copy, _KIND, found)
        trim_cache()
    return found


def _measure(others: list[str], texts: list[str], threads: int) -> _Neighbourhoods:
    lengths, wanted = np.array(list(map(len, others))), min(_NEAREST, len(others) - 1)
    count, distance = np.zeros(len(texts)), np.full(len(texts), np.nan)
    by_length = sorted(range(len(texts)), key=lambda index: len(texts[index]))
    for length, group in groupby(by_length, key=lambda index: len(texts[index])):
        members, reach = np.array(list(group)), 2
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
                total, missing = np.zeros(len(part)), np.full(len(part), wanted)
                for step in range(1, reach + 2):
                    total += missing
                    missing = np.maximum(
                        0,
                        missing
                        - np.bitwise_count(np.packbits(steps == step, axis=1)).sum(axis=1, dtype=np.int64),
                    )
                distance[part] = np.where(missing == 0, total / wanted, np.nan)
            members, reach = members[np.isnan(distance[members])], 2 * reach + 1
    return _Neighbourhoods(count, distance)
