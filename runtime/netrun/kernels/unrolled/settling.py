"""Units that integrate their net input, one row at a time. Those that integrate their output are leaky.

After an output's error, `extra` holds the integrated input and then its error from the next step.
"""

from typing import Any

from netrun.kernels.arrays import Array
from netrun.kernels.jit import inline
from netrun.kernels.lanes import WIDTH, load, store
from netrun.kernels.units import leaked
from netrun.kernels.unrolled.layout import Operation
from netrun.kernels.unrolled.projections import NET


@inline
def _state(layer: Any, row: int) -> Any:
    return layer.extra + row * layer.extra_stride + layer.width


@inline
def begin(memory: Array, layer: Any, row: int) -> None:
    """Put the net input of the step before the first tick at NET."""
    for unit in range(0, layer.width, WIDTH):
        store(memory, NET + unit, layer.start)
        if layer.operation == Operation.INTEGRATING.value:
            store(memory, _state(layer, row) + unit, layer.start)


@inline
def integrate(memory: Array, layer: Any, row: int, previous: int) -> None:
    """Replace the net input at NET by its integral."""
    state = _state(layer, row)
    for unit in range(0, layer.width, WIDTH):
        x = leaked(load(memory, _state(layer, previous) + unit), load(memory, NET + unit), layer.rate)
        store(memory, NET + unit, x)
        store(memory, state + unit, x)
        store(memory, state + layer.width + unit, 0.0)


@inline
def integrate_back(memory: Array, layer: Any, row: int, previous: int) -> None:
    """From the error of the integral at NET to that of the net input."""
    for unit in range(0, layer.width, WIDTH):
        error = load(memory, NET + unit) + load(memory, _state(layer, row) + layer.width + unit)
        store(memory, _state(layer, previous) + layer.width + unit, error * (1 - layer.rate))
        store(memory, NET + unit, error * layer.rate)
