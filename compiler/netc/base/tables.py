"""The one reader for every table and list that users bring. It never guesses, and says how it read."""

from array import array
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import islice, zip_longest
from typing import NamedTuple

from attrs import frozen

from netc.base import numerals
from netc.base.cells import SHEET, Line, Reading
from netc.base.errors import NetcError, listing
from netc.base.files import PathLike
from netc.base.headers import ColumnError, Layout, Names, Roles, find_layout, heading_key, is_remark
from netc.base.notices import log

_ROWS_AT_ONCE = 500


class Record(NamedTuple):
    line: int
    cells: dict[str, str]


class Records(Sequence[Record]):
    """Rows that are kept by column, since a dictionary for each of millions would take ten times the memory."""

    def __init__(self, lines: Sequence[int], columns: Mapping[str, Sequence[str]]) -> None:
        self._lines = lines
        self.columns = columns

    @classmethod
    def of(cls, records: Sequence[Record], names: Iterable[str]) -> "Records":
        columns = {name: [record.cells[name] for record in records] for name in names}
        return cls([record.line for record in records], columns)

    def __len__(self) -> int:
        return len(self._lines)

    def __getitem__(self, row: int) -> Record:  # type: ignore[override]
        return Record(self._lines[row], {name: cells[row] for name, cells in self.columns.items()})

    def __iter__(self) -> Iterator[Record]:
        for line, cells in zip(self._lines, zip(*self.columns.values(), strict=True), strict=True):
            yield Record(line, dict(zip(self.columns, cells, strict=True)))


@frozen
class InputTable:
    """Cells stay text until they are asked for as numbers, so `null` and `nan` are words."""

    name: str
    separator: str
    header_line: int  # 0 for a list without a heading
    headings: dict[str, str]  # by column; one that has a role goes by that, the others by their headings
    records: Records
    skipped: Counter[str]  # the rows below the header that are no records, by reason
    roles: list[str]

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(self.headings)

    def place(self, record: Record) -> str:
        return f"{self.name}:{record.line}"

    def others(self, record: Record, used: Collection[str]) -> dict[str, str]:
        return {column: cell for column, cell in record.cells.items() if column not in used}

    def texts(self, column: str) -> list[str]:
        return list(self.records.columns[column])

    def numbers(self, column: str) -> list[float | None]:
        """A column as numbers, with None where one is missing."""
        texts = self.texts(column)
        tidied = {text: numerals.tidied(text) for text in dict.fromkeys(texts)}
        # Where a comma separates the cells, or a workbook holds the numbers, a point is a decimal point.
        sign = numerals.decimal_sign(
            list(tidied.values()), points_may_group=self.separator not in (",", SHEET)
        )
        values = {}
        for text, cell in tidied.items():
            try:
                values[text] = numerals.number(cell, sign)
            except ValueError as error:
                raise self.fault(self.records[texts.index(text)], column, str(error)) from None
        return list(map(values.__getitem__, texts))

    def fault(self, record: Record, column: str, problem: str) -> NetcError:
        cell, heading = record.cells[column][:60], self.headings[column]
        return NetcError(f"{self.place(record)}: '{cell}' in the column '{heading}' {problem}")

    def account(
        self, left_out: Mapping[str, int] | None = None, roles: Names | None = None, how: str = ""
    ) -> str:
        """A line on how the table was read. `left_out` counts records; `roles` gives the columns for each."""
        reasons = +(self.skipped + Counter(left_out))
        rows = len(self.records) + self.skipped.total()
        counts = f"{rows:,} row{'' if rows == 1 else 's'}: {rows - reasons.total():,} used"
        if reasons:
            listed = ", ".join(f"{count:,} {reason}" for reason, count in reasons.items())
            counts += f", {reasons.total():,} left out ({listed})"
        if self.header_line:
            assigned = roles or {role: [role] for role in self.roles}
            found = ", ".join(
                f"{' + '.join(self.headings[column] for column in columns)} -> {role}"
                for role, columns in assigned.items()
            )
            layout = f"header on line {self.header_line}; {found}"
        else:
            layout = f"no header, one {self.roles[0]} a line"
        return f"read {self.name}: " + "; ".join(filter(None, [layout, how, counts]))

    def announce(
        self, left_out: Mapping[str, int] | None = None, roles: Names | None = None, how: str = ""
    ) -> None:
        log.info(self.account(left_out, roles, how))


def read_table(
    path: PathLike,
    required: Names,
    optional: Names | None = None,
    *,
    chosen: Mapping[str, str] | None = None,
    or_list: bool = False,
) -> InputTable:
    """Read a text table or a workbook. `chosen` has the headings that the user named for some roles.

    With `or_list`, a file of one item a line gives the first required role.
    """
    roles = Roles(required, optional or {}, chosen or {})
    layout = find_layout(path, roles, or_list)
    if or_list and layout.width == 1:
        return _as_list(str(path), roles.required[0], layout)
    return _with_header(str(path), layout, roles)


