"""Whether a listed word that ends another is its last part (puna|viini), or is there by chance (amu-letti).

The more the end looks like a mere suffix, the more is asked of the first part.
"""

import re

from netc.tools.finnish.entries import ADJECTIVE, Entry
from netc.tools.finnish.gradation import VOWELS
from netc.tools.finnish.shapes import (
    is_combining_form,
    is_loan_suffix,
    is_suffix,
    looks_native,
    syllable_starts,
)
from netc.tools.finnish.vocabulary import Evidence, Vocabulary

ISM = re.compile("is([mt])i(?:nen)?$")
_MANY_USES = 3  # compounds that show a word to be a usual last part


def is_likely_end(entry: Entry, cut: int, root: Entry, vocabulary: Vocabulary) -> bool:
    """`root` is the listed word that the end is, or is derived from."""
    word = entry.lemma
    start, end = word[:cut], word[cut:]
    evidence = vocabulary.evidence(start)
    if _is_suffix_after_root(start, end, vocabulary):
        return False
    if root.word_class == ADJECTIVE and entry.word_class != ADJECTIVE:
        return False
    if root.lemma != end:  # a derivative matches by chance more easily than a listed word
        return evidence <= Evidence.BUILT and len(start) >= 3 and not _is_short_genitive(start)
    if len(start) < 4:
        return evidence == Evidence.LISTED and looks_native(start) and not is_loan_suffix(end)
    # Kotus gives a compound a class of its own where its last part is a homonym, and seldom otherwise.
    if root.homonym and vocabulary.classed_uses[end] >= _MANY_USES:
        return not re.search(f"o[bfgp][lr][{VOWELS}]$", start)  # a new part would start there: ribo-fla
    if _is_too_long_for_chance(start, end, evidence):
        return True
    if root.number == 6 or (root.number == 5 and (root.plural_only or is_loan_suffix(end))):
        return _is_sure_first_part(start, end, vocabulary)
    if root.number == 18 and len(word) < 8:
        return False  # one syllable ends many a loan: kanapee
    if evidence <= Evidence.BUILT:
        return looks_native(end) or len(start) >= 5 or not vocabulary.is_dictionary
    return evidence == Evidence.SHAPED and _needs_no_listed_first_part(start, root, vocabulary)


def _is_suffix_after_root(start: str, end: str, vocabulary: Vocabulary) -> bool:
    """Whether the end is only a suffix with the last consonant of a root: kita-risti, but haka|risti."""
    if end == "teinen":  # of a noun in -ste or -nne, and not of tie
        return start.endswith(("s", "n"))
    found = ISM.search(end)
    if not found or found.start() > 1:
        return False
    if found[1] == "m" or vocabulary.evidence(start) != Evidence.LISTED:
        return True
    root = start + end[: found.start()]
    relatives = (root + ending for ending in ("", "ismi", "inen", *VOWELS))
    return any(vocabulary.evidence(relative) == Evidence.LISTED for relative in relatives)


def _is_too_long_for_chance(start: str, end: str, evidence: Evidence) -> bool:
    if end[0] in VOWELS or len(syllable_starts(end)) < 3:
        return False
    if len(syllable_starts(end.removesuffix("nen"))) < 3:
        return re.fullmatch(".{3}[io]", start) is not None  # after a learned prefix: hypo-, poli-
    return evidence == Evidence.LISTED or not is_suffix(end)


def _is_short_genitive(start: str) -> bool:
    """Too many loans start so: laven-teli, evan-kelinen."""
    return start.endswith("n") and len(start) <= 6


def _is_sure_first_part(start: str, end: str, vocabulary: Vocabulary) -> bool:
    evidence = vocabulary.evidence(start)
    if _is_short_genitive(start) or evidence > Evidence.BUILT:
        return False
    if evidence == Evidence.BUILT:
        return looks_native(start + end)
    only_adjective = {first.word_class for first in vocabulary.listed(start)} == {ADJECTIVE}
    return len(start) >= 5 or not only_adjective


def _needs_no_listed_first_part(start: str, last: Entry, vocabulary: Vocabulary) -> bool:
    end = last.lemma
    if len(end) < 4 or end[0] in VOWELS:
        return False
    if vocabulary.is_dictionary and vocabulary.last_part_uses[end] < _MANY_USES:
        return False  # a dictionary would list the first part
    if is_combining_form(start) and not looks_native(end):
        return False  # a learned word that was borrowed whole: barometri
    return last.number != 5 or looks_native(start)
