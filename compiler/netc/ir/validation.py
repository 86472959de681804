"""Checks that a network hangs together, so that no kernel meets a bad index, whoever wrote its file.

A fault is a ValueError. The compiler's own networks have none.
"""

from typing import assert_never

import numpy as np
from msgspec.structs import astuple, replace

from netc.base import limits
from netc.ir import groups as rules
from netc.ir.arrays import NONE, require, require_column, require_indices
from netc.ir.coding import Coding
from netc.ir.groups import Activation, Group
from netc.ir.morphology import Morphology
from netc.ir.network import EXAMPLE_SETTINGS, PRIME_SETTINGS, RUN_SETTINGS, SETTLE_SETTINGS, Network
from netc.ir.parameters import check_formula, check_parameters
from netc.ir.phonology import Phonology
from netc.ir.ports import Patterns, Slots, TimedInput
from netc.ir.projections import (
    LINK_TIMINGS,
    Bias,
    Dense,
    Links,
    Planned,
    Projection,
    Stepped,
    Strongest,
    Timing,
)
from netc.ir.slots import Slotted
from netc.ir.stages import SHARES, Events, Kind, Once, State, Symbols, Ticks
from netc.ir.vectors import Vectors


def validate(network: Network) -> None:
    require(network.dependencies, "it names no source")
    require(all(0 <= d.importer < i for i, d in enumerate(network.dependencies) if i), "imports are circular")
    check_parameters(network.parameters)
    network.corpus.check()
    _check_order(network)
    for index, group in enumerate(network.groups):
        _check_group(network, group)
        is_layer = index in network.layout.layers
        require(
            _is_wired(network, index) if is_layer else _is_pool(group), f"'{group.name}' is wired wrongly"
        )
    for projection in network.projections:
        _check_form(network, projection)
    _check_ticks(network)
    _check_ports(network)
    _check_task(network)
    _check_examples(network)
    for part in network.parts:
        validate(part.network)
    if network.weights:
        network.weights.check()


def _settings(network: Network, *parameters: int, optional: bool = False) -> None:
    require_indices("settings", parameters, len(network.parameters), optional=optional)


def _variables(network: Network, *more: str) -> list[str]:
    return [*(parameter.name for parameter in network.parameters), *more]


def _check_order(network: Network) -> None:
    staged = [group for stage in network.stages for group in stage.groups]
    require(staged and staged == list(range(len(network.groups))), "the stages do not cover the groups")
    require(network.ports[: len(network.codings)] == network.codings, "the ports are out of order")
    require(network.ports[: len(network.layer_ports)] == network.layer_ports, "the ports are out of order")
    for stage in network.stages:
        require(stage.groups, "a stage is empty")
        require(stage is network.stages[-1] or not isinstance(stage.clock, Ticks), "ticks come last")
        if isinstance(stage.clock, Symbols):
            require_indices("clocks", stage.clock.port, len(network.codings))
    for projection in network.projections:
        require_indices("receivers", projection.receiver, len(staged))
        require_indices("senders", projection.sender, len(staged), optional=isinstance(projection.form, Bias))
    require(len(network.layout.layers) <= 2 * limits.LAYERS, "there are too many layers")


def _check_group(network: Network, group: Group) -> None:
    _settings(network, group.size, optional=True)
    require_indices("ports", group.port, len(network.layer_ports), optional=True)
    if group.dynamics:
        _settings(network, *astuple(group.dynamics))
    match group.rule:
        case rules.Leaky(rate=rate) | rules.Dropout(rate):
            _settings(network, rate)
        case rules.Settling(_, time_constant, _, start):
            _settings(network, time_constant)
            _settings(network, start, optional=True)
        case rules.Radial(width, gain):
            _settings(network, width)
            check_formula(gain, _variables(network, *network.corpus.variables([])))
        case rules.Blend(code):
            require_indices("codes", code, len(network.groups))


def _is_pool(group: Group) -> bool:
    return group.port == group.size == NONE and (
        group.dynamics is not None or isinstance(group.rule, rules.Clamped)
    )


