"""Aligns what was said with what was intended, in one word or several, and finds where each wrong sound came from."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from netc.ir.phonology import Phonology, Sounds, Syllable
from netc.ir.task import WORD


class Spoken(NamedTuple):
    """A word's syllables are counted from its stem, so a prefix is divided apart."""

    prefix: Sounds
    rest: Sounds

    @property
    def sounds(self) -> Sounds:
        return self.prefix + self.rest


class Place(NamedTuple):
    """A word, one of its morphs, or a part of one of its syllables, which may be empty."""

    word: int  # a competitor's is below 0
    kind: str  # word, onset, nucleus or coda; or the name of a slot for morphs
    order: int = 0  # within the word
    syllable: int | None = None  # of a part; a prefix's count down from -1
    sounds: Sounds = ()

    @property
    def is_rival(self) -> bool:
        return self.word < 0

    @property
    def name(self) -> str:
        if self.syllable is None:
            return self.kind
        return (
            f"{self.kind}{self.syllable + 1}" if self.syllable >= 0 else f"prefix.{self.kind}{-self.syllable}"
        )

    def is_after(self, other: "Place") -> bool:
        return (self.word, self.order) > (other.word, other.order)


class Error(NamedTuple):
    place: Place
    said: Sounds
    source: Place | None = None

    @property
    def new_sounds(self) -> set[str]:
        """Or all that were said, if only their order or number is wrong."""
        return set(self.said).difference(self.place.sounds) or set(self.said)

    @property
    def is_loss(self) -> bool:
        said, intended = set(self.said), set(self.place.sounds)
        return said < intended or (said == intended and len(self.said) < len(self.place.sounds))


@lru_cache(4096)
def parts_of(phonology: Phonology, word: int, spoken: Spoken) -> tuple[Place, ...]:
    """In the order of speech."""
    numbered = [(-1 - number, syllable) for number, syllable in enumerate(phonology.syllabify(spoken.prefix))]
    numbered += enumerate(phonology.syllabify(spoken.rest))
    parts = (
        (kind, number, sounds)
        for number, syllable in numbered
        for kind, sounds in zip(Syllable._fields, syllable, strict=True)
    )
    return tuple(
        Place(word, kind, order, number, sounds) for order, (kind, number, sounds) in enumerate(parts)
    )


class Alignment:
    """Words go by their places in the phrase, and sounds by their parts of syllables."""

    def __init__(
        self, phonology: Phonology, intended: Sequence[Spoken], rivals: Sequence[Spoken] = ()
    ) -> None:
        self._phonology = phonology
        self._intended = intended
        self._words = dict(enumerate(intended)) | {-1 - number: rival for number, rival in enumerate(rivals)}
        self._wholes = {word: Place(word, WORD, sounds=spoken.sounds) for word, spoken in self._words.items()}
        self._parts = {word: parts_of(phonology, word, spoken) for word, spoken in self._words.items()}

    def errors(self, said: Sequence[Spoken]) -> list[Error]:
        """One for each part that differs, or for a whole word if its number of syllables does."""
        errors = []
        for word, (intended, spoken) in enumerate(zip(self._intended, said, strict=True)):
            if "".join(intended.sounds) == "".join(spoken.sounds):
                continue
            wanted, got = self._parts[word], parts_of(self._phonology, word, spoken)
            if [part.syllable for part in wanted] != [part.syllable for part in got]:
                errors.append(Error(self._wholes[word], spoken.sounds, self._source_of_word(word, spoken)))
                continue
            pairs = zip(wanted, got, strict=True)
            changed = (Error(ours, theirs.sounds) for ours, theirs in pairs if ours.sounds != theirs.sounds)
            errors += [error._replace(source=self._source_of_part(error)) for error in changed]
        return errors

    def as_words(self, errors: Sequence[Error], said: Sequence[Spoken]) -> list[Error]:
        """The same errors as whole words, if each wrong word is another of these. Otherwise none."""
        words = dict.fromkeys(error.place.word for error in errors)
        found = [
            Error(self._wholes[word], said[word].sounds, self._word_like(word, said[word])) for word in words
        ]
        return found if all(error.source for error in found) else []

    def _word_like(self, word: int, said: Spoken) -> Place | None:
        """The nearest other word that was said whole in this one's place."""
        others = (
            place for place in self._wholes.values() if place.word != word and place.sounds == said.sounds
        )
        return min(others, key=lambda place: (abs(place.word - word), -place.word), default=None)

    def has_syllable(self, word: int, number: int, said: Spoken, *, rivals_only: bool = False) -> bool:
        """Whether a syllable that was said is another word's, in the same place."""
        sounds = _syllable(parts_of(self._phonology, word, said), number)
        others = (other for other in self._words if other != word and (other < 0 or not rivals_only))
        return any(_syllable(self._parts[other], number) == sounds for other in others)

    def _source_of_word(self, word: int, said: Spoken) -> Place | None:
        """A word that is all of it, or else a competitor that it starts with."""
        start = _syllable(parts_of(self._phonology, word, said), 0)
        is_new = start != _syllable(self._parts[word], 0)
        rivals = (place for place in self._wholes.values() if place.is_rival and is_new)
        starts_so = (place for place in rivals if _syllable(self._parts[place.word], 0) == start)
        return self._word_like(word, said) or next(starts_so, None)

    def _source_of_part(self, error: Error) -> Place | None:
        """The same slot of another word; else the same part of any syllable to be said; else anywhere in another word."""
        here, new = error.place, error.new_sounds
        others = [part for parts in self._parts.values() for part in parts if part != here]
        same_slot = [part for part in others if (part.kind, part.syllable) == (here.kind, here.syllable)]
        if error.is_loss:
            return next((part for part in same_slot if part.is_rival and part.sounds == error.said), None)
        same_part = [part for part in others if part.kind == here.kind and not part.is_rival]
        elsewhere = [part for part in others if part.word != here.word]
        rivals = [place for place in self._wholes.values() if place.is_rival]
        for places in (same_slot, same_part, elsewhere, rivals):
            if found := [place for place in places if new <= set(place.sounds)]:
                return nearest(found, here)
        return None


def nearest(places: Sequence[Place], here: Place) -> Place:
    """In the nearest word, and then a later one before an earlier."""
    return min(
        places, key=lambda p: (abs(p.word - here.word), not p.is_after(here), abs(p.order - here.order))
    )


def _syllable(parts: Sequence[Place], number: int) -> list[Sounds]:
    return [part.sounds for part in parts if part.syllable == number]
