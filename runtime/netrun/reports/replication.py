"""Our figures beside a paper's, for the terminal."""

from itertools import groupby
from textwrap import fill

from netc.base.results import Table
from netc.base.terminal import aligned
from netrun.reports.production import percent

_SHORT = ("initial C", "syllable", "C+V", "nucleus", "coda", "nucl.+coda", "other")


def notes(table: Table) -> str:
    return "".join(f"\n{fill(note, 100)}" for note in table.summary.get("notes", ())) + "\n"


def finnpro(table: Table) -> str:
    lines = []
    for (pair, target), group in groupby(table, key=lambda row: (row["pair"], row["target"])):
        rows = list(group)
        shares = [f"{100 * (row['share'] or 0):.1f} ({row['paper_count']})" for row in rows]
        lines.append([pair.replace("_", " - "), target, percent(rows[0]["error_rate"]), *shares])
    title = f"Kinds of slip per 100 errors, in {table.rows[0]['runs']:,} runs of each target: ours (the paper's)\n\n"
    return title + aligned(["pair", "target", "errors", *_SHORT], lines) + notes(table)


def sibley(table: Table) -> str:
    lines = [
        [
            row["model"],
            row["figure"],
            *("" if row[key] is None else f"{row[key]:.1f}" for key in ("ours", "paper")),
        ]
        for row in table
    ]
    return aligned(["model", "figure (percent, or points)", "ours", "the paper's"], lines) + notes(table)


def dell(table: Table) -> str:
    lines = []
    for patient, group in groupby(table, key=lambda row: row["patient"]):
        rows = list(group)
        shares = [f"{row['ours']:.3f} ({row['published']:.3f})" for row in rows]
        lines.append(
            [patient, f"{rows[0]['s']:.3f}", f"{rows[0]['p']:.3f}", *shares, f"{rows[0]['rmsd']:.3f}"]
        )
    header = ["patient", "s", "p", *dict.fromkeys(table["category"]), "rmsd"]
    return "Response proportions: ours (published)\n\n" + aligned(header, lines) + notes(table)
