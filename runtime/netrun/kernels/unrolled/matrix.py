"""The matrix product that all dense projections use.

BLAS would need its rows gathered and its weights repacked for every step. Here rows are picked by
offsets, and the weights already lie in panels. Each sum runs in one fixed order, so a word's result does
not depend on the rest of its batch.
"""

from typing import NamedTuple

import numpy as np

from netrun.kernels.arrays import Array
from netrun.kernels.jit import inline, subroutine, view
from netrun.kernels.lanes import AVX512, WIDTH, Lanes, fma, load, splat, store

_ROWS = 6 if AVX512 else 3  # as many rows of sums as the registers hold


class Result(NamedTuple):
    array: Array
    rows: Array  # offsets
    panel: int  # from one panel to the next
    adds: bool  # to what is there; rows may then repeat


class Left(NamedTuple):
    """Element (i, k) is at `rows[i] + columns[k]`."""

    array: Array
    rows: Array
    columns: Array


class Right(NamedTuple):
    array: Array
    start: int
    row: int  # from one row to the next
    panel: int
    panels: int


@inline
def _keep(result: Result, row: int, panel: int, sums: Lanes) -> None:
    if row < len(result.rows):
        place = result.rows[row] + panel * result.panel
        store(result.array, place, sums + load(result.array, place) if result.adds else sums)


@subroutine
def multiply(result: Result, left: Left, right: Right) -> None:
    a, last = left.array, len(left.rows) - 1
    for panel in range(right.panels):
        for i in range(0, last + 1, _ROWS):
            r0 = left.rows[i]
            r1 = left.rows[min(i + 1, last)]
            r2 = left.rows[min(i + 2, last)]
            r3 = left.rows[min(i + 3, last)]
            r4 = left.rows[min(i + 4, last)]
            r5 = left.rows[min(i + 5, last)]
            s0 = s1 = s2 = s3 = s4 = s5 = splat(0.0)
            place = right.start + panel * right.panel
            for k in left.columns:
                b = load(right.array, place)
                place += right.row
                s0, s1 = fma(b, a[np.uint64(r0 + k)], s0), fma(b, a[np.uint64(r1 + k)], s1)
                s2 = fma(b, a[np.uint64(r2 + k)], s2)
                if _ROWS == 6:
                    s3, s4 = fma(b, a[np.uint64(r3 + k)], s3), fma(b, a[np.uint64(r4 + k)], s4)
                    s5 = fma(b, a[np.uint64(r5 + k)], s5)
            _keep(result, i, panel, s0)
            _keep(result, i + 1, panel, s1)
            _keep(result, i + 2, panel, s2)
            if _ROWS == 6:
                _keep(result, i + 3, panel, s3)
                _keep(result, i + 4, panel, s4)
                _keep(result, i + 5, panel, s5)


@view
def spaced(scratch: Array, count: int, start: int, stride: int) -> Array:
    """Evenly spaced offsets."""
    for index in range(count):
        scratch[index] = start + index * stride
    return scratch[:count]


@view
def picked(scratch: Array, rows: Array, start: int, stride: int) -> Array:
    """The offsets of some rows."""
    for index in range(len(rows)):
        scratch[index] = start + rows[index] * stride
    return scratch[: len(rows)]


@inline
def panel_row(block: int, senders: int, sender: int, unit: int) -> int:
    """Where a sender's weights to the lanes from `unit` on lie."""
    return block + unit * senders + sender * WIDTH
