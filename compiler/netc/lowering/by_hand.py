"""Nodes and links that the modeller declares: one by one, or from a table."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import filterfalse

from netc.base.errors import nearest, suggest
from netc.checking.settings import LEVELS, level_of
from netc.checking.tables import SourceTable
from netc.checking.words import familiarities, frequency_in
from netc.ir.arrays import NONE
from netc.ir.groups import Role
from netc.ir.parameters import Range
from netc.ir.projections import Timing
from netc.lowering.graph import Graph
from netc.lowering.readings import ReadPools
from netc.syntax import tree

_COPIES = Range(1, 100_000, whole=True)
_TIMINGS = {None: Timing.PREVIOUS, "if active": Timing.IF_ACTIVE, "on selection": Timing.ON_SELECTION}
_COLUMNS = ("sender", "receiver", "weight")  # of a table of links, unless the statement names others

_End = int | str  # a node, or a whole pool
# Senders, receivers, and what their weight is multiplied by.
_Row = tuple[Sequence[_End], Sequence[_End], float]


def add_nodes(graph: Graph) -> None:
    declared = graph.model.pools
    frequencies: dict[str, dict[int, float]] = defaultdict(dict)
    for statement in graph.model.program.statements:
        if not isinstance(statement, tree.Nodes | tree.TableNodes):
            continue
        pool = statement.pool.text
        if pool not in declared and not (pool in graph.pools and level_of(pool) in declared):
            known = [*declared, *(name for name in graph.pools if level_of(name) in declared)]
            graph.report.unknown(statement.pool.span, "pool", pool, known)
        elif isinstance(statement, tree.Nodes):
            frequencies[pool] |= _add_listed(graph, statement)
        elif table := _table(graph, statement.table):
            frequencies[pool] |= _add_rows(graph, statement, table)
    for given in frequencies.values():
        graph.frequency |= given
        graph.familiarity |= zip(given, familiarities(list(given.values())), strict=True)
    for pool, settings in declared.items():
        if settings.name and settings.level is None and pool not in graph.pools:
            hint = f"add some, as in: node a, b in {pool}"
            if near := nearest(pool, list(LEVELS), cutoff=0.7):
                hint = f"did you mean {near[0]}?"
            graph.report.warn(settings.name.span, f"the pool '{pool}' has no nodes", hint)


def _add_listed(graph: Graph, statement: tree.Nodes) -> dict[int, float]:
    pool = statement.pool.text
    frequencies: dict[int, float] = {}
    for new in statement.nodes:
        name, copies = new.name, new.copies.literal if new.copies else 1
        if new.copies and (fault := _COPIES.fault(copies)):
            graph.report.error(new.copies.span, f"the number of nodes {fault}")
            continue
        if name.text in graph.pools.get(pool, {}) or f"{pool}.{name.text}" in graph.copies:
            graph.report.error(name.span, f"the pool '{pool}' already has a node '{name.text}'")
        labels = [f"{name.text}.{number + 1}" for number in range(int(copies))] if new.copies else [name.text]
        nodes = graph.copies[f"{pool}.{name.text}"] = [graph.node(pool, label) for label in labels]
        graph.watched |= dict.fromkeys(nodes, name.span)
        frequencies |= dict.fromkeys(nodes, frequency_in(new.frequency, graph.report))
        graph.check_size(name.span)
    return frequencies


def _add_rows(graph: Graph, statement: tree.TableNodes, table: SourceTable) -> dict[int, float]:
    """A node for each name in a column. The frequencies of a name's rows add up."""
    cells = table.labels(statement.column)
    counts = table.numbers(statement.frequency, Range(0)) if statement.frequency else []
    frequencies: dict[int, float] = defaultdict(float)
    for cell, count in zip(cells, counts or [0.0] * len(cells), strict=False):
        for label in cell:
            frequencies[graph.node(statement.pool.text, label)] += count
    graph.check_size(statement.column.span)
    return frequencies


def _table(graph: Graph, name: tree.Name) -> SourceTable | None:
    declared = [table.name.text for table in graph.model.program.all(tree.Table)]
    if name.text not in declared:
        hint = f'declare it, as in: table {name.text} = "{name.text}.csv"'
        graph.report.unknown(name.span, "table", name.text, declared, hint)
    return graph.model.tables.get(name.text)


