"""A smooth surface through simulated predictions, which averages their noise out and costs little to read."""

from typing import NamedTuple

import numpy as np

from netrun.fitting.model import LATENCY, SHARES
from netrun.kernels.arrays import Array

_SMOOTHINGS = 10.0 ** np.arange(-6.5, 5.1, 0.5)
_LEFT_OUT = 5  # one point in so many, to choose the smoothing


class Survey(NamedTuple):
    """Places of a model that have been simulated."""

    places: Array  # [point, parameter]
    predictions: Array  # [point, stimulus, feature]

    def joined(self, other: "Survey") -> "Survey":
        return Survey(*map(np.concatenate, zip(self, other, strict=True)))

    def levelled(self) -> Array:
        """The predictions on scales where noise is about the same everywhere: roots of shares, logs of latencies."""
        latencies = self.predictions[LATENCY]
        latencies = np.where(latencies > 0, latencies, latencies.max(axis=0).clip(0))
        return np.dstack([np.sqrt(self.predictions[SHARES]), np.log1p(latencies)])


class Surface:
    """Cubic radial basis functions, with as much smoothing as best predicts points that are left out."""

    def __init__(self, survey: Survey) -> None:
        from scipy.interpolate import RBFInterpolator  # slow to import

        # Distances are in the points' own spread, so that a narrow ridge is as well resolved across as along.
        spread = np.atleast_2d(np.cov(survey.places.T)) + 1e-8 * np.eye(survey.places.shape[1])
        self._whitening = np.linalg.cholesky(np.linalg.inv(spread))
        self._shape = survey.predictions.shape[1:]
        points = survey.places @ self._whitening
        values = survey.levelled().reshape(len(points), -1)
        out = np.arange(len(points)) % _LEFT_OUT == _LEFT_OUT - 1

        def error(smoothing: float | Array) -> float:
            surface = RBFInterpolator(points[~out], values[~out], smoothing=smoothing, kernel="cubic")
            return float(np.square(surface(points[out]) - values[out]).sum())

        coarse = min(range(0, len(_SMOOTHINGS), 3), key=lambda index: error(_SMOOTHINGS[index]))
        smoothing = min(_SMOOTHINGS[max(0, coarse - 1) : coarse + 2], key=error)
        self._surface = RBFInterpolator(points, values, smoothing=smoothing, kernel="cubic")

    def __call__(self, places: Array) -> Array:
        levelled = self._surface(places @ self._whitening).reshape(len(places), *self._shape)
        shares = levelled[SHARES].clip(0) ** 2 + 1e-12
        return np.dstack([shares / shares.sum(axis=-1, keepdims=True), np.expm1(levelled[LATENCY])])
