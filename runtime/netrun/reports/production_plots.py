"""Figures of production for papers: activation curves, and the kinds of slip."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np

from netc.base.errors import NetcError, visible
from netc.base.figures import COLOURS, check_measure, drawing, save_figure
from netc.base.files import PathLike
from netc.base.results import Table
from netrun.intervals import wilson
from netrun.tasks import latencies
from netrun.tasks.contrasts import CONDITIONS

if TYPE_CHECKING:
    from matplotlib.figure import Figure

PRODUCTION_PLOT = "plot of production"

_MOST_CURVES = 7
_MOST_BARS = 40


def plot_trace(
    trace: Table,
    path: PathLike,
    *,
    size: str | None = None,
    labels: Mapping[str, str] | None = None,
    force: bool = False,
) -> None:
    """The curves of a table from `trace`; if there are many, those that reach the highest."""
    curves: dict[str, dict[int, float]] = defaultdict(dict)
    for row in trace:
        curves[row["node"]][row["step"]] = row["activation"]
    with drawing() as figure:
        axes = figure.subplots()
        for node in sorted(curves, key=lambda node: -max(curves[node].values()))[:_MOST_CURVES]:
            axes.plot(list(curves[node]), list(curves[node].values()), label=node)
        axes.set(xlabel="step", ylabel="activation")
        figure.legend(loc="outside right upper")
        save_figure(figure, path, PRODUCTION_PLOT, force, size, labels)


def plot_slips(
    table: Table,
    path: PathLike,
    *,
    measure: str | None = None,
    size: str | None = None,
    labels: Mapping[str, str] | None = None,
    force: bool = False,
) -> None:
    """The rate of each kind of slip, with 95% intervals: in a table from `produce`, or from `by_condition`.

    `measure` is one category, or `latency` for the distribution of the right responses' latencies.
    """
    with drawing() as figure:
        if measure == "latency" and table.kind != CONDITIONS:
            _latencies(figure, table, path)
        elif table.kind == CONDITIONS:
            _conditions(figure, table, path, measure)
        else:
            _pooled(figure, table, path, measure)
        save_figure(figure, path, PRODUCTION_PLOT, force, size, labels)


def _chosen(categories: Sequence[str], measure: str | None) -> Sequence[str]:
    check_measure(measure, categories)
    return [measure] if measure else categories


def _latencies(figure: "Figure", table: Table, path: PathLike) -> None:
    spread = latencies.pooled(row for row in table if row["is_correct"])[latencies.SPREAD]
    if not spread:
        raise NetcError(f"{path}: no response was right, so there are no latencies to plot")
    values, counts = np.array(spread).T
    distinct = np.unique(values)
    # A bar is a whole number of steps wide, or some bars would hold more of them than others.
    step = np.diff(distinct).min() if len(distinct) > 1 else 1
    width = step * np.ceil((np.ptp(values) + step) / step / _MOST_BARS)
    axes = figure.subplots()
    edges = np.arange(values.min() - step / 2, values.max() + width, width)
    axes.hist(values, edges.tolist(), weights=100 * counts / counts.sum(), color=COLOURS[0])
    axes.set(xlabel=f"latency ({table.summary['latency_unit']})", ylabel="percent of right responses")


def _conditions(figure: "Figure", table: Table, path: PathLike, measure: str | None) -> None:
    column = table.summary["by"]
    values = list(dict.fromkeys(table[column]))
    if not 0 < len(values) <= len(COLOURS):
        raise NetcError(
            f"{path}: a plot shows 1 to {len(COLOURS)} conditions, and '{column}' gives {len(values)}"
        )
    categories = _chosen(list(dict.fromkeys(table["category"])), measure)
    height = 0.8 / len(values)
    figure.set_figheight(0.22 * len(values) * len(categories) + 1.3)
    axes = figure.subplots()
    bars = []
    for number, value in enumerate(values):
        rows = [row for row in table if row[column] == value and row["category"] in categories]
        places = [place - 0.4 + (number + 0.5) * height for place in range(len(rows))]
        rates = [100 * row["rate"] for row in rows]
        errors = [[100 * abs(row[end] - row["rate"]) for row in rows] for end in ("rate_low", "rate_high")]
        bars.append(axes.barh(places, rates, height, xerr=errors, color=COLOURS[number], capsize=2))
    axes.set_yticks(range(len(categories)), list(map(visible, categories)))
    axes.invert_yaxis()
    axes.set(xlabel="percent of runs, with 95% intervals over items")
    axes.legend(bars, values, title=column, loc="lower right")


def _pooled(figure: "Figure", table: Table, path: PathLike, measure: str | None) -> None:
    pooled = table.summary["pooled"]
    first, *others = table.summary["categories"]
    kinds = _chosen([first, *others] if first in pooled["errors"] else others, measure)
    if not pooled["runs"]:
        raise NetcError(f"{path}: no item is right without noise, so there are no slips to plot")
    counts, runs = [pooled["errors"].get(kind, 0) for kind in kinds], pooled["runs"]
    errors = [[abs(100 * (wilson(count, runs)[end] - count / runs)) for count in counts] for end in (0, 1)]
    figure.set_figheight(0.35 * len(kinds) + 1)
    axes = figure.subplots()
    rates = [100 * count / runs for count in counts]
    axes.barh(list(map(visible, kinds)), rates, xerr=errors, color=COLOURS[0], capsize=3)
    axes.invert_yaxis()
    axes.set(xlabel=f"percent of {runs:,} runs")
