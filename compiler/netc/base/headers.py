"""Finds a table's header, which is the first row as wide as the data, and the column for each role."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain

from netc.base.cells import SHEET, SPACE, Line, Reading, readings
from netc.base.errors import NetcError, listing, nearest
from netc.base.files import PathLike

Names = Mapping[str, Sequence[str]]  # a role, which is our name for a column -> other headings that mean it

_SAMPLE = 200  # rows, from which the width of the data is judged
_REMARK = re.compile(r"#(\s|#|$)")


class ColumnError(NetcError):
    """No column of a table has a role, or several could have it."""

    def __init__(self, message: str, role: str = "") -> None:
        super().__init__(message)
        self.role = role


def heading_key(heading: str) -> str:
    """What is compared of a heading: its letters and digits, in any case."""
    return "".join(filter(str.isalnum, heading.casefold()))


def is_remark(line: Line, width: int) -> bool:
    """Whether a line is a comment, in a table of some width. A full row is data, whatever it starts with."""
    if _REMARK.match(line.cells[0]):
        return line.filled == 1 or len(line.cells) != width
    return line.cells[0].startswith("#") and len(line.cells) == 1 < width


class Roles:
    """What a reader wants of a table. `chosen` has the headings that the user named for some roles."""

    def __init__(self, required: Names, optional: Names, chosen: Mapping[str, str]) -> None:
        self.required = list(dict.fromkeys([*required, *chosen]))
        self.headings = {role: (role, *others) for role, others in {**required, **optional}.items()}
        self.headings |= {role: (heading,) for role, heading in chosen.items()}
        self._chosen = chosen

    def places(self, role: str, header: Sequence[str]) -> list[int]:
        """The columns that could have a role. Its own name comes before any other heading for it."""
        taken = {heading_key(heading) for other, heading in self._chosen.items() if other != role}
        keys = ["" if key in taken else key for key in map(heading_key, header)]
        own, *others = map(heading_key, self.headings[role])
        wanted = [own] if own in keys else others
        return [place for place, key in enumerate(keys) if key and key in wanted]

    def missing(self, header: Sequence[str]) -> list[str]:
        return [role for role in self.required if not self.places(role, header)]


class Layout:
    """One reading of a file, with the width of its data and the row that would be its header."""

    def __init__(self, reading: Reading, roles: Roles) -> None:
        self.reading = reading
        self.error: NetcError | None = None
        self._top: list[Line] = []
        rows = self._sample()
        self.is_empty = not rows and not self.error
        reaches = Counter(line.reach for line in rows if line.filled > 1)
        self.width = max(reaches, key=lambda reach: (reaches[reach], reach), default=1)
        first = next((i for i, line in enumerate(rows) if self._is_as_wide(line)), 0)
        # The header itself can be narrower, since R gives its row names no heading.
        above = rows[first - 1] if first else None
        if above and (above.filled > 1 or reading.quoted) and not roles.missing(above.cells):
            first -= 1
        self.header = rows[first] if rows else Line(1, [])
        self.missing = roles.missing(self.header.cells)
        # Spaces separate cells only in a table without gaps, or any list of phrases would be a table.
        is_ragged = any(line.reach != self.width for line in rows[first + 1 :]) or self.width == 1
        self.is_plausible = reading.separator != SPACE or not is_ragged

    def _sample(self) -> list[Line]:
        rows = []
        try:
            for line in self.reading.lines:
                self._top.append(line)
                if line.filled and not self._is_comment(line):
                    rows.append(line)
                if len(rows) == _SAMPLE:
                    break
        except NetcError as error:  # it counts only if this reading is the one that is followed
            self.error = error
        return rows

    def _is_comment(self, line: Line) -> bool:
        heads_numbers = line.cells[0] == "#" and line.filled > 1 and self.reading.separator != SPACE
        return bool(_REMARK.match(line.cells[0])) and not heads_numbers

    def _is_as_wide(self, line: Line) -> bool:
        return line.reach >= self.width and line.filled >= min(2, self.width)

    def lines(self) -> Iterator[Line]:
        if self.error:
            raise self.error
        return chain(self._top, self.reading.lines)


def find_layout(path: PathLike, roles: Roles, or_list: bool) -> Layout:
    """The reading whose header has the required roles or, with `or_list`, that is a single column."""
    layouts = [layout for reading in readings(path) if not (layout := Layout(reading, roles)).is_empty]
    layouts = [layout for layout in layouts if layout.is_plausible]
    if not layouts:
        raise NetcError(f"{path}: the file is empty")
    fitting = [layout for layout in layouts if not layout.missing]
    if or_list and not fitting:
        unspaced = [layout for layout in layouts if layout.reading.separator != SPACE]
        fitting = unspaced if all(layout.width == 1 for layout in unspaced) else []
    if len(fitting) > 1 and fitting[0].reading.separator == SHEET:
        raise NetcError(
            f"{path}: {len(fitting)} of its sheets could be the table; save the one you mean as its own file"
        )
    best = max(fitting or layouts, key=_likelihood)
    if not fitting:
        raise best.error if best.error and not best.header.cells else _lacking(path, best, roles)
    return best


def _likelihood(layout: Layout) -> tuple[int, bool, int, int]:
    has_columns = layout.width > 1 and layout.reading.separator != SPACE
    return -len(layout.missing), has_columns, layout.header.filled, len(layout.header.cells)


def _lacking(path: PathLike, layout: Layout, roles: Roles) -> ColumnError:
    role, cells = layout.missing[0], list(filter(None, layout.header.cells))
    heading = roles.headings[role][0]
    close = nearest(heading, cells, cutoff=0.6)
    hint = f"is it '{close[0]}'?" if close else f"the header there has {listing(cells, 'and', most=30)}"
    return ColumnError(f"{path}:{layout.header.number}: no column is headed '{heading}'; {hint}", role)
