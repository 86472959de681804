"""Production results summed by category: for each item, and over all items."""

from collections import Counter
from collections.abc import Sequence
from itertools import groupby

from netc.base.results import Row, Table
from netc.ir.task import STALLED
from netrun.intervals import wilson
from netrun.tasks import latencies
from netrun.tasks.rows import REFUSED

_OF_ONE_OUTPUT = (
    "steps",
    "slots",
    "source",
    "kind",
    "unit",
    "morphs",
    "real_word",
    "keeps_harmony",
    "problem",
)


def by_category(table: Table) -> Table:
    """A table from `produce`, summed to a row for each item and category, with its commonest output."""
    order = table.summary["categories"]
    rows = []
    for _, group in groupby(table, key=lambda row: row["item"]):
        outputs = [row for row in group if row["category"] != REFUSED]
        errors = sum(row["count"] for row in outputs if not row["is_correct"])
        for category in sorted({row["category"] for row in outputs}, key=order.index):
            first, *others = (row for row in outputs if row["category"] == category)
            count = first["count"] + sum(row["count"] for row in others)
            low, high = wilson(count, first["runs"])
            share = None if first["is_correct"] else count / errors
            rows.append(
                first | {"count": count, "rate": count / first["runs"], "rate_low": low, "rate_high": high}
            )
            rows[-1] |= {"share_of_errors": share, **latencies.pooled([first, *others])}
    columns = (*(name for name in table.columns if name not in _OF_ONE_OUTPUT), "share_of_errors")
    return Table(columns, rows, table.provenance, table.summary, "categories")


def pooled(rows: Sequence[Row], categories: Sequence[str]) -> Row:
    """Counts over all items. One that the intact network gets wrong without noise makes no slips, and is left out."""
    kept = [row for row in rows if row["category"] != REFUSED and not row["fails_without_noise"]]
    counts: Counter[str] = Counter()
    errors: Counter[str] = Counter()
    for row in kept:
        counts[row["category"]] += row["count"]
        errors[row["category"]] += 0 if row["is_correct"] else row["count"]
    spoken = [row for row in kept if not row["is_correct"] and row["category"] != STALLED]
    return {
        "items": len({row["item"] for row in kept}),
        "items_failing_without_noise": len({row["item"] for row in rows if row.get("fails_without_noise")}),
        "runs": counts.total(),
        "categories": {category: counts[category] for category in categories if counts[category]},
        "errors": {category: errors[category] for category in categories if errors[category]},
        "slips": sum(row["count"] for row in spoken),
        "real_words": sum(row["count"] for row in spoken if row.get("real_word")),
        "keeping_harmony": sum(row["count"] for row in spoken if row.get("keeps_harmony")),
    }
