"""Faults in what the user gave us, and suggestions for names that are nearly right."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

# What would command a terminal, turn the text around, or make XML invalid. Tabs and new lines are harmless.
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


class NetcError(Exception):
    """A fault in the input. The message is complete, and is shown without a traceback."""


class UsageError(NetcError):
    """A wrong call: an option or argument that makes no sense."""


def normal(text: str) -> str:
    """Text in the one Unicode form in which names are compared."""
    return unicodedata.normalize("NFC", text)


def visible(text: str) -> str:
    """Users' text with its control characters spelled out, so that it stays text wherever it is shown."""
    return _CONTROLS.sub(lambda found: ascii(found[0])[1:-1], text)


def listing(names: Iterable[str], conjunction: str = "or", most: int = 12) -> str:
    """`a, b or c`, cut short if it is long."""
    items = list(names)
    if len(items) > most + 1:
        return f"{', '.join(items[:most])} {conjunction} {len(items) - most} more"
    if len(items) < 2:
        return "".join(items)
    return f"{', '.join(items[:-1])} {conjunction} {items[-1]}"


def nearest(name: str, known: Sequence[str], cutoff: float = 0.5) -> list[str]:
    """The known names that `name` may be a slip for: by letter case first, then by edit distance."""
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    found = process.extract(
        name, known, scorer=OSA.normalized_similarity, processor=str.casefold, limit=3, score_cutoff=cutoff
    )
    return [match for match, score, _ in found if score >= found[0][1] - 0.1]


def suggest(name: str, known: Iterable[str]) -> str:
    """A hint for an unknown name: the nearest known ones or, failing that, the choices."""
    choices = list(dict.fromkeys(known))
    close = nearest(name, choices) or [choice for choice in choices if name in choice.split(".")]
    if close:
        return f"did you mean {listing(close)}?"
    return f"choose from {listing(choices)}" if choices else ""


def unknown(what: str, name: str, known: Iterable[str]) -> str:
    """The message for a name that is not among the known ones."""
    hint = suggest(name, known)
    return f"there is no {what} '{name}'" + (f"; {hint}" if hint else "")


def require_range(name: str, value: float, low: float, high: float) -> None:
    """Refuse an option outside `low..high`, or one that is not a number."""
    if not low <= value <= high:
        raise UsageError(f"{name} must be from {low:,} to {high:,}, not {value}")
