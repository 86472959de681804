"""Where a network's nodes go in a picture: the selection network above, and the control chains below it."""

from collections.abc import Collection, Iterator
from itertools import groupby

import numpy as np
from attrs import frozen

from netc.ir.groups import Role
from netc.ir.network import Network
from netc.ir.projections import Timing
from netc.ir.stages import Kind

WIDTH = 1120  # pixels
NODE_HEIGHT = 26
HIDDEN = (Role.CONSTANT, Role.CONTEXT)

_ROWS = {
    **dict.fromkeys((Role.STEM, Role.FORM, Role.CLASS), 0),
    **dict.fromkeys((Role.STEM_MORPH, Role.AFFIX), 1),
    **dict.fromkeys((Role.SYLLABLE, Role.PLAN), 2),
    **dict.fromkeys((Role.PHONEME, Role.HARMONY), 3),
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


_Group = tuple[str, list[int]]


def picture(network: Network, shown: Collection[int]) -> Picture:
    nodes: dict[int, Box] = {}
    captions, y = [], 24.0
    selection, control = _rows(network, shown)
    divide = 0.0
    for index, row in enumerate([*selection, *control]):
        if index == len(selection):
            divide, y = y - 22, y + 26
        for line in _wrapped(network, row):
            x = (WIDTH - sum(_span(network, group) for group in line) + _GAP) / 2
            for caption, members in line:
                captions.append(Box(caption, x, y - 16, _span(network, (caption, members)) - _GAP))
                left = x
                for node in members:
                    nodes[node] = Box(_text(network, node), left, y, _width(network, node))
                    left += nodes[node].width + 5
                x += _span(network, (caption, members))
            y += _ROW_HEIGHT if index < len(selection) else _ROW_HEIGHT - 16
    return Picture(nodes, captions, divide or y, y - 16)


def _text(network: Network, node: int) -> str:
    name = network.names[node]
    return name if len(name) <= 30 else f"{name[:29]}…"


def _width(network: Network, node: int) -> float:
    return max(NODE_HEIGHT, 12 + _CHARACTER * len(_text(network, node)))


def _span(network: Network, group: _Group) -> float:
    return max(6.0 * len(group[0]), sum(_width(network, node) + 5 for node in group[1])) + _GAP


def _rows(network: Network, shown: Collection[int]) -> tuple[list[list[_Group]], list[list[_Group]]]:
    rows: dict[object, list[_Group]] = {level: [] for level in range(4)}
    valves: list[_Group] = []
    spoken = {area.group for state in network.ticks.states if state.kind == Kind.SAY for area in state.areas}
    for index, members in groupby(sorted(shown), key=network.group_of.__getitem__):
        group = network.groups[index]
        caption = " ".join(reversed(group.name.split(".")))
        if group.role == Role.VALVE:
            valves.append((caption, list(members)))
        elif group.role not in (*HIDDEN, Role.CONTROL):
            # Pools declared by hand share a row if they have the same nodes, or are both spoken from.
            row = _ROWS.get(group.role, "spoken" if index in spoken else group.labels)
            rows.setdefault(row, []).append((caption, list(members)))
    chains: list[list[int]] = [[]]
    for state in network.ticks.states:
        if state.kind == Kind.END:
            chains.append([])
        elif state.node in shown:
            chains[-1].append(state.node)
    control = [
        [("lower chain" if index else "control chain", chain)] for index, chain in enumerate(chains) if chain
    ]
    ordered = [row for key, row in sorted(rows.items(), key=lambda item: item[0] == "spoken") if row]
    return ordered, [*control, valves] if valves else control


def _wrapped(network: Network, row: list[_Group]) -> Iterator[list[_Group]]:
    """A row as lines that fit the width. A group is cut only if it is wider than a line."""
    line: list[_Group] = []
    for caption, members in row:
        pieces: list[list[int]] = [[]]
        for node in members:
            if _span(network, (caption, [*pieces[-1], node])) > WIDTH:
                pieces.append([])
            pieces[-1].append(node)
        for piece in pieces:
            if line and sum(_span(network, group) for group in [*line, (caption, piece)]) > WIDTH:
                yield line
                line = []
            line.append((caption, piece))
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
