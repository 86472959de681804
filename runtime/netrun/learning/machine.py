"""Lays a graph of layers out for the kernels: memory for its rows, and panels for its weights."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np

from netc.base import limits
from netc.base.errors import NetcError
from netc.ir.arrays import NONE, Floats
from netc.ir.layers import ONCE, Layer, LayerGraph, Operation, Source, Via
from netc.ir.network import Network
from netrun.kernels.arrays import Array, aligned
from netrun.kernels.lanes import WIDTH
from netrun.kernels.layers.gated import GATES
from netrun.kernels.layers.layout import LAYER, PANEL, PROJECTION, Graph, Tile

STEPS = limits.WORD_LENGTH + 1  # the end can take a step of its own
_SKEW = 16  # floats between rows, so that they do not all fall in the same cache sets


def padded(units: int) -> int:
    return -(-units // WIDTH) * WIDTH


def layers_of(network: Network) -> LayerGraph:
    if network.layers is None:
        raise NetcError(f"{network.name} is a localist network, with no layers to train or read with")
    return network.layers


class Machine:
    """`rows` is how many steps, of all its words together, one tile holds."""

    def __init__(self, network: Network, values: Mapping[str, float], rows: int, *, learning: bool) -> None:
        self.spec = spec = layers_of(network)
        self.numbers = list(values.values())
        self.sizes = spec.sizes(self.numbers)
        self.shapes = spec.blocks(self.sizes)
        # Word nodes are kept elsewhere, since a tile has no room for one unit a word.
        self.sizes = [
            1 if x.operation == Operation.WORD_NODES else size
            for x, size in zip(spec.layers, self.sizes, strict=True)
        ]
        self.rows, self._learning = rows, learning
        self._places: dict[str, tuple[int, int, int]] = {}  # a block's start, units, and gates to a unit
        self._panels: list[tuple[int, ...]] = []
        self.panel_layers: list[int] = []
        self.weight_count = self.transposed_count = 0
        self._memory = GATES * padded(max(self.sizes))
        layers = np.zeros(len(spec.layers), LAYER)
        projections: list[tuple[int, ...]] = []
        trained = self.reached(spec.learners() if learning else set())
        for index, (layer, entry) in enumerate(zip(spec.layers, layers, strict=True)):
            first_panel = len(self._panels)
            self._lay_layer(layer, entry, self.sizes[index])
            entry["takes_error"], entry["learns"] = index in trained, learning and index in spec.learners()
            entry["first"] = len(projections)
            projections += [self._lay_projection(layer, entry, source, trained) for source in layer.sources]
            entry["last"] = len(projections)
            self.panel_layers += [index] * (len(self._panels) - first_panel)
        stages = [
            index
            for index, layer in enumerate(spec.layers)
            if not index or layer.stage != spec.layers[index - 1].stage
        ]
        shared = np.array([*map(self._can_share, range(len(spec.codings))), False])
        self.graph = Graph(
            layers, np.array(projections, PROJECTION), np.array([*stages, len(layers)]), shared
        )
        self.panels = np.array(self._panels, PANEL)

    def reached(self, learners: set[int]) -> set[int]:
        """The layers that error passes through on its way to the learners. It passes through no word nodes."""
        feeders = {index: self.spec.feeders(index) for index in range(len(self.spec.layers))}
        return {
            i
            for i, found in feeders.items()
            if found & learners and not any(self.spec.layers[j].is_read_out for j in found)
        }

    def stages_of(self, layers: Iterable[int]) -> Array:
        wanted = {self.spec.layers[index].stage for index in layers}
        return np.flatnonzero(
            [self.spec.layers[index].stage in wanted for index in self.graph.stage_first[:-1]]
        )

    def _can_share(self, clock: int) -> bool:
        """Whether a clock's layers depend on nothing but the input so far."""
        return all(
            not (
                layer.reverse or layer.is_output or (layer.operation == Operation.DROPOUT and self._learning)
            )
            and all(source.via in (Via.SAME, Via.PREVIOUS) for source in layer.sources)
            for layer in self.spec.layers
            if layer.clock == clock
        )

    def _reserve(self, stride: int) -> int:
        start, self._memory = self._memory, self._memory + self.rows * stride
        return start

    def _lay_layer(self, layer: Layer, entry: np.void, size: int) -> None:
        width, gates = padded(size), GATES if layer.operation == Operation.LSTM else 1
        for name in ("operation", "activation", "reverse", "coding"):
            entry[name] = getattr(layer, name)
        entry["clock"] = len(self.spec.codings) if layer.clock == ONCE else layer.clock
        entry["size"], entry["width"], entry["net_width"], entry["stride"] = (
            size,
            width,
            gates * width,
            width + _SKEW,
        )
        entry["dropout"] = 0 if layer.dropout == NONE else self.numbers[layer.dropout]
        entry["bias"] = (
            self._lay_block(self.spec.block_name(layer, None), size, gates, NONE, decays=False)
            if layer.has_weights
            else NONE
        )
        extra = {Operation.LSTM: (GATES + 2) * width, Operation.ATTENTION: padded(STEPS)}.get(
            layer.operation, 0
        )
        entry["extra_stride"] = width if layer.is_output and self._learning else extra
        if layer.operation != Operation.INPUT:
            entry["value"], entry["extra"] = (
                self._reserve(width + _SKEW),
                self._reserve(entry["extra_stride"]),
            )
            entry["error"] = self._reserve((width + _SKEW) * self._learning)

    def _lay_projection(
        self, layer: Layer, entry: np.void, source: Source, trained: set[int]
    ) -> tuple[int, ...]:
        if not layer.has_weights:
            return source.layer, source.via, False, NONE, NONE, NONE, 0
        sender, net_width = self.spec.layers[source.layer], int(entry["net_width"])
        sparse = sender.operation == Operation.INPUT or (sender.is_output and source.via == Via.PREVIOUS)
        transposed = NONE if sparse or source.layer not in trained else self.transposed_count
        if transposed != NONE:
            self.transposed_count += padded(self.sizes[source.layer]) * net_width
        start = self._lay_block(
            self.spec.block_name(layer, source),
            int(entry["size"]),
            net_width // entry["width"],
            transposed,
            decays=True,
        )
        stride = 0 if sparse else net_width + _SKEW
        return source.layer, source.via, sparse, start, transposed, self._reserve(stride), stride

    def _lay_block(self, name: str, units: int, gates: int, transposed: int, *, decays: bool) -> int:
        start, senders, net_width = self.weight_count, self.shapes[name][0], gates * padded(units)
        self._places[name] = (start, units, gates)
        self.weight_count += senders * net_width
        for unit in range(0, net_width, WIDTH):
            mirror = NONE if transposed == NONE else transposed + unit * WIDTH
            self._panels.append((start + unit * senders, senders, mirror, net_width * WIDTH, decays))
        return start

    def pack(self, blocks: Mapping[str, Floats]) -> Array:
        """Weight blocks as the kernels' one vector of panels."""
        if {name: block.shape for name, block in blocks.items()} != self.shapes:
            raise NetcError("the weights do not have the shapes of this network's layers")
        packed = aligned(self.weight_count)
        for name, (start, units, gates) in self._places.items():
            senders = self.shapes[name][0]
            wide = np.zeros((senders, gates, padded(units)), np.float32)
            wide[:, :, :units] = blocks[name].reshape(senders, gates, units)
            packed[start : start + wide.size] = wide.reshape(senders, -1, WIDTH).transpose(1, 0, 2).ravel()
        return packed

    def unpack(self, packed: Array) -> dict[str, Floats]:
        blocks = {}
        for name, (start, units, gates) in self._places.items():
            senders = self.shapes[name][0]
            panels = packed[start : start + senders * gates * padded(units)].reshape(-1, senders, WIDTH)
            blocks[name] = (
                panels.transpose(1, 0, 2)
                .reshape(senders, gates, -1)[:, :, :units]
                .reshape(senders, -1)
                .copy()
            )
        return blocks

    def new_tile(self) -> Tile:
        clocks, projections, rows = len(self.graph.shared), len(self.graph.projections), self.rows

        def indices(*shape: int) -> Array:
            return np.zeros(shape, np.int64)

        return Tile(
            memory=aligned(self._memory),
            words=indices(rows),
            scale=np.zeros(rows, np.float32),
            wrong=np.zeros(rows, np.bool_),
            step_first=indices(clocks, STEPS + 1),
            row_of=indices(clocks, rows, STEPS),
            member_of=indices(clocks, rows),
            step_of=indices(clocks, rows),
            product_of=indices(projections, rows),
            product_for=indices(projections, rows),
            sender_row=indices(projections, rows),
            last_receiver=indices(projections, rows),
            product_span=indices(projections, STEPS, 2),
            product_count=indices(projections),
            offsets=indices(3, max(rows, GATES * padded(max(self.sizes)))),
            totals=np.zeros(2),
        )

    def activations(self, tile: Tile, layer: int) -> Array:
        """A view of a layer's rows, as [row, unit]."""
        entry = self.graph.layers[layer]
        rows = tile.memory[entry["value"] : entry["value"] + self.rows * entry["stride"]]
        return rows.reshape(self.rows, -1)[:, : entry["size"]]


def even_shares(costs: Sequence[int] | Array, count: int) -> Iterator[slice]:
    """Cut a list into `count` runs of about equal cost."""
    ends = np.cumsum(costs)
    cuts = np.searchsorted(ends, ends[-1] * np.arange(count + 1) / count, side="right").tolist()
    return map(slice, cuts[:-1], cuts[1:])
