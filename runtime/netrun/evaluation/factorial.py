"""A factorial experiment on a model: cell means, and an analysis of variance over items."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np
from attrs import frozen

from netc.base.errors import NetcError, unknown
from netc.base.files import PathLike
from netc.base.results import Row
from netc.base.tables import InputTable, Record, read_table
from netc.ir.alphabet import Alphabet
from netrun.evaluation.findings import finding, tally
from netrun.evaluation.nonwords import PRONUNCIATION, Nonwords, mark, pronunciation_in
from netrun.evaluation.statistics import Estimate, anova, mean
from netrun.learning.model import Model
from netrun.tasks.naming import WORD_HEADINGS

_MOST_LEVELS, _MOST_FACTORS = 20, 4


@frozen
class Design:
    words: Nonwords  # each once, with the readings that the table gives
    factors: dict[str, dict[str, str]]  # each word's level


def read_design(
    path: PathLike, name: str, alphabet: Alphabet, factors: Sequence[str] = (), levels: Sequence[str] = ()
) -> Design:
    """By default the factors are the other columns that have a few levels, each with more than one word.

    A factor that has some of the `levels` is cut down to those. A word that is repeated is one item.
    """
    table = read_table(path, {"word": WORD_HEADINGS, **dict.fromkeys(factors, ())}, PRONUNCIATION)
    rows: dict[str, list[Record]] = defaultdict(list)
    for record in table.records:
        rows[record.cells["word"].lower()].append(record)
    columns = _factor_columns(table, rows, factors)
    level_of = {column: _levels(table, rows, column) for column in columns}
    present = [level for own in level_of.values() for level in own.values()]
    wanted = {level.casefold() for level in levels}
    for level in levels:
        if level.casefold() not in map(str.casefold, present):
            raise NetcError(f"{table.name}: " + unknown("level", level, present))
    cut = [own for own in level_of.values() if wanted.intersection(map(str.casefold, own.values()))]
    kept = [word for word in rows if all(own[word].casefold() in wanted for own in cut)]
    repeats = sum(len(rows[word]) - 1 for word in kept)
    left_out = {"repeating a word": repeats, "of other levels": len(table.records) - len(kept) - repeats}
    table.announce(left_out, {role: [role] for role in (*table.roles, *columns)})
    readings = {
        word: [(said, 0.0) for record in rows[word] if (said := pronunciation_in(table, record, alphabet))]
        for word in kept
    }
    return Design(Nonwords(name, readings), level_of)


def _factor_columns(table: InputTable, rows: dict[str, list[Record]], factors: Sequence[str]) -> list[str]:
    candidates = list(factors) or [column for column in table.columns if column not in table.roles]
    usable = [
        column
        for column in candidates
        if 2 <= len(set(map(str.casefold, table.texts(column)))) <= min(_MOST_LEVELS, len(rows) // 2)
    ]
    if not usable or len(usable) > _MOST_FACTORS or (factors and usable != candidates):
        raise NetcError(
            f"{table.name}: a design needs 1 to {_MOST_FACTORS} factors, each with 2 to {_MOST_LEVELS} levels"
            "; name them with --factors"
        )
    return usable


def _levels(table: InputTable, rows: dict[str, list[Record]], column: str) -> dict[str, str]:
    """Each word's level of a factor, spelled as the table first has it."""
    spellings = {cell.casefold(): cell for cell in reversed(table.texts(column))}
    for first, *repeats in rows.values():
        if not first.cells[column]:
            raise NetcError(f"{table.place(first)}: this word has no {column}")
        for record in repeats:
            if record.cells[column].casefold() != first.cells[column].casefold():
                raise NetcError(
                    f"{table.place(record)}: '{record.cells['word']}' has another {column} on line {first.line}, "
                    "but a word is one item, with one level of each factor; choose the factors with --factors"
                )
    return {word: spellings[records[0].cells[column].casefold()] for word, records in rows.items()}


def run_design(model: Model, design: Design, lists: Sequence[Nonwords]) -> tuple[list[Row], list[Row]]:
    """A row for each item, and the findings. An item that is misread has no latency to analyse.

    The `lists` of nonwords supply the readings that the design's table lacks.
    """
    name = design.words.name
    known = {word: readings for words in lists for word, readings in words.readings.items() if readings}
    readings = {word: own or known.get(word, []) for word, own in design.words.readings.items()}
    items, unreadable = mark(model, Nonwords(name, readings), list(readings))
    corpus = model.spec.corpus
    trained = {corpus.words[row].lower(): row for row in reversed(corpus.rows())}
    counts: Counter[str] = Counter()
    kept = []
    for item in items:
        item |= {f"factor_{factor}": levels[item["word"]] for factor, levels in design.factors.items()}
        is_trained = item["word"] in trained
        if is_trained and not readings[item["word"]]:  # exactly as it was taught, stress and all
            item["correct"] = model.right([trained[item["word"]]], [tuple(item["pronunciation"].split())])[0]
        if item.setdefault("correct", None) is False:
            counts["training words" if is_trained else "nonwords"] += 1
        else:
            kept.append(item)
            counts["untrained"] += not is_trained
            counts["unchecked"] += item["correct"] is None
    findings = [
        tally(name, "left out, as misread training words", counts["training words"]),
        tally(name, "left out, as misread nonwords or untrained words", counts["nonwords"]),
        tally(name, "left out, for unknown letters", unreadable),
        tally(name, "kept, though not training words", counts["untrained"]),
        tally(name, "kept, with no pronunciation to check them by", counts["unchecked"]),
    ]
    factors = {factor: [item[f"factor_{factor}"] for item in kept] for factor in design.factors}
    cells = defaultdict(list)
    for item, cell in zip(kept, zip(*factors.values(), strict=True), strict=True):
        cells[", ".join(cell)].append(item["latency"])
    if not cells:
        raise NetcError(f"{name}: none of the design's words was read right, so there is nothing to analyse")
    for label, latencies in sorted(cells.items()):
        findings.append(finding("cells", name, label, mean(np.array(latencies))))
    if len(kept) > len(cells):
        tests = anova(np.array([item["latency"] for item in kept]), factors)
        for term, (ratio, terms, spare, p) in tests.items():
            estimate = Estimate(ratio, n=len(kept), p=p)
            findings.append(finding("tests", name, " x ".join(term), estimate, note=f"df {terms}, {spare}"))
    return items, findings
