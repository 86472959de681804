"""Checks a model's symbols, and reads its corpus with them."""

from collections import Counter
from collections.abc import Iterable

import numpy as np

from netc.base.diagnostics import Report
from netc.base.errors import NetcError, listing
from netc.base.files import digest
from netc.base.tables import InputTable
from netc.checking.names import by_name, distinct
from netc.ir.alphabet import Alphabet, Word
from netc.ir.arrays import NONE, Ints, floats, ints
from netc.ir.corpus import TRAINING, Corpus
from netc.syntax import tree
from netc.syntax.loader import is_shipped
from netc.syntax.parser import quoted
from netc.syntax.program import Program

# Other headings that users give these columns.
HEADINGS = {
    "spelling": ("spelling", "word", "orthography"),
    "pronunciation": ("pronunciation", "phonemes", "phonology", "transcription", "ipa", "pron"),
    "frequency": ("frequency", "freq", "count"),
    "split": ("split", "set"),
}


def check_symbols(program: Program, report: Report) -> dict[str, Alphabet]:
    alphabets = {}
    for column, statement in by_name(report, "symbols for", program.all(tree.Symbols)).items():
        rows = [row for row in statement.rows if isinstance(row, tree.Sounds)]
        stress = next((row for row in statement.rows if isinstance(row, tree.Stress)), tree.Stress((), False))
        names = [*(name for row in rows for name in row.names), *(mark for mark in stress.marks if mark.text)]
        declared = distinct(report, "symbol", names)
        for name in names:
            if name.text.split() != [name.text] or name.text.startswith("<"):
                report.error(name.span, "a symbol cannot hold a space, or start with <")
        if sum(not mark.text for mark in stress.marks) > 1:
            report.error(stress.marks[0].span, "the three stress marks must differ")
        vowels, consonants, marks = (
            tuple(
                dict.fromkeys(
                    n.text for row in rows if row.kind == kind for n in row.names if n.text in declared
                )
            )
            for kind in ("vowels", "consonants", "marks")
        )
        if not vowels and not consonants:
            report.error(statement.name.span, f"'{column}' has no vowels or consonants")
        alphabets[column] = Alphabet(
            column, vowels, consonants, marks, tuple(m.text for m in stress.marks), stress.before
        )
    return alphabets


def check_corpus(
    program: Program, alphabets: Iterable[Alphabet], report: Report, *, uses_frequency: bool
) -> Corpus | None:
    """The last corpus that is declared, so that a file can replace the one that it imports."""
    statements = program.all(tree.Corpus)
    if not statements:
        report.error(
            program.start, "this model has no corpus", 'name a table of words, as in: corpus "words.tsv"'
        )
        return None
    statement, errors = statements[-1], len(report.errors)
    columns = {alphabet.column: alphabet for alphabet in alphabets}
    required = {
        name: HEADINGS.get(name, ())
        for name in [*columns, *["split"] * bool(statement.training or statement.held_out)]
    }
    try:
        path = program.locate(statement.path, report)
        if path is None:
            return None
        table = program.loader.table(path, required, {n: h for n, h in HEADINGS.items() if n not in required})
        frequency = table.numbers("frequency") if "frequency" in table.columns else [1.0] * len(table.records)
    except NetcError as error:
        report.error(statement.path.span, str(error))
        return None
    naming = "spelling" if "spelling" in table.columns else next(iter(columns))
    cells: dict[str, list[str]] = {name: [] for name in columns}
    for record, count in zip(table.records, frequency, strict=True):
        try:
            for name, alphabet in columns.items():
                cells[name].append(" ".join(alphabet.read(record.cells[name])))
            if count is None or not 0 <= count < 1e30:
                raise NetcError("its frequency must be a number, 0 or more")
        except NetcError as error:
            report.error(
                statement.path.span, f"{table.place(record)}, the word '{record.cells[naming][:40]}': {error}"
            )
    words = tuple(record.cells[naming] for record in table.records)
    sets, set_of = _sets(statement, table, words, report)
    if len(report.errors) > errors:
        return None
    if "frequency" not in table.columns and uses_frequency:
        report.warn(
            statement.path.span,
            "a formula uses frequency, but this corpus has no such column, so every word's is 1",
            f"head the column {listing(HEADINGS['frequency'])}; the table has {listing(table.headings.values(), 'and')}",
        )
    if not is_shipped(path):
        report.tables.append(table.account({"in no split that the model uses": int((set_of == NONE).sum())}))
    _warn_of_stray_splits(statement, table, report)
    _warn_of_leaks(statement, words, sets, set_of, report)
    symbols = {name: tuple(column) for name, column in cells.items()}
    return Corpus(path.name, words, symbols, floats(count or 0 for count in frequency), sets, set_of)


def _sets(
    statement: tree.Corpus, table: InputTable, words: tuple[str, ...], report: Report
) -> tuple[tuple[str, ...], Ints]:
    labels = [record.cells.get("split", "").casefold() for record in table.records]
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
    labels = [record.cells.get("split", "").casefold() for record in table.records]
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


def check_mergers(program: Program, alphabet: Alphabet, report: Report) -> tuple[tuple[Word, Word], ...]:
    """The `score` statements that are written in the output's symbols. Imported ones may be for another output."""
    known = {*alphabet.vowels, *alphabet.consonants}
    mergers = []
    for statement in program.all(tree.Score):
        written = tuple(statement.written.text.split())
        scored = tuple(statement.scored.text.split())
        if written and known.issuperset(written + scored):
            mergers.append((written, scored))
        elif statement.written.span.file is program.start.file:
            hint = f"write the output's {alphabet.column} symbols, with spaces between them and no stress"
            report.warn(statement.written.span, "this has no effect, since no reading can match it", hint)
    return tuple(mergers)
