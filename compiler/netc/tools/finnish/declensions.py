"""The stems of each of Kotus's noun classes. `finnish/nouns.net` says which endings go with them."""

import re
from typing import NamedTuple

from attrs import evolve, frozen

from netc.base.errors import NetcError
from netc.tools.finnish.gradation import VOWELS, strengthen, weaken
from netc.tools.finnish.harmony import is_back, last_sound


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
_OTHER_CLASSES = {
    99: "class 99 is for words that do not inflect in full",
    100: "class 100 is for spellings that Kotus advises against, and gives no inflection",
    101: "class 101 is for pronouns, which are irregular",
}


@frozen
class Stems:
    """A word's morphs, by the contexts of `finnish/nouns.net`."""

    declension: str
    vowel: str  # that the illative repeats
    morphs: dict[str, str]  # `lemma`, and then the others
    second: dict[str, str] | None = None  # the same for a second stem
    plural_only: bool = False


def decline(lemma: str, number: int, gradation: str) -> Stems:
    """The stems of a simple word, or of a compound's last part."""
    if number == 49 and lemma.endswith("e"):  # askele goes as hame does
        return decline(lemma, 48, "")
    if number == 10 and re.search("[aä]n$", lemma):  # Kotus's note to the class: kahdeksan, kahdeksassa
        return _with_lemma(decline(lemma[:-1], number, gradation), lemma)
    if number == 32 and lemma.endswith("enen"):  # Kotus's note to the class: kymmenen, kymmentä
        return _with_lemma(decline(lemma[:-2], number, gradation), lemma)
    if number not in _CLASSES:
        raise NetcError(_OTHER_CLASSES.get(number, f"{number} is not one of Kotus's noun classes"))
    pattern = _CLASSES[number]
    found = re.search(f"(?:{pattern.ending})$", lemma)
    if not found or (not found.start() and number != 19):
        raise NetcError(f"it does not end as class {number} ({pattern.model}) does")
    if gradation and not (number in _WEAK_LEMMA or number in _STRONG_LEMMA or pattern.weak):
        raise NetcError(f"class {number} ({pattern.model}) has no gradation")
    morphs = _morphs(lemma[: found.start()], found[0], number, gradation)
    model = "meri" if number in (24, 26) and re.fullmatch("[mv]eri", lemma) else pattern.model
    said = last_sound(lemma) if number in (21, 22) else morphs["inflected"][-1].replace("à", "a")
    return Stems(model, said, morphs)


def model_of(number: int) -> str | None:
    """The tag of a class in `finnish/nouns.net`."""
    return _CLASSES[number].model if number in _CLASSES else None


def _with_lemma(stems: Stems, lemma: str) -> Stems:
    return evolve(stems, morphs=stems.morphs | {"lemma": lemma})


def _morphs(start: str, ending: str, number: int, gradation: str) -> dict[str, str]:
    """Each kind of stem, for a lemma that is cut before its class's ending."""
    lemma = start + ending
    pattern = _CLASSES[number]
    letters = dict(zip("AOU", "aou" if is_back(lemma) else "äöy", strict=True))
    letters |= {"V": ending[:1], "X": ending[:1], "Z": ending[-1:], "C": start[-1:], "_": ""}
    table = str.maketrans(letters)
    vowel, plural, consonant, weak = (text.translate(table) for text in pattern[2:])
    if number == 19:  # suo, soita
        vowel = ending
        plural = ending[1]
    strong = _strong_start(start, ending, number, gradation)
    morphs = {
        "lemma": lemma,
        "inflected": strong + vowel,
        "weak": strong + (weak or vowel),
        "plural": strong + plural,
        "weak_plural": strong + (weak[:-1] if number in (36, 37) else plural),
    }
    if turns_to_j(lemma, gradation):
        morphs["weak"] = strong[:-2] + "j" + vowel
        morphs["weak_plural"] = strong[:-2] + "j" + plural
    elif number in _STRONG_LEMMA:
        morphs["weak"] = weaken(strong, gradation, vowel) + vowel
        morphs["weak_plural"] = weaken(strong, gradation, plural + "i" if plural else "I") + plural
    if number in (5, 6, 11):
        morphs["short"] = strong
    if number >= 23:
        morphs["consonant"] = start + consonant if pattern.consonant else lemma
    return morphs


def _strong_start(start: str, ending: str, number: int, gradation: str) -> str:
    """What comes before the class's ending in the strong stems."""
    if number == 7 and (start + ending).endswith("veli"):  # Kotus's note to the class: veljen
        return start + "j"
    if has_lost_t(start + ending, number, gradation):
        return start + "t"
    if number in _WEAK_LEMMA:
        return strengthen(start, gradation)
    if number in (5, 6) and not ending and gradation and not start.endswith(start[-1] * 2):
        return strengthen(start, gradation)  # pop, popin, poppia
    return start


def turns_to_j(lemma: str, gradation: str) -> bool:
    """Kotus's note to D: aika and poika turn their i into j. One syllable that only rhymes does not: taian."""
    if gradation != "D":
        return False
    return lemma.endswith(("aika", "poika")) and not re.fullmatch(f"[^{VOWELS}]aika", lemma)


def has_lost_t(lemma: str, number: int, gradation: str) -> bool:
    """In class 49, two syllables meet in vowels only where a stop is lost. Kotus has a letter for k, but not for t."""
    return number == 49 and not gradation and re.search(f"{_V}{_V}e[lnr]$", lemma) is not None
