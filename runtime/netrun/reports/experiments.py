"""Sweeps and fits for people: as tables in the terminal, and as plots."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from attrs import Factory, define

from netc.base.errors import UsageError
from netc.base.figures import COLOURS, drawing, save_figure
from netc.base.files import PathLike
from netc.base.results import Table
from netc.base.terminal import aligned
from netrun.experiments.grid import SEED
from netrun.intervals import wilson
from netrun.reports.production import percent

SWEEP_PLOT, FIT_PLOT = "plot of a sweep", "plot of a fit"

_MOST_LINES = 14
_RIGHT = ""  # stands for whichever category is each item's right one
_Key = tuple[Any, ...]


@define
class _Tally:
    counts: Counter[str] = Factory(Counter)
    runs: dict[_Key, int] = Factory(dict)  # of each item at each point

    @property
    def total(self) -> int:
        return sum(self.runs.values())

    def share(self, category: str) -> float:
        return self.counts[category] / self.total


def _tallies(table: Table, names: Sequence[str]) -> dict[_Key, _Tally]:
    """The responses for each combination of some columns."""
    tallies: dict[_Key, _Tally] = defaultdict(_Tally)
    for row in table:
        if row["runs"]:
            tally = tallies[tuple(row[name] for name in names)]
            tally.counts[_RIGHT if row.get("is_correct", True) else row["category"]] += row["count"]
            point = (row[name] for name in table.summary["varied"])
            tally.runs[row.get("item"), row.get("set"), *point] = row["runs"]
    return dict(tallies)


def _labels(table: Table) -> dict[str, str]:
    """The right response and then each kind of error that occurs, with its name."""
    ran = [row for row in table if row["runs"]]
    right = {row["category"] for row in ran if row.get("is_correct", True)}
    wrong = {row["category"] for row in ran if not row.get("is_correct", True)}
    labels = {_RIGHT: right.pop() if len(right) == 1 and not right & wrong else "correct"}
    return labels | {name: name for name in table.summary.get("categories", ()) if name in wrong}


def _item_columns(table: Table) -> list[str]:
    return [name for name in ("set", "target", "competitor") if name in table.columns]


def describe_sweep(table: Table) -> str:
    names = [*table.summary["varied"], *_item_columns(table)]
    labels = _labels(table)
    lines = []
    for key, tally in _tallies(table, names).items():
        right, *wrong = (percent(tally.share(category)) for category in labels)
        interval = " - ".join(map(percent, wilson(tally.counts[_RIGHT], tally.total)))
        lines.append([*key, f"{tally.total:,}", right, interval, *wrong])
    right, *wrong = labels.values()
    text = aligned([*names, "runs", right, "95% interval", *wrong], lines)
    for problem, count in Counter(row["problem"] for row in table if row.get("problem")).items():
        text += f"\n{count:,} left out: {problem}\n"
    return text


def plotted_numbers(point: Mapping[str, Any]) -> list[str]:
    """The varied names that a sweep's plot has for its axes, given the values at one point."""
    varied = [name for name in point if name != SEED] or list(point)
    numbers = [name for name in varied if not isinstance(point[name], str)]
    if not 1 <= len(numbers) <= 2:
        raise UsageError(f"a plot shows one or two varied numbers, and this sweep has {len(numbers)}")
    return numbers


def plot_sweep(table: Table, path: PathLike, *, force: bool = False) -> None:
    """Lines for one varied number, and a heat map of the share right for two. Seeds are averaged."""
    numbers = plotted_numbers({name: table.rows[0][name] for name in table.summary["varied"]})
    others = [
        name for name in (*table.summary["varied"], *_item_columns(table)) if name not in (*numbers, SEED)
    ]
    series = [name for name in others if len(set(table[name]) - {None}) > 1]
    with drawing() as figure:
        axes = figure.subplots()
        if len(numbers) == 2:
            _heat_map(figure, axes, table, numbers)
        else:
            _lines(axes, table, numbers[0], series)
            figure.legend(loc="outside upper center", ncols=2)
        save_figure(figure, path, SWEEP_PLOT, force)


