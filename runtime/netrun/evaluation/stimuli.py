"""Words and nonwords for the benchmark effects, drawn from a model's own corpus. No latency has a part in that."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from netc.ir.alphabet import Word
from netrun.evaluation.regularity import Monosyllable, Rules, split
from netrun.evaluation.subject import Subject

_MOST_NONWORDS = 6000
_CALIPER = 0.5  # SDs by which the items of a pair may differ in a covariate


def stimuli(subject: Subject) -> pd.DataFrame:
    """word, sounds, is_word, length, first_sound, neighbours, log_frequency, regularity, position, is_homophone.

    The words are the training monosyllables with one pronunciation or, if it knows no vowels, all its words.
    """
    corpus, written, spoken = subject.corpus, subject.written, subject.spoken
    everything = list(range(len(corpus.words)))
    spellings = corpus.symbols(written.column, everything)
    sounds = [spoken.without_stress(word) for word in corpus.symbols(spoken.column, everything)]
    readings = Counter(spelling for spelling, _ in set(zip(spellings, sounds, strict=True)))
    rows = [row for row in corpus.distinct_rows() if readings[spellings[row]] == 1]
    judged: list[tuple[str | None, int | None]] = [(None, None)] * len(rows)
    if written.vowels and spoken.vowels and written != spoken:
        parts = {row: (split(spellings[row], written), split(sounds[row], spoken)) for row in rows}
        words = {
            row: Monosyllable(letters, said)
            for row, (letters, said) in parts.items()
            if letters and said and sum(sound in spoken.vowel_of for sound in sounds[row]) == 1
        }
        rules = Rules(list(words.values()), written)
        rows = list(words)
        judged = [*map(rules.judge, words.values())]
        made = list(rules.combinations())
    else:
        made = [(word, word) for word in _crossings([spellings[row] for row in rows])]
    made = [pair for pair in made if pair[0] not in readings]
    made = [made[index] for index in np.random.default_rng(0).permutation(len(made))[:_MOST_NONWORDS]]
    known = set(sounds)
    frequency = pd.Series(corpus.frequency[rows], dtype=float)
    real = pd.DataFrame(judged, columns=["regularity", "position"]).assign(
        word=[corpus.words[row] for row in rows],
        letters=[spellings[row] for row in rows],
        sounds=[sounds[row] for row in rows],
        log_frequency=np.log10(frequency.where(frequency > 0)),
        is_word=True,
    )
    invented = pd.DataFrame(made, columns=["letters", "sounds"]).assign(
        word=["".join(letters) for letters, _ in made], is_word=False
    )
    found = pd.concat([real, invented], ignore_index=True)
    found["length"] = found["letters"].map(len)
    found["first_sound"] = [word[0] for word in found["sounds"]]
    found["neighbours"] = _neighbours(found.pop("letters").tolist(), set(spellings))
    found["is_homophone"] = [word in known for word in found["sounds"]]
    return found


def _crossings(words: Sequence[Word]) -> Iterator[Word]:
    """Strings that begin as one word and go on as another, from a letter that the two have in the same place."""
    generator = np.random.default_rng(0)
    made = set()
    for first, second in (
        generator.integers(len(words), size=(20 * _MOST_NONWORDS, 2)).tolist() if words else ()
    ):
        start, end = words[first], words[second]
        cut = min(len(start), len(end)) // 2
        if start[cut] == end[cut]:
            made.add(start[:cut] + end[cut:])
    return iter(sorted(made))


def _neighbours(strings: Sequence[Word], words: set[Word]) -> list[int]:
    """Coltheart's N."""

    def gaps(word: Word) -> Iterator[tuple[Word, Word]]:
        return ((word[:place], word[place + 1 :]) for place in range(len(word)))

    lengths = set(map(len, strings))
    counts = Counter(gap for word in words if len(word) in lengths for gap in gaps(word))
    return [sum(counts[gap] - (string in words) for gap in gaps(string)) for string in strings]


def matched(
    first: pd.DataFrame, second: pd.DataFrame, same: Sequence[str], near: Sequence[str], most: int
) -> pd.DataFrame:
    """Pairs of labels, `first` and `second`, whose items agree in some columns and are near in others.

    Each item is used once. Those of the first set take their nearest partners in a fixed, random order.
    """
    first, second = (items.dropna(subset=list(near)) for items in (first, second))
    spread = pd.concat([first, second])[list(near)].astype(float).std().replace(0, 1).to_numpy()
    cells = {
        key: (group.index.to_numpy(), group[list(near)].to_numpy(float) / spread)
        for key, group in second.groupby(list(same))
    }
    first = first.sample(frac=1, random_state=0)
    keys = first[list(same)].itertuples(index=False, name=None)
    pairs: list[tuple[int, int]] = []
    for label, key, place in zip(first.index, keys, first[list(near)].to_numpy(float) / spread, strict=True):
        if key not in cells or len(pairs) == most:
            continue
        labels, places = cells[key]
        distances = abs(places - place).max(axis=1, initial=0)
        distances[labels < 0] = np.inf
        nearest = distances.argmin()
        if distances[nearest] <= _CALIPER:
            pairs.append((label, labels[nearest]))
            cells[key] = (np.where(labels == labels[nearest], -1, labels), places)
    return pd.DataFrame(pairs, columns=["first", "second"], dtype=int)
