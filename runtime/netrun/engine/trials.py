"""All that goes into a network: timed events at its nodes, and words at its ports. Time is in steps."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from netc.base import limits
from netc.ir.alphabet import Word
from netrun.kernels.arrays import Array

FOREVER = 10 * limits.STEPS  # a duration
BETWEEN_WORDS = "<gap>"  # in an output


class Event(NamedTuple):
    node: int
    manner: int  # a Manner
    cue: int  # the state whose first arrival its onset counts from, or NONE for the start
    onset: int
    duration: int
    level: float
    word: int = 0  # of a phrase: whose copy of the node it is
    turn: int = 0  # with `turns`, it comes only in this run of every so many, counted from 0
    turns: int = 0


class Showing(NamedTuple):
    """A word for the layers. Where pools speak what they read, it drives them for this time."""

    symbols: Mapping[int, Word]  # by input port
    onset: int = 0
    duration: int = FOREVER
    strength: float = 1.0


class Trial(NamedTuple):
    stream: tuple[str, ...] = ()  # names its noise
    events: Sequence[Event] = ()
    target: Showing | None = None
    prime: Showing | None = None
    stems: frozenset[int] = frozenset()  # the nodes that a network of pairs is cut down to
    held: Array | None = None  # more events, as the kernel takes them: what the layers made of its words
    words: int = 1


Trials = Sequence[Trial]


class Runs(NamedTuple):
    """Which runs of each trial are wanted. Run n is the same whatever others are done."""

    number: int = 1
    first: int = 1
    apart: bool = False  # whether an outcome lists its runs, which then all took as many steps
