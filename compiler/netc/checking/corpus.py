"""Reads a model's corpus: its words, their numbers, and the sets that they fall into."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

import numpy as np
from attrs import evolve

from netc.base import limits
from netc.base.diagnostics import Report, Span
from netc.base.errors import NetcError, listing
from netc.base.files import digest
from netc.base.tables import InputTable
from netc.checking.names import distinct
from netc.data.corpora import HEADINGS, SPLIT, naming_column, read_corpus
from netc.ir.alphabet import Alphabet
from netc.ir.arrays import NONE, Floats, Ints, floats, ints
from netc.ir.corpus import FREQUENCY, TRAINING, Corpus
from netc.syntax import tree
from netc.syntax.loader import is_shipped
from netc.syntax.parser import quoted
from netc.syntax.program import Program

UNCODABLE = "uncodable"  # can be held out as if it were a split: the words that the slots cannot carry


def corpus_table(
    program: Program, columns: Collection[str], report: Report, optional: Iterable[str] = ()
) -> InputTable | None:
    """Of the last corpus that is declared, so that a file can replace the one that it imports."""
    statements = program.all(tree.Corpus)
    if not statements:
        hint = 'name a table of words, as in: corpus "words.tsv"'
        report.error(program.start, "this model has no corpus", hint)
        return None
    statement = statements[-1]
    named = {name.text for name in (*statement.training, *statement.held_out)} - {UNCODABLE}
    try:
        path = program.locate(statement.path, report)
        if path is None:
            return None
        table = read_corpus(path, [*columns, SPLIT] if named else columns, optional)
    except NetcError as error:
        report.error(statement.path.span, str(error))
        return None
    return table


def check_corpus(
    statement: tree.Corpus,
    table: InputTable,
    alphabets: Iterable[Alphabet],
    variables: Mapping[str, Span],
    report: Report,
    named_by: Iterable[str] = (),
) -> Corpus | None:
    """`variables` are the columns that formulas use, each with a place where one does.

    `named_by` are more columns that could name a row.
    """
    errors = len(report.errors)
    span = statement.path.span
    columns = {alphabet.column: alphabet for alphabet in alphabets}
    naming = naming_column(table, [*named_by, *columns])
    words = tuple(table.texts(naming) if naming else map(str, range(1, len(table.records) + 1)))
    symbols = {name: _symbols(table, words, alphabet, span, report) for name, alphabet in columns.items()}
    numbers = _numbers(table, words, statement, variables, report)
    statement = _with_own_splits(statement, table)
    sets, set_of = _sets(statement, table, words, report)
    if len(report.errors) > errors:
        return None
    if not is_shipped(Path(table.name)):
        report.tables.append(table.account({"in no split that the model uses": int((set_of == NONE).sum())}))
    _warn_of_stray_splits(statement, table, report)
    _warn_of_leaks(statement, words, sets, set_of, report)
    frequency = numbers.pop(FREQUENCY)
    name = Path(table.name).name
    return Corpus(name, words, symbols, frequency, sets, set_of, numbers, *_splits(statement, table, set_of))


def _symbols(
    table: InputTable, words: tuple[str, ...], alphabet: Alphabet, span: Span, report: Report
) -> tuple[str, ...]:
    cells = []
    strangers: dict[str, str] = {}  # each with its first place
    for record, word in zip(table.records, words, strict=True):
        cell = record.cells[alphabet.column]
        try:
            cells.append(" ".join(alphabet.read(cell)))
        except NetcError as error:
            odd = alphabet.strangers(cell) if len(cell) < 10 * limits.WORD_LENGTH else []
            for symbol in odd:
                strangers.setdefault(symbol, f"'{word[:40]}', line {record.line}")
            if not odd:
                report.error(span, f"{table.place(record)}, the word '{word[:40]}': {error}")
    if strangers:
        listed = listing((f"{symbol} ({place})" for symbol, place in strangers.items()), "and", most=60)
        hint = f"add them to 'symbols {alphabet.column}', or leave that statement out to have them worked out"
        report.error(
            span, f"{table.name} has {alphabet.column} symbols that are not declared: {listed}", hint
        )
    return tuple(cells)


def _numbers(
    table: InputTable,
    words: tuple[str, ...],
    statement: tree.Corpus,
    variables: Mapping[str, Span],
    report: Report,
) -> dict[str, Floats]:
    """The frequencies, and the other columns that formulas use."""
    span = statement.path.span
    numbers = {FREQUENCY: np.ones(len(words), np.float32)}
    if FREQUENCY in variables and FREQUENCY not in table.columns and not statement.is_given:
        report.warn(
            span,
            "a formula uses frequency, but this corpus has no such column, so every word's is 1",
            f"head the column {listing(HEADINGS[FREQUENCY])}; the table has {listing(table.headings.values(), 'and')}",
        )
    for name in dict.fromkeys([FREQUENCY, *variables]):
        if name not in table.columns:
            if name != FREQUENCY:
                report.unknown(
                    variables[name], "parameter, or column of the corpus, called", name, table.columns
                )
            continue
        try:
            values = table.numbers(name)
        except NetcError as error:
            report.error(span, str(error))
            continue
        wanted, low = ("a number, 0 or more", 0.0) if name == FREQUENCY else ("a number", -1e30)
        for record, word, value in zip(table.records, words, values, strict=True):
            if value is None or not low <= value < 1e30:
                report.error(
                    span, f"{table.place(record)}, the word '{word[:40]}': its {name} must be {wanted}"
                )
        numbers[name] = floats(value if value and abs(value) < 1e30 else 0 for value in values)
    return numbers


def _labels(table: InputTable) -> list[str]:
    return [record.cells.get(SPLIT, "").casefold() for record in table.records]


def _with_own_splits(statement: tree.Corpus, table: InputTable) -> tree.Corpus:
    """A command's corpus is trained on its split `train`, if it has one, and its other splits are held out."""
    labels = dict.fromkeys(_labels(table))
    if statement.is_given and "train" in labels:
        others = tuple(statement.path._replace(text=label) for label in labels if label not in ("train", ""))
        return evolve(statement, training=(statement.path._replace(text="train"),), held_out=others)
    held_out = (name for name in statement.held_out if name.text != UNCODABLE or UNCODABLE in labels)
    return evolve(statement, held_out=tuple(held_out))


