"""Plain units, one row at a time: activation functions and their derivatives."""

from typing import Any

from netc.ir.groups import Activation
from netrun.kernels.arrays import Array
from netrun.kernels.functions import exp
from netrun.kernels.jit import inline, subroutine
from netrun.kernels.lanes import (
    WIDTH,
    Lanes,
    counting,
    fma,
    load,
    max_of,
    maximum,
    scalar_of,
    splat,
    store,
    sum_of,
    where,
)
from netrun.kernels.units import activated, through_slope
from netrun.kernels.unrolled.projections import NET


@inline
def real(unit: int, size: int, values: Lanes) -> Lanes:
    """The values, with zero in the padding."""
    return where(counting(unit) < size, values, 0.0)


@subroutine
def softmax(memory: Array, source: int, into: int, size: int) -> None:
    top, total = splat(memory[source]), splat(0.0)
    for unit in range(0, size, WIDTH):
        top = where(counting(unit) < size, maximum(load(memory, source + unit), top), top)
    top = max_of(top)
    for unit in range(0, size, WIDTH):
        power = real(unit, size, exp(load(memory, source + unit) - top))
        store(memory, into + unit, power)
        total += power
    share = 1.0 / sum_of(total)
    for unit in range(0, size, WIDTH):
        store(memory, into + unit, load(memory, into + unit) * share)


@subroutine
def dot(memory: Array, first: int, second: int, size: int) -> Any:
    total = splat(0.0)
    for unit in range(0, size, WIDTH):
        total = fma(load(memory, first + unit), load(memory, second + unit), total)
    return scalar_of(sum_of(total))


@inline
def activate(memory: Array, layer: Any, row: int) -> None:
    value = layer.value + row * layer.stride
    if layer.activation == Activation.SOFTMAX.value:
        softmax(memory, NET, value, layer.size)
        return
    for unit in range(0, layer.width, WIDTH):
        y = activated(load(memory, NET + unit), layer.activation)
        store(memory, value + unit, real(unit, layer.size, y))


@inline
def differentiate(memory: Array, layer: Any, row: int) -> None:
    """From the error of a row's activations to the error of its net input, at NET."""
    value, error = layer.value + row * layer.stride, layer.error + row * layer.stride
    mean = dot(memory, value, error, layer.size) if layer.activation == Activation.SOFTMAX.value else 0.0
    for unit in range(0, layer.width, WIDTH):
        y, delta = load(memory, value + unit), load(memory, error + unit)
        if layer.activation == Activation.SOFTMAX.value:
            store(memory, NET + unit, y * (delta - mean))
        else:
            store(memory, NET + unit, through_slope(delta, y, layer.activation))
