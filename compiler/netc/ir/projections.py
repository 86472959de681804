"""What one group sends to another, and when."""

from enum import IntEnum
from typing import Any

import numpy as np
from msgspec.structs import astuple
from numpy.typing import NDArray

from netc.ir.arrays import NONE, Floats, Ints, floats, ints
from netc.ir.records import Origin, Record, Variant

ALWAYS = 0  # the node that is always on; constant input is a link from it


class Timing(IntEnum):
    """Which of its sender's activations a projection carries. A link has one of the first three."""

    PREVIOUS = 0  # one step earlier; of an input or an output, the pattern itself
    IF_ACTIVE = 1  # the same, but only to a receiver that is above its threshold already
    ON_SELECTION = 2  # once, straight into the receiver's activation, when the sender is selected
    SAME = 3
    LAST = 4  # after its whole sequence
    HELD = 5  # an earlier stage's result, at every step
    ALL = 6


LINK_TIMINGS = 3


class Dense(Variant, frozen=True):
    """A learned block of weights, from every unit to every unit."""

    block: str
    spread: int = NONE  # parameter: the initial weights lie within this of 0
    frozen: bool = False


def block_name(sender: str, receiver: str, timing: Timing) -> str:
    when = {Timing.PREVIOUS: "previous.", Timing.LAST: "last."}.get(timing, "")
    return f"{when}{sender}->{receiver}"


class Bias(Variant, frozen=True):
    """A learned input to each unit. It has no sender."""

    block: str
    start: int = NONE  # parameter
    frozen: bool = False


class Listed(Variant, frozen=True):
    """The rows of the network's links that join these groups' nodes."""


class Pooled(Variant, frozen=True):
    """The same, but each row reaches every node of the receiver."""


class Stored(Variant, frozen=True):
    """The sender's code for each training word, as the centres of radial units."""


class Direct(Variant, frozen=True):
    """The sender's activations as they are."""


class Planned(Variant, frozen=True):
    """One syllable of what an output says: each sound drives its node in its slot of the receiver."""

    syllable: int  # from 0
    # For the onset, nucleus and coda: each slot's first node. The others follow in the order of the phonology's sounds.
    slots: tuple[tuple[int, ...], tuple[int, ...], tuple[int, ...]]
    weight: int  # parameter
    evidence: int  # parameter: added in proportion to the activation of the sound's unit


class Strongest(Variant, frozen=True):
    """The most active radial units each drive their own node of the receiver. Its numbers are parameters."""

    weight: int
    count: int


class Stepped(Variant, frozen=True):
    """One step of an output: each unit drives its own node, and the strongest drives the whole receiver too.

    Its numbers are parameters.
    """

    step: int  # from 0
    evidence: int
    confidence: int
    temperature: int
    count: int  # the units that drive their nodes


Form = Dense | Bias | Listed | Pooled | Stored | Direct | Planned | Strongest | Stepped


class Projection(Record, frozen=True):
    sender: int  # group; NONE for a bias
    receiver: int
    form: Form
    timing: Timing = Timing.SAME
    origin: Origin = Origin()


class Links(Record, frozen=True, eq=False):
    """One row a link, for all listed and pooled projections. Its weight is `factor` times `parameter`'s value.

    The order of the rows is the order in which they are summed, and drawn for a lesion.
    """

    sender: Ints
    receiver: Ints  # a node or, counting on from the last node, a whole group
    gate: Ints  # a node whose output scales the link, or NONE
    parameter: Ints
    factor: Floats
    timing: Ints

    def __len__(self) -> int:
        return len(self.sender)

    def chosen(self, rows: NDArray[Any]) -> "Links":
        return Links(*(column[rows] for column in astuple(self)))

    def joined(self, more: "Links") -> "Links":
        return Links(*map(np.concatenate, zip(astuple(self), astuple(more), strict=True)))

    def projections(self, group_of: Ints, groups: int) -> list[Projection]:
        """One for each pair of groups, form and timing that some rows have. `group_of` is by node."""
        nodes = len(group_of)
        places = np.concatenate([group_of, groups + np.arange(groups)])  # whole groups count on from the last
        keys = (
            group_of[self.sender].astype(np.int64) * 2 * groups + places[self.receiver]
        ) * LINK_TIMINGS + self.timing
        found = []
        for key in np.unique(keys).tolist() if nodes else ():
            pair, timing = divmod(key, LINK_TIMINGS)
            sender, place = divmod(pair, 2 * groups)
            form = Listed() if place < groups else Pooled()
            found.append(Projection(sender, place % groups, form, Timing(timing)))
        return found


def no_links() -> Links:
    return Links(ints([]), ints([]), ints([]), ints([]), floats([]), ints([]))
