"""What the fit of one case found, in the terms of its result: values, figures and flags."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from attrs import frozen

from netc.base.results import Row
from netrun.fitting.cases import Case, Coordinate, Estimate
from netrun.fitting.model import Model
from netrun.fitting.racing import Winner, standard_error
from netrun.kernels.arrays import Array

POOR_FIT = 0.05  # RMSD
_POOR_LATENCY = 3  # standard errors
_WIDE = 0.5  # of a range
_AT_BOUND = 0.005  # of the unit cube
_NOISY = 0.5  # of log likelihood, and so 1 of AIC
_MISLED = 1.0  # of the score: how far the surface may be from the simulations, beyond their noise


class Value(NamedTuple):
    best: float
    low: float
    high: float
    flag: str

    def cells(self, name: str, *, with_interval: bool) -> Row:
        ends = {f"{name}_low": self.low, f"{name}_high": self.high} if with_interval else {}
        return {name: self.best, **ends}


@frozen(eq=False)
class Finding:
    """Arrays are by row. Noise is the standard error that comes of simulating only so many runs."""

    values: dict[Coordinate, Value]
    predictions: Array
    rmsds: Array
    rmsd_noise: Array
    log_likelihoods: Array  # for one response, where their number is unknown
    log_likelihood_noise: Array
    whole_noise: float  # of the sum of the log likelihoods
    is_poor: Array
    responses: float | None
    has_converged: bool

    @classmethod
    def of(cls, model: Model, case: Case, estimate: Estimate, winner: Winner) -> "Finding":
        evidence, prediction = case.evidence, winner.prediction
        is_counted = np.array([bool(row.responses) for row in case.rows])
        scale = np.where(is_counted, 1, 1 / evidence.totals)
        rmsds = evidence.rmsds(prediction)
        error = standard_error(evidence.score, winner.batches) * math.sqrt(
            len(winner.batches)
        )  # of one batch
        misled = abs(evidence.score(winner.expected) - evidence.score(prediction)) > _MISLED + 3 * error
        ends = (np.minimum(estimate.low, winner.place), np.maximum(estimate.high, winner.place))
        return cls(
            values={
                c: _value(model, c, *at) for c, *at in zip(case.coordinates, winner.place, *ends, strict=True)
            },
            predictions=prediction,
            rmsds=rmsds,
            rmsd_noise=standard_error(evidence.rmsds, winner.batches),
            log_likelihoods=evidence.log_likelihoods(prediction) * scale + evidence.constants() * is_counted,
            log_likelihood_noise=standard_error(evidence.log_likelihoods, winner.batches) * scale,
            whole_noise=float(standard_error(evidence.likelihood, winner.batches)),
            is_poor=(rmsds > POOR_FIT) | (abs(evidence.latency_gaps(prediction)) > _POOR_LATENCY),
            responses=float(evidence.totals.sum()) if case.is_counted else None,
            has_converged=estimate.has_settled and not misled,
        )

    def criteria(self) -> Row:
        """AIC and BIC, where the number of responses is known."""
        if self.responses is None:
            return {}
        deviance = -2 * float(self.log_likelihoods.sum())
        values = len(self.values)
        return {"aic": deviance + 2 * values, "bic": deviance + math.log(self.responses) * values}

    def flags(self, coordinates: Iterable[Coordinate], *, is_poor: bool) -> str:
        of_all = {
            "poor fit": is_poor,
            "not converged": not self.has_converged,
            "noisy: raise --runs": bool(self.responses)
            and self.whole_noise > _NOISY
            and not self.is_poor.any(),
        }
        flags = [flag for flag, holds in of_all.items() if holds]
        flags += [f"{each} {self.values[each].flag}" for each in coordinates if self.values[each].flag]
        return "; ".join(flags)


def _value(model: Model, coordinate: Coordinate, best: float, low: float, high: float) -> Value:
    flag = ""
    if high**2 - low**2 > _WIDE:  # a place is the square root of the way along the range
        flag = "unconstrained"
    elif low < _AT_BOUND or high > 1 - _AT_BOUND:
        flag = "at its bound"
    best, low, high = (model.value_of(coordinate.parameter, x) for x in (best, low, high))
    return Value(best, low, high, flag)
