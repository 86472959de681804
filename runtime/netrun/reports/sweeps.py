"""Sweeps for people: as tables in the terminal, and as plots."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from attrs import Factory, define

from netc.base.errors import UsageError, unknown
from netc.base.figures import drawing, save_figure
from netc.base.files import PathLike
from netc.base.results import Row, Table
from netc.base.terminal import aligned
from netc.ir.network import Network
from netc.ir.task import CORRECT
from netrun.experiments.grid import SEED
from netrun.intervals import wilson
from netrun.reports.production import percent
from netrun.tasks import latencies
from netrun.tasks.job import task_of

SWEEP_PLOT = "plot of a sweep"
MEASURES = (*latencies.COLUMNS, "steps")  # of the right responses; a category's name stands for its share

_MOST_LINES = 14
_RIGHT = ""  # stands for whichever category is each item's right one
_Key = tuple[Any, ...]


@define
class _Tally:
    counts: Counter[str] = Factory(Counter)
    runs: dict[_Key, int] = Factory(dict)  # of each item at each point
    right: list[Row] = Factory(list)

    @property
    def total(self) -> int:
        return sum(self.runs.values())

    def share(self, category: str) -> float:
        return self.counts[category] / self.total

    def estimate(self, measure: str) -> tuple[float, float, float]:
        """A measure with its 95% interval, which only a share or a mean latency has."""
        if measure not in MEASURES:
            return self.share(measure), *wilson(self.counts[measure], self.total)
        count = sum(row["count"] for row in self.right)
        found = latencies.pooled(self.right)
        if count and "steps" in self.right[0]:
            found["steps"] = sum(row["steps"] * row["count"] for row in self.right) / count
        value = math.nan if found.get(measure) is None else found[measure]
        half = 1.96 * (found.get("latency_sd") or 0) / math.sqrt(count or 1) if measure == "latency" else 0
        return value, value - half, value + half


def check_measure(network: Network, measure: str, *, decide: bool) -> None:
    task = task_of(network, decide=decide)
    known = (*MEASURES, CORRECT, *task.all_categories(phrases=True))
    if measure not in known:
        raise UsageError(unknown("measure", measure, known))


def _measured(table: Table, measure: str | None) -> tuple[str, str]:
    """A measure as the tallies know it, and its name on an axis."""
    right = _labels(table)[_RIGHT]
    if measure in MEASURES:
        unit = "" if measure == "steps" else f" ({table.summary['latency_unit']})"
        return str(measure), f"{measure} of {right} responses{unit}"
    if measure in (None, CORRECT, right):
        return _RIGHT, f"share {right}"
    if measure not in table.summary.get("categories", ()):
        raise UsageError(unknown("measure", str(measure), (*MEASURES, *table.summary.get("categories", ()))))
    return str(measure), f"share {measure}"


def _tallies(table: Table, names: Sequence[str]) -> dict[_Key, _Tally]:
    """The responses for each combination of some columns."""
    tallies: dict[_Key, _Tally] = defaultdict(_Tally)
    for row in table:
        if row["runs"]:
            tally = tallies[tuple(row[name] for name in names)]
            tally.counts[_RIGHT if row.get("is_correct", True) else row["category"]] += row["count"]
            if row.get("is_correct", True):
                tally.right.append(row)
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
    return [name for name in ("set", "target", "competitor", "prime") if name in table.columns]


def describe_sweep(table: Table, measure: str | None = None) -> str:
    names = [*table.summary["varied"], *_item_columns(table)]
    labels = _labels(table)
    timed = [measure] if measure in MEASURES else []
    lines = []
    for key, tally in _tallies(table, names).items():
        right, *wrong = (percent(tally.share(category)) for category in labels)
        interval = " - ".join(map(percent, wilson(tally.counts[_RIGHT], tally.total)))
        lines.append(
            [*key, f"{tally.total:,}", right, interval, *wrong, *(_known(tally, name) for name in timed)]
        )
    right, *wrong = labels.values()
    text = aligned([*names, "runs", right, "95% interval", *wrong, *timed], lines)
    for problem, count in Counter(row["problem"] for row in table if row.get("problem")).items():
        text += f"\n{count:,} left out: {problem}\n"
    return text


def plotted_numbers(point: Mapping[str, Any]) -> list[str]:
    """The varied names that a sweep's plot has for its axes, given the values at one point."""
    varied = [name for name in point if name != SEED] or list(point)
    numbers = [name for name in varied if not isinstance(point[name], str)]
    if len(numbers) > 2:
        raise UsageError(f"a plot shows at most two varied numbers, and this sweep has {len(numbers)}")
    return numbers


