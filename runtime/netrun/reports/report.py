"""The HTML report of an evaluation: one page, with its figures inside it."""

from collections.abc import Iterator

import numpy as np

from netc.base.figures import COLOURS, drawing, embedded
from netc.base.files import PathLike
from netc.base.results import Row
from netc.ir.corpus import TRAINING
from netrun.evaluation.evaluate import Evaluation
from netrun.reports.evaluation import sections
from netrun.reports.pages import REPORT, write_page

_ERRORS_A_SET = 12


def write_report(evaluation: Evaluation, path: PathLike, *, force: bool = False) -> None:
    """Write an evaluation as one self-contained HTML page."""
    seed = evaluation.models[0].weights.seed
    items = [item for item in evaluation.items if item.get("seed", seed) == seed]
    figures = [
        *_learning_curves(evaluation),
        *_scatter_plots(items),
        *_effect_sizes(evaluation.findings.rows),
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


def _learning_curves(evaluation: Evaluation) -> Iterator[tuple[str, str]]:
    curves = [model.weights.curve for model in evaluation.models if model.weights.curve]
    if curves:
        with drawing(9, 3) as figure:
            for axes, name in zip(figure.subplots(1, 2), ("loss", "accuracy"), strict=True):
                for curve in curves:
                    axes.plot([point.update for point in curve], [getattr(point, name) for point in curve])
                axes.set(xlabel="update", ylabel=f"{name} in training batches")
            yield "Learning curve", embedded(figure)


def _scatter_plots(items: list[Row]) -> Iterator[tuple[str, str]]:
    words = [item for item in items if item["set"] == TRAINING and item["correct"]]
    pairs = [
        ("log_frequency", "latency", "log frequency", "model's latency"),
        ("latency", "people_naming", "model's latency", "people's naming latency"),
        ("decision_latency", "people_decision", "model's decision latency", "people's decision latency"),
    ]
    pairs = [pair for pair in pairs if words and pair[0] in words[0] and pair[1] in words[0]]
    if not pairs:
        return
    with drawing(9, 3.6) as figure:
        for axes, (x, y, across, up) in zip(
            figure.subplots(1, len(pairs), squeeze=False)[0], pairs, strict=True
        ):
            points = np.array([(word[x], word[y]) for word in words], float)
            points = points[np.isfinite(points).all(axis=1)]
            axes.scatter(*points.T, s=4, alpha=min(1, max(0.06, 800 / max(1, len(points)))), linewidths=0)
            if len(points) >= 100:
                tenths = np.array(
                    [part.mean(axis=0) for part in np.array_split(points[points[:, 0].argsort()], 10)]
                )
                axes.plot(*tenths.T, "o-", color=COLOURS[1], markersize=4, label="means of tenths")
                axes.legend()
            axes.set(xlabel=across, ylabel=up)
        yield "Latencies of the training words that were read right", embedded(figure)


def _effect_sizes(findings: list[Row]) -> Iterator[tuple[str, str]]:
    effects = [row for row in findings if row["section"] == "effects" and np.isfinite(row["value"])]
    if not effects:
        return
    subsets = list(dict.fromkeys(row["set"] for row in effects))
    measures, sources = (list(dict.fromkeys(row[key] for row in effects)) for key in ("measure", "source"))
    with drawing(9, 5) as figure:
        panels = figure.subplots(1, len(subsets), sharey=True, squeeze=False)[0]
        for axes, subset in zip(panels, subsets, strict=True):
            for index, source in enumerate(sources):
                rows = [row for row in effects if (row["set"], row["source"]) == (subset, source)]
                places = [
                    measures.index(row["measure"]) + (index + 0.5) * 0.8 / len(sources) - 0.4 for row in rows
                ]
                axes.barh(
                    places,
                    [row["value"] for row in rows],
                    0.8 / len(sources),
                    label=source,
                    color=COLOURS[index % len(COLOURS)],
                )
            axes.axvline(0, color="black", linewidth=0.6)
            axes.set(title=subset, xlabel="signed R²")
        panels[0].set_yticks(range(len(measures)), [measure.replace("_", " ") for measure in measures])
        panels[0].invert_yaxis()
        figure.legend(*panels[0].get_legend_handles_labels(), loc="outside upper right", ncols=len(sources))
        yield "Effect sizes", embedded(figure)


def _worst_errors(items: list[Row]) -> dict[str, list[Row]]:
    """In each set, the readings that are the most edits from their targets, and then the most frequent."""
    from rapidfuzz.distance import Levenshtein

    errors: dict[str, list[Row]] = {}
    for item in items:
        if item.get("correct") is False and item.get("target"):
            said = (
                item["pronunciation"]
                if any(c.isdigit() for c in item["target"])
                else "".join(c for c in item["pronunciation"] if not c.isdigit())
            )
            errors.setdefault(item["set"], []).append(
                item | {"edits": Levenshtein.distance(said.split(), item["target"].split())}
            )
    return {
        name: sorted(rows, key=lambda row: (-row["edits"], -row.get("frequency", 0)))[:_ERRORS_A_SET]
        for name, rows in errors.items()
    }
