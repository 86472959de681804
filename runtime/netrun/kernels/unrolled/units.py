"""Plain units, one row at a time: activation functions, output errors, and their derivatives."""

from typing import Any

from netc.ir.groups import Activation
from netrun.kernels.arrays import Array
from netrun.kernels.functions import exp, minus_two_log
from netrun.kernels.jit import inline, subroutine
from netrun.kernels.lanes import (
    WIDTH,
    Lanes,
    absolute,
    counting,
    fma,
    lane_bits,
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
from netrun.kernels.unrolled.layout import NO_UNIT, Objective, Tile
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


@inline
def compare(tile: Tile, objective: Objective, layer: Any, row: int, targets: Array) -> None:
    """Mark an output row, and leave in `extra` the part of its error that goes straight to the net input.

    Squared error is (y - t)². A unit within the zero-error radius has none; with softmax, none has if the
    right unit is within it.
    """
    memory, member = tile.memory, tile.member_of[layer.clock, row]
    value, error = layer.value + row * layer.stride, layer.error + row * layer.stride
    extra, scale = layer.extra + row * layer.extra_stride, tile.scale[member]
    for unit in range(0, layer.width, WIDTH):
        store(memory, extra + unit, 0.0)
    for on in targets:
        if on != NO_UNIT:
            memory[extra + on] = 1
    exclusive, radius = layer.activation == Activation.SOFTMAX.value, objective.radius
    if exclusive:
        radius = 2.0 if memory[value + targets[0]] > 1 - radius else 0.0
    loss, entropy = splat(0.0), splat(0.0)
    for unit in range(0, layer.width, WIDTH):
        y, t = load(memory, value + unit), load(memory, extra + unit)
        likelihood = where(t > 0.0, y, splat(1.0) if exclusive else 1.0 - y)
        surprise = where(likelihood == 1.0, 0.0, 0.5 * minus_two_log(maximum(1e-13, likelihood), 0))
        near = absolute(y - t) < radius
        miss = where(near, 0.0, y - t)
        entropy += surprise + 0.0 * y  # the product passes a NaN on
        tile.wrong[member] |= lane_bits(likelihood < 0.5) != 0
        if objective.squared:
            loss = fma(miss, miss, loss)
            store(memory, error + unit, fma(miss, 2 * scale, load(memory, error + unit)))
            store(memory, extra + unit, 0.0)
        else:
            loss += where(near, 0.0, surprise)
            store(memory, extra + unit, miss * scale)
    tile.totals[0] += scale * scalar_of(sum_of(loss))
    tile.totals[1] += scale * scalar_of(sum_of(entropy))
