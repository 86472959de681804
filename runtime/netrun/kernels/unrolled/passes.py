"""Forward and backward through any graph of layers. The order of events is written here, and nowhere else.

Stages run one after another. Within a stage, every layer takes a step before any takes the next.
Backpropagation through time visits everything in exactly the opposite order.
"""

from typing import Any

from netc.ir.arrays import NONE
from netrun.kernels.arrays import Array
from netrun.kernels.jit import inline, kernel
from netrun.kernels.lanes import WIDTH, store
from netrun.kernels.noise import scramble
from netrun.kernels.unrolled.attention import attend, attend_back
from netrun.kernels.unrolled.errors import compare, symbol_targets
from netrun.kernels.unrolled.events import clamp, compare_event, show
from netrun.kernels.unrolled.layout import Events, Graph, Objective, Operation, Sequences, Tile
from netrun.kernels.unrolled.leaky import leaky_step, leaky_step_back
from netrun.kernels.unrolled.lstm import lstm_step, lstm_step_back
from netrun.kernels.unrolled.perturbation import drop, jitter, row_key
from netrun.kernels.unrolled.projections import (
    NET,
    add_gradients,
    add_row,
    gather,
    project,
    project_back,
    scatter,
)
from netrun.kernels.unrolled.rows import lay_rows, pattern, previous_row
from netrun.kernels.unrolled.settling import begin, integrate, integrate_back
from netrun.kernels.unrolled.units import activate, differentiate


@inline
def is_plain(layer: Any) -> bool:
    return bool(layer.operation == Operation.INSTANT.value or layer.operation == Operation.INTEGRATING.value)


@inline
def mark(
    events: Events | None,
    words: Sequences,
    tile: Tile,
    objective: Objective,
    layer: Any,
    index: int,
    row: int,
) -> None:
    if events is None:
        targets = symbol_targets(tile.memory, layer, row, pattern(words, tile, layer, row))
        compare(tile, objective, layer, row, targets)
    else:
        compare_event(events, tile, objective, layer, index, row)


@inline
def step_forward(
    graph: Graph, words: Sequences, tile: Tile, objective: Objective, weights: Array, index: int, step: int
) -> None:
    layer, memory = graph.layers[index], tile.memory
    if layer.operation == Operation.GIVEN.value:
        show(words.events, tile, layer, index, step)
        return
    is_start = layer.settles and step == 0
    receives = layer.bias != NONE and not is_start
    if receives:
        project(graph, words, tile, weights, layer, step)
    for row in range(tile.step_first[layer.clock, step], tile.step_first[layer.clock, step + 1]):
        if receives:
            gather(graph, words, tile, weights, layer, row)
        if receives and objective.noise > 0:
            key = row_key(words, tile, objective, layer, index, row)
            for gate in range(0, layer.net_width, layer.width):
                jitter(memory, NET + gate, layer.size, objective.noise, scramble(key, gate))
        if is_start:
            begin(memory, layer, row)
        elif layer.operation == Operation.INTEGRATING.value:
            integrate(memory, layer, row, previous_row(words, tile, layer, row))
        if is_start or is_plain(layer):
            activate(memory, layer, row)
        elif layer.operation == Operation.LEAKY.value:
            leaky_step(memory, layer, row, previous_row(words, tile, layer, row))
        elif layer.operation == Operation.LSTM.value:
            lstm_step(memory, layer, row, previous_row(words, tile, layer, row))
        elif layer.operation == Operation.ATTENTION.value:
            attend(graph, words, tile, layer, row)
        else:
            drop(
                graph, tile, objective, layer, row, row_key(words, tile, objective, layer, index, row), False
            )
        if layer.noise > 0:
            key = row_key(words, tile, objective, layer, index, row)
            jitter(memory, layer.value + row * layer.stride, layer.size, layer.noise, key)
        if layer.coding != NONE:
            clamp(words.events, tile, layer, index, row)
        if objective.learning:
            for unit in range(0, layer.width, WIDTH):
                store(memory, layer.error + row * layer.stride + unit, 0.0)


@inline
def step_backward(
    graph: Graph,
    words: Sequences,
    tile: Tile,
    objective: Objective,
    transposed: Array,
    gradient: Array,
    index: int,
    step: int,
) -> None:
    layer, memory = graph.layers[index], tile.memory
    if not layer.takes_error or (layer.settles and step == 0):
        return
    for row in range(tile.step_first[layer.clock, step + 1] - 1, tile.step_first[layer.clock, step] - 1, -1):
        if layer.coding != NONE:
            mark(words.events, words, tile, objective, layer, index, row)
        if is_plain(layer):
            differentiate(memory, layer, row)
            if layer.coding != NONE:
                add_row(memory, NET, memory, layer.extra + row * layer.extra_stride, layer.width)
            if layer.operation == Operation.INTEGRATING.value:
                integrate_back(memory, layer, row, previous_row(words, tile, layer, row))
        elif layer.operation == Operation.LEAKY.value:
            leaky_step_back(memory, layer, row, previous_row(words, tile, layer, row))
        elif layer.operation == Operation.LSTM.value:
            lstm_step_back(memory, layer, row, previous_row(words, tile, layer, row))
        elif layer.operation == Operation.ATTENTION.value:
            attend_back(graph, words, tile, layer, row)
        else:
            drop(graph, tile, objective, layer, row, row_key(words, tile, objective, layer, index, row), True)
        if layer.bias != NONE:
            scatter(graph, words, tile, gradient, layer, row)
    if layer.bias != NONE:
        project_back(graph, tile, transposed, layer, step)


@inline
def steps_of(words: Sequences, tile: Tile, members: int, clock: int) -> int:
    steps = 0
    for member in range(members):
        steps = max(steps, words.length[clock, tile.words[member]])
    return steps


@kernel
def forward(
    graph: Graph,
    words: Sequences,
    tile: Tile,
    objective: Objective,
    weights: Array,
    members: int,
    stages: Array,
    first_step: int,
) -> None:
    """Run some stages from `first_step` to the words' ends. Naming lengthens its output a step at a time."""
    laid = NONE
    for stage in stages:
        first, last = graph.stage_first[stage], graph.stage_first[stage + 1]
        clock, reverse = graph.layers[first].clock, graph.layers[first].reverse
        steps = steps_of(words, tile, members, clock)
        for step in range(first_step, steps if clock != laid else 0):
            lay_rows(graph, words, tile, members, clock, step)
        laid = clock
        if first_step == 0:
            for projection in range(graph.layers[first].first, graph.layers[last - 1].last):
                tile.product_count[projection] = 0
        for turn in range(first_step, steps):
            for index in range(first, last):
                step_forward(
                    graph, words, tile, objective, weights, index, steps - 1 - turn if reverse else turn
                )


@kernel
def backward(
    graph: Graph,
    words: Sequences,
    tile: Tile,
    objective: Objective,
    transposed: Array,
    gradient: Array,
    members: int,
) -> None:
    """After `forward`, add the tile's derivatives to the gradient, and its losses to the totals."""
    for stage in range(len(graph.stage_first) - 2, -1, -1):
        first, last = graph.stage_first[stage], graph.stage_first[stage + 1]
        steps = steps_of(words, tile, members, graph.layers[first].clock)
        for turn in range(steps - 1, -1, -1):
            step = steps - 1 - turn if graph.layers[first].reverse else turn
            for index in range(last - 1, first - 1, -1):
                step_backward(graph, words, tile, objective, transposed, gradient, index, step)
        for index in range(first, last):
            if graph.layers[index].learns:
                add_gradients(graph, tile, gradient, graph.layers[index])
