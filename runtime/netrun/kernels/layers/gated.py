"""Long short-term memory, one row at a time. `extra` holds a row's four gates, its cell and the cell's error."""

from typing import Any

from netc.ir.arrays import NONE
from netrun.kernels.arrays import Array
from netrun.kernels.functions import logistic, tanh
from netrun.kernels.jit import inline
from netrun.kernels.lanes import WIDTH, fma, load, splat, store
from netrun.kernels.layers.projections import NET

ADMIT, KEEP, CANDIDATE, RELEASE, CELL, CELL_ERROR = range(6)
GATES = 4


@inline
def remember(memory: Array, layer: Any, row: int, previous: int) -> None:
    here, before, w = (
        layer.extra + row * layer.extra_stride,
        layer.extra + previous * layer.extra_stride,
        layer.width,
    )
    for unit in range(0, w, WIDTH):
        admit, keep = (
            logistic(load(memory, NET + ADMIT * w + unit)),
            logistic(load(memory, NET + KEEP * w + unit)),
        )
        candidate = tanh(load(memory, NET + CANDIDATE * w + unit))
        release = logistic(load(memory, NET + RELEASE * w + unit))
        old = splat(0.0) if previous == NONE else load(memory, before + CELL * w + unit)
        cell = fma(keep, old, admit * candidate)
        store(memory, here + ADMIT * w + unit, admit)
        store(memory, here + KEEP * w + unit, keep)
        store(memory, here + CANDIDATE * w + unit, candidate)
        store(memory, here + RELEASE * w + unit, release)
        store(memory, here + CELL * w + unit, cell)
        store(memory, here + CELL_ERROR * w + unit, 0.0)
        store(memory, layer.value + row * layer.stride + unit, release * tanh(cell))


@inline
def remember_back(memory: Array, layer: Any, row: int, previous: int) -> None:
    here, before, w = (
        layer.extra + row * layer.extra_stride,
        layer.extra + previous * layer.extra_stride,
        layer.width,
    )
    for unit in range(0, w, WIDTH):
        admit, keep = load(memory, here + ADMIT * w + unit), load(memory, here + KEEP * w + unit)
        candidate, release = (
            load(memory, here + CANDIDATE * w + unit),
            load(memory, here + RELEASE * w + unit),
        )
        error, shown = (
            load(memory, layer.error + row * layer.stride + unit),
            tanh(load(memory, here + CELL * w + unit)),
        )
        cell_error = fma(error * release, 1.0 - shown * shown, load(memory, here + CELL_ERROR * w + unit))
        old = splat(0.0)
        if previous != NONE:
            old, passed = load(memory, before + CELL * w + unit), before + CELL_ERROR * w + unit
            store(memory, passed, fma(cell_error, keep, load(memory, passed)))
        store(memory, NET + ADMIT * w + unit, cell_error * candidate * admit * (1.0 - admit))
        store(memory, NET + KEEP * w + unit, cell_error * old * keep * (1.0 - keep))
        store(memory, NET + CANDIDATE * w + unit, cell_error * admit * (1.0 - candidate * candidate))
        store(memory, NET + RELEASE * w + unit, error * shown * release * (1.0 - release))
