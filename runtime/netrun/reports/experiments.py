"""Sweeps and fits for people: as tables in the terminal, and as plots."""

from collections import Counter, defaultdict
from typing import Any

import numpy as np

from netc.base.errors import NetcError
from netc.base.figures import COLOURS, drawing, save_figure
from netc.base.files import PathLike
from netc.base.results import Table
from netc.base.terminal import aligned
from netrun.experiments.grid import SEED
from netrun.intervals import wilson
from netrun.reports.production import percent

_MOST_LINES = 14
_Key = tuple[Any, ...]


def _tallies(table: Table, names: list[str]) -> dict[_Key, tuple[Counter[str], int]]:
    """The count of each category, and the runs, for each combination of some columns."""
    counts: dict[_Key, Counter[str]] = defaultdict(Counter)
    runs: dict[_Key, dict[_Key, int]] = defaultdict(dict)
    for row in (row for row in table if row["runs"]):
        key = tuple(row[name] for name in names)
        counts[key][row["category"]] += row["count"]
        runs[key][row.get("item"), row.get("set"), *(row[name] for name in table.summary["varied"])] = row[
            "runs"
        ]
    return {key: (tally, sum(runs[key].values())) for key, tally in counts.items()}


def _categories(table: Table) -> list[str]:
    present = set(table["category"])
    return [
        name
        for index, name in enumerate(table.summary.get("categories", ["correct"]))
        if name in present or not index
    ]


def _item_columns(table: Table) -> list[str]:
    return [name for name in ("set", "target", "competitor") if name in table.columns]


def describe_sweep(table: Table) -> str:
    names, (right, *wrong) = [*table.summary["varied"], *_item_columns(table)], _categories(table)
    lines = [
        [
            *key,
            f"{runs:,}",
            percent(counts[right] / runs),
            " - ".join(map(percent, wilson(counts[right], runs))),
        ]
        + [percent(counts[category] / runs) for category in wrong]
        for key, (counts, runs) in _tallies(table, names).items()
    ]
    return aligned([*names, "runs", right, "95% interval", *wrong], lines)


def plot_sweep(table: Table, path: PathLike) -> None:
    """Lines for one varied number, and a heat map of the share right for two. Seeds are pooled."""
    varied = [name for name in table.summary["varied"] if name != SEED] or table.summary["varied"]
    numbers = [name for name in varied if not isinstance(table.rows[0][name], str)]
    if not 1 <= len(numbers) <= 2:
        raise NetcError(f"{path}: a plot shows one or two varied numbers, and this sweep has {len(numbers)}")
    series = [
        name for name in (*varied, *_item_columns(table)) if name not in numbers and len(set(table[name])) > 1
    ]
    with drawing() as figure:
        axes = figure.subplots()
        if len(numbers) == 2:
            _heat_map(figure, axes, table, numbers)
        else:
            _lines(axes, table, numbers[0], series)
            figure.legend(loc="outside upper center", ncols=2)
        save_figure(figure, path)


def _lines(axes: Any, table: Table, across: str, series: list[str]) -> None:
    """A line for each category; or for each series, the share right."""
    categories = _categories(table)
    if len(_tallies(table, series)) > _MOST_LINES:
        series = []
    tallies = _tallies(table, [*series, across])
    for group in dict.fromkeys(key[:-1] for key in tallies):
        points = sorted((key[-1], *tally) for key, tally in tallies.items() if key[:-1] == group)
        for category in categories[:1] if series else categories:
            x, rate, low, high = np.array(
                [(x, c[category] / n, *wilson(c[category], n)) for x, c, n in points]
            ).T
            (line,) = axes.plot(
                x, rate, label=", ".join(map(str, group)) or category, marker="o", markersize=3
            )
            axes.fill_between(x, low, high, color=line.get_color(), alpha=0.15, linewidth=0)
    axes.set(
        xlabel=across, ylabel=f"share {categories[0]}" if series else "share of responses", ylim=(-0.02, 1.02)
    )


def _heat_map(figure: Any, axes: Any, table: Table, names: list[str]) -> None:
    tallies, right = _tallies(table, names), _categories(table)[0]
    xs, ys = (sorted({key[index] for key in tallies}) for index in (0, 1))
    shares = [[tallies[x, y][0][right] / tallies[x, y][1] for x in xs] for y in ys]
    figure.colorbar(
        axes.pcolormesh(xs, ys, shares, shading="nearest", cmap="cividis"), label=f"share {right}"
    )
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


def plot_fit(table: Table, path: PathLike) -> None:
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
        save_figure(figure, path)
