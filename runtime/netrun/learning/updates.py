"""One weight update: draw a batch, find its gradient on all threads, and apply it."""

import math
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple, Self, TypeVar

import numpy as np

from netc.base.errors import NetcError
from netc.ir.arrays import NONE, Floats
from netc.ir.layers import Activation, Layer, Operation, Phase
from netc.ir.network import Network
from netc.ir.parameters import calculate
from netrun.kernels.arrays import Array, aligned
from netrun.kernels.layers.gated import GATES, KEEP
from netrun.kernels.layers.layout import Objective
from netrun.kernels.layers.optimisers import Learner, Optimiser, Step, apply, pool_gradients
from netrun.kernels.layers.passes import backward, forward
from netrun.kernels.noise import stream_key
from netrun.learning.machine import STEPS, Machine, even_shares
from netrun.learning.words import code_words

T = TypeVar("T")

_TILE_ROWS = 2048
_OUTPUT_BIAS = -4
_INPUT_SPREAD = (
    0.5  # by default; few of an input's units are on, so its weights need not shrink with its size
)


class Marks(NamedTuple):
    """How a batch went. Losses are means over its samples, weighted as their errors are."""

    loss: float
    cross_entropy: float
    accuracy: float  # the share of samples with every output unit on the right side of 0.5


def initial_blocks(machine: Machine, seed: int) -> dict[str, Floats]:
    spec, blocks = machine.spec, {}
    for layer in (layer for layer in spec.layers if layer.has_weights):
        name = spec.block_name(layer, None)
        blocks[name] = np.full(machine.shapes[name], _initial_bias(machine, layer), np.float32)
        if layer.operation == Operation.LSTM:  # a cell starts out keeping most of what it holds
            blocks[name].reshape(GATES, -1)[KEEP] += 1
        for source in layer.sources:
            name = spec.block_name(layer, source)
            shape, coded = machine.shapes[name], spec.layers[source.layer].coding != NONE
            spread = _INPUT_SPREAD if coded else shape[0] ** -0.5
            spread = spread if source.spread == NONE else machine.numbers[source.spread]
            random = np.random.default_rng(stream_key(seed, "weights", name))
            blocks[name] = random.uniform(-spread, spread, shape).astype(np.float32)
    return blocks


def _initial_bias(machine: Machine, layer: Layer) -> float:
    """By default, logistic outputs start nearly off, as most of them should be at any step.

    Started at 0.5, their large common error saturates the layers below, and a short training learns nothing.
    """
    if layer.bias != NONE:
        return machine.numbers[layer.bias]
    return _OUTPUT_BIAS if layer.is_output and layer.activation == Activation.LOGISTIC else 0


