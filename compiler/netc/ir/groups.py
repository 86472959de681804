"""Groups of units, and the rules by which their activations change.

A rule's numbers are parameters, given by their places among the network's.
"""

from enum import IntEnum, StrEnum

from netc.ir.arrays import NONE
from netc.ir.parameters import Formula
from netc.ir.records import Origin, Record, Variant

LSTM_GATES = 4


class Role(StrEnum):
    """What a group is for. Tasks, pictures and lesions go by this, and never by a name."""

    PLAIN = "plain"
    CONSTANT = "constant"
    CONTROL = "control"
    VALVE = "valve"
    CONTEXT = "context"
    FORM = "form"
    CLASS = "class"
    STEM = "stem"
    STEM_MORPH = "stem morph"
    AFFIX = "affix"
    SYLLABLE = "syllable"
    PLAN = "plan"
    PHONEME = "phoneme"
    HARMONY = "harmony"
    # In a phrase
    TURN = "turn"
    DUE = "due"
    OVERDUE = "overdue"


class Activation(IntEnum):
    LINEAR = 0
    TANH = 1
    LOGISTIC = 2
    SOFTMAX = 3


class Dynamics(Record, frozen=True):
    """What every pool has. `docs/equations.md` defines them."""

    decay: int
    threshold: int
    inhibition: int
    rest: int
    frequency_rest: int
    floor: int
    ceiling: int
    noisiness: int
    noise_growth: int


DYNAMICS: tuple[str, ...] = Dynamics.__struct_fields__


class Clamped(Variant, frozen=True):
    """Set from outside, or by a control chain."""


class Interactive(Variant, frozen=True):
    """Input counts for less as activation nears its limit."""

    dynamics: Dynamics


class Linear(Variant, frozen=True):
    dynamics: Dynamics


class Leaky(Variant, frozen=True):
    """Each step goes a share of the way to a function of the net input."""

    activation: Activation
    rate: int
    dynamics: Dynamics | None = None  # of a pool; a layer has none


class Instant(Variant, frozen=True):
    """A function of the net input."""

    activation: Activation


class Settling(Variant, frozen=True):
    """Each tick takes its net input, or else its activation, a share of the way to where it is being driven."""

    activation: Activation
    time_constant: int  # in intervals
    of_inputs: bool  # whether it is the net input that is integrated
    start: int = NONE  # its first activation; by default, that of no input


class LSTM(Variant, frozen=True):
    pass


class Dropout(Variant, frozen=True):
    """A copy of its one sender, of which a share is left out in training."""

    rate: int


class Attention(Variant, frozen=True):
    """Its first sender's steps, weighted by their likeness to its second."""


class Radial(Variant, frozen=True):
    """A unit for each training word, which responds to how near its sender is to that word's code."""

    width: int
    gain: Formula  # it may use `frequency`


class Sum(Variant, frozen=True):
    pass


class Maximum(Variant, frozen=True):
    pass


class Blend(Variant, frozen=True):
    """The mean of every training word's code, weighted by its radial unit."""

    code: int  # group


class Mix(Variant, frozen=True):
    """Its senders' log probabilities: the first two weighted by the third and by one minus that, or else all alike."""

    gated: bool = True


Rule = (
    Clamped
    | Interactive
    | Linear
    | Leaky
    | Instant
    | Settling
    | LSTM
    | Dropout
    | Attention
    | Radial
    | Sum
    | Maximum
    | Blend
    | Mix
)
ReadOut = Sum | Maximum | Blend  # of radial units
Underived = Radial | ReadOut | Mix  # rules that pass no error back


class Group(Record, frozen=True):
    """Users call one with named units (nodes) a pool, and one whose units are only counted a layer."""

    name: str
    rule: Rule
    role: Role = Role.PLAIN
    labels: tuple[str, ...] = ()  # of its nodes
    size: int = NONE  # parameter: its units, unless its labels, its port or its first sender say
    port: int = NONE  # whose symbols its units stand for
    family: str = ""  # the level that shares its settings, or the part that it came with
    origin: Origin = Origin()

    @property
    def dynamics(self) -> Dynamics | None:
        return self.rule.dynamics if isinstance(self.rule, Interactive | Linear | Leaky) else None

    @property
    def is_input(self) -> bool:
        return self.port != NONE and isinstance(self.rule, Clamped)

    @property
    def is_output(self) -> bool:
        """Whether it is trained towards its port's patterns."""
        return self.port != NONE and isinstance(self.rule, Instant | Settling)

    @property
    def has_weights(self) -> bool:
        """Whether what it receives goes through learned blocks."""
        return isinstance(self.rule, Instant | Settling | LSTM | Leaky) and self.dynamics is None

    @property
    def gates(self) -> int:
        """The net inputs of each unit."""
        return LSTM_GATES if isinstance(self.rule, LSTM) else 1

    @property
    def kind(self) -> str:
        """Its rule, as a source would name it."""
        match self.rule:
            case Instant(activation) | Settling(activation):
                return activation.name.lower()
            case Radial():
                return "word_nodes"
        return "input" if self.is_input else type(self.rule).__name__.lower()
