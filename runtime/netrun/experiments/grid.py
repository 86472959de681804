"""The grid of a sweep: what is varied, and its values."""

import math
import re
from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any

import numpy as np

from netc.base import limits
from netc.base.errors import UsageError, normal
from netc.base.numerals import looks_numeric

SEED, SEVERITY, LESION, TARGET, PRIME = "seed", "severity", "lesion", "target", "prime"
Point = dict[str, Any]


def read_axis(text: str) -> tuple[str, list[float] | list[str]]:
    """From NAME=START:STOP:COUNT, or NAME=A,B,C."""
    name, equals, values = (part.strip() for part in normal(text).partition("="))
    if not equals or not name or not values:
        raise UsageError(f"--vary {text}: write NAME=START:STOP:COUNT or NAME=A,B,C, as in noise=0:0.05:21")
    listed = [value.strip() for value in values.split(",")]
    if name == LESION or (
        name in (TARGET, PRIME) and not all(map(looks_numeric, re.split("[,:]", values.replace(" ", ""))))
    ):
        return name, listed
    try:
        if ":" not in values:
            return name, [float(value) for value in listed]
        start, stop, count = values.split(":")
        if not 1 <= int(count) <= limits.GRID_POINTS or not math.isfinite(float(start) + float(stop)):
            raise UsageError(
                f"--vary {text}: the ends must be numbers, and the count from 1 to {limits.GRID_POINTS:,}"
            )
        return name, [float(f"{value:.12g}") for value in np.linspace(float(start), float(stop), int(count))]
    except ValueError:
        raise UsageError(
            f"--vary {text}: write START:STOP:COUNT or A,B,C, with a point for decimals"
        ) from None


def grid(axes: Mapping[str, Sequence[Any]]) -> list[Point]:
    """Every combination, with the last name changing fastest."""
    size = math.prod(map(len, axes.values()))
    if not axes or not 1 <= size <= limits.GRID_POINTS:
        raise UsageError(
            f"a sweep needs something to vary, and 1 to {limits.GRID_POINTS:,} points, not {size if axes else 0:,}"
        )
    values = {name: [v if isinstance(v, str) else float(v) for v in axis] for name, axis in axes.items()}
    for name, axis in values.items():
        if len(set(axis)) < len(axis):
            raise UsageError(f"{name} is given one value twice")
    if SEED in values:
        if any(isinstance(seed, str) or not 0 <= seed < 2**53 or seed % 1 for seed in values[SEED]):
            raise UsageError("seeds are whole numbers from 0 up, as in seed=1:10:10")
        values[SEED] = list(map(int, values[SEED]))
    return [dict(zip(values, point, strict=True)) for point in product(*values.values())]
