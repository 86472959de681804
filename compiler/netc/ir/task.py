"""What counts as a network's response, what kind it is, and how long it took."""

from netc.ir.alphabet import Word
from netc.ir.arrays import NONE
from netc.ir.parameters import Formula
from netc.ir.ports import TimedInput
from netc.ir.records import Record

# What a formula may use of an output; `docs/reading.md` defines them.
MEASURES = ("doubt", "entropy", "steps")
SETTLING, REACHING = OF_SETTLING = ("settling", "reaching")  # times, in a network that settles
STRENGTH = "strength"  # of a layer that runs once a word: the mean size of its activations
LENGTH = "length"  # of an input that takes a whole word: its symbols

NAMING, DECISION = TASKS = ("naming", "decision")  # each has a latency of its own

# Categories that any task can give. The rest are declared by its source.
CORRECT, STALLED, OTHER = "correct", "stalled", "other"
WORD, NONWORD = "word", "nonword"  # the responses of a lexical decision

# What a slip does, and to what. A whole word is a unit too.
EXCHANGE, ANTICIPATION, PERSEVERATION, SUBSTITUTION, ADDITION, OMISSION, BLEND = KINDS = (
    *("exchange", "anticipation", "perseveration"),
    *("substitution", "addition", "omission", "blend"),
)
SOUND, CLUSTER, SYLLABLE, MORPH = UNITS = ("sound", "cluster", "syllable", "morph")
STEM = "stem"  # the slot of a word that is no affix


class Change(Record, frozen=True):
    """A part of a syllable that differs from the intended word's."""

    part: int  # onset, nucleus or coda
    syllable: int = NONE  # from 0; NONE for any one syllable


class Slip(Record, frozen=True):
    """A category of error: exactly the changes of one of its alternatives, in a single word; or one of its kinds."""

    name: str
    alternatives: tuple[tuple[Change, ...], ...]
    from_competitor: bool = False  # whether the changed syllables must be the competitor's
    kinds: tuple[
        tuple[str, str], ...
    ] = ()  # one of KINDS, and a unit, a part of a syllable or a slot for morphs


class Decision(Record, frozen=True):
    evidence: Formula  # above 0 for a word
    word: Formula  # the latency of each answer
    nonword: Formula


class Line(Record, frozen=True):
    """From steps to milliseconds. Its numbers are parameters."""

    intercept: int
    slope: int


class Use(Record, frozen=True):
    """One of several tasks that share a network. Its numbers are the parameters `NAME.share` and so on."""

    name: str
    given: tuple[int, ...]  # groups: the inputs that are shown, and the outputs that are clamped
    wanted: tuple[int, ...]  # the outputs that have targets
    silent: tuple[int, ...] = ()  # the outputs that are clamped at 0


class Task(Record, frozen=True):
    reading: int = NONE  # the output that is decoded
    threshold: int = (
        NONE  # parameter: from this on, one of its vowels is said, and a unit counts towards doubt
    )
    latency: Formula = ()  # none, if it is the step of the first output
    decision: Decision | None = None  # for a network that does not decide by a race
    slips: tuple[Slip, ...] = ()  # the first that fits counts
    mergers: tuple[tuple[Word, Word], ...] = ()  # sequences that count as others when nonwords are scored
    inputs: tuple[TimedInput, ...] = ()  # that the pools get with every string that the layers read
    lines: dict[str, Line] = {}  # noqa: RUF012  # by task
    uses: tuple[Use, ...] = ()
    ported: tuple[
        int, ...
    ] = ()  # the inputs and outputs in the source's order, by which an example file counts
    voters: tuple[int, ...] = ()  # outputs that each read a word, of which the first is `reading`
