"""Sets of examples to score a network on: those of its corpus, or those of a file."""

import os
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

from attrs import Factory, frozen

from netc.base.errors import NetcError, UsageError
from netc.base.files import PathLike
from netc.base.notices import log
from netc.base.tables import InputTable, Record
from netc.data.corpora import NAMES, SPLIT, naming_column, read_corpus
from netc.data.edges import Edge, edges_of
from netc.data.lens import is_example_file, read_lens
from netc.data.lens_patterns import lens_examples
from netc.data.table_patterns import columns_of, table_examples
from netc.ir.alphabet import Alphabet, Word
from netc.ir.coding import Coding
from netc.ir.corpus import FREQUENCY
from netc.ir.examples import Examples
from netc.ir.network import Network
from netc.ir.slots import Slotted
from netc.ir.vectors import Tokens
from netrun.engine.unrolling import read_ports

_MOST_READINGS = 100  # that count for one input

Cells = Mapping[str, Word]  # a row's symbols, by column


@frozen(eq=False)
class ExampleSet:
    """Each list has an entry for each of its examples."""

    name: str
    names: list[str]
    labels: list[str]  # the split that each is in, or else the set's name
    cells: Sequence[Cells]  # empty for one that is no word
    accepted: dict[
        str, list[list[Word]]
    ]  # by an output's column: every word that is listed for the same input
    examples: Examples | None = None  # in a network that steps with events
    rows: Sequence[int] = ()  # among those
    problems: dict[int, str] = Factory(dict)  # why a word cannot be read
    carried: Sequence[Mapping[str, str]] = ()  # the other columns of a table


def _input_columns(network: Network) -> list[str]:
    """Those of the words that decide what an output should be; none, if anything but words has a part in that."""
    ports = [network.layer_ports[port] for port in read_ports(network)]
    codings = [port for port in ports if isinstance(port, Coding)]
    return list(dict.fromkeys(coding.alphabet.column for coding in codings)) if codings == ports else []


def _output_alphabets(network: Network) -> dict[str, Alphabet]:
    codings = (
        network.codings
        if network.layout.events
        else [network.codings[network.groups[network.task.reading].port]]
    )
    return {coding.alphabet.column: coding.alphabet for coding in codings if coding.role == "output"}


def _alike(network: Network, cells: Sequence[Cells]) -> list[list[int]]:
    """For each row: all that have its input."""
    columns = _input_columns(network)
    rows = defaultdict(list)
    keys = [
        tuple(map(own.get, columns)) if columns and columns[0] in own else row
        for row, own in enumerate(cells)
    ]
    for row, key in enumerate(keys):
        rows[key].append(row)
    return [rows[key] for key in keys]


def _accepted(
    network: Network, cells: Sequence[Cells], alike: Sequence[list[int]], rows: Sequence[int]
) -> dict[str, list[list[Word]]]:
    """A row's own word comes first."""
    return {
        column: [
            list(dict.fromkeys(cells[other][column] for other in [row, *alike[row][:_MOST_READINGS]]))
            for row in rows
        ]
        for column in _output_alphabets(network)
        if cells and column in cells[0]
    }


def _once_each(network: Network, rows: Sequence[int], alike: Sequence[list[int]]) -> list[int]:
    """A network of words alone reads each once. Examples can differ in their other patterns and their context."""
    if network.layout.events:
        return list(rows)
    return sorted({alike[row][0]: row for row in reversed(rows)}.values())


def own_sets(network: Network) -> list[ExampleSet]:
    corpus = network.corpus
    if not corpus.words:
        raise NetcError(f"{network.name} has no corpus, so it needs a file of examples")
    everything = list(range(len(corpus.words)))
    words = {column: corpus.symbols(column, everything) for column in corpus.columns}
    cells = [{column: own[row] for column, own in words.items()} for row in everything]
    alike = _alike(network, cells)
    sets = []
    for name in filter(corpus.rows, corpus.sets):
        rows = _once_each(network, corpus.rows(name), alike)
        names, labels = [corpus.words[row] for row in rows], list(map(corpus.label, rows))
        accepted = _accepted(network, cells, alike, rows)
        own = [cells[row] for row in rows]
        others = [{column: texts[row] for column, texts in corpus.others.items()} for row in rows]
        sets.append(ExampleSet(name, names, labels, own, accepted, corpus.examples, rows, carried=others))
    return sets


