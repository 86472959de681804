"""The one reader for every table and list that users bring."""

import csv
import io
import math
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from attrs import frozen

from netc.base.errors import NetcError, listing, nearest, normal
from netc.base.files import WORKBOOK_SUFFIXES, PathLike, read_bytes, read_text

Names = Mapping[str, Sequence[str]]  # our name for a column -> other headings that mean it
_Line = tuple[int, list[str]]

_SEPARATORS = ("\t", ";", ",", "|")
_MISSING = frozenset(["", "#", "-", ".", "na", "n/a", "#n/a", "nan", "null", "none"])
_LINES_ABOVE_HEADER = 30
_PLAIN = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?", re.IGNORECASE)
_WITH_POINT = re.compile(r"[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?")
_WITH_COMMA = re.compile(r"[+-]?(\d*|[1-9]\d{0,2}(\.\d{3})+),\d+(e[+-]?\d+)?", re.IGNORECASE)
_GROUPED_BY_POINTS = re.compile(r"[+-]?[1-9]\d{0,2}(\.\d{3})+")


class Record(NamedTuple):
    line: int
    cells: dict[str, str]


class MissingColumnError(NetcError):
    """A table lacks a required column; `column` is our name for it."""

    def __init__(self, message: str, column: str = "") -> None:
        super().__init__(message)
        self.column = column


@frozen
class InputTable:
    """Cells stay text until they are asked for as numbers, so `null` and `nan` are words."""

    name: str
    columns: tuple[str, ...]  # the columns asked for go by our names, the others by the file's
    headings: tuple[str, ...]  # the same columns as the file names them
    records: list[Record]

    def place(self, record: Record) -> str:
        return f"{self.name}:{record.line}"

    def others(self, record: Record, used: Collection[str]) -> dict[str, str]:
        return {column: cell for column, cell in record.cells.items() if column not in used}

    def numbers(self, column: str) -> list[float | None]:
        """A column as numbers, with None where one is missing. A column uses one decimal sign."""
        cells = [re.sub(r"[\s']", "", record.cells[column]).replace("−", "-") for record in self.records]
        commas = [cell for cell in cells if _WITH_COMMA.fullmatch(cell.rstrip("%"))]
        decimal_comma = any(not _WITH_POINT.fullmatch(cell.rstrip("%")) for cell in commas)
        # 1,234 is a thousand or so only if the column shows elsewhere that the comma is no decimal sign.
        points = any(("." in cell and cell != ".") or cell.count(",") > 1 for cell in cells)
        values: list[float | None] = []
        for record, cell in zip(self.records, cells, strict=True):
            try:
                values.append(_number(cell, decimal_comma, doubtful=not (decimal_comma or points)))
            except ValueError as error:
                heading = self.headings[self.columns.index(column)]
                raise NetcError(
                    f"{self.place(record)}: '{record.cells[column]}' in the column '{heading}' {error}"
                ) from None
        return values


def _number(cell: str, decimal_comma: bool, doubtful: bool) -> float | None:
    if cell.casefold() in _MISSING:
        return None
    scale = 0.01 if cell.endswith("%") else 1.0
    text = cell.removesuffix("%")
    if decimal_comma:
        if _WITH_COMMA.fullmatch(text) or _GROUPED_BY_POINTS.fullmatch(text):
            text = text.replace(".", "").replace(",", ".")
        elif "." in text and _PLAIN.fullmatch(text):
            raise ValueError("has a decimal point, but other rows have a decimal comma; use one of them")
    elif _WITH_POINT.fullmatch(text):
        if doubtful:
            whole, decimal = text.replace(",", ""), text.replace(",", ".")
            raise ValueError(f"could be {whole} or {decimal}; write the one that is meant")
        text = text.replace(",", "")
    if not _PLAIN.fullmatch(text) or not math.isfinite(float(text)):
        raise ValueError("is not a number")
    return float(text) * scale


def heading_key(heading: str) -> str:
    """What is compared of a heading: its letters and digits, in any case."""
    return "".join(filter(str.isalnum, heading.casefold()))


def read_table(
    path: PathLike, required: Names, optional: Names | None = None, *, or_list: bool = False
) -> InputTable:
    """Read a text table or a workbook, whose header is the first row that has the required columns.

    With `or_list`, a file of one item a line, with no header, gives the first required column.
    """
    workbook = Path(path).suffix.lower() in WORKBOOK_SUFFIXES
    try:
        readings = _sheets(path) if workbook else _splits(read_text(path))
        return _find_table(str(path), readings, required, optional or {}, or_list, workbook)
    except csv.Error as error:
        raise NetcError(f"{path}: cannot be read as a table: {error}") from None


def _splits(text: str) -> list[Iterator[_Line]]:
    """The text read with each likely separator, lazily, since only one is read to the end."""

    def lines(separator: str) -> Iterator[_Line]:
        reader = csv.reader(io.StringIO(normal(text)), delimiter=separator, skipinitialspace=True)
        line = 1
        for cells in reader:
            yield line, [cell.strip() for cell in cells]
            line = reader.line_num + 1

    return [lines(separator) for separator in [s for s in _SEPARATORS if s in text] or ["\t"]]


