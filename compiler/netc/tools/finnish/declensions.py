"""The stems of each of Kotus's noun classes. `finnish/nouns.net` says which endings go with them."""

import re
from contextlib import suppress
from typing import NamedTuple

from attrs import frozen

from netc.base.errors import NetcError
from netc.tools.finnish.gradation import VOWELS, strengthen, weaken


class _Pattern(NamedTuple):
    """A class: its model word, how a lemma ends, and what replaces that ending in each stem.

    V stands for the ending's first vowel, and A, O, U for the vowel that harmony gives.
    """

    model: str
    ending: str
    vowel: str
    plural: str
    consonant: str = ""  # as the lemma, if empty
    weak: str = ""  # where the class has a gradation of its own


_V = f"[{VOWELS}]"
_CLASSES = {
    1: _Pattern("valo", "[oöuy]", "V", "V"),
    2: _Pattern("palvelu", "[oöuye]", "V", "V"),
    3: _Pattern("valtio", "[oöuye]", "V", "V"),
    4: _Pattern("laatikko", "[oöuy]", "V", "V"),
    5: _Pattern("risti", "i?", "i", "e"),
    6: _Pattern("paperi", "i?", "i", "e"),
    7: _Pattern("ovi", "i", "e", ""),
    8: _Pattern("nalle", "e", "e", "e"),
    9: _Pattern("kala", "[aäà]", "V", "O"),
    10: _Pattern("koira", "[aä]", "V", ""),
    11: _Pattern("omena", "[aä]", "V", "O"),
    12: _Pattern("kulkija", "[aä]", "V", "O"),
    13: _Pattern("katiska", "[aäà]", "V", "O"),
    14: _Pattern("solakka", "[aä]", "V", "O"),
    15: _Pattern("korkea", "[aä]", "V", ""),
    16: _Pattern("vanhempi", "i", "A", ""),
    17: _Pattern("vapaa", _V, "V", ""),
    18: _Pattern("maa", _V, "V", ""),
    19: _Pattern("suo", "ie|uo|yö", "", ""),
    20: _Pattern("filee", _V, "V", ""),
    21: _Pattern("rosé", "", "", ""),
    22: _Pattern("parfait", "", "'", "'"),
    23: _Pattern("tiili", "i", "e", "", "_"),
    24: _Pattern("uni", "i", "e", "", "_"),
    25: _Pattern("toimi", "mi", "me", "m", "n"),
    26: _Pattern("pieni", "i", "e", "", "_"),
    27: _Pattern("käsi", "si", "te", "s", "t", "de"),
    28: _Pattern("kynsi", "(?<=[lnr])si", "te", "s", "t", "Ce"),
    29: _Pattern("lapsi", "[kp]si", "Xse", "Xs", "s"),
    30: _Pattern("veitsi", "tsi", "tse", "ts", "s"),
    31: _Pattern("kaksi", "ksi", "hte", "ks", "h", "hde"),
    32: _Pattern("sisar", f"{_V}[lnr]", "VZe", "VZ"),
    33: _Pattern("kytkin", f"{_V}n", "Vme", "Vm"),
    34: _Pattern("onneton", "[oö]n", "VmA", "Vm"),
    35: _Pattern("lämmin", "in", "imA", "im"),
    36: _Pattern("sisin", "n", "mpA", "mp", "", "mmA"),
    37: _Pattern("vasen", "n", "mpA", "mp", "", "mmA"),
    38: _Pattern("nainen", "nen", "se", "s", "s"),
    39: _Pattern("vastaus", "s", "kse", "ks"),
    40: _Pattern("kalleus", "s", "te", "ks", "t", "de"),
    41: _Pattern("vieras", f"{_V}s", "VV", "V"),
    42: _Pattern("mies", "s", "he", "h"),
    43: _Pattern("ohut", "[uy]t", "Ve", "V"),
    44: _Pattern("kevät", f"{_V}t", "VV", "V"),
    45: _Pattern("kahdeksas", "s", "nte", "ns", "t", "nne"),
    46: _Pattern("tuhat", "t", "nte", "ns", "t", "nne"),
    47: _Pattern("kuollut", "[uy]t", "ee", "e"),
    48: _Pattern("hame", "[eiu]", "VV", "V", "Vt"),
    49: _Pattern("askel", f"{_V}[lnr]", "VZe", "VZ"),
}
_WEAK_LEMMA = (32, 33, 34, 35, 41, 43, 44, 48, 49)
_STRONG_LEMMA = range(1, 17)

