"""A model's predictions all over the ranges of up to three parameters, which the cases of a fit then share.

The ranges are cut into cells (segments, triangles or tetrahedra), and the edges along which the predictions change
most are halved, so that simulations gather where the model is steep.
"""

from itertools import combinations, product
from typing import NamedTuple

import numpy as np

from netrun.fitting.cases import Predictor
from netrun.fitting.surface import Surface, Survey
from netrun.kernels.arrays import Array

MOST_CHARTED = 3  # parameters
MOST_MESHED = 2

_ROUNDS = 10
# These three are by the number of parameters.
_FIRST_SIDE = {1: 9, 2: 9, 3: 7}  # points along each, before any edge is halved
_HALVED = {1: 6, 2: 64, 3: 100}  # edges in a round
_MESH = {1: 64, 2: 10}  # parts that the mesh cuts an edge into
_LEAST_CHANGE = 0.03  # added to every edge's, so that long edges are halved in flat regions too


class Atlas(NamedTuple):
    """A surface, read off on so fine a mesh that the best of its points will do for the best place."""

    surface: Surface
    mesh: Survey


def chart(simulate: Predictor, dimensions: int) -> Survey:
    corners = np.array(list(product(np.linspace(0, 1, _FIRST_SIDE[dimensions]), repeat=dimensions)))
    survey = Survey(corners, simulate(corners))
    for _ in range(_ROUNDS):
        added = _middles_of_steep_edges(survey)
        survey = survey.joined(Survey(added, simulate(added)))
    return survey


def atlas_of(survey: Survey) -> Atlas:
    dimensions = survey.places.shape[1]
    parts = _MESH[dimensions]
    weights = np.array([w for w in product(range(parts + 1), repeat=dimensions + 1) if sum(w) == parts])
    corners = survey.places[_cells(survey.places)]
    places = np.unique((weights @ corners).reshape(-1, dimensions) / parts, axis=0)
    surface = Surface(survey)
    return Atlas(surface, Survey(places, surface(places)))


def _cells(points: Array) -> Array:
    """As [cell, corner]."""
    from scipy.spatial import Delaunay

    if points.shape[1] == 1:
        return np.lib.stride_tricks.sliding_window_view(points[:, 0].argsort(), 2)
    return np.asarray(Delaunay(points).simplices)


def _middles_of_steep_edges(survey: Survey) -> Array:
    points, levelled = survey.places, survey.levelled()
    edges = {edge for cell in _cells(points).tolist() for edge in combinations(sorted(cell), 2)}
    first, second = np.array(sorted(edges)).T
    change = np.linalg.norm(levelled[first] - levelled[second], axis=2).max(axis=1)
    length = np.linalg.norm(points[first] - points[second], axis=1)
    steepest = np.argsort(-(change + _LEAST_CHANGE) * np.sqrt(length), kind="stable")
    chosen = steepest[: _HALVED[points.shape[1]]]
    return np.unique((points[first[chosen]] + points[second[chosen]]) / 2, axis=0)  # diagonals can cross
