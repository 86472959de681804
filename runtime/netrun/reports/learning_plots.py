"""Figures of a training's course."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from netc.base.figures import check_measure, drawing, save_figure
from netc.base.files import PathLike
from netc.base.results import Table

if TYPE_CHECKING:
    from matplotlib.figure import Figure

LEARNING_PLOT = "plot of learning"
OF_LEARNING = ("loss", "accuracy")


def plot_learning(
    table: Table,
    path: PathLike,
    *,
    measure: str | None = None,
    size: str | None = None,
    labels: Mapping[str, str] | None = None,
    force: bool = False,
) -> None:
    """A table from `learning_curve`: its loss, accuracy or both. Or one from `training_scores`: a line for each set."""
    frame = table.to_pandas()
    with drawing(7 if measure is None and "set" not in frame else 4.8, 3.2) as figure:
        if "set" in frame:
            _scores(figure, frame, measure)
        else:
            check_measure(measure, OF_LEARNING)
            draw_curves(figure, [list(frame.itertuples())], [measure] if measure else OF_LEARNING)
        save_figure(figure, path, LEARNING_PLOT, force, size, labels)


def draw_curves(
    figure: "Figure", curves: Sequence[Sequence[Any]], names: Sequence[str] = OF_LEARNING
) -> None:
    titles = {"loss": "loss (mean error of a sample)", "accuracy": "samples right (%)"}
    for axes, name in zip(figure.subplots(1, len(names), squeeze=False)[0], names, strict=True):
        for curve in curves:
            values = np.array([getattr(point, name) for point in curve]) * (100 if name == "accuracy" else 1)
            axes.plot([point.update for point in curve], values)
        axes.set(xlabel="updates of the weights", ylabel=titles[name])
        axes.locator_params(axis="x", nbins=5)


def _scores(figure: "Figure", frame: Any, measure: str | None) -> None:
    measures = [name for name in frame.select_dtypes("float") if frame[name].notna().any()]
    measure = measure or ("accuracy" if "accuracy" in measures else measures[0])
    check_measure(measure, measures)
    is_share = measure.endswith(("accuracy", "rate"))
    axes = figure.subplots()
    for names, rows in frame.groupby([name for name in ("set", "task") if name in frame], sort=False):
        axes.plot(
            rows["update"],
            rows[measure] * (100 if is_share else 1),
            marker="o",
            markersize=3,
            label=", ".join(names),
        )
    axes.set(xlabel="updates of the weights", ylabel=measure.replace("_", " ") + (" (%)" if is_share else ""))
    figure.legend(loc="outside upper center", ncols=2)
