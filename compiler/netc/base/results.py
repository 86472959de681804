"""Tidy result tables, and their CSV and JSON forms."""

import csv
import html
import json
import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from attrs import Factory, evolve, frozen

from netc.base import outputs
from netc.base.errors import NetcError, visible
from netc.base.files import WORKBOOK_SUFFIXES, PathLike
from netc.base.stamps import KIND_COLUMN, stamped
from netc.base.workbooks import workbook

Row = dict[str, Any]

_ROWS_SHOWN = 25  # in a notebook
_ROWS_AT_ONCE = 5000
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
# A result that is fed back in must not pass off its old trailing columns as the new ones.
_TRAILING = (
    *("network", "version", "source_hash", "seed", "overrides", "pairs", "lesions", "lesion_seed"),
    *(
        "weights",
        "weights_hash",
        "updates",
        "earlier_lesions",
        "latency_measure",
        "ranges",
        "table_hash",
        KIND_COLUMN,
    ),
)


class MadeRows(Sequence[Row]):
    """Rows that are made as they are asked for, where millions of dictionaries would not fit."""

    def __init__(self, count: int, row_at: Callable[[int], Row]) -> None:
        self._places = range(count)
        self._row_at = row_at

    def __len__(self) -> int:
        return len(self._places)

    def __getitem__(self, place: Any) -> Any:
        places = self._places[place]
        return list(map(self._row_at, places)) if isinstance(places, range) else self._row_at(places)

    def __iter__(self) -> Iterator[Row]:
        return map(self._row_at, self._places)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and list(self) == list(other)

    def __reduce__(self) -> tuple[Any, ...]:
        return list, (list(self),)


@frozen(repr=False)
class Table:
    """Rows that share their columns. `provenance` says what reproduces them, as trailing columns."""

    columns: tuple[str, ...]
    rows: Sequence[Row]
    provenance: Row = Factory(dict)
    summary: Row = Factory(dict)  # figures about the whole table, for JSON and for people
    kind: str = ""  # of result; a saved table is replaced without force only by one of its kind

    @classmethod
    def of(
        cls, rows: Iterable[Row], provenance: Row | None = None, summary: Row | None = None, kind: str = ""
    ) -> "Table":
        """A table whose columns are the rows' keys, in order of appearance."""
        listed = list(rows)
        columns = tuple(dict.fromkeys(key for row in listed for key in row))
        return cls(columns, listed, provenance or {}, summary or {}, kind)

    def __iter__(self) -> Iterator[Row]:
        return iter(self.rows)

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, column: str) -> list[Any]:
        if column not in self.columns:
            raise KeyError(column)
        return [row.get(column) for row in self.rows]

    @property
    def _trailing(self) -> Row:
        trailing = {name: value for name, value in self.provenance.items() if name not in self.columns}
        return trailing | {KIND_COLUMN: self.kind} if self.kind else trailing

    def to_csv(self) -> str:
        return "".join(self.csv_parts())

    def csv_parts(self) -> Iterator[str]:
        """The CSV, some thousands of rows at a time."""
        (header,) = _csv_lines([[*self.columns, *self._trailing]])
        yield visible(header) + "\n"
        (tail,) = _csv_lines([["", *self._trailing.values()]]) if self._trailing else [""]
        ending = visible(tail) + "\n"
        rows = iter(self.rows)
        while lines := _csv_lines(map(row.get, self.columns) for row in islice(rows, _ROWS_AT_ONCE)):
            yield ending.join(map(visible, lines)) + ending

    def to_json(self) -> str:
        rows = [{name: row.get(name) for name in self.columns} for row in self.rows]
        return (
            json.dumps(_finite({**self.summary, **self.provenance, "rows": rows}), ensure_ascii=False) + "\n"
        )

    def to_pandas(self) -> Any:
        """The table as a data frame, with its trailing columns."""
        import pandas  # slow, and a single run does without it

        return pandas.DataFrame(list(self.rows), columns=list(self.columns)).assign(**self._trailing)

    def __repr__(self) -> str:
        return f"<Table of {len(self):,} rows: {', '.join(self.columns)}>"

    def _repr_html_(self) -> str:
        shown = self.rows[:_ROWS_SHOWN]
        columns = [name for name in self.columns if any(row.get(name) not in (None, "") for row in shown)]
        note = f"the first {len(shown)} of {len(self):,} rows" * (len(shown) < len(self))
        return html_table(columns, [[row.get(name) for name in columns] for row in shown], note)

    def save(self, path: PathLike, *, force: bool = False) -> None:
        """Write the table as CSV or, if the name ends in .xlsx, as a workbook."""
        table = evolve(self, kind=self.kind or "table")
        _check_table_name(path)
        is_workbook = Path(path).suffix.lower() == ".xlsx"
        content = table._to_workbook(path) if is_workbook else table.csv_parts
        outputs.write(path, outputs.Kind(table.kind), content, force)

    def _to_workbook(self, path: PathLike) -> bytes:
        tail = list(self._trailing.values())
        rows = ([*map(row.get, self.columns), *tail] for row in self.rows)
        try:
            return stamped(workbook([*self.columns, *self._trailing], rows), self.kind, "xlsx")
        except NetcError as error:
            raise NetcError(f"{path}: {error}{outputs.rescue(self.csv_parts, '.csv')}") from None


def claim_table(path: PathLike | None, kind: str, force: bool = False) -> None:
    """Make sure, before the work starts, that a table of this kind can be saved there."""
    if path is not None:
        _check_table_name(path)
        outputs.claim(path, outputs.Kind(kind), force)


def _check_table_name(path: PathLike) -> None:
    if Path(path).suffix.lower() in set(WORKBOOK_SUFFIXES) - {".xlsx"}:
        raise NetcError(f"{path}: a table is written as CSV or as .xlsx; end the name in one of those")


def html_table(header: Sequence[str], rows: Iterable[Sequence[object]], caption: str = "") -> str:
    def line(tag: str, cells: Sequence[object]) -> str:
        texts = (
            "" if cell is None else f"{cell:.4g}" if isinstance(cell, float) else str(cell) for cell in cells
        )
        return "<tr>" + "".join(f"<{tag}>{html.escape(visible(text))}</{tag}>" for text in texts) + "</tr>"

    body = "".join(line("td", row) for row in rows)
    return f"<table><caption>{html.escape(caption)}</caption>{line('th', header)}{body}</table>"


def carried(columns: Mapping[str, str], taken: Sequence[str]) -> Row:
    """An input row's other columns, renamed where they would hide one of the result's."""
    row: Row = {}
    for heading, value in columns.items():
        name = heading
        while name in taken or name in _TRAILING or name in row or (name != heading and name in columns):
            name = f"input_{name}"
        row[name] = value
    return row


def _csv_lines(rows: Iterable[Iterable[object]]) -> list[str]:
    """Without their line ends."""
    lines: list[str] = []
    writer = csv.writer(SimpleNamespace(write=lines.append), lineterminator="\n")
    writer.writerows(map(_cell, row) for row in rows)
    return [line[:-1] for line in lines]


def _cell(value: object) -> object:
    if isinstance(value, str):
        return f"'{value}" if value.startswith(_FORMULA_STARTS) and _could_run(value) else value
    if isinstance(value, bool):
        return "TRUE" if value else "FALSE"
    if isinstance(value, float):
        return f"{value:.9g}" if math.isfinite(value) else ""
    return value


def _could_run(text: str) -> bool:
    """Whether a spreadsheet would take this for a formula, rather than a signed number or a dash."""
    try:
        float(text.replace(",", "."))
    except ValueError:
        return len(text) > 1
    return False


def _finite(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_finite(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
