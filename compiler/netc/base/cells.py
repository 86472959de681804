"""Cuts a text file or a workbook into rows of cells. Which row is the header is for `headers.py` to say."""

import csv
import io
import re
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from netc.base import limits
from netc.base.errors import NetcError, normal
from netc.base.files import WORKBOOK_SUFFIXES, PathLike, read_bytes, read_text

_SEPARATORS = ("\t", ";", ",", "|")
_PHYSICAL = re.compile(
    r"([^\n]*)\n?"
)  # found one by one, since a list of all would be thrice the text's size
SPACE = " "
SHEET = ""  # in place of a separator

csv.field_size_limit(limits.FILE_BYTES)  # jsPsych keeps whole recordings in one cell


class Line(NamedTuple):
    number: int  # in the file, from 1
    cells: list[str]

    @property
    def filled(self) -> int:
        return sum(map(bool, self.cells))

    @property
    def reach(self) -> int:
        """The place of its last filled cell, from 1."""
        return next((place for place in range(len(self.cells), 0, -1) if self.cells[place - 1]), 0)


class Reading(NamedTuple):
    """One way to take a file: a sheet of it, or its text cut at one separator."""

    separator: str
    lines: Iterator[Line]  # lazy, since only one reading is followed to the end
    quoted: bool = False  # whether the text starts with a quote, as R's does


def readings(path: PathLike) -> list[Reading]:
    if Path(path).suffix.lower() in WORKBOOK_SUFFIXES:
        return _sheets(path)
    text = normal(read_text(path))
    separators = [separator for separator in _SEPARATORS if separator in text] or ["\t"]
    if SPACE in text:
        separators.append(SPACE)
    return [
        Reading(separator, _lines(path, text, separator), text.startswith('"')) for separator in separators
    ]


def _lines(path: PathLike, text: str, separator: str) -> Iterator[Line]:
    """Quotes are honoured where they close a cell. Between tabs, one that does not is a sign like any other."""
    physical = (found[1] for found in _PHYSICAL.finditer(text))
    taken: list[str] = []  # by the reader, for the row that it is at
    again: deque[str] = deque()  # those that it took in vain

    def rest() -> Iterator[str]:
        while (line := again.popleft() if again else next(physical, None)) is not None:
            taken.append(line)
            yield line + "\n"

    done = 0
    while True:
        with suppress(csv.Error):
            for cells in csv.reader(rest(), delimiter=separator, skipinitialspace=True, strict=True):
                if len(taken) > 1 and _are_rows(taken, separator):
                    break
                yield Line(done + 1, list(map(str.strip, cells)))
                done += len(taken)
                taken.clear()
        if not taken:
            return
        if separator != "\t":
            raise NetcError(f'{path}:{done + 1}: a quote (") is left open, or text follows a closing one')
        yield Line(done + 1, [_unquoted(cell.strip()) for cell in taken[0].split(separator)])
        done += 1
        again.extendleft(reversed(taken[1:]))
        taken.clear()


def _are_rows(lines: list[str], separator: str) -> bool:
    """Whether lines that a pair of quotes would join are rows of their own, all of one width."""
    return len({line.count(separator) for line in lines if line}) == 1


def _unquoted(cell: str) -> str:
    inside = cell[1:-1]
    if len(cell) > 1 and cell[0] == cell[-1] == '"' and '"' not in inside.replace('""', ""):
        return inside.replace('""', '"')
    return cell


def _sheets(path: PathLike) -> list[Reading]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(read_bytes(path)))
        sheets = [book.get_sheet_by_name(name).to_python(skip_empty_area=False) for name in book.sheet_names]
    except CalamineError as error:
        raise NetcError(f"{path}: cannot be read as a workbook: {error}") from None
    return [
        Reading(SHEET, (Line(number, [_text(cell) for cell in row]) for number, row in enumerate(rows, 1)))
        for rows in sheets
    ]


def _text(cell: object) -> str:
    if isinstance(cell, bool):  # Excel turns the words true and false into truth values
        return str(cell).lower()
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return normal(str(cell)).strip()
