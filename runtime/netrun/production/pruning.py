"""Smaller circuits: without some nodes, or with only a few of a lexicon's stems."""

from collections.abc import Collection

import numpy as np
from attrs import evolve

from netc.ir.arrays import NONE
from netc.ir.circuit import Circuit, Route
from netrun.kernels.arrays import Array


def pruned(circuit: Circuit, kept: Array) -> tuple[Circuit, Array]:
    """The circuit with only the kept nodes, and each old node's new number, or NONE."""
    if kept.all():
        return circuit, np.arange(len(kept))
    rows = np.concatenate(
        [kept, np.ones(len(circuit.pools), bool)]
    )  # a gate of NONE finds the last pool, which is kept
    before = np.concatenate([[0], np.cumsum(rows)]).astype(np.int32)
    links = circuit.links.chosen(np.flatnonzero(rows[circuit.links.sender]))
    links = links.chosen(np.flatnonzero(rows[links.receiver] & rows[links.gate]))

    def new(node: int) -> int:
        return NONE if node == NONE else int(before[node])

    gates = np.where(links.gate == NONE, links.gate, before[links.gate])
    small = Circuit(
        tuple(circuit.names[node] for node in np.flatnonzero(kept)),
        tuple(evolve(pool, start=new(pool.start), stop=new(pool.stop)) for pool in circuit.pools),
        evolve(links, sender=before[links.sender], receiver=before[links.receiver], gate=gates),
        tuple(
            evolve(
                state,
                node=new(state.node),
                routes=tuple(Route(new(r.valve), r.destination) for r in state.routes if kept[r.valve]),
            )
            for state in circuit.states
        ),
        circuit.familiarity[kept],
        tuple(new(node) for node in circuit.preset if kept[node]),
    )
    return small, np.where(kept, before[: len(kept)], NONE)


def used_by(circuit: Circuit, stems: Collection[int]) -> Array:
    """Which nodes a network of just these stems would have, like the two-noun networks of the paper."""
    suffixes = np.array(
        [pool.name.startswith("morphemes.") and pool.name != "morphemes.stem" for pool in circuit.pools]
    )
    kept = (circuit.depth == NONE) | suffixes[circuit.pool_of]
    kept[list(stems)] = True
    return circuit.with_parts(kept)
