"""The cheap step before the kernel: parameter values become weights and pool settings."""

from collections.abc import Mapping

import numpy as np

from netc.base.errors import NetcError
from netc.ir.arrays import NONE
from netc.ir.circuit import DYNAMICS, Circuit, Kind, Reach
from netc.ir.network import Network
from netrun.kernels.localist.layout import LINK, POOL, ROUTE, STATE, Net

_SMALL_POOL = 64  # nodes; not worth keeping track of


class Binder:
    """Lays a network out for the kernel once, so that each set of parameter values costs little."""

    def __init__(self, network: Network, circuit: Circuit | None = None) -> None:
        """`circuit` stands in for the network's own."""
        circuit = circuit or network.circuit
        if circuit is None or not circuit.states:
            raise NetcError(f"{network.name} has no control chain, so it cannot produce a word")
        self._lead = network.morphology.lead if network.morphology else 0
        links, nodes = circuit.links, len(circuit.names)
        pulled = links.reach == Reach.IF_ACTIVE
        group = np.where(pulled, links.receiver, links.sender).astype(np.int64) * len(Reach) + links.reach
        order = np.argsort(group, kind="stable")
        self._parameter, self._factor = links.parameter[order], links.factor[order]
        self._dynamics = np.array([pool.dynamics for pool in circuit.pools])
        self._duration = np.array([state.duration for state in circuit.states])
        table = np.zeros(len(links), LINK)
        table["other"], table["gate"] = (
            np.where(pulled, links.sender, links.receiver)[order],
            links.gate[order],
        )
        pools = np.array([(p.start, p.stop, p.rule, 0, *[0] * len(DYNAMICS)) for p in circuit.pools], POOL)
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
                )
            )
            routes += [(route.valve, route.destination) for route in s.routes]
        self._blank = Net(
            pools,
            np.concatenate([circuit.pool_of, np.arange(len(pools))]).astype(np.uint32),
            circuit.familiarity,
            table,
            np.searchsorted(group[order], np.arange(nodes * len(Reach) + 1)).astype(np.uint32),
            np.array(states, STATE),
            np.array(routes, ROUTE),
            np.zeros(0, np.uint32),
            0,
            0,
        )
        self._pool_of, self._familiarity = circuit.pool_of, circuit.familiarity
        self._names = [pool.name for pool in circuit.pools]

    def bind(self, values: Mapping[str, float]) -> Net:
        numbers = np.fromiter(values.values(), np.float64)
        pools, links, states = self._blank.pools.copy(), self._blank.links.copy(), self._blank.states.copy()
        for name, column in zip(DYNAMICS, numbers[self._dynamics].T, strict=True):
            pools[name] = column
        pools["noisiness"] *= values["noise"]
        pools["inhibition"] *= pools["stop"] - pools["start"] > 1
        rest = pools["rest"][self._pool_of] + pools["frequency_rest"][self._pool_of] * self._familiarity
        ends = np.array([pools["rest"], pools["rest"] + pools["frequency_rest"]])
        disordered = (ends.min(axis=0) < pools["floor"]) | (pools["ceiling"] < ends.max(axis=0))
        if disordered.any():
            raise NetcError(
                f"the pool {self._names[disordered.argmax()]} must rest between its floor and ceiling"
            )
        # Inhibition cannot move a node that is at the floor, and at rest it must send nothing.
        still = (
            (pools["noisiness"] == 0)
            & (ends.max(axis=0) == pools["floor"])
            & (pools["floor"] <= pools["threshold"])
        )
        pools["sleeps"] = still & (pools["stop"] - pools["start"] > _SMALL_POOL)
        links["weight"] = self._factor * numbers[self._parameter]
        states["duration"] = np.where(self._duration == NONE, 0, numbers[self._duration])
        noisy = np.unique(np.flatnonzero(pools["noisiness"][self._pool_of]) & ~1).astype(np.uint32)
        begin = self._lead + int(values["delay"])
        return self._blank._replace(
            noisy_pairs=noisy,
            rest=rest,
            pools=pools,
            links=links,
            states=states,
            begin=begin,
            limit=int(values["limit"]),
        )
