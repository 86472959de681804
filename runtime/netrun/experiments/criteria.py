"""How well predicted proportions explain observed counts, and what a fit finds."""

from typing import NamedTuple

import numpy as np

from netrun.kernels.arrays import Array

CRITERIA = ("rmsd", "likelihood")

_LEAST_SHARE = 5e-4  # no prediction counts as rarer, since a rarer one is beyond what the runs can measure
PLAUSIBLE = 1.92  # of log likelihood: half the 95% point of chi-square


class Estimate(NamedTuple):
    """Places are in the unit cube."""

    best: Array
    low: Array
    high: Array
    loose: Array  # whether the data allow half of the range, or its very end


def log_likelihoods(predicted: Array, counts: Array) -> Array:
    """Multinomial, without its constant: [point, cell] and [..., cell] give [..., point]."""
    return np.asarray(counts @ np.log(np.maximum(predicted, _LEAST_SHARE)).T)


def closeness(predicted: Array, counts: Array, criterion: str) -> Array:
    """Higher is better: [point, row, category] and [..., row, category] give [..., point]."""
    cells = predicted.reshape(len(predicted), -1)
    if criterion == "likelihood":
        return log_likelihoods(cells, counts.reshape(*counts.shape[:-2], -1))
    shares = (counts / counts.sum(axis=-1, keepdims=True)).reshape(*counts.shape[:-2], -1)
    return np.asarray(
        2 * shares @ cells.T - (cells**2).sum(axis=1)
    )  # minus the squared error, but for a constant


def shares_from_roots(roots: Array) -> Array:
    """Proportions from their smoothed square roots, which may fall below 0. Categories are the last axis."""
    shares = roots.clip(0) ** 2 + 1e-12
    return np.asarray(shares / shares.sum(axis=-1, keepdims=True))


def are_loose(plausible: Array) -> Array:
    """For each parameter, whether the places that the data allow cover half of its range, or its very end."""
    along = plausible**2  # a place is the square root of the way along the range
    return np.asarray((np.ptp(along, axis=0) > 0.5) | (along.max(axis=0) > 0.95) | (along.max(axis=0) < 1e-3))
