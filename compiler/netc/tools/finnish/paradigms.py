"""All the stems of a table's word: with its second stem, and in the plural alone if it has no singular."""

import re
from collections.abc import Iterator
from contextlib import suppress

from attrs import evolve

from netc.base.errors import NetcError
from netc.tools.finnish.declensions import Stems, decline, has_lost_t
from netc.tools.finnish.entries import Entry
from netc.tools.finnish.gradation import GRADES, VOWELS, strengthen, weaken

_PLURAL_KINDS = ("plural", "weak_plural")


def stems_of(word: Entry) -> Stems:
    """The stems of a simple word, or of a compound's last part."""
    assert word.number is not None
    singular = _singular(word)
    lemma = singular or word.lemma
    stems = evolve(decline(lemma, word.number, word.gradation), plural_only=bool(singular))
    if _has_plural_of_ovi(word):
        # The two classes have the same endings in the singular, so the plural's class can serve for both.
        plural = decline(lemma[:-1] + "i", 7, word.gradation)
        morphs = stems.morphs | {kind: plural.morphs[kind] for kind in _PLURAL_KINDS}
        return evolve(stems, declension=plural.declension, morphs=morphs)
    if word.second_gradation is not None:
        return evolve(stems, second=decline(lemma, word.number, word.second_gradation).morphs)
    if stems.declension == "askel":  # Kotus gives the class two paradigms: askelen, askeleen
        return evolve(stems, second=decline(stems.morphs["inflected"], 48, "").morphs)
    if word.gradation == "D" and lemma.endswith("ruoka"):  # Kotus's note to D: ruoan or ruuan
        start = lemma.removesuffix("oka")
        return evolve(stems, second=stems.morphs | {"weak": start + "ua", "weak_plural": start + "u"})
    return stems


def doubts_about(word: Entry, stems: Stems) -> Iterator[str]:
    """What `stems_of` had to assume."""
    assert word.number is not None
    if stems.plural_only and word.plural_only is None and word.number in (5, 6):
        yield "it is taken as plural only; if it is a loan that ends in t, give it the number sg"
    if word.plural_number and not _has_plural_of_ovi(word):
        yield f"its plural is made as in class {word.number}, though it should be of class {word.plural_number}"
    if has_lost_t(word.lemma, word.number, word.gradation):
        yield f"it is taken to have lost a t: {stems.morphs['inflected']}n"
    double = re.search(f"(kk|pp|tt)[{VOWELS}]$", word.lemma)
    if double and not (word.gradation or word.second_gradation) and word.number in (1, 4, 5, 7, 9, 10, 14):
        letter = next(letter for letter, (strong, _) in GRADES.items() if strong == double[1])
        yield f"it has no gradation, though {double[1]} nearly always has {letter}"


def _has_plural_of_ovi(word: Entry) -> bool:
    return word.number == 8 and word.plural_number == 7


def _singular(word: Entry) -> str | None:
    """The lemma that a plural-only word would have; None for any other word."""
    assert word.number is not None
    if word.plural_only is False or (word.plural_only is None and word.number in (21, 22)):
        return None
    singular = _whose_plural(word.lemma, word.number, word.gradation) if word.lemma.endswith("t") else None
    if word.plural_only and not singular:
        raise NetcError(f"it is not a nominative plural of class {word.number}")
    return singular


def _whose_plural(plural: str, number: int, gradation: str) -> str | None:
    endings = ("", "i", "s", "n", "nen", "si", "t", "ut", "yt")
    bases = (base for cut in range(1, 6) for base in _other_grades(plural[:-cut], gradation))
    for lemma in (base + ending for base in bases for ending in endings):
        if number in (5, 6) and not lemma.endswith("i"):
            continue
        with suppress(NetcError):
            if decline(lemma, number, gradation).morphs["weak"] + "t" == plural:
                return lemma
    return None


def _other_grades(base: str, gradation: str) -> list[str]:
    """The base, and the base with each consonant near its end in the other grade."""
    forms = [base]
    if not gradation:
        return forms
    if gradation == "D" and base[:-1].endswith(("aj", "poj")):  # ajat and pojat had ik
        forms.append(f"{base[:-2]}ik{base[-1]}")
    for place in range(len(base), max(0, len(base) - 3), -1):
        start, rest = base[:place], base[place:]
        with suppress(NetcError):
            forms.append(weaken(start, gradation, rest or "-") + rest)
        with suppress(NetcError):
            forms.append(strengthen(start, gradation) + rest)
    return forms
