"""Figures of production for papers: activation curves, and the kinds of slip."""

from collections import defaultdict

from netc.base.errors import NetcError, visible
from netc.base.figures import COLOURS, drawing, save_figure
from netc.base.files import PathLike
from netc.base.results import Table
from netrun.intervals import wilson
from netrun.tasks.contrasts import CONDITIONS

PRODUCTION_PLOT = "plot of production"

_MOST_CURVES = 7


def plot_trace(trace: Table, path: PathLike, *, force: bool = False) -> None:
    """The curves of a table from `trace`; if there are many, those that reach the highest."""
    curves: dict[str, list[float]] = defaultdict(list)
    for row in trace:
        curves[row["node"]].append(row["activation"])
    with drawing() as figure:
        axes = figure.subplots()
        for node in sorted(curves, key=lambda node: -max(curves[node]))[:_MOST_CURVES]:
            axes.plot(curves[node], label=node)
        axes.set(xlabel="step", ylabel="activation")
        figure.legend(loc="outside right upper")
        save_figure(figure, path, PRODUCTION_PLOT, force)


def plot_slips(table: Table, path: PathLike, *, force: bool = False) -> None:
    """The rate of each kind of slip, with 95% intervals: in a table from `produce`, or from `by_condition`."""
    if table.kind == CONDITIONS:
        _plot_conditions(table, path, force)
    else:
        _plot_pooled(table, path, force)


def _plot_conditions(table: Table, path: PathLike, force: bool) -> None:
    column = table.summary["by"]
    values = list(dict.fromkeys(table[column]))
    if not 0 < len(values) <= len(COLOURS):
        raise NetcError(
            f"{path}: a plot shows 1 to {len(COLOURS)} conditions, and '{column}' gives {len(values)}"
        )
    categories = list(dict.fromkeys(table["category"]))
    height = 0.8 / len(values)
    with drawing(6.4, 0.22 * len(table) + 1.3) as figure:
        axes = figure.subplots()
        bars = []
        for number, value in enumerate(values):
            rows = [row for row in table if row[column] == value]
            places = [place - 0.4 + (number + 0.5) * height for place in range(len(rows))]
            rates = [100 * row["rate"] for row in rows]
            errors = [
                [100 * abs(row[end] - row["rate"]) for row in rows] for end in ("rate_low", "rate_high")
            ]
            bars.append(axes.barh(places, rates, height, xerr=errors, color=COLOURS[number], capsize=2))
        axes.set_yticks(range(len(categories)), list(map(visible, categories)))
        axes.invert_yaxis()
        axes.set(xlabel="percent of runs, with 95% intervals over items")
        axes.legend(bars, values, title=column, loc="lower right")
        save_figure(figure, path, PRODUCTION_PLOT, force)


def _plot_pooled(table: Table, path: PathLike, force: bool) -> None:
    pooled = table.summary["pooled"]
    first, *others = table.summary["categories"]
    kinds = [first, *others] if first in pooled["errors"] else others
    if not pooled["runs"]:
        raise NetcError(f"{path}: no item is right without noise, so there are no slips to plot")
    counts, runs = [pooled["errors"].get(kind, 0) for kind in kinds], pooled["runs"]
    errors = [[abs(100 * (wilson(count, runs)[end] - count / runs)) for count in counts] for end in (0, 1)]
    with drawing(6.4, 0.35 * len(kinds) + 1) as figure:
        axes = figure.subplots()
        rates = [100 * count / runs for count in counts]
        axes.barh(list(map(visible, kinds)), rates, xerr=errors, color=COLOURS[0], capsize=3)
        axes.invert_yaxis()
        axes.set(xlabel=f"percent of {runs:,} runs")
        save_figure(figure, path, PRODUCTION_PLOT, force)