# The last sound of a French or English loan (classes 21 and 22), by how it is spelled.
_SOUNDS_LIKE = {
    "e": "é|ée|ae|ait|ais|et|er|ez|e(?<![iuer]e)",
    "y": "û|ûe|(?<![eoa])ut|vu|(?<=[dn])u|due",
    "u": "ou|out|oût|oux|ue|ow|u|ew",
    "o": "eaux?|aux?|os|ot|o",
    "a": "ois|at|as|a",
    "i": "y|ie|is|ee|i|it",
}


@frozen
class Stems:
    """A noun's morphs, by the contexts of `finnish/nouns.net`."""

    declension: str
    vowel: str  # that the illative repeats
    morphs: dict[str, str]  # `lemma`, and then the others


def is_back(word: str) -> bool:
    """Whether the last vowel that is not e or i is a back one."""
    return re.sub("[^aouyäöáàâåôõ]", "", word)[-1:] in tuple("aouáàâåôõ")


def decline(lemma: str, number: int, gradation: str) -> Stems:
    """The stems of a simple noun, or of a compound's last part."""
    if number == 49 and lemma.endswith("e"):  # askele goes as hame does
        number = 48
    if number == 99:
        raise NetcError("class 99 is for words that do not inflect in full")
    if number not in _CLASSES:
        raise NetcError(f"{number} is not one of Kotus's noun classes")
    pattern = _CLASSES[number]
    found = re.search(f"(?:{pattern.ending})$", lemma)
    if not found or (not found.start() and number != 19):
        raise NetcError(f"it does not end as class {number} ({pattern.model}) does")
    start, ending = lemma[: found.start()], found[0]
    if gradation and not (number in _WEAK_LEMMA or number in _STRONG_LEMMA or pattern.weak):
        raise NetcError(f"class {number} ({pattern.model}) has no gradation")
    harmony = "aou" if is_back(lemma) else "äöy"
    letters = dict(zip("AOU", harmony, strict=True)) | {
        "V": ending[:1],
        "X": ending[:1],
        "Z": ending[-1:],
        "C": start[-1:],
        "_": "",
    }
    vowel, plural, consonant, weak = (text.translate(str.maketrans(letters)) for text in pattern[2:])
    if number == 19:  # suo, soita
        vowel, plural = ending, ending[1]
    if lemma.endswith("veli") and number == 7:  # Kotus's note to the class: veljen
        strong = start + "j"
    elif number in _WEAK_LEMMA:
        strong = strengthen(start, gradation)
    elif number in (5, 6) and not ending and gradation and not start.endswith(start[-1] * 2):
        strong = strengthen(start, gradation)  # pop, popin, poppia
    else:
        strong = start
    morphs = {"inflected": strong + vowel, "weak": strong + (weak or vowel), "plural": strong + plural}
    morphs["weak_plural"] = strong + (weak[:-1] if number in (36, 37) else plural)
    if number in _STRONG_LEMMA:
        morphs["weak"] = weaken(strong, gradation, vowel) + vowel
        morphs["weak_plural"] = weaken(strong, gradation, plural + "i" if plural else "I") + plural
    if number in (5, 6, 11):
        morphs["short"] = strong
    if number >= 23:
        morphs["consonant"] = start + consonant if pattern.consonant else lemma
    model = "meri" if re.fullmatch("[mv]eri", lemma) else pattern.model
    said = _last_sound(lemma) if number in (21, 22) else morphs["inflected"][-1].replace("à", "a")
    return Stems(model, said, {"lemma": lemma, **morphs})


def _last_sound(lemma: str) -> str:
    endings = (
        (len(found[0]), sound)
        for sound, ends in _SOUNDS_LIKE.items()
        if (found := re.search(f"({ends})$", lemma))
    )
    best = max(endings, default=None)
    if best is None:
        raise NetcError("its spelling does not show which vowel it ends in")
    return best[1]


def singular_of(plural: str, number: int, gradation: str) -> str | None:
    """The lemma that a plural-only noun would have: the one whose nominative plural it is."""
    endings = ("", "i", "s", "n", "nen", "si", "t", "ut", "yt")
    for cut in range(1, 6):
        base = plural[:-cut]
        for lemma in (
            candidate + ending for candidate in _other_grades(base, gradation) for ending in endings
        ):
            try:
                if decline(lemma, number, gradation).morphs["weak"] + "t" == plural and (
                    number not in (5, 6) or lemma[-1] == "i"
                ):
                    return lemma
            except NetcError:
                continue
    return None


def _other_grades(base: str, gradation: str) -> list[str]:
    """The base, and the base with each consonant near its end in the other grade."""
    forms = [base]
    for place in range(len(base), max(0, len(base) - 3), -1) if gradation else ():
        start, rest = base[:place], base[place:]
        with suppress(NetcError):
            forms.append(weaken(start, gradation, rest or "-") + rest)
        with suppress(NetcError):
            forms.append(strengthen(start, gradation) + rest)
    return forms
