"""A language's sounds: how a spelling divides into phonemes and syllables, and vowel harmony."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from netc.ir.arrays import require
from netc.ir.records import Record, Variant

Sounds = tuple[str, ...]


class Syllable(NamedTuple):
    onset: Sounds
    nucleus: Sounds
    coda: Sounds

    @property
    def sounds(self) -> Sounds:
        return self.onset + self.nucleus + self.coda


class Harmony(Record, frozen=True):
    name: str
    members: Sounds  # vowels, and silent marks that switch to this class
    dimension: int = 0  # such as backness or rounding; the harmonies of one are rivals


class HarmonyDimension:
    def __init__(self, harmonies: Sequence[Harmony], archiphonemes: Collection[Sounds]) -> None:
        self.harmonies = harmonies
        self.harmony_of = {member: harmony for harmony in harmonies for member in harmony.members}
        chosen = {vowel for vowels in archiphonemes if self.divides(vowels) for vowel in vowels}
        # Turkish a and e are unrounded, and pass that on, but follow a rounded vowel freely.
        self._exempt = {vowel for vowels in archiphonemes for vowel in vowels} - chosen

    def divides(self, vowels: Sounds) -> bool:
        return len({self.harmony_of.get(vowel) for vowel in vowels}) > 1

    def clashes(self, vowel: str, current: Harmony) -> bool:
        return self.harmony_of.get(vowel, current) is not current and vowel not in self._exempt

    def breaches(self, sounds: Sounds, marks: Mapping[int, str], agreeing: Collection[int]) -> int:
        """How many vowels differ in class from what comes before them, within a part of a compound."""
        current = self.harmonies[0]
        is_set = False  # whether a vowel of this part has chosen the harmony
        count = 0
        for place, sound in enumerate(sounds):
            if marks.get(place) in self.harmony_of:
                current = self.harmony_of[marks[place]]
                is_set = False
            if harmony := self.harmony_of.get(sound):
                if self.clashes(sound, current) and (is_set or place in agreeing):
                    count += 1
                current = harmony
                is_set = True
        return count


class Phonology(Variant, frozen=True, eq=False, dict=True):
    vowels: Sounds
    consonants: Sounds
    marks: Sounds  # silent; each starts a syllable
    archiphonemes: dict[str, Sounds]  # a symbol such as A, and the vowels that it stands for
    clusters: tuple[Sounds, ...]  # sequences that stay in one syllable
    harmonies: tuple[Harmony, ...]  # the first of each dimension holds until a vowel says otherwise
    features: dict[str, Sounds] = {}  # noqa: RUF012  # distinctive ones, and the sounds that have each

    def check(self) -> None:
        require(all(self.inventory), "a phoneme has no name")
        require(all(self.archiphonemes.values()), "an archiphoneme stands for nothing")

    @cached_property
    def inventory(self) -> frozenset[str]:
        return frozenset([*self.vowels, *self.consonants, *self.marks, *self.archiphonemes])

    @property
    def sounds_by_part(self) -> tuple[Sounds, Sounds, Sounds]:
        """What an onset, a nucleus and a coda are made of."""
        return self.consonants, self.vowels, self.consonants

    @cached_property
    def nuclei(self) -> frozenset[str]:
        return frozenset([*self.vowels, *self.archiphonemes])

    @cached_property
    def dimensions(self) -> tuple["HarmonyDimension", ...]:
        numbers = sorted({harmony.dimension for harmony in self.harmonies})
        rivals = ([h for h in self.harmonies if h.dimension == number] for number in numbers)
        return tuple(HarmonyDimension(own, self.archiphonemes.values()) for own in rivals)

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
        """What the morphs spell: each archiphoneme agrees with the last vowel that has a class, in each dimension.

        This is the standard that a network's output is marked against. It never feeds the network.
        """
        current = {dimension: dimension.harmonies[0] for dimension in self.dimensions}
        spoken = []
        for morph in morphs:
            sounds = []
            for sound in morph:
                if choices := self.archiphonemes.get(sound):
                    sound = min(
                        choices, key=lambda vowel: sum(d.clashes(vowel, h) for d, h in current.items())
                    )
                for dimension in self.dimensions:
                    current[dimension] = dimension.harmony_of.get(sound, current[dimension])
                if sound not in self.marks:
                    sounds.append(sound)
            spoken.append(tuple(sounds))
        return spoken

    def keeps_harmony(self, written: Sequence[Sounds], said: Sounds) -> bool:
        """Whether a slip breaks harmony no more often than the word whose morphs are `written` so.

        A vowel of a suffix must agree with the last vowel before it that has a class or, failing one, with
        the first harmony: a stem with only neutral vowels takes front suffixes.
        """
        intended = tuple(sound for morph in self.pronounce(written) for sound in morph)
        symbols = [symbol for morph in written for symbol in morph]
        # Where each mark and archiphoneme stands in the intended word.
        marks: dict[int, str] = {}
        agreeing: set[int] = set()
        place = 0
        for symbol in symbols:
            if symbol in self.marks:
                marks[place] = symbol
                continue
            if symbol in self.archiphonemes:
                agreeing.add(place)
            place += 1
        moved = _places_in(intended, said)
        moved_marks = {moved[place]: mark for place, mark in marks.items()}
        moved_agreeing = {moved[place] for place in agreeing}
        return all(
            dimension.breaches(said, moved_marks, moved_agreeing)
            <= dimension.breaches(intended, marks, agreeing)
            for dimension in self.dimensions
        )


def _places_in(intended: Sounds, said: Sounds) -> list[int]:
    """Where each sound of a word, and its end, lies in a slip of it."""
    from rapidfuzz.distance import Levenshtein

    places = [len(said)] * (len(intended) + 1)
    for block in Levenshtein.opcodes(intended, said):
        for place in range(block.src_start, block.src_end):
            places[place] = min(block.dest_start + place - block.src_start, block.dest_end)
    return places
