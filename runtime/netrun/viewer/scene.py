"""What a page's scripts are given for each run. All sentences are made in Python, and the scripts only draw.

A moment is a place on the slider: the layers' steps come first, and then the pools'. Nodes go by their full names.
"""

from typing import Literal

from msgspec import Struct, field

LinkKind = Literal["excites", "inhibits", "changed", "removed"]


class Note(Struct):
    """A part of the explanation. To show it is to go to its moment, and ring and plot its nodes."""

    text: str
    moment: int | None = None
    nodes: list[str] = field(default_factory=list)  # the winner first
    is_fault: bool = False


class Node(Struct):
    label: str
    text: str
    values: list[float]  # from the scene's first frame on
    is_control: bool = False
    is_removed: bool = False
    criterion: float | None = None


class Pool(Struct):
    caption: str
    nodes: list[Node]
    size: int  # with the nodes that are not drawn
    damage: str = ""


class Link(Struct, array_like=True):
    sender: str
    receiver: str
    kind: LinkKind


class Morph(Struct):
    text: str
    slot: str
    node: str


class Sound(Struct):
    moment: int
    text: str
    is_wrong: bool = False
    morph: int | None = None


class Selection(Struct):
    """A row of the table of all selections."""

    moment: int
    place: str
    winner: str
    rival: str
    nodes: list[str] = field(default_factory=list)
    is_wrong: bool = False


class Strip(Struct):
    name: str
    role: str  # in words
    start: int  # moment
    units: list[str] | None
    frames: list[list[float]]  # [step, unit]
    is_hidden: bool
    damage: str


class Axis(Struct):
    """Time, as the curves have it."""

    title: str = "step"
    first_moment: int = 0  # of the nodes' values
    start: float = 0
    interval: float = 1
    prime: tuple[float, float] | None = None


class Scene(Struct):
    key: str  # in the page's address
    title: str
    verdict: str = ""
    is_wrong: bool = False
    notes: list[Note] = field(default_factory=list)
    moments: list[str] = field(default_factory=list)
    zero: int = 0  # the moment of step 0
    axis: Axis = field(default_factory=Axis)
    separator: str = ""  # between sounds
    sounds: list[Sound] = field(default_factory=list)
    morphs: list[Morph] = field(default_factory=list)
    selections: list[Selection] = field(default_factory=list)
    rows: list[list[Pool]] = field(default_factory=list)
    control_rows: list[list[Pool]] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)
    layers: list[Strip] = field(default_factory=list)
    terms: dict[str, str] = field(default_factory=dict)  # the key to its labels


def figures(*values: float) -> list[str]:
    """With two digits that count, or as many more as tell them apart."""
    for digits in range(2, 9):
        texts = [
            f"{value:#.{digits}g}".rstrip(".") if 1e-4 <= abs(value) < 10 else f"{value:.{digits - 2}f}"
            for value in values
        ]
        if len(set(texts)) == len(set(values)):
            break
    return texts
