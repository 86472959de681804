"""Distributions of latency, as pairs of a value and the number of runs that had it."""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from netc.base.errors import NetcError
from netc.base.results import Row
from netc.ir.network import Network
from netc.ir.parameters import Formula
from netc.ir.task import OF_SETTLING
from netrun.engine.responses import Outcome

QUANTILES = {f"latency_q{percent}": percent / 100 for percent in (10, 30, 50, 70, 90)}
COLUMNS = ("latency", "latency_sd", *QUANTILES)
SPREAD = "latencies"  # a row keeps its distribution under this key, which is no column

Spread = Sequence[tuple[float, int]]


def unit_of(network: Network, formula: Formula = ()) -> str:
    """What a network's latencies are in, for an axis. `formula` stands in for its own."""
    formula = formula or network.task.latency
    if network.task.lines:
        return "ms"
    if formula in ((), ("steps",)):
        return "steps"
    return "intervals of time" if len(formula) == 1 and formula[0] in OF_SETTLING else "arbitrary units"


def summarised(spread: Spread) -> Row:
    """The mean, SD and quantiles of the single runs, as R's mean, sd and quantile give them."""
    if not spread:
        return {SPREAD: spread}
    if len(spread) == 1:
        value, runs = spread[0]
        return dict.fromkeys(COLUMNS, value) | {"latency_sd": 0.0 if runs > 1 else None, SPREAD: spread}
    values, counts = np.array(sorted(spread)).T
    total = counts.sum()
    mean = float(values @ counts / total)
    ranks = np.array(list(QUANTILES.values())) * (total - 1)
    below, above = (
        values[np.searchsorted(np.cumsum(counts), at, "right")] for at in (np.floor(ranks), np.ceil(ranks))
    )
    quantiles = below + (above - below) * (ranks % 1)
    sd = math.sqrt((values - mean) ** 2 @ counts / (total - 1))
    return dict(zip(COLUMNS, [mean, sd, *quantiles.tolist()], strict=True)) | {SPREAD: spread}


def pooled(rows: Iterable[Row]) -> Row:
    return summarised([pair for row in rows for pair in row.get(SPREAD, ())])


def require_numbers(what: str, outcomes: Sequence[Outcome], values: Sequence[float | None]) -> None:
    """A formula must not hide words by giving them no value."""
    bad = [place for place, value in enumerate(values) if value is not None and not math.isfinite(value)]
    if bad:
        raise NetcError(
            f"{what} comes to {values[bad[0]]} for {len(bad):,} of {len(values):,} words, first for the "
            f"reading '{' '.join(outcomes[bad[0]].said)}'; a formula must give a number for every word"
        )
