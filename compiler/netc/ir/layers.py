"""A graph of trainable layers, in the order in which they run, and its training recipe."""

from collections.abc import Iterable, Mapping, Sequence
from enum import IntEnum
from typing import Literal

from attrs import frozen

from netc.base import limits
from netc.base.errors import NetcError
from netc.ir.alphabet import Word
from netc.ir.arrays import NONE, require, require_indices
from netc.ir.coding import Coding
from netc.ir.corpus import Corpus
from netc.ir.parameters import Formula, check_formula

ONCE = NONE  # the clock of a layer that runs once a word. Other clocks are the codings that they step with.

# What a latency formula may use; `docs/reading.md` defines them.
MEASURES = ("doubt", "entropy", "steps")
STRENGTH = "strength"  # of a layer that runs once a word: the mean size of its activations

PHASE_NUMBERS = (
    "updates",
    "batch",
    "rate",
    "final_rate",
    "warmup",
    "radius",
    "momentum",
    "weight_decay",
    "clip",
)


class Operation(IntEnum):
    INPUT = 0
    UNITS = 1  # an activation function of the net input
    LSTM = 2
    DROPOUT = 3  # a copy of its one source
    ATTENTION = 4  # its first source's steps, weighted by their likeness to its second
    # The rest are read out when a word is named, and nothing is trained through them.
    WORD_NODES = 5  # a radial-basis node for each training word
    SUM = 6
    MAXIMUM = 7
    BLEND = 8  # of the nodes' stored codes
    MIX = 9  # of two outputs, by a gate


class Activation(IntEnum):
    LINEAR = 0
    TANH = 1
    LOGISTIC = 2
    SOFTMAX = 3


class Via(IntEnum):
    """Which of a source's steps a layer receives."""

    SAME = 0
    PREVIOUS = 1  # of an input or an output, this is the pattern itself
    LAST = 2
    WORD = 3  # the source runs once a word
    ALL = 4


@frozen
class Source:
    layer: int
    via: Via
    spread: int = NONE  # parameter: initial weights lie within this of 0
    block: str = ""  # the name of its weights, if they come from a part


@frozen
class Layer:
    name: str
    operation: Operation
    clock: int
    stage: int  # the layers of a stage take each step together
    sources: tuple[Source, ...] = ()
    activation: Activation = Activation.LINEAR
    size: int = NONE  # parameter; NONE if the coding or the first source gives it
    coding: int = NONE  # of an input, or of an output's targets
    reverse: bool = False
    bias: int = NONE  # parameter: the initial bias
    dropout: int = NONE  # parameter
    bias_block: str = ""  # as a source's `block`
    frozen: bool = False
    width: int = NONE  # parameter, of word nodes
    gain: Formula = (1.0,)  # of word nodes; it may use `frequency`
    store: int = NONE  # the layer whose code for each word a blend is made of

    @property
    def is_read_out(self) -> bool:
        return self.operation >= Operation.WORD_NODES

    @property
    def has_weights(self) -> bool:
        return self.operation in (Operation.UNITS, Operation.LSTM)

    @property
    def is_output(self) -> bool:
        return self.coding != NONE and self.operation == Operation.UNITS


@frozen
class Phase:
    """Its numbers are the parameters `NAME.updates`, `NAME.rate` and so on."""

    name: str
    error: Literal["cross_entropy", "squared"]
    optimiser: Literal["sgd", "momentum", "adamw"]
    schedule: Literal["linear", "cosine"]
    scale: Formula  # of each word's error; it may use `frequency`
    frozen: tuple[int, ...] = ()  # layers

    def numbers(self, values: Mapping[str, float]) -> dict[str, float]:
        return {name: values.get(f"{self.name}.{name}", 0.0) for name in PHASE_NUMBERS}


