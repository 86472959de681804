"""Control nodes and valves, and the table of states that a run moves through."""

from collections.abc import Iterator, Sequence

from netc.base import limits
from netc.checking.chains import END, PHONEME_AREAS, successor
from netc.ir.arrays import NONE, Ints
from netc.ir.circuit import Kind, Route, State
from netc.ir.parameters import Range
from netc.lowering.graph import Graph, level_of
from netc.syntax import tree

_STEPS = Range(0, limits.STEPS, whole=True)
_Place = tuple[str, str]  # a control node's or chain's name, and which of its states is meant


def own_area(control: tree.Control) -> str | None:
    """The pool that the compiler fills for a control node, unless its area is declared by hand."""
    if control.area and control.area.slot:
        return f"syllables.{control.name.text}"
    if control.area and control.area.name.text in PHONEME_AREAS:
        return f"phonemes.{control.name.text}"
    return None


def add_controls(graph: Graph) -> None:
    for chain in graph.model.chains.chains.values():
        for control in chain.controls:
            graph.node("controls", control.name.text)
            if area := own_area(control):
                graph.pool_index(area)
            if control.optional:
                nodes = [graph.node(f"valves.{control.name.text}", way) for way in ("enter", "skip")]
                if not area:
                    graph.watched[nodes[0]] = control.name.span
        for valve in chain.valves:
            graph.node(f"valves.after_{valve.origin.text}", "onward")
            graph.watched[graph.node(f"valves.after_{valve.origin.text}", valve.name.text)] = valve.name.span


def vote(
    graph: Graph, voter: int, controls: Sequence[tree.Control], filled: tuple[str, ...], gate: int = NONE
) -> None:
    """Link a morph or a syllable to the valves that lead through just the control nodes that it fills."""

    def valves() -> Iterator[tuple[int, int]]:
        for control in controls:
            if control.optional and own_area(control):
                valve = graph.node(
                    f"valves.{control.name.text}", "enter" if control.name.text in filled else "skip"
                )
                yield valve, graph.required("valves", "weight", control.name.span)

    if controls:
        graph.fan_out(voter, (controls[0].name.text, *filled), valves, gate)


def add_areas(graph: Graph) -> dict[str, int]:
    """Link each control node to its area with the area's jolt, and give the areas' pools."""
    areas = {}
    for chain in graph.model.chains.chains.values():
        for control in chain.controls:
            if not control.area:
                continue
            name = control.area.name
            pool = own_area(control) or name.text
            if pool not in graph.pools or level_of(pool) not in graph.model.pools:
                known = [*PHONEME_AREAS, *(pool for pool in graph.pools if pool in graph.model.pools)]
                graph.report.unknown(name.span, "pool with nodes called", name.text, known)
                continue
            areas[control.name.text] = graph.pool_index(pool)
            jolt = graph.setting(level_of(pool), "jolt")
            graph.link(graph.node("controls", control.name.text), graph.whole(pool), jolt)
    return areas


def states(graph: Graph, areas: dict[str, int], final: Ints) -> tuple[State, ...]:
    """Each control node is a state, with a junction before it if it is optional, and after it if it has valves."""
    chains = graph.model.chains.chains
    places: dict[_Place, int] = {}
    for name, chain in chains.items():
        for control in chain.controls:
            forks = any(valve.origin.text == control.name.text for valve in chain.valves)
            for part, present in (("before", control.optional), ("at", True), ("after", forks)):
                if present:
                    places[control.name.text, part] = len(places)
        places[name, END] = len(places)

    def entry(chain: tree.Chain, name: str) -> int:
        return (
            places[chain.name.text, END] if name == END else places.get((name, "before"), places[name, "at"])
        )

    def junction(pool: str, destinations: dict[str, int]) -> State:
        routes = (Route(int(final[graph.pools[pool][valve]]), state) for valve, state in destinations.items())
        return State(Kind.JUNCTION, routes=tuple(routes))

    table: list[State] = []
    numbers = graph.parameters
    for chain in chains.values():
        for control, following in zip(
            chain.controls, [*(c.name.text for c in chain.controls[1:]), END], strict=True
        ):
            name, onward = control.name.text, entry(chain, successor(chain, control))
            if control.optional:
                table.append(
                    junction(f"valves.{name}", {"enter": places[name, "at"], "skip": entry(chain, following)})
                )
            lower = chains[control.through.text] if control.through else None
            kind = Kind.ZONE if lower else Kind.PAUSE
            table.append(
                State(
                    (Kind.SAY if control.area.says else Kind.SELECT) if control.area else kind,
                    node=int(final[graph.node("controls", name)]),
                    area=areas.get(name, NONE),
                    lower=entry(lower, lower.controls[0].name.text) if lower else NONE,
                    next=places.get((name, "after"), onward),
                    duration=numbers.index_of(control.after, _STEPS)
                    if control.after
                    else numbers.index("period"),
                    criterion=numbers.index_of(control.above) if control.above else NONE,
                    boost=numbers.index_of(control.boost) if control.boost else NONE,
                )
            )
            turns = {
                v.name.text: entry(chain, v.destination.text) for v in chain.valves if v.origin.text == name
            }
            if turns:
                table.append(junction(f"valves.after_{name}", {"onward": onward, **turns}))
        table.append(State(Kind.END))
    return tuple(table)
