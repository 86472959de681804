"""Classifies a slip in a phrase, by aligning each word with what was intended and looking for the source."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from netc.ir.phonology import Phonology, Sounds, Syllable
from netc.ir.task import OTHER
from netrun.engine.trials import BETWEEN_WORDS
from netrun.tasks.forms import Form

EXCHANGE, ANTICIPATION, PERSEVERATION, SUBSTITUTION, ADDITION, OMISSION = KINDS = (
    *("exchange", "anticipation", "perseveration"),
    *("substitution", "addition", "omission"),
)


class Slip(NamedTuple):
    kind: str
    unit: str
    slots: str  # where it is, such as word1.onset1
    source: str  # where its sounds are from, in the same terms


class _Place(NamedTuple):
    """A stretch of an intended word, which is empty where a syllable lacks that part."""

    word: int
    unit: str  # empty if it goes by the number of sounds that changed
    name: str
    kind: str  # a word, morph or syllable comes only from a place of its own kind
    sounds: Sounds

    def __str__(self) -> str:
        return f"word{self.word + 1}" + (f".{self.name}" if self.name else "")


class _Error(NamedTuple):
    place: _Place
    said: Sounds


def split(said: Sounds) -> list[Sounds]:
    words: list[list[str]] = [[]]
    for sound in said:
        if sound == BETWEEN_WORDS:
            words.append([])
        else:
            words[-1].append(sound)
    return list(map(tuple, words))


def classify(phonology: Phonology, forms: Sequence[Form], said: Sequence[Sounds]) -> Slip:
    """Errors of several kinds in one phrase are `other`."""
    places = [place for word, form in enumerate(forms) for place in _places(phonology, word, form)]
    errors = [
        error
        for word, (form, sounds) in enumerate(zip(forms, said, strict=True))
        for error in _errors(phonology, word, form, sounds, places)
    ]
    slots = " ".join(str(error.place) for error in errors)
    units = {_unit(error) for error in errors}
    unit = units.pop() if len(units) == 1 else ""
    if len(errors) == 2 and _are_exchanged(*errors):
        return Slip(EXCHANGE, unit, slots, f"{errors[1].place} {errors[0].place}")
    sources = [_source(error, places) for error in errors]
    kinds = {_kind(error, source, places) for error, source in zip(errors, sources, strict=True)}
    kind = kinds.pop() if len(kinds) == 1 else OTHER
    return Slip(kind, unit, slots, " ".join(str(source or "outside") for source in sources))


def _places(phonology: Phonology, word: int, form: Form) -> Iterator[_Place]:
    """In the order of speech, and the larger first."""
    yield _Place(word, "word", "", "word", form.sounds)
    for number, morph in enumerate(form.morphs):
        yield _Place(word, "morph", f"morph{number + 1}", f"morph{number}", morph)
    for number, syllable in enumerate(phonology.syllabify(form.sounds), 1):
        yield _Place(word, "syllable", f"syllable{number}", "syllable", syllable.sounds)
        for part, sounds in zip(Syllable._fields, syllable, strict=True):
            yield _Place(word, "", f"{part}{number}", part, sounds)


def _errors(
    phonology: Phonology, word: int, form: Form, said: Sounds, places: Sequence[_Place]
) -> list[_Error]:
    """One part of a syllable, if that is all; else a word or morph from elsewhere; else syllables and their parts."""
    if "".join(said) == "".join(form.sounds):
        return []
    own = {place.name: place for place in places if place.word == word}
    wanted, got = phonology.syllabify(form.sounds), phonology.syllabify(said)
    is_aligned = len(wanted) == len(got)
    syllables = list(_changed_syllables(wanted, got, own)) if is_aligned else []
    errors = [error for _, parts in syllables for error in parts]
    if len(errors) == 1:
        return errors
    for error in _larger(form, said, own):
        if _source(error, places):
            return [error]
    if not is_aligned:
        return [_Error(own[""], said)]
    return [error for whole, parts in syllables for error in _as_syllable(parts, whole, places)]


def _changed_syllables(
    wanted: Sequence[Syllable], got: Sequence[Syllable], own: dict[str, _Place]
) -> Iterator[tuple[_Error, list[_Error]]]:
    """Each as one error, and as those of its parts."""
    for number, (intended, said) in enumerate(zip(wanted, got, strict=True), 1):
        parts = [
            _Error(own[f"{part}{number}"], theirs)
            for part, ours, theirs in zip(Syllable._fields, intended, said, strict=True)
            if ours != theirs
        ]
        if parts:
            yield _Error(own[f"syllable{number}"], said.sounds), parts


def _larger(form: Form, said: Sounds, own: dict[str, _Place]) -> Iterator[_Error]:
    """The whole word as one error, and each morph that could be all that changed."""
    yield _Error(own[""], said)
    for number in range(len(form.morphs)):
        before, after = sum(form.morphs[:number], ()), sum(form.morphs[number + 1 :], ())
        end = len(said) - len(after)
        if len(before) <= end and said[: len(before)] == before and said[end:] == after:
            yield _Error(own[f"morph{number + 1}"], said[len(before) : end])


def _as_syllable(parts: list[_Error], whole: _Error, places: Sequence[_Place]) -> list[_Error]:
    return [whole] if len(parts) > 1 and _source(whole, places) else parts


def _new_sounds(error: _Error) -> set[str]:
    return set(error.said).difference(error.place.sounds)


def _could_give(place: _Place, error: _Error) -> bool:
    if place == error.place or not error.said:
        return False
    if place.unit or error.place.unit:
        return place.kind == error.place.kind and place.sounds == error.said
    new = _new_sounds(error)
    return bool(new) and new <= set(place.sounds)


def _source(error: _Error, places: Sequence[_Place]) -> _Place | None:
    """The same slot of the nearest word, or else the nearest place, of its kind if possible. A tie goes to the later."""
    here = places.index(error.place)
    return min(
        (place for place in reversed(places) if _could_give(place, error)),
        key=lambda p: (
            p.kind != error.place.kind,
            p.name != error.place.name,
            abs(p.word - error.place.word),
            abs(places.index(p) - here),
        ),
        default=None,
    )


def _are_exchanged(first: _Error, second: _Error) -> bool:
    if first.place.kind == second.place.kind and (first.said, second.said) == (
        second.place.sounds,
        first.place.sounds,
    ):
        return True
    return _could_give(first.place, second) and _could_give(second.place, first)


def _kind(error: _Error, source: _Place | None, places: Sequence[_Place]) -> str:
    if source:
        return ANTICIPATION if places.index(source) > places.index(error.place) else PERSEVERATION
    if _is_within(error.said, error.place.sounds):
        return OMISSION
    return ADDITION if _is_within(error.place.sounds, error.said) else SUBSTITUTION


def _is_within(part: Sounds, whole: Sounds) -> bool:
    """Whether leaving some sounds out of one gives the other."""
    remaining = iter(whole)
    return all(sound in remaining for sound in part)


def _unit(error: _Error) -> str:
    from rapidfuzz.distance import Levenshtein

    is_one = Levenshtein.distance(error.place.sounds, error.said) == 1
    return "sound" if is_one and error.place.unit in ("", "word") else error.place.unit or "cluster"
