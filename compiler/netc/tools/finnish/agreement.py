"""Compounds whose first parts inflect too: class 51 (nuoren|parin) and numerals (kahden|kymmenen)."""

from collections.abc import Iterator
from itertools import product

from attrs import evolve
from msgspec.structs import replace

from netc.base.errors import NetcError
from netc.ir.morphology import Morph, Stem
from netc.tools.finnish.declensions import Stems
from netc.tools.finnish.entries import NUMERAL, Entry
from netc.tools.finnish.gradation import VOWELS
from netc.tools.finnish.paradigms import stems_of
from netc.tools.finnish.statements import (
    FALLBACKS,
    OTHERWISE,
    SECOND,
    class_tags,
    listed_morphs,
    morphology_of,
)
from netc.tools.finnish.vocabulary import Vocabulary

_NUMERAL_CLASSES = (31, 45, 46)  # kaksi, kahdeksas, tuhat
_ORDINAL_CLASSES = (38, 45)
_CONDITIONS = [*(f"{SECOND} and {kind}" for kind in FALLBACKS), SECOND, *FALLBACKS, OTHERWISE]


class Agreement:
    """Spells first parts with the endings of `finnish/nouns.net`, so that Python need not know them."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        every_kind = ", ".join(f"a when {when}" if when else "a" for when in _CONDITIONS)
        self._morphology = morphology_of(f"stem a = {every_kind}")
        self._template = dict(zip(_CONDITIONS, self._morphology.stems[0].morphs, strict=True))
        self._counted = {
            self._spell(word, "par", "sg"): word
            for word in vocabulary.words()
            if _is_numeral(word) and word.number not in _ORDINAL_CLASSES and _declinable(word)
        }

    def first_parts(self, modifier: str) -> list[Entry]:
        """The part of a class 51 compound that agrees."""
        word = modifier.rstrip("- ")
        if listed := self._vocabulary.listed(word):
            return listed[:1]
        raise NetcError(f"its first part, '{word}', inflects too, but is not listed with a class")

    def numeral_parts(self, entry: Entry) -> list[Entry]:
        """The parts of a numeral such as kaksi|kymmentä|yksi or kahdes|sadas; none for any other word."""
        if entry.word_class not in ("", NUMERAL) or not (entry.goes_as_its_parts or entry.number == 45):
            return []
        word = entry.lemma.lower()
        for cut in range(3, len(word) - 3):
            start, end = word[:cut], word[cut:]
            firsts = self._numerals(start)
            if not firsts and end in self._counted and entry.word_class == NUMERAL:
                firsts = [first for first in self._vocabulary.listed(start) if first.lemma == start]  # pari-
            if firsts and end.startswith("toista"):
                raise NetcError("its endings go inside it, before -toista")
            if firsts and (rest := self._later_parts(end)):
                return [firsts[0], *rest]
        if entry.word_class == NUMERAL and word.endswith(tuple(self._counted)):
            raise NetcError("it is an approximate number, which does not inflect as its parts do")
        return []

    def _later_parts(self, letters: str) -> list[Entry]:
        for cut in range(len(letters), 3, -1):
            start, end = letters[:cut], letters[cut:]
            parts = [self._counted[start]] if start in self._counted else self._numerals(start)[:1]
            if parts and not end:
                return parts
            if parts and (rest := self._later_parts(end)):
                return parts + rest
        return []

    def _numerals(self, letters: str) -> list[Entry]:
        return [word for word in self._vocabulary.listed(letters) if _is_numeral(word)]

    def morphs(self, firsts: list[Entry], last: Stems, joint: str = "") -> Iterator[tuple[str, str]]:
        """Conditions and spellings: each case and number needs morphs of its own."""
        paradigm = self._morphology.paradigm
        cases, numbers, *_ = self._morphology.forms
        morphs = listed_morphs(last)
        stem = self._stem(last)
        conditions = [when for when in _CONDITIONS if when in morphs]
        shares = paradigm.shares(stem.morphs, stem.classes)
        for number, case in product(numbers.tags, cases.tags):
            cells = paradigm.tagged(0, cases.tags.index(case)) & paradigm.tagged(
                1, numbers.tags.index(number)
            )
            used = [when for when, share in zip(conditions, shares, strict=True) if share & cells]
            if not used:
                continue
            starts = [self._spell(first, case, number) for first in firsts]
            for when in used:
                tags = [case, number] if when == used[-1] else [case, number, when]
                yield " and ".join(tags), _joined([*starts, morphs[when]], joint)

    def _stem(self, stems: Stems) -> Stem:
        morphs = listed_morphs(stems)
        tags = class_tags(stems)
        classes = [
            next((dimension.tags.index(tag) for tag in tags if tag in dimension.tags), 0)
            for dimension in self._morphology.dimensions
            if dimension.kind == "class"
        ]
        rivals = [
            Morph(morphs[when], self._template[when].condition) for when in _CONDITIONS if when in morphs
        ]
        return replace(self._morphology.stems[0], classes=tuple(classes), morphs=tuple(rivals))

    def _spell(self, word: Entry, case: str, number: str) -> str:
        cases, numbers, *others = self._morphology.forms
        values = [cases.tags.index(case), numbers.tags.index(number), *(0 for _ in others)]
        stem = self._stem(evolve(stems_of(word), plural_only=False))
        morphs = self._morphology.spell(stem, self._morphology.paradigm.cell(values))
        assert morphs
        return "".join(sound for morph in morphs[:3] for sound in morph)  # no possessive suffix


def _joined(parts: list[str], joint: str) -> str:
    """A hyphen parts two like vowels."""
    word = parts[0]
    for part in parts[1:]:
        hyphen = "-" if word[-1] == part[0] and part[0] in VOWELS else ""
        word += f"|{joint or hyphen}{part}"
    return word


def _is_numeral(word: Entry) -> bool:
    return word.word_class == NUMERAL or (not word.word_class and word.number in _NUMERAL_CLASSES)


def _declinable(word: Entry) -> bool:
    try:
        stems_of(word)
    except NetcError:
        return False
    return True
