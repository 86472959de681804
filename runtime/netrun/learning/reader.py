"""Runs a trained network on words, a step of output at a time, until each word ends."""

import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache

import numpy as np
from attrs import Factory, define
from threadpoolctl import threadpool_limits

from netc.base.notices import Progress, no_progress
from netc.ir.alphabet import Word
from netc.ir.arrays import Floats
from netc.ir.coding import ACTIVE
from netc.ir.layers import MEASURES, ONCE, STRENGTH, Operation, read_outs
from netc.ir.network import Network
from netrun.kernels.arrays import Array
from netrun.kernels.layers.layout import NO_UNIT, Objective, Tile, Words
from netrun.kernels.layers.passes import forward
from netrun.kernels.noise import stream_key
from netrun.learning.damage import damage
from netrun.learning.machine import STEPS, Machine
from netrun.learning.word_nodes import WordNodes, mixed
from netrun.learning.words import code_words, pattern_table
from netrun.lesions import Lesion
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
    """With `only`, it runs just that layer and what it depends on, and says nothing."""

    def __init__(
        self,
        network: Network,
        values: Mapping[str, float],
        blocks: Mapping[str, Floats],
        lesions: Sequence[Lesion] = (),
        seed: int = 0,
        threads: int = 1,
        only: int | None = None,
    ) -> None:
        self.machine = machine = Machine(network, values, _TILE_ROWS, learning=False)
        self.spec = spec = machine.spec
        damaged = damage(spec, machine.sizes, blocks, lesions, seed)
        self.weights, self._noise_key = machine.pack(damaged.blocks), stream_key(seed, "lesion") >> 1
        machine.graph.layers["noise"][list(damaged.noise)] = list(damaged.noise.values())
        if damaged.noise:  # each word has noise of its own, even where two begin alike
            machine.graph.shared[:] = False
        self._spoken, self._speaks = spec.layers[spec.spoken], only is None
        self.coding = spec.codings[self._spoken.coding]
        self._generates = not self.coding.ahead
        scalars = [
            i for i, layer in enumerate(spec.layers) if layer.operation in (Operation.SUM, Operation.MAXIMUM)
        ]
        self.runs = set().union(*map(spec.feeders, [spec.spoken, *scalars] if only is None else [only]))
        self.inputs = {
            spec.layers[i].coding for i in self.runs if spec.layers[i].operation == Operation.INPUT
        }
        self._memory = threading.local()
        self._outputs = {"": spec.spoken} | {f"{spec.layers[index].name}.": index for index in spec.outputs}

        @cache
        def codes_of(layer: int) -> Array:
            """A layer's activations for every training word, before any lesion."""
            reader, rows = Reader(network, values, blocks, only=layer), spec.corpus.rows()
            return np.concatenate(reader.read_rows(rows, threads, [layer]).activations[layer])

        pools = (index for index in sorted(self.runs) if spec.layers[index].operation == Operation.WORD_NODES)
        self._nodes = {index: WordNodes(spec, index, values, codes_of, lesions, seed) for index in pools}

    def read_rows(self, rows: list[int], threads: int, keep: Sequence[int] = ()) -> Readings:
        """Read some of the corpus's own words."""
        corpus, codings = self.spec.corpus, self.spec.codings
        symbols = {index: corpus.symbols(codings[index].alphabet.column, rows) for index in self.inputs}
        return self.read(symbols, threads, keep)

    def most_steps(self, input_symbols: int) -> int:
        """Where an output that never ends is cut off."""
        return min(STEPS, 2 * input_symbols + 8)

    def read(
        self,
        symbols: Mapping[int, Sequence[Word]],
        threads: int,
        keep: Sequence[int] = (),
        progress: Progress = no_progress,
    ) -> Readings:
        """`symbols` has the words in each input coding. The activations of the layers in `keep` are kept."""
        # A word's noise goes by its symbols, and not by how it was typed.
        names = ["".join(word) for word in symbols[min(symbols)]]
        limits = np.array(
            [self.most_steps(max(map(len, forms))) for forms in zip(*symbols.values(), strict=True)]
        )

        def work(part: slice) -> Readings:
            return self._read_tile(
                {index: words[part] for index, words in symbols.items()}, names[part], limits[part], keep
            )

        variables = read_outs(self.spec.layers)
        whole = Readings(
            [],
            np.zeros(len(names), bool),
            {v: np.full(len(names), np.nan) for v in variables},
            {i: [] for i in keep},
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

    def _read_tile(
        self, symbols: Mapping[int, Sequence[Word]], names: Sequence[str], limits: Array, keep: Sequence[int]
    ) -> Readings:
        if not hasattr(self._memory, "tile"):
            self._memory.tile = self.machine.new_tile()
        tile, count, layers = self._memory.tile, len(names), self.spec.layers
        tile.words[:count] = np.arange(count)
        words, objective = (
            self._with_room_for_output(symbols, names, limits),
            Objective(False, False, 0.0, self._noise_key),
        )

        def run(wanted: Iterable[int], step: int = 0) -> None:
            forward(
                self.machine.graph,
                words,
                tile,
                objective,
                self.weights,
                count,
                self.machine.stages_of(wanted),
                step,
            )

        stepwise = {i for i in self.runs if self._generates and layers[i].clock == self._spoken.clock}
        waiting, read_out = self.runs - stepwise, dict[int, Array]()
        for index, nodes in self._nodes.items():
            run(waiting & self.spec.feeders(index))
            waiting -= self.spec.feeders(index)
            read_out |= nodes.read(
                self.machine.activations(tile, layers[index].sources[0].layer)[:count], names
            )
        for index, values in read_out.items():
            self.machine.activations(tile, index)[:count] = values
        run(waiting)
        readings = (
            self._say(tile, words, limits, read_out, lambda step: run(stepwise, step))
            if self._speaks
            else Readings([], np.ones(count, bool), {})
        )
        readings.measures |= {
            layers[i].name: values[:, 0]
            for i, values in read_out.items()
            if layers[i].operation != Operation.BLEND
        }
        for index in (i for i in self.runs if layers[i].has_weights and layers[i].clock == ONCE):
            sizes = abs(self.machine.activations(tile, index)[:count])
            readings.measures[f"{layers[index].name}.{STRENGTH}"] = sizes.mean(axis=1, dtype=float)
        readings.activations = {layer: self._activations(tile, words, layer, count) for layer in keep}
        return readings

    def _say(
        self,
        tile: Tile,
        words: Words,
        limits: Array,
        read_out: Mapping[int, Array],
        take: Callable[[int], None],
    ) -> Readings:
        """Decode a step at a time, and drop each word as it ends."""
        count, clock = len(limits), self._spoken.clock
        outputs = {index: self.machine.activations(tile, index) for index in self._outputs.values()}
        said: list[Word] = [()] * count
        ended, sums = np.zeros(count, bool), {index: np.zeros((len(MEASURES), count)) for index in outputs}
        live, step = np.arange(count), 0
        while len(live):
            if self._generates:
                words.length[clock, live] = step + 1
                take(step)
            rows = tile.row_of[clock, live, step]
            if self._spoken.operation == Operation.MIX:
                first, second, gate = (source.layer for source in self._spoken.sources)
                outputs[self.spec.spoken][rows] = mixed(
                    outputs[first][rows], outputs[second][rows], read_out[gate][live], self.coding.softmax
                )
            for index, activations in outputs.items():
                sums[index][:, live] += step_measures(activations[rows], self.coding.softmax)
            chunks, ends = self.coding.decode(outputs[self.spec.spoken][rows])
            for member, chunk in zip(live.tolist(), chunks, strict=True):
                said[member] += chunk if self._generates else chunk or ("#",)
            if self._generates:  # what was said is the next step's `previous` output
                patterns = [self.coding.pattern(chunk, False) for chunk in chunks]
                words.units[words.first[clock, live] + step] = pattern_table(patterns, words.units.shape[1])
            else:
                ends = words.length[clock, live] == step + 1
            ended[live], step = ends, step + 1
            live = live[~ends & (limits[live] > step)]
        measures = {
            prefix + name: values
            for prefix, index in self._outputs.items()
            for name, values in zip(MEASURES, sums[index], strict=True)
        }
        return Readings(said, ended, measures)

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
