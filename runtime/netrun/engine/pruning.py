"""Smaller networks: without some nodes, or with only a few of a lexicon's stems."""

from collections.abc import Collection
from itertools import pairwise

import numpy as np
from msgspec.structs import replace

from netc.ir.arrays import NONE
from netc.ir.groups import Role
from netc.ir.names import in_words, with_parts, with_role
from netc.ir.network import Network
from netc.ir.stages import Route, State
from netrun.kernels.arrays import Array


def pruned(network: Network, kept: Array) -> tuple[Network, Array]:
    """The network with only the kept nodes and without its ports, and each old row's new number, or NONE."""
    # Whole groups count on from the nodes. A gate of NONE finds the last of them, which is kept.
    rows = np.concatenate([kept, np.ones(len(network.groups), bool)])
    if kept.all():
        return network, np.arange(len(rows))
    before = np.concatenate([[0], np.cumsum(rows)]).astype(np.int32)
    links = network.links.chosen(np.flatnonzero(rows[network.links.sender]))
    links = links.chosen(np.flatnonzero(rows[links.receiver] & rows[links.gate]))
    gates = np.where(links.gate == NONE, links.gate, before[links.gate])
    names = [network.names[node] for node in np.flatnonzero(kept).tolist()]
    edges = pairwise(before[network.first_node].tolist())

    def renumbered(state: State) -> State:
        routes = tuple(Route(int(before[r.valve]), r.destination) for r in state.routes if kept[r.valve])
        node, stop = (int(before[n]) if n != NONE and kept[n] else NONE for n in (state.node, state.stop))
        return replace(state, node=node, stop=stop, routes=routes)

    clock = replace(
        network.ticks, states=tuple(map(renumbered, network.ticks.states)), preset=(), versions=()
    )
    small = replace(
        network,
        groups=tuple(
            replace(g, labels=tuple(names[a:b])) for g, (a, b) in zip(network.groups, edges, strict=True)
        ),
        stages=(*network.stages[:-1], replace(network.stages[-1], clock=clock)),
        ports=network.codings,
        links=replace(links, sender=before[links.sender], receiver=before[links.receiver], gate=gates),
        frequency=network.frequency[kept],
        familiarity=network.familiarity[kept],
    )
    return small, np.where(rows, before[:-1], NONE)


def used_by(network: Network, stems: Collection[int]) -> Array:
    """Which nodes a network of just these stems would have."""
    kept = ~in_words(network) | with_role(network, Role.AFFIX)
    kept[list(stems)] = True
    return with_parts(network, kept)
