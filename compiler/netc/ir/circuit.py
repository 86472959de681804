"""A localist network as flat arrays: nodes in pools, links, and control chains."""

from collections.abc import Collection
from enum import IntEnum
from functools import cached_property
from typing import Any

import numpy as np
from attrs import astuple, evolve, frozen
from numpy.typing import NDArray

from netc.base import limits
from netc.base.errors import NetcError, normal, unknown
from netc.ir.arrays import NONE, Floats, Ints, ints, require, require_column, require_indices

# The numbers that every pool has. Each is a parameter, such as `syllables.decay`.
DYNAMICS = (
    "decay",
    "threshold",
    "inhibition",
    "rest",
    "frequency_rest",
    "floor",
    "ceiling",
    "noisiness",
    "noise_growth",
)

_WORD_LEVELS = ("stems", "morphemes", "syllables", "phonemes")

ALWAYS = 0  # the node that is always on; constant input is a link from it


class Rule(IntEnum):
    INTERACTIVE = 0  # input counts for less as activation nears its limit
    LINEAR = 1
    CLAMPED = 2  # set by the control chains, and never updated


class Reach(IntEnum):
    """When a link carries activation."""

    ALWAYS = 0
    IF_ACTIVE = 1  # only to a receiver that is above its threshold already
    ON_SELECTION = 2  # once, when the sender is selected


class Kind(IntEnum):
    """What a run does at a state of a control chain."""

    SELECT = 0  # waits a period, then selects in its area
    SAY = 1  # the same, and outputs the winner
    PAUSE = 2  # waits a period
    ZONE = 3  # takes no time itself, and stays on through its lower chain
    JUNCTION = 4  # goes on through the most active valve
    END = 5


@frozen
class Pool:
    """A run of nodes that share their settings and inhibit each other."""

    name: str
    start: int
    stop: int
    rule: Rule
    dynamics: tuple[int, ...]  # a parameter for each of DYNAMICS


@frozen(eq=False)
class Links:
    """One row a link. Its weight is `factor` times the value of `parameter`."""

    sender: Ints
    receiver: Ints  # a node or, counting on from the last node, a whole pool
    gate: Ints  # a node whose output scales the link, or NONE
    parameter: Ints
    factor: Floats
    reach: Ints

    def __len__(self) -> int:
        return len(self.sender)

    def chosen(self, rows: NDArray[Any]) -> "Links":
        return Links(*(column[rows] for column in astuple(self, recurse=False)))

    def joined(self, more: "Links") -> "Links":
        pairs = zip(astuple(self, recurse=False), astuple(more, recurse=False), strict=True)
        return Links(*map(np.concatenate, pairs))


@frozen
class Route:
    valve: int  # node
    destination: int  # state


@frozen
class State:
    kind: Kind
    node: int = NONE  # the control node
    area: int = NONE  # pool
    lower: int = NONE  # first state of the chain that it passes through
    next: int = NONE
    duration: int = NONE  # parameter, in steps
    criterion: int = NONE  # parameter: the activation that a winner must pass
    boost: int = NONE  # parameter: what the winner gains, instead of being inhibited
    routes: tuple[Route, ...] = ()


