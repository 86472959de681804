"""Classifies a slip, in a word or a phrase: its kind and unit, its places and sources, and its category."""

from collections.abc import Sequence

from netc.base.results import Row
from netc.ir.arrays import NONE
from netc.ir.phonology import Sounds, Syllable
from netc.ir.task import (
    ADDITION,
    ANTICIPATION,
    BLEND,
    CLUSTER,
    CORRECT,
    EXCHANGE,
    MORPH,
    OMISSION,
    OTHER,
    PERSEVERATION,
    SOUND,
    STALLED,
    STEM,
    SUBSTITUTION,
    SYLLABLE,
    WORD,
    Change,
    Slip,
)
from netrun.tasks.alignment import Alignment, Error, Place, Spoken
from netrun.tasks.morphs import MorphError

MOVEMENTS = (EXCHANGE, ANTICIPATION, PERSEVERATION)
_IN_PLACE = (SUBSTITUTION, ADDITION, OMISSION)
_STRANDED = "stranded ending"
_ALLOMORPH = "wrong allomorph"
_SEVERAL = "affix"  # stands for a slot's name where the morphs of several are wrong
OF_PHRASES = (*MOVEMENTS, *_IN_PLACE, _STRANDED)


def categories(declared: Sequence[Slip]) -> tuple[str, ...]:
    return (CORRECT, *(slip.name for slip in declared), STALLED, OTHER)


def morph_categories(slots: Sequence[str]) -> tuple[str, ...]:
    """`slots` names the affixes."""
    owners = [*slots, _SEVERAL] if len(slots) > 1 else slots
    return (_ALLOMORPH, *(_of_affix(owner, kind) for owner in owners for kind in _IN_PLACE))


def _of_affix(slot: str, kind: str) -> str:
    return f"{slot.replace('_', ' ')} {kind}"


