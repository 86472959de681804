"""The statements of a source file, as records. `grammar/net.lark` gives their written form."""

from typing import Literal, NamedTuple

from attrs import frozen

from netc.base.diagnostics import Span


class Name(NamedTuple):
    """A name, or a dotted reference, and where it was written."""

    text: str
    span: Span
    indexed: bool = False  # whether it has a range outside quotes, which is yet to be written out


@frozen
class Formula:
    terms: tuple[float | str | Name, ...]  # postfix; a str is an operator
    span: Span

    @property
    def literal(self) -> float:
        """The value, where the grammar allows only a number."""
        (value,) = self.terms
        assert isinstance(value, float)
        return value


@frozen
class Combination:
    operator: Literal["not", "and", "or"]
    operands: tuple["Name | Combination", ...]


Condition = Name | Combination


@frozen
class Import:
    path: Name


@frozen
class StandIn:
    """A source to read in the place of this one, if a command gives it another corpus."""

    path: Name


@frozen
class Vote:
    outputs: tuple[Name, ...]


@frozen
class Parameter:
    name: Name
    value: Formula


@frozen
class Setting:
    name: Name
    value: Formula
    if_active: bool = False


@frozen
class Run:
    settings: tuple[Setting, ...]


@frozen
class Pool:
    name: Name
    settings: tuple[Setting, ...]


@frozen
class NewNode:
    name: Name
    copies: Formula | None
    frequency: Formula | None


@frozen
class Nodes:
    nodes: tuple[NewNode, ...]
    pool: Name


@frozen
class Table:
    name: Name
    path: Name
    column: Name | None  # only the rows whose cell there has so many letters
    letters: Formula | None


@frozen
class TableNodes:
    table: Name
    column: Name
    frequency: Name | None
    pool: Name


@frozen
class LinkRows:
    table: Name
    columns: tuple[Name, ...]


@frozen
class Link:
    senders: tuple[Name, ...]
    arrow: Name
    receivers: tuple[Name, ...]
    rows: LinkRows | None
    weight: Formula
    back: Formula | None
    timing: Literal["if active", "on selection"] | None
    gate: Name | None


@frozen
class Sounds:
    kind: str  # vowels, consonants or marks
    names: tuple[Name, ...]


@frozen
class Archiphoneme:
    name: Name
    vowels: tuple[Name, ...]


@frozen
class Clusters:
    spellings: tuple[Name, ...]


@frozen
class Harmony:
    name: Name
    members: tuple[Name, ...]


@frozen
class Feature:
    name: Name
    members: tuple[Name, ...]


@frozen
class Dimension:
    kind: Literal["form", "variant", "class"]
    name: Name
    tags: tuple[Name, ...]


@frozen
class Context:
    name: Name
    condition: Condition


@frozen
class Forbid:
    condition: Condition


@frozen
class Morph:
    spelling: Name  # empty for `nothing`
    syllables: tuple[Name, ...] | None
    condition: Condition | None


@frozen
class Stem:
    name: Name
    classes: tuple[Name, ...]
    frequency: Formula | None
    morphs: tuple[Morph, ...]


@frozen
class Suffixes:
    name: Name
    morphs: tuple[Morph, ...]


@frozen
class Compete:
    first: Name
    second: Name


@frozen
class KindOf:
    kind: Name
    what: Name


@frozen
class Slip:
    name: Name
    alternatives: tuple[tuple[Name, ...], ...]
    kinds: tuple[KindOf, ...]
    from_competitor: bool


@frozen
class Area:
    says: bool
    name: Name
    slot: Name | None
    above: Formula | None = None
    response: Name | None = None


@frozen
class Respond:
    keyword: Name
    area: Area


@frozen
class Control:
    optional: bool
    name: Name
    areas: tuple[Area, ...]  # several, if they race
    after: Formula | None
    above: Formula | None
    boost: Formula | None
    through: Name | None
    then: Name | None


@frozen
class Valve:
    name: Name
    origin: Name
    destination: Name


@frozen
class Chain:
    name: Name
    controls: tuple[Control, ...]
    valves: tuple[Valve, ...]


@frozen
class Stress:
    marks: tuple[Name, ...]  # that turn on none, one and two stress units
    before: bool


@frozen
class Symbols:
    name: Name
    rows: tuple[Sounds | Stress, ...]


@frozen
class Corpus:
    path: Name
    training: tuple[Name, ...]
    held_out: tuple[Name, ...]
    percents: tuple[Formula, ...]  # held out at random; the last counts
    is_given: bool = False  # by a command, in place of the source's


@frozen
class RunOfColumns:
    first: Name
    last: Name


@frozen
class Coding:
    kind: Name
    arguments: tuple[Name | Formula | RunOfColumns, ...]
    options: tuple[Name, ...]


@frozen
class Source:
    timing: Name | None  # last or previous
    layer: Name
    within: Formula | None


@frozen
class Shape:
    kind: Name
    arguments: tuple[Formula, ...]


@frozen
class Layer:
    """An input (a coding), an output (a coding and sources), or a layer between (a shape and sources)."""

    name: Name
    form: Coding | Shape
    reverse: Name | None = None
    sources: tuple[Source, ...] = ()
    settings: tuple[Setting, ...] = ()


@frozen
class Train:
    name: Name
    settings: tuple[Setting, ...]
    frozen: tuple[Name, ...]
    only: tuple[Name, ...]  # splits and tasks


@frozen
class SlotUnits:
    part: Name
    names: tuple[Name, ...]


@frozen
class Slots:
    name: Name  # of a column
    rows: "tuple[SlotUnits | Score, ...]"


@frozen
class Features:
    name: Name  # of a column
    path: Name


@frozen
class Settle:
    settings: tuple[Setting, ...]


@frozen
class Examples:
    settings: tuple[Setting, ...]


@frozen
class Task:
    name: Name
    given: tuple[Name, ...]
    wanted: tuple[Name, ...]
    without: tuple[Name, ...]
    settings: tuple[Setting, ...]


@frozen
class Part:
    name: Name
    path: Name
    frozen: bool


@frozen
class Replace:
    old: Name
    new: Name


@frozen
class Decide:
    name: Name
    settings: tuple[Setting, ...]


@frozen
class Latency:
    name: Name
    value: Formula


@frozen
class Line:
    name: Name  # of its task
    settings: tuple[Setting, ...]


@frozen
class Score:
    written: Name
    scored: Name


@frozen
class Free:
    name: Name
    low: Formula
    high: Formula


@frozen
class Input:
    manner: Name
    nodes: tuple[Name, ...]
    level: Formula
    onset: Formula | None
    cue: Name | None
    duration: Formula | None


@frozen
class Response:
    name: Name
    outputs: tuple[Name, ...]  # none for `otherwise`


@frozen
class Target:
    name: Name
    parts: tuple[Input | Response, ...]
    is_task: bool = False


@frozen
class AnyTarget:
    name: Name  # the keyword
    parts: tuple[Input, ...]


@frozen
class Prime:
    name: Name
    parts: tuple[Input, ...]


@frozen
class Priming:
    settings: tuple[Setting, ...]


@frozen
class Phrase:
    settings: tuple[Setting, ...]


@frozen
class Reading:
    settings: tuple[Setting, ...]


@frozen
class Stimulus:
    pools: tuple[Name, ...]


@frozen
class Version:
    name: Name
    percent: Formula
    without: tuple[Name, ...]