class Updater:
    def __init__(self, network: Network, values: Mapping[str, float], seed: int, threads: int) -> None:
        self.machine = machine = Machine(network, values, _TILE_ROWS, learning=True)
        self._values, self._seed, self._threads = values, seed, threads
        corpus, codings = machine.spec.corpus, machine.spec.codings
        # In the order of their inputs, so that words which begin alike lie side by side in a batch.
        leading = next(coding for coding in codings if coding.role == "input")
        rows = corpus.rows()
        chunks = dict(
            zip(rows, map(leading.chunks, corpus.symbols(leading.alphabet.column, rows)), strict=True)
        )
        self.rows = sorted(rows, key=chunks.__getitem__)
        symbols = {
            index: corpus.symbols(coding.alphabet.column, self.rows) for index, coding in enumerate(codings)
        }
        self.words = code_words(codings, symbols, [corpus.words[row] for row in self.rows])
        self._steps = self.words.length.max(axis=0)
        count = machine.weight_count
        self.learner = Learner(
            aligned(count),
            aligned(machine.transposed_count),
            aligned((threads, count)),
            aligned(count),
            aligned(count),
        )
        self._tiles = [machine.new_tile() for _ in range(threads)]
        self._learners: set[int] | None = None
        self.choose_learners(machine.spec.learners())
        self._scales = {phase: self._error_scales(phase) for phase in machine.spec.phases}
        self._pool = ThreadPoolExecutor(threads)
        self.load(initial_blocks(machine, seed))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._pool.shutdown()

    def choose_learners(self, learners: set[int]) -> None:
        """Train these layers from now on, and leave out whatever has no bearing on them."""
        if learners == self._learners:
            return
        machine, layers, self._learners = self.machine, self.machine.graph.layers, learners
        outputs = [index for index in machine.reached(learners) if machine.spec.layers[index].is_output]
        needed = set().union(*map(machine.spec.feeders, outputs))
        if not needed:
            raise NetcError("nothing can be trained: every layer that an output depends on is frozen")
        layers["takes_error"] = np.isin(range(len(layers)), list(machine.reached(learners) & needed))
        layers["learns"] = np.isin(range(len(layers)), list(learners & needed))
        panels = machine.panels[layers["learns"][machine.panel_layers] > 0]
        self._panels = [panels[share] for share in even_shares(panels["senders"], self._threads)]
        self._stages = machine.stages_of(needed)

    def load(self, blocks: Mapping[str, Floats]) -> None:
        self.learner.weights[:] = self.machine.pack(blocks)
        # An update of size zero, which fills in the transposed weights.
        apply(self.learner, self.machine.panels, Step(int(Optimiser.SGD), 0.0, 0.0, 0.0, 1, 0.0, 0))

    def _error_scales(self, phase: Phase) -> Array:
        corpus = self.machine.spec.corpus
        frequency = corpus.frequency[self.rows].astype(np.float64)
        scales = np.broadcast_to(
            calculate(phase.scale, {**self._values, "frequency": frequency}), len(frequency)
        )
        bad = np.flatnonzero(~((scales >= 0) & (scales < 1e30)))
        if len(bad):
            word = f"'{corpus.words[self.rows[bad[0]]]}' (frequency {frequency[bad[0]]:g})"
            raise NetcError(
                f"the scale of '{phase.name}' is {scales[bad[0]]:g} for {word}; it must be 0 or more"
            )
        if not scales.any():
            raise NetcError(f"the scale of '{phase.name}' is 0 for every word, so nothing would be learned")
        return scales

    def chance_loss(self) -> float:
        """The cross-entropy of a word when every output unit is at 0.5."""
        outputs = [
            (layer, size)
            for layer, size in zip(self.machine.spec.layers, self.machine.sizes, strict=True)
            if layer.is_output
        ]
        return float(
            sum(self.words.length[layer.clock].mean() * size * math.log(2) for layer, size in outputs)
        )

    def _on_all_threads(self, work: Callable[[int], T]) -> list[T]:
        others = [self._pool.submit(work, thread) for thread in range(1, self._threads)]
        return [work(0), *(other.result() for other in others)]

    def add_gradient(self, drawn: Array, counts: Array, scales: Array, objective: Objective) -> Marks:
        """Add up the derivatives for some words, which were drawn `counts` times each, a share to a thread."""
        steps, weighted = self._steps[drawn], scales[drawn] * counts
        tiles = -(-int(steps.sum()) // (self._threads * (_TILE_ROWS - STEPS)))
        shares = list(even_shares(steps, self._threads * tiles))
        graph, learner = self.machine.graph, self.learner

        def work(thread: int) -> int:
            tile, wrong = self._tiles[thread], 0
            tile.totals[:] = 0
            for share in shares[thread * tiles : (thread + 1) * tiles]:
                members = share.stop - share.start
                tile.words[:members], tile.scale[:members], tile.wrong[:members] = (
                    drawn[share],
                    weighted[share],
                    False,
                )
                forward(graph, self.words, tile, objective, learner.weights, members, self._stages, 0)
                backward(
                    graph, self.words, tile, objective, learner.transposed, learner.gradients[thread], members
                )
                wrong += int(counts[share][tile.wrong[:members]].sum())
            return wrong

        wrong = sum(self._on_all_threads(work))
        loss, cross_entropy = np.sum([tile.totals for tile in self._tiles], axis=0) / (weighted.sum() or 1)
        return Marks(float(loss), float(cross_entropy), 1 - wrong / int(counts.sum()))

    def update(self, phase: Phase, number: int, count: int, rate: float) -> Marks:
        """The `number`-th update of the training, which is the `count`-th of its phase."""
        settings, key = phase.numbers(self._values), stream_key(self._seed, "sampling", str(number))
        samples = np.random.default_rng(key).integers(len(self.rows), size=int(settings["batch"]))
        drawn, counts = np.unique(samples, return_counts=True)  # a word drawn twice is computed once
        objective = Objective(True, phase.error == "squared", settings["radius"], key >> 1)
        self.choose_learners(self.machine.spec.learners(phase))
        marks = self.add_gradient(drawn, counts, self._scales[phase], objective)
        shrink, threads = 1.0, self._threads
        if settings["clip"]:
            norm = math.sqrt(
                sum(self._on_all_threads(lambda thread: pool_gradients(self.learner, self._panels[thread])))
            )
            typical = norm / (float(self._scales[phase][drawn] @ counts) or 1)
            shrink, threads = settings["clip"] / max(typical, settings["clip"]), 1
        optimiser = int(Optimiser[phase.optimiser.upper()])
        step = Step(optimiser, rate, settings["momentum"], settings["weight_decay"], count, shrink, threads)
        self._on_all_threads(lambda thread: apply(self.learner, self._panels[thread], step))
        return marks
