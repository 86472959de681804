"""What the events of examples do to a row: they show inputs, clamp outputs, and set targets.

A network of symbols has no events, and numba then compiles none of this.
"""

from typing import Any

from netc.ir.arrays import NONE
from netc.ir.groups import Activation
from netrun.kernels.arrays import Array
from netrun.kernels.jit import inline, kernel
from netrun.kernels.lanes import WIDTH, absolute, load, scalar_of, splat, store, sum_of, where
from netrun.kernels.unrolled.errors import Targets, compare, cross_entropy, has_probabilities
from netrun.kernels.unrolled.layout import (
    CHANGE,
    ERROR,
    INPUT,
    TARGET,
    Events,
    Graph,
    Objective,
    Operation,
    Sequences,
    Tile,
)


@inline
def show(events: Events | None, tile: Tile, layer: Any, index: int, step: int) -> None:
    """An input has a row for the first step of each event, which the others use too."""
    if events is not None:
        for row in range(tile.step_first[layer.clock, step], tile.step_first[layer.clock, step + 1]):
            event = tile.event_of[row]
            if events.times[event].begin == step:
                start = events.place[event, index, INPUT]
                for unit in range(0, layer.width, WIDTH):
                    given = splat(0.0) if start == NONE else load(events.values, start + unit)
                    store(
                        tile.memory,
                        layer.value + row * layer.stride + unit,
                        where(given == given, given, 0.0),
                    )


@inline
def _clamp_at(events: Events, tile: Tile, layer: Any, index: int, row: int) -> Any:
    event = tile.event_of[row]
    is_held = tile.step_of[layer.clock, row] < events.times[event].released
    return events.place[event, index, INPUT] if is_held else NONE


@inline
def clamp(events: Events | None, tile: Tile, layer: Any, index: int, row: int) -> None:
    if events is not None:
        start = _clamp_at(events, tile, layer, index, row)
        for unit in range(0, 0 if start == NONE else layer.width, WIDTH):
            place, given = layer.value + row * layer.stride + unit, load(events.values, start + unit)
            store(tile.memory, place, where(given == given, given, load(tile.memory, place)))


@inline
def _target_at(events: Events, tile: Tile, layer: Any, index: int, row: int) -> Any:
    event, step = tile.event_of[row], tile.step_of[layer.clock, row]
    is_scored = events.times[event].scored <= step < events.times[event].stop
    return events.place[event, index, TARGET] if is_scored else NONE


@inline
def compare_event(
    events: Events | None, tile: Tile, objective: Objective, layer: Any, index: int, row: int
) -> None:
    """As `compare`. A clamped unit passes no error back."""
    if events is not None:
        memory = tile.memory
        error, extra = layer.error + row * layer.stride, layer.extra + row * layer.extra_stride
        is_direct = layer.operation != Operation.LEAKY.value
        start = _target_at(events, tile, layer, index, row)
        if start != NONE:
            is_last = tile.step_of[layer.clock, row] + 1 == events.times[tile.event_of[row]].stop
            criterion = events.criterion if is_last else 1e30
            compare(
                tile, objective, layer, row, Targets(events.values, start, events.weight, criterion, False)
            )
        for unit in range(0, layer.width if start == NONE and is_direct else 0, WIDTH):
            store(memory, extra + unit, 0.0)
        start = _clamp_at(events, tile, layer, index, row)
        for unit in range(0, 0 if start == NONE else layer.width, WIDTH):
            given = load(events.values, start + unit)
            store(memory, error + unit, where(given == given, 0.0, load(memory, error + unit)))
            if is_direct:
                store(memory, extra + unit, where(given == given, 0.0, load(memory, extra + unit)))


@kernel
def measure(
    graph: Graph, words: Sequences, tile: Tile, squared: bool, index: int, first: int, last: int, into: Array
) -> None:
    """An output's error, and its units' mean change, at some steps. `into` is [ERROR or CHANGE, member, step]."""
    layer, memory, events = graph.layers[index], tile.memory, words.events
    assert events is not None
    exclusive = layer.activation == Activation.SOFTMAX.value
    for row in range(tile.step_first[layer.clock, first], tile.step_first[layer.clock, last]):
        member, step = tile.member_of[layer.clock, row], tile.step_of[layer.clock, row]
        before = tile.row_of[layer.clock, member, max(0, step - 1)]
        start = _target_at(events, tile, layer, index, row)
        error, change = splat(0.0), splat(0.0)
        for unit in range(0, layer.width, WIDTH):
            y = load(memory, layer.value + row * layer.stride + unit)
            change += absolute(y - load(memory, layer.value + before * layer.stride + unit))
            if start != NONE:
                t = load(events.values, start + unit)
                is_squared = squared or not has_probabilities(layer)
                own = (y - t) * (y - t) if is_squared else cross_entropy(y, t, exclusive, False)
                error += where(t == t, own, 0.0)
        into[ERROR, member, step] = scalar_of(sum_of(error)) * events.weight
        into[CHANGE, member, step] = scalar_of(sum_of(change)) / layer.size
