"""Finds three or more parameters that best explain some proportions, when each prediction is a noisy simulation.

A design spread over the whole range comes first. Each round then draws points around the best so far. A smooth
surface through all the points gives the final estimate and, at no further cost, its bootstrap interval.
"""

from collections.abc import Callable

import numpy as np

from netrun.experiments.criteria import PLAUSIBLE, Estimate, are_loose, closeness, shares_from_roots
from netrun.kernels.arrays import Array

_CANDIDATES, _RESAMPLES, _NEAREST = 3000, 400, 600


def spread_out(dimensions: int, count: int) -> Array:
    """Points that fill the unit cube evenly, by the additive recurrence of the generalised golden ratio."""
    ratio = 2.0
    for _ in range(30):
        ratio = (1 + ratio) ** (1 / (dimensions + 1))
    return (0.5 + np.outer(np.arange(1, count + 1), ratio ** -np.arange(1.0, dimensions + 1))) % 1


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

    for _ in range(3 * dimensions - 3):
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
    plausible = candidates[likelihoods > likelihoods.max() - PLAUSIBLE]
    return Estimate(best, np.minimum(low, best), np.maximum(high, best), are_loose(plausible))


def _surface(points: Array, predictions: Array, candidates: Array) -> Array:
    """Predictions at the candidates. Square roots are smoothed, because their noise is the same everywhere."""
    from scipy.interpolate import RBFInterpolator

    roots = RBFInterpolator(
        points, np.sqrt(predictions.reshape(len(points), -1)), smoothing=1e-4, kernel="cubic"
    )(candidates)
    return shares_from_roots(roots.reshape(len(candidates), *predictions.shape[1:]))
