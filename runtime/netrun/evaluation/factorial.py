"""A factorial experiment on a model: cell means, and an analysis of variance over items."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from attrs import frozen

from netc.base.errors import NetcError, unknown
from netc.base.files import PathLike
from netc.base.results import Row
from netc.base.tables import read_table
from netrun.evaluation.findings import finding, tally
from netrun.evaluation.statistics import Estimate, anova, mean
from netrun.learning.model import Model
from netrun.learning.naming import WORD_HEADINGS

_MOST_LEVELS, _MOST_FACTORS = 20, 4


@frozen
class Design:
    name: str
    words: list[str]
    factors: dict[str, list[str]]


def read_design(path: PathLike, factors: Sequence[str] = (), levels: Sequence[str] = ()) -> Design:
    """By default the factors are the other columns that have a few levels, each used more than once.

    A factor that has some of the `levels` is cut down to those.
    """
    table = read_table(path, {"word": WORD_HEADINGS, **dict.fromkeys(factors, ())})
    columns = {
        name: [record.cells[name] for record in table.records]
        for name in factors or table.columns
        if name != "word"
    }
    usable = {
        name: cells
        for name, cells in columns.items()
        if 2 <= len(set(cells)) <= min(_MOST_LEVELS, len(cells) // 2)
    }
    if not usable or len(usable) > _MOST_FACTORS or (factors and len(usable) < len(columns)):
        raise NetcError(
            f"{table.name}: a design needs 1 to {_MOST_FACTORS} factors, each with 2 to {_MOST_LEVELS} levels"
            "; name them with --factors"
        )
    for name, cells in usable.items():
        spellings = {cell.casefold(): cell for cell in reversed(cells)}
        usable[name] = [spellings[cell.casefold()] for cell in cells]
        if "" in cells:
            raise NetcError(f"{table.place(table.records[cells.index('')])}: this word has no {name}")
    present = [level for cells in usable.values() for level in cells]
    for level in set(levels).difference(present):
        raise NetcError(f"{table.name}: " + unknown("level", level, present))
    chosen = [cells for cells in usable.values() if set(levels).intersection(cells)]
    kept = [row for row in range(len(table.records)) if all(cells[row] in levels for cells in chosen)]
    words = [table.records[row].cells["word"] for row in kept]
    return Design(
        Path(path).stem, words, {name: [cells[row] for row in kept] for name, cells in usable.items()}
    )


def run_design(model: Model, design: Design) -> tuple[list[Row], list[Row]]:
    """A row for each item, and the findings. A word that is misread has no latency to analyse."""
    corpus, response = model.spec.corpus, model.respond(design.words)
    trained, items, kept = set(corpus.rows()), [], []
    for place, said, latency in zip(
        response.read, response.readings.said, model.latencies(response.readings), strict=True
    ):
        row = corpus.row_of.get(design.words[place].lower())
        item: Row = {
            "word": design.words[place],
            "set": design.name,
            "pronunciation": " ".join(said),
            "latency": float(latency),
        }
        item |= {f"factor_{name}": levels[place] for name, levels in design.factors.items()}
        item["correct"] = model.right([row], [said])[0] if row is not None and row in trained else None
        items.append(item)
        if item["correct"] is not False:
            kept.append(item)
    findings = [
        tally(design.name, "left out, as misread training words", len(items) - len(kept)),
        tally(design.name, "left out, for unknown letters", len(response.problems)),
        tally(design.name, "kept, though not training words", sum(item["correct"] is None for item in kept)),
    ]
    factors = {name: [item[f"factor_{name}"] for item in kept] for name in design.factors}
    cells = defaultdict(list)
    for item, cell in zip(kept, zip(*factors.values(), strict=True), strict=True):
        cells[", ".join(cell)].append(item["latency"])
    findings += [
        finding("cells", design.name, cell, mean(np.array(latencies)))
        for cell, latencies in sorted(cells.items())
    ]
    if len(kept) > len(cells):
        for term, (ratio, terms, spare, p) in anova(
            np.array([item["latency"] for item in kept]), factors
        ).items():
            findings.append(
                finding(
                    "tests",
                    design.name,
                    " x ".join(term),
                    Estimate(ratio, n=len(kept), p=p),
                    note=f"df {terms}, {spare}",
                )
            )
    return items, findings
