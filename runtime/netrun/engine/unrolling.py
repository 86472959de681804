"""Runs a network's layers on words, a step of output at a time, until each word ends."""

import threading
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cache
from itertools import groupby

import numpy as np
from threadpoolctl import threadpool_limits

from netc.base.notices import Progress, no_progress
from netc.ir.alphabet import Word
from netc.ir.arrays import Floats
from netc.ir.groups import Maximum, Mix, Radial, Sum
from netc.ir.network import Network
from netc.ir.projections import Strongest
from netc.ir.stages import Once
from netc.ir.task import LENGTH, MEASURES, STRENGTH
from netrun.engine.array_rules import ArrayRule, Batch, MixRule, RadialRule
from netrun.engine.damage import Damage
from netrun.engine.packing import STEPS, Packing
from netrun.engine.patterns import code_words, pattern_table
from netrun.engine.responses import Readings, joined
from netrun.kernels.arrays import Array
from netrun.kernels.noise import stream_key
from netrun.kernels.unrolled.layout import NO_UNIT, Objective, Sequences
from netrun.kernels.unrolled.passes import forward
from netrun.threads import in_order

WORD_END = "#"  # as a network that predicts the next symbol says it
_TILE_ROWS = 8192
_SPARE_STEPS = 4

Symbols = Mapping[int, Sequence[Word]]  # each word, at each input port


def needed_groups(network: Network, reading: int | None = None) -> set[int]:
    """The layers that an output, by default the one that is read, or a measure or a pool depends on."""
    scalars = [index for index, group in enumerate(network.groups) if isinstance(group.rule, Sum | Maximum)]
    driving = [p.sender for p in network.projections if isinstance(p.form, Strongest)]
    whole = [index for index, group in enumerate(network.groups) if network.layout.takes_whole_words(group)]
    return network.layout.feeders(
        [network.task.reading if reading is None else reading, *scalars, *driving, *whole]
    )


def read_ports(network: Network) -> list[int]:
    """The inputs that a word must be given at."""
    return input_ports(network, needed_groups(network) | network.layout.feeders(network.task.voters))


def input_ports(network: Network, groups: Iterable[int]) -> list[int]:
    return sorted({network.groups[index].port for index in groups if network.groups[index].is_input})


def noise_names(symbols: Symbols, run: int) -> list[str]:
    """A word's noise goes by its symbols and the run, and not by how it was typed."""
    suffix = f" {run}" if run > 1 else ""
    return ["".join(word) + suffix for word in symbols[min(symbols)]]


def step_measures(activations: Floats, threshold: float, is_softmax: bool) -> Array:
    """What one step adds to each of MEASURES, as [measure, word]."""
    y = activations.astype(np.float64).clip(1e-13, 1 - 1e-13)
    active = y > threshold
    doubt = 1 - (y * active).sum(axis=1) / np.maximum(1, active.sum(axis=1))
    entropy = -(y * np.log(y) + (0 if is_softmax else (1 - y) * np.log1p(-y))).sum(axis=1)
    return np.array([doubt, entropy**0.25, np.ones(len(y))])


