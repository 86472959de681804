"""Attention over an input's steps, one row at a time. `extra` holds the row's share for each step."""

import math
from typing import Any

from netrun.kernels.arrays import Array
from netrun.kernels.jit import inline, subroutine, view
from netrun.kernels.lanes import WIDTH, fma, load, store
from netrun.kernels.unrolled.layout import Graph, Sequences, Tile
from netrun.kernels.unrolled.rows import sender_row
from netrun.kernels.unrolled.units import dot, softmax


@subroutine
def add_scaled(memory: Array, into: int, source: int, factor: float, width: int) -> None:
    for unit in range(0, width, WIDTH):
        store(memory, into + unit, fma(load(memory, source + unit), factor, load(memory, into + unit)))


@view
def _rows(graph: Graph, words: Sequences, tile: Tile, layer: Any, row: int) -> tuple[Array, int]:
    """This word's rows in the attended layer, and the row of the layer that asks."""
    clock = graph.layers[graph.projections[layer.first].sender].clock
    asking = graph.projections[layer.first + 1]
    member = tile.member_of[layer.clock, row]
    rows = tile.row_of[clock, member, : words.length[clock, tile.words[member]]]
    return rows, sender_row(words, tile, layer, graph.layers[asking.sender], asking.timing, row)


@inline
def attend(graph: Graph, words: Sequences, tile: Tile, layer: Any, row: int) -> None:
    rows, asked = _rows(graph, words, tile, layer, row)
    attended = graph.layers[graph.projections[layer.first].sender]
    query = graph.layers[graph.projections[layer.first + 1].sender]
    memory = tile.memory
    shares = layer.extra + row * layer.extra_stride
    value = layer.value + row * layer.stride
    for step in range(len(rows)):
        likeness = dot(
            memory,
            query.value + asked * query.stride,
            attended.value + rows[step] * attended.stride,
            layer.size,
        )
        memory[shares + step] = likeness / math.sqrt(layer.size)
    softmax(memory, shares, shares, len(rows))
    for unit in range(0, layer.width, WIDTH):
        store(memory, value + unit, 0.0)
    for step in range(len(rows)):
        add_scaled(
            memory,
            value,
            attended.value + rows[step] * attended.stride,
            float(memory[shares + step]),
            layer.width,
        )


@inline
def attend_back(graph: Graph, words: Sequences, tile: Tile, layer: Any, row: int) -> None:
    rows, asked = _rows(graph, words, tile, layer, row)
    attended = graph.layers[graph.projections[layer.first].sender]
    query = graph.layers[graph.projections[layer.first + 1].sender]
    memory = tile.memory
    error = layer.error + row * layer.stride
    question = asked * query.stride
    mean = dot(memory, error, layer.value + row * layer.stride, layer.size)
    for step in range(len(rows)):
        share, place = memory[layer.extra + row * layer.extra_stride + step], rows[step] * attended.stride
        pull = share * (dot(memory, error, attended.value + place, layer.size) - mean) / math.sqrt(layer.size)
        add_scaled(memory, attended.error + place, error, float(share), layer.width)
        add_scaled(memory, attended.error + place, query.value + question, pull, layer.width)
        add_scaled(memory, query.error + question, attended.value + place, pull, layer.width)