def _sheets(path: PathLike) -> list[Iterator[_Line]]:
    from python_calamine import CalamineError, CalamineWorkbook

    def text(cell: object) -> str:
        if isinstance(cell, bool):  # Excel turns the words true and false into truth values
            return str(cell).lower()
        return str(int(cell)) if isinstance(cell, float) and cell.is_integer() else normal(str(cell)).strip()

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(read_bytes(path)))
        sheets = [book.get_sheet_by_name(name).to_python(skip_empty_area=False) for name in book.sheet_names]
    except CalamineError as error:
        raise NetcError(f"{path}: cannot be read as a workbook: {error}") from None
    return [((line, [text(cell) for cell in row]) for line, row in enumerate(rows, 1)) for rows in sheets]


def _find_table(
    name: str,
    readings: Iterable[Iterator[_Line]],
    required: Names,
    optional: Names,
    or_list: bool,
    sheets: bool,
) -> InputTable:
    wanted = {
        ours: [heading_key(n) for n in (*others, ours)] for ours, others in {**required, **optional}.items()
    }
    headed: list[tuple[_Line, Iterator[_Line]]] = []
    headless: list[tuple[list[_Line], Iterator[_Line]]] = []
    for reading in readings:
        lines: Iterator[_Line] = (line for line in reading if any(line[1]) and not _is_comment(line[1]))
        top: list[_Line] = []
        for line in lines:
            keys = set(map(heading_key, line[1]))
            # In a plain list, a lone `word` further down is an item and not a header.
            alone = or_list and top and len(keys - {""}) == 1 and not _are_titles(top)
            if all(keys.intersection(wanted[ours]) for ours in required) and not alone:
                headed.append((line, lines))
                break
            top.append(line)
            if len(top) > _LINES_ABOVE_HEADER:
                headless.append((top, lines))
                break
        else:
            headless.append((top, lines))
    if sheets and len(headed) > 1:
        raise NetcError(
            f"{name}: {len(headed)} of its sheets could be the table; save the one you mean as its own file"
        )
    if headed:
        header, lines = max(headed, key=lambda found: len(found[0][1]))
        return _with_header(name, header, lines, wanted)
    if not any(top for top, _ in headless):
        raise NetcError(f"{name}: the file is empty")
    top, lines = max(headless, key=lambda found: max((sum(map(bool, c)) for _, c in found[0]), default=0))
    if or_list and all(sum(map(bool, cells)) == 1 for _, cells in top):
        return _as_list(name, next(iter(required)), [*top, *lines])
    number, cells = max(top, key=lambda row: sum(map(bool, row[1])))
    missing = [ours for ours in required if not set(map(heading_key, cells)).intersection(wanted[ours])]
    heading = next(iter(required[missing[0]]), missing[0]) if missing else next(iter(required))
    close = nearest(heading, cells, cutoff=0.6)
    hint = f"is it '{close[0]}'?" if close else f"this row has {listing(filter(None, cells), 'and')}"
    raise MissingColumnError(
        f"{name}:{number}: no column is headed '{heading}'; {hint}", next(iter(missing), "")
    )


def _is_comment(cells: list[str]) -> bool:
    return cells[0].startswith("#") and (len(cells[0]) > 1 or not any(cells[1:]))


def _are_titles(lines: list[_Line]) -> bool:
    return all(" " in " ".join(cells).strip() for _, cells in lines)


def _as_list(name: str, column: str, lines: list[_Line]) -> InputTable:
    for line, cells in lines:
        if sum(map(bool, cells)) > 1:
            raise NetcError(
                f"{name}:{line}: a list has one item a line; a table needs the heading '{column}'"
            )
    return InputTable(name, (column,), (column,), [Record(line, {column: "".join(c)}) for line, c in lines])


def _with_header(name: str, header: _Line, lines: Iterable[_Line], wanted: Names) -> InputTable:
    header_line, headings = header
    body = [(line, cells) for line, cells in lines if len(headings) == 1 or cells != headings]
    keys = [heading_key(heading) for heading in headings]
    columns = [heading or f"column_{index + 1}" for index, heading in enumerate(headings)]
    for ours, choices in wanted.items():
        key = next((key for key in choices if key in keys), None)
        if key is not None:
            if keys.count(key) > 1:
                raise NetcError(f"{name}:{header_line}: two columns are headed '{headings[keys.index(key)]}'")
            columns = [f"input_{column}" if column == ours else column for column in columns]
            columns[keys.index(key)] = ours
    for index, column in enumerate(columns):
        if column in columns[:index]:
            columns[index] = f"{column}_{index + 1}"
    for line, cells in body:
        if any(cells[len(columns) :]):
            raise NetcError(
                f"{name}:{line}: this row has {len(cells)} cells, but the header has {len(columns)}; "
                "a cell that holds the separator needs quotes"
            )
        if any("\n" in cell for cell, ours in zip(cells, columns, strict=False) if ours in wanted):
            raise NetcError(f'{name}:{line}: a cell runs over several lines; is a quote (") left open?')
        cells += [""] * (len(columns) - len(cells))
    kept = [i for i, heading in enumerate(headings) if heading or any(cells[i] for _, cells in body)]
    if not body:
        raise NetcError(f"{name}:{header_line}: there are no rows below the header")
    records = [Record(line, {columns[i]: cells[i] for i in kept}) for line, cells in body]
    return InputTable(name, tuple(columns[i] for i in kept), tuple(headings[i] for i in kept), records)
