"""Stages run one after another. The groups of one take each of its steps together."""

from enum import IntEnum

from netc.ir.arrays import NONE
from netc.ir.groups import Dynamics
from netc.ir.records import Record, Variant

SHARES = 1000  # a version's share of the runs is counted in thousandths


class Kind(IntEnum):
    """What a run does at a state of a control chain."""

    SELECT = 0  # waits a period, then selects in its areas
    SAY = 1  # the same, and outputs the winner
    PAUSE = 2  # waits a period
    ZONE = 3  # takes no time itself, and stays on through its lower chain
    JUNCTION = 4  # goes on through the most active valve
    END = 5


class Area(Record, frozen=True):
    """Where a control node selects. Of several, the one whose winner is furthest past its criterion wins."""

    group: int
    criterion: int = NONE  # parameter: the activation that a winner must pass
    response: str = ""  # what it means if this area wins


class Route(Record, frozen=True):
    valve: int  # node
    destination: int  # state


class State(Record, frozen=True):
    kind: Kind
    node: int = NONE  # the control node
    areas: tuple[Area, ...] = ()
    lower: int = NONE  # first state of the chain that it passes through
    next: int = NONE
    duration: int = NONE  # parameter, in steps
    boost: int = NONE  # parameter: what the winner gains, instead of being inhibited
    routes: tuple[Route, ...] = ()
    # Where a word is planned a sound at a time, it starts when its end wins, and the later sounds are skipped.
    stop: int = NONE  # node
    exit: int = NONE  # state


class Version(Record, frozen=True):
    """The network that some of the runs take place in."""

    name: str
    share: int
    without: tuple[int, ...]  # nodes


class Phrasing(Record, frozen=True):
    """How the chains say several words. `docs/phrases.md` defines its numbers, which are parameters."""

    pause: int
    ahead: int
    early: int
    linger: int
    frequency_weight: int  # of the syllables, or NONE
    turns: Dynamics  # leaky, so its decay is their rate
    due: Dynamics
    overdue: Dynamics  # leaky too
    zero: int
    one: int


class Once(Variant, frozen=True):
    pass


class Symbols(Variant, frozen=True):
    """A step for each symbol or cluster at a port."""

    port: int
    reverse: bool = False


class Events(Variant, frozen=True):
    """The events of an example, each for as many ticks as it lasts."""

    settles: bool = False  # otherwise an interval is one tick, and activation passes through all layers in it


class Ticks(Variant, frozen=True):
    """Time, until the control chains end."""

    states: tuple[State, ...] = ()  # a run starts at the first
    preset: tuple[int, ...] = ()  # nodes that start every run at 1
    lead: int = 0  # steps that the forms need to pick a stem's morph, before the stem is set
    versions: tuple[Version, ...] = ()
    race: tuple[Area, ...] = ()  # of a lexical decision that goes on beside the chains
    phrasing: Phrasing | None = None

    @property
    def areas(self) -> list[Area]:
        return [*(area for state in self.states for area in state.areas), *self.race]


Clock = Once | Symbols | Events | Ticks


class Stage(Record, frozen=True):
    groups: tuple[int, ...]
    clock: Clock