def read_sets(network: Network, paths: PathLike | Sequence[PathLike]) -> list[ExampleSet]:
    return [read_set(network, path) for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)]


def read_set(network: Network, path: PathLike) -> ExampleSet:
    if not isinstance(path, str | os.PathLike):
        raise UsageError("examples are given as the name of a file")
    name = Path(path).name.partition(".")[0]
    if not is_example_file(path):
        return _of_table(network, name, path)
    if not network.layout.events:
        raise NetcError(f"{path}: gives patterns of units, and {network.name} takes words; give it a table")
    file = read_lens(path)
    examples, warnings = lens_examples(file, edges_of(network))
    log.info(file.account())
    for warning in warnings:
        log.warning(warning)
    count = len(examples)
    names = [example.name for example in file.examples]
    others = [{FREQUENCY: repr(example.frequency)} for example in file.examples]
    return ExampleSet(name, names, [name] * count, [{}] * count, {}, examples, range(count), carried=others)


def _of_table(network: Network, name: str, path: PathLike) -> ExampleSet:
    edges = edges_of(network)
    for edge in edges:
        if not columns_of(edge.port):
            raise NetcError(
                f"{path}: '{edge.name}' has counted units, so its examples come in a file of Lens (.ex)"
            )
    inputs = [column for edge in edges if not edge.is_output for column in columns_of(edge.port)]
    inputs = inputs if edges else _input_columns(network)
    outputs = [*_output_alphabets(network), *(column for edge in edges for column in columns_of(edge.port))]
    table = read_corpus(path, dict.fromkeys(inputs), outputs)
    problems: dict[int, str] = {}
    cells = [
        _cells(network, table, record, inputs, row, problems) for row, record in enumerate(table.records)
    ]
    examples = None
    if edges:
        words = {
            column: [() if row in problems else own[column] for row, own in enumerate(cells)]
            for column in cells[0]
        }
        examples = table_examples(table, [edge for edge in edges if _has_columns(table, edge)], words)
    alike = _alike(network, cells)
    rows = _once_each(network, range(len(cells)), alike)
    table.announce(how=f"{len(rows):,} distinct words" if len(rows) < len(cells) else "")
    records = [table.records[row] for row in rows]
    naming = naming_column(
        table, [*NAMES, *cells[0], *(e.port.column for e in edges if isinstance(e.port, Tokens))]
    )
    return ExampleSet(
        name,
        [record.cells[naming] if naming else str(row + 1) for row, record in zip(rows, records, strict=True)],
        [record.cells.get(SPLIT) or name for record in records],
        [cells[row] for row in rows],
        _accepted(network, cells, alike, rows),
        examples,
        rows,
        {place: problems[row] for place, row in enumerate(rows) if row in problems},
        [table.others(record, {*inputs, *outputs, SPLIT, naming or ""}) for record in records],
    )


def _has_columns(table: InputTable, edge: Edge) -> bool:
    """An output may go without targets, but not with some of them."""
    lacking = [column for column in columns_of(edge.port) if column not in table.columns]
    if 0 < len(lacking) < len(columns_of(edge.port)):
        raise NetcError(f"{table.name}: has some columns of '{edge.name}', but none headed '{lacking[0]}'")
    return not lacking


def _cells(
    network: Network,
    table: InputTable,
    record: Record,
    inputs: Sequence[str],
    row: int,
    problems: dict[int, str],
) -> Cells:
    """A target with a sound that the network lacks is kept as it is written, and so can never be matched."""
    cells = {}
    for coding in network.codings:
        column = coding.alphabet.column
        if column not in table.columns:
            continue
        text = record.cells[column]
        try:
            cells[column] = coding.alphabet.read(text)
            if (
                isinstance(coding, Slotted)
                and coding.role == "input"
                and (fault := coding.fault(cells[column]))
            ):
                problems[row] = f"'{text}' does not fit: {fault}"
        except NetcError as error:
            if not text:
                raise table.fault(record, column, "is empty") from None
            cells[column] = tuple(text.split())
            if column in inputs or isinstance(coding, Slotted):
                problems[row] = str(error)
    return cells
