"""Control nodes and valves, and the table of states that a run moves through."""

from collections.abc import Iterator, Sequence

from attrs import Factory, define

from netc.base import limits
from netc.checking.chains import END, PHONEME_AREAS, says_a_step, successor
from netc.checking.settings import level_of
from netc.ir.arrays import NONE, Ints
from netc.ir.parameters import Range
from netc.ir.stages import Area, Kind, Route, State
from netc.lowering.graph import Graph
from netc.syntax import tree

_STEPS = Range(0, limits.STEPS, whole=True)


@define
class Places:
    """The states' numbers. A control node has a junction before it if it is optional, and after it if it has valves."""

    before: dict[str, int] = Factory(dict)
    at: dict[str, int] = Factory(dict)
    after: dict[str, int] = Factory(dict)
    end: dict[str, int] = Factory(dict)  # by chain

    def entry(self, chain: tree.Chain, name: str) -> int:
        return self.end[chain.name.text] if name == END else self.before.get(name, self.at[name])


def own_area(graph: Graph, control: tree.Control) -> str | None:
    """The pool that the compiler fills for a control node, unless its area is declared by hand."""
    if not control.areas or graph.model.chains.is_planned(control):
        return None
    area = control.areas[0]
    if says_a_step(control):
        return f"phonemes.{control.name.text}"
    if area.slot:
        return f"syllables.{control.name.text}"
    return f"phonemes.{control.name.text}" if area.name.text in PHONEME_AREAS else None


def add_controls(graph: Graph) -> None:
    for chain in graph.model.chains.chains.values():
        for control in chain.controls:
            graph.pool_index("controls", chain.name.span)
            graph.node("controls", control.name.text)
            if area := own_area(graph, control):
                graph.pool_index(area, control.name.span)
            if control.optional:
                graph.pool_index(valves := f"valves.{control.name.text}", control.name.span)
                nodes = [graph.node(valves, way) for way in ("enter", "skip")]
                if not area:
                    graph.watched[nodes[0]] = control.name.span
        for valve in chain.valves:
            graph.pool_index(valves := f"valves.after_{valve.origin.text}", valve.name.span)
            graph.node(valves, "onward")
            graph.watched[graph.node(valves, valve.name.text)] = valve.name.span


def vote(
    graph: Graph, voter: int, controls: Sequence[tree.Control], filled: tuple[str, ...], gate: int = NONE
) -> None:
    """Link a morph or a syllable to the valves that lead through just the control nodes that it fills."""

    def valves() -> Iterator[tuple[int, int]]:
        for control in controls:
            if control.optional and own_area(graph, control):
                valve = graph.node(
                    f"valves.{control.name.text}", "enter" if control.name.text in filled else "skip"
                )
                yield valve, graph.required("valves", "weight", control.name.span)

    if controls:
        graph.fan_out(voter, (controls[0].name.text, *filled), valves, gate)


def add_areas(graph: Graph) -> dict[str, tuple[Area, ...]]:
    """Link each control node to its areas with their jolts, and give the areas."""
    areas = {}
    for chain in graph.model.chains.chains.values():
        for control in chain.controls:
            if not graph.model.chains.is_planned(control):
                found = (_area(graph, control, area) for area in control.areas)
                areas[control.name.text] = tuple(filter(None, found))
    return areas


def _area(graph: Graph, control: tree.Control, area: tree.Area) -> Area | None:
    pool = own_area(graph, control) or area.name.text
    found = _criterion(graph, pool, area)
    if found:
        jolt = graph.setting(level_of(pool), "jolt")
        graph.link(graph.node("controls", control.name.text), graph.whole(pool), jolt)
    return found


def race_areas(graph: Graph) -> tuple[Area, ...]:
    return tuple(filter(None, (_criterion(graph, area.name.text, area) for area in graph.model.chains.race)))


def _criterion(graph: Graph, pool: str, area: tree.Area) -> Area | None:
    if pool not in graph.pools or level_of(pool) not in graph.model.pools:
        known = [pool for pool in graph.pools if pool in graph.model.pools]
        if not graph.model.program.has(tree.Respond):
            known = [*PHONEME_AREAS, *known]
        graph.report.unknown(area.name.span, "pool with nodes called", area.name.text, known)
        return None
    criterion = graph.parameters.index_of(area.above) if area.above else NONE
    return Area(graph.pool_index(pool), criterion, area.response.text if area.response else "")


def places_of(graph: Graph) -> Places:
    places = Places()
    numbers = iter(range(4 * limits.CONTROLS))
    for name, chain in graph.model.chains.chains.items():
        for control in chain.controls:
            if control.optional:
                places.before[control.name.text] = next(numbers)
            places.at[control.name.text] = next(numbers)
            if any(valve.origin.text == control.name.text for valve in chain.valves):
                places.after[control.name.text] = next(numbers)
        places.end[name] = next(numbers)
    return places


def states(
    graph: Graph, places: Places, areas: dict[str, tuple[Area, ...]], final: Ints
) -> tuple[State, ...]:
    chains, parameters = graph.model.chains.chains, graph.parameters

    def junction(pool: str, destinations: dict[str, int]) -> State:
        routes = (Route(int(final[graph.pools[pool][valve]]), state) for valve, state in destinations.items())
        return State(Kind.JUNCTION, routes=tuple(routes))

    table: list[State] = []
    for chain in chains.values():
        names = [control.name.text for control in chain.controls]
        for control, name, following in zip(chain.controls, names, [*names[1:], END], strict=True):
            onward = places.entry(chain, successor(chain, control))
            if control.optional:
                ways = {"enter": places.at[name], "skip": places.entry(chain, following)}
                table.append(junction(f"valves.{name}", ways))
            lower = chains[control.through.text] if control.through else None
            stop = after_word = NONE
            if says_a_step(control):
                last = [other for other in chain.controls if says_a_step(other)][-1]
                stop = int(final[graph.node(f"phonemes.{name}", END)])
                after_word = places.entry(chain, successor(chain, last))
            table.append(
                State(
                    _kind(graph, control),
                    node=int(final[graph.node("controls", name)]),
                    areas=areas.get(name, ()),
                    lower=places.entry(lower, lower.controls[0].name.text) if lower else NONE,
                    next=places.after.get(name, onward),
                    duration=parameters.index_of(control.after, _STEPS)
                    if control.after
                    else parameters.index("period"),
                    boost=parameters.index_of(control.boost) if control.boost else NONE,
                    stop=stop,
                    exit=after_word,
                )
            )
            turns = {
                v.name.text: places.entry(chain, v.destination.text)
                for v in chain.valves
                if v.origin.text == name
            }
            if turns:
                table.append(junction(f"valves.after_{name}", {"onward": onward, **turns}))
        table.append(State(Kind.END))
    return tuple(table)


def _kind(graph: Graph, control: tree.Control) -> Kind:
    # There is no rival syllable to select, but its plan needs the time.
    if graph.model.chains.is_planned(control):
        return Kind.PAUSE
    if control.areas:
        return Kind.SAY if control.areas[0].says else Kind.SELECT
    return Kind.ZONE if control.through else Kind.PAUSE
