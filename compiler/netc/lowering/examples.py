"""The corpus of a network that steps with events: it gives the ports their units, and then becomes examples."""

from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from netc.base.diagnostics import Report
from netc.base.errors import NetcError, listing
from netc.base.tables import InputTable, Record, Records
from netc.checking.codings import report_lost_words
from netc.checking.corpus import UNCODABLE, check_corpus, corpus_table
from netc.checking.model import Model
from netc.data.corpora import NAMES, SPLIT, naming_column
from netc.data.edges import edges_of
from netc.data.lens import ExampleFile, is_example_file, read_lens
from netc.data.lens_patterns import lens_examples
from netc.data.table_patterns import columns_of, table_examples
from netc.ir.arrays import NONE
from netc.ir.corpus import FREQUENCY, Corpus
from netc.ir.network import Network
from netc.ir.ports import LayerPort
from netc.ir.slots import Slotted
from netc.ir.vectors import Columns, Tokens, Vectors
from netc.syntax import tree
from netc.syntax.loader import is_shipped


class Source(NamedTuple):
    """A corpus that has been read, and each declared port as that makes it."""

    corpus: Corpus
    ports: dict[LayerPort, LayerPort]
    file: InputTable | ExampleFile | None


def read_source(model: Model, ports: Mapping[LayerPort, tree.Name], report: Report) -> Source:
    """A network of counted units needs no corpus, since its weights can be imported."""
    statements = model.program.all(tree.Corpus)
    if not statements and not model.phases and not any(map(columns_of, ports)):
        return Source(Corpus(), {port: port for port in ports}, None)
    if statements and is_example_file(statements[-1].path.text):
        return _of_lens(model, statements[-1], ports, report)
    for port, at in ports.items():
        if not columns_of(port) and statements:
            hint = "take them from the table, as in: columns(first to last)"
            report.error(at.span, "counted units get their patterns from an example file (.ex)", hint)
    variables = model.parameters.columns
    needed = dict.fromkeys(column for port in ports for column in columns_of(port))
    table = corpus_table(model.program, needed, report, variables)
    report.stop_on_errors()
    assert table
    slotted = {port: at for port, at in ports.items() if isinstance(port, Slotted)}
    sentences = [port.column for port in ports if isinstance(port, Tokens)]
    alphabets = (port.alphabet for port in slotted)
    corpus = check_corpus(statements[-1], table, alphabets, variables, report, [*NAMES, *sentences])
    report.stop_on_errors()
    assert corpus
    corpus = _without_uncodable(corpus, slotted, statements[-1], report)
    fitted = {port: _fitted(port, corpus, table, at, report) for port, at in ports.items()}
    report.stop_on_errors()
    of_columns = {own: at for port, at in ports.items() if isinstance(own := fitted[port], Columns)}
    _account_for_columns(of_columns, table, report)
    taken = {
        naming_column(table, NAMES),
        SPLIT,
        *(column for port in fitted.values() for column in columns_of(port)),
    }
    others = {column: tuple(table.texts(column)) for column in table.columns if column not in taken}
    return Source(replace(corpus, others=others), fitted, table)


def _account_for_columns(ports: Mapping[Columns, tree.Name], table: InputTable, report: Report) -> None:
    """A run of columns takes in whatever stands between its ends."""
    for port, at in ports.items():
        if len(port.units) > len(port.spans) and not is_shipped(Path(table.name)):
            report.tables.append(
                f"{at.text} has {len(port.units)} columns: {listing(port.units, 'and', most=20)}"
            )
        for other in ports if port.role == "input" else ():
            if (
                other.role == "output"
                and other.units != port.units
                and (both := [u for u in port.units if u in other.units])
            ):
                report.warn(
                    at.span,
                    f"this input has columns that are targets of '{ports[other].text}': {listing(both, 'and')}",
                )


