"""Reads a table of response counts or proportions, and matches its columns to a network's categories by name."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from attrs import Factory, evolve, frozen

from netc.base import numerals
from netc.base.errors import NetcError, UsageError, listing, nearest, unknown
from netc.base.files import PathLike, digest
from netc.base.headers import heading_key
from netc.base.headings import refuse_misspelt
from netc.base.notices import log
from netc.base.tables import InputTable, Record, read_table
from netrun.kernels.arrays import Array
from netrun.tasks.items import PRIMING, Request, check_priming
from netrun.tasks.task import Task

# What a column can count as, besides a category
NON_NAMING = "non_naming"
IGNORED = "ignore"
TIMES = ("latency", "latency_sd")  # of the right responses
WHOLES = {"counts": 0, "proportions": 1, "percentages": 100}  # what a row adds up to; 0 for any number

_NON_NAMING = re.compile(
    "nonnaming|no?nresponse|noresponse|omission|description|miscellaneous|circumlocution|^other$"
)
_IDENTIFIER = re.compile(
    r"(patient|subject|subj|participant|case|person|code|row|column1)?(id|nr|no|number)?"
)
_EXTRAS = {"target": (), "competitor": (), **PRIMING, "task": ("tasks",), "trials": ("n", "total", "items")}
_ROUNDING = 0.03  # how far from 1 published proportions may add up


@frozen
class Observed:
    """How to read a table of responses, where it does not show that itself."""

    trials: int | None = None
    numbers: str | None = None  # one of WHOLES
    columns: Mapping[str, str] = Factory(dict)  # by heading: a category, NON_NAMING, IGNORED or one of TIMES

    @property
    def is_timed(self) -> bool:
        return any(role in TIMES for role in self.columns.values())

    def described(self, **more: str) -> str:
        """The options that bear on what the table means."""
        given = {"trials": self.trials, "numbers": self.numbers, **more, **self.columns}
        return "; ".join(f"{name}={value}" for name, value in given.items() if value)


class Latency(NamedTuple):
    mean: float
    standard_error: float


@frozen(eq=False)
class Observation:
    request: Request  # its `columns` are the whole row
    shares: Array  # [category], adding up to 1; NaN if the row cannot be fitted
    responses: float | None  # naming responses, if that is known
    dropped: float  # the share of non-naming responses
    problem: str = ""
    task: str | None = None  # None if the table has no such column
    latency: Latency | None = None


class Observations(NamedTuple):
    categories: list[str]  # that the table has
    rows: list[Observation]
    table_hash: str  # of its cells, so that it does not matter how they were saved


def read_observations(
    path: PathLike, task: Task, how: Observed, labels: Collection[str] = ()
) -> Observations:
    """Columns that are named in `labels` are no responses."""
    if how.numbers not in (None, *WHOLES):
        raise UsageError(unknown("kind of number", str(how.numbers), WHOLES))
    categories = task.all_categories(phrases=False)
    headings = {
        name: [name + end for end in ("s", " error", " errors", " slips", " responses")]
        for name in categories
    }
    first = {} if categories[0] in how.columns.values() else {categories[0]: headings[categories[0]]}
    table = read_table(path, first | dict.fromkeys(how.columns, ()), headings | _EXTRAS)
    refuse_misspelt(table, {"target": (), "competitor": (), **PRIMING})
    check_priming(table)
    counted = _counted(table, categories, how.columns)
    used = [name for name in categories if name in counted]
    if len(used) < 2 and not how.is_timed:
        raise NetcError(f"{table.name}: needs a column for at least two of {listing(task.categories, 'and')}")
    # The last column holds the non-naming responses, where an empty cell means none.
    sums = [np.sum([_numbers(table, column) for column in counted[name]], axis=0) for name in used]
    lost = np.nansum(
        [np.zeros(len(table.records)), *(_numbers(table, c) for c in counted[NON_NAMING])], axis=0
    )
    cells = np.array([*sums, lost]).T
    if len(cells) > 2 and cells[-1].any() and np.allclose(cells[-1], np.nansum(cells[:-1], axis=0)):
        raise NetcError(f"{table.place(table.records[-1])}: this row is the total of the others; delete it")
    totals = table.numbers("trials") if "trials" in counted["extras"] else [how.trials] * len(cells)
    kind = how.numbers or _kind_of_numbers(table, cells, totals, how.trials)
    spoken_for = {column for columns in counted.values() for column in columns}
    keys = set(map(heading_key, labels))
    spare = [
        column for column in table.columns if column not in spoken_for and heading_key(column) not in keys
    ]
    _refuse_uncounted(table, spare, _room(cells, totals, WHOLES[kind]), WHOLES[kind])
    observations = [
        _observation(table, *row, WHOLES[kind]) for row in zip(table.records, cells, totals, strict=True)
    ]
    soas = table.numbers("soa") if "soa" in table.columns else [None] * len(observations)
    observations = [
        evolve(each, request=evolve(each.request, prime=record.cells.get("prime", ""), soa=soa))
        for each, record, soa in zip(observations, table.records, soas, strict=True)
    ]
    if "task" in counted["extras"]:
        tasks = (text.casefold() for text in table.texts("task"))
        observations = [evolve(each, task=task) for each, task in zip(observations, tasks, strict=True)]
    if how.is_timed:
        observations = _with_latencies(table, counted, observations)
    for each in observations:
        if each.problem:
            log.warning(f"{each.request.place}: {each.problem}")
    roles = {name: [name] for name in counted["extras"]}
    roles |= {name: counted[name] for name in (*used, NON_NAMING, *TIMES) if counted[name]}
    table.announce(
        {"that cannot be fitted": sum(bool(o.problem) for o in observations)}, roles, f"read as {kind}"
    )
    if lacking := [name for name in task.categories if name not in (*used, "stalled")]:
        fate = "count as other" if "other" in used else "are left out of the network's responses too"
        log.warning(f"the table has no column for {listing(lacking)}; these {fate}")
    texts = (text for column, heading in table.headings.items() for text in (heading, *table.texts(column)))
    return Observations(used, observations, digest(*texts))


def _with_latencies(
    table: InputTable, counted: Mapping[str, list[str]], observations: Sequence[Observation]
) -> list[Observation]:
    """A row may leave its latency out."""
    if any(len(counted[role]) != 1 for role in TIMES):
        raise UsageError(
            "a fit to latencies needs one column of means and one of SDs, as in: "
            "--column rt=latency --column rt_sd=latency_sd"
        )
    means, sds = (table.numbers(counted[role][0]) for role in TIMES)
    timed = []
    for row, mean, sd in zip(observations, means, sds, strict=True):
        if mean is None or row.problem:
            timed.append(row)
        elif sd is None or sd <= 0 or mean <= 0:
            timed.append(evolve(row, problem="its latency and that latency's SD must both be above 0"))
        elif not row.responses:
            timed.append(evolve(row, problem="its latency needs the number of trials; give --trials"))
        elif not row.shares[0]:
            timed.append(evolve(row, problem="it has a latency, but no right responses"))
        else:
            timed.append(evolve(row, latency=Latency(mean, sd / np.sqrt(row.shares[0] * row.responses))))
    return timed


def _numbers(table: InputTable, column: str) -> Array:
    return np.array(table.numbers(column), float)


def _counted(table: InputTable, categories: Sequence[str], given: Mapping[str, str]) -> dict[str, list[str]]:
    """The columns that count as each category, as non-naming responses, or as nothing."""
    counted: dict[str, list[str]] = defaultdict(list)
    choices = [*categories, NON_NAMING, IGNORED, *TIMES]
    absent = [name for name in categories if name not in (*table.columns, *given.values())]
    assigned = {heading_key(heading): role for heading, role in given.items()}
    for column, heading in table.headings.items():
        key = heading_key(heading)
        if key in assigned:
            if assigned[key] not in choices:
                raise UsageError(unknown("category", assigned[key], choices))
            counted[assigned[key]].append(column)
        elif column in categories:
            counted[column].append(column)
        elif column in _EXTRAS:
            counted["extras"].append(column)
        elif not any(map(numerals.looks_numeric, table.texts(column))):
            continue
        elif _NON_NAMING.search(key):
            counted[NON_NAMING].append(column)
        elif close := nearest(re.sub("errors?$", "", key), absent, cutoff=0.7):
            raise NetcError(
                f"{table.name}: the column '{heading}' matches no category; is it {close[0]}? {_advice(heading)}"
            )
    return counted


def _advice(heading: str) -> str:
    return f'Give --column "{heading}=CATEGORY", "{heading}={NON_NAMING}" or "{heading}={IGNORED}"'


def _room(cells: Array, totals: Sequence[float | None], whole: int) -> Array:
    """For each row, how much of its responses the known columns may have missed."""
    known = np.nansum(cells, axis=1)
    if whole:
        return np.where(whole - known > whole * _ROUNDING, whole * (1 + _ROUNDING) - known, 0)
    return np.asarray(np.array([np.inf if total is None else total for total in totals]) - known)


def _refuse_uncounted(table: InputTable, columns: Sequence[str], room: Array, whole: int) -> None:
    """Refuse a column that has no meaning for us, but whose numbers could be responses."""
    for column in columns:
        if _IDENTIFIER.fullmatch(heading_key(column)):
            continue
        try:
            values = np.nan_to_num(_numbers(table, column))
        except NetcError:
            continue
        most = np.maximum(room, whole * _ROUNDING)
        could_be = (values >= 0) & (values <= most) & ((values % 1 == 0) | bool(whole))
        if could_be.all() and ((values > 0) & (room > 0)).any():
            heading = table.headings[column]
            raise NetcError(
                f"{table.name}: the column '{heading}' matches no category, but could hold responses. {_advice(heading)}"
            )


def _kind_of_numbers(
    table: InputTable, cells: Array, totals: Sequence[float | None], trials: int | None
) -> str:
    known = np.nan_to_num(cells)
    sums = known.sum(axis=1)
    fractional = (known != known.round()).any(axis=1)
    if not fractional.any():
        return _kind_of_whole_numbers(table, sums, totals, trials)
    if known.max() <= 1:
        return "proportions"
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
    return "percentages"


def _kind_of_whole_numbers(
    table: InputTable, sums: Array, totals: Sequence[float | None], trials: int | None
) -> str:
    rows = [(float(total), n) for total, n in zip(sums, totals, strict=True) if total]
    if all(total == n for total, n in rows):
        return "counts"
    for kind in ("proportions", "percentages"):
        whole = WHOLES[kind]
        if all(abs(total - whole) <= whole * _ROUNDING for total, _ in rows):
            if trials:  # the option is there to say what shares are of
                return kind
            raise NetcError(
                f"{table.name}: every row adds up to about {whole}, so these could be counts or {kind}; "
                f"give --numbers counts or --numbers {kind}"
            )
    return "counts"


def _observation(
    table: InputTable, record: Record, cells: Array, trials: float | None, scale: int
) -> Observation:
    columns = {heading or column: record.cells[column] for column, heading in table.headings.items()}
    request = Request(
        record.cells.get("target", ""), record.cells.get("competitor", ""), table.place(record), columns
    )
    named = cells[:-1]
    naming, everything = named.sum(), cells.sum()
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
        return Observation(request, np.full(len(named), np.nan), None, np.nan, problem)
    if not scale:
        return Observation(request, named / naming, naming, 1 - naming / (trials or everything))
    whole = everything if everything > scale * (1 - _ROUNDING) else scale
    return Observation(request, named / naming, trials and trials * naming / whole, 1 - naming / whole)