@frozen(eq=False)
class LayerGraph:
    corpus: Corpus
    codings: tuple[Coding, ...]
    layers: tuple[Layer, ...]
    spoken: int  # the output that naming decodes
    phases: tuple[Phase, ...]
    latency: Formula
    mergers: tuple[tuple[Word, Word], ...] = ()  # sequences that count as others when nonwords are scored

    decision: tuple[Formula, ...] = ()  # the evidence for a word, and the latencies of yes and of no

    @property
    def outputs(self) -> list[int]:
        """The outputs that run when a word is named."""
        return sorted(index for index in self.feeders(self.spoken) if self.layers[index].is_output)

    def sender(self, source: Source) -> int:
        """The layer that a source comes from, whether or not through dropout."""
        layer = self.layers[source.layer]
        return layer.sources[0].layer if layer.operation == Operation.DROPOUT else source.layer

    def learners(self, phase: Phase | None = None) -> set[int]:
        """The layers whose weights are trained, in one phase or in any."""
        frozen = phase.frozen if phase else ()
        return {
            i
            for i, layer in enumerate(self.layers)
            if layer.has_weights and not layer.frozen and i not in frozen
        }

    def feeders(self, index: int) -> set[int]:
        """A layer, and all that it depends on."""
        found = [index]
        for layer in found:
            found += {source.layer for source in self.layers[layer].sources}.difference(found)
        return set(found)

    def sizes(self, numbers: Sequence[float]) -> list[int]:
        """Each layer's units, given the parameters' values in order."""
        own = [
            len(self.codings[x.coding].units)
            if x.coding != NONE
            else int(numbers[x.size])
            if x.size != NONE
            else 0
            for x in self.layers
        ]
        sizes: list[int] = []
        for layer, size in zip(self.layers, own, strict=True):
            if layer.operation in (Operation.DROPOUT, Operation.ATTENTION):
                size = sizes[layer.sources[0].layer]
            elif layer.operation == Operation.WORD_NODES:
                size = len(self.corpus.rows())
            elif layer.is_read_out and not size:
                size = 1 if layer.store == NONE else own[layer.store]
            sizes.append(size)
            if not 1 <= size <= limits.LAYER_WIDTH and layer.operation != Operation.WORD_NODES:
                raise NetcError(f"'{layer.name}' has {size:,} units; a layer has 1 to {limits.LAYER_WIDTH:,}")
            if layer.operation == Operation.ATTENTION and sizes[layer.sources[1].layer] != sizes[-1]:
                memory, query = (f"'{self.layers[s.layer].name}' has {sizes[s.layer]}" for s in layer.sources)
                raise NetcError(f"'{layer.name}' compares layers of one size, but {memory} units and {query}")
        return sizes

    def blocks(self, sizes: Sequence[int]) -> dict[str, tuple[int, int]]:
        """The shape of each weight block, as senders by receivers. An LSTM has four receivers to a unit."""
        shapes = {}
        for layer, size in zip(self.layers, sizes, strict=True):
            if layer.has_weights:
                receivers = size * (4 if layer.operation == Operation.LSTM else 1)
                shapes[self.block_name(layer, None)] = (1, receivers)
                shapes |= {self.block_name(layer, s): (sizes[s.layer], receivers) for s in layer.sources}
        if sum(rows * columns for rows, columns in shapes.values()) > limits.WEIGHTS:
            raise NetcError(f"these layers have more than the limit of {limits.WEIGHTS:,} weights")
        return shapes

    def block_name(self, layer: Layer, source: Source | None) -> str:
        if source is None:
            return layer.bias_block or f"bias->{layer.name}"
        timing = {Via.PREVIOUS: "previous.", Via.LAST: "last."}.get(source.via, "")
        return source.block or f"{timing}{self.layers[self.sender(source)].name}->{layer.name}"

    def check(self, names: Sequence[str]) -> None:
        require(0 <= self.spoken < len(self.layers) <= 2 * limits.LAYERS, "there is no output")
        require(
            self.layers[self.spoken].coding != NONE and self.layers[self.spoken].sources, "there is no output"
        )
        require(
            all(c.units and c.alphabet.column in self.corpus.columns for c in self.codings), "bad codings"
        )
        require(len(self.decision) in (0, 3), "the decision rule is incomplete")
        for formula in (self.latency, *self.decision):
            check_formula(
                formula,
                [*names, *read_outs(self.layers)],
            )
        for phase in self.phases:
            check_formula(phase.scale, [*names, "frequency"])
            require(
                all(f"{phase.name}.{name}" in names for name in ("updates", "batch")),
                "a phase lacks settings",
            )
        for index, layer in enumerate(self.layers):
            require_indices("codings", [layer.clock, layer.coding], len(self.codings), optional=True)
            spreads = [source.spread for source in layer.sources]
            require_indices(
                "layer settings",
                [layer.size, layer.bias, layer.dropout, layer.width, *spreads],
                len(names),
                optional=True,
            )
            check_formula(layer.gain, [*names, "frequency"])
            require_indices(
                "stores", layer.store, len(self.layers), optional=layer.operation != Operation.BLEND
            )
            require_indices("sources", [source.layer for source in layer.sources], len(self.layers))
            require(self._is_sound(index, layer), f"the layer '{layer.name}' is wired wrongly")

    def _is_sound(self, index: int, layer: Layer) -> bool:
        before = self.layers[index - 1] if index else layer
        if layer.stage < before.stage or (
            layer.stage == before.stage and (layer.clock, layer.reverse) != (before.clock, before.reverse)
        ):
            return False
        vias = [source.via for source in layer.sources]
        if layer.coding != NONE and layer.clock != layer.coding:
            own, clock = self.codings[layer.coding], self.codings[layer.clock]
            if layer.clock == ONCE or not own.ahead or clock.clusters or own.alphabet != clock.alphabet:
                return False
        senders = [self.layers[source.layer] for source in layer.sources]
        if layer.is_read_out or any(sender.operation == Operation.WORD_NODES for sender in senders):
            return self._reads_out(layer, senders) and all(
                self._reaches(index, layer, s) for s in layer.sources
            )
        shaped = {
            Operation.INPUT: not vias and layer.coding != NONE,
            Operation.UNITS: Via.ALL not in vias and (layer.size == NONE) != (layer.coding == NONE),
            Operation.LSTM: Via.ALL not in vias and layer.size != NONE and layer.coding == NONE,
            Operation.DROPOUT: vias == [Via.SAME] and layer.dropout != NONE,
            Operation.ATTENTION: vias in ([Via.ALL, Via.SAME], [Via.ALL, Via.WORD]),
        }[layer.operation]
        if not layer.has_weights and layer.operation != Operation.INPUT:
            coded = any(self.layers[source.layer].operation == Operation.INPUT for source in layer.sources)
            shaped = shaped and layer.size == layer.coding == NONE and not coded
        return shaped and all(self._reaches(index, layer, source) for source in layer.sources)

    def _reads_out(self, layer: Layer, senders: list[Layer]) -> bool:
        kinds = [sender.operation for sender in senders]
        if layer.operation == Operation.MIX:
            alike = all(sender.is_output and sender.coding == layer.coding for sender in senders[:2])
            return len(kinds) == 3 and alike and kinds[2] in (Operation.SUM, Operation.MAXIMUM)
        if (
            layer.clock != ONCE
            or layer.coding != NONE
            or [source.via for source in layer.sources] != [Via.SAME]
        ):
            return False
        if layer.operation == Operation.WORD_NODES:
            return senders[0].has_weights and layer.width != NONE
        stored = layer.store == NONE or (
            self.layers[layer.store].has_weights and self.layers[layer.store].clock == ONCE
        )
        return layer.is_read_out and kinds == [Operation.WORD_NODES] and stored

    def _reaches(self, index: int, layer: Layer, source: Source) -> bool:
        sender = self.layers[source.layer]
        if source.via == Via.PREVIOUS:
            return sender.clock == layer.clock != ONCE and sender.stage <= layer.stage
        if source.via == Via.SAME:
            return sender.clock == layer.clock and source.layer < index
        return (sender.clock == ONCE) == (source.via == Via.WORD) and sender.stage < layer.stage


def read_outs(layers: Iterable[Layer]) -> list[str]:
    """What a formula for a latency or a decision may use."""
    names = list(MEASURES)
    for layer in layers:
        names += [f"{layer.name}.{measure}" for measure in MEASURES] * layer.is_output
        names += [f"{layer.name}.{STRENGTH}"] * (layer.has_weights and layer.clock == ONCE)
        names += [layer.name] * (layer.operation in (Operation.SUM, Operation.MAXIMUM))
    return names
