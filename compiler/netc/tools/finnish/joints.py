"""Finds where a back word turns front because it is a compound, though its last part is not listed: toimen|pide."""

from netc.tools.finnish.entries import Entry
from netc.tools.finnish.gradation import VOWELS
from netc.tools.finnish.harmony import is_back
from netc.tools.finnish.shapes import (
    english_joint,
    halves_rhyme,
    is_combining_form,
    is_loan_suffix,
    is_suffix,
    looks_native,
    shows_joint,
    syllable_starts,
)
from netc.tools.finnish.vocabulary import Evidence, Vocabulary

# Closed classes of old words, with the most syllables that a simple word of each has.
_MOST_SYLLABLES = {7: 2, 19: 1} | dict.fromkeys(range(23, 32), 2)


def likely_joint(entry: Entry, vocabulary: Vocabulary) -> int | None:
    word = entry.lemma
    if not is_back(word):
        return None
    starts = syllable_starts(word)
    most = _MOST_SYLLABLES.get(entry.number or 0)
    if most and len(starts) > most and not is_back(word[starts[-most] :]):
        return starts[-most]
    return english_joint(word) or next(
        (cut for cut in _cuts(word) if _is_joint(entry, cut, vocabulary)), None
    )


def possible_joint(entry: Entry, vocabulary: Vocabulary) -> int | None:
    """A place that is worth a doubt. A dictionary has none, since it would list the last part."""
    word = entry.lemma
    if vocabulary.is_dictionary or not is_back(word):
        return None
    for cut in _cuts(word):
        is_long = len(word[cut:].removesuffix("nen")) >= 5
        if is_long and vocabulary.evidence(word[:cut]) <= Evidence.SHAPED:
            return cut
    return None


def _cuts(word: str) -> list[int]:
    """The places with two syllables on each side, after which comes no back vowel and more than a suffix."""
    return [
        cut
        for cut in syllable_starts(word)[2:-1]
        if word[cut] not in VOWELS and not is_back(word[cut:]) and not is_suffix(word[cut:])
    ]


def _is_joint(entry: Entry, cut: int, vocabulary: Vocabulary) -> bool:
    """Whether what follows is too much of a word to be an ending."""
    word = entry.lemma
    start, end = word[:cut], word[cut:]
    evidence = vocabulary.evidence(start)
    if halves_rhyme(start, end):
        return True
    if shows_joint(word, cut) and looks_native(end) and evidence <= Evidence.SHAPED:
        return True
    root = end.removesuffix("nen")
    syllables = len(syllable_starts(root))
    if syllables < 2 or end.endswith("llinen"):
        return False
    if not vocabulary.is_dictionary and _could_be_two_words(start, root, evidence):
        return True
    if syllables >= 3:
        return len(start) >= 4 and (evidence == Evidence.LISTED or is_combining_form(start))
    if vocabulary.listed(root) or entry.number == 6:
        return (
            False  # the first was judged as a listed end, and the second is a class of loans in -eli and -eri
        )
    if _is_learned_end(start, end, vocabulary):
        return evidence == Evidence.LISTED or len(syllable_starts(end)) >= 3
    if evidence != Evidence.LISTED or not _could_be_root(root):
        return False
    if entry.also_compound or start in vocabulary.prefixes:
        return True
    return len(start) >= 5 and start[-1] in VOWELS and looks_native(word) and looks_native(root)


def _could_be_two_words(start: str, end: str, evidence: Evidence) -> bool:
    """A short table lacks most last parts, so there it is enough that the end could be one: sana|leikki."""
    if len(start) < 4 or len(end) < 5:
        return False
    if evidence == Evidence.LISTED:
        return looks_native(start + end) or not is_loan_suffix(end)
    if evidence > Evidence.SHAPED or start.endswith("n"):
        return False
    return looks_native(start) and looks_native(end) and _could_be_root(end)


def _could_be_root(end: str) -> bool:
    return not is_loan_suffix(end) and "d" not in end  # a native word has d only in its weak stems


def _is_learned_end(start: str, end: str, vocabulary: Vocabulary) -> bool:
    """Whether it follows other Greek first parts too, and is no mere suffix: ego|sentrinen, euro|sentrinen."""
    if end.removesuffix("nen").endswith(("iini", "tti", "kki")):
        return False
    return is_combining_form(start) and vocabulary.learned_uses[end] >= 2
