"""A word with a class of its own can be a compound too, and nothing in the table says so: punaviini, but kaniini.

The class gives its stems, but only the last part gives its harmony.
"""

import re

from attrs import evolve

from netc.tools.finnish.compounds import Split
from netc.tools.finnish.declensions import turns_to_j
from netc.tools.finnish.ends import ISM, is_likely_end
from netc.tools.finnish.entries import Entry
from netc.tools.finnish.harmony import is_back
from netc.tools.finnish.joints import likely_joint, possible_joint
from netc.tools.finnish.shapes import (
    can_be_joint,
    is_suffix,
)
from netc.tools.finnish.vocabulary import Evidence, Vocabulary

_LOANS_AND_DERIVATIVES = (5, 6, 38, 39, 40)  # classes whose words often end in another by chance


def split_classed(entry: Entry, vocabulary: Vocabulary) -> Split:
    """The parts of a word that has a class of its own. The last part keeps that class."""
    word = entry.lemma.lower()
    if entry.head:
        return _cut(entry, len(word) - len(entry.head))
    last = re.split("[- ]", word)[-1] or word
    inner = _split_unbroken(evolve(entry, lemma=last), vocabulary)
    return inner._replace(modifier=word.removesuffix(last) + inner.modifier)


def split_further(split: Split, vocabulary: Vocabulary) -> Split:
    """A listed last part may be such a compound itself: hoito|toimen|pide."""
    head = split.head
    listed = [word for word in vocabulary.listed(head.lemma) if word.inflection == head.inflection]
    if not split.modifier or not listed:
        return split
    inner = split_classed(listed[0], vocabulary)
    doubt = "; ".join(filter(None, [split.doubt, inner.doubt]))
    if not _matters(head, len(inner.modifier)):
        return split._replace(doubt=doubt)
    return Split(split.modifier + inner.modifier, evolve(head, lemma=inner.head.lemma), doubt)


def _split_unbroken(entry: Entry, vocabulary: Vocabulary) -> Split:
    base = vocabulary.base_of(entry.lemma) if entry.number == 38 else None
    if base:
        # A derivative has the parts of its base: ajan|vietteellinen, but sankarillinen.
        parts = split_classed(base, vocabulary)
        if parts.modifier or parts.doubt:
            return _cut(entry, len(parts.modifier), parts.doubt)
        return _by_listed_end(entry, vocabulary, may_split=False) or _cut(entry, 0)
    listed = _by_listed_end(entry, vocabulary, may_split=True)
    if listed and listed.modifier:
        return listed
    if cut := likely_joint(entry, vocabulary):
        return _as_compound(entry, cut)
    if not listed and (cut := possible_joint(entry, vocabulary)):
        return _as_simple(entry, cut)
    return listed or _cut(entry, 0)


def _cut(entry: Entry, cut: int, doubt: str = "") -> Split:
    word = entry.lemma.lower()
    return Split(word[:cut], evolve(entry, lemma=word[cut:]), doubt)


def _as_compound(entry: Entry, cut: int) -> Split:
    end = entry.lemma[cut:]
    return _cut(
        entry, cut, f"it is taken as a compound; give {end} as its head if so, or else the whole word"
    )


def _as_simple(entry: Entry, cut: int) -> Split:
    end = entry.lemma[cut:]
    return _cut(entry, 0, f"if it is a compound of {end}, give {end} as its head")


def _matters(entry: Entry, cut: int) -> bool:
    """Whether this cut changes any form."""
    word, end = entry.lemma, entry.lemma[cut:]
    if is_back(word) != is_back(end):
        return True
    return turns_to_j(word, entry.gradation) != turns_to_j(end, entry.gradation)


def _by_listed_end(entry: Entry, vocabulary: Vocabulary, may_split: bool) -> Split | None:
    """The word as a compound of a listed word, or whole with a doubt that it may be one."""
    word = entry.lemma
    roots = {cut: root for cut in range(2, len(word) - 1) if (root := _root_at(entry, cut, vocabulary))}
    evidence = {cut: vocabulary.evidence(word[:cut]) for cut in roots}
    doubtful = None
    for cut in sorted(roots, key=lambda cut: (evidence[cut], -vocabulary.last_part_uses[word[cut:]])):
        end = word[cut:]
        fits = may_split and (roots[cut].lemma != end or roots[cut].inflection == entry.inflection)
        if _matters(entry, cut):
            if fits and is_likely_end(entry, cut, roots[cut], vocabulary):
                return _as_compound(entry, cut)
            needed = Evidence.SHAPED if fits and not ISM.search(word) else Evidence.LISTED
            if not doubtful and evidence[cut] <= needed and cut >= 3 and end != "ismi":
                doubtful = _as_simple(entry, cut)
        elif fits and evidence[cut] == Evidence.LISTED:
            # Only the syllables depend on this cut, so it is made only where chance is unlikely.
            if min(cut, len(end)) >= 4 and entry.number not in _LOANS_AND_DERIVATIVES:
                return _cut(entry, cut)
            if entry.gradation == "D":
                break  # yö|aika leaves no room for taika
    return doubtful


def _root_at(entry: Entry, cut: int, vocabulary: Vocabulary) -> Entry | None:
    """The listed word that the end is, or that it is derived from: liite for liitteinen."""
    end = entry.lemma[cut:]
    if not can_be_joint(entry.lemma, cut):
        return None
    if listed := vocabulary.listed(end):
        same = next((word for word in listed if word.inflection == entry.inflection), None)
        return same or (listed[0] if len(end) >= 5 and not listed[0].plural_only else None)
    base = vocabulary.base_of(end) if entry.number == 38 and not is_suffix(end) else None
    return base if base and len(base.lemma) >= 4 else None
