"""Finds the parameters that best explain some proportions, when each prediction is a noisy simulation.

A design spread over the whole range comes first. Each round then draws points around the best so far. A smooth
surface through all the points gives the final estimate and, at no further cost, its bootstrap interval.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from netrun.kernels.arrays import Array

CRITERIA = ("rmsd", "likelihood")

_LEAST_SHARE = 5e-4  # no prediction counts as rarer, since a rarer one is beyond what the runs can measure
_PLAUSIBLE = 1.92  # of log likelihood: half the 95% point of chi-square
_CANDIDATES, _RESAMPLES, _NEAREST = 3000, 400, 600


class Estimate(NamedTuple):
    """Places are in the unit cube."""

    best: Array
    low: Array
    high: Array
    loose: Array  # whether the data allow half of the range, or its very end


def spread_out(dimensions: int, count: int) -> Array:
    """Points that fill the unit cube evenly, by the additive recurrence of the generalised golden ratio."""
    ratio = 2.0
    for _ in range(30):
        ratio = (1 + ratio) ** (1 / (dimensions + 1))
    return (0.5 + np.outer(np.arange(1, count + 1), ratio ** -np.arange(1.0, dimensions + 1))) % 1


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


def search(
    simulate: Callable[[Array], Array],
    points: Array,
    predictions: Array,
    counts: Array,
    criterion: str,
    chance: np.random.Generator,
) -> Estimate:
    """`simulate` and `predictions` give [point, row, category], and `counts` is [row, category]."""
    dimensions = points.shape[1]
    elite, fresh = 4 + dimensions, 4 + 4 * dimensions

    def around_the_best(count: int, widening: float) -> Array:
        best = points[np.argsort(-closeness(predictions, counts, criterion), kind="stable")[:elite]]
        spread = np.atleast_2d(np.cov(best.T)) * widening**2 + 0.012**2 * np.eye(dimensions)
        centre = np.average(best, axis=0, weights=1 / np.arange(1, len(best) + 1))
        return 1 - abs(1 - abs(chance.multivariate_normal(centre, spread, count, method="cholesky")) % 2)

    for _ in range(max(3, 3 * dimensions - 3)):
        drawn = around_the_best(fresh, 1.0)
        points, predictions = np.concatenate([points, drawn]), np.concatenate([predictions, simulate(drawn)])
    order = np.argsort(-closeness(predictions, counts, criterion), kind="stable")[:_NEAREST]
    candidates = np.concatenate(
        [points[order], *(around_the_best(_CANDIDATES // 3, widening) for widening in (1, 2, 5))]
    )
    if dimensions <= 3:  # with more, there are too few points to trust the surface far from the best
        candidates = np.concatenate([candidates, spread_out(dimensions, _CANDIDATES // 3)])
    smooth = _surface(points[order], predictions[order], candidates)
    totals = np.maximum(1, counts.sum(axis=1).round()).astype(np.int64)
    resampled = chance.multinomial(
        totals, counts / counts.sum(axis=1, keepdims=True), (_RESAMPLES, len(counts))
    )
    winners = candidates[closeness(smooth, resampled, criterion).argmax(axis=1)]
    best = candidates[closeness(smooth, counts, criterion).argmax()]
    low, high = np.quantile(winners, [0.025, 0.975], axis=0)
    likelihoods = closeness(smooth, counts, "likelihood")
    plausible = candidates[likelihoods > likelihoods.max() - _PLAUSIBLE] ** 2
    loose = (
        (np.ptp(plausible, axis=0) > 0.5) | (plausible.max(axis=0) > 0.95) | (plausible.max(axis=0) < 1e-3)
    )
    return Estimate(best, np.minimum(low, best), np.maximum(high, best), loose)


def _surface(points: Array, predictions: Array, candidates: Array) -> Array:
    """Predictions at the candidates. Square roots are smoothed, because their noise is the same everywhere."""
    from scipy.interpolate import RBFInterpolator

    roots = RBFInterpolator(
        points, np.sqrt(predictions.reshape(len(points), -1)), smoothing=1e-4, kernel="cubic"
    )(candidates)
    shares = (roots.clip(0) ** 2).reshape(len(candidates), *predictions.shape[1:]) + 1e-12
    return np.asarray(shares / shares.sum(axis=2, keepdims=True))
