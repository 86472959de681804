"""Reads a table of response counts or proportions, and matches its columns to a network's categories by name."""

import re
from collections.abc import Sequence

import numpy as np
from attrs import frozen

from netc.base.errors import NetcError, listing, nearest
from netc.base.files import PathLike
from netc.base.headings import refuse_misspelt
from netc.base.notices import log
from netc.base.tables import InputTable, Record, heading_key, read_table
from netrun.kernels.arrays import Array
from netrun.production.items import Request

_NON_NAMING = re.compile(
    "nonnaming|no?nresponse|noresponse|omission|description|miscellaneous|circumlocution|^other$"
)
_EXTRAS = {"target": (), "competitor": (), "trials": ("trials", "n", "total", "items")}
_ROUNDING = 0.03  # how far from 1 published proportions may add up
_KINDS = {0: "counts", 1: "proportions", 100: "percentages"}


@frozen(eq=False)
class Observation:
    request: Request  # its `columns` are the whole row
    shares: Array  # [category], adding up to 1; NaN if the row cannot be fitted
    responses: float | None  # naming responses, if that is known
    dropped: float  # the share of non-naming responses
    problem: str = ""


def _headings(category: str) -> list[str]:
    return [category + ending for ending in ("", "s", " error", " errors", " slips", " responses")]


def read_observations(
    path: PathLike, categories: Sequence[str], trials: int | None
) -> tuple[list[str], list[Observation]]:
    """The categories that the table has, and its rows."""
    optional = {**{name: _headings(name) for name in categories[1:]}, **_EXTRAS}
    table = read_table(path, {categories[0]: _headings(categories[0])}, optional)
    refuse_misspelt(table, {"target": (), "competitor": ()})
    used = [name for name in categories if name in table.columns]
    others = [name for name in table.columns if name not in (*used, *_EXTRAS)]
    dropped = [name for name in others if _NON_NAMING.search(heading_key(name))]
    absent = [name for name in categories if name not in used]
    for name in set(others) - set(dropped):
        if close := nearest(re.sub("errors?$", "", heading_key(name)), absent, cutoff=0.7):
            raise NetcError(
                f"{table.name}: the column '{name}' matches no category; if it is {close[0]}, call it that"
            )
    if len(used) < 2:
        raise NetcError(f"{table.name}: needs a column for at least two of {listing(categories, 'and')}")
    headings = dict(zip(table.columns, table.headings, strict=True))
    log.info("categories: " + ", ".join(f"{headings[name]} -> {name}" for name in used))
    if dropped:
        log.info(f"dropped as non-naming responses: {listing(dropped, 'and')}")
    if unused := [name for name in others if name not in dropped and _is_numeric(table, name)]:
        log.warning(f"not counted as responses, since no category has the name: {listing(unused, 'and')}")
    if lacking := [name for name in absent if name != "stalled"]:
        fate = "count as other" if "other" in used else "are left out of the network's responses too"
        log.warning(f"the table has no column for {listing(lacking)}; these {fate}")
    cells = np.array([table.numbers(name) for name in (*used, *dropped)], float).T
    totals = table.numbers("trials") if "trials" in table.columns else [trials] * len(cells)
    scale = _scale(table, cells, totals)
    log.info(f"the numbers are read as {_KINDS[scale]}")
    return used, [
        _observation(table, *row, len(used), scale) for row in zip(table.records, cells, totals, strict=True)
    ]


def _is_numeric(table: InputTable, column: str) -> bool:
    try:
        return any(number is not None for number in table.numbers(column))
    except NetcError:
        return False


def _scale(table: InputTable, cells: Array, trials: Sequence[float | None]) -> int:
    """1 for proportions, 100 for percentages, and 0 for counts."""
    known = np.nan_to_num(cells)
    if known.max() <= 1:
        return 1
    sums, fractional = known.sum(axis=1), (known != known.round()).any(axis=1)
    if not fractional.any():
        rows = [(total, n) for total, n in zip(sums, trials, strict=True) if total]
        hundreds = all(abs(total - 100) <= 100 * _ROUNDING for total, _ in rows)
        if not (hundreds and any(n and abs(n - 100) > 100 * _ROUNDING for _, n in rows)):
            return 0
        log.warning(
            "every row adds up to about 100 and not to its trials, so these are taken as percentages; "
            "if they are counts, put the remaining trials in a column 'non_naming'"
        )
        return 100
    for record, total, has_fraction in zip(table.records, sums, fractional, strict=True):
        if has_fraction and total <= 1 + 2 * _ROUNDING:
            raise NetcError(
                f"{table.place(record)}: this row has proportions, but others have counts or percentages; "
                "use one kind in all rows"
            )
    if sums.max() > 100 * (1 + 2 * _ROUNDING):
        raise NetcError(
            f"{table.place(table.records[int(fractional.argmax())])}: its numbers are not counts, proportions "
            f"or percentages: this row has fractions, and line {table.records[int(sums.argmax())].line} "
            f"adds up to {sums.max():g}"
        )
    return 100


def _observation(
    table: InputTable, record: Record, cells: Array, trials: float | None, named: int, scale: int
) -> Observation:
    columns = {
        heading or column: record.cells[column]
        for column, heading in zip(table.columns, table.headings, strict=True)
    }
    request = Request(
        record.cells.get("target", ""), record.cells.get("competitor", ""), table.place(record), columns
    )
    naming, everything = cells[:named].sum(), cells[:named].sum() + np.nansum(cells[named:])
    problem = ""
    if np.isnan(naming) or (cells < 0).any():
        problem = "a count is missing or negative"
    elif naming == 0:
        problem = "it has no naming responses"
    elif scale and everything > scale * (1 + 2 * _ROUNDING):
        problem = f"its shares add up to {everything:g}"
    elif trials is not None and (trials < 1 or (not scale and trials < everything)):
        problem = f"it has more responses than its {trials:g} trials"
    if problem:
        log.warning(f"{request.place}: {problem}")
        return Observation(request, np.full(named, np.nan), None, np.nan, problem)
    whole = (everything if everything > scale * (1 - _ROUNDING) else scale) if scale else trials or everything
    responses = (trials and trials * naming / whole) if scale else naming
    return Observation(request, cells[:named] / naming, responses, 1 - naming / whole)
