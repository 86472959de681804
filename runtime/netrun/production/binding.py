"""The cheap step before the kernel: parameter values become weights and pool settings."""

from collections.abc import Mapping

import numpy as np

from netc.base.errors import NetcError
from netc.ir.arrays import NONE
from netc.ir.circuit import DYNAMICS, Circuit, Kind, Reach
from netrun.kernels.arrays import Array
from netrun.kernels.localist.layout import LINK, POOL, ROUTE, STATE, Net

_SMALL_POOL = 64  # nodes; not worth keeping track of
_NO_LIMIT = 1e6  # a ceiling this high is there only because a pool must have one
_STATE_SETTINGS = {
    "duration": 0,
    "criterion": -np.inf,
    "boost": -np.inf,
}  # and their values where there are none


class Binder:
    """Lays a circuit out for the kernel once, so that each set of parameter values costs little."""

    def __init__(self, circuit: Circuit, lead: int) -> None:
        self._circuit, self._lead, links = circuit, lead, circuit.links
        pulled = links.reach == Reach.IF_ACTIVE
        group = np.where(pulled, links.receiver, links.sender).astype(np.int64) * len(Reach) + links.reach
        order = np.argsort(group, kind="stable")
        self._parameter, self._factor = links.parameter[order], links.factor[order]
        self._links = np.zeros(len(links), LINK)
        self._links["other"], self._links["gate"] = (
            np.where(pulled, links.sender, links.receiver)[order],
            links.gate[order],
        )
        self._first_link = np.searchsorted(
            group[order], np.arange(len(circuit.names) * len(Reach) + 1)
        ).astype(np.uint32)
        self._dynamics = np.array([pool.dynamics for pool in circuit.pools])
        self._pools = np.array(
            [(p.start, p.stop, p.rule, 0, 0, *[0] * len(DYNAMICS)) for p in circuit.pools], POOL
        )
        self._pool_of = np.concatenate([circuit.pool_of, np.arange(len(circuit.pools))]).astype(np.uint32)
        self._settings = {
            name: np.array([getattr(s, name) for s in circuit.states]) for name in _STATE_SETTINGS
        }
        states, routes = [], list[tuple[int, int]]()
        ends = [index for index, state in enumerate(circuit.states) if state.kind == Kind.END]
        for s in circuit.states:
            lower_end = next((end for end in ends if end >= s.lower), 0)
            states.append(
                (
                    s.kind,
                    s.node,
                    s.area,
                    s.lower,
                    lower_end,
                    s.next,
                    0,
                    len(routes),
                    len(routes) + len(s.routes),
                    0,
                    0,
                )
            )
            routes += [(route.valve, route.destination) for route in s.routes]
        self._states, self._routes = np.array(states, STATE), np.array(routes, ROUTE)

    def bind(self, values: Mapping[str, float], extra_noise: Array | float = 0.0) -> Net:
        """`extra_noise` is an SD for each pool, on top of the network's own."""
        circuit, numbers = self._circuit, np.fromiter(values.values(), np.float64)
        pools, links, states = self._pools.copy(), self._links.copy(), self._states.copy()
        for name, column in zip(DYNAMICS, numbers[self._dynamics].T, strict=True):
            pools[name] = column
        sizes = pools["stop"] - pools["start"]
        pools["noisiness"] = np.hypot(pools["noisiness"] * values["noise"], extra_noise)
        pools["noise_growth"] *= values["noise"] > 0
        noisy = (pools["noisiness"] > 0) | (pools["noise_growth"] > 0)
        pools["runaway"] = np.where(pools["ceiling"] >= _NO_LIMIT, pools["ceiling"] / 2, np.inf)
        pools["inhibition"] *= sizes > 1
        ends = np.array([pools["rest"], pools["rest"] + pools["frequency_rest"]])
        disordered = (ends.min(axis=0) < pools["floor"]) | (pools["ceiling"] < ends.max(axis=0))
        if disordered.any():
            raise NetcError(
                f"the pool {circuit.pools[disordered.argmax()].name} must rest between its floor and ceiling"
            )
        # Inhibition cannot move a node that is at the floor, and at rest it must send nothing.
        still = ~noisy & (ends.max(axis=0) == pools["floor"]) & (pools["floor"] == 0)
        pools["sleeps"] = still & (sizes > _SMALL_POOL)
        links["weight"] = self._factor * numbers[self._parameter]
        for name, absent in _STATE_SETTINGS.items():
            states[name] = np.where(self._settings[name] == NONE, absent, numbers[self._settings[name]])
        return Net(
            pools=pools,
            pool_of=self._pool_of,
            rest=pools["rest"][circuit.pool_of]
            + pools["frequency_rest"][circuit.pool_of] * circuit.familiarity,
            links=links,
            first_link=self._first_link,
            states=states,
            routes=self._routes,
            noisy_pairs=np.unique(np.flatnonzero(noisy[circuit.pool_of]) & ~1).astype(np.uint32),
            begin=self._lead + int(values["delay"]),
            limit=int(values["limit"]),
        )
