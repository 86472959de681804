"""Figures of an evaluation: each alone for a paper, or together in the report."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd

from netc.base.errors import NetcError, listing
from netc.base.figures import COLOURS, check_measure, drawing, save_figure
from netc.base.files import PathLike
from netc.ir.corpus import TRAINING
from netc.ir.task import TASKS
from netrun.evaluation.evaluate import Evaluation
from netrun.evaluation.findings import AGREES, MODEL, OPPOSITE, PEOPLE
from netrun.reports.glossary import term
from netrun.reports.learning_plots import draw_curves

if TYPE_CHECKING:
    from matplotlib.figure import Figure

EVALUATION_PLOT = "plot of an evaluation"
OF_EVALUATION = ("effects", "benchmarks", "latencies", "accuracy", "learning")

PAGE_WIDTH = 7.0  # inches, which an A4 page has room for
_ACROSS = 3  # panels
_MOST_POINTS = 1000
_MARKS = {AGREES: ("o", COLOURS[2]), OPPOSITE: ("X", COLOURS[1])}
_UNCLEAR = ("o", "#999999")


class Chart(NamedTuple):
    height: float  # inches
    caption: str
    draw: Callable[["Figure"], None]


def charts(evaluation: Evaluation) -> dict[str, Chart]:
    """Those that its data allow, by measure."""
    findings = evaluation.findings.to_pandas()
    findings = findings[findings["value"].notna()]
    unit = evaluation.subjects[0].latency_unit
    of_section = dict(list(findings.groupby("section")))
    found = {}
    if "effects" in of_section:
        found["effects"] = _effects(of_section["effects"])
    if "benchmarks" in of_section:
        found["benchmarks"] = _benchmarks(of_section["benchmarks"], unit)
    found |= dict(_latencies(evaluation, unit))
    found["accuracy"] = _accuracy(of_section["accuracy"])
    curves = [subject.curve for subject in evaluation.subjects if subject.curve]
    if curves:
        found["learning"] = Chart(
            2.6, "Loss and accuracy in the batches of training.", lambda figure: draw_curves(figure, curves)
        )
    return found


def plot_evaluation(
    evaluation: Evaluation,
    path: PathLike,
    *,
    measure: str | None = None,
    size: str | None = None,
    labels: Mapping[str, str] | None = None,
    force: bool = False,
) -> None:
    """One figure of the report: effects, benchmarks, latencies, accuracy or learning. By default, the first there is."""
    check_measure(measure, OF_EVALUATION)
    possible = charts(evaluation)
    if measure and measure not in possible:
        raise NetcError(
            f"{path}: this evaluation has no {measure} to plot, but only {listing(possible, 'and')}"
        )
    chart = possible[measure or next(iter(possible))]
    with drawing(PAGE_WIDTH, chart.height) as figure:
        chart.draw(figure)
        save_figure(figure, path, EVALUATION_PLOT, force, size, labels)


def _marked(axes: Any, values: pd.Series, places: Any, verdicts: pd.Series) -> None:
    for verdict in dict.fromkeys(verdicts):
        marker, colour = _MARKS.get(verdict, _UNCLEAR)
        own = (verdicts == verdict).to_numpy()
        label = f"model: {verdict}" if verdict else "model"
        axes.scatter(values[own], places[own], marker=marker, color=colour, label=label, zorder=3)


def _legend(figure: "Figure") -> None:
    handles = {
        label: handle
        for axes in figure.axes
        for handle, label in zip(*axes.get_legend_handles_labels(), strict=True)
    }
    figure.legend(handles.values(), handles, loc="outside upper center", ncols=3)


def _effects(effects: pd.DataFrame) -> Chart:
    measures = pd.Index(effects["measure"].unique())
    subsets = effects.groupby("set", sort=False)
    across = min(subsets.ngroups, _ACROSS)
    down = -(-subsets.ngroups // across)

    def draw(figure: "Figure") -> None:
        panels = figure.subplots(down, across, sharex=True, sharey=True, squeeze=False).ravel()
        for spare in panels[subsets.ngroups :]:
            spare.remove()
        for axes, (subset, rows) in zip(panels, subsets, strict=False):
            axes.tick_params(labelbottom=True)
            for number, (source, own) in enumerate(rows.groupby("source", sort=False)):
                places = measures.get_indexer(own["measure"])
                if source == MODEL:
                    _marked(axes, own["value"], places, own["verdict"])
                elif source == PEOPLE:
                    axes.barh(places, own["value"], 0.6, color="#c9d6df", label=PEOPLE)
                else:
                    axes.scatter(
                        own["value"], places, marker="|", color=COLOURS[-number % 7], label=source, zorder=3
                    )
            axes.axvline(0, color="black", linewidth=0.6)
            axes.set_title(subset, fontsize="medium")
            axes.locator_params(axis="x", nbins=3)
        panels[0].set_yticks(range(len(measures)), list(map(term, measures)))
        panels[0].invert_yaxis()
        figure.supxlabel(
            "share of variance explained (R²): to the left faster, to the right slower", fontsize="medium"
        )
        _legend(figure)

    return Chart(
        0.9 + down * (0.6 + 0.19 * len(measures)),
        "How each property of a word goes with its naming latency, on one scale.",
        draw,
    )


def _intervals(axes: Any, rows: pd.DataFrame, names: Sequence[str], scale: float = 1) -> None:
    axes.hlines(
        range(len(rows)),
        scale * rows["low"].astype(float),
        scale * rows["high"].astype(float),
        color="#555555",
    )
    axes.set_yticks(range(len(rows)), names)
    axes.set_ylim(len(rows) - 0.5, -0.5)


def _benchmarks(rows: pd.DataFrame, unit: str) -> Chart:
    def draw(figure: "Figure") -> None:
        axes = figure.subplots()
        _intervals(
            axes, rows, [f"{task}: {name}" for task, name in zip(rows["set"], rows["measure"], strict=True)]
        )
        _marked(axes, rows["value"], np.arange(len(rows)), rows["verdict"])
        axes.axvline(0, color="black", linewidth=0.6)
        axes.set_xlabel(f"effect on latency ({unit})")
        _legend(figure)

    return Chart(
        1.1 + 0.24 * len(rows),
        "The benchmark effects, with their intervals. People's all lie to the right of 0.",
        draw,
    )


def _accuracy(rows: pd.DataFrame) -> Chart:
    def draw(figure: "Figure") -> None:
        axes = figure.subplots()
        axes.barh(range(len(rows)), 100 * rows["value"], 0.6, color=COLOURS[5])
        _intervals(
            axes,
            rows,
            [f"{subset}: {name}" for subset, name in zip(rows["set"], rows["measure"], strict=True)],
            100,
        )
        axes.set(xlabel="items right (%)", xlim=(0, 100))

    return Chart(0.7 + 0.26 * len(rows), "Accuracy in each set, with its interval.", draw)


def _latencies(evaluation: Evaluation, unit: str) -> Iterator[tuple[str, Chart]]:
    items = evaluation.first_items()
    words = items[(items["set"] == TRAINING) & items["correct"].eq(True)]
    titles = {
        "log_frequency": "log frequency",
        "latency": f"model's latency ({unit})",
        "decision_latency": f"model's decision ({unit})",
    }
    for task in TASKS:
        is_in_ms = evaluation.people and task in evaluation.people.in_ms
        titles[f"people_{task}"] = f"people's {task} ({'ms' if is_in_ms else 'as in the table'})"
    pairs = [
        ("log_frequency", "latency"),
        ("latency", "people_naming"),
        ("decision_latency", "people_decision"),
    ]
    pairs = [(x, y) for x, y in pairs if x in words and y in words]

    def draw(figure: "Figure") -> None:
        for axes, (x, y) in zip(figure.subplots(1, len(pairs), squeeze=False)[0], pairs, strict=True):
            points = words[[x, y]].dropna().to_numpy(float)
            some = points[:: len(points) // _MOST_POINTS + 1]
            axes.plot(some[:, 0], some[:, 1], ".", markersize=2.5, alpha=0.5, markeredgewidth=0)
            if len(points) >= 100:
                tenths = np.array(
                    [part.mean(axis=0) for part in np.array_split(points[points[:, 0].argsort()], 10)]
                )
                axes.plot(tenths[:, 0], tenths[:, 1], "o-", color=COLOURS[1], markersize=4)
            axes.set(xlabel=titles[x], ylabel=titles[y])

    if len(words) and pairs:
        caption = (
            f"Training words that were read right. A dot is a word (up to {_MOST_POINTS:,} are drawn), "
            "and the line joins the means of each tenth of all."
        )
        yield "latencies", Chart(2.9, caption, draw)
