"""Warnings of a model that is legal but probably not what was meant."""

import math
import operator
from collections.abc import Sequence
from functools import reduce
from itertools import product

import numpy as np

from netc.base.diagnostics import Report
from netc.checking.words import Entry, Words
from netc.ir.arrays import Ints
from netc.ir.groups import Leaky, Role
from netc.ir.morphology import Morphology, Paradigm
from netc.ir.names import with_role
from netc.ir.network import Network
from netc.ir.ports import Patterns, Slots
from netc.lowering.graph import Graph

_SET_FROM_OUTSIDE = (Role.CONSTANT, Role.CONTROL, Role.STEM, Role.FORM)
_MOST_CLASS_COMBINATIONS = 4096


def warn_of_unreachable_nodes(graph: Graph, network: Network, final: Ints, driven: list[int]) -> None:
    """Follow the excitatory links from the nodes that a run switches on, and the groups that layers drive."""
    if not graph.watched:
        return
    links, nodes = network.links, len(network.names)
    values = np.array(list(graph.parameters.values().values()))
    excites = links.factor * values[links.parameter] > 0
    # A jolt lifts a whole area alike, so it can make no node of it the winner.
    is_jolt = with_role(network, Role.CONTROL)[links.sender] & (links.receiver >= nodes)
    senders, receivers = links.sender[excites & ~is_jolt], links.receiver[excites & ~is_jolt]
    reached = np.zeros(nodes + len(network.groups), bool)
    reached[nodes:] = [
        group.role in _SET_FROM_OUTSIDE or isinstance(group.rule, Leaky) for group in network.groups
    ]
    reached[list(network.ticks.preset)] = True
    reached[[nodes + group for group in driven]] = True
    reached[[node for given in network.task.inputs for node in given.nodes]] = True
    if patterns := network.port(Patterns):
        reached[
            [
                n
                for pattern in (*patterns.targets, *patterns.primes)
                for given in pattern.inputs
                for n in given.nodes
            ]
        ] = True
    if slots := network.port(Slots):
        reached[[nodes + group for group in slots.groups]] = True
    while True:
        reached[:nodes] |= reached[nodes:][network.group_of]
        sending = reached[senders]
        if not sending.any():
            break
        reached[receivers[sending]] = True
        senders, receivers = senders[~sending], receivers[~sending]
    for node, span in graph.watched.items():
        if not reached[final[node]]:
            title = f"no activation can reach the node '{graph.labels[node]}'"
            graph.report.warn(span, title, "link an active node to it")


def warn_of_missing_forms(words: Words, morphology: Morphology, report: Report) -> None:
    """Find forms for which a stem or a suffix has no morph, and morphs that no form uses."""
    paradigm = morphology.paradigm
    kinds = {
        (stem.classes, tuple(morph.condition for morph in stem.morphs)): stem
        for stem in reversed(words.stems)
    }
    warned = set()
    for stem in reversed(kinds.values()):
        allowed = paradigm.allowed(stem.classes)
        for entry in [stem, *words.slots]:
            missing = allowed ^ reduce(operator.or_, paradigm.shares(entry.morphs, stem.classes))
            if missing and entry.name not in warned:
                warned.add(entry.name)
                form = f"{stem.name.text}:{paradigm.name(next(paradigm.members(missing)))}"
                hint = "add a morph for it, or 'nothing' for an empty one, or rule the form out with 'forbid'"
                report.warn(
                    entry.name.span,
                    f"{form} cannot be produced: '{entry.name.text}' has no morph for it",
                    hint,
                )
        _warn_of_unused_morphs(stem, [stem.classes], paradigm, report)
    # A suffix may be meant for a class that no stem has yet, so every combination of classes counts.
    sizes = [len(dimension.tags) for dimension in morphology.dimensions if dimension.kind == "class"]
    if words.stems and math.prod(sizes) <= _MOST_CLASS_COMBINATIONS:
        combinations = list(product(*map(range, sizes)))
        for slot in words.slots:
            _warn_of_unused_morphs(slot, combinations, paradigm, report)


def _warn_of_unused_morphs(
    entry: Entry, combinations: Sequence[tuple[int, ...]], paradigm: Paradigm, report: Report
) -> None:
    unused = set(range(len(entry.allomorphs)))
    for classes in combinations:
        left = paradigm.everything
        for index, allomorph in enumerate(entry.allomorphs):
            if cells := left & paradigm.where(allomorph.morph.condition, classes):
                left ^= cells
                unused.discard(index)
        if not unused:
            return
    for at in (entry.allomorphs[index].at for index in sorted(unused)):
        hint = "no form meets its condition, or an earlier morph always comes first"
        report.warn(at.span, f"'{at.text or 'nothing'}' is never used", hint)
