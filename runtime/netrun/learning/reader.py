"""Runs a trained network on words, a step of output at a time, until each word ends."""

import threading
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from attrs import Factory, define
from threadpoolctl import threadpool_limits

from netc.base.notices import Progress, no_progress
from netc.ir.alphabet import Word
from netc.ir.arrays import Floats
from netc.ir.coding import ACTIVE
from netc.ir.layers import MEASURES, ONCE, Operation
from netc.ir.network import Network
from netrun.kernels.arrays import Array
from netrun.kernels.layers.layout import NO_UNIT, Objective, Tile, Words
from netrun.kernels.layers.passes import forward
from netrun.learning.machine import STEPS, Machine
from netrun.learning.words import code_words, pattern_table
from netrun.threads import in_order

_TILE_ROWS = 8192


@define
class Readings:
    """For each word, in order."""

    said: list[Word]
    ended: Array  # whether the output came to an end by itself
    measures: dict[str, Array]
    activations: dict[int, list[Floats]] = Factory(dict)  # by layer; each is [step, unit]


def step_measures(activations: Floats, softmax: bool) -> Array:
    """What one step adds to each of MEASURES, as [measure, word]."""
    y = activations.astype(np.float64).clip(1e-13, 1 - 1e-13)
    active = y > ACTIVE
    doubt = 1 - (y * active).sum(axis=1) / np.maximum(1, active.sum(axis=1))
    entropy = -(y * np.log(y) + (0 if softmax else (1 - y) * np.log1p(-y))).sum(axis=1)
    return np.array([doubt, entropy**0.25, np.ones(len(y))])


class Reader:
    def __init__(self, network: Network, values: Mapping[str, float], blocks: Mapping[str, Floats]) -> None:
        self.machine = Machine(network, values, _TILE_ROWS, learning=False)
        self.spec = spec = self.machine.spec
        self.weights, self.noise_key = self.machine.pack(blocks), 0
        self._spoken = spec.layers[spec.spoken]
        self.coding = spec.codings[self._spoken.coding]
        self._generates = not self.coding.ahead
        self.runs = spec.feeders(spec.spoken)  # the layers that naming needs
        self.inputs = {
            spec.layers[i].coding for i in self.runs if spec.layers[i].operation == Operation.INPUT
        }
        self._memory = threading.local()

    def most_steps(self, input_symbols: int) -> int:
        """Where an output that never ends is cut off."""
        return min(STEPS, 2 * input_symbols + 8)

    def read(
        self,
        symbols: Mapping[int, Sequence[Word]],
        names: Sequence[str],
        threads: int,
        keep: Sequence[int] = (),
        progress: Progress = no_progress,
    ) -> Readings:
        """`symbols` has the words in each input coding. The activations of the layers in `keep` are kept."""
        limits = np.array(
            [self.most_steps(max(map(len, forms))) for forms in zip(*symbols.values(), strict=True)]
        )

        def work(part: slice) -> Readings:
            return self._read_tile(
                {index: words[part] for index, words in symbols.items()}, names[part], limits[part], keep
            )

        whole = Readings(
            [], np.zeros(len(names), bool), {m: np.zeros(len(names)) for m in MEASURES}, {i: [] for i in keep}
        )
        parts = list(_tiles(limits))
        with threadpool_limits(1):
            for part, readings in zip(parts, in_order(work, parts, threads), strict=True):
                whole.said += readings.said
                whole.ended[part] = readings.ended
                for name, values in readings.measures.items():
                    whole.measures[name][part] = values
                for layer in keep:
                    whole.activations[layer] += readings.activations[layer]
                progress(part.stop, len(names), "")
        return whole

    def _stages(self, wanted: set[int], stepwise: bool) -> Array:
        layers, first = self.spec.layers, self.machine.graph.stage_first[:-1]
        needed = {layers[index].stage for index in wanted}
        generated = self._spoken.clock if self._generates else None
        return np.array(
            [
                n
                for n, i in enumerate(first)
                if layers[i].stage in needed and (layers[i].clock == generated) == stepwise
            ],
            np.int64,
        )

    def _read_tile(
        self, symbols: Mapping[int, Sequence[Word]], names: Sequence[str], limits: Array, keep: Sequence[int]
    ) -> Readings:
        if not hasattr(self._memory, "tile"):
            self._memory.tile = self.machine.new_tile()
        tile, count, clock = self._memory.tile, len(names), self._spoken.clock
        tile.words[:count] = np.arange(count)
        words = self._with_room_for_output(symbols, names, limits)
        objective = Objective(False, False, 0.0, self.noise_key)

        def run(stages: Array, step: int) -> None:
            forward(self.machine.graph, words, tile, objective, self.weights, count, stages, step)

        run(self._stages(self.runs, stepwise=False), 0)
        stepwise, outputs = (
            self._stages(self.runs, stepwise=True),
            self.machine.activations(tile, self.spec.spoken),
        )
        said: list[Word] = [()] * count
        ended, measures = np.zeros(count, bool), np.zeros((len(MEASURES), count))
        live, step = np.arange(count), 0
        while len(live):
            if self._generates:
                words.length[clock, live] = step + 1
                run(stepwise, step)
            activations = outputs[tile.row_of[clock, live, step]]
            chunks, ends = self.coding.decode(activations)
            measures[:, live] += step_measures(activations, self.coding.softmax)
            for member, chunk in zip(live.tolist(), chunks, strict=True):
                said[member] += chunk if self._generates else chunk or ("#",)
            if self._generates:  # what was said is the next step's `previous` output
                patterns = [self.coding.pattern(chunk, False) for chunk in chunks]
                words.units[words.first[clock, live] + step] = pattern_table(patterns, words.units.shape[1])
            else:
                ends = words.length[clock, live] == step + 1
            ended[live], step = ends, step + 1
            live = live[~ends & (limits[live] > step)]
        kept = {layer: self._activations(tile, words, layer, count) for layer in keep}
        return Readings(said, ended, dict(zip(MEASURES, measures, strict=True)), kept)

    def _with_room_for_output(
        self, symbols: Mapping[int, Sequence[Word]], names: Sequence[str], limits: Array
    ) -> Words:
        noisy = bool(self.machine.graph.layers["noise"].any())
        words = code_words(self.spec.codings, symbols, names, places=self.coding.most_on, keyed=noisy)
        words.first[self._spoken.coding] = len(words.units) + np.cumsum(limits) - limits
        room = np.full((limits.sum(), words.units.shape[1]), NO_UNIT, np.int16)
        return words._replace(units=np.concatenate([words.units, room]))

    def _activations(self, tile: Tile, words: Words, index: int, count: int) -> list[Floats]:
        layer = self.spec.layers[index]
        clock, size = (
            len(self.spec.codings) if layer.clock == ONCE else layer.clock,
            self.machine.sizes[index],
        )
        lengths = words.length[clock].tolist()
        if layer.operation != Operation.INPUT:
            rows = self.machine.activations(tile, index)
            return [rows[tile.row_of[clock, member, : lengths[member]]] for member in range(count)]
        patterns = (
            words.units[first : first + length]
            for first, length in zip(words.first[clock], lengths, strict=True)
        )
        return [(units[:, :, None] == np.arange(size)).any(axis=1).astype(np.float32) for units in patterns]


def _tiles(limits: Array) -> Iterator[slice]:
    """Runs of words whose longest possible outputs fit into one tile."""
    ends, start = np.cumsum(limits), 0
    while start < len(limits):
        stop = int(np.searchsorted(ends, ends[start] - limits[start] + _TILE_ROWS, side="right"))
        yield slice(start, stop)
        start = stop
