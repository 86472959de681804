"""One weight update: draw a batch, find its gradient on all threads, and apply it."""

import math
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple, Self, TypeVar

import numpy as np

from netc.base.errors import NetcError
from netc.ir.arrays import Floats
from netc.ir.groups import LSTM, LSTM_GATES
from netc.ir.network import Network
from netc.ir.recipe import Phase
from netrun.engine.packing import STEPS, Packing
from netrun.kernels.arrays import Array, aligned
from netrun.kernels.noise import stream_key
from netrun.kernels.unrolled.layout import Objective
from netrun.kernels.unrolled.lstm import FORGET
from netrun.kernels.unrolled.optimisers import Learner, Optimiser, Step, apply, pool_gradients
from netrun.kernels.unrolled.passes import backward, forward
from netrun.learning.material import material_of, ticks_of
from netrun.learning.sampling import Sampler

T = TypeVar("T")

_TILE_ROWS = 2048
_ROWS_OF_EVENTS = 512  # every tick has the same words, so a smaller tile still fills the matrix products


class Marks(NamedTuple):
    """How a batch went. Losses are means over its samples, weighted as their errors are."""

    loss: float
    cross_entropy: float
    accuracy: float  # the share of samples with every output unit on the right side of 0.5


def initial_blocks(network: Network, values: Mapping[str, float], seed: int) -> dict[str, Floats]:
    layout = network.layout
    shapes = layout.blocks(layout.sizes(values))
    initial = layout.initial_weights(values)
    blocks = {}
    for index, bias in layout.biases.items():
        blocks[bias.block] = np.full(shapes[bias.block], initial[bias.block], np.float32)
        if isinstance(network.groups[index].rule, LSTM):  # a cell starts out keeping most of what it holds
            blocks[bias.block].reshape(LSTM_GATES, -1)[FORGET] += 1
        for _, dense in layout.dense(index):
            generator = np.random.default_rng(stream_key(seed, "weights", dense.block))
            spread = initial[dense.block]
            blocks[dense.block] = generator.uniform(-spread, spread, shapes[dense.block]).astype(np.float32)
    return blocks


def even_shares(costs: Array, count: int) -> Iterator[slice]:
    """Cut a list into `count` runs of about equal cost."""
    ends = np.cumsum(costs)
    cuts = np.searchsorted(ends, ends[-1] * np.arange(count + 1) / count, side="right").tolist()
    return map(slice, cuts[:-1], cuts[1:])


