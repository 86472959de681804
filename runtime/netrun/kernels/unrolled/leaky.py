"""Leaky units, one row at a time. `extra` holds the value that a row was moving towards."""

from typing import Any

from netc.ir.arrays import NONE
from netrun.kernels.arrays import Array
from netrun.kernels.jit import inline
from netrun.kernels.lanes import WIDTH, fma, load, splat, store
from netrun.kernels.units import activated, leaked, through_slope
from netrun.kernels.unrolled.projections import NET
from netrun.kernels.unrolled.units import real


@inline
def leaky_step(memory: Array, layer: Any, row: int, previous: int) -> None:
    for unit in range(0, layer.width, WIDTH):
        goal = real(unit, layer.size, activated(load(memory, NET + unit), layer.activation))
        old = splat(0.0) if previous == NONE else load(memory, layer.value + previous * layer.stride + unit)
        store(memory, layer.extra + row * layer.extra_stride + unit, goal)
        store(memory, layer.value + row * layer.stride + unit, leaked(old, goal, layer.rate))


@inline
def leaky_step_back(memory: Array, layer: Any, row: int, previous: int) -> None:
    for unit in range(0, layer.width, WIDTH):
        error = load(memory, layer.error + row * layer.stride + unit)
        goal = load(memory, layer.extra + row * layer.extra_stride + unit)
        store(memory, NET + unit, through_slope(error * layer.rate, goal, layer.activation))
        if previous != NONE:
            place = layer.error + previous * layer.stride + unit
            store(memory, place, fma(error, 1 - layer.rate, load(memory, place)))
