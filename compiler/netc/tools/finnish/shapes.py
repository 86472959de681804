"""What a word's letters alone say about its parts: Finnish phonotactics and suffixes."""

import re

from netc.tools.finnish.gradation import VOWELS

_V = f"[{VOWELS}]"
_C = "[dghjklmnprstv]"
_NUCLEUS = re.compile(r"([aeiouyäö])\1|[aeouyäö]i|[aeio]u|[eiäö]y|ie|uo|yö|[aeiouyäöáàâåéèêîôõû]")

# One consonant at most starts a native word, and only a dental ends one.
_NATIVE = re.compile(f"[hjklmnprstv]?{_V}+(?:(?:{_C}{{1,2}}|[lmnr](?:kk|pp|tt|ss|sk|st|ts)){_V}+)*[lnrst]?")
_FOREIGN_IN_NATIVE_LETTERS = re.compile("(?<!n)g|[lnr]d|[kpt][lr]|[aou].*y|y.*[aou]")

# How a first part ends: as a nominative, a genitive, or the short form of -nen (luontois-, oppimis-).
_FIRST_PART_ENDING = re.compile(f"(?:{_C}[{VOWELS}é]|[ei][aäoö]|{_V}n|[iuy]s)$")

# Sequences that a simple native word cannot have: n before l, m, p, r or v, and a late ie, uo or yö.
_JOINT = re.compile(f"(?<={_V}n)(?=[lmprv]{_V})")
_OPENING_DIPHTHONG = re.compile("[hjklmnprstv](?:ie|uo|yö)")

# A stressed last syllable of an English compound, after a pile of consonants or a Latin prefix: quick|step, intra|net.
_ENGLISH_JOINT = re.compile(
    "(?:(?<=[kp])s[pt]|(?<=[^aeiouy]s)[bfg][lr]|(?<=tra)[^aeiouy])(?:[ei][^aeiouy]+|ee)$"
)

# The endings of international words, which make many seem to end in a native word: amu-letti, tu-risti.
_LOAN_ENDINGS = (
    "(?:is[mt]i|e(?:tt|ntt|nss|ll|ekk|em|en|er|es|ett)i|i(?:ll|ikk|ipp|itt|il|is)i|[dfklmnprst]iini|[st]iivi)"
)

# What can follow a whole word without being a word: kuva-llinen, tapaa-minen, lojali-teetti, lumi-nesenssi.
_SUFFIX = re.compile(
    "(?:i?[lmt]?[ie]?|[lmnrst]?(?:i[lm]|ell|ill|ist|eell)i|[kst]?sell?i|t?tei|tteelli|ttimelli|ttimi)(?:nen|set)"
    "|.*(?:teetti|[st]iivi|enssi|entti|ieeri)(?:nen)?|.{0,3}(?:is[mt]i(?:nen)?|llinen)|.?ikki"
)

# Suffixes that settle the class of a word that is not listed.
_CLASS_BY_SUFFIX = [
    (re.compile(f"{_V}{_C}*{_V}.*{suffix}$"), number, gradation)
    for suffix, number, gradation in [
        ("nen", 38, ""),
        ("(?:uus|yys)", 40, ""),
        (f"(?<={_V})t[oö]n", 34, "C"),
        ("(?<=[oö]i)nti", 5, "J"),
        ("(?<=i)nt[aä]", 9, "J"),
        (f"(?<={_V})tt[uy]", 1, "C"),
        ("(?<=t[aä])v[aä]", 10, ""),
    ]
]


def syllable_starts(word: str) -> list[int]:
    """Where each syllable starts: at one consonant before its vowel, if it has one."""
    starts = []
    for nucleus in _NUCLEUS.finditer(word):
        place = nucleus.start()
        if place and word[place - 1] not in VOWELS:
            place -= 1
        starts.append(place)
    return starts


def could_be_word(letters: str) -> bool:
    """A word has two vowels at least, and ends in a vowel or in one dental after a vowel."""
    return re.search(f"{_V}.*[{VOWELS}é][lnrst]?$", letters) is not None


def looks_native(letters: str) -> bool:
    if not could_be_word(letters) or _FOREIGN_IN_NATIVE_LETTERS.search(letters):
        return False
    return _NATIVE.fullmatch(letters) is not None


def looks_like_first_part(letters: str) -> bool:
    """Words of one syllable are few, so one that is not listed is unlikely to be a word."""
    return len(syllable_starts(letters)) > 1 and _FIRST_PART_ENDING.search(letters) is not None


def shows_joint(word: str, cut: int) -> bool:
    """Whether the sounds at this place could not be inside a simple native word."""
    if _JOINT.match(word, cut):
        return True
    return _OPENING_DIPHTHONG.match(word, cut) is not None and looks_native(word[:cut])


def halves_rhyme(start: str, end: str) -> bool:
    """Expressive words repeat their first half with another beginning."""
    return len(start) == len(end) and start[-2:] == end[-2:] and looks_native(start) and looks_native(end)


def english_joint(word: str) -> int | None:
    found = _ENGLISH_JOINT.search(word)
    return found.start() if found else None


def is_combining_form(letters: str) -> bool:
    """Greek first parts end in o: fylo-, helio-."""
    return letters.endswith("o") and len(syllable_starts(letters)) > 1


def is_loan_suffix(end: str) -> bool:
    """Whether this is no more than such an ending, with the consonants before it."""
    return re.fullmatch(f"[^{VOWELS}]{{0,2}}{_LOAN_ENDINGS}", end) is not None


def has_loan_suffix(word: str) -> bool:
    return re.search(f"(?:{_LOAN_ENDINGS}|iini|iivi)$", word) is not None


def is_suffix(end: str) -> bool:
    return _SUFFIX.fullmatch(end) is not None


def can_be_joint(word: str, cut: int) -> bool:
    """Where two like vowels meet at a joint, the spelling has a hyphen."""
    return not (cut and word[cut - 1] == word[cut] and word[cut] in VOWELS)


def is_derived_first_part(letters: str) -> bool:
    """Suffixes that make a first part of any verb or name: oppimis-, roomalais-."""
    return re.search(f"{_V}{_C}*{_V}(?:mis|l[aä]is)$", letters) is not None


def class_by_suffix(word: str) -> tuple[int, str] | None:
    for suffix, number, gradation in _CLASS_BY_SUFFIX:
        if suffix.search(word):
            return number, gradation
    return None
