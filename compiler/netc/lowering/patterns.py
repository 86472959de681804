"""Targets, primes, stimuli and versions that are declared by hand."""

from collections.abc import Collection, Iterable

from netc.base import limits
from netc.checking.names import by_name, distinct
from netc.ir.arrays import NONE, Ints
from netc.ir.groups import Role
from netc.ir.parameters import Range
from netc.ir.ports import Manner, Pattern, Patterns, Port, Slots, TimedInput
from netc.ir.stages import SHARES, Version
from netc.ir.task import OTHER
from netc.lowering.chains import Places
from netc.lowering.graph import Graph
from netc.syntax import tree

_MANNERS = {"start": Manner.SET, "clamp": Manner.CLAMP, "drive": Manner.DRIVE}
_ONSET = Range(0, limits.STEPS, whole=True)
_DURATION = Range(1, limits.STEPS, whole=True)


def lower_patterns(graph: Graph, final: Ints, places: Places) -> list[Port]:
    program, report = graph.model.program, graph.report
    targets = by_name(report, "target", program.all(tree.Target)).values()
    primes = by_name(report, "prime", program.all(tree.Prime)).values()
    stimuli = program.all(tree.Stimulus)
    slots = stimuli[-1].pools if stimuli else ()
    declared = [*(statement.name for statement in targets), *(statement.name for statement in primes), *slots]
    if graph.model.words.stems and declared:
        report.error(declared[0].span, "a model with stems takes its targets from them")
    elif primes and not targets and not slots:
        report.error(declared[0].span, "there is no target for this to come before", "declare one")
    for name in slots:
        if name.text not in graph.pools or name.text not in graph.model.pools:
            report.unknown(
                name.span, "pool with nodes called", name.text, graph.model.pools.keys() & graph.pools
            )
    ports: list[Port] = []
    if targets or primes:
        ports.append(
            Patterns(
                tuple(_target(graph, final, places, statement) for statement in targets),
                tuple(Pattern(p.name.text, _inputs(graph, final, places, p.parts)) for p in primes),
            )
        )
    if slots and not report.errors:
        ports.append(Slots(tuple(graph.pool_index(name.text) for name in slots)))
    return ports


def _target(graph: Graph, final: Ints, places: Places, statement: tree.Target) -> Pattern:
    responses = [part for part in statement.parts if isinstance(part, tree.Response)]
    distinct(graph.report, "response", (output for response in responses for output in response.outputs))
    otherwise = [response.name for response in responses if not response.outputs]
    for name in otherwise[1:]:
        graph.report.error(name.span, "only one response can be 'otherwise'")
    return Pattern(
        statement.name.text,
        _inputs(graph, final, places, (part for part in statement.parts if isinstance(part, tree.Input))),
        {output.text: response.name.text for response in responses for output in response.outputs},
        otherwise[0].text if otherwise else OTHER,
        statement.is_task,
    )


def lower_any_target(
    graph: Graph, final: Ints, places: Places, measures: Collection[str]
) -> tuple[TimedInput, ...]:
    """The inputs that come with every string."""
    statements = graph.model.program.all(tree.AnyTarget)
    return _inputs(graph, final, places, (part for each in statements for part in each.parts), measures)


def _inputs(
    graph: Graph,
    final: Ints,
    places: Places,
    statements: Iterable[tree.Input],
    measures: Collection[str] = (),
) -> tuple[TimedInput, ...]:
    parameters, report = graph.parameters, graph.report
    inputs = []
    for given in statements:
        manner = _MANNERS[given.manner.text]
        if given.duration and manner == Manner.SET:
            report.error(
                given.duration.span, "'start' sets a node once", "write 'clamp' to hold it for a while"
            )
        if given.cue and given.cue.text not in places.at:
            report.unknown(given.cue.span, "control node", given.cue.text, places.at)
        inputs.append(
            TimedInput(
                _nodes(graph, final, given.nodes),
                NONE if measures else parameters.index_of(given.level),
                manner,
                cue=places.at.get(given.cue.text, NONE) if given.cue else NONE,
                onset=parameters.index_of(given.onset, _ONSET) if given.onset else NONE,
                duration=parameters.index_of(given.duration, _DURATION) if given.duration else NONE,
                measured=parameters.with_variables(given.level, measures) if measures else (),
            )
        )
    return tuple(inputs)


def _nodes(graph: Graph, final: Ints, names: Iterable[tree.Name]) -> tuple[int, ...]:
    found: list[int] = []
    for name in names:
        items = graph.find(name)
        if any(graph.role_of(item) in (Role.CONTROL, Role.CONSTANT) for item in items):
            graph.report.error(name.span, "only its chain can change a control node")
            return ()
        found += graph.members(items)
    return tuple(final[found].tolist())


def lower_versions(graph: Graph, final: Ints) -> tuple[Version, ...]:
    statements = list(by_name(graph.report, "version", graph.model.program.all(tree.Version)).values())
    shares = [round(min(1000, version.percent.literal) * SHARES / 100) for version in statements]
    if shares and (sum(shares) != SHARES or not all(shares)):
        total = f"the versions take {100 * sum(shares) / SHARES:g}% of the trials"
        graph.report.error(statements[0].percent.span, total, "each needs at least 0.1%, and together 100%")
    return tuple(
        Version(version.name.text, share, _nodes(graph, final, version.without))
        for version, share in zip(statements, shares, strict=True)
    )
