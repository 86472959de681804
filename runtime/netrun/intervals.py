"""Confidence intervals that need no statistics library, to keep a single run quick."""

import math

_Z = 1.959963984540054  # 95%


def wilson(count: float, total: float) -> tuple[float, float]:
    """Wilson's 95% score interval for a proportion."""
    centre = (count + _Z**2 / 2) / (total + _Z**2)
    half = _Z * math.sqrt(count * (total - count) / total + _Z**2 / 4) / (total + _Z**2)
    return (centre - half if count else 0.0), (centre + half if count < total else 1.0)
