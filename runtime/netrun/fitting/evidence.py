"""The responses that one set of values has to explain, and how well predictions explain them."""

from collections.abc import Sequence

import numpy as np
from attrs import frozen
from scipy.special import gammaln

from netrun.fitting.model import LATENCY, SHARES
from netrun.fitting.observations import Observation
from netrun.kernels.arrays import Array

RMSD = "rmsd"
LIKELIHOOD = "likelihood"
CRITERIA = (RMSD, LIKELIHOOD)
PLAUSIBLE = 1.92  # of log likelihood: half the 95% point of chi-square

_LEAST_SHARE = 5e-4  # no prediction counts as rarer, since a rarer one is beyond what the runs can measure
_ASSUMED_RESPONSES = 175  # where they are unknown, to judge whether the data constrain a parameter


@frozen(eq=False)
class Evidence:
    """Counts are multinomial, and a mean latency is normal. Predictions are [..., row, feature]."""

    counts: Array  # [row, category]
    latencies: Array  # [row]
    precisions: Array  # [row]: 1 over the latency's standard error, or 0 if there is no latency
    criterion: str

    @classmethod
    def of(cls, rows: Sequence[Observation], criterion: str) -> "Evidence":
        counts = np.array([row.shares * (row.responses or _ASSUMED_RESPONSES) for row in rows])
        latencies = np.array([row.latency.mean if row.latency else 0 for row in rows])
        precisions = np.array([1 / row.latency.standard_error if row.latency else 0 for row in rows])
        return cls(counts, latencies, precisions, criterion)

    @property
    def totals(self) -> Array:
        return np.asarray(self.counts.sum(axis=1))

    def inflation(self, runs: int) -> float:
        """How much the noise of predictions from so many runs adds to a gap in log likelihood."""
        return float(1 + self.totals.max() / runs)

    def latency_gaps(self, predictions: Array) -> Array:
        """In standard errors."""
        return np.asarray((predictions[LATENCY] - self.latencies) * self.precisions)

    def rmsds(self, predictions: Array) -> Array:
        gaps = predictions[SHARES] - self.counts / self.totals[:, None]
        return np.asarray(np.sqrt(np.einsum("...c,...c->...", gaps, gaps) / gaps.shape[-1]))

    def log_likelihoods(self, predictions: Array) -> Array:
        """For each row, without the constant."""
        of_counts = np.einsum("...rc,rc->...r", _log_shares(predictions), self.counts)
        return np.asarray(of_counts - self.latency_gaps(predictions) ** 2 / 2)

    def constants(self) -> Array:
        """What makes each row's log likelihood that of a probability."""
        ways = gammaln(self.totals + 1) - gammaln(self.counts + 1).sum(axis=1)
        scale = np.log(
            self.precisions / np.sqrt(2 * np.pi), out=np.zeros(len(ways)), where=self.precisions > 0
        )
        return np.asarray(ways + scale)

    def likelihood(self, predictions: Array) -> Array:
        """The log likelihood of all rows, without the constant."""
        return np.asarray(self.log_likelihoods(predictions).sum(axis=-1))

    def score(self, predictions: Array) -> Array:
        """The criterion, such that higher is better. Squared error is scaled to be about as large as log likelihood."""
        if self.criterion == LIKELIHOOD:
            return self.likelihood(predictions)
        squared_error = self.counts.shape[1] * np.square(self.rmsds(predictions)).sum(axis=-1)
        return np.asarray(-2 * self.totals.mean() * squared_error)

    def misfit(self, prediction: Array) -> float:
        """How far its score falls short of the best that any model could have."""
        perfect = np.column_stack([self.counts / self.totals[:, None], self.latencies])
        return float(self.score(perfect) - self.score(prediction))

    def score_noise(self, prediction: Array, runs: int) -> float:
        """The standard error that counting so many runs gives the score, by the delta method."""
        shares = prediction[SHARES]
        if self.criterion == LIKELIHOOD:
            slopes = self.counts / np.maximum(shares, _LEAST_SHARE)
        else:
            slopes = 4 * self.totals.mean() * (shares - self.counts / self.totals[:, None])
        centred = slopes - (shares * slopes).sum(axis=1, keepdims=True)
        return float(np.sqrt((shares * centred**2).sum() / runs))

    def terms(self, predictions: Array) -> Array:
        """As [point, term], such that `samples @ terms.T` are log likelihoods, but for a constant."""
        gaps = self.latency_gaps(predictions)[:, self.precisions > 0]
        logs = _log_shares(predictions).reshape(len(predictions), -1)
        return np.hstack([logs, gaps, -(gaps**2) / 2])

    def samples(self, truth: Array, number: int, generator: np.random.Generator) -> Array:
        """As [sample, term]: these data, and then so many more that are drawn from a prediction."""
        totals = np.maximum(1, self.totals.round()).astype(np.int64)
        counts = generator.multinomial(totals, truth[SHARES], (number, len(totals))).reshape(number, -1)
        expected = self.latency_gaps(truth)[self.precisions > 0]
        gaps = generator.normal(expected, 1, (number, len(expected)))
        observed = np.concatenate([self.counts.ravel(), np.zeros(len(expected)), np.ones(len(expected))])
        return np.vstack([observed, np.hstack([counts, gaps, np.ones_like(gaps)])])


def _log_shares(predictions: Array) -> Array:
    return np.asarray(np.log(np.maximum(predictions[SHARES], _LEAST_SHARE)))