@frozen(eq=False)
class Circuit:
    names: tuple[str, ...]  # of the nodes, each within its pool
    pools: tuple[Pool, ...]
    links: Links
    states: tuple[State, ...]  # a run starts at the first
    familiarity: Floats  # [node], from 0 to 1; a node rests at `rest` plus this times `frequency_rest`
    preset: tuple[int, ...]  # nodes that start every run at 1
    spare_links: Links | None = None  # of settings that the source leaves at 0, for a run that sets them

    def with_links_of(self, parameters: Collection[int]) -> "Circuit":
        """The circuit for a run that sets these parameters."""
        if (
            self.spare_links is None
            or not (wanted := np.isin(self.spare_links.parameter, list(parameters))).any()
        ):
            return self
        return evolve(self, links=self.links.joined(self.spare_links.chosen(wanted)), spare_links=None)

    @cached_property
    def pool_of(self) -> Ints:
        sizes = [pool.stop - pool.start for pool in self.pools]
        return np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)

    @cached_property
    def labels(self) -> list[str]:
        """The nodes' full names, such as `phonemes.onset.l`."""
        return [f"{pool.name}.{name}" for pool in self.pools for name in self.names[pool.start : pool.stop]]

    @cached_property
    def depth(self) -> Ints:
        """Each node's place among the levels from stems (0) down to phonemes (3), or NONE."""
        levels = (pool.name.partition(".")[0] for pool in self.pools)
        return ints(_WORD_LEVELS.index(level) if level in _WORD_LEVELS else NONE for level in levels)[
            self.pool_of
        ]

    def with_parts(self, chosen: NDArray[np.bool_]) -> NDArray[np.bool_]:
        """The chosen nodes, and the morphs, syllables and phonemes that they are made of."""
        found, depths = chosen.copy(), np.concatenate([self.depth, np.full(len(self.pools), NONE)])
        for level in range(1, len(_WORD_LEVELS)):
            receivers = self.links.receiver[(found & (self.depth == level - 1))[self.links.sender]]
            found[receivers[depths[receivers] == level]] = True
        return found

    def find(self, name: str) -> list[int]:
        """The nodes that a user's name stands for. It may be any run of a label's parts, such as `onset`."""
        wanted = f".{normal(name)}."
        nodes = [node for node, label in enumerate(self.labels) if wanted in f".{label}."]
        if not nodes:
            known = [*(pool.name for pool in self.pools), *self.names, *self.labels]
            raise NetcError(unknown("node or pool", name, known))
        return nodes

    def check(self, parameters: int) -> None:
        nodes = len(self.names)
        edges = [0, *(pool.stop for pool in self.pools)]
        require(0 < nodes <= limits.NODES and edges[-1] == nodes, "the pools do not cover the nodes")
        for pool, start in zip(self.pools, edges, strict=False):
            require(start == pool.start <= pool.stop, "the pools do not cover the nodes")
            require(len(pool.dynamics) == len(DYNAMICS), "a pool lacks settings")
            require_indices("pool settings", pool.dynamics, parameters)
        require_column("familiarities", self.familiarity, np.float32, nodes)
        require_indices("preset nodes", self.preset, nodes)
        for links in (self.links, self.spare_links):
            if links is not None:
                self._check_links(links, parameters)
        for state in self.states:
            self._check_state(state, parameters)

    def _check_links(self, links: Links, parameters: int) -> None:
        nodes = len(self.names)
        require_column("link factors", links.factor, np.float32, links.sender.size)
        for name, column, size in (
            ("link senders", links.sender, nodes),
            ("link receivers", links.receiver, nodes + len(self.pools)),
            ("link gates", links.gate, nodes),
            ("link parameters", links.parameter, parameters),
            ("link kinds", links.reach, len(Reach)),
        ):
            require_column(name, column, np.int32, links.sender.size)
            require_indices(name, column, size, optional=column is links.gate)
        require((links.receiver[links.reach != Reach.ALWAYS] < nodes).all(), "a link needs a single receiver")

    def _check_state(self, state: State, parameters: int) -> None:
        nodes, states = len(self.names), len(self.states)
        control = state.kind < Kind.JUNCTION
        require_indices("control nodes", state.node, nodes, optional=not control)
        require_indices("control areas", state.area, len(self.pools), optional=state.kind > Kind.SAY)
        require_indices("lower chains", state.lower, states, optional=state.kind != Kind.ZONE)
        require_indices("next states", state.next, states, optional=not control)
        require_indices("durations", state.duration, parameters, optional=state.kind > Kind.PAUSE)
        require_indices("control settings", [state.criterion, state.boost], parameters, optional=True)
        require(control or state.lower == NONE, "only a control node has a lower chain")
        require_indices("valves", [route.valve for route in state.routes], nodes)
        require_indices("routes", [route.destination for route in state.routes], states)
