"""Nodes and links that the modeller declares one by one."""

from collections import defaultdict

from netc.base.errors import nearest
from netc.checking.settings import LEVELS
from netc.checking.words import familiarities
from netc.ir.arrays import NONE
from netc.ir.circuit import Reach
from netc.ir.parameters import Range
from netc.lowering.graph import Graph, level_of
from netc.syntax import tree

_COPIES = Range(1, 100_000, whole=True)
_REACH = {None: Reach.ALWAYS, "if active": Reach.IF_ACTIVE, "on selection": Reach.ON_SELECTION}


def add_nodes(graph: Graph) -> None:
    declared = graph.model.pools
    frequencies: dict[str, dict[int, tree.Formula | None]] = defaultdict(dict)
    for statement in graph.model.program.all(tree.Nodes):
        pool = statement.pool.text
        if pool not in declared and not (pool in graph.pools and level_of(pool) in declared):
            known = [*declared, *(name for name in graph.pools if level_of(name) in declared)]
            graph.report.unknown(statement.pool.span, "pool", pool, known)
            continue
        for new in statement.nodes:
            name, copies = new.name, new.copies.literal if new.copies else 1
            if new.copies and (fault := _COPIES.fault(copies)):
                graph.report.error(new.copies.span, f"the number of nodes {fault}")
                continue
            if name.text in graph.pools.get(pool, {}) or f"{pool}.{name.text}" in graph.groups:
                graph.report.error(name.span, f"the pool '{pool}' already has a node '{name.text}'")
            names = (
                [f"{name.text}.{number + 1}" for number in range(int(copies))] if new.copies else [name.text]
            )
            nodes = graph.groups[f"{pool}.{name.text}"] = [graph.node(pool, text) for text in names]
            graph.watched |= dict.fromkeys(nodes, name.span)
            frequencies[pool] |= dict.fromkeys(nodes, new.frequency)
            graph.check_size(name.span)
    for given in frequencies.values():
        graph.familiarity |= zip(given, familiarities(list(given.values()), graph.report), strict=True)
    for pool, settings in declared.items():
        if settings.name and pool not in LEVELS and pool not in graph.pools:
            hint = f"add some, as in: node a, b in {pool}"
            if near := nearest(pool, list(LEVELS), cutoff=0.7):
                hint = f"did you mean {near[0]}?"
            graph.report.warn(settings.name.span, f"the pool '{pool}' has no nodes", hint)


def add_links(graph: Graph) -> None:
    for link in graph.model.program.all(tree.Link):
        senders = [item for name in link.senders for item in graph.find(name)]
        receivers = [item for name in link.receivers for item in graph.find(name)]
        gates = graph.find(link.gate) if link.gate else [NONE]
        if link.gate and gates and (len(gates) > 1 or not isinstance(gates[0], int)):
            graph.report.error(link.gate.span, f"'while' takes one node, and '{link.gate.text}' is a pool")
        if link.back and link.arrow.text == "->":
            graph.report.error(link.arrow.span, "a one-way link has no weight back", "write <-> for two ways")
        gate = gates[0] if gates and isinstance(gates[0], int) else NONE
        _connect(graph, link, senders, receivers, link.weight, gate)
        if link.arrow.text == "<->":
            _connect(graph, link, receivers, senders, link.back or link.weight, gate)


def _connect(
    graph: Graph,
    link: tree.Link,
    senders: list[int | str],
    receivers: list[int | str],
    weight: tree.Formula,
    gate: int,
) -> None:
    reach, parameter = _REACH[link.timing], graph.parameters.index_of(weight)
    sources = graph.members(senders)
    if reach == Reach.ALWAYS:  # one link can reach a whole pool
        targets = [item if isinstance(item, int) else graph.whole(item) for item in receivers]
    else:
        targets = graph.members(receivers)
    for item in receivers:
        if level_of(graph.labels[item] if isinstance(item, int) else item) in ("controls", "constant"):
            graph.report.error(
                link.arrow.span, "only its chain can activate a control node", "link to a valve instead"
            )
    graph.check_size(link.arrow.span, more_links=len(sources) * len(targets))
    for sender in sources:
        for receiver in targets:
            graph.link(sender, receiver, parameter, gate=gate, reach=reach)
