"""The arrays that the layer kernels work on.

A layer has a row for each step of each word in a tile of the batch. Its units are padded to whole lanes,
and padding is always zero. A weight block is stored as panels, each `[sender, lane]`.
"""

from enum import IntEnum
from typing import NamedTuple

from netrun.kernels.arrays import Array, record


class Operation(IntEnum):
    """A group's rule, as this kernel knows it."""

    GIVEN = 0  # its rows are patterns, or are filled in from outside the kernel
    INSTANT = 1
    LEAKY = 2
    LSTM = 3
    DROPOUT = 4
    ATTENTION = 5
    INTEGRATING = 6  # plain units, of a net input that changes gradually


def _whole(*names: str) -> list[tuple[str, str]]:
    return [(name, "i8") for name in names]


LAYER = record(
    [
        *_whole("operation", "activation", "clock", "reverse", "coding", "size"),
        *_whole("width", "net_width"),  # padded; an LSTM has four net inputs to a unit
        *_whole("first", "last"),  # its projections
        *_whole("bias"),  # where it starts in the weights
        *_whole("learns", "takes_error"),  # whether its weights, and whether it or any before it, are trained
        *_whole(
            "value", "error", "extra", "stride", "extra_stride"
        ),  # in memory; `extra` is gates, targets...
        *_whole("settles"),  # whether its first step only sets it to the activation of the net input `start`
        ("start", "f4"),
        ("rate", "f4"),  # of dropout, or of leaking
        ("noise", "f4"),
    ]
)
PROJECTION = record(
    [
        *_whole("sender", "timing", "sparse"),  # a sparse projection sends a coding's pattern
        *_whole("weights", "transposed"),  # where they start
        *_whole("product", "stride"),  # in memory
    ]
)
PANEL = record([*_whole("start", "senders", "transposed", "transposed_panel", "decays")])

# In steps of its example: its first, its first with targets, its first without clamps, and the one after its last.
EVENT = record(_whole("begin", "scored", "released", "stop"))

NO_UNIT = -1
INPUT, TARGET = range(2)
ERROR, CHANGE = range(2)


class Graph(NamedTuple):
    layers: Array  # LAYER
    projections: Array  # PROJECTION
    stage_first: Array  # [stage]: layer
    shared: Array  # [clock]: whether words that begin alike can share rows; the last clock is once a word


class Events(NamedTuple):
    first: Array  # [word]: event; and then their number
    times: Array  # EVENT
    place: Array  # [event, layer, INPUT or TARGET]: where its pattern starts in `values`, or NONE
    values: Array  # NaN in the padding
    weight: float  # of one step's error
    criterion: float


class Sequences(NamedTuple):
    """Every word in every coding. If there are events, a word is an example, and has none of the first two."""

    units: Array  # [step, place]: the units that are on, then NO_UNIT
    first: Array  # [coding, word]: step
    length: Array  # [clock, word]
    keys: Array  # [word], for dropout and noise
    events: Events | None = None


class Tile(NamedTuple):
    """One thread's working memory, for as many words as fill its rows."""

    memory: Array
    words: Array  # [member]: word
    scale: Array  # [member]: of its error
    wrong: Array  # [member]: whether some output unit was on the wrong side
    step_first: Array  # [clock, step]: row
    row_of: Array  # [clock, member, step]
    member_of: Array  # [clock, row]
    step_of: Array  # [clock, row]
    event_of: Array  # [row]
    # A projection multiplies each sender row once, however many rows receive it.
    product_of: Array  # [projection, receiver row], or NONE
    product_for: Array  # [projection, sender row], or NONE
    sender_row: Array  # [projection, product]
    last_receiver: Array  # [projection, product]
    product_span: Array  # [projection, step, 2]: the products that each step made
    product_count: Array  # [projection]
    offsets: Array  # [3, row or unit]: scratch for matrix products
    totals: Array  # the tile's loss, and its cross-entropy


class Objective(NamedTuple):
    learning: bool
    squared: bool  # otherwise cross-entropy
    radius: float
    key: int  # of this update's dropout, or of the noise
    margin: float = 0.0  # by which targets keep away from 0 and 1
    noise: float = 0.0  # the SD of what is added to net inputs