def _of_lens(
    model: Model, statement: tree.Corpus, ports: Mapping[LayerPort, tree.Name], report: Report
) -> Source:
    """Its examples are no words, so slots keep only their units."""
    fitted: dict[LayerPort, LayerPort] = {}
    for port, at in ports.items():
        fitted[port] = Vectors(port.role, port.fitted([()]).units) if isinstance(port, Slotted) else port
        if not fitted[port].units:
            report.error(
                at.span, "an example file has no columns or tokens", "count the units, as in: units(100)"
            )
    path = model.program.locate(statement.path, report)
    report.stop_on_errors()
    assert path
    try:
        file = read_lens(path)
    except NetcError as error:
        report.error(statement.path.span, str(error))
        report.stop_on_errors()
    name = NAMES[0]
    records = [Record(0, {name: each.name, FREQUENCY: repr(each.frequency)}) for each in file.examples]
    table = InputTable(
        file.name,
        ",",
        0,
        {name: name, FREQUENCY: FREQUENCY},
        Records.of(records, (name, FREQUENCY)),
        Counter(),
        [name],
    )
    quiet = Report(report.errors, report.warnings)
    corpus = check_corpus(statement, table, (), model.parameters.columns, quiet, NAMES)
    report.stop_on_errors()
    assert corpus
    report.tables.append(file.account())
    return Source(replace(corpus, others={FREQUENCY: tuple(table.texts(FREQUENCY))}), fitted, file)


def _without_uncodable(
    corpus: Corpus, ports: Mapping[Slotted, tree.Name], statement: tree.Corpus, report: Report
) -> Corpus:
    """A training word that does not fit its slots is an error, unless such words are held out."""
    holds_out = UNCODABLE in (name.text for name in statement.held_out) and UNCODABLE not in corpus.sets
    rows = corpus.rows()
    lost: set[int] = set()
    for port, at in ports.items():
        words = corpus.symbols(port.alphabet.column, rows)
        faults = {row: fault for row, word in zip(rows, words, strict=True) if (fault := port.fault(word))}
        lost.update(faults)
        if faults and not holds_out:
            listed = listing(
                (f"{corpus.words[row]} ({fault})" for row, fault in faults.items()), "and", most=3
            )
            hint = f"give it more slots, or add to the corpus: {{ hold out {UNCODABLE} }}"
            report.error(at.span, f"{len(faults):,} of the training words do not fit: {listed}", hint)
        if holds_out and port.role == "output":
            decoded = port.fitted(words).round_trip(words)
            lost.update(row for row, a, b in zip(rows, words, decoded, strict=True) if port.spoken(a) != b)
    if holds_out and len(lost) == len(rows):
        report.error(statement.path.span, "no words are left to train on, since none fits the slots")
    report.stop_on_errors()
    if not lost:
        return corpus
    is_lost = np.isin(np.arange(len(corpus.words)), list(lost))
    split_of = np.where(is_lost, np.int32(NONE), corpus.split_of) if corpus.splits else corpus.split_of
    set_of = np.where(is_lost, np.int32(len(corpus.sets)), corpus.set_of)
    return replace(corpus, sets=(*corpus.sets, UNCODABLE), set_of=set_of, split_of=split_of)


def _fitted(port: LayerPort, corpus: Corpus, table: InputTable, at: tree.Name, report: Report) -> LayerPort:
    if isinstance(port, Slotted):
        fitted = port.fitted(corpus.symbols(port.alphabet.column, corpus.rows()))
        report_lost_words(fitted, corpus, at.span, report)
        return fitted
    if isinstance(port, Tokens) and not port.features:
        tokens = {token for cell in table.texts(port.column) for token in cell.split()}
        return replace(port, units=tuple(sorted(tokens)))
    if isinstance(port, Columns):
        units: list[str] = []
        for first, last in port.spans:
            start, end = table.columns.index(first), table.columns.index(last)
            if end < start:
                report.error(at.span, f"in {table.name}, '{first}' comes after '{last}'")
            units += table.columns[start : end + 1]
        if twice := [unit for unit, count in Counter(units).items() if count > 1]:
            report.error(at.span, f"this has the column '{twice[0]}' twice")
        return replace(port, units=tuple(units))
    return port


def with_examples(network: Network, model: Model, source: Source, report: Report) -> Network:
    if source.file is None:
        return network
    corpus, edges = network.corpus, edges_of(network)
    span = model.program.all(tree.Corpus)[-1].path.span
    try:
        if isinstance(source.file, ExampleFile):
            examples, warnings = lens_examples(source.file, edges)
            for warning in warnings:
                report.warn(span, warning)
        else:
            rows = list(range(len(corpus.words)))
            words = {column: corpus.symbols(column, rows) for column in corpus.columns}
            examples = table_examples(source.file, edges, words)
    except NetcError as error:
        report.error(span, str(error))
        return network
    return replace(network, corpus=replace(corpus, examples=examples))
