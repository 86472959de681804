"""The top of a smooth function on the unit cube, and how far each coordinate can go before it falls by some amount."""

from collections.abc import Callable
from typing import Any

import numpy as np

from netrun.kernels.arrays import Array

Measure = Callable[[Array], Array]  # from [point, coordinate] to [point], on the scale of a log likelihood

_NUDGE = 1e-3  # in a frame
_WIDE_NUDGE = 0.01
_LEAST_CURVATURE = 16  # so that a first step along a flat direction stays within the cube
_ITERATIONS = 50
_SLACK = 0.02  # by which the optimiser may miss the bar
_STAGES = 30  # at which a way that left the plausible places is looked along


def summit(measure: Measure, start: Array) -> Array:
    frame = _Frame(measure, start)
    found = frame.minimum(lambda step: -frame.height(step), lambda step: -frame.slopes(step))
    places = np.array([start, found])
    return np.asarray(places[measure(places).argmax()])


def ends(measure: Measure, top: Array, drop: float, known: Array) -> Array:
    """For each coordinate, the places at the two ends of its interval. They are sought from the furthest `known`."""
    bar = measure(top[None])[0] - drop
    plausible = np.vstack([top, known[measure(known) >= bar]])
    directions = np.vstack([-np.eye(len(top)), np.eye(len(top))])
    at_top = _Frame(measure, top)
    return np.array(
        [_furthest(at_top.moved(plausible[(plausible @ way).argmax()]), way, bar) for way in directions]
    )


def _furthest(frame: "_Frame", direction: Array, bar: float) -> Array:
    gain = direction @ frame.axes
    gain /= np.linalg.norm(gain)
    above = {"type": "ineq", "fun": lambda step: frame.height(step) - bar, "jac": frame.slopes}
    found = frame.minimum(lambda step: -step @ gain, lambda step: -gain, above)
    way = np.linspace(frame.origin, found, _STAGES)
    kept = np.vstack([frame.origin, way[frame.measure(way) > bar - _SLACK]])
    return np.asarray(kept[(kept @ direction).argmax()])


class _Frame:
    """Coordinates in which a measure curves alike in all directions, so that a narrow ridge is no harder than a hill."""

    def __init__(self, measure: Measure, origin: Array, axes: Array | None = None) -> None:
        self.measure = measure
        self.origin = origin
        if axes is None:
            curvatures, directions = np.linalg.eigh(_hessian(measure, origin))
            axes = directions / np.sqrt(abs(curvatures) + _LEAST_CURVATURE)
        self.axes: Array = axes

    def moved(self, origin: Array) -> "_Frame":
        return _Frame(self.measure, origin, self.axes)

    def height(self, step: Array) -> float:
        return float(self.measure((self.origin + self.axes @ step)[None])[0])

    def slopes(self, step: Array) -> Array:
        place = self.origin + self.axes @ step
        nudges = _NUDGE * self.axes.T
        forth, back = np.split(self.measure(np.vstack([place + nudges, place - nudges])), 2)
        return np.asarray((forth - back) / (2 * _NUDGE))

    def minimum(self, cost: Callable[[Array], Any], slopes: Callable[[Array], Array], *more: object) -> Array:
        """The place in the cube with the least cost, under `more` constraints."""
        from scipy.optimize import minimize  # slow to import

        both = np.vstack([self.axes, -self.axes])
        room = np.concatenate([self.origin, 1 - self.origin])
        inside = {"type": "ineq", "fun": lambda step: room + both @ step, "jac": lambda step: both}
        found = minimize(
            cost,
            np.zeros(len(self.origin)),
            jac=slopes,
            method="SLSQP",
            constraints=[inside, *more],
            options={"maxiter": _ITERATIONS, "ftol": 1e-4},
        )
        return np.asarray((self.origin + self.axes @ np.nan_to_num(found.x)).clip(0, 1))


def _hessian(measure: Measure, place: Array) -> Array:
    steps = _WIDE_NUDGE * np.eye(len(place))

    def corner(first: int, second: int) -> Array:
        places = place + first * steps[:, None] + second * steps[None]
        return measure(places.reshape(-1, len(place))).reshape(steps.shape)

    return np.asarray(
        (corner(1, 1) - corner(1, -1) - corner(-1, 1) + corner(-1, -1)) / (2 * _WIDE_NUDGE) ** 2
    )
