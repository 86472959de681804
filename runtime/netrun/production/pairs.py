"""Cuts a lexicon down to a few stems, like the two-noun networks of the paper."""

from collections.abc import Collection, Sequence

import numpy as np
from attrs import evolve

from netc.ir.arrays import NONE
from netc.ir.circuit import Circuit, Links, Route
from netrun.production.batches import Trial

_LEVELS = ("stems", "morphemes", "syllables", "phonemes")  # from the top down


def only_stems(
    circuit: Circuit, stems: Collection[int], trials: Sequence[Trial]
) -> tuple[Circuit, list[Trial]]:
    """The circuit without the other stems and all that only they use, and the trials renumbered for it."""
    names, links, nodes = [pool.name for pool in circuit.pools], circuit.links, len(circuit.names)
    levels = [name.partition(".")[0] for name in names]
    depth = np.array([_LEVELS.index(level) if level in _LEVELS else NONE for level in levels])[
        circuit.pool_of
    ]
    suffix = np.array(
        [level == "morphemes" and name != "morphemes.stem" for name, level in zip(names, levels, strict=True)]
    )
    kept = np.concatenate([(depth == NONE) | suffix[circuit.pool_of], np.ones(len(names), bool)])
    kept[list(stems)] = True
    depth = np.concatenate([depth, np.full(len(names), NONE)])
    for level in range(1, len(_LEVELS)):
        receivers = links.receiver[(kept & (depth == level - 1))[links.sender]]
        kept[receivers[depth[receivers] == level]] = True
    before = np.concatenate([[0], np.cumsum(kept)]).astype(np.int32)  # a kept node's new number
    rows = np.flatnonzero(kept[links.sender])
    rows = rows[
        kept[links.receiver[rows]] & kept[links.gate[rows]]
    ]  # NONE finds the last pool, which is kept

    def new(node: int) -> int:
        return NONE if node == NONE else int(before[node])

    gates = links.gate[rows]
    small = Circuit(
        tuple(circuit.names[node] for node in np.flatnonzero(kept[:nodes])),
        tuple(evolve(pool, start=new(pool.start), stop=new(pool.stop)) for pool in circuit.pools),
        Links(
            before[links.sender[rows]],
            before[links.receiver[rows]],
            np.where(gates == NONE, gates, before[gates]),
            links.parameter[rows],
            links.factor[rows],
            links.reach[rows],
        ),
        tuple(
            evolve(
                state,
                node=new(state.node),
                routes=tuple(Route(new(r.valve), r.destination) for r in state.routes),
            )
            for state in circuit.states
        ),
        circuit.familiarity[kept[:nodes]],
        tuple(map(new, circuit.preset)),
    )
    return small, [
        Trial(trial.key, [(new(node), step, level) for node, step, level in trial.starts]) for trial in trials
    ]
