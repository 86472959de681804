"""Finds the groups and nodes that a user means."""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from netc.base.errors import NetcError, listing, normal, unknown
from netc.ir.groups import Dropout, Role
from netc.ir.network import Network
from netc.ir.projections import Strongest

# From a word down to its sounds.
_WORD_LEVELS = ((Role.STEM,), (Role.STEM_MORPH, Role.AFFIX), (Role.SYLLABLE,), (Role.PHONEME,))


def find_groups(network: Network, name: str) -> list[int]:
    """A group by its name or its last part; the pools of a level; or the hidden layers of a part."""
    groups = dict(enumerate(network.groups))
    exact = [index for index, group in groups.items() if group.name == name]
    members = [
        index
        for index, group in groups.items()
        if group.family == name
        and (index not in network.layout.layers or (group.has_weights and not group.is_output))
    ]
    if exact or members:
        return sorted({*exact, *members})
    short = [index for index, group in groups.items() if group.name.endswith(f".{name}")]
    if len(short) > 1:
        raise NetcError(f"'{name}' could be {listing(groups[index].name for index in short)}")
    if not short:
        shown = [group for group in network.groups if not isinstance(group.rule, Dropout)]
        known = [*(group.family for group in shown if group.family), *(group.name for group in shown)]
        raise NetcError(unknown("pool or layer", name, known))
    return short


def find_nodes(network: Network, name: str) -> list[int]:
    """The nodes that have some run of the parts of their full names, such as `onset` or `onset.l`.

    A name that begins some full names means only those, since a lexicon may have the word "words".
    """
    wanted = f".{normal(name)}."
    nodes = [node for node, label in enumerate(network.labels) if wanted in f".{label}."]
    nodes = [node for node in nodes if f".{network.labels[node]}.".startswith(wanted)] or nodes
    if not network.names:
        raise NetcError(f"{network.name} has only layers, whose units have no names")
    if not nodes:
        known = [*(group.name for group in network.groups), *network.names, *network.labels]
        raise NetcError(unknown("node or pool", name, known))
    return nodes


def with_role(network: Network, *roles: Role) -> NDArray[np.bool_]:
    """By node."""
    return np.array([group.role in roles for group in network.groups])[network.group_of]


def in_words(network: Network) -> NDArray[np.bool_]:
    """By node: whether it is a stem, or a part that stems are made of."""
    return with_role(network, *(role for level in _WORD_LEVELS for role in level))


def with_parts(network: Network, chosen: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """The chosen nodes, and the morphs, syllables and phonemes that they are made of."""
    found = chosen.copy()
    links = network.links
    levels = [with_role(network, *roles) for roles in _WORD_LEVELS]
    for upper, lower in pairwise(levels):
        receivers = links.receiver[(found & upper)[links.sender]]
        receivers = receivers[receivers < len(found)]
        found[receivers[lower[receivers]]] = True
    return found


def word_pools(network: Network) -> list[int]:
    """Those that word nodes drive, which have a node for every word."""
    return [p.receiver for p in network.projections if isinstance(p.form, Strongest)]