def _splits(statement: tree.Corpus, table: InputTable, set_of: Ints) -> tuple[tuple[str, ...], Ints]:
    """Those that the training set is made of, if there are several, and each row's."""
    labels = [label if number == 0 else None for label, number in zip(_labels(table), set_of, strict=True)]
    named = (name.text.casefold() for name in statement.training)
    splits = [label for label in dict.fromkeys([*named, *labels]) if label]
    if len(splits) < 2:
        return (), ints([])
    numbers: dict[str | None, int] = {split: number for number, split in enumerate(splits)}
    return tuple(splits), ints(numbers.get(label, NONE) for label in labels)


def _sets(
    statement: tree.Corpus, table: InputTable, words: tuple[str, ...], report: Report
) -> tuple[tuple[str, ...], Ints]:
    labels = _labels(table)
    named, present = [*statement.training, *statement.held_out], sorted(set(labels))
    distinct(report, "split", named)
    for name in named:
        if name.text.casefold() not in present:
            report.unknown(name.span, f"row in {statement.path.text} whose split is", name.text, present)
    if not named and len(present) > 1:
        title = "the corpus has a split column, and training on every row would spoil any test set in it"
        splits = [quoted(label) for label in present if label]
        usual = "train" if "train" in splits else splits[-1]
        hint = f'say which of {listing(splits, "and")} to use, as in: corpus "{statement.path.text}" {{ train on {usual} }}'
        report.error(statement.path.span, title, hint)
    sets = [TRAINING, *(name.text for name in statement.held_out)]
    numbers = {name.text.casefold(): 0 for name in statement.training}
    numbers |= {name.text.casefold(): number for number, name in enumerate(statement.held_out, 1)}
    set_of = ints(numbers.get(label, NONE if statement.training else 0) for label in labels)
    for earlier in statement.percents[:-1]:
        report.warn(earlier.span, "this has no effect, since a later share replaces it", "remove one of them")
    if statement.percents:
        # By a hash of the word, so that adding words moves no other word, and homographs stay together.
        percent = statement.percents[-1].literal
        drawn = np.array([int(digest(word.lower()), 16) / 16**16 * 100 for word in words]) < percent
        set_of[drawn & (set_of == 0)] = len(sets)
        sets.append("held_out")
    if not (set_of == 0).any():
        report.error(statement.path.span, "no words are left to train on")
    return tuple(sets), set_of


def _warn_of_stray_splits(statement: tree.Corpus, table: InputTable, report: Report) -> None:
    """A corpus may have splits that the model leaves alone, so only empty ones and likely slips are reported."""
    labels = _labels(table)
    counts, named = Counter(labels), [n.text.casefold() for n in (*statement.training, *statement.held_out)]
    fate = "neither trained nor held out" if statement.training else "trained on"
    for label, count in counts.items():
        meant = [name for name in named if counts[name] >= count and _is_slip(label, name)]
        if label not in named and (meant or (statement.training and not label)):
            what = f"the split '{label}'" if label else "no split"
            rows = f"1 row has {what}, and is" if count == 1 else f"{count:,} rows have {what}, and are"
            first = f"see {table.place(table.records[labels.index(label)])}"
            report.warn(
                statement.path.span,
                f"{rows} {fate}",
                f"{first}; did you mean {meant[0]}?" if meant else first,
            )


def _is_slip(label: str, name: str) -> bool:
    """Whether they differ by one edit; names such as a and b, or fold1 and fold2, do so on purpose."""
    from rapidfuzz.distance import OSA

    return len(name) > 3 and (label + name).isalpha() and OSA.distance(label, name) == 1


def _warn_of_leaks(
    statement: tree.Corpus, words: tuple[str, ...], sets: tuple[str, ...], set_of: Ints, report: Report
) -> None:
    trained = {words[row].lower() for row in np.flatnonzero(set_of == 0).tolist()}
    for number, name in enumerate(sets[1:], 1):
        held_out = (words[row].lower() for row in np.flatnonzero(set_of == number).tolist())
        if both := sorted(trained.intersection(held_out)):
            report.warn(
                statement.path.span,
                f"words of the held-out split '{name}' are also trained on: {listing(both, 'and')}",
                "keep each word in one split, or the held-out accuracy overstates generalisation",
            )
