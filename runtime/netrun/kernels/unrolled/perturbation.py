"""Dropout and noise, one row at a time. Both depend only on the key, word, step, layer and unit."""

from typing import Any

import numpy as np

from netrun.kernels.arrays import Array
from netrun.kernels.jit import inline, subroutine
from netrun.kernels.lanes import WIDTH, fma, load, store, where
from netrun.kernels.noise import normal_pair, scramble, unit_bits
from netrun.kernels.unrolled.layout import Graph, Objective, Sequences, Tile
from netrun.kernels.unrolled.units import real


@inline
def row_key(
    words: Sequences, tile: Tile, objective: Objective, layer: Any, index: int, row: int
) -> np.uint64:
    word = words.keys[tile.words[tile.member_of[layer.clock, row]]]
    return scramble(scramble(np.uint64(objective.key) ^ word, tile.step_of[layer.clock, row]), index)


@inline
def drop(
    graph: Graph, tile: Tile, objective: Objective, layer: Any, row: int, key: np.uint64, back: bool
) -> None:
    """Copy a row's activations, or add its errors back, through the same mask."""
    sender = graph.layers[graph.projections[layer.first].sender]
    memory = tile.memory
    ours = row * layer.stride
    theirs = row * sender.stride
    rate = layer.rate if objective.learning else 0.0
    for unit in range(0, layer.width, WIDTH):
        mask = where(unit_bits(key, unit)[0] < np.uint32(rate * 2.0**32), 0.0, 1 / (1 - rate))
        if back:
            place = sender.error + theirs + unit
            store(memory, place, fma(load(memory, layer.error + ours + unit), mask, load(memory, place)))
        else:
            store(memory, layer.value + ours + unit, load(memory, sender.value + theirs + unit) * mask)


@subroutine
def jitter(memory: Array, start: int, size: int, spread: float, key: np.uint64) -> None:
    for unit in range(0, size, WIDTH):
        z = normal_pair(*unit_bits(key, unit))[0]
        store(memory, start + unit, real(unit, size, fma(z, spread, load(memory, start + unit))))
