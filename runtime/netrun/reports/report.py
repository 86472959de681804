"""The HTML report of an evaluation: one page, with its figures inside it."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from rapidfuzz.distance import Levenshtein

from netc.base.figures import COLOURS, drawing, embedded
from netc.base.files import PathLike
from netc.base.results import Row
from netc.ir.corpus import TRAINING
from netrun.evaluation.evaluate import Evaluation
from netrun.reports.evaluation import sections
from netrun.reports.pages import REPORT, write_page

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_ERRORS_A_SET = 12
_WIDTH = 9  # inches


def write_report(evaluation: Evaluation, path: PathLike, *, force: bool = False) -> None:
    """Write an evaluation as one self-contained HTML page."""
    items = evaluation.items.to_pandas()
    items = items[items["seed"] == evaluation.subjects[0].seed]
    figures = [
        *_learning_curves(evaluation),
        *_scatter_plots(items),
        *_effect_sizes(evaluation.findings.to_pandas()),
    ]
    about = evaluation.findings.provenance
    write_page(
        path,
        REPORT,
        force,
        about=about,
        sections=list(sections(evaluation.findings)),
        figures=figures,
        errors=_worst_errors(items),
    )


@contextmanager
def _drawing(height: float, left: float = 0.8, top: float = 0.15) -> Iterator["Figure"]:
    """A figure as wide as the page, in inches. Its margins are fixed, since fitting them is slow."""
    with drawing(_WIDTH, height) as figure:
        figure.set_layout_engine(None)
        figure.subplots_adjust(left / _WIDTH, 0.5 / height, 0.98, 1 - top / height, wspace=0.3)
        yield figure


def _learning_curves(evaluation: Evaluation) -> Iterator[tuple[str, str]]:
    curves = [subject.curve for subject in evaluation.subjects if subject.curve]
    if curves:
        with _drawing(3) as figure:
            for axes, name in zip(figure.subplots(1, 2), ("loss", "accuracy"), strict=True):
                for curve in curves:
                    axes.plot([point.update for point in curve], [getattr(point, name) for point in curve])
                axes.set(xlabel="update", ylabel=f"{name} in training batches")
            yield "Learning curve", embedded(figure)


def _scatter_plots(items: pd.DataFrame) -> Iterator[tuple[str, str]]:
    words = items[(items["set"] == TRAINING) & items["correct"].eq(True)]
    pairs = [
        ("log_frequency", "latency", "log frequency", "model's latency"),
        ("latency", "people_naming", "model's latency", "people's naming latency"),
        ("decision_latency", "people_decision", "model's decision latency", "people's decision latency"),
    ]
    pairs = [pair for pair in pairs if pair[0] in words and pair[1] in words]
    if words.empty or not pairs:
        return
    with _drawing(3.6) as figure:
        for axes, (x, y, across, up) in zip(
            figure.subplots(1, len(pairs), squeeze=False)[0], pairs, strict=True
        ):
            points = words[[x, y]].dropna().to_numpy(float)
            axes.scatter(*points.T, s=4, alpha=min(1, max(0.06, 800 / max(1, len(points)))), linewidths=0)
            if len(points) >= 100:
                tenths = np.array(
                    [part.mean(axis=0) for part in np.array_split(points[points[:, 0].argsort()], 10)]
                )
                axes.plot(*tenths.T, "o-", color=COLOURS[1], markersize=4, label="means of tenths")
                axes.legend()
            axes.set(xlabel=across, ylabel=up)
        yield "Latencies of the training words that were read right", embedded(figure)


def _effect_sizes(findings: pd.DataFrame) -> Iterator[tuple[str, str]]:
    effects = findings[(findings["section"] == "effects") & findings["value"].notna()]
    if effects.empty:
        return
    subsets = effects.groupby("set", sort=False)
    measures = pd.Index(effects["measure"].unique())
    sources = effects["source"].unique()
    height = 0.8 / len(sources)
    with _drawing(5, left=2.6, top=0.6) as figure:
        panels = figure.subplots(1, subsets.ngroups, sharey=True, squeeze=False)[0]
        for axes, (subset, rows) in zip(panels, subsets, strict=True):
            for index, source in enumerate(sources):
                bars = rows[rows["source"] == source]
                places = measures.get_indexer(bars["measure"]) + (index + 0.5) * height - 0.4
                axes.barh(places, bars["value"], height, label=source, color=COLOURS[index % len(COLOURS)])
            axes.axvline(0, color="black", linewidth=0.6)
            axes.set(title=subset, xlabel="signed R²")
        panels[0].set_yticks(range(len(measures)), [measure.replace("_", " ") for measure in measures])
        panels[0].invert_yaxis()
        figure.legend(*panels[0].get_legend_handles_labels(), loc="upper right", ncols=len(sources))
        yield "Effect sizes", embedded(figure)


def _worst_errors(items: pd.DataFrame) -> dict[str, list[Row]]:
    """In each set, the readings that are the most edits from their targets, and then the most frequent."""
    errors = items[items["correct"].eq(False) & items["target"].notna()]
    errors = errors.assign(edits=list(map(_edits, errors["pronunciation"], errors["target"])))
    return {
        name: rows.sort_values(["edits", "frequency"], ascending=False).head(_ERRORS_A_SET).to_dict("records")
        for name, rows in errors.groupby("set", sort=False)
    }


def _edits(said: str, target: str) -> int:
    """Stress counts only if the target has it."""
    if not any(map(str.isdigit, target)):
        said = "".join(character for character in said if not character.isdigit())
    return Levenshtein.distance(said.split(), target.split())
