"""Makes an example of each row of a table."""

from collections.abc import Mapping, Sequence

import numpy as np

from netc.base import limits
from netc.base.errors import NetcError, unknown
from netc.base.tables import InputTable
from netc.data.edges import Edge
from netc.ir.alphabet import Word
from netc.ir.arrays import NONE, Floats, Ints, ints
from netc.ir.coding import Coding
from netc.ir.examples import Examples, Shown, plain_examples
from netc.ir.ports import LayerPort
from netc.ir.slots import Slotted
from netc.ir.vectors import Columns, Tokens


def columns_of(port: LayerPort) -> tuple[str, ...]:
    """Those that a port takes its patterns from."""
    if isinstance(port, Coding):
        return (port.alphabet.column,)
    if isinstance(port, Tokens):
        return (port.column,)
    if isinstance(port, Columns):
        return port.units or tuple(end for span in port.spans for end in span)
    return ()


def table_examples(table: InputTable, edges: Sequence[Edge], words: Mapping[str, Sequence[Word]]) -> Examples:
    """`words` are the symbols of the columns that are coded in slots.

    A row has an event for each of its tokens, or else one. Any other input lasts through them, and any other target
    comes with the last.
    """
    counts = _event_counts(table, [edge.port for edge in edges if isinstance(edge.port, Tokens)])
    lasts = np.cumsum(counts) - 1
    inputs, targets = {}, {}
    for edge in edges:
        if isinstance(edge.port, Tokens):
            shown = _of_tokens(table, edge.port, lasts)
        else:
            patterns = _of_rows(table, edge, words)
            shown = Shown(patterns, np.repeat(ints(range(len(counts))), counts))
        if edge.is_output and (fault := edge.fault(shown.patterns)):
            raise NetcError(f"{_first_fault(table, edge, shown, counts)}: {fault}")
        inputs[edge.name] = shown  # an output's is used by a task that clamps it
        if edge.is_output and not isinstance(edge.port, Tokens):
            is_last = np.isin(np.arange(len(shown.of_event)), lasts)
            shown = Shown(shown.patterns, np.where(is_last, shown.of_event, np.int32(NONE)))
        if edge.is_output:
            targets[edge.name] = shown
    return plain_examples(counts, inputs, targets)


def _first_fault(table: InputTable, edge: Edge, shown: Shown, counts: Sequence[int]) -> str:
    rows = np.repeat(np.arange(len(counts)), counts)
    events = (event for event, number in enumerate(shown.of_event) if edge.fault(shown.patterns[number]))
    return table.place(table.records[rows[next(events, 0)]])


def _event_counts(table: InputTable, ports: Sequence[Tokens]) -> list[int]:
    counts = []
    for record in table.records:
        lengths = {port.column: len(record.cells[port.column].split()) for port in ports}
        count = max(lengths.values(), default=1)
        for column, length in lengths.items():
            if not length or length < count:
                problem = (
                    f"has {length} tokens, and another column has {count}" if length else "has no tokens"
                )
                raise table.fault(record, column, problem)
            if length > limits.STEPS:
                raise table.fault(record, column, f"has more than the limit of {limits.STEPS:,} tokens")
        counts.append(count)
    if sum(counts) > limits.EVENTS:
        raise NetcError(f"{table.name}: has more than the limit of {limits.EVENTS:,} events")
    return counts


def _of_tokens(table: InputTable, port: Tokens, lasts: Ints) -> Shown:
    numbers = []
    for record in table.records:
        for token in record.cells[port.column].split():
            if token not in port.known:
                raise NetcError(f"{table.place(record)}: {unknown('token', token, port.known)}")
            numbers.append(port.known[token])
    used, of_event = np.unique(numbers, return_inverse=True)
    if len(used) * len(port.units) > limits.PATTERN_CELLS:
        raise NetcError(f"{table.name}: has too many kinds of token for a unit each; give them features")
    if port.ahead:
        of_event = np.roll(of_event, -1)
        of_event[lasts] = NONE
    return Shown(port.patterns(used.tolist()), of_event.astype(np.int32))


def _of_rows(table: InputTable, edge: Edge, words: Mapping[str, Sequence[Word]]) -> Floats:
    if len(table.records) * edge.size > limits.PATTERN_CELLS:
        raise NetcError(
            f"{table.name}: has more than the limit of {limits.PATTERN_CELLS:,} values for a layer"
        )
    if isinstance(edge.port, Slotted):
        return edge.port.vectors(words[edge.port.alphabet.column])
    if not isinstance(edge.port, Columns):
        raise NetcError(
            f"{table.name}: '{edge.name}' has counted units, so its examples come in a file of Lens"
        )
    columns = []
    for column in edge.port.units:
        numbers = np.array(table.numbers(column), np.float64)
        is_lacking = np.isnan(numbers) & (not edge.is_output)
        for row in np.flatnonzero(is_lacking | (abs(numbers) > limits.MAGNITUDE))[:1]:
            problem = "is no number, and only a target can be left out" if is_lacking[row] else "is too large"
            raise table.fault(table.records[row], column, problem)
        columns.append(numbers)
    return np.stack(columns, axis=1).astype(np.float32)