def _is_wired(network: Network, index: int) -> bool:
    """Whether a layer has the senders that its rule needs, and each has run by the time it is needed."""
    layout, group = network.layout, network.groups[index]
    incoming, clock = layout.incoming[index], layout.clocks[index]
    if (
        group.labels
        or not _steps_with_its_port(network, index)
        or not all(_is_ready(network, p) for p in incoming)
    ):
        return False
    if group.has_weights != (index in layout.biases) or any(
        isinstance(p.form, Dense) != group.has_weights for p in incoming
    ):
        return False
    timings = [projection.timing for projection in incoming]
    senders = [network.groups[projection.sender] for projection in incoming]
    reads_radial = [isinstance(sender.rule, rules.Radial) for sender in senders]
    if any(reads_radial) and not isinstance(group.rule, rules.ReadOut):
        return False
    unsized = group.size == group.port == NONE
    once_from_one = unsized and isinstance(clock, Once) and timings == [Timing.SAME]
    match group.rule:
        case rules.Clamped():
            return group.port != NONE and not incoming
        case rules.Instant():
            return Timing.ALL not in timings and (group.size == NONE) != (group.port == NONE)
        case rules.Settling():
            return clock == Events(settles=True) and (group.size == NONE) != (group.port == NONE)
        case rules.LSTM():
            return Timing.ALL not in timings and group.size != NONE and group.port == NONE
        case rules.Leaky(activation, _, dynamics):
            plain = activation != Activation.SOFTMAX and dynamics is None
            return plain and Timing.ALL not in timings and group.size != NONE and group.port == NONE
        case rules.Dropout():
            return unsized and timings == [Timing.SAME] and not senders[0].is_input
        case rules.Attention():
            compared = timings in ([Timing.ALL, Timing.SAME], [Timing.ALL, Timing.HELD])
            return unsized and compared and not any(sender.is_input for sender in senders)
        case rules.Radial():
            if timings == [Timing.LAST]:
                return unsized and isinstance(clock, Once) and network.layout.takes_whole_words(senders[0])
            return once_from_one and senders[0].has_weights
        case rules.Sum() | rules.Maximum():
            return once_from_one and all(reads_radial)
        case rules.Blend(code):
            is_code = network.groups[code].has_weights and isinstance(layout.clocks[code], Once)
            return once_from_one and all(reads_radial) and is_code
        case rules.Mix(gated=False):
            return len(senders) > 1 and all(
                sender.is_output and sender.port == group.port for sender in senders
            )
        case rules.Mix():
            alike = all(sender.is_output and sender.port == group.port for sender in senders[:2])
            return len(senders) == 3 and alike and isinstance(senders[2].rule, rules.Sum | rules.Maximum)
        case rules.Interactive() | rules.Linear():
            return False
        case _:
            assert_never(group.rule)


def _steps_with_its_port(network: Network, index: int) -> bool:
    port, clock = network.groups[index].port, network.layout.clocks[index]
    if port == NONE:
        return True
    if isinstance(network.layer_ports[port], Slotted | Vectors) or not isinstance(clock, Symbols):
        return isinstance(network.layer_ports[port], Slotted | Vectors) and isinstance(clock, Events)
    own, other = network.codings[port], network.codings[clock.port]
    if own.along:
        return (
            other.alphabet.column == own.along
            and other.role == "input"
            and not (other.clusters or other.whole)
        )
    return port == clock.port or (own.ahead and not other.clusters and own.alphabet == other.alphabet)


def _is_ready(network: Network, projection: Projection) -> bool:
    layout = network.layout
    sender, receiver = projection.sender, projection.receiver
    theirs, ours = (
        clock.port if isinstance(clock, Symbols) else NONE
        for clock in (layout.clocks[sender], layout.clocks[receiver])
    )
    if sender not in layout.layers:
        return False
    if layout.events and projection.timing == Timing.PREVIOUS:
        return layout.stage_of[sender] <= layout.stage_of[receiver]
    match projection.timing:
        case Timing.PREVIOUS:
            return theirs == ours != NONE and layout.stage_of[sender] <= layout.stage_of[receiver]
        case Timing.SAME:
            return theirs == ours and sender < receiver
        case Timing.LAST | Timing.ALL | Timing.HELD:
            is_held = projection.timing == Timing.HELD
            return (theirs == NONE) == is_held and layout.stage_of[sender] < layout.stage_of[receiver]
    return False


