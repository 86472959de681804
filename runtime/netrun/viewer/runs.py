"""A run of the pools as a series of contests, and the runs that it is compared with."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from attrs import evolve, frozen

from netc.ir.arrays import NONE
from netc.ir.groups import Role
from netc.ir.projections import Timing
from netc.ir.stages import Kind
from netc.pictures import caption_of
from netrun.engine.simulator import Simulator
from netrun.kernels.arrays import Array
from netrun.tasks.job import Job
from netrun.tasks.replay import Replay


@frozen(eq=False)
class Contest:
    """A selection, a choice of valve, or the end of a race."""

    step: int
    kind: Kind | None  # None for a race beside the chains
    place: tuple[int, ...]  # the states that it lies within, its own, and how often the run was there before
    parent: "Contest | None"  # the selection that its chain spells out
    winner: int
    contenders: Array  # nodes
    levels: Array  # their activations

    def level(self, node: int) -> float:
        return float(self.levels[self.contenders == node][0])

    def strongest(self, among: Array) -> int | None:
        """Of some nodes, the most active that is a contender."""
        places = np.flatnonzero(np.isin(self.contenders, among))
        return int(self.contenders[places[self.levels[places].argmax()]]) if len(places) else None


class Senders(NamedTuple):
    nodes: Array
    weights: Array


class Run:
    def __init__(
        self, job: Job, simulator: Simulator, place: int, number: int, layers: Sequence[int] = ()
    ) -> None:
        self.job = job
        self.simulator = simulator
        self.place = place
        self.number = number
        self.replay = Replay(job, simulator, place, number, layers)
        self.item = self.replay.item
        self.outcome = self.replay.outcome
        job.task.take_responses([self.outcome], simulator.values)
        self.category = job.category(self.item, self.outcome)
        self.is_right = self.category == self.item.right
        self.network = self.replay.pools.network if self.replay.pools else job.network

    @cached_property
    def calm(self) -> "Run":
        """Without noise."""
        return self._under(self.simulator.calm()) if self.simulator.is_noisy else self

    @cached_property
    def intact(self) -> "Run":
        """Without noise or lesions."""
        return self._under(self.simulator.intact()) if self.simulator.conditions.lesions else self.calm

    @cached_property
    def unprimed(self) -> "Run":
        """Without noise or its prime."""
        return Run(self._unprimed_job, self.calm.simulator, 0, self.number) if self.item.prime else self.calm

    @cached_property
    def plain(self) -> "Run":
        """Without noise, lesions or a prime, and with the source's own values in its pools."""
        conditions = self.simulator.conditions
        kept = {
            name: value
            for name, value in conditions.parameters.items()
            if name in self.job.network.layer_settings
        }
        simulator = Simulator(self.job.network, evolve(conditions, parameters=kept, seed=self.simulator.seed))
        return Run(self._unprimed_job, simulator.intact(), 0, self.number)

    @property
    def _unprimed_job(self) -> Job:
        request = evolve(self.job.requests[self.place], prime="", soa=None)
        return Job(self.job.network, [request], decide=self.job.decides)

    def _under(self, simulator: Simulator) -> "Run":
        return Run(self.job, simulator, self.place, self.number)

    @property
    def steps(self) -> range:
        return self.replay.pools.steps if self.replay.pools else range(0)

    def activations(self, nodes: Sequence[int] | Array) -> Array:
        """As [step, node], from the first of its steps."""
        assert self.replay.pools
        return self.replay.pools.activations(nodes)

    def levels(self, nodes: Sequence[int] | Array, step: int) -> Array:
        return np.asarray(self.activations(nodes)[max(0, step - self.steps.start)])

    @cached_property
    def contests(self) -> list[Contest]:
        """In a lexical decision, only those that decide."""
        found = list(self._contests())
        has_race = self.job.decides and self.network.ticks.race
        return [contest for contest in found if (contest.kind is None) == bool(has_race)]

    def _contests(self) -> Iterator[Contest]:
        assert self.replay.pools
        ticks = self.network.ticks
        chain_of = [0, *accumulate(state.kind == Kind.END for state in ticks.states)]
        within: list[tuple[int, Contest | None]] = []
        visits: dict[tuple[int, ...], int] = {}
        traces: dict[int, tuple[Array, Array]] = {}
        for step, index, winner in self.replay.pools.choices():
            while index != NONE and within and chain_of[ticks.states[within[-1][0]].lower] != chain_of[index]:
                within.pop()
            path = (index,) if index == NONE else (*(state for state, _ in within), index)
            visits[path] = visits.get(path, -1) + 1
            contest = None
            if winner != NONE and self.role_of(winner) != Role.CONSTANT:
                if index not in traces:
                    nodes = self._contenders(index)
                    traces[index] = (nodes, self.activations(nodes))
                nodes, trace = traces[index]
                kind = None if index == NONE else ticks.states[index].kind
                parent = next((own for _, own in reversed(within) if own), None)
                levels = trace[step - self.steps.start].copy()
                contest = Contest(step, kind, (*path, visits[path]), parent, winner, nodes, levels)
                yield contest
            if index != NONE and ticks.states[index].lower != NONE:
                within.append((index, contest))

    def _contenders(self, index: int) -> Array:
        ticks = self.network.ticks
        if index != NONE and ticks.states[index].routes:
            return np.array([route.valve for route in ticks.states[index].routes])
        areas = ticks.race if index == NONE else ticks.states[index].areas
        return np.concatenate([np.array(self.network.nodes_of(area.group), int) for area in areas])

    def runner_up(self, contest: Contest) -> int | None:
        """In the winner's own pool, if that has other nodes."""
        others = contest.contenders[contest.contenders != contest.winner]
        alike = others[self.network.group_of[others] == self.network.group_of[contest.winner]]
        return contest.strongest(alike if len(alike) else others)

    @cached_property
    def criteria(self) -> dict[int, float]:
        """By group."""
        numbers = list(self.simulator.values.values())
        return {
            area.group: numbers[area.criterion] for area in self.network.ticks.areas if area.criterion != NONE
        }

    @cached_property
    def weights(self) -> Array:
        """By link."""
        links = self.network.links
        return np.asarray(links.factor * np.array(list(self.simulator.values.values()))[links.parameter])

    def senders(self, node: int, *, on_selection: bool = False) -> Senders:
        links = self.network.links
        own = np.flatnonzero(links.receiver == node)
        own = own[(links.timing[own] == Timing.ON_SELECTION) == on_selection]
        return Senders(links.sender[own], self.weights[own])

    def excited_by(self, node: int) -> Array:
        """Whatever a lesion or a parameter has made of the links."""
        links = self.network.links
        return np.asarray(links.receiver[(links.sender == node) & (self.weights >= 0)])

    def role_of(self, node: int) -> Role:
        return self.network.groups[int(self.network.group_of[node])].role

    def pool_of(self, node: int) -> str:
        return caption_of(self.network.groups[self.network.group_of[node]])

    def labels(self, *nodes: int | None) -> list[str]:
        return [self.network.labels[node] for node in nodes if node is not None]

    @cached_property
    def node_of(self) -> dict[str, int]:
        """By full name, which is how runs in other versions and under other lesions know a node."""
        return {label: node for node, label in enumerate(self.network.labels)}