class Updater:
    def __init__(
        self,
        network: Network,
        values: Mapping[str, float],
        seed: int,
        threads: int,
        plastic: Mapping[str, Floats] | None = None,
    ) -> None:
        self.rows, self._by_ticks = material_of(network, values)
        self.words = next(iter(self._by_ticks.values()))
        self._longest = (
            max(int(words.length.max()) for words in self._by_ticks.values())
            if network.layout.events
            else STEPS
        )
        rows = max(_ROWS_OF_EVENTS, 4 * self._longest) if network.layout.events else _TILE_ROWS
        self.packing = packing = Packing(network, values, rows, learning=True, steps=self._longest)
        self._ticks = 0
        self.choose_ticks(next(iter(self._by_ticks)))
        self._network = network
        self._values = values
        self._seed = seed
        self._threads = threads
        count = packing.weight_count
        self.learner = Learner(
            aligned(count),
            aligned(packing.transposed_count),
            aligned((threads, count)),
            aligned(count),
            aligned(count),
            packing.pack(
                {
                    name: plastic.get(name, np.ones(shape, np.float32))
                    for name, shape in packing.shapes.items()
                }
            )
            if plastic
            else aligned(0),
        )
        self._tiles = [packing.new_tile() for _ in range(threads)]
        self._learners: set[int] | None = None
        self.choose_learners(network.layout.learners())
        self._samplers = {phase: Sampler(network, values, phase, self.rows) for phase in network.phases}
        self._pool = ThreadPoolExecutor(threads)
        self.load(initial_blocks(network, values, seed))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._pool.shutdown()

    def choose_ticks(self, ticks: int) -> None:
        if ticks != self._ticks:
            self._ticks = ticks
            self.words = self._by_ticks[ticks]
            self._steps = self.packing.costs(self.words.length.max(axis=0))
            self.packing.set_ticks(ticks)

    def choose_learners(self, learners: set[int]) -> None:
        """Train these layers from now on, and leave out whatever has no bearing on them."""
        if learners == self._learners:
            return
        self._learners = learners
        packing = self.packing
        layers = packing.graph.layers
        layout = self._network.layout
        needed = layout.feeders(
            index for index in packing.reached(learners) if self._network.groups[index].is_output
        )
        if not needed:
            raise NetcError("nothing can be trained: every layer that an output depends on is frozen")
        layers["takes_error"] = np.isin(range(len(layers)), list(packing.reached(learners) & needed))
        layers["learns"] = np.isin(range(len(layers)), list(learners & needed))
        panels = packing.panels[layers["learns"][packing.panel_layers] > 0]
        self._panels = [panels[share] for share in even_shares(panels["senders"], self._threads)]
        self._stages = np.unique([layout.stage_of[index] for index in needed])

    def load(self, blocks: Mapping[str, Floats]) -> None:
        self.learner.weights[:] = self.packing.pack(blocks)
        # An update of size zero, which fills in the transposed weights.
        apply(self.learner, self.packing.panels, Step(int(Optimiser.SGD), 0.0, 0.0, 0.0, 1, 0.0, 0))

    def chance_loss(self) -> float:
        """The cross-entropy of a word when every output unit is at 0.5."""
        outputs = [index for index, group in enumerate(self._network.groups) if group.is_output]
        units = (
            self.words.length[self.packing.clocks[index]].mean() * self.packing.sizes[index]
            for index in outputs
        )
        return float(sum(units)) * math.log(2)

    def _on_all_threads(self, work: Callable[[int], T]) -> list[T]:
        others = [self._pool.submit(work, thread) for thread in range(1, self._threads)]
        return [work(0), *(other.result() for other in others)]

    def add_gradient(self, drawn: Array, counts: Array, scales: Array, objective: Objective) -> Marks:
        """Add up the derivatives for some words, which were drawn `counts` times each, a share to a thread."""
        steps, weighted = self._steps[drawn], scales[drawn] * counts
        tiles = -(
            -int(steps.sum()) // (self._threads * (self.packing.rows - max(self._longest, int(steps.max()))))
        )
        shares = list(even_shares(steps, self._threads * tiles))
        graph, learner = self.packing.graph, self.learner

        def work(thread: int) -> float:
            tile, wrong = self._tiles[thread], 0.0
            tile.totals[:] = 0
            for share in shares[thread * tiles : (thread + 1) * tiles]:
                members = share.stop - share.start
                tile.words[:members] = drawn[share]
                tile.scale[:members] = weighted[share]
                tile.wrong[:members] = False
                forward(graph, self.words, tile, objective, learner.weights, members, self._stages, 0)
                backward(
                    graph, self.words, tile, objective, learner.transposed, learner.gradients[thread], members
                )
                wrong += float(counts[share][tile.wrong[:members]].sum())
            return wrong

        wrong = sum(self._on_all_threads(work))
        loss, cross_entropy = np.sum([tile.totals for tile in self._tiles], axis=0) / (weighted.sum() or 1)
        return Marks(float(loss), float(cross_entropy), 1 - wrong / float(counts.sum()))

    def update(self, phase: Phase, number: int, count: int, rate: float) -> Marks:
        """The `number`-th update of the training, which is the `count`-th of its phase."""
        settings, key = phase.numbers(self._values), stream_key(self._seed, "sampling", str(number))
        sampler = self._samplers[phase]
        drawn, counts = sampler.draw(key, int(settings.batch))
        squared = phase.error == "squared"
        objective = Objective(True, squared, settings.radius, key >> 1, settings.margin, settings.noise)
        self.choose_ticks(ticks_of(phase, self._values))
        self.choose_learners(self._network.layout.learners(phase))
        marks = self.add_gradient(drawn, counts, sampler.scales, objective)
        shrink, threads = 1.0, self._threads
        if settings.clip:
            norm = math.sqrt(
                sum(self._on_all_threads(lambda thread: pool_gradients(self.learner, self._panels[thread])))
            )
            typical = norm / (float(sampler.scales[drawn] @ counts) or 1)
            shrink, threads = settings.clip / max(typical, settings.clip), 1
        optimiser = int(Optimiser[phase.optimiser.upper()])
        step = Step(optimiser, rate, settings.momentum, settings.weight_decay, count, shrink, threads)
        self._on_all_threads(lambda thread: apply(self.learner, self._panels[thread], step))
        return marks
