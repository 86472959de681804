"""Production results for the terminal."""

from itertools import groupby

from netc.base.results import Row, Table
from netc.base.terminal import aligned
from netc.ir.task import STALLED
from netrun.intervals import wilson
from netrun.tasks.latencies import QUANTILES
from netrun.tasks.summaries import by_category


def percent(share: float | None) -> str:
    """With as many decimals as keep it from looking like none, or all, when it is not."""
    if share is None:
        return ""
    if 0 < share < 0.01:
        return f"{100 * share:.2g}%"
    decimals = 1
    while 0.999 < share < 1 - 1e-12 and round(100 * share, decimals) == 100:
        decimals += 1
    return f"{share:.{decimals}%}"


def describe(table: Table) -> str:
    """The word, for one run; a list, for one run of each of several targets; else a table of slips for each."""
    if all(row["runs"] <= 1 for row in table):
        if len(table) == 1 and table.rows[0]["runs"]:
            row = table.rows[0]
            return str(row["output"]) + (f" ({STALLED})\n" if row["category"] == STALLED else "\n")
        primes = ("prime", "soa") if "prime" in table.columns else ()
        columns = ("target", "competitor", *primes, "output", "category", "latency")
        return aligned(columns, [[row.get(column) for column in columns] for row in table])
    items = [_slips(list(rows)) for _, rows in groupby(by_category(table), key=lambda row: row["item"])]
    if len(items) > 1:
        items.append(_pooled(table.summary["pooled"]))
    return "\n".join(items)


def describe_conditions(table: Table) -> str:
    column = table.summary["by"]
    cells = [
        (
            row[column],
            row["category"],
            f"{row['count']:,}",
            percent(row["rate"]),
            f"{percent(row['rate_low'])} - {percent(row['rate_high'])}",
            row["items"],
        )
        for row in table
    ]
    text = aligned((column, "category", "count", "rate", "95% interval", "items"), cells)
    if left_out := table.summary["items_left_out"]:
        text += f"\nItems left out, since they were refused or are wrong without noise: {left_out:,}\n"
    return text


def _pooled(pooled: Row) -> str:
    runs = pooled["runs"]
    slips = pooled["slips"]
    if not runs:
        return "No item is right without noise, so there are no slips to pool.\n"
    errors = sum(pooled["errors"].values())
    text = f"All {pooled['items']:,} items that are right without noise: {errors:,} errors in {runs:,} runs\n"
    if failing := pooled["items_failing_without_noise"]:
        text += f"Left out, since the intact network gets them wrong without noise: {failing:,}\n"
    text += "\n"
    cells = [
        (
            category,
            f"{count:,}",
            percent(count / runs),
            " - ".join(map(percent, wilson(count, runs))),
            f"{pooled['errors'].get(category, 0):,}",
        )
        for category, count in pooled["categories"].items()
    ]
    text += aligned(("category", "count", "rate", "95% interval", "of which errors"), cells)
    if pooled["real_words"] or pooled["keeping_harmony"]:
        text += f"\nOf the slips, {percent(pooled['real_words'] / slips)} are words of this network"
        if pooled["keeping_harmony"]:
            text += f", and {percent(pooled['keeping_harmony'] / slips)} keep vowel harmony"
        text += ".\n"
    return text


def _slips(rows: list[Row]) -> str:
    first = rows[0]
    errors = sum(row["count"] for row in rows if row["share_of_errors"] is not None)
    primed = f", prime {first['prime']} at SOA {first['soa']}" if first.get("prime") else ""
    title = (
        f"{first['target']} ({first['intended']}), competitor {first['competitor']}{primed}: "
        f"{errors:,} errors in {first['runs']:,} runs ({percent(errors / first['runs'])})\n\n"
    )
    if first["fails_without_noise"]:
        title += "This item fails even without noise, so its errors are not slips.\n\n"
    header = ("category", "count", "rate", "95% interval", "of errors", "commonest", "first in run")
    cells = [
        (
            row["category"],
            f"{row['count']:,}",
            percent(row["rate"]),
            f"{percent(row['rate_low'])} - {percent(row['rate_high'])}",
            percent(row["share_of_errors"]),
            row["output"],
            row["first_run"],
        )
        for row in rows
    ]
    return title + aligned(header, cells) + "".join(_latency(row) for row in rows if row["is_correct"])


def _latency(row: Row) -> str:
    if row.get("latency") is None:
        return ""
    quantiles = ", ".join(f"{row[name]:.4g}" for name in QUANTILES)
    shares = ", ".join(f"{share:g}" for share in QUANTILES.values())
    spread = (
        f"; SD {row['latency_sd']:.3g}; quantiles {quantiles} (at {shares})"
        if row["latency_sd"]
        else ", in every run"
    )
    return f"\nLatency when right: mean {row['latency']:.4g}{spread}\n"
