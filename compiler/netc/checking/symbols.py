"""Checks a model's symbols, or works them out from its corpus."""

from collections.abc import Collection

from netc.base.diagnostics import Report
from netc.checking.corpus import corpus_table
from netc.checking.names import distinct, restated
from netc.data.lens import is_example_file
from netc.data.symbols import described, found_symbols
from netc.ir.alphabet import Alphabet, Word
from netc.syntax import tree
from netc.syntax.program import Program


def check_symbols(program: Program, coded: Collection[str], report: Report) -> dict[str, Alphabet]:
    """`coded` are the columns that need symbols. Those declared give way if a command's corpus has others."""
    alphabets = _declared(program, report)
    corpora = program.all(tree.Corpus)
    if not corpora or is_example_file(corpora[-1].path.text):
        return alphabets
    is_given = corpora[-1].is_given
    doubtful = [column for column in coded if is_given or column not in alphabets]
    # Where some symbols are declared, a column that has none is more likely misspelt, and its layer says so.
    own = Report() if alphabets and not is_given else report
    table = corpus_table(program, coded, own) if doubtful else None
    if doubtful and not table and own is report:
        report.stop_on_errors()
    for column in doubtful if table else ():
        assert table
        cells = table.texts(column)
        if column not in alphabets or any(map(alphabets[column].strangers, cells)):
            alphabets[column] = found_symbols(column, cells)
        report.tables.append(described(alphabets[column]))
    return alphabets


def _declared(program: Program, report: Report) -> dict[str, Alphabet]:
    alphabets = {}
    for column, statement in restated(report, "symbols for", program.all(tree.Symbols)).items():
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