def add_links(graph: Graph, read: ReadPools) -> None:
    for link in filterfalse(read.is_from_word_nodes, graph.model.program.all(tree.Link)):
        senders = [item for name in link.senders for item in graph.find(name)]
        receivers = [item for name in link.receivers for item in graph.find(name)]
        gates = graph.find(link.gate) if link.gate else [NONE]
        if link.gate and gates and (len(gates) > 1 or not isinstance(gates[0], int)):
            graph.report.error(link.gate.span, f"'while' takes one node, and '{link.gate.text}' is a pool")
        if link.back and link.arrow.text == "->":
            graph.report.error(link.arrow.span, "a one-way link has no weight back", "write <-> for two ways")
        gate = gates[0] if gates and isinstance(gates[0], int) else NONE
        rows: list[_Row] = [(senders, receivers, 1.0)]
        if read.is_by_corpus(link):
            rows = [([word], sounds, 1.0) for word, sounds in read.pronunciations(link, senders, receivers)]
        elif link.rows:
            rows = _rows(graph, link, link.rows, senders, receivers)
        forth = _Connector(graph, link, link.weight, gate)
        forth.note(senders, receivers)
        for these, those, factor in rows:
            forth.connect(these, those, factor)
        if link.arrow.text == "<->":
            back = _Connector(graph, link, link.back or link.weight, gate)
            back.note(receivers, senders)
            for these, those, factor in rows:
                back.connect(those, these, factor)


def _rows(
    graph: Graph, link: tree.Link, rows: tree.LinkRows, senders: list[_End], receivers: list[_End]
) -> list[_Row]:
    """The nodes that each row of a table joins, and what its weight is multiplied by."""
    table = _table(graph, rows.table)
    if table is None or not senders or not receivers:
        return []
    columns = list(rows.columns) or [
        rows.table._replace(text=name) for name in _COLUMNS[: 2 + table.has(_COLUMNS[2])]
    ]
    pools = [end for end in (*senders, *receivers) if isinstance(end, str)]
    if len(pools) != 2 or len(senders) + len(receivers) != 2 or len(columns) not in (2, 3):
        hint = "write it as in: link POOL -> POOL with TABLE (SENDERS, RECEIVERS) weight 1"
        graph.report.error(
            link.arrow.span, "a table links the nodes of two pools, by two or three columns", hint
        )
        return []
    these, those = (
        _column_nodes(graph, table, column, pool) for column, pool in zip(columns, pools, strict=False)
    )
    factors = table.numbers(columns[2]) if columns[2:] else [1.0] * len(these)
    return list(zip(these, those, factors, strict=False))


def _column_nodes(graph: Graph, table: SourceTable, column: tree.Name, pool: str) -> list[list[_End]]:
    members = graph.pools[pool]
    rows: list[list[_End]] = []
    for row, cell in enumerate(table.labels(column)):
        if unknown := [label for label in cell if label not in members]:
            title = f"{table.place(row)}: the pool '{pool}' has no node '{unknown[0]}'"
            graph.report.error(column.span, title, suggest(unknown[0], members))
            return []
        rows.append([members[label] for label in cell])
    return rows


class _Connector:
    """Makes one statement's links in one direction."""

    def __init__(self, graph: Graph, link: tree.Link, weight: tree.Formula, gate: int) -> None:
        self._graph = graph
        self._span = link.arrow.span
        self._timing = _TIMINGS[link.timing]
        self._parameter = graph.parameters.index_of(weight)
        self._gate = gate

    def note(self, senders: list[_End], receivers: list[_End]) -> None:
        graph = self._graph
        if any(graph.role_of(receiver) in (Role.CONTROL, Role.CONSTANT) for receiver in receivers):
            graph.report.error(
                self._span, "only its chain can activate a control node", "link to a valve instead"
            )
        for sender in {graph.pool_of(end) for end in senders}:
            for receiver in {graph.pool_of(end) for end in receivers}:
                graph.link_spans.setdefault((sender, receiver), self._span)

    def connect(self, senders: Sequence[_End], receivers: Sequence[_End], factor: float) -> None:
        graph = self._graph
        sources = graph.members(senders)
        if self._timing == Timing.PREVIOUS:  # one link can reach a whole pool
            targets = [end if isinstance(end, int) else graph.whole(end) for end in receivers]
        else:
            targets = graph.members(receivers)
        graph.check_size(self._span, more_links=len(sources) * len(targets))
        for sender in sources:
            for receiver in targets:
                graph.link(sender, receiver, self._parameter, factor, self._gate, self._timing)
