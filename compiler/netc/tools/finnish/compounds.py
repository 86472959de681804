"""Finds the last part of a compound, which decides its class and its harmony."""

import math
import re
from collections.abc import Iterator
from typing import NamedTuple

from netc.base.errors import NetcError
from netc.tools.finnish.entries import NOUN, Entry
from netc.tools.finnish.harmony import is_back
from netc.tools.finnish.shapes import can_be_joint, class_by_suffix, looks_native
from netc.tools.finnish.vocabulary import Evidence, Vocabulary


class Split(NamedTuple):
    modifier: str  # empty for a simple word
    head: Entry
    doubt: str = ""


class _Reading(NamedTuple):
    modifier: str
    heads: list[Entry]  # homonyms, the likeliest first
    evidence: Evidence
    score: float


# A reading's score counts the letters of its last part, since a long match is seldom chance. These are in
# the same unit.
_FIRST_PART_SCORE = {
    Evidence.LISTED: 8.0,
    Evidence.BUILT: 5.0,
    Evidence.SHAPED: 2.5,
    Evidence.POSSIBLE: 1.0,
    Evidence.IMPOSSIBLE: 0.0,
}
_OTHER_WORD_CLASS = -2.0
_UNLISTED_LAST_PART = -1.0  # in place of its letters
_CLOSE = 1.5  # a rival within this of the best is a doubt
# A last part with so many letters, or in so many other compounds, needs no listed first part to confirm it.
_SAFE_LENGTH = 6
_SAFE_USES = 5


def split_compound(entry: Entry, vocabulary: Vocabulary) -> Split:
    """The parts of a word that has no class but that of its last part."""
    word = entry.lemma.lower()
    if entry.head and vocabulary.listed(entry.head):
        heads = _likeliest_first(vocabulary.listed(entry.head), entry)
        return Split(word.removesuffix(entry.head), heads[0], _homonym_doubt(heads))
    # Of equal readings, the last is that of the shortest last part.
    readings = sorted(_readings(entry, vocabulary), key=lambda reading: reading.score)
    if not readings:
        part = f"its last part, '{entry.head}', is not listed" if entry.head else "no listed word ends it"
        raise NetcError(f"it has no class of its own, and {part}")
    best = readings.pop()
    head = best.heads[0]
    doubts = [_homonym_doubt(best.heads), _rival_doubt(best, readings)]
    if _may_be_chance(best, vocabulary) and not entry.head:
        doubts.append("its first part is not listed")
    if not vocabulary.listed(head.lemma):
        doubts.append(f"its last part is not listed, and its suffix suggests class {head.number}")
    return Split(best.modifier, head, "; ".join(filter(None, doubts)))


def _readings(entry: Entry, vocabulary: Vocabulary) -> Iterator[_Reading]:
    word = entry.lemma.lower()
    # A last part that is given, or follows a hyphen, may be a compound itself, whose own last part then decides.
    last = entry.head or re.split("[- ]", word)[-1]
    for cut in range(len(word) - len(last), len(word) - 1):
        start, end = word[:cut], word[cut:]
        if not can_be_joint(word, cut) or (not start and entry.number):
            continue
        if heads := vocabulary.listed(end):
            heads = _likeliest_first(heads, entry)
            evidence = vocabulary.evidence(start)
            uses = (1 + vocabulary.first_part_uses[start]) * (1 + vocabulary.last_part_uses[end])
            score = _FIRST_PART_SCORE[evidence] + len(end) + math.log(uses)
            if not _same_word_class(heads[0], entry):
                score += _OTHER_WORD_CLASS
            yield _Reading(start, heads, evidence, score)
        elif start and (inflection := class_by_suffix(end)) and looks_native(end):
            evidence = vocabulary.evidence(start)
            if evidence == Evidence.LISTED:
                head = Entry(entry.place, end, *inflection, word_class=entry.word_class)
                yield _Reading(start, [head], evidence, _FIRST_PART_SCORE[evidence] + _UNLISTED_LAST_PART)


def _may_be_chance(reading: _Reading, vocabulary: Vocabulary) -> bool:
    start, end = reading.modifier, reading.heads[0].lemma
    if reading.evidence <= Evidence.BUILT:
        return False
    if reading.evidence == Evidence.IMPOSSIBLE:
        return True
    if any(start[cut:] + end in vocabulary.compounds for cut in range(1, len(start))):
        return False
    return len(end) < _SAFE_LENGTH and vocabulary.last_part_uses[end] < _SAFE_USES


def _same_word_class(head: Entry, compound: Entry) -> bool:
    return not head.word_class or head.word_class == (compound.word_class or NOUN)


def _likeliest_first(heads: list[Entry], compound: Entry) -> list[Entry]:
    """Of two nouns with one plural, the one whose lemma shows in it is likelier: kulut is kulu's, not kulku's."""
    fitting = [head for head in heads if _same_word_class(head, compound)] or heads
    return sorted(fitting, key=lambda head: bool(head.plural_only and head.gradation))


def _homonym_doubt(heads: list[Entry]) -> str:
    if len({head.inflection for head in heads}) == 1:
        return ""
    return f"{heads[0].lemma} has several classes, and {heads[0].number}{heads[0].gradation} was used"


def _rival_doubt(best: _Reading, rivals: list[_Reading]) -> str:
    """Another cut matters if it is nearly as good, and would give other forms."""
    head = best.heads[0]
    for rival in rivals:
        other = rival.heads[0]
        alike = other.inflection == head.inflection and is_back(other.lemma) == is_back(head.lemma)
        if rival.score >= best.score - _CLOSE and not alike:
            return f"it could be {rival.modifier}|{other.lemma} instead"
    return ""
