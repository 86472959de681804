"""A language's sounds: how a spelling divides into phonemes and syllables, and vowel harmony."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from attrs import frozen

from netc.ir.arrays import require

Sounds = tuple[str, ...]


class Syllable(NamedTuple):
    onset: Sounds
    nucleus: Sounds
    coda: Sounds

    @property
    def sounds(self) -> Sounds:
        return self.onset + self.nucleus + self.coda


@frozen
class Harmony:
    name: str
    members: Sounds  # vowels, and silent marks that switch to this class


@frozen(eq=False)
class Phonology:
    vowels: Sounds
    consonants: Sounds
    marks: Sounds  # silent; each starts a syllable
    archiphonemes: dict[str, Sounds]  # a symbol such as A, and the vowels that it stands for
    clusters: tuple[Sounds, ...]  # sequences that stay in one syllable
    harmonies: tuple[Harmony, ...]  # the first holds until a vowel says otherwise

    def __attrs_post_init__(self) -> None:
        require(all(self.inventory), "a phoneme has no name")
        require(all(self.archiphonemes.values()), "an archiphoneme stands for nothing")

    @cached_property
    def inventory(self) -> frozenset[str]:
        return frozenset([*self.vowels, *self.consonants, *self.marks, *self.archiphonemes])

    @cached_property
    def nuclei(self) -> frozenset[str]:
        return frozenset([*self.vowels, *self.archiphonemes])

    @cached_property
    def harmony_of(self) -> dict[str, Harmony]:
        return {member: harmony for harmony in self.harmonies for member in harmony.members}

    @cached_property
    def _cluster_set(self) -> frozenset[Sounds]:
        return frozenset(self.clusters)

    @cached_property
    def _symbol(self) -> re.Pattern[str]:
        longer = sorted((symbol for symbol in self.inventory if len(symbol) > 1), key=len, reverse=True)
        return re.compile("|".join([*map(re.escape, longer), "."]), re.DOTALL)

    def segment(self, spelling: str) -> Sounds:
        """The longest symbols from the left. A character that is no symbol stands alone."""
        return tuple(self._symbol.findall(spelling))

    def syllabify(self, sounds: Sounds) -> list[Syllable]:
        """One nucleus a syllable. A later syllable starts with a mark, one consonant, or a declared cluster."""
        marked = [index for index, sound in enumerate(sounds) if sound in self.marks and index]
        if marked:
            return [
                s
                for start, stop in pairwise([0, *marked, len(sounds)])
                for s in self.syllabify(sounds[start:stop])
            ]
        nuclei: list[tuple[int, int]] = []
        for index, sound in enumerate(sounds):
            if sound in self.nuclei:
                if (
                    nuclei
                    and nuclei[-1][1] == index
                    and sounds[nuclei[-1][0] : index + 1] in self._cluster_set
                ):
                    nuclei[-1] = (nuclei[-1][0], index + 1)
                else:
                    nuclei.append((index, index + 1))
        if not nuclei:
            return [Syllable(sounds, (), ())] if sounds else []
        cuts = [0, *(self._cut(sounds, left[1], right[0]) for left, right in pairwise(nuclei)), len(sounds)]
        return [
            Syllable(sounds[start:first], sounds[first:last], sounds[last:stop])
            for (first, last), (start, stop) in zip(nuclei, pairwise(cuts), strict=True)
        ]

    def _cut(self, sounds: Sounds, start: int, stop: int) -> int:
        return next(
            (i for i in range(start, stop - 1) if sounds[i:stop] in self._cluster_set), max(start, stop - 1)
        )

    def pronounce(self, morphs: Iterable[Sounds]) -> list[Sounds]:
        """What the morphs spell: each archiphoneme agrees with the last vowel that has a class.

        This is the standard that a network's output is marked against. It never feeds the network.
        """
        current = self.harmonies[0].members if self.harmonies else ()
        spoken = []
        for morph in morphs:
            sounds = []
            for sound in morph:
                if choices := self.archiphonemes.get(sound):
                    sound = next((vowel for vowel in choices if vowel in current), choices[0])
                if harmony := self.harmony_of.get(sound):
                    current = harmony.members
                if sound not in self.marks:
                    sounds.append(sound)
            spoken.append(tuple(sounds))
        return spoken

    def switches(self, sounds: Sequence[str]) -> int:
        """How often a word goes from one harmony to another. A native word that is no compound never does."""
        classes = (self.harmony_of[sound].name for sound in sounds if sound in self.harmony_of)
        return sum(a != b for a, b in pairwise(classes))
