"""An evaluation for people: its sections as tables, for the terminal and for the HTML report."""

import math
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from netc.base.results import Table
from netc.base.terminal import aligned
from netrun.evaluation.findings import SECTIONS, Finding
from netrun.reports.glossary import term
from netrun.reports.production import percent

_NOTES = {
    "effects": [
        "* p < .05. An interaction's figure is what it adds to R² once both variables are in.",
        "The verdict compares the model's sign with people's or, without their latencies, with the usual finding.",
    ],
    "naming": [
        "The regression is on log frequency, length and OLD20. Words that the model misread are left out.",
        "The one with as many weights as the model has fitted values is fitted once to all words, or refitted to each set.",
    ],
}


class Section(NamedTuple):
    name: str
    title: str
    header: list[str]
    cells: list[list[str]]
    notes: list[str]


def _number(section: str, value: float | None) -> str:
    if value is None or math.isnan(value):
        return "-"
    if section == "accuracy":
        return percent(value)
    formats = {"items": ",.0f", "effects": "+.3f", "tests": ".2f"}
    return format(value, formats.get(section, ".3f"))


def _cell(found: Finding) -> str:
    section = found.section
    text = _number(section, found.value)
    if found.sd:
        return f"{text} (SD {_number(section, found.sd).lstrip('+')})"
    if section == "effects":
        return text + ("*" if found.p is not None and found.p < 0.05 else " ")
    if found.low is not None:
        text += f" [{_number(section, found.low)}, {_number(section, found.high)}]"
    if section in ("tests", "lexicality") and found.p is not None:
        text += ", p < .001" if found.p < 0.001 else f", p = {found.p:.3f}"
    return text


def sections(findings: Table) -> Iterator[Section]:
    """Each section, with its sources side by side where they share their rows."""
    for name, group in groupby(findings, key=lambda row: row["section"]):
        members = [Finding(**row) for row in group]
        sources = list(dict.fromkeys(found.source for found in members))
        lines: dict[tuple[str, str], dict[str, Finding]] = {}
        for found in members:
            lines.setdefault((found.set, found.measure), {})[found.source] = found
        cells = []
        for by_source in lines.values():
            first = next(iter(by_source.values()))
            figures = [_cell(by_source[source]) if source in by_source else "" for source in sources]
            count = "" if first.n is None else f"{first.n:,}"
            cells.append([first.set, term(first.measure), *figures, count, first.verdict, first.note])
        header = ["set", "measure", *(source or "count" for source in sources), "n", "verdict", "note"]
        used = [index for index in range(len(header)) if any(line[index] for line in cells)]
        yield Section(
            name,
            SECTIONS[name],
            [header[i] for i in used],
            [[line[i] for i in used] for line in cells],
            _NOTES.get(name, []),
        )


def describe(findings: Table) -> str:
    about = findings.provenance
    spread = "means over seeds" if "sd" in findings.columns else "95% intervals in brackets"
    measure = about.get("latency_measure", "the step of the first output")
    parts = [f"{about['network']}, latency measure: {measure}; {spread}\n"]
    parts += [
        f"{s.title}\n\n{aligned(s.header, s.cells)}" + "".join(f"\n{note}\n" for note in s.notes)
        for s in sections(findings)
    ]
    return "\n".join(parts)