def _lines(axes: Any, table: Table, across: str, series: list[str]) -> None:
    """A line for each category; or for each series, the share right."""
    labels = _labels(table)
    if len(_tallies(table, series)) > _MOST_LINES:
        series = []
    seeds = [SEED] if SEED in table.summary["varied"] else []
    groups: dict[_Key, dict[float, list[_Tally]]] = defaultdict(lambda: defaultdict(list))
    for key, tally in _tallies(table, [*series, across, *seeds]).items():
        groups[key[: len(series)]][key[len(series)]].append(tally)
    for group, points in groups.items():
        for category in [_RIGHT] if series else labels:
            x, rate, low, high = np.array(
                [(x, *_share_over_seeds(points[x], category)) for x in sorted(points)]
            ).T
            label = ", ".join(map(str, group)) or labels[category]
            (line,) = axes.plot(x, rate, label=label, marker="o", markersize=3)
            axes.fill_between(x, low, high, color=line.get_color(), alpha=0.15, linewidth=0)
    axes.set(
        xlabel=across,
        ylabel=f"share {labels[_RIGHT]}" if series else "share of responses",
        ylim=(-0.02, 1.02),
    )


def _share_over_seeds(seeds: Sequence[_Tally], category: str) -> tuple[float, float, float]:
    """A share and its 95% interval. A seed's runs have one lesion or one training, so seeds are what count."""
    from netrun.evaluation.statistics import mean

    if len(seeds) == 1:
        return seeds[0].share(category), *wilson(seeds[0].counts[category], seeds[0].total)
    estimate = mean(np.array([tally.share(category) for tally in seeds]))
    return estimate.value, max(0, estimate.low or 0), min(1, estimate.high or 0)


def _heat_map(figure: Any, axes: Any, table: Table, names: list[str]) -> None:
    tallies = _tallies(table, names)
    xs, ys = (sorted(set(table[name])) for name in names)
    shares = [[tallies[x, y].share(_RIGHT) if (x, y) in tallies else math.nan for x in xs] for y in ys]
    mesh = axes.pcolormesh(xs, ys, shares, shading="nearest", cmap="cividis")
    figure.colorbar(mesh, label=f"share {_labels(table)[_RIGHT]}")
    axes.set(xlabel=names[0], ylabel=names[1])


def describe_fit(table: Table) -> str:
    free, lines = table.summary["free"], []
    for row in table:
        if row.get("problem"):
            lines.append([row[table.columns[0]], *[None] * (len(free) + 3), row["problem"]])
            continue
        values = [
            f"{row[n]:.4f}"
            + (f" [{row[f'{n}_low']:.4f}, {row[f'{n}_high']:.4f}]" if f"{n}_low" in row else "")
            for n in free
        ]
        figures = [
            f"{row['rmsd']:.3f}",
            f"{row['log_likelihood']:.2f}",
            percent(row["non_naming_share"]),
            row["flags"],
        ]
        lines.append([row[table.columns[0]], *values, *figures])
    return aligned([table.columns[0], *free, "rmsd", "log likelihood", "non-naming", "flags"], lines)


def plot_fit(table: Table, path: PathLike, *, force: bool = False) -> None:
    """Predicted against observed proportions and, with two free parameters, where each row lies."""
    rows, free = [row for row in table if not row.get("problem")], table.summary["free"]
    with drawing(9 if len(free) == 2 else 5, 4.4) as figure:
        axes, *more = figure.subplots(1, 1 + (len(free) == 2), squeeze=False)[0]
        axes.axline((0, 0), slope=1, color="grey", linewidth=0.7)
        for index, category in enumerate(table.summary["categories"]):
            points = ([row[f"{kind}_{category}"] for row in rows] for kind in ("observed", "predicted"))
            axes.scatter(
                *points,
                s=18,
                label=category,
                marker="os^vDPX*<>"[index % 10],
                color=COLOURS[index % len(COLOURS)],
            )
        axes.set(xlabel="observed proportion", ylabel="predicted proportion")
        axes.legend()
        for places in more:
            places.scatter(*([row[name] for row in rows] for name in free), s=18)
            for row in rows[:40]:
                places.annotate(
                    row[table.columns[0]],
                    (row[free[0]], row[free[1]]),
                    xytext=(3, 3),
                    textcoords="offset points",
                    fontsize=8,
                )
            places.set(xlabel=free[0], ylabel=free[1])
        save_figure(figure, path, FIT_PLOT, force)
