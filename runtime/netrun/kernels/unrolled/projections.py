"""Net inputs through the projections, and their errors back again."""

from typing import Any

from netc.ir.arrays import NONE
from netrun.kernels.arrays import Array
from netrun.kernels.jit import inline
from netrun.kernels.lanes import WIDTH, load, store
from netrun.kernels.unrolled.layout import NO_UNIT, Graph, Sequences, Tile
from netrun.kernels.unrolled.matrix import Left, Result, Right, multiply, panel_row, picked, spaced
from netrun.kernels.unrolled.rows import pattern, sender_row

_ROWS_AT_ONCE = 128  # of a weight gradient's sum, so that they stay in the cache

NET = 0  # memory starts with one row's net input, or its error


@inline
def add_row(into: Array, start: int, source: Array, source_start: int, width: int) -> None:
    for unit in range(0, width, WIDTH):
        store(into, start + unit, load(into, start + unit) + load(source, source_start + unit))


@inline
def copy_row(into: Array, start: int, source: Array, source_start: int, width: int) -> None:
    for unit in range(0, width, WIDTH):
        store(into, start + unit, load(source, source_start + unit))


@inline
def project(graph: Graph, words: Sequences, tile: Tile, weights: Array, layer: Any, step: int) -> None:
    """Multiply the sender rows that this step is the first to receive."""
    for index in range(layer.first, layer.last):
        projection = graph.projections[index]
        sender = graph.layers[projection.sender]
        count = first = tile.product_count[index]
        for row in range(tile.step_first[layer.clock, step], tile.step_first[layer.clock, step + 1]):
            product = sent = sender_row(words, tile, layer, sender, projection.timing, row)
            if sent != NONE and not projection.sparse:
                product = tile.product_for[index, sent]
                if (
                    not 0 <= product < count or tile.sender_row[index, product] != sent
                ):  # left from another tile
                    product = tile.product_for[index, sent] = count
                    tile.sender_row[index, product] = sent
                    count += 1
                tile.last_receiver[index, product] = row
            tile.product_of[index, row] = product
        tile.product_count[index] = count
        tile.product_span[index, step, 0], tile.product_span[index, step, 1] = first, count
        if count > first:
            start = projection.product + first * projection.stride
            rows = picked(tile.offsets[1], tile.sender_row[index, first:count], sender.value, sender.stride)
            multiply(
                Result(
                    tile.memory,
                    spaced(tile.offsets[0], count - first, start, projection.stride),
                    WIDTH,
                    False,
                ),
                Left(tile.memory, rows, spaced(tile.offsets[2], sender.size, 0, 1)),
                Right(weights, projection.weights, WIDTH, sender.size * WIDTH, layer.net_width // WIDTH),
            )


@inline
def gather(graph: Graph, words: Sequences, tile: Tile, weights: Array, layer: Any, row: int) -> None:
    """Put a row's net input at NET."""
    memory = tile.memory
    copy_row(memory, NET, weights, layer.bias, layer.net_width)
    for index in range(layer.first, layer.last):
        projection, product = graph.projections[index], tile.product_of[index, row]
        if product == NONE:
            continue
        if not projection.sparse:
            add_row(memory, NET, memory, projection.product + product * projection.stride, layer.net_width)
            continue
        sender = graph.layers[projection.sender]
        for on in pattern(words, tile, sender, product):
            if on == NO_UNIT:
                break
            for unit in range(0, layer.net_width, WIDTH):
                place = panel_row(projection.weights, sender.size, on, unit)
                store(memory, NET + unit, load(memory, NET + unit) + load(weights, place))


@inline
def scatter(graph: Graph, words: Sequences, tile: Tile, gradient: Array, layer: Any, row: int) -> None:
    """Hand the error at NET to whatever made the row's net input. A product's error takes its place."""
    memory = tile.memory
    if layer.learns:
        add_row(gradient, layer.bias, memory, NET, layer.net_width)
    for index in range(layer.first, layer.last):
        projection, product = graph.projections[index], tile.product_of[index, row]
        if product == NONE:
            continue
        if not projection.sparse:
            start = projection.product + product * projection.stride
            if tile.last_receiver[index, product] == row:
                copy_row(memory, start, memory, NET, layer.net_width)
            else:
                add_row(memory, start, memory, NET, layer.net_width)
        elif layer.learns:
            sender = graph.layers[projection.sender]
            for on in pattern(words, tile, sender, product):
                if on == NO_UNIT:
                    break
                for unit in range(0, layer.net_width, WIDTH):
                    place = panel_row(projection.weights, sender.size, on, unit)
                    store(gradient, place, load(gradient, place) + load(memory, NET + unit))


@inline
def project_back(graph: Graph, tile: Tile, transposed: Array, layer: Any, step: int) -> None:
    """Send the error of this step's products to their senders."""
    for index in range(layer.first, layer.last):
        projection = graph.projections[index]
        sender = graph.layers[projection.sender]
        first, last = tile.product_span[index, step, 0], tile.product_span[index, step, 1]
        if sender.takes_error and last > first:
            start = projection.product + first * projection.stride
            into = picked(tile.offsets[0], tile.sender_row[index, first:last], sender.error, sender.stride)
            rows = spaced(tile.offsets[1], last - first, start, projection.stride)
            used = layer.net_width - layer.width + layer.size
            multiply(
                Result(tile.memory, into, WIDTH, True),
                Left(tile.memory, rows, spaced(tile.offsets[2], used, 0, 1)),
                Right(
                    transposed, projection.transposed, WIDTH, layer.net_width * WIDTH, sender.width // WIDTH
                ),
            )


@inline
def add_gradients(graph: Graph, tile: Tile, gradient: Array, layer: Any) -> None:
    """Sender activations times product errors, summed over all the tile's steps at once."""
    for index in range(layer.first, layer.last):
        projection, count = graph.projections[index], tile.product_count[index]
        sender = graph.layers[projection.sender]
        into = spaced(tile.offsets[0], sender.size, projection.weights, WIDTH)
        units = spaced(tile.offsets[1], sender.size, 0, 1)
        for first in range(0, count, _ROWS_AT_ONCE):
            rows = tile.sender_row[index, first : min(count, first + _ROWS_AT_ONCE)]
            start = projection.product + first * projection.stride
            multiply(
                Result(gradient, into, sender.size * WIDTH, True),
                Left(tile.memory, units, picked(tile.offsets[2], rows, sender.value, sender.stride)),
                Right(tile.memory, start, projection.stride, WIDTH, layer.net_width // WIDTH),
            )
