"""The array types of the IR, and the checks that make them safe to index with."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int32]
Floats = NDArray[np.float32]

NONE = -1  # in a column of indices: no node, no pool, no parameter


def ints(values: Iterable[int]) -> Ints:
    return np.fromiter(values, np.int32)


def floats(values: Iterable[float]) -> Floats:
    return np.fromiter(values, np.float32)


def require(condition: object, fault: str) -> None:
    """`validation.py` calls this on whatever is compiled or loaded."""
    if not condition:
        raise ValueError(fault)


def require_indices(name: str, values: Any, size: int, *, optional: bool = False) -> None:
    """`values` is an index, a sequence or an array."""
    if isinstance(values, np.ndarray):
        values = (values.min(), values.max()) if values.size else ()
    low = NONE if optional else 0
    for value in (values,) if isinstance(values, int) else values:
        if not low <= value < size:
            raise ValueError(f"{name} are out of range")


def require_column(name: str, array: NDArray[Any], dtype: type, length: int) -> None:
    require(array.dtype == dtype and array.shape == (length,), f"{name} have the wrong type or length")
    require(np.isfinite(array).all(), f"{name} are not finite")
