"""Production results pooled over the items of each condition: the values of one column of the user's table."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from statistics import fmean, stdev

from netc.base.errors import NetcError, unknown
from netc.base.headers import heading_key
from netc.base.results import Row, Table
from netrun.intervals import wilson
from netrun.tasks.rows import REFUSED

CONDITIONS = "conditions"  # the kind of result
ANY_ERROR = "any error"

_OF_RATES = ("category", "count", "runs", "items", "rate", "rate_low", "rate_high")


def column_called(name: str, columns: Iterable[str], table: str = "targets") -> str:
    """In any letter case."""
    known = {heading_key(column): column for column in columns}
    if heading_key(name) not in known:
        raise NetcError(unknown(f"column of the {table} called", name, known.values()))
    return known[heading_key(name)]


def by_condition(table: Table, column: str) -> Table:
    """A table from `produce`, with a row for each value of a column and each category of error.

    An item that was refused, or that fails without noise, is left out; the summary counts these.
    """
    headings = table.summary["item_columns"]
    column = headings[column_called(column, headings)]
    items: dict[str, dict[int, list[Row]]] = defaultdict(lambda: defaultdict(list))
    left_out = set()
    for row in table:
        if row["category"] == REFUSED or row["fails_without_noise"]:
            left_out.add(row["item"])
        else:
            items[str(row.get(column, ""))][row["item"]].append(row)
    _refuse_near_twins(column, items)
    seen = table.summary["pooled"]["errors"]
    categories = [ANY_ERROR, *(name for name in table.summary["categories"] if name in seen)]
    rows = []
    for value, own in items.items():
        counts = list(map(_errors, own.values()))
        runs = next(iter(own.values()))[0]["runs"]
        rows += [
            {column: value, "category": name} | _rate([c[name] for c in counts], runs) for name in categories
        ]
    summary = {"by": column, "items_left_out": len(left_out)}
    return Table((column, *_OF_RATES), rows, table.provenance, summary, CONDITIONS)


def _refuse_near_twins(column: str, values: Iterable[str]) -> None:
    known: dict[str, str] = {}
    for value in values:
        if (first := known.setdefault(value.casefold(), value)) != value:
            raise NetcError(
                f"the column '{column}' has both '{first}' and '{value}'; spell each condition one way"
            )


def _errors(outputs: Sequence[Row]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for row in outputs:
        if not row["is_correct"]:
            counts.update({row["category"]: row["count"], ANY_ERROR: row["count"]})
    return counts


def _rate(counts: Sequence[int], runs: int) -> Row:
    """Items differ, so the interval is Student's over their rates, and never narrower than Wilson's over the runs."""
    from scipy.special import stdtrit  # slow to import

    rate = fmean(counts) / runs
    low, high = wilson(sum(counts), runs * len(counts))
    if len(counts) > 1:
        half = float(stdtrit(len(counts) - 1, 0.975)) * stdev(counts) / runs / len(counts) ** 0.5
        low = max(0.0, min(low, rate - half))
        high = min(1.0, max(high, rate + half))
    return {
        "count": sum(counts),
        "runs": runs * len(counts),
        "items": len(counts),
        "rate": rate,
        "rate_low": low,
        "rate_high": high,
    }
