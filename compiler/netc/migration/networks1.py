"""A network of format 1 as groups, projections, stages and ports."""

from collections.abc import Iterator
from itertools import groupby

import numpy as np
from msgspec.structs import astuple, replace

from netc.base.diagnostics import Report
from netc.checking.settings import PRIME, PRIME_OF_STEMS, READING, Specification, role_of
from netc.checking.slips import check_slips
from netc.ir import groups as rules
from netc.ir.arrays import NONE, require
from netc.ir.groups import Dynamics, Group
from netc.ir.morphology import Morphology
from netc.ir.network import Network, Part
from netc.ir.parameters import Parameter
from netc.ir.ports import Pattern, Patterns, Port, Slots, TimedInput
from netc.ir.projections import Bias, Dense, Direct, Form, Links, Projection, Stored, Timing, block_name
from netc.ir.stages import Area, Once, Stage, State, Symbols, Ticks
from netc.ir.task import Decision, Task
from netc.migration import records1 as old
from netc.syntax.loader import Loader, bundled_folder
from netc.syntax.program import USUAL_SLIPS, read_program


def upgraded(stored: old.Network) -> Network:
    parts = tuple(Part(part.name, upgraded(part.network), part.folder) for part in stored.parts)
    network = Network(
        stored.name, stored.dependencies, stored.parameters, (), (), (), (), Task(), parts=parts
    )
    if stored.layers:
        return _with_layers(replace(network, weights=stored.weights), stored.layers)
    require(stored.circuit, "it has no units")
    assert stored.circuit
    return _with_pools(network, stored, stored.circuit)


def _defaults(prefix: str, settings: Specification) -> tuple[Parameter, ...]:
    return tuple(
        Parameter(prefix + name, (value or 0,), limits) for name, (value, limits) in settings.items()
    )


def _with_pools(network: Network, stored: old.Network, circuit: old.Circuit) -> Network:
    groups = tuple(_pool(pool, circuit.names[pool.start : pool.stop]) for pool in circuit.pools)
    lead = stored.morphology.lead if stored.morphology else 0
    clock = Ticks(tuple(map(_state, circuit.states)), circuit.preset, lead, stored.trials.versions)
    network = replace(
        network,
        parameters=network.parameters + _defaults("prime.", PRIME_OF_STEMS if stored.morphology else PRIME),
        groups=groups,
        stages=(Stage(tuple(range(len(groups))), clock),),
        ports=tuple(_ports(stored)),
        links=Links(*astuple(circuit.links)),
        frequency=np.zeros_like(circuit.familiarity),
        familiarity=circuit.familiarity,
    )
    if stored.morphology:
        report = Report()
        slips = check_slips(read_program(bundled_folder() / USUAL_SLIPS, Loader(), report), report)
        network = replace(network, task=Task(slips=slips))
    return replace(network, projections=tuple(network.links.projections(network.group_of, len(groups))))


def _pool(pool: old.Pool, labels: tuple[str, ...]) -> Group:
    rule: rules.Rule = rules.Clamped()
    if pool.rule == old.Rule.INTERACTIVE:
        rule = rules.Interactive(Dynamics(*pool.dynamics))
    elif pool.rule == old.Rule.LINEAR:
        rule = rules.Linear(Dynamics(*pool.dynamics))
    return Group(pool.name, rule, role_of(pool.name), labels, family=pool.name.partition(".")[0])


def _state(state: old.State) -> State:
    areas = () if state.area == NONE else (Area(state.area, state.criterion),)
    return State(
        state.kind, state.node, areas, state.lower, state.next, state.duration, state.boost, state.routes
    )


def _ports(stored: old.Network) -> Iterator[Port]:
    targets = []
    for target in stored.trials.targets:
        inputs = tuple(TimedInput((node,), level) for node, level in target.starts)
        targets.append(Pattern(target.name, inputs, target.responses, target.otherwise))
    if targets:
        yield Patterns(tuple(targets))
    if stored.trials.stimulus:
        yield Slots(stored.trials.stimulus)
    if stored.morphology:
        yield Morphology(*(getattr(stored.morphology, name) for name in Morphology.__struct_fields__))


def _with_layers(network: Network, graph: old.LayerGraph) -> Network:
    stages = []
    for _, members in groupby(range(len(graph.layers)), key=lambda index: graph.layers[index].stage):
        groups = tuple(members)
        first = graph.layers[groups[0]]
        stages.append(Stage(groups, Once() if first.clock == NONE else Symbols(first.clock, first.reverse)))
    groups_of_parts = []
    for layer in graph.layers:
        part = next((part.name for part in network.parts if layer.name.startswith(f"{part.name}.")), "")
        groups_of_parts.append(
            Group(layer.name, _rule(layer), size=layer.size, port=layer.coding, family=part)
        )
    corpus = graph.corpus
    codings = (c.with_longest(corpus.symbols(c.alphabet.column, corpus.rows())) for c in graph.codings)
    decision = Decision(*graph.decision) if graph.decision else None
    return replace(
        network,
        parameters=network.parameters + _defaults("reading.", READING),
        groups=tuple(groups_of_parts),
        projections=tuple(p for index in range(len(graph.layers)) for p in _projections(graph, index)),
        stages=tuple(stages),
        ports=tuple(codings),
        task=Task(graph.spoken, len(network.parameters), graph.latency, decision, mergers=graph.mergers),
        corpus=corpus,
        phases=graph.phases,
    )


def _rule(layer: old.Layer) -> rules.Rule:
    by_operation: list[rules.Rule] = [
        rules.Clamped(),
        rules.Instant(layer.activation),
        rules.LSTM(),
        rules.Dropout(layer.dropout),
        rules.Attention(),
        rules.Radial(layer.width, layer.gain),
        rules.Sum(),
        rules.Maximum(),
        rules.Blend(layer.store),
        rules.Mix(),
    ]
    return by_operation[layer.operation]


def _projections(graph: old.LayerGraph, index: int) -> Iterator[Projection]:
    layer = graph.layers[index]
    has_weights = layer.operation in (old.Operation.UNITS, old.Operation.LSTM)
    if has_weights:
        yield Projection(
            NONE, index, Bias(layer.bias_block or f"bias->{layer.name}", layer.bias, layer.frozen)
        )
    for source in layer.sources:
        timing = Timing[source.via.name]
        sender = graph.layers[source.layer]
        if sender.operation == old.Operation.DROPOUT:
            sender = graph.layers[sender.sources[0].layer]
        form: Form = Stored() if layer.operation == old.Operation.WORD_NODES else Direct()
        if has_weights:
            form = Dense(
                source.block or block_name(sender.name, layer.name, timing), source.spread, layer.frozen
            )
        yield Projection(source.layer, index, form, timing)
