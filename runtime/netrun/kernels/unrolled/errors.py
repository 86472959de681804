"""An output's error, and its derivative. A target of NaN is no target."""

from typing import Any, NamedTuple

from netc.ir.groups import Activation
from netrun.kernels.arrays import Array
from netrun.kernels.functions import minus_two_log
from netrun.kernels.jit import inline, subroutine
from netrun.kernels.lanes import (
    WIDTH,
    Lanes,
    absolute,
    counting,
    fma,
    lane_bits,
    load,
    maximum,
    scalar_of,
    splat,
    store,
    sum_of,
    where,
)
from netrun.kernels.unrolled.layout import NO_UNIT, Objective, Operation, Tile

_LEAST_SLOPE = 1e-6  # of a logistic unit that integrates its output, which can round to 0 or 1


class Targets(NamedTuple):
    array: Array
    start: int
    weight: float  # of this row's error
    criterion: float  # a unit that is further from its target makes the word wrong
    are_binary: bool


@inline
def _log(x: Lanes) -> Lanes:
    return where(x == 1.0, 0.0, -0.5 * minus_two_log(maximum(1e-13, x), 0))


@inline
def cross_entropy(y: Lanes, t: Lanes, exclusive: bool, is_binary: bool) -> Lanes:
    """Less the targets' own entropy, so that it is 0 where they are met."""
    if is_binary:
        return -_log(where(t > 0.0, y, splat(1.0) if exclusive else 1.0 - y))
    total = t * (_log(t) - _log(y))
    return total if exclusive else fma(1.0 - t, _log(1.0 - t) - _log(1.0 - y), total)


@inline
def has_probabilities(layer: Any) -> bool:
    """Cross-entropy needs them, so any other output has squared error."""
    return bool(layer.activation == Activation.LOGISTIC.value or layer.activation == Activation.SOFTMAX.value)


@inline
def symbol_targets(memory: Array, layer: Any, row: int, units: Array) -> Targets:
    """Lays the pattern of a coding out in the row's `extra`."""
    extra = layer.extra + row * layer.extra_stride
    for unit in range(0, layer.width, WIDTH):
        store(memory, extra + unit, 0.0)
    for on in units:
        if on != NO_UNIT:
            memory[extra + on] = 1
    return Targets(memory, extra, 1.0, 0.5, True)


@inline
def _radius(memory: Array, value: int, layer: Any, targets: Targets, radius: float) -> float:
    """With softmax, no unit has an error if the right one is within the radius."""
    if layer.activation != Activation.SOFTMAX.value or radius == 0:
        return radius
    right = splat(0.0)
    for unit in range(0, layer.width, WIDTH):
        t = load(targets.array, targets.start + unit)
        right += where(t > 0.0, t * load(memory, value + unit), 0.0)
    return 2.0 if scalar_of(sum_of(right)) > 1 - radius else 0.0


@subroutine
def compare(tile: Tile, objective: Objective, layer: Any, row: int, targets: Targets) -> None:
    """Mark an output row, and add to its error. The part that goes straight to the net input is left in `extra`.

    Squared error is (y - t)². A unit within the zero-error radius has none.
    """
    memory, member = tile.memory, tile.member_of[layer.clock, row]
    value, error = layer.value + row * layer.stride, layer.error + row * layer.stride
    extra, scale = layer.extra + row * layer.extra_stride, tile.scale[member] * targets.weight
    exclusive = layer.activation == Activation.SOFTMAX.value
    radius = _radius(memory, value, layer, targets, objective.radius)
    margin = objective.margin if has_probabilities(layer) else 0.0
    kept, floor = (1 - margin, margin / layer.size) if exclusive else (1 - 2 * margin, margin)
    loss, entropy = splat(0.0), splat(0.0)
    for unit in range(0, layer.width, WIDTH):
        y, given = load(memory, value + unit), load(targets.array, targets.start + unit)
        counts = (given == given) & (counting(unit) < layer.size)
        t = fma(given, kept, floor)
        tile.wrong[member] |= lane_bits(counts & (absolute(y - given) > targets.criterion)) != 0
        near = absolute(y - t) < radius
        miss = where(counts, where(near, 0.0, y - t), 0.0)
        surprise = miss * miss
        if has_probabilities(layer):
            surprise = where(counts, cross_entropy(y, t, exclusive, targets.are_binary and margin == 0), 0.0)
        entropy += surprise + 0.0 * y  # the product passes a NaN on
        direct = splat(0.0)
        if objective.squared or not has_probabilities(layer):
            loss = fma(miss, miss, loss)
            store(memory, error + unit, fma(miss, 2 * scale, load(memory, error + unit)))
        elif layer.operation == Operation.LEAKY.value:
            loss += where(near, 0.0, surprise)
            slope = maximum(y * (1.0 - y), _LEAST_SLOPE)
            store(memory, error + unit, fma(miss / slope, scale, load(memory, error + unit)))
        else:
            loss += where(near, 0.0, surprise)
            direct = miss * scale
        if layer.operation != Operation.LEAKY.value:
            store(memory, extra + unit, direct)
    tile.totals[0] += scale * scalar_of(sum_of(loss))
    tile.totals[1] += scale * scalar_of(sum_of(entropy))
