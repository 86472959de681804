"""Numbers as people write them. A column has one decimal sign, which its cells must show."""

import math
import re
from collections.abc import Sequence
from enum import Enum, auto

_MISSING = frozenset(
    ["", "#", "-", "--", ".", "na", "n/a", "#n/a", "nan", "null", "#null!", "none", "undefined"]
)
_GROUP_SPACE = re.compile(r"(?<=\d)[\s'](?=\d{3}(?!\d))|\s+(?=%)")
_PLAIN = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?", re.IGNORECASE)
_GROUPED_BY_COMMAS = re.compile(r"[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?")
_GROUPED_BY_POINTS = re.compile(r"[+-]?[1-9]\d{0,2}(\.\d{3})+")
_DECIMAL_COMMA = re.compile(r"[+-]?(\d*|[1-9]\d{0,2}(\.\d{3})+),\d+(e[+-]?\d+)?", re.IGNORECASE)
_HUNDREDS = re.compile(r"[+-]?\d{3}")


class Sign(Enum):
    """A column's decimal sign."""

    POINT = auto()
    COMMA = auto()
    UNCLEAR = auto()  # its only signs could as well mark thousands


def tidied(cell: str) -> str:
    """Without spaces between thousands, or the brackets that PsychoPy puts round a key's time."""
    if cell[:1] == "[" and cell[-1:] == "]" and ", " not in cell:
        cell = cell[1:-1]
    return _GROUP_SPACE.sub("", cell).replace("−", "-")


def is_missing(cell: str) -> bool:
    return cell.casefold() in _MISSING


def looks_numeric(cell: str) -> bool:
    text = tidied(cell).removesuffix("%")
    return any(form.fullmatch(text) for form in (_PLAIN, _GROUPED_BY_COMMAS, _DECIMAL_COMMA))


def decimal_sign(cells: Sequence[str], points_may_group: bool) -> Sign:
    texts = {cell.removesuffix("%") for cell in cells}
    with_commas = [text for text in texts if "," in text]
    with_points = [text for text in texts if "." in text and text != "."]
    if any(_DECIMAL_COMMA.fullmatch(text) and not _GROUPED_BY_COMMAS.fullmatch(text) for text in with_commas):
        return Sign.COMMA
    if not with_points:
        return Sign.POINT if any(text.count(",") > 1 for text in with_commas) else Sign.UNCLEAR
    if points_may_group and all(map(_GROUPED_BY_POINTS.fullmatch, with_points)):
        return Sign.UNCLEAR if any(map(_HUNDREDS.fullmatch, texts)) else Sign.POINT
    return Sign.POINT


def number(cell: str, sign: Sign) -> float | None:
    """A tidied cell's value, or None if it is missing. A ValueError ends a sentence about the cell."""
    if is_missing(cell):
        return None
    text = cell.removesuffix("%")
    if sign == Sign.COMMA:
        if _DECIMAL_COMMA.fullmatch(text) or _GROUPED_BY_POINTS.fullmatch(text):
            text = text.replace(".", "").replace(",", ".")
        elif "." in text and _PLAIN.fullmatch(text):
            raise ValueError("has a decimal point, but other rows have a decimal comma; use one of them")
    elif sign == Sign.UNCLEAR:
        if _GROUPED_BY_COMMAS.fullmatch(text) or _GROUPED_BY_POINTS.fullmatch(text):
            whole = re.sub("[.,]", "", text)
            raise ValueError(f"could be {whole} or {text.replace(',', '.')}; write the one that is meant")
    elif _GROUPED_BY_COMMAS.fullmatch(text):
        text = text.replace(",", "")
    if not _PLAIN.fullmatch(text) or not math.isfinite(float(text)):
        raise ValueError("is not a number")
    return float(text) / 100 if cell.endswith("%") else float(text)
