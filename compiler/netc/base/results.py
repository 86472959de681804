"""Tidy result tables, and their CSV and JSON forms."""

import csv
import html
import io
import json
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from attrs import Factory, frozen

from netc.base.errors import NetcError
from netc.base.files import PathLike, check_output, write_atomically

Row = dict[str, Any]

_ROWS_SHOWN = 25  # in a notebook
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


@frozen(repr=False)
class Table:
    """Rows that share their columns. `provenance` says what reproduces them, as trailing columns."""

    columns: tuple[str, ...]
    rows: list[Row]
    provenance: Row = Factory(dict)
    summary: Row = Factory(dict)  # figures about the whole table, for JSON and for people

    @classmethod
    def of(cls, rows: Iterable[Row], provenance: Row | None = None, summary: Row | None = None) -> "Table":
        """A table whose columns are the rows' keys, in order of appearance."""
        listed = list(rows)
        columns = tuple(dict.fromkeys(key for row in listed for key in row))
        return cls(columns, listed, provenance or {}, summary or {})

    def __iter__(self) -> Iterator[Row]:
        return iter(self.rows)

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, column: str) -> list[Any]:
        if column not in self.columns:
            raise KeyError(column)
        return [row.get(column) for row in self.rows]

    def to_csv(self) -> str:
        trailing = {name: value for name, value in self.provenance.items() if name not in self.columns}
        tail = [_cell(value) for value in trailing.values()]
        text = io.StringIO()
        writer = csv.writer(text, lineterminator="\n")
        writer.writerow(map(_cell, [*self.columns, *trailing]))
        writer.writerows([*(_cell(row.get(name)) for name in self.columns), *tail] for row in self.rows)
        return text.getvalue()

    def to_json(self) -> str:
        rows = [{name: row.get(name) for name in self.columns} for row in self.rows]
        return (
            json.dumps(_finite({**self.summary, **self.provenance, "rows": rows}), ensure_ascii=False) + "\n"
        )

    def to_pandas(self) -> Any:
        """The table as a data frame, with its trailing columns."""
        try:
            import pandas
        except ImportError:
            raise NetcError('data frames need pandas: pip install ".[notebooks]"') from None
        trailing = {name: value for name, value in self.provenance.items() if name not in self.columns}
        return pandas.DataFrame(self.rows, columns=list(self.columns)).assign(**trailing)

    def __repr__(self) -> str:
        return f"<Table of {len(self):,} rows: {', '.join(self.columns)}>"

    def _repr_html_(self) -> str:
        shown = self.rows[:_ROWS_SHOWN]
        columns = [name for name in self.columns if any(row.get(name) not in (None, "") for row in shown)]
        note = f"the first {len(shown)} of {len(self):,} rows" * (len(shown) < len(self))
        return html_table(columns, [[row.get(name) for name in columns] for row in shown], note)

    def save(self, path: PathLike) -> None:
        """Write the table as CSV."""
        check_output(path)
        write_atomically(path, self.to_csv())


def html_table(header: Sequence[str], rows: Iterable[Sequence[object]], caption: str = "") -> str:
    def line(tag: str, cells: Sequence[object]) -> str:
        texts = (
            "" if cell is None else f"{cell:.4g}" if isinstance(cell, float) else str(cell) for cell in cells
        )
        return "<tr>" + "".join(f"<{tag}>{html.escape(text)}</{tag}>" for text in texts) + "</tr>"

    body = "".join(line("td", row) for row in rows)
    return f"<table><caption>{html.escape(caption)}</caption>{line('th', header)}{body}</table>"


def carried(columns: Mapping[str, str], taken: Sequence[str]) -> Row:
    """An input row's other columns, renamed where they would hide one of the result's."""
    return {(f"input_{name}" if name in taken else name): value for name, value in columns.items()}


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
