"""Fits for people: as tables in the terminal, and as plots."""

from netc.base.figures import COLOURS, drawing, save_figure
from netc.base.files import PathLike
from netc.base.results import Table
from netc.base.terminal import aligned
from netrun.reports.production import percent

FIT_PLOT = "plot of a fit"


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


def describe_latency_fit(table: Table) -> str:
    (row,) = table
    cells = [[name, f"{value:.4g}" if isinstance(value, float) else value] for name, value in row.items()]
    return aligned(["name", "value"], [[name, str(value)] for name, value in cells if value != ""])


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
