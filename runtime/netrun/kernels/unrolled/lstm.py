"""Long short-term memory, one row at a time. `extra` holds a row's four gates, its cell and the cell's error."""

from typing import Any

from netc.ir.arrays import NONE
from netrun.kernels.arrays import Array
from netrun.kernels.functions import logistic, tanh
from netrun.kernels.jit import inline
from netrun.kernels.lanes import WIDTH, fma, load, splat, store
from netrun.kernels.unrolled.projections import NET

INPUT, FORGET, CANDIDATE, OUTPUT, CELL, CELL_ERROR = range(6)


@inline
def lstm_step(memory: Array, layer: Any, row: int, previous: int) -> None:
    here = layer.extra + row * layer.extra_stride
    before = layer.extra + previous * layer.extra_stride
    w = layer.width
    for unit in range(0, w, WIDTH):
        input_gate = logistic(load(memory, NET + INPUT * w + unit))
        forget_gate = logistic(load(memory, NET + FORGET * w + unit))
        candidate = tanh(load(memory, NET + CANDIDATE * w + unit))
        output_gate = logistic(load(memory, NET + OUTPUT * w + unit))
        old = splat(0.0) if previous == NONE else load(memory, before + CELL * w + unit)
        cell = fma(forget_gate, old, input_gate * candidate)
        store(memory, here + INPUT * w + unit, input_gate)
        store(memory, here + FORGET * w + unit, forget_gate)
        store(memory, here + CANDIDATE * w + unit, candidate)
        store(memory, here + OUTPUT * w + unit, output_gate)
        store(memory, here + CELL * w + unit, cell)
        store(memory, here + CELL_ERROR * w + unit, 0.0)
        store(memory, layer.value + row * layer.stride + unit, output_gate * tanh(cell))


@inline
def lstm_step_back(memory: Array, layer: Any, row: int, previous: int) -> None:
    here = layer.extra + row * layer.extra_stride
    before = layer.extra + previous * layer.extra_stride
    w = layer.width
    for unit in range(0, w, WIDTH):
        input_gate = load(memory, here + INPUT * w + unit)
        forget_gate = load(memory, here + FORGET * w + unit)
        candidate = load(memory, here + CANDIDATE * w + unit)
        output_gate = load(memory, here + OUTPUT * w + unit)
        error = load(memory, layer.error + row * layer.stride + unit)
        shown = tanh(load(memory, here + CELL * w + unit))
        cell_error = fma(error * output_gate, 1.0 - shown * shown, load(memory, here + CELL_ERROR * w + unit))
        old = splat(0.0)
        if previous != NONE:
            old, passed = load(memory, before + CELL * w + unit), before + CELL_ERROR * w + unit
            store(memory, passed, fma(cell_error, forget_gate, load(memory, passed)))
        store(memory, NET + INPUT * w + unit, cell_error * candidate * input_gate * (1.0 - input_gate))
        store(memory, NET + FORGET * w + unit, cell_error * old * forget_gate * (1.0 - forget_gate))
        store(memory, NET + CANDIDATE * w + unit, cell_error * input_gate * (1.0 - candidate * candidate))
        store(memory, NET + OUTPUT * w + unit, error * shown * output_gate * (1.0 - output_gate))
