"""The rules that are one product or sum over whole arrays, and so take their turns among the stages in NumPy."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
from attrs import Factory, frozen

from netc.base.errors import NetcError
from netc.ir.alphabet import Word
from netc.ir.arrays import NONE
from netc.ir.groups import Blend, Maximum, Mix, Radial, ReadOut
from netc.ir.network import Network
from netc.ir.parameters import calculate
from netc.ir.projections import Strongest
from netrun.engine.codes import WORDS_AT_ONCE, Codes, Given, LayerCodes, pattern_codes, patterns_of
from netrun.engine.damage import Damage
from netrun.engine.packing import Packing
from netrun.engine.responses import Candidates, joined
from netrun.kernels.arrays import Array
from netrun.kernels.unrolled.layout import Sequences, Tile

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
    symbols: Mapping[int, Sequence[Word]]  # by input port
    asked: Mapping[int, Array]  # by group of word nodes: units to report besides the strongest
    candidates: dict[int, Candidates] = Factory(dict)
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
        self._index = index
        self._seed = damage.seed
        self._port = network.groups[self._sender].port
        self._codings = network.codings
        self._stored: Codes
        if self._port == NONE:
            self._stored = LayerCodes(codes_of(self._sender))
            typical = self._stored.typical_distance(codes_of(self._sender))
        else:
            self._stored, typical = pattern_codes(network.codings[self._port], network.corpus)
        numbers = list(values.values())
        counts = (
            p.form.count for p in network.projections if p.sender == index and isinstance(p.form, Strongest)
        )
        self._strongest = min(
            int(max((numbers[count] for count in counts), default=0)), len(network.corpus.rows())
        )
        width = numbers[group.rule.width] * typical
        self._sharpness = np.float32(-1 / width)
        rows = network.corpus.rows()
        gains = calculate(group.rule.gain, {**values, **network.corpus.variables(rows)})
        gains = np.broadcast_to(gains, len(rows)).copy()
        if not (np.isfinite(gains) & (gains >= 0)).all():
            raise NetcError(f"the gain of {group.name} must be a number, 0 or more, for every word")
        self._noises = []
        for lesion in damage.of_radial[index]:
            if lesion.method == "activation_noise":
                self._noises.append(lesion)
            elif lesion.method == "remove_units":
                gains[lesion.removed(self._seed, group.name, len(gains))] = 0
            else:  # a unit's incoming weights are its centre
                self._stored.damage(lesion, self._seed, group.name)
        self._log_gains = np.where(gains > 0, np.log(gains.clip(1e-300)), -1e30).astype(np.float32)
        self._read_outs = {
            reader: group.rule
            for reader, group in enumerate(network.groups)
            if isinstance(group.rule, ReadOut) and network.layout.senders(reader) == [index]
        }
        self._codes = {
            i: codes_of(rule.code) for i, rule in self._read_outs.items() if isinstance(rule, Blend)
        }

    def _given(self, batch: Batch) -> Given:
        if self._port == NONE:
            return batch.rows(self._sender)[: len(batch)]
        return patterns_of(self._codings[self._port], batch.symbols[self._port])

    def apply(self, batch: Batch, step: int) -> None:
        codes = self._given(batch)
        asked = batch.asked.get(self._index, np.zeros((len(batch), 0), int))
        candidates = []
        read_outs = []
        for first in range(0, len(batch), WORDS_AT_ONCE):
            part = slice(first, first + WORDS_AT_ONCE)
            logs = self._logs(codes[part], batch.names[part])
            if self._strongest or asked.size:
                candidates.append(self._candidates(logs, asked[part]))
            read_outs.append(self._read_out(logs))
        if candidates:
            batch.candidates[self._index] = joined(candidates)
        for index in self._read_outs:
            batch.scalars[index] = np.concatenate([part[index] for part in read_outs])
            batch.rows(index)[: len(batch)] = batch.scalars[index]

    def _logs(self, codes: Given, names: Sequence[str]) -> Array:
        """Of every unit's activation, as [word, unit]."""
        logs = self._stored.squared_distances(codes)
        logs *= self._sharpness
        logs += self._log_gains
        for lesion in self._noises:
            noise = [
                lesion.generator(self._seed, name).standard_normal(logs.shape[1], np.float32)
                for name in names
            ]
            logs = np.log(np.maximum(np.exp(logs) + lesion.severity * np.array(noise), 1e-37))
        return logs

    def _candidates(self, logs: Array, asked: Array) -> Candidates:
        """The strongest units and those asked for. One that is both counts once."""
        strongest = np.array([_largest(row, self._strongest) for row in logs])
        units = np.concatenate([strongest, asked], axis=1)
        activations = np.exp(np.take_along_axis(logs, units, axis=1))
        activations[:, self._strongest :] *= (asked[:, :, None] != strongest[:, None, :]).all(axis=2)
        return Candidates(units, activations)

    def _read_out(self, logs: Array) -> dict[int, Array]:
        top = logs.max(axis=1, keepdims=True)
        strongest = np.exp(top.astype(float).clip(_LEAST_LOG))
        if all(isinstance(rule, Maximum) for rule in self._read_outs.values()):
            return dict.fromkeys(self._read_outs, strongest)
        logs -= top
        shares = np.exp(np.maximum(logs, _FAINTEST, out=logs), out=logs)
        total = shares.sum(axis=1, keepdims=True)
        found = {}
        for index, rule in self._read_outs.items():
            if isinstance(rule, Blend):
                found[index] = shares @ self._codes[index] / total
            else:
                found[index] = strongest if isinstance(rule, Maximum) else strongest * total
        return found


class MixRule:
    """Some outputs' log probabilities, or log odds: two weighted by a gate and by one minus it, or all alike."""

    def __init__(self, network: Network, index: int) -> None:
        self._index = index
        self._outputs = network.layout.senders(index)
        self._gate = self._outputs.pop() if network.groups[index].rule == Mix(gated=True) else NONE
        self._is_softmax = network.codings[network.groups[index].port].softmax

    def apply(self, batch: Batch, step: int) -> None:
        clock = batch.packing.clocks[self._index]
        edges = batch.tile.step_first[clock]
        rows = slice(edges[step], edges[batch.words.length[clock].max()])
        shares = [np.array(1 / len(self._outputs))] * len(self._outputs)
        if self._gate != NONE:
            share = batch.scalars[self._gate][batch.tile.member_of[clock, rows]].clip(0, 1)
            shares = [share, 1 - share]
        given = [batch.rows(index)[rows].astype(float).clip(1e-13, 1 - 1e-13) for index in self._outputs]
        on = np.prod([y**share for y, share in zip(given, shares, strict=True)], axis=0)
        if self._is_softmax:
            total = on.sum(axis=1, keepdims=True)
        else:
            total = on + np.prod([(1 - y) ** share for y, share in zip(given, shares, strict=True)], axis=0)
        batch.rows(self._index)[rows] = on / total


ArrayRule = RadialRule | MixRule


def _largest(values: Array, count: int) -> Array:
    """Their places. A tie goes to the first."""
    if not count:
        return np.zeros(0, int)
    # Each stretch has one value as large as its maximum, so the bar lets at least `count` through.
    peaks = np.maximum.reduceat(values, np.arange(0, len(values), max(1, len(values) // (8 * count))))
    places = np.flatnonzero(values >= np.partition(peaks, -count)[-count])
    return places[np.argsort(-values[places], kind="stable")[:count]]