def _check_form(network: Network, projection: Projection) -> None:
    match projection.form:
        case Dense(spread=setting) | Bias(start=setting):
            _settings(network, setting, optional=True)
            require(projection.receiver in network.layout.layers, "a pool has learned weights")
        case Planned(_, slots, weight, evidence):
            _settings(network, weight, evidence)
            phonology, nodes = network.port(Phonology), network.nodes_of(projection.receiver)
            require(phonology and projection.sender == network.task.reading, "a plan has nothing to speak")
            assert phonology
            for firsts, sounds in zip(slots, phonology.sounds_by_part, strict=True):
                require(
                    all(nodes.start <= first <= nodes.stop - len(sounds) for first in firsts), "a bad plan"
                )
        case Strongest(weight, count):
            _settings(network, weight, count)
            require(
                isinstance(network.groups[projection.sender].rule, rules.Radial), "a pool has no word nodes"
            )
            require(
                len(network.nodes_of(projection.receiver)) == len(network.corpus.rows()),
                "a pool lacks some words",
            )
        case Stepped(step, evidence, confidence, temperature, count):
            _settings(network, evidence, confidence, temperature, count)
            require(projection.sender == network.task.reading and step >= 0, "a pool has no step to say")
            port = network.groups[projection.sender].port
            require_indices("outputs", port, len(network.codings))
            require(
                len(network.nodes_of(projection.receiver)) == len(network.codings[port].units),
                "a pool lacks some sounds",
            )


def _check_ticks(network: Network) -> None:
    nodes, ticks = len(network.names), network.ticks
    require(nodes <= limits.NODES and 0 <= ticks.lead <= limits.STEPS, "it is too large")
    if isinstance(network.stages[-1].clock, Ticks):
        require(
            nodes and set(_variables(network)) >= {*RUN_SETTINGS, *PRIME_SETTINGS}, "it lacks run settings"
        )
    require_column("frequencies", network.frequency, np.float32, nodes)
    require_column("familiarities", network.familiarity, np.float32, nodes)
    require_indices("preset nodes", ticks.preset, nodes)
    require_indices("absent nodes", [node for version in ticks.versions for node in version.without], nodes)
    shares = [version.share for version in ticks.versions]
    require(
        not shares or (sum(shares) == SHARES and min(shares) > 0), "the versions do not share out the runs"
    )
    for links in (network.links, network.spare_links):
        _check_links(network, links)
    for state in ticks.states:
        _check_state(network, state)
    if phrasing := ticks.phrasing:
        _settings(network, phrasing.frequency_weight, optional=True)
        for field in astuple(replace(phrasing, frequency_weight=phrasing.zero)):
            _settings(network, *(astuple(field) if isinstance(field, rules.Dynamics) else [field]))
    require_indices("areas", [area.group for area in ticks.areas], len(network.groups))
    _settings(network, *(area.criterion for area in ticks.areas), optional=True)


def _check_links(network: Network, links: Links) -> None:
    nodes = len(network.names)
    require_column("link factors", links.factor, np.float32, links.sender.size)
    for name, column, size in (
        ("link senders", links.sender, nodes),
        ("link receivers", links.receiver, nodes + len(network.groups)),
        ("link gates", links.gate, nodes),
        ("link parameters", links.parameter, len(network.parameters)),
        ("link timings", links.timing, LINK_TIMINGS),
    ):
        require_column(name, column, np.int32, links.sender.size)
        require_indices(name, column, size, optional=column is links.gate)
    require((links.receiver[links.timing != Timing.PREVIOUS] < nodes).all(), "a link needs a single receiver")