class Unroller:
    """With `only`, it runs just that layer and what it depends on, and says nothing. `reading` is a voter."""

    def __init__(
        self,
        damage: Damage,
        values: Mapping[str, float],
        threads: int,
        only: int | None = None,
        reading: int | None = None,
    ) -> None:
        self._network = network = damage.network
        self._packing = packing = Packing(network, values, _TILE_ROWS, learning=False)
        self._weights = packing.pack(damage.blocks)
        self._threads = threads
        self._memory = threading.local()
        self._objective = Objective(False, False, 0.0, stream_key(damage.seed, "lesion") >> 1)
        packing.graph.layers["noise"] = damage.noise[: len(packing.graph.layers)]
        if packing.graph.layers["noise"].any():  # each word has noise of its own, even where two begin alike
            packing.graph.shared[:] = False
        self._threshold = list(values.values())[network.task.threshold]
        self._speaks = only is None
        self._reading = reading = network.task.reading if reading is None else reading
        self._port = network.groups[reading].port
        self._coding = network.codings[self._port]
        self._groups = needed_groups(network, reading) if only is None else network.layout.feeders([only])
        self._outputs = {"": reading} | {
            f"{network.groups[index].name}.": index
            for index in sorted(network.layout.feeders([reading]))
            if network.groups[index].is_output
        }

        @cache
        def codes_of(layer: int) -> Array:
            """A layer's activations for every training word, before any lesion."""
            ports = input_ports(network, network.layout.feeders([layer]))
            rows = network.corpus.rows()
            words = {
                port: network.corpus.symbols(network.codings[port].alphabet.column, rows) for port in ports
            }
            intact = Unroller(Damage(network, damage.intact), values, threads, only=layer)
            return np.concatenate(intact.read(words, [layer]).activations[layer])

        self._rules: dict[int, ArrayRule] = {}  # by stage
        for index in sorted(self._groups):
            if isinstance(network.groups[index].rule, Radial):
                self._rules[network.layout.stage_of[index]] = RadialRule(damage, index, values, codes_of)
            elif isinstance(network.groups[index].rule, Mix):
                self._rules[network.layout.stage_of[index]] = MixRule(network, index)

    def read(
        self,
        symbols: Symbols,
        probes: Collection[int] = (),
        run: int = 1,
        progress: Progress = no_progress,
        asked: Mapping[int, Array] | None = None,
    ) -> Readings:
        """The activations of the groups in `probes` are kept, and those of the word nodes that are `asked` for."""
        names = noise_names(symbols, run)
        # An output that never ends is cut off well past the longest that it learned, and past a long input's.
        lengths = np.array([list(map(len, words)) for words in symbols.values()], int).max(axis=0)
        limits = (2 * lengths + 8).clip(self._coding.longest + _SPARE_STEPS).clip(max=STEPS)

        def work(part: slice) -> Readings:
            own = {port: words[part] for port, words in symbols.items()}
            units = {group: units[part] for group, units in (asked or {}).items()}
            return self._read_tile(self._batch(own, names[part], limits[part], units), probes)

        measures = {name: np.full(len(names), np.nan) for name in self._network.layout.measures()}
        whole = Readings([], np.zeros(len(names), bool), measures, {group: [] for group in probes})
        parts = list(self._packing.tiles(limits))
        candidates = defaultdict(list)
        with threadpool_limits(1):
            for part, readings in zip(parts, in_order(work, parts, self._threads), strict=True):
                whole.said += readings.said
                whole.ended[part] = readings.ended
                for name, values in readings.measures.items():
                    whole.measures[name][part] = values
                for group in probes:
                    whole.activations[group] += readings.activations[group]
                for group, found in readings.candidates.items():
                    candidates[group].append(found)
                progress(part.stop, len(names), "")
        whole.candidates = {group: joined(found) for group, found in candidates.items()}
        return whole

    def _batch(
        self, symbols: Symbols, names: Sequence[str], limits: Array, asked: Mapping[int, Array]
    ) -> Batch:
        if not hasattr(self._memory, "tile"):
            self._memory.tile = self._packing.new_tile()
        self._memory.tile.words[: len(names)] = np.arange(len(names))
        is_noisy = self._packing.graph.layers["noise"].any()
        words = code_words(self._network.codings, symbols, names if is_noisy else None, self._coding.most_on)
        words.first[self._port] = len(words.units) + np.cumsum(limits) - limits
        room = np.full((limits.sum(), words.units.shape[1]), NO_UNIT, np.int16)
        words = words._replace(units=np.concatenate([words.units, room]))
        return Batch(self._packing, self._memory.tile, words, names, limits, symbols, asked)

    def _run(self, batch: Batch, groups: Iterable[int], step: int = 0) -> None:
        """Take the groups' stages, in order, from a step to the words' ends."""
        stages = sorted({self._network.layout.stage_of[index] for index in groups})
        for rule, alike in groupby(stages, key=self._rules.get):
            if rule:
                rule.apply(batch, step)
            else:
                graph, chosen = self._packing.graph, np.array(list(alike))
                forward(
                    graph, batch.words, batch.tile, self._objective, self._weights, len(batch), chosen, step
                )

    def _read_tile(self, batch: Batch, probes: Collection[int]) -> Readings:
        groups, clocks = self._network.groups, self._packing.clocks
        generated = {i for i in self._groups if not self._coding.ahead and clocks[i] == clocks[self._reading]}
        if self._coding.along:  # the rest need the whole word first
            feeders = self._network.layout.feeders
            generated = {i for i in generated if any(groups[feeder].is_output for feeder in feeders([i]))}
        self._run(batch, self._groups - generated)
        readings = (
            self._say(batch, generated) if self._speaks else Readings([], np.ones(len(batch), bool), {})
        )
        for index in self._groups:
            if isinstance(groups[index].rule, Sum | Maximum):
                readings.measures[groups[index].name] = batch.scalars[index][:, 0]
            elif groups[index].has_weights and isinstance(self._network.layout.clocks[index], Once):
                sizes = abs(batch.rows(index)[: len(batch)])
                readings.measures[f"{groups[index].name}.{STRENGTH}"] = sizes.mean(axis=1, dtype=float)
            elif self._network.layout.takes_whole_words(groups[index]):
                lengths = list(map(len, batch.symbols[groups[index].port]))
                readings.measures[f"{groups[index].name}.{LENGTH}"] = np.array(lengths, float)
        readings.candidates = batch.candidates
        readings.activations = {index: self._probed(batch, index) for index in probes}
        return readings

    def _say(self, batch: Batch, generated: set[int]) -> Readings:
        """Decode a step at a time, and drop each word as it ends."""
        words, coding = batch.words, self._coding
        clock = self._packing.clocks[self._reading]
        outputs = {index: batch.rows(index) for index in self._outputs.values()}
        sums = {index: np.zeros((len(MEASURES), len(batch))) for index in outputs}
        said: list[Word] = [()] * len(batch)
        ended = np.zeros(len(batch), bool)
        live = np.arange(len(batch))
        letters = words.length[clock].copy()  # for an output that steps with its input
        step = 0
        while len(live):
            if generated:
                words.length[clock, live] = step + 1
                self._run(batch, generated, step)
            rows = batch.tile.row_of[clock, live, step]
            for index, activations in outputs.items():
                sums[index][:, live] += step_measures(activations[rows], self._threshold, coding.softmax)
            chunks, ends = coding.decode(outputs[self._reading][rows], self._threshold)
            if generated:  # what was said is the next step's `previous` output
                patterns = [coding.pattern(chunk, False) for chunk in chunks]
                words.units[words.first[self._port, live] + step] = pattern_table(
                    patterns, words.units.shape[1]
                )
            else:
                chunks = [chunk or (WORD_END,) for chunk in chunks]
            if coding.follows_input:
                ends = letters[live] == step + 1
            for member, chunk in zip(live.tolist(), chunks, strict=True):
                said[member] += chunk
            ended[live] = ends
            step += 1
            live = live[~ends & (batch.limits[live] > step)]
        measures = {
            prefix + name: values
            for prefix, index in self._outputs.items()
            for name, values in zip(MEASURES, sums[index], strict=True)
        }
        return Readings(said, ended, measures)

    def _probed(self, batch: Batch, index: int) -> list[Floats]:
        clock = self._packing.clocks[index]
        lengths = batch.words.length[clock].tolist()
        if self._network.groups[index].is_input:
            return [
                _pattern(batch.words, clock, member, self._packing.sizes[index])
                for member in range(len(batch))
            ]
        rows = batch.rows(index)
        return [rows[batch.tile.row_of[clock, member, :length]] for member, length in enumerate(lengths)]


def _pattern(words: Sequences, port: int, word: int, size: int) -> Floats:
    first = words.first[port, word]
    units = words.units[first : first + words.length[port, word]]
    return (units[:, :, None] == np.arange(size)).sum(axis=1, dtype=np.float32)  # type: ignore[no-any-return]
