"""The figures that Sibley, Kello & Seidenberg state in their text, beside those of the bundled models."""

from collections.abc import Sequence

from netc.base.files import PathLike
from netc.base.notices import Progress, no_progress
from netc.base.results import Row, Table
from netrun.evaluation.evaluate import evaluate
from netrun.provenance import bundled

NOTES = (
    "Our copy of the paper lacks its tables, so only the figures in its text stand here.",
    "Our word lists follow the paper's description, but are not the paper's. These models have its architecture and were "
    "trained with AdamW; monosyllabic_paper.net and bisyllabic_paper.net have its own recipe.",
    "Rows that need human data are empty unless it is given: --nonwords (Seidenberg et al.'s), --whammies and --latencies.",
)


def replicate(
    latencies: PathLike | None = None,
    nonwords: PathLike | None = None,
    whammies: PathLike | None = None,
    threads: int | None = None,
    progress: Progress = no_progress,
) -> Table:
    """A row for each figure, in percent or percentage points."""
    rows = []
    for done, name in enumerate(("monosyllabic", "bisyllabic", "reader")):
        progress(done, 3, name)
        lists = [path for path in (nonwords, whammies) if path is not None]
        findings = evaluate(bundled(name), latencies=latencies, nonwords=lists, threads=threads).findings
        attested = iter([100 * row["value"] for row in findings if row["measure"] == "any attested reading"])
        regular, whammy = (None if path is None else next(attested, None) for path in (nonwords, whammies))
        withheld = _percent(findings.rows, "accuracy", "withheld")
        simple, every = (
            _percent(findings.rows, "naming", subset)
            for subset in ("bisyllabic, monomorphemic", "bisyllabic")
        )
        figures = {
            "training words right": (
                _percent(findings.rows, "accuracy", "training"),
                {"monosyllabic": 97.4, "bisyllabic": 99.8},
            ),
            "nonwords read acceptably": (regular, {}),
            "whammy nonwords read acceptably": (whammy, {"monosyllabic": 83.3}),
            "naming variance, monosyllables": (_percent(findings.rows, "naming", "monosyllabic"), {}),
        }
        if withheld is not None:
            figures |= {
                "withheld bisyllables right": (withheld, {}),
                "nonwords less withheld bisyllables": (regular and regular - withheld, {"bisyllabic": 19.3}),
                "naming variance, bisyllables": (every, {}),
                "monomorphemic bisyllables less all": (
                    simple and every and simple - every,
                    {"bisyllabic": 8.6},
                ),
            }
        rows += [
            {"model": name, "figure": figure, "ours": ours, "paper": paper.get(name), **findings.provenance}
            for figure, (ours, paper) in figures.items()
        ]
    return Table.of(rows, summary={"notes": NOTES})


def _percent(findings: Sequence[Row], section: str, subset: str) -> float | None:
    """The first finding for a set, which is the model's own."""
    return next(
        (100 * row["value"] for row in findings if (row["section"], row["set"]) == (section, subset)), None
    )
