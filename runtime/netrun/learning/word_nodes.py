"""Radial-basis word nodes and their read-outs. They are built from the corpus, so no file stores them."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from netc.base.errors import NetcError
from netc.ir.layers import LayerGraph, Operation
from netc.ir.parameters import calculate
from netrun.kernels.arrays import Array
from netrun.lesions import ON_UNITS, Lesion

_WORDS_AT_ONCE = 48  # so that their distances to every node stay in the cache
_SAMPLE = 1000  # words, for the typical distance to the nearest other word
_FAINTEST = -60.0  # the log of the least share of the strongest node that is kept
_LEAST_LOG = -700.0


def squared_distances(codes: Array, centres: Array, lengths: Array) -> Array:
    """As [word, node]. `lengths` are the centres' squared lengths."""
    distances = (-2 * codes) @ centres.T
    distances += lengths
    distances += (codes**2).sum(axis=1, keepdims=True)
    return np.maximum(distances, 0, out=distances)  # type: ignore[no-any-return]


class WordNodes:
    """activation = gain * exp(-squared distance / width), with the width in units of the typical distance."""

    def __init__(
        self,
        spec: LayerGraph,
        index: int,
        values: Mapping[str, float],
        codes_of: Callable[[int], Array],
        lesions: Sequence[Lesion],
        seed: int,
    ) -> None:
        layer, corpus = spec.layers[index], spec.corpus
        self._centres, self._seed = codes_of(layer.sources[0].layer), seed
        self._sharpness = np.float32(
            -1 / (list(values.values())[layer.width] * _typical_distance(self._centres))
        )
        gains = calculate(layer.gain, {**values, "frequency": corpus.frequency[corpus.rows()].astype(float)})
        gains = np.broadcast_to(gains, len(self._centres)).copy()
        if not (np.isfinite(gains) & (gains >= 0)).all():
            raise NetcError(f"the gain of {layer.name} must be a number, 0 or more, for every word")
        self._noises = []
        for lesion in (lesion for lesion in lesions if lesion.place == layer.name):
            if lesion.method not in ON_UNITS:  # a node's incoming weights are its centre
                self._centres = lesion.changed(
                    self._centres, seed, layer.name, float(np.sqrt((self._centres**2).mean()))
                )
            elif lesion.method == "remove_units":
                gains[lesion.struck(seed, layer.name, len(gains))] = 0
            else:
                self._noises.append(lesion)
        self._lengths = (self._centres**2).sum(axis=1)
        self._log_gains = np.where(gains > 0, np.log(gains.clip(1e-300)), -1e30).astype(np.float32)
        readers = [(i, x) for i, x in enumerate(spec.layers) if x.is_read_out and x.sources[0].layer == index]
        self._read_outs = {
            i: (x.operation, codes_of(x.store) if x.operation == Operation.BLEND else None)
            for i, x in readers
        }

    def read(self, codes: Array, names: Sequence[str]) -> dict[int, Array]:
        """Each read-out of these nodes, as [word, unit]."""
        parts = [
            self._read(codes[i : i + _WORDS_AT_ONCE], names[i : i + _WORDS_AT_ONCE])
            for i in range(0, len(codes), _WORDS_AT_ONCE)
        ]
        return {index: np.concatenate([part[index] for part in parts]) for index in self._read_outs}

    def _read(self, codes: Array, names: Sequence[str]) -> dict[int, Array]:
        logs = squared_distances(codes, self._centres, self._lengths)
        logs *= self._sharpness
        logs += self._log_gains
        for lesion in self._noises:
            noise = np.array(
                [lesion.chance(self._seed, name).standard_normal(logs.shape[1], np.float32) for name in names]
            )
            logs = np.log(np.maximum(np.exp(logs) + lesion.severity * noise, 1e-37))
        top = logs.max(axis=1, keepdims=True)
        logs -= top
        shares = np.exp(np.maximum(logs, _FAINTEST, out=logs), out=logs)
        strongest, total = np.exp(top.astype(float).clip(_LEAST_LOG)), shares.sum(axis=1, keepdims=True)
        return {
            index: shares @ store / total
            if store is not None
            else strongest * total
            if operation == Operation.SUM
            else strongest
            for index, (operation, store) in self._read_outs.items()
        }


def _typical_distance(centres: Array) -> float:
    """The median squared distance from a word's code to the nearest code of another word."""
    sample, lengths, nearest = centres[:: max(1, len(centres) // _SAMPLE)], (centres**2).sum(axis=1), []
    for first in range(0, len(sample), _WORDS_AT_ONCE):
        distances = squared_distances(sample[first : first + _WORDS_AT_ONCE], centres, lengths)
        nearest.append(np.where(distances > 1e-5 * lengths.max(), distances, np.inf).min(axis=1))
    median = float(np.median(np.concatenate(nearest)))
    return median if np.isfinite(median) else 1.0


def mixed(first: Array, second: Array, gate: Array, softmax: bool) -> Array:
    """Two outputs' log probabilities, or log odds, weighted by the gate and by one minus it."""
    share = gate.clip(0, 1)
    a, b = (y.astype(float).clip(1e-13, 1 - 1e-13) for y in (first, second))
    on = a**share * b ** (1 - share)
    return on / (on.sum(axis=1, keepdims=True) if softmax else on + (1 - a) ** share * (1 - b) ** (1 - share))  # type: ignore[no-any-return]
