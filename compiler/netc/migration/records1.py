"""The records of format 1, where they differ from today's."""

from enum import IntEnum

from msgspec import Struct

from netc.ir.alphabet import Word
from netc.ir.arrays import Floats, Ints
from netc.ir.coding import Coding
from netc.ir.corpus import Corpus
from netc.ir.groups import Activation
from netc.ir.morphology import Morphology
from netc.ir.network import Dependency
from netc.ir.parameters import Formula, Parameter
from netc.ir.recipe import Phase
from netc.ir.stages import Kind, Route, Version
from netc.ir.weights import Weights

Rule = IntEnum("Rule", "INTERACTIVE LINEAR CLAMPED", start=0)
Operation = IntEnum(
    "Operation", "INPUT UNITS LSTM DROPOUT ATTENTION WORD_NODES SUM MAXIMUM BLEND MIX", start=0
)
Via = IntEnum("Via", "SAME PREVIOUS LAST HELD ALL", start=0)


class Pool(Struct):
    name: str
    start: int
    stop: int
    rule: Rule
    dynamics: tuple[int, ...]


class Links(Struct):
    sender: Ints
    receiver: Ints
    gate: Ints
    parameter: Ints
    factor: Floats
    reach: Ints


class State(Struct):
    kind: Kind
    node: int
    area: int
    lower: int
    next: int
    duration: int
    criterion: int
    boost: int
    routes: tuple[Route, ...]


class Circuit(Struct):
    names: tuple[str, ...]
    pools: tuple[Pool, ...]
    links: Links
    states: tuple[State, ...]
    familiarity: Floats
    preset: tuple[int, ...]


class Lexicon(Morphology, frozen=True):
    lead: int


class Target(Struct):
    name: str
    starts: tuple[tuple[int, int], ...]
    responses: dict[str, str]
    otherwise: str


class Trials(Struct):
    targets: tuple[Target, ...]
    stimulus: tuple[int, ...]
    versions: tuple[Version, ...]


class Source(Struct):
    layer: int
    via: Via
    spread: int
    block: str


class Layer(Struct):
    name: str
    operation: Operation
    clock: int
    stage: int
    sources: tuple[Source, ...]
    activation: Activation
    size: int
    coding: int
    reverse: bool
    bias: int
    dropout: int
    bias_block: str
    frozen: bool
    width: int
    gain: Formula
    store: int


class LayerGraph(Struct):
    corpus: Corpus
    codings: tuple[Coding, ...]
    layers: tuple[Layer, ...]
    spoken: int
    phases: tuple[Phase, ...]
    latency: Formula
    mergers: tuple[tuple[Word, Word], ...]
    decision: tuple[Formula, ...]


class Network(Struct):
    name: str
    dependencies: tuple[Dependency, ...]
    parameters: tuple[Parameter, ...]
    circuit: Circuit | None
    morphology: Lexicon | None
    trials: Trials
    layers: LayerGraph | None
    parts: "tuple[Part, ...]"
    weights: Weights | None


class Part(Struct):
    name: str
    network: Network
    folder: str


class Trained(Struct):
    weights: Weights
    network: Network | None


class Build(Struct):
    network: Network
    source: str
    bundled: bool
    compiler: str
    warnings: str
