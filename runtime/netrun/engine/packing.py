"""Lays a network's layers out for the unrolled kernel: memory for their rows, and panels for their weights."""

import math
from collections.abc import Iterator, Mapping

import numpy as np

from netc.base import limits
from netc.base.errors import NetcError
from netc.ir import groups as rules
from netc.ir.arrays import NONE, Floats
from netc.ir.groups import LSTM_GATES, Activation, Group
from netc.ir.network import TICKS, Network
from netc.ir.projections import Dense, Projection, Timing
from netc.ir.stages import Symbols
from netrun.kernels.arrays import Array, aligned
from netrun.kernels.lanes import WIDTH
from netrun.kernels.unrolled.layout import LAYER, PANEL, PROJECTION, Graph, Operation, Tile

STEPS = limits.WORD_LENGTH + 1  # the end can take a step of its own
_MOST_PLACES = 2**22  # words times steps, in a tile
_SKEW = 16  # floats between rows, so that they do not all fall in the same cache sets
_OPERATIONS: dict[type, Operation] = {
    rules.Instant: Operation.INSTANT,
    rules.Leaky: Operation.LEAKY,
    rules.LSTM: Operation.LSTM,
    rules.Dropout: Operation.DROPOUT,
    rules.Attention: Operation.ATTENTION,
}