def plot_sweep(
    table: Table,
    path: PathLike,
    *,
    measure: str | None = None,
    size: str | None = None,
    labels: Mapping[str, str] | None = None,
    force: bool = False,
) -> None:
    """Lines for one varied number, a heat map for two, and points for none. Seeds are averaged.

    `measure` is a category, whose share is drawn, or one of MEASURES. By default the shares are drawn.
    """
    numbers = plotted_numbers({name: table.rows[0][name] for name in table.summary["varied"]})
    others = [
        name for name in (*table.summary["varied"], *_item_columns(table)) if name not in (*numbers, SEED)
    ]
    series = [name for name in others if len(set(table[name]) - {None}) > 1]
    with drawing() as figure:
        axes = figure.subplots()
        if len(numbers) == 2:
            _heat_map(figure, axes, table, numbers, measure)
        elif not numbers:
            _points(axes, table, series or others[:1], measure)
        else:
            _lines(axes, table, numbers[0], series, measure)
            figure.legend(loc="outside upper center", ncols=2)
        save_figure(figure, path, SWEEP_PLOT, force, size, labels)


def _lines(axes: Any, table: Table, across: str, series: list[str], measure: str | None) -> None:
    """A line for each series or, with neither a series nor a measure, for each category."""
    while len(_tallies(table, series)) > _MOST_LINES:
        series = series[1:]  # the first are pooled, so that many targets still leave a line for each prime
    key, title = _measured(table, measure)
    lines = {key: title} if series or measure else _labels(table)
    seeds = [SEED] if SEED in table.summary["varied"] else []
    groups: dict[_Key, dict[float, list[_Tally]]] = defaultdict(lambda: defaultdict(list))
    for cells, tally in _tallies(table, [*series, across, *seeds]).items():
        groups[cells[: len(series)]][cells[len(series)]].append(tally)
    for group, points in groups.items():
        for drawn, name in lines.items():
            x, value, low, high = np.array([(x, *_over_seeds(points[x], drawn)) for x in sorted(points)]).T
            (line,) = axes.plot(x, value, label=_label(group) or name, marker="o", markersize=3)
            axes.fill_between(x, low, high, color=line.get_color(), alpha=0.15, linewidth=0)
    axes.set(
        xlabel=f"{across} (steps)" if across == "soa" else across,
        ylabel=title if series or measure else "share of responses",
    )
    if key not in MEASURES:
        axes.set(ylim=(-0.02, 1.02))


def _points(axes: Any, table: Table, series: list[str], measure: str | None) -> None:
    while len(series) > 1 and len(_tallies(table, series)) > _MOST_LINES:
        series = series[1:]
    key, title = _measured(table, measure)
    seeds = [SEED] if SEED in table.summary["varied"] else []
    groups = defaultdict(list)
    for cells, tally in _tallies(table, [*series, *seeds]).items():
        groups[_label(cells[: len(series)])].append(tally)
    value, low, high = np.array([_over_seeds(tallies, key) for tallies in groups.values()]).reshape(-1, 3).T
    axes.errorbar(list(groups), value, abs(np.array([low, high]) - value), fmt="o", capsize=3)
    axes.set(xlabel=", ".join(series), ylabel=title)
    axes.margins(x=0.2)


def _label(cells: _Key) -> str:
    return ", ".join("no prime" if cell is None else str(cell) for cell in cells)


def _over_seeds(seeds: Sequence[_Tally], measure: str) -> tuple[float, float, float]:
    """A seed's runs have one lesion or one training, so seeds are what an interval counts."""
    from netrun.evaluation.statistics import mean

    if len(seeds) == 1:
        return seeds[0].estimate(measure)
    estimate = mean(np.array([tally.estimate(measure)[0] for tally in seeds]))
    most = math.inf if measure in MEASURES else 1
    least = -math.inf if measure in MEASURES else 0
    return estimate.value, max(least, estimate.low or 0), min(most, estimate.high or 0)


def _heat_map(figure: Any, axes: Any, table: Table, names: list[str], measure: str | None) -> None:
    tallies = _tallies(table, names)
    key, title = _measured(table, measure)
    xs, ys = (sorted(set(table[name])) for name in names)
    values = [[tallies[x, y].estimate(key)[0] if (x, y) in tallies else math.nan for x in xs] for y in ys]
    figure.colorbar(axes.pcolormesh(xs, ys, values, shading="nearest", cmap="cividis"), label=title)
    axes.set(xlabel=names[0], ylabel=names[1])


def _known(tally: _Tally, measure: str) -> float | None:
    value = tally.estimate(measure)[0]
    return None if math.isnan(value) else value
