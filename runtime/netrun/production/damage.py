"""Lesions of a localist network."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from attrs import evolve

from netc.base.errors import NetcError, listing, unknown
from netc.ir.circuit import Circuit, Rule
from netrun.kernels.arrays import Array
from netrun.lesions import ON_UNITS, Lesion


class Damaged(NamedTuple):
    circuit: Circuit
    kept: Array  # [node]
    noise: Array  # [pool]: the SD that is added


def damage(circuit: Circuit, lesions: Sequence[Lesion], seed: int) -> Damaged:
    links, pool_of = circuit.links, circuit.pool_of
    kept, noise, factor = np.ones(len(pool_of), bool), np.zeros(len(circuit.pools)), links.factor
    for lesion in lesions:
        sender, _, receiver = lesion.place.rpartition("->")
        pools = _pools(circuit, receiver)
        if lesion.method in ON_UNITS and any(circuit.pools[pool].rule == Rule.CLAMPED for pool in pools):
            raise NetcError(f"{receiver} is set from outside, so only its links can be damaged")
        if lesion.method == "activation_noise":
            noise[pools] = np.hypot(noise[pools], lesion.severity)
        elif lesion.method == "remove_units":
            nodes = np.flatnonzero(np.isin(pool_of, pools))
            kept[nodes[lesion.struck(seed, "nodes", len(nodes))]] = False
        else:
            chosen = np.isin(np.concatenate([pool_of, np.arange(len(circuit.pools))])[links.receiver], pools)
            if sender:
                chosen &= np.isin(pool_of[links.sender], _pools(circuit, sender))
            if not chosen.any():
                raise NetcError(f"no link goes {f'from {sender} ' * bool(sender)}into {receiver}")
            factor = factor.copy()
            factor[chosen] = lesion.changed(factor[chosen], seed, "links", abs(factor[chosen]))
    return Damaged(evolve(circuit, links=evolve(links, factor=factor)) if lesions else circuit, kept, noise)


def _pools(circuit: Circuit, name: str) -> list[int]:
    """A pool by its name or last part, or all the pools of a level."""
    names = [pool.name for pool in circuit.pools]
    exact = [index for index, pool in enumerate(names) if name in (pool, pool.partition(".")[0])]
    short = [index for index, pool in enumerate(names) if pool.endswith(f".{name}")]
    if not exact and len(short) > 1:
        raise NetcError(f"'{name}' could be the pool {listing(names[index] for index in short)}")
    if not exact + short:
        raise NetcError(unknown("pool", name, [*(pool.partition(".")[0] for pool in names), *names]))
    return exact or short
