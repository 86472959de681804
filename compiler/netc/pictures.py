"""Where a network's nodes go in a picture: the selection network above, and the control chains below it."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from itertools import groupby
from typing import NamedTuple

import numpy as np
from attrs import frozen

from netc.ir.groups import Group, Role
from netc.ir.names import word_pools
from netc.ir.network import Network
from netc.ir.ports import Patterns, Slots
from netc.ir.projections import Timing
from netc.ir.stages import Kind

WIDTH = 1120  # pixels
NODE_HEIGHT = 26

_ROWS = {
    **dict.fromkeys((Role.TURN, Role.STEM, Role.FORM, Role.CLASS), 0),
    **dict.fromkeys((Role.STEM_MORPH, Role.AFFIX), 1),
    **dict.fromkeys((Role.SYLLABLE, Role.PLAN), 2),
    Role.PHONEME: 3,
    **dict.fromkeys((Role.HARMONY, Role.OVERDUE), 4),
}
_ROW_HEIGHT, _GAP, _CHARACTER = 74, 22, 7.6


@frozen
class Box:
    """A node, or the caption of a group of them. `x` and `y` are its top left corner."""

    text: str
    x: float
    y: float
    width: float


@frozen
class Picture:
    nodes: dict[int, Box]
    captions: list[Box]
    divide: float  # the height at which the control network starts
    height: float


class Pool(NamedTuple):
    """Some nodes that stand together."""

    caption: str
    nodes: list[int]


def picture(network: Network, shown: Collection[int]) -> Picture:
    nodes: dict[int, Box] = {}
    captions, y = [], 24.0
    selection, control = rows_of(network, shown, network)
    divide = 0.0
    for index, row in enumerate([*selection, *control]):
        if index == len(selection):
            divide, y = y - 22, y + 26
        for line in _wrapped(network, row):
            x = (WIDTH - sum(_span(network, group) for group in line) + _GAP) / 2
            for caption, members in line:
                captions.append(Box(caption, x, y - 16, _span(network, Pool(caption, members)) - _GAP))
                left = x
                for node in members:
                    nodes[node] = Box(_text(network, node), left, y, _width(network, node))
                    left += nodes[node].width + 5
                x += _span(network, Pool(caption, members))
            y += _ROW_HEIGHT if index < len(selection) else _ROW_HEIGHT - 16
    return Picture(nodes, captions, divide or y, y - 16)


def _text(network: Network, node: int) -> str:
    name = network.names[node]
    return name if len(name) <= 30 else f"{name[:29]}…"


def _width(network: Network, node: int) -> float:
    return max(NODE_HEIGHT, 12 + _CHARACTER * len(_text(network, node)))


def _span(network: Network, group: Pool) -> float:
    return max(6.0 * len(group.caption), sum(_width(network, node) + 5 for node in group.nodes)) + _GAP


def rows_of(
    network: Network, shown: Collection[int], whole: Network
) -> tuple[list[list[Pool]], list[list[Pool]]]:
    """The rows of the selection network, in the order in which activation flows; and those of the control network.

    `whole` is the network that this one was cut down or built up from.
    """
    rows: dict[tuple[int, int], list[Pool]] = defaultdict(list)
    valves = []
    depths = _depths(whole)
    depths += [len(depths)] * (len(network.groups) - len(depths))
    for index, members in groupby(sorted(shown), key=network.group_of.__getitem__):
        group = network.groups[index]
        pool = Pool(caption_of(group), list(members))
        if group.role == Role.VALVE:
            valves.append(pool)
        elif group.role in _ROWS:
            rows[0, _ROWS[group.role]].append(pool)
        elif group.role == Role.PLAIN:
            rows[1, depths[index]].append(pool)
    # Where the sounds are driven from pools of the source's own, those come first.
    has_words = any(group.role in (Role.STEM, Role.PLAN) for group in network.groups)
    order = sorted(rows, key=lambda key: (key[0] if has_words else -key[0], key[1]))
    chains: list[list[int]] = [[]]
    for state in network.ticks.states:
        if state.kind == Kind.END:
            chains.append([])
        elif state.node in shown:
            chains[-1].append(state.node)
    control = [
        [Pool("lower chain" if index else "control chain", chain)]
        for index, chain in enumerate(chains)
        if chain
    ]
    return [rows[key] for key in order], [*control, valves] if valves else control


def caption_of(group: Group) -> str:
    return " ".join(reversed(group.name.split("."))).replace("_", " ")


def _depths(network: Network) -> list[int]:
    """By group: how many links it is from an input. What is said comes last, and an unreached pool just before."""
    patterns = network.port(Patterns) or Patterns(())
    given = (
        node
        for target in patterns.targets
        if not target.is_task
        for each in target.inputs
        for node in each.nodes
    )
    reached = {*network.group_of[list(given)].tolist(), *(network.port(Slots) or Slots(())).groups}
    reached |= {*word_pools(network), *(i for i, group in enumerate(network.groups) if group.role in _ROWS)}
    last = len(network.groups)
    depths = [last] * last
    spoken = {area.group for state in network.ticks.states if state.kind == Kind.SAY for area in state.areas}
    for depth in range(last):
        for index in reached:
            depths[index] = depth
        reached = {
            p.receiver for p in network.projections if p.sender in reached and depths[p.receiver] == last
        }
    return [last + 1 if index in spoken else depth for index, depth in enumerate(depths)]


def _wrapped(network: Network, row: list[Pool]) -> Iterator[list[Pool]]:
    """A row as lines that fit the width. A group is cut only if it is wider than a line."""
    line: list[Pool] = []
    for caption, members in row:
        pieces: list[list[int]] = [[]]
        for node in members:
            if _span(network, Pool(caption, [*pieces[-1], node])) > WIDTH:
                pieces.append([])
            pieces[-1].append(node)
        for piece in pieces:
            if line and sum(_span(network, group) for group in [*line, Pool(caption, piece)]) > WIDTH:
                yield line
                line = []
            line.append(Pool(caption, piece))
    yield line


def drawn_links(network: Network, laid: Picture) -> list[int]:
    """The links between rows of the selection network: one for each pair of nodes."""
    links, pairs = network.links, {}
    upper = [node for node, box in laid.nodes.items() if box.y < laid.divide]
    between = (
        np.isin(links.sender, upper) & np.isin(links.receiver, upper) & (links.timing != Timing.ON_SELECTION)
    )
    for link in np.flatnonzero(between)[::-1].tolist():
        sender, receiver = int(links.sender[link]), int(links.receiver[link])
        if laid.nodes[sender].y != laid.nodes[receiver].y:
            pairs[frozenset((sender, receiver))] = link
    return list(pairs.values())
