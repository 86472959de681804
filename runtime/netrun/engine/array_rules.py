"""The rules that are one product or sum over whole arrays, and so take their turns among the stages in NumPy."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
from attrs import Factory, frozen

from netc.base.errors import NetcError
from netc.ir.groups import Blend, Maximum, Radial, ReadOut
from netc.ir.network import Network
from netc.ir.parameters import calculate
from netrun.engine.damage import Damage
from netrun.engine.packing import Packing
from netrun.kernels.arrays import Array
from netrun.kernels.unrolled.layout import Sequences, Tile

_WORDS_AT_ONCE = 48  # so that their distances to every unit stay in the cache
_SAMPLE = 1000  # words, for the typical distance to the nearest other word
_FAINTEST = -60.0  # the log of the least share of the strongest unit that is kept
_LEAST_LOG = -700.0


@frozen(eq=False)
class Batch:
    """The words that one thread is reading."""

    packing: Packing
    tile: Tile
    words: Sequences
    names: Sequence[str]  # of their noise
    limits: Array  # the most steps of each output
    scalars: dict[int, Array] = Factory(dict)  # read-outs as [word, unit], too small for the tile's float32

    def __len__(self) -> int:
        return len(self.names)

    def rows(self, group: int) -> Array:
        return self.packing.activations(self.tile, group)


class RadialRule:
    """activation = gain * exp(-squared distance / width), with the width in units of the typical distance.

    A tile has no room for a unit a word, so this also works out the groups that read them out. Its centres
    come from the corpus, and no file stores them.
    """

    def __init__(
        self, damage: Damage, index: int, values: Mapping[str, float], codes_of: Callable[[int], Array]
    ) -> None:
        network, group = damage.network, damage.network.groups[index]
        assert isinstance(group.rule, Radial)
        (self._sender,) = network.layout.senders(index)
        self._seed = damage.seed
        self._centres = codes_of(self._sender)
        width = list(values.values())[group.rule.width] * _typical_distance(self._centres)
        self._sharpness = np.float32(-1 / width)
        frequency = network.corpus.frequency[network.corpus.rows()].astype(float)
        gains = np.broadcast_to(
            calculate(group.rule.gain, {**values, "frequency": frequency}), len(frequency)
        ).copy()
        if not (np.isfinite(gains) & (gains >= 0)).all():
            raise NetcError(f"the gain of {group.name} must be a number, 0 or more, for every word")
        self._noises = []
        for lesion in damage.of_radial[index]:
            if lesion.method == "activation_noise":
                self._noises.append(lesion)
            elif lesion.method == "remove_units":
                gains[lesion.removed(self._seed, group.name, len(gains))] = 0
            else:  # a unit's incoming weights are its centre
                size = float(np.sqrt((self._centres**2).mean()))
                self._centres = lesion.changed(self._centres, self._seed, group.name, size)
        self._lengths = (self._centres**2).sum(axis=1)
        self._log_gains = np.where(gains > 0, np.log(gains.clip(1e-300)), -1e30).astype(np.float32)
        self._read_outs = {
            reader: group.rule
            for reader, group in enumerate(network.groups)
            if isinstance(group.rule, ReadOut) and network.layout.senders(reader) == [index]
        }
        self._codes = {
            i: codes_of(rule.code) for i, rule in self._read_outs.items() if isinstance(rule, Blend)
        }

    def apply(self, batch: Batch, step: int) -> None:
        codes = batch.rows(self._sender)[: len(batch)]
        parts = [
            self._read(codes[first : first + _WORDS_AT_ONCE], batch.names[first : first + _WORDS_AT_ONCE])
            for first in range(0, len(batch), _WORDS_AT_ONCE)
        ]
        for index in self._read_outs:
            batch.scalars[index] = np.concatenate([part[index] for part in parts])
            batch.rows(index)[: len(batch)] = batch.scalars[index]

    def _read(self, codes: Array, names: Sequence[str]) -> dict[int, Array]:
        logs = _squared_distances(codes, self._centres, self._lengths)
        logs *= self._sharpness
        logs += self._log_gains
        for lesion in self._noises:
            noise = [
                lesion.generator(self._seed, name).standard_normal(logs.shape[1], np.float32)
                for name in names
            ]
            logs = np.log(np.maximum(np.exp(logs) + lesion.severity * np.array(noise), 1e-37))
        top = logs.max(axis=1, keepdims=True)
        logs -= top
        shares = np.exp(np.maximum(logs, _FAINTEST, out=logs), out=logs)
        strongest = np.exp(top.astype(float).clip(_LEAST_LOG))
        total = shares.sum(axis=1, keepdims=True)
        found = {}
        for index, rule in self._read_outs.items():
            if isinstance(rule, Blend):
                found[index] = shares @ self._codes[index] / total
            else:
                found[index] = strongest if isinstance(rule, Maximum) else strongest * total
        return found


class MixRule:
    """Two outputs' log probabilities, or log odds, weighted by the gate and by one minus it."""

    def __init__(self, network: Network, index: int) -> None:
        self._index = index
        self._first, self._second, self._gate = network.layout.senders(index)
        self._is_softmax = network.codings[network.groups[index].port].softmax

    def apply(self, batch: Batch, step: int) -> None:
        clock = batch.packing.clocks[self._index]
        edges = batch.tile.step_first[clock]
        rows = slice(edges[step], edges[batch.words.length[clock].max()])
        share = batch.scalars[self._gate][batch.tile.member_of[clock, rows]].clip(0, 1)
        a, b = (
            batch.rows(index)[rows].astype(float).clip(1e-13, 1 - 1e-13)
            for index in (self._first, self._second)
        )
        on = a**share * b ** (1 - share)
        total = (
            on.sum(axis=1, keepdims=True)
            if self._is_softmax
            else on + (1 - a) ** share * (1 - b) ** (1 - share)
        )
        batch.rows(self._index)[rows] = on / total


ArrayRule = RadialRule | MixRule


def _squared_distances(codes: Array, centres: Array, lengths: Array) -> Array:
    """As [word, unit]. `lengths` are the centres' squared lengths."""
    distances = (-2 * codes) @ centres.T
    distances += lengths
    distances += (codes**2).sum(axis=1, keepdims=True)
    return np.maximum(distances, 0, out=distances)  # type: ignore[no-any-return]


def _typical_distance(centres: Array) -> float:
    """The median squared distance from a word's code to the nearest code of another word."""
    sample = centres[:: max(1, len(centres) // _SAMPLE)]
    lengths = (centres**2).sum(axis=1)
    nearest = []
    for first in range(0, len(sample), _WORDS_AT_ONCE):
        distances = _squared_distances(sample[first : first + _WORDS_AT_ONCE], centres, lengths)
        nearest.append(np.where(distances > 1e-5 * lengths.max(), distances, np.inf).min(axis=1))
    median = float(np.median(np.concatenate(nearest)))
    return median if np.isfinite(median) else 1.0
