"""Figures of a fit or a comparison, which stay legible with many patients."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np

from netc.base.figures import COLOURS, check_measure, drawing, save_figure
from netc.base.files import PathLike
from netc.base.results import Row, Table
from netrun.fitting.comparison import COMPARISON
from netrun.fitting.findings import POOR_FIT

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

FIT_PLOT = "plot of a fit"

_CRITERIA = ["aic", "bic"]
_WIDTH = 7.2  # inches
_ACROSS = 3  # panels
_MOST_NAMED = 20  # patients


def plot_fit(
    table: Table,
    path: PathLike,
    *,
    measure: str | None = None,
    size: str | None = None,
    labels: Mapping[str, str] | None = None,
    force: bool = False,
) -> None:
    """A panel for each category's predicted and observed shares, and one for each parameter's estimates.

    `measure` is one of these, to be drawn alone. A comparison shows each patient's weights, by `aic` or `bic`.
    """
    rows = [row for row in table if not row.get("problem")]
    observed = [
        name
        for name in (*table.summary.get("categories", ()), "latency")
        if f"predicted_{name}" in table.columns
    ]
    known = _CRITERIA if table.kind == COMPARISON else [*observed, *table.summary["free"]]
    check_measure(measure, known)
    with drawing(4, 3.6) as figure:
        if table.kind == COMPARISON:
            figure.set_figwidth(_WIDTH)
            _weights(figure.subplots(), table, measure or _CRITERIA[0])
            figure.legend(loc="outside upper center", ncols=2)
        elif measure is None:
            _panels(figure, rows, observed, table.summary["free"], table.columns[0])
        elif measure in observed:
            _agreement(figure.add_subplot(xlabel="observed", ylabel="predicted"), rows, measure)
        else:
            _estimates(figure.subplots(), rows, measure, table.columns[0])
        save_figure(figure, path, FIT_PLOT, force, size, labels)


def _panels(
    figure: "Figure", rows: Sequence[Row], measures: Sequence[str], free: Sequence[str], label: str
) -> None:
    across = 1 if len(free) == 1 else _ACROSS
    downs = [-(-len(measures) // _ACROSS), -(-len(free) // across)]
    heights = [2.3 * downs[0], 3 * downs[1]]
    figure.set_size_inches(_WIDTH, sum(heights))
    halves = figure.add_gridspec(2, height_ratios=heights)
    upper = figure.add_subfigure(halves[0])
    lower = figure.add_subfigure(halves[1])
    for index, measure in enumerate(measures, 1):
        _agreement(upper.add_subplot(downs[0], _ACROSS, index), rows, measure)
    upper.supxlabel(f"observed (crosses: RMSD above {POOR_FIT})", fontsize="medium")
    upper.supylabel("predicted", fontsize="medium")
    for index, name in enumerate(free, 1):
        _estimates(lower.add_subplot(downs[1], across, index), rows, name, label)
    if len(free) == 2:
        _map(lower.add_subplot(1, across, 3), rows, free, label)


def _agreement(axes: "Axes", rows: Sequence[Row], measure: str) -> None:
    """Each category has a scale of its own, or the rare ones would all lie in one corner."""
    rows = [row for row in rows if f"observed_{measure}" in row]
    points = np.array(
        [[row[f"{kind}_{measure}"] for kind in ("observed", "predicted")] for row in rows]
    ).reshape(-1, 2)
    is_poor = np.array([row["rmsd"] > POOR_FIT for row in rows], bool)
    axes.scatter(points[~is_poor, 0], points[~is_poor, 1], s=12, alpha=0.6, linewidths=0, color=COLOURS[0])
    axes.scatter(points[is_poor, 0], points[is_poor, 1], s=16, marker="x", linewidths=1, color=COLOURS[1])
    if len(points):
        ends = [points.min(), points.max()]
        axes.plot(ends, ends, color="grey", linewidth=0.7, linestyle="-", zorder=0)
    axes.set_title("mean latency" if measure == "latency" else f"share {measure}", fontsize="medium")
    axes.locator_params(nbins=4)


def _estimates(axes: "Axes", rows: Sequence[Row], name: str, label: str) -> None:
    """In order of size, with their 95% intervals. The rows of a patient that share a value show it once."""
    found = {(row[name], row.get(f"{name}_low"), row.get(f"{name}_high"), str(row[label])) for row in rows}
    ordered = sorted(found, key=lambda each: (each[0], each[3]))
    for rank, (_, low, high, _) in enumerate(ordered, 1):
        if low is not None and high is not None:
            axes.plot([low, high], [rank, rank], color=COLOURS[5], linewidth=0.8, linestyle="-")
    ranks = range(1, len(ordered) + 1)
    axes.scatter(
        [each[0] for each in ordered],
        ranks,
        s=14 if len(ranks) <= _MOST_NAMED else 4,
        color=COLOURS[0],
        zorder=3,
    )
    if len(ranks) <= _MOST_NAMED:
        axes.set_yticks(ranks, [each[3] for each in ordered], fontsize="small")
    else:
        axes.set_ylabel(f"{label}, in order of {name}")
    axes.set_xlabel(name)
    axes.locator_params(axis="x", nbins=3)


def _map(axes: "Axes", rows: Sequence[Row], names: Sequence[str], label: str) -> None:
    points = {(row[names[0]], row[names[1]]): str(row[label]) for row in rows}
    axes.scatter(
        [x for x, _ in points], [y for _, y in points], s=12, alpha=0.6, linewidths=0, color=COLOURS[0]
    )
    if len(points) <= _MOST_NAMED:
        for point, name in points.items():
            axes.annotate(name, point, xytext=(2, 2), textcoords="offset points", fontsize="x-small")
    axes.set(xlabel=names[0], ylabel=names[1])
    axes.locator_params(nbins=3)


def _weights(axes: "Axes", table: Table, criterion: str) -> None:
    models, label = table.summary["models"], table.columns[0]
    rows = [row for row in table if row["model"]]
    weights = np.array([row[f"{criterion}_weight"] for row in rows]).reshape(-1, len(models))
    order = np.argsort(-weights[:, 0], kind="stable")
    ranks = np.arange(1, len(order) + 1)
    is_named = len(ranks) <= _MOST_NAMED
    for index, model in enumerate(models):
        below = weights[order, :index].sum(axis=1)
        colour = COLOURS[index % len(COLOURS)]
        axes.bar(ranks, weights[order, index], 0.8 if is_named else 1, below, label=model, color=colour)
    if is_named:
        axes.set_xticks(ranks, [rows[index * len(models)][label] for index in order], rotation=90)
    axes.set(
        xlabel=f"{label}, in order of support for {models[0]}",
        ylabel=f"{criterion.upper()} weight",
        ylim=(0, 1),
    )
