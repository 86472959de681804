"""Chooses among a case's candidates by fresh simulations, and goes on until the winner's figures are precise."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from netrun.fitting.cases import Estimate
from netrun.fitting.evidence import Evidence
from netrun.kernels.arrays import Array

_FEWEST_BATCHES = 4  # of the winner
_MOST_BATCHES = 64
_EXPECTED_BATCHES = 2  # what the surface's prediction is worth in the ranking
_PRECISE = 0.07  # the standard error of the score
_PRECISE_SHARE = 0.007  # of the misfit, which is enough for a model that is far off
_NEGLIGIBLE = 3  # times the precision: a gain that is not worth racing for
_DOUBT = 2  # standard errors by which a candidate may yet gain


class Winner(NamedTuple):
    place: Array
    expected: Array  # [row, feature], by the surface
    batches: Array  # [batch, row, feature]

    @property
    def prediction(self) -> Array:
        return np.asarray(self.batches.mean(axis=0))


def standard_error(measure: Callable[[Array], Array], batches: Array) -> Array:
    """Of a measure of the batches' mean, by the jackknife."""
    number = len(batches)
    without_each = measure((batches.sum(axis=0) - batches) / (number - 1))
    return np.asarray(np.sqrt((number - 1) * without_each.var(axis=0)))


def race(
    simulate: Callable[[Array, str], Array], estimate: Estimate, evidence: Evidence, runs: int
) -> Winner:
    """`simulate` gives [point, row, feature] for places of the case, which share the noise of a stream."""
    precision = max(_PRECISE, _PRECISE_SHARE * evidence.misfit(estimate.expected[0]))
    left = list(range(len(estimate.candidates)))
    batches = np.empty((len(left), _MOST_BATCHES, *estimate.expected.shape[1:]))
    for done in range(1, _MOST_BATCHES + 1):
        batches[left, done - 1] = simulate(
            estimate.candidates[left], f"{estimate.candidates[0].tolist()} {done}"
        )
        if len(left) > 1 and done > 1:
            still_in = _still_in(batches[left, :done], estimate.expected[left], evidence, precision)
            left = [left[index] for index in still_in]
        own = batches[left[0], :done]
        if len(left) == 1 and done >= _FEWEST_BATCHES and _noise(own, evidence, runs) < precision:
            break
    return Winner(estimate.candidates[left[0]], estimate.expected[left[0]], own)


def _noise(batches: Array, evidence: Evidence, runs: int) -> float:
    """A few batches can agree by chance, while the formula knows nothing of latencies and lesions."""
    by_formula = evidence.score_noise(batches.mean(axis=0), runs * len(batches))
    return max(by_formula, float(standard_error(evidence.score, batches)))


def _still_in(batches: Array, expected: Array, evidence: Evidence, precision: float) -> list[int]:
    """The leader, and then those that could yet beat it by enough to matter. `batches` are by candidate."""
    totals = batches.sum(axis=1) + _EXPECTED_BATCHES * expected
    scores = evidence.score(totals / (batches.shape[1] + _EXPECTED_BATCHES))
    leader = int(scores.argmax())

    def leads(predictions: Array) -> Array:
        own = evidence.score(predictions)
        return np.asarray(own - own[:, [leader]])

    errors = np.delete(standard_error(leads, batches.swapaxes(0, 1)), leader)
    hopes = scores + _DOUBT * np.sqrt(
        np.square(errors).mean()
    )  # pooled, since a few batches say little of each
    others = np.flatnonzero(hopes > scores[leader] + _NEGLIGIBLE * precision).tolist()
    return [leader, *(index for index in others if index != leader)]