def _check_state(network: Network, state: State) -> None:
    nodes, states = len(network.names), len(network.ticks.states)
    is_control = state.kind < Kind.JUNCTION
    require_indices("control nodes", state.node, nodes, optional=not is_control)
    require(bool(state.areas) == (state.kind <= Kind.SAY), "a control node has the wrong areas")
    require_indices("ends of words", state.stop, nodes, optional=True)
    require_indices("exits", state.exit, states, optional=state.stop == NONE)
    require_indices("lower chains", state.lower, states, optional=state.kind != Kind.ZONE)
    require_indices("next states", state.next, states, optional=not is_control)
    _settings(network, state.duration, optional=state.kind > Kind.PAUSE)
    _settings(network, state.boost, optional=True)
    require(is_control or state.lower == NONE, "only a control node has a lower chain")
    require_indices("valves", [route.valve for route in state.routes], nodes)
    require_indices("routes", [route.destination for route in state.routes], states)


def _check_ports(network: Network) -> None:
    for port in network.ports:
        match port:
            case Coding():
                port.check()
                columns = {port.alphabet.column, port.along or port.alphabet.column}
                require(columns <= set(network.corpus.columns), "a coding has no column")
            case Vectors():
                port.check()
            case Morphology():
                port.check(len(network.names))
            case Phonology():
                port.check()
            case Slots(groups):
                require_indices("stimulus pools", groups, len(network.groups))
            case Patterns(targets, primes):
                for given in (given for pattern in (*targets, *primes) for given in pattern.inputs):
                    _check_input(network, given)
                    _settings(network, given.level)
            case _:
                assert_never(port)


def _check_input(network: Network, given: TimedInput) -> None:
    require_indices("started nodes", given.nodes, len(network.names))
    require_indices("cues", given.cue, len(network.ticks.states), optional=True)
    _settings(network, given.onset, given.duration, optional=True)


def _check_task(network: Network) -> None:
    task, layers = network.task, network.layout.layers
    require_indices("outputs", task.reading, len(layers), optional=not layers)
    if layers:
        reading = network.groups[task.reading]
        require_indices("voters", task.voters, len(layers))
        for output in (reading, *(network.groups[voter] for voter in task.voters)):
            require(output.port != NONE and not output.is_input, "there is no output")
        require(
            (network.corpus.rows() or network.layout.events) and (task.latency or network.ticks.states),
            "it has no training words, or no latency",
        )
        _settings(network, task.threshold, optional=network.layout.events is not None)
    for formula in filter(None, [task.latency, *(astuple(task.decision) if task.decision else ())]):
        check_formula(formula, _variables(network, *network.layout.measures()))
    for given in task.inputs:
        _check_input(network, given)
        check_formula(given.measured, _variables(network, *network.layout.measures()))
    for line in task.lines.values():
        _settings(network, line.intercept, line.slope)
    require(
        all(0 <= c.part < 3 for slip in task.slips for changes in slip.alternatives for c in changes),
        "a bad slip",
    )
    for phase in network.phases:
        for formula in filter(None, (phase.scale, phase.sample)):
            check_formula(formula, _variables(network, *network.corpus.variables([])))
        require(
            f"{phase.name}.updates" in _variables(network)
            and (phase.takes_all or f"{phase.name}.batch" in _variables(network)),
            "a phase lacks settings",
        )


def _check_examples(network: Network) -> None:
    layout, corpus = network.layout, network.corpus
    if not layout.events:
        require(not corpus.examples and not network.task.uses, "only events have examples and tasks")
        return
    require(set(layout.clocks) == {layout.events}, "some layers do not step with the events")
    needed = [*EXAMPLE_SETTINGS, *(SETTLE_SETTINGS if layout.events.settles else ())]
    require(set(needed) <= set(_variables(network)), "it lacks the settings of its examples")
    allowed = (
        rules.Settling if layout.events.settles else rules.Instant | rules.Leaky | rules.LSTM | rules.Dropout
    )
    require(all(g.is_input or isinstance(g.rule, allowed) for g in network.groups), "a layer has no events")
    with_ports = [index for index, group in enumerate(network.groups) if group.port != NONE]
    require(sorted(network.task.ported) == with_ports, "it lacks the order of its ports")
    for use in network.task.uses:
        require_indices("a task's layers", use.given + use.wanted + use.silent, len(network.groups))
    require(bool(corpus.examples) == bool(corpus.words), "a corpus has no examples")
    if corpus.examples:
        sizes = {g.name: len(network.layer_ports[g.port].units) for g in network.groups if g.port != NONE}
        corpus.examples.check(len(corpus.words), sizes)
