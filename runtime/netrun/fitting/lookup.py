"""Estimates one or two values from an atlas, with profile-likelihood intervals that a bootstrap calibrates.

Chi-square says that the true value lies within 1.92 of the best log likelihood 95% of the time. With an empty category
that is too little, and near a bound or along a flat ridge it is too much. So an end of an interval lies where data
that are simulated from that very end fall further short of their own best only 5% of the time.
"""

from bisect import bisect_left
from functools import cache

import numpy as np

from netrun.fitting.atlas import Atlas
from netrun.fitting.cases import Case, Estimate
from netrun.kernels.arrays import Array

_ALPHA = 0.05
_DROPS = np.linspace(0.5, 3.6, 15)  # of log likelihood, at which an end is tried
_NEAR = 10  # of log likelihood: simulated data are all but never fitted best by a place further down
_RIVALS = 1000  # places among which simulated data find their best
_SLICE = 60  # places among which they find their best with one value held
_SAMPLES = 600
_TIE = 1e-3
# A surface has errors of its own, so far-apart places that it scores nearly alike must be simulated.
_CONTENDING = 0.6  # of the score
_APART = 0.1
_MOST_CANDIDATES = 5


def look_up(atlas: Atlas, case: Case, runs: int, seed: int) -> Estimate:
    places = atlas.mesh.places
    predictions = case.by_row([atlas.mesh.predictions])
    chosen = _contenders(places, case.evidence.score(predictions))
    profile = _Profile(atlas, case, predictions, case.evidence.inflation(runs), seed)
    low, high = (np.array([profile.end(axis, side) for axis in range(places.shape[1])]) for side in (-1, 1))
    return Estimate(places[chosen], predictions[chosen], low, high)


def _contenders(places: Array, scores: Array) -> list[int]:
    left = np.flatnonzero(scores >= scores.max() - _CONTENDING)
    chosen: list[int] = []
    while len(left) and len(chosen) < _MOST_CANDIDATES:
        chosen.append(int(left[scores[left].argmax()]))
        left = left[np.linalg.norm(places[left] - places[chosen[-1]], axis=1) > _APART]
    return chosen


class _Profile:
    def __init__(self, atlas: Atlas, case: Case, predictions: Array, inflation: float, seed: int) -> None:
        likelihoods = case.evidence.likelihood(predictions)
        drops = (likelihoods.max() - likelihoods) / inflation
        near = np.flatnonzero(drops < _NEAR)
        near = near[drops[near].argsort(kind="stable")]
        self._places = atlas.mesh.places[near]
        self._drops = drops[near]
        self._rivals = case.evidence.terms(predictions[near[:: -(-len(near) // _RIVALS)]])
        self._surface = atlas.surface
        self._case = case
        self._inflation = inflation
        self._seed = seed
        self._is_rejected = cache(self._test)

    def end(self, axis: int, side: int) -> float:
        """The interval's low end, for a side of -1, or its high end."""
        furthest = np.maximum.accumulate(side * self._places[:, axis])

        def within(drop: float) -> float:
            return float(side * furthest[np.searchsorted(self._drops, drop, "right") - 1])

        kept = bisect_left(list(_DROPS), True, key=lambda drop: self._is_rejected(axis, within(drop)))
        return within(_DROPS[0] + (kept - 0.5) * (_DROPS[1] - _DROPS[0]))

    def _test(self, axis: int, value: float) -> bool:
        """Whether the likelihood-ratio test rejects a value, by a parametric bootstrap from the best place with it."""
        evidence = self._case.evidence
        distances = abs(self._places[:, axis] - value) + 1e-6 * self._drops
        nearest = np.argpartition(distances, min(5 * _SLICE, len(distances) - 1))[: 5 * _SLICE]
        held = self._places[np.sort(nearest)[:: -(-len(nearest) // _SLICE)]]
        held[:, axis] = value
        predictions = self._case.predictions(self._surface, held)
        truth = predictions[evidence.likelihood(predictions).argmax()]
        samples = evidence.samples(truth, _SAMPLES, np.random.default_rng(self._seed))
        best_held = (evidence.terms(predictions) @ samples.T).max(axis=0)
        observed, *simulated = ((self._rivals @ samples.T).max(axis=0) - best_held).clip(0)
        # Counts are whole numbers, so simulated data can be the very same, and those are no more extreme.
        is_other = (samples[1:] != samples[0]).any(axis=1)
        return bool((is_other & (np.array(simulated) > observed / self._inflation - _TIE)).mean() < _ALPHA)
