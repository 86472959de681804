"""The pools that hold a trained output's reading, a syllable each, while the control chains speak it."""

from collections.abc import Iterator

from netc.checking.frames import syllable_parts
from netc.ir.arrays import Ints
from netc.ir.projections import ALWAYS, Planned, Projection, Timing
from netc.lowering.graph import Graph, origin_of
from netc.syntax import tree


class Plans:
    """A plan has a node for each sound in each slot of its syllable. Those of the reading are driven."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        plan = graph.model.chains.plan
        self._positions = plan.controls if plan else []
        self._slots = [self._add_syllable(position) for position in self._positions]

    def _add_syllable(self, position: tree.Control) -> list[list[int]]:
        """The first node of each slot, for the onset, the nucleus and the coda."""
        graph, model = self._graph, self._graph.model
        assert position.through
        pool, span = f"plans.{position.name.text}", position.name.span
        turn = graph.node("controls", position.name.text)
        parts = syllable_parts(model.chains.chains[position.through.text])
        graph.pool_index(pool, span)
        firsts: list[list[int]] = [[] for _ in parts]
        for controls, sounds, slots in zip(parts, model.words.phonology.sounds_by_part, firsts, strict=True):
            for control in controls:
                nodes = [graph.node(pool, f"{control.name.text}.{sound}") for sound in sounds]
                slots += nodes[:1]
                for node, sound in zip(nodes, sounds, strict=True):
                    phoneme = graph.node(f"phonemes.{control.name.text}", sound)
                    graph.link(node, phoneme, graph.required("phonemes", "weight", span), gate=turn)
                    graph.link(node, phoneme, graph.setting("plans", "overlap"))
                self._vote(nodes, control, turn)
        self._vote(list(graph.pools[pool].values()), position, ALWAYS)
        graph.check_size(span)
        return firsts

    def _vote(self, voters: list[int], control: tree.Control, gate: int) -> None:
        """An optional control node is entered if its part of the plan outweighs a steady vote to skip it."""
        graph, span = self._graph, control.name.span
        if control.optional:
            valves = f"valves.{control.name.text}"
            for voter in voters:
                graph.link(
                    voter, graph.node(valves, "enter"), graph.required("valves", "weight", span), gate=gate
                )
            graph.link(gate, graph.node(valves, "skip"), graph.required("plans", "skip", span))

    def projections(self, output: int, final: Ints) -> Iterator[Projection]:
        graph = self._graph
        for syllable, (position, parts) in enumerate(zip(self._positions, self._slots, strict=True)):
            onset, nucleus, coda = (tuple(final[firsts].tolist()) for firsts in parts)
            weight = graph.required("plans", "weight", position.name.span)
            form = Planned(syllable, (onset, nucleus, coda), weight, graph.setting("plans", "evidence"))
            receiver = graph.pool_index(f"plans.{position.name.text}")
            yield Projection(output, receiver, form, Timing.HELD, origin_of(position.name.span))
