"""A model's predictions all over the ranges of one or two parameters, which every row of a fit then shares.

The ranges are cut into triangles (or, for one parameter, segments), and the edges along which the predictions change
most are halved, so that simulations gather where the model is steep. A smooth surface through them is read off on
a fine mesh. A row's estimate is the best point of the whole mesh, so it needs no search from a starting point.
"""

from collections.abc import Callable
from itertools import combinations, product
from typing import NamedTuple

import numpy as np

from netrun.experiments.criteria import PLAUSIBLE, Estimate, are_loose, closeness, shares_from_roots
from netrun.kernels.arrays import Array

MOST_DIMENSIONS = 2

_FIRST_SIDE = 9  # points along each parameter, before any edge is halved
_ROUNDS = 10
_HALVED = {1: 6, 2: 64}  # edges in a round, by the number of parameters
_MESH = {1: 64, 2: 10}  # parts that the mesh cuts an edge into
_LEAST_CHANGE = 0.03  # added to every edge's, so that long edges are halved in flat regions too
_SMOOTHINGS = 10.0 ** np.arange(-8, -1, 0.5)
_LEFT_OUT = 5  # one point in so many, to choose the smoothing


class Atlas(NamedTuple):
    places: Array  # [point, parameter], in the unit cube
    predictions: Array  # [point, item, category]


def chart(simulate: Callable[[Array], Array], dimensions: int) -> Atlas:
    """`simulate` takes [point, parameter] and gives proportions as [point, item, category]."""
    points = np.array(list(product(np.linspace(0, 1, _FIRST_SIDE), repeat=dimensions)))
    roots = np.sqrt(simulate(points))  # whose noise is the same everywhere
    for _ in range(_ROUNDS):
        added = _middles_of_steep_edges(points, roots)
        points, roots = np.concatenate([points, added]), np.concatenate([roots, np.sqrt(simulate(added))])
    places = _mesh(points)
    smooth = _smoothed(points, roots.reshape(len(points), -1), places)
    return Atlas(places, shares_from_roots(smooth.reshape(len(places), *roots.shape[1:])))


def look_up(atlas: Atlas, counts: Array, criterion: str, runs: int) -> Estimate:
    """The best place for counts[item, category], with its profile-likelihood interval.

    The interval is widened for the noise of predictions that rest on `runs` runs.
    """
    best = atlas.places[closeness(atlas.predictions, counts, criterion).argmax()]
    likelihoods = closeness(atlas.predictions, counts, "likelihood")
    allowed = PLAUSIBLE * (1 + counts.sum(axis=1).max() / runs)
    plausible = np.vstack([best, atlas.places[likelihoods > likelihoods.max() - allowed]])
    return Estimate(best, plausible.min(axis=0), plausible.max(axis=0), are_loose(plausible))


def _cells(points: Array) -> Array:
    """The segments or triangles between the points, as [cell, corner]."""
    from scipy.spatial import Delaunay

    if points.shape[1] == 1:
        return np.lib.stride_tricks.sliding_window_view(points[:, 0].argsort(), 2)
    return np.asarray(Delaunay(points).simplices)


def _middles_of_steep_edges(points: Array, roots: Array) -> Array:
    edges = {edge for cell in _cells(points).tolist() for edge in combinations(sorted(cell), 2)}
    first, second = np.array(sorted(edges)).T
    change = np.linalg.norm(roots[first] - roots[second], axis=2).max(axis=1)
    length = np.linalg.norm(points[first] - points[second], axis=1)
    steepest = np.argsort(-(change + _LEAST_CHANGE) * np.sqrt(length), kind="stable")[
        : _HALVED[points.shape[1]]
    ]
    return np.asarray((points[first[steepest]] + points[second[steepest]]) / 2)


def _mesh(points: Array) -> Array:
    dimensions = points.shape[1]
    parts = _MESH[dimensions]
    weights = np.array([w for w in product(range(parts + 1), repeat=dimensions + 1) if sum(w) == parts])
    places: Array = (weights @ points[_cells(points)]).reshape(-1, dimensions) / parts
    return np.unique(places, axis=0)


def _smoothed(points: Array, values: Array, places: Array) -> Array:
    """The values at the places, with as much smoothing as best predicts points that are left out."""
    from scipy.interpolate import RBFInterpolator

    left_out = np.arange(len(points)) % _LEFT_OUT == _LEFT_OUT - 1

    def error(smoothing: float) -> float:
        surface = RBFInterpolator(points[~left_out], values[~left_out], smoothing=smoothing, kernel="cubic")
        return float(np.square(surface(points[left_out]) - values[left_out]).sum())

    return np.asarray(
        RBFInterpolator(points, values, smoothing=min(_SMOOTHINGS, key=error), kernel="cubic")(places)
    )