class Slipped:
    """A wrong output. Where the wrong morphs were selected and said, its errors are those, and otherwise its sounds."""

    def __init__(
        self, alignment: Alignment, said: Sequence[Spoken], of_morphs: Sequence[MorphError] = ()
    ) -> None:
        self.said = said
        self._alignment = alignment
        self._is_phrase = len(said) > 1
        self._of_sounds = alignment.errors(said)
        self._changes_the_form = any(each.is_allomorph or each.error.place.kind != STEM for each in of_morphs)
        words = alignment.as_words(self._of_sounds, said)
        # The syllables of rival words are always close, so their selection adds nothing to what the sounds show.
        self.of_morphs = of_morphs if self._changes_the_form or not words else ()
        self._of_words = words if self._are_whole(words) else []
        self.errors = self._of_words or [each.error for each in self.of_morphs] or self._of_sounds
        self.kind = self._kind()
        self.unit = self._unit()

    def _are_whole(self, words: Sequence[Error]) -> bool:
        """Another form of the stem is no other word, and nor is one that differs in a single part of a syllable."""
        if self.of_morphs:
            stems = [
                each for each in self.of_morphs if each.error.place.kind == STEM and not each.is_allomorph
            ]
            return len(stems) == len(words)
        return len(self._of_sounds) > len(words) or any(e.place.kind == WORD for e in self._of_sounds)

    def _kind(self) -> str:
        """Errors of several kinds at once are `other`."""
        if self.errors and all(map(self._partner, self.errors)):
            return EXCHANGE
        kinds = {_kind_of(error, bool(self._of_words or self.of_morphs)) for error in self.errors}
        return kinds.pop() if len(kinds) == 1 else OTHER

    def _unit(self) -> str:
        # A stem that comes from outside the phrase leaves no ending behind, so it counts as a word.
        is_new_stem = self.of_morphs and not self._changes_the_form and self.kind == SUBSTITUTION
        if self._of_words or is_new_stem:
            return WORD
        if self.of_morphs:
            return MORPH
        units = {self._unit_of(error) for error in self.errors}
        return units.pop() if len(units) == 1 else ""

    def _unit_of(self, error: Error) -> str:
        from rapidfuzz.distance import Levenshtein

        place = error.place
        together = [
            e for e in self.errors if (e.place.word, e.place.syllable) == (place.word, place.syllable)
        ]
        if len(together) > 1 and self._alignment.has_syllable(
            place.word, place.syllable or 0, self.said[place.word]
        ):
            return SYLLABLE
        if Levenshtein.distance(place.sounds, error.said) == 1:
            return SOUND
        return SYLLABLE if place.kind == WORD else CLUSTER

    def _partner(self, error: Error) -> Error | None:
        """The error that this one has changed places with."""
        return next((other for other in self.errors if other != error and _are_exchanged(error, other)), None)

    def category(self, declared: Sequence[Slip]) -> str:
        """The first of the source's that fits; else that of an error of morphs; else a phrase's kind."""
        kind, unit = self.kind, self.unit
        if found := next((slip for slip in declared if self._fits(slip)), None):
            return found.name
        slots = {error.place.kind for error in self.errors}
        if self.of_morphs and all(each.is_allomorph for each in self.of_morphs):
            return _ALLOMORPH
        if (kind, unit, slots) == (EXCHANGE, MORPH, {STEM}):
            return _STRANDED
        if self.of_morphs and kind in _IN_PLACE and STEM not in slots:
            return _of_affix(slots.pop() if len(slots) == 1 else _SEVERAL, kind)
        return kind if self._is_phrase else OTHER

    def _fits(self, slip: Slip) -> bool:
        places = [error.place for error in self.errors]
        if not slip.from_competitor or all(error.source and error.source.is_rival for error in self.errors):
            for wanted, what in slip.kinds:
                if wanted == self.kind and (
                    what == self.unit or all(what in (p.kind, p.name) for p in places)
                ):
                    return True
        if self._is_phrase or self._changes_the_form:
            return False
        return self._has_parts_of(slip)

    def _has_parts_of(self, slip: Slip) -> bool:
        syllables = {error.place.syllable for error in self._of_sounds}
        numbers = [number for number in syllables if number is not None and number >= 0]
        if len(numbers) < len(syllables):
            return False
        places = [error.place for error in self._of_sounds]
        changes = {Change(Syllable._fields.index(place.kind), place.syllable or 0) for place in places}
        in_any_one = {Change(change.part, NONE) for change in changes} if len(numbers) == 1 else None
        if not any(set(listed) in (changes, in_any_one) for listed in slip.alternatives):
            return False
        return not slip.from_competitor or all(
            self._alignment.has_syllable(0, number, self.said[0], rivals_only=True) for number in numbers
        )

    def _source_in_phrase(self, error: Error) -> str:
        partner = self._partner(error)
        source = partner.place if partner else error.source
        return _in_phrase(source) if source else "outside"

    def details(self) -> Row:
        if self._is_phrase:
            slots = " ".join(_in_phrase(error.place) for error in self.errors)
            source = " ".join(map(self._source_in_phrase, self.errors))
        else:
            errors = self.errors if self._changes_the_form else self._of_sounds
            slots = " ".join("syllable count" if e.place.kind == WORD else e.place.name for e in errors)
            source = " ".join(dict.fromkeys(map(_in_word, errors)))
        return {"slots": slots, "source": source, "kind": self.kind, "unit": self.unit}


def _in_phrase(place: Place) -> str:
    return f"word{place.word + 1}" + ("" if place.kind == WORD else f".{place.name}")


def _in_word(error: Error) -> str:
    if error.source:
        return "competitor" if error.source.is_rival else _kind_of(error, is_whole=False)
    if error.place.kind == WORD:
        return "unclear"
    return OMISSION if error.is_loss else "outside"


def _are_exchanged(first: Error, second: Error) -> bool:
    if (first.source, second.source) == (second.place, first.place):
        return True
    is_swap = (first.said, second.said) == (second.place.sounds, first.place.sounds)
    return is_swap and first.place.kind == second.place.kind


def _kind_of(error: Error, is_whole: bool) -> str:
    """What comes from a competitor is a blend, unless it is a whole morph or word."""
    if error.source and not error.source.is_rival:
        return ANTICIPATION if error.source.is_after(error.place) else PERSEVERATION
    if error.source and not is_whole:
        return BLEND
    if error.source and error.said and error.place.sounds:
        return SUBSTITUTION
    if _is_within(error.said, error.place.sounds):
        return OMISSION
    return ADDITION if _is_within(error.place.sounds, error.said) else SUBSTITUTION


def _is_within(part: Sounds, whole: Sounds) -> bool:
    """Whether leaving some sounds out of one gives the other."""
    remaining = iter(whole)
    return all(sound in remaining for sound in part)
