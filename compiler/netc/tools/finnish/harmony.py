"""Which suffix vowels a word takes, judged from its spelling."""

import re

from netc.base.errors import NetcError
from netc.tools.finnish.shapes import has_loan_suffix, syllable_starts

_BACK = "aouáàâåôõ"
_NEUTRAL = re.compile(f"[^{_BACK}yäö]")

# Spellings that Finnish has not made its own.
_UNADAPTED = re.compile("[cqâêîôû]|[^aeiouyäöé]$")
# An English i that is said as ai: designer, hightech.
_SAID_AS_AI = re.compile("igh|ign(?:er)?$")

# The last sound of a French or English loan (classes 21 and 22), by how it is spelled.
_SOUNDS_LIKE = {
    "e": "é|ée|ae|ait|ais|et|er|ez|e(?<![iuer]e)",
    "y": "û|ûe|(?<![eoa])ut|vu|(?<=[dn])u|due",
    "u": "ou|out|oût|oux|ue|ow|u|ew",
    "o": "eaux?|aux?|os|ot|o",
    "a": "ois|at|as|a",
    "i": "y|ie|is|ee|i|it",
}


def is_back(word: str) -> bool:
    """Whether the last vowel that is not e or i is a back one."""
    return _NEUTRAL.sub("", word).endswith(tuple(_BACK))


def takes_back(lemma: str, said: str = "") -> bool:
    """A loan's suffixes follow how it is said. There a y after a back vowel is an i: curry, cowboy.

    `said` is the word's last sound, where its spelling does not show it.
    """
    if said in ("a", "o", "u"):
        return True
    return is_back(re.sub("(?<=[ao])y|(?<=[aou])([^aeiouyäö]+)y$", "", lemma))


def harmony_doubt(lemma: str, number: int) -> str:
    """A doubt about a simple loan, whose last back vowel need not be the one that decides."""
    if number not in (5, 6, 8, 21, 22):
        return ""
    if not takes_back(lemma):
        return "it is taken as front, but its i may be said as ai" if _SAID_AS_AI.search(lemma) else ""
    last_back = max(map(lemma.rfind, _BACK))
    after = sum(start > last_back for start in syllable_starts(lemma))
    if after and _UNADAPTED.search(lemma):
        return "it is taken as back, but its harmony depends on how it is said"
    if after >= 3 and number == 5 and not has_loan_suffix(lemma):
        return "it is taken as back, but so many syllables with e or i may make it front"
    return ""


def last_sound(lemma: str) -> str:
    endings = (
        (len(found[0]), sound)
        for sound, ends in _SOUNDS_LIKE.items()
        if (found := re.search(f"({ends})$", lemma))
    )
    best = max(endings, default=None)
    if best is None:
        raise NetcError("its spelling does not show which vowel it ends in")
    return best[1]