def _rows(
    lines: Iterable[Line], width: int, header: list[str] | None, skipped: Counter[str]
) -> Iterator[Line]:
    """The lines that are data. The others are counted by reason, but for empty ones at the end."""
    empty = 0
    for line in lines:
        if not any(line.cells):
            empty += 1
            continue
        if empty:
            skipped["empty"] += empty
            empty = 0
        if line.cells[0].startswith("#") and is_remark(line, width):
            skipped["commented out"] += 1
        elif line.cells == header and width > 1:
            skipped["repeating the header"] += 1
        else:
            yield line


def _as_list(name: str, role: str, layout: Layout) -> InputTable:
    """Only the role's own name is a heading: on the first line, or below a title and an empty line."""
    lines = list(layout.lines())
    rows = list(_rows(lines, 1, None, Counter()))
    for line in rows:
        if line.filled > 1:
            raise NetcError(
                f"{name}:{line.number}: a list has one item a line; a table needs the heading '{role}'"
            )
    header_line, heading = 0, role
    for before, line in zip([None, *rows], rows, strict=False):
        text = "".join(line.cells)
        if heading_key(text) == role and (before is None or before.number + 1 < line.number):
            header_line, heading = line.number, text
        if header_line or " " not in text:
            break
    skipped = Counter[str]()
    rows = list(_rows((line for line in lines if line.number > header_line), 1, None, skipped))
    if not rows:
        raise NetcError(f"{name}:{header_line}: there are no rows below the header")
    records = Records([line.number for line in rows], {role: ["".join(line.cells) for line in rows]})
    return InputTable(name, layout.reading.separator, header_line, {role: heading}, records, skipped, [role])


def _with_header(name: str, layout: Layout, roles: Roles) -> InputTable:
    header_line, headings = layout.header
    skipped = Counter[str]()
    below = (line for line in layout.lines() if line.number > header_line)
    numbers, cells, first_wide = _by_column(_rows(below, len(headings), headings, skipped), len(headings))
    if not numbers:
        raise NetcError(f"{name}:{header_line}: there are no rows below the header")
    if _have_row_names(cells, len(headings), layout.reading):
        headings = ["", *headings]
    elif first_wide:
        raise NetcError(
            f"{name}:{first_wide.number}: this row has {len(first_wide.cells)} cells, but the header has "
            f"{len(headings)}; a cell that holds the separator needs quotes"
        )
    assigned = _assigned(f"{name}:{header_line}", headings, roles)
    columns: dict[str, int] = {}
    for place, heading in enumerate(headings):
        if heading or any(cells[place]):
            column = heading or f"column_{place + 1}"
            if column in roles.headings:
                column = f"input_{column}"
            while column in columns:
                column = f"{column}_{place + 1}"
            columns[assigned.get(place, column)] = place
    return InputTable(
        name,
        layout.reading.separator,
        header_line,
        {column: headings[place] for column, place in columns.items()},
        Records(numbers, {column: cells[place] for column, place in columns.items()}),
        skipped,
        list(assigned.values()),
    )


def _by_column(rows: Iterator[Line], width: int) -> tuple[Sequence[int], list[list[str]], Line | None]:
    """The rows' numbers, their cells, and the first row that is too wide.

    There are two columns more than `width`: one for R's row names, and one that is filled where a row goes further still.
    """
    numbers = array("q")
    columns: list[list[str]] = [[] for _ in range(width + 2)]
    first_wide = None
    alike: dict[str, str] = {}  # so that a cell that is repeated is kept once
    while some := list(islice(rows, _ROWS_AT_ONCE)):
        numbers.extend(line.number for line in some)
        first_wide = first_wide or next((line for line in some if any(line.cells[width:])), None)
        padded = [
            (*line.cells[: width + 1], "".join(line.cells[width + 1 :]))
            if len(line.cells) > width
            else line.cells
            for line in some
        ]
        for column, cells in zip_longest(columns, zip_longest(*padded, fillvalue="")):
            column.extend(map(alike.setdefault, cells, cells) if cells else [""] * len(some))
    return numbers, columns, first_wide


def _have_row_names(columns: list[list[str]], width: int, reading: Reading) -> bool:
    """R starts each row with a name of its own, which has no heading. A stray decimal comma looks much the same."""
    if not all(columns[width]) or any(columns[width + 1]):
        return False
    names = set(columns[0])
    numbered = reading.separator != "," and all(map(str.isdigit, names))
    return len(names) == len(columns[0]) and (reading.quoted or numbered)


def _assigned(place: str, headings: list[str], roles: Roles) -> dict[int, str]:
    """The role of each column that has one."""
    assigned = {}
    for role in roles.headings:
        places = roles.places(role, headings)
        if len(places) > 1:
            rivals = listing((f"'{headings[index]}'" for index in places), "and")
            raise ColumnError(
                f"{place}: two columns could be the {role.replace('_', ' ')}: {rivals}; rename the other",
                role,
            )
        if places:
            assigned[places[0]] = role
    return assigned
