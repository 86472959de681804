"""Warnings of settings, links and trials that turn out to have no effect on the finished pools.

An imported file may serve other models too, so only the main source is looked at.
"""

from collections.abc import Collection, Iterable

from netc.base.diagnostics import Span
from netc.checking.settings import level_of
from netc.ir.network import Network
from netc.ir.stages import Kind
from netc.lowering.chains import own_area
from netc.lowering.graph import Graph
from netc.syntax import tree


def warn_of_idle_declarations(graph: Graph, network: Network) -> None:
    program = graph.model.program
    selecting = {network.groups[area.group].name for state in network.ticks.states for area in state.areas}
    for statement in program.statements:
        if program.spans[id(statement)].file is not program.start.file:
            continue
        match statement:
            case tree.Pool():
                _pool(graph, statement, selecting)
            case tree.Run():
                _run(graph, network, statement)
            case tree.Link(timing="on selection"):
                _on_selection(graph, statement, selecting)
            case tree.Prime(parts=()):
                _warn(
                    graph, statement.name.span, "the prime has no inputs", "add one, as in: drive NODE at 0.5"
                )
            case tree.Phrase() if not network.ticks.phrasing:
                _warn(graph, program.spans[id(statement)], "the model has no stems")
            case tree.Target():
                _responses(graph, network, statement)
    _criteria(graph)


def _warn(graph: Graph, span: Span, reason: str, hint: str = "remove it") -> None:
    graph.report.warn(span, f"this has no effect, since {reason}", hint)


def _pool(graph: Graph, statement: tree.Pool, selecting: Collection[str]) -> None:
    level = statement.name.text
    pools = [pool for pool in graph.pools if level_of(pool) == level]
    own = graph.model.pools[level].level
    if not pools:
        if own is not None:  # any other is reported as having no nodes
            _warn(graph, statement.name.span, f"the model has no {level}")
        return
    for name in (setting.name for setting in statement.settings):
        if name.text == "jolt" and not any(pool in selecting for pool in pools):
            _warn(graph, name.span, f"no control node selects in '{level}'")
        elif name.text in ("frequency_rest", "frequency_weight"):
            counted = pools if name.text == "frequency_rest" else graph.find_pools("stems")
            if not any(graph.frequency.get(node) for node in graph.members(counted)):
                _warn(
                    graph,
                    name.span,
                    "none of its nodes has a frequency",
                    "give some, as in: NAME frequency 20",
                )
        elif name.text in (own or ()) and graph.parameters.is_idle(f"{level}.{name.text}"):
            _warn(graph, name.span, "the model has none of the links that it weights")


def _run(graph: Graph, network: Network, statement: tree.Run) -> None:
    period = graph.parameters.index("period")
    waits = any(state.duration == period and state.kind != Kind.ZONE for state in network.ticks.states)
    for name in (setting.name for setting in statement.settings):
        if graph.parameters.is_mentioned(name.text):
            continue
        if name.text in ("target", "competitor") and not graph.model.words.stems:
            _warn(graph, name.span, "the model has no stems")
        elif name.text == "period" and not waits:
            _warn(graph, name.span, "every control node has its own time")


def _on_selection(graph: Graph, link: tree.Link, selecting: Collection[str]) -> None:
    for name in link.senders:
        if not any(graph.pool_of(sender) in selecting for sender in graph.find(name)):
            _warn(graph, name.span, f"no control node selects '{name.text}'", "remove 'on selection'")


def _responses(graph: Graph, network: Network, target: tree.Target) -> None:
    areas = (area for state in network.ticks.states if state.kind == Kind.SAY for area in state.areas)
    sayable = {label for area in areas for label in network.groups[area.group].labels}
    responses = (part for part in target.parts if isinstance(part, tree.Response))
    for output in (output for response in responses for output in response.outputs):
        if not _is_made_of(output.text, sayable):
            hint = "an output is the names of the nodes that are said, with nothing between them"
            _warn(graph, output.span, f"the model cannot say '{output.text}'", hint)


def _is_made_of(text: str, pieces: Iterable[str]) -> bool:
    fitting = [piece for piece in pieces if piece in text]
    reached = {0}
    for place in range(len(text)):
        if place in reached:
            reached.update(place + len(piece) for piece in fitting if text.startswith(piece, place))
    return len(text) in reached


def _criteria(graph: Graph) -> None:
    values = graph.parameters.values()
    numbers = list(values.values())
    controls = (control for chain in graph.model.chains.chains.values() for control in chain.controls)
    areas = [(own_area(graph, control), area) for control in controls for area in control.areas]
    for pool, area in [*areas, *((None, area) for area in graph.model.chains.race)]:
        if not area.above:
            continue
        level = level_of(pool or area.name.text)
        ceiling = values[f"{level}.ceiling"]
        if numbers[graph.parameters.index_of(area.above)] >= ceiling:
            title = f"no node can pass this criterion, since the ceiling of '{level}' is {ceiling:g}"
            graph.report.warn(area.above.span, title, "lower the criterion, or raise the ceiling")
