"""The HTML report of an evaluation: one page that opens with its findings, and has its figures inside it."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import pandas as pd
from rapidfuzz.distance import Levenshtein

from netc.base.figures import drawing, embedded
from netc.base.files import PathLike
from netrun.evaluation.evaluate import Evaluation
from netrun.evaluation.findings import AGREES, OPPOSITE
from netrun.reports.evaluation import Section, sections
from netrun.reports.evaluation_plots import PAGE_WIDTH, Chart, charts
from netrun.reports.glossary import defined
from netrun.reports.pages import REPORT, write_page
from netrun.reports.summary import summary

_ERRORS_A_SET = 12
_FIRST = (
    "accuracy",
    "naming",
    "decision",
    "latencies",
    "effects",
    "benchmarks",
)  # the rest are in the findings' order
_WITHOUT_TABLES = {"latencies": "Latencies, word by word", "learning": "Learning"}


class _Figure(NamedTuple):
    name: str
    caption: str
    source: str


class _Part(NamedTuple):
    table: Section
    figures: list[_Figure]
    terms: dict[str, str]


def write_report(evaluation: Evaluation, path: PathLike, *, force: bool = False) -> None:
    """Write an evaluation as one self-contained HTML page."""
    findings, drawn = evaluation.findings, charts(evaluation)
    tables = [
        *sections(findings),
        *(Section(n, title, [], [], []) for n, title in _WITHOUT_TABLES.items() if n in drawn),
    ]
    tables.sort(key=lambda table: _FIRST.index(table.name) if table.name in _FIRST else len(_FIRST))
    tables += _worst_errors(evaluation.first_items())
    over_seeds = "Figures are means over the seeds, and a figure's bars reach from the lowest to the highest."
    write_page(
        path,
        REPORT,
        force,
        about=findings.provenance,
        summary=list(summary(findings.to_pandas(), findings.provenance["network"])),
        sections=[_part(table, drawn) for table in tables],
        brackets=over_seeds if len(evaluation.subjects) > 1 else "Brackets hold 95% intervals.",
        unit=evaluation.subjects[0].latency_unit,
        verdicts={AGREES: "agrees", OPPOSITE: "opposite"},
    )


def _part(table: Section, drawn: Mapping[str, Chart]) -> _Part:
    figures = []
    if chart := drawn.get(table.name):
        with drawing(PAGE_WIDTH, chart.height) as figure:
            chart.draw(figure)
            figures.append(_Figure(table.name, chart.caption, embedded(figure)))
    texts = [table.title, *table.header, *(cell for line in table.cells for cell in line)]
    return _Part(table, figures, defined(texts) if table.name not in ("errors", "items") else {})


def _worst_errors(items: pd.DataFrame) -> Iterator[Section]:
    """In each set, the readings that are the most edits from their targets, and then the most frequent."""
    errors = items[items["correct"].eq(False) & items["target"].notna()]
    errors = errors.assign(edits=list(map(_edits, errors["pronunciation"], errors["target"])))
    for name, rows in errors.groupby("set", sort=False):
        worst = rows.sort_values(["edits", "frequency"], ascending=False).head(_ERRORS_A_SET)
        cells = worst[["word", "pronunciation", "target", "edits"]].astype(str).to_numpy().tolist()
        header = ["word", "said", "should be", "sounds wrong"]
        yield Section(
            "errors",
            f"The worst errors: {name}",
            header,
            cells,
            [f"These are {len(worst)} of {len(rows):,}."],
        )


def _edits(said: str, target: str) -> int:
    """Stress counts only if the target has it."""
    if not any(map(str.isdigit, target)):
        said = "".join(character for character in said if not character.isdigit())
    return Levenshtein.distance(said.split(), target.split())