def padded(units: int) -> int:
    return -(-units // WIDTH) * WIDTH


def _net_input(activation: Activation, value: float) -> float:
    """That which gives a unit this activation, or as near to it as can be."""
    if activation == Activation.LOGISTIC:
        return 2 * _net_input(Activation.TANH, 2 * value - 1)
    return math.atanh(min(max(value, -1 + 1e-7), 1 - 1e-7)) if activation == Activation.TANH else value


class Packing:
    """`rows` is how many steps, of all its words together, one tile holds, and `steps` the most of one word."""

    def __init__(
        self, network: Network, values: Mapping[str, float], rows: int, *, learning: bool, steps: int = STEPS
    ) -> None:
        self._steps = steps
        self._members = max(1, min(rows, _MOST_PLACES // steps))
        self.network = network
        self.rows = rows
        self._layout = layout = network.layout
        self._numbers = list(values.values())
        self._learning = learning
        sizes = layout.sizes(values)
        self.shapes = layout.blocks(sizes)
        self.sizes = [
            1 if isinstance(network.groups[i].rule, rules.Radial) else sizes[i] for i in layout.layers
        ]
        once = 0 if layout.events else len(network.codings)  # the last clock, or that of the events
        self.clocks = [clock.port if isinstance(clock, Symbols) else once for clock in layout.clocks]
        self._places: dict[str, tuple[int, int, int]] = {}  # a block's start, units, and gates to a unit
        self._panels: list[tuple[int, ...]] = []
        self.panel_layers: list[int] = []
        self.weight_count = 0
        self.transposed_count = 0
        self._memory = LSTM_GATES * padded(max(self.sizes))
        self._with_error = self.reached(layout.learners()) if learning else set()
        layers = np.zeros(len(layout.layers), LAYER)
        projections: list[tuple[int, ...]] = []
        for index, entry in enumerate(layers):
            self._lay_layer(index, entry)
            entry["first"] = len(projections)
            projections += [self._lay_projection(projection) for projection in layout.incoming[index]]
            entry["last"] = len(projections)
            self.panel_layers += [index] * (len(self._panels) - len(self.panel_layers))
        stage_first = [stage.groups[0] for stage in network.stages if stage.groups[0] in layout.layers]
        shared = np.array([*map(self._can_share, range(once)), False])
        self.graph = Graph(
            layers, np.array(projections, PROJECTION), np.array([*stage_first, len(layers)]), shared
        )
        self.panels = np.array(self._panels, PANEL)
        self.set_ticks(int(values.get(TICKS, 1)))

    def set_ticks(self, ticks: int) -> None:
        """How many an interval has. A layer whose time constant is shorter than one follows its input at once."""
        for entry, group in zip(self.graph.layers, self.network.groups, strict=False):
            if isinstance(group.rule, rules.Settling):
                entry["rate"] = min(1, 1 / (ticks * self._numbers[group.rule.time_constant]))

    def costs(self, steps: Array) -> Array:
        """The rows of a tile that words with so many steps take up."""
        return np.maximum(steps, -(-self.rows // self._members))

    def tiles(self, steps: Array) -> Iterator[slice]:
        """Runs of words that fit into one tile each."""
        costs = self.costs(steps)
        ends = np.cumsum(costs)
        start = 0
        while start < len(costs):
            stop = int(np.searchsorted(ends, ends[start] - costs[start] + self.rows, side="right"))
            yield slice(start, stop)
            start = stop

    def reached(self, learners: set[int]) -> set[int]:
        """The layers that error passes through on its way to the learners."""
        underived = {
            i for i, group in enumerate(self.network.groups) if isinstance(group.rule, rules.Underived)
        }
        feeders = {index: self._layout.feeders([index]) for index in self._layout.layers}
        return {index for index, found in feeders.items() if found & learners and not found & underived}

    def _can_share(self, clock: int) -> bool:
        """Whether a clock's layers depend on nothing but the input so far."""
        for index in self._layout.layers:
            group = self.network.groups[index]
            is_random = isinstance(group.rule, rules.Dropout) and self._learning
            looks_further = any(
                p.timing not in (Timing.SAME, Timing.PREVIOUS) for p in self._layout.incoming[index]
            )
            if self.clocks[index] == clock and (
                self._is_reversed(index) or group.is_output or is_random or looks_further
            ):
                return False
        return True

    def _is_reversed(self, index: int) -> bool:
        clock = self._layout.clocks[index]
        return isinstance(clock, Symbols) and clock.reverse

    def _reserve(self, stride: int) -> int:
        start = self._memory
        self._memory += self.rows * stride
        return start

    def _lay_layer(self, index: int, entry: np.void) -> None:
        group = self.network.groups[index]
        width = padded(self.sizes[index])
        entry["operation"] = _OPERATIONS.get(type(group.rule), Operation.GIVEN)
        if isinstance(group.rule, rules.Instant | rules.Settling | rules.Leaky):
            entry["activation"] = group.rule.activation
        if isinstance(rule := group.rule, rules.Settling):
            entry["operation"] = Operation.INTEGRATING if rule.of_inputs else Operation.LEAKY
            entry["settles"] = True
            entry["start"] = (
                0 if rule.start == NONE else _net_input(rule.activation, self._numbers[rule.start])
            )
        if isinstance(group.rule, rules.Dropout | rules.Leaky):
            entry["rate"] = self._numbers[group.rule.rate]
        entry["clock"] = self.clocks[index]
        entry["reverse"] = self._is_reversed(index)
        entry["coding"] = group.port
        entry["size"] = self.sizes[index]
        entry["width"] = width
        entry["net_width"] = group.gates * width
        entry["stride"] = width + _SKEW
        entry["extra_stride"] = self._extra(group, width)
        entry["takes_error"] = index in self._with_error
        entry["learns"] = self._learning and index in self._layout.learners()
        bias = self._layout.biases.get(index)
        entry["bias"] = self._lay_block(bias.block, index, NONE, decays=False) if bias else NONE
        if not group.is_input or self._layout.events:
            entry["value"] = self._reserve(entry["stride"])
            entry["extra"] = self._reserve(entry["extra_stride"])
            entry["error"] = self._reserve(entry["stride"] if self._learning else 0)

    def _extra(self, group: Group, width: int) -> int:
        """What a row keeps besides its activations."""
        match group.rule:
            case rules.LSTM():
                return (LSTM_GATES + 2) * width
            case rules.Attention():
                return padded(STEPS)
            case rules.Leaky():
                return width
            case rules.Settling(of_inputs=of_inputs):
                return 3 * width if of_inputs else width
        return width if group.is_output and self._learning else 0

    def _lay_projection(self, projection: Projection) -> tuple[int, ...]:
        if not isinstance(projection.form, Dense):
            return projection.sender, projection.timing, False, NONE, NONE, NONE, 0
        sender = self.network.groups[projection.sender]
        net_width = self.network.groups[projection.receiver].gates * padded(self.sizes[projection.receiver])
        sends_pattern = sender.is_input or (sender.is_output and projection.timing == Timing.PREVIOUS)
        is_sparse = sends_pattern and not self._layout.events
        transposed = NONE
        if not is_sparse and projection.sender in self._with_error:
            transposed = self.transposed_count
            self.transposed_count += padded(self.sizes[projection.sender]) * net_width
        start = self._lay_block(projection.form.block, projection.receiver, transposed, decays=True)
        stride = 0 if is_sparse else net_width + _SKEW
        return (
            projection.sender,
            projection.timing,
            is_sparse,
            start,
            transposed,
            self._reserve(stride),
            stride,
        )

    def _lay_block(self, name: str, receiver: int, transposed: int, *, decays: bool) -> int:
        start = self.weight_count
        senders = self.shapes[name][0]
        units = self.sizes[receiver]
        gates = self.network.groups[receiver].gates
        net_width = gates * padded(units)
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
        clocks = len(self.graph.shared)
        projections = len(self.graph.projections)
        rows = self.rows

        def indices(*shape: int) -> Array:
            return np.zeros(shape, np.int64)

        return Tile(
            memory=aligned(self._memory),
            words=indices(rows),
            scale=np.zeros(rows, np.float32),
            wrong=np.zeros(rows, np.bool_),
            step_first=indices(clocks, self._steps + 1),
            row_of=indices(clocks, self._members, self._steps),
            member_of=indices(clocks, rows),
            step_of=indices(clocks, rows),
            event_of=indices(rows),
            product_of=indices(projections, rows),
            product_for=indices(projections, rows),
            sender_row=indices(projections, rows),
            last_receiver=indices(projections, rows),
            product_span=indices(projections, self._steps, 2),
            product_count=indices(projections),
            offsets=indices(3, max(rows, LSTM_GATES * padded(max(self.sizes)))),
            totals=np.zeros(2),
        )

    def activations(self, tile: Tile, layer: int) -> Array:
        """A view of a layer's rows, as [row, unit]."""
        entry = self.graph.layers[layer]
        rows = tile.memory[entry["value"] : entry["value"] + self.rows * entry["stride"]]
        return rows.reshape(self.rows, -1)[:, : entry["size"]]
