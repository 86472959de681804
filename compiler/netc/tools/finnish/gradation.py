"""Consonant gradation, by Kotus's letters A-M. It acts on the consonant before a stem's last vowels."""

from netc.base.errors import NetcError

VOWELS = "aeiouyäö"
GRADES = {
    "A": ("kk", "k"),
    "B": ("pp", "p"),
    "C": ("tt", "t"),
    "D": ("k", ""),
    "E": ("p", "v"),
    "F": ("t", "d"),
    "G": ("nk", "ng"),
    "H": ("mp", "mm"),
    "I": ("lt", "ll"),
    "J": ("nt", "nn"),
    "K": ("rt", "rr"),
    "L": ("k", "j"),
    "M": ("k", "v"),
}


def weaken(start: str, letter: str, following: str) -> str:
    """The weak grade of `start`, which ends at the gradating consonant. `following` is what comes next."""
    if not letter:
        return start
    strong, weak = GRADES[letter]
    if not start.endswith(strong):
        raise NetcError(f"gradation {letter} needs '{strong}' before the last vowel")
    start = start.removesuffix(strong) + weak
    if letter != "D":
        return start
    # An apostrophe parts like vowels that are not one long vowel: vaa'an, ko'oissa, rei'issä; but koon.
    crowded = len(following) > 1 or following == "I" or start[-2:-1] in tuple(VOWELS)
    if crowded and start[-1:] == following[0].lower():
        return start + "'"
    return start


def strengthen(start: str, letter: str) -> str:
    """The strong grade of `start`, for the classes whose lemma has the weak one: hammas, hampaan."""
    if not letter:
        return start
    strong, weak = GRADES[letter]
    if weak and start[-1:] in tuple(VOWELS):  # kerroin, kertoimen
        return strengthen(start[:-1], letter) + start[-1]
    if not start.endswith(weak):
        raise NetcError(f"gradation {letter} needs '{weak}' before the last vowel")
    return start.removesuffix(weak).removesuffix("'") + strong
