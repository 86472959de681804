"""A factorial experiment on a model: cell means, and an analysis of variance over items."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import pandas as pd
from attrs import frozen

from netc.base.errors import NetcError, unknown
from netc.base.files import PathLike
from netc.base.tables import InputTable, Record, read_table
from netc.ir.alphabet import Alphabet
from netrun.evaluation.findings import Finding, finding, tally
from netrun.evaluation.marking import mark
from netrun.evaluation.nonwords import PRONUNCIATION, Nonwords, pronunciation_in
from netrun.evaluation.statistics import Estimate, anova, mean
from netrun.evaluation.subject import Subject
from netrun.tasks.items import WORD_HEADINGS, refuse_primes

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
    refuse_primes(table)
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


def run_design(
    subject: Subject, design: Design, lists: Sequence[Nonwords]
) -> tuple[pd.DataFrame, list[Finding]]:
    """A row for each item, and the findings. An item that is misread has no latency to analyse.

    The `lists` of nonwords supply the readings that the design's table lacks.
    """
    name = design.words.name
    known = {word: readings for words in lists for word, readings in words.readings.items() if readings}
    readings = {word: own or known.get(word, []) for word, own in design.words.readings.items()}
    items = mark(subject, Nonwords(name, readings))
    trained = {subject.corpus.words[row].lower(): row for row in reversed(subject.corpus.rows())}
    is_trained = items["word"].isin(trained.keys())
    for item in items[is_trained].itertuples():
        if not readings[item.word]:  # exactly as it was taught, stress and all
            said = tuple(item.pronunciation.split())
            items.loc[item.Index, "correct"] = subject.right([trained[item.word]], [said])[0]
    misread = items["correct"].eq(False)
    kept = items[~misread]
    if kept.empty:
        raise NetcError(f"{name}: none of the design's words was read right, so there is nothing to analyse")
    findings = [
        tally(name, "left out, as misread training words", (misread & is_trained).sum()),
        tally(name, "left out, as misread nonwords or untrained words", (misread & ~is_trained).sum()),
        tally(name, "left out, for unknown letters", len(readings) - len(items)),
        tally(name, "kept, though not training words", (~misread & ~is_trained).sum()),
        tally(name, "kept, with no pronunciation to check them by", kept["correct"].isna().sum()),
    ]
    levels = pd.DataFrame(
        {factor: items["word"].map(level_of) for factor, level_of in design.factors.items()}
    )
    findings += _analysis(name, kept["latency"], levels[~misread])
    if items["target"].isna().all():
        items = items.drop(columns=["commonest", "exact"])
    return items.join(levels.add_prefix("factor_")), findings


def _analysis(name: str, latencies: pd.Series, levels: pd.DataFrame) -> Iterator[Finding]:
    cells = latencies.groupby(levels.agg(", ".join, axis=1))
    for label, cell in cells:
        yield finding("cells", name, label, mean(cell.to_numpy()))
    if len(latencies) > cells.ngroups:
        for term, test in anova(latencies.to_numpy(), levels.to_dict("list")).items():
            estimate = Estimate(test.ratio, n=len(latencies), p=test.p)
            note = f"df {test.df_effect}, {test.df_error}"
            yield finding("tests", name, " x ".join(term), estimate, note=note)
