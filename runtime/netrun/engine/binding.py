"""The cheap step before the tick kernel: parameter values become weights and pool settings."""

from collections.abc import Mapping

import numpy as np
from msgspec.structs import astuple

from netc.base import limits
from netc.base.errors import NetcError
from netc.ir.arrays import NONE
from netc.ir.groups import DYNAMICS, Group, Interactive, Leaky, Linear, Role
from netc.ir.network import Network
from netc.ir.projections import LINK_TIMINGS, Timing
from netc.ir.stages import Kind, State
from netrun.kernels.arrays import Array
from netrun.kernels.noise import LARGEST
from netrun.kernels.ticks.layout import AREA, LINK, POOL, ROUTE, STATE, Net, Update

_SMALL_POOL = 64  # nodes; not worth keeping track of
_NO_LIMIT = 1e6  # a ceiling this high is there only because a pool must have one
# These follow the parameters' values, so that an index from the end finds them, and NONE finds minus infinity.
_CONSTANTS = (0.0, 1.0, -np.inf)
_ZERO, _ONE = -3, -2
_UPDATES = {Interactive: Update.INTERACTIVE, Linear: Update.LINEAR, Leaky: Update.LEAKY}


class Binder:
    """Lays a network out for the kernel once, so that each set of parameter values costs little."""

    def __init__(self, network: Network) -> None:
        self._network = network
        self._lay_links()
        self._pools = np.array([self._pool(index, g) for index, g in enumerate(network.groups)], POOL)
        clamped = [_ONE if name == "ceiling" else _ZERO for name in DYNAMICS]
        self._dynamics = np.array([astuple(g.dynamics) if g.dynamics else clamped for g in network.groups])
        self._pool_of = np.concatenate([network.group_of, np.arange(len(network.groups))]).astype(np.uint32)
        self._lay_states(network.ticks.states)

    def _lay_links(self) -> None:
        """A link that reaches only an active node is listed under its receiver, and the others under their senders."""
        links = self._network.links
        is_pulled = links.timing == Timing.IF_ACTIVE
        keys = (
            np.where(is_pulled, links.receiver, links.sender).astype(np.int64) * LINK_TIMINGS + links.timing
        )
        order = np.argsort(keys, kind="stable")
        self._parameter = links.parameter[order]
        self._factor = links.factor[order]
        self._links = np.zeros(len(links), LINK)
        self._links["other"] = np.where(is_pulled, links.sender, links.receiver)[order]
        self._links["gate"] = links.gate[order]
        every_key = np.arange(len(self._network.group_of) * LINK_TIMINGS + 1)
        self._first_link = np.searchsorted(keys[order], every_key).astype(np.uint32)

    def _pool(self, index: int, group: Group) -> tuple[float, ...]:
        nodes = self._network.nodes_of(index)
        update = _UPDATES[type(group.rule)] if group.dynamics else Update.NONE
        activation = group.rule.activation if isinstance(group.rule, Leaky) else 0
        return (nodes.start, nodes.stop, update, activation, 0, 0, 0, *[0] * len(DYNAMICS))

    def _lay_states(self, states: tuple[State, ...]) -> None:
        ends = [index for index, state in enumerate(states) if state.kind == Kind.END]
        self._states = np.zeros(len(states), STATE)
        for name in ("kind", "node", "lower", "next", "stop", "exit"):
            self._states[name] = [getattr(state, name) for state in states]
        self._states["noted"] = [selects_syllables(self._network, state) for state in states]
        self._states["lower_end"] = [next((end for end in ends if end >= state.lower), 0) for state in states]
        for name, counts in (
            ("area", [len(s.areas) for s in states]),
            ("route", [len(s.routes) for s in states]),
        ):
            self._states[f"last_{name}"] = np.cumsum(counts)
            self._states[f"first_{name}"] = np.cumsum(counts) - counts
        self._routes = np.array([astuple(route) for state in states for route in state.routes], ROUTE)
        self._areas = np.array([(area.group, 0) for area in self._network.ticks.areas], AREA)
        self._criteria = np.array([area.criterion for area in self._network.ticks.areas], int)
        self._durations = np.array([_ZERO if state.duration == NONE else state.duration for state in states])
        self._boosts = np.array([state.boost for state in states])

    def bind(self, values: Mapping[str, float], extra_noise: Array | float = 0.0) -> Net:
        """`extra_noise` is an SD for each group, on top of the network's own."""
        numbers = np.array([*values.values(), *_CONSTANTS])
        group_of = self._network.group_of
        pools = self._bound_pools(numbers, values["noise"], extra_noise)
        links = self._links.copy()
        links["weight"] = self._factor * numbers[self._parameter]
        states = self._states.copy()
        states["duration"] = numbers[self._durations]
        states["boost"] = numbers[self._boosts]
        areas = self._areas.copy()
        areas["criterion"] = numbers[self._criteria]
        return Net(
            pools=pools,
            pool_of=self._pool_of,
            rest=pools["rest"][group_of] + pools["frequency_rest"][group_of] * self._network.familiarity,
            links=links,
            first_link=self._first_link,
            states=states,
            areas=areas,
            first_in_race=len(areas) - len(self._network.ticks.race),
            routes=self._routes,
            begin=self._network.ticks.lead + int(values["delay"]),
            limit=int(values["limit"]),
            longest=limits.WORD_LENGTH * (2 if states["noted"].any() else 1),
        )

    def _bound_pools(self, numbers: Array, noise: float, extra_noise: Array | float) -> Array:
        pools = self._pools.copy()
        for name, column in zip(DYNAMICS, numbers[self._dynamics].T, strict=True):
            pools[name] = column
        sizes = pools["stop"] - pools["start"]
        pools["noisiness"] = np.hypot(pools["noisiness"] * noise, extra_noise)
        pools["noise_growth"] *= noise > 0
        pools["runaway"] = np.where(pools["ceiling"] >= _NO_LIMIT, pools["ceiling"] / 2, np.inf)
        pools["inhibition"] *= sizes > 1
        ends = np.array([pools["rest"], pools["rest"] + pools["frequency_rest"]])
        highest = ends.max(axis=0)
        disordered = (ends.min(axis=0) < pools["floor"]) | (pools["ceiling"] < highest)
        if disordered.any():
            name = self._network.groups[disordered.argmax()].name
            raise NetcError(f"the pool {name} must rest between its floor and ceiling")
        # Inhibition cannot move a node that is at the floor, and at rest it must send nothing.
        is_still = (highest == 0) & (pools["floor"] == 0) & (pools["rule"] != Update.LEAKY.value)
        drift = _drift(pools)
        pools["sleeps"] = is_still & (sizes > _SMALL_POOL) & ((drift == 0) | (drift < pools["threshold"]))
        pools["drift"] = np.where(pools["sleeps"], drift, 0)
        return pools


def _drift(pools: Array) -> Array:
    """The furthest that noise alone can lift a node from 0: to where decay takes back the largest draw."""
    lift = (
        LARGEST
        * pools["noisiness"]
        * np.where(pools["rule"] == Update.INTERACTIVE.value, pools["ceiling"], 1)
    )
    is_bounded = (pools["noise_growth"] == 0) & ((lift == 0) | ((pools["decay"] > 0) & (pools["decay"] <= 1)))
    return np.where(is_bounded, lift / pools["decay"].clip(1e-9), np.inf)


def selects_syllables(network: Network, state: State) -> bool:
    return state.kind == Kind.SELECT and {network.groups[a.group].role for a in state.areas} == {
        Role.SYLLABLE
    }
