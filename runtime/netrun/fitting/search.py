"""Estimates three or more values, where no mesh could cover the ranges.

The search starts from the best of a survey that all cases share. If that is too thin to trust, CMA-ES first follows
the simulations themselves. Then, round by round, a surface through the most telling simulations gives the best place
and the ends of each profile-likelihood interval, and these are simulated to correct the surface.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from netrun.fitting.atlas import MOST_CHARTED
from netrun.fitting.cases import Case, Estimate, Predictor
from netrun.fitting.evidence import PLAUSIBLE
from netrun.fitting.profiles import Measure, ends, summit
from netrun.fitting.surface import Surface, Survey
from netrun.kernels.arrays import Array

Simulate = Callable[
    [Array, str], Array
]  # the model's places, and a stream that they share unless it is empty

_DESIGN_POINTS = 256
_NEAR_OWN = 0.15  # of the unit cube
_FIRST_SPREAD = 0.1
_PATIENCE = 10  # generations, and one more for each value
_MOST_PATIENCES = 12
_SETTLED = 0.3  # of the score: a gain that is not worth going on for
_FEWEST_ROUNDS = 4
_MOST_ROUNDS = 12
_STEADY = 0.1  # of the score: the most that two rounds in a row may gain
_TELLING = 150  # points of a surface, and _TELLING_A_VALUE more for each value
_TELLING_A_VALUE = 40
_MOST_TELLING = 1500
_NEAR = 12  # of log likelihood
_SCATTERED = 2000


def design(own: Array) -> Array:
    """The source's own place, and others: no design can cover many dimensions, so half of them are near it."""
    from scipy.stats import qmc  # slow to import

    places: Array = qmc.Sobol(len(own), scramble=False).random(_DESIGN_POINTS)
    places[::2] = _folded(own + (places[::2] - 0.25) * 2 * _NEAR_OWN)
    places[0] = own
    return places


def search(simulate: Simulate, survey: Survey, case: Case, runs: int, seed: int) -> Estimate:
    return _Search(simulate, survey, case, seed).estimate(PLAUSIBLE * case.evidence.inflation(runs))


def _folded(places: Array) -> Array:
    """Mirrored into the unit cube."""
    return np.asarray(1 - abs(1 - places % 2))


def _after(predict: Predictor, judge: Callable[[Array], Array]) -> Measure:
    return lambda places: judge(predict(places))


class _Search:
    def __init__(self, simulate: Simulate, survey: Survey, case: Case, seed: int) -> None:
        self._simulate = simulate
        self._survey = survey
        self._case = case
        self._seed = seed
        self._generator = np.random.default_rng(seed)
        # What has been simulated, in the case's coordinates
        self._tried = case.alike(survey.places)
        self._seen = case.by_row([survey.predictions] * len(case.parts))

    def estimate(self, allowed: float) -> Estimate:
        """`allowed` is how far below the best log likelihood an interval reaches."""
        evidence = self._case.evidence
        best = self._tried[evidence.score(self._seen).argmax()]
        candidates: list[Array] = []
        evolved = []
        gains = []
        has_settled = True
        if self._survey.places.shape[1] > MOST_CHARTED:
            best, has_settled = self._evolved(best)
            evolved.append(best)
        for done in range(1, _MOST_ROUNDS + 1):
            predict = partial(self._case.predictions, Surface(self._telling()))
            score = _after(predict, evidence.score)
            likelihood = _after(predict, evidence.likelihood)
            known = np.vstack([best, self._scattered(likelihood)])
            earlier, best = best, summit(score, known[score(known).argmax()])
            gains.append(float(np.ptp(score(np.array([earlier, best])))))
            candidates.insert(0, best)
            top = summit(likelihood, known[likelihood(known).argmax()])
            furthest = ends(likelihood, top, allowed, known)
            if done == _MOST_ROUNDS or (done >= _FEWEST_ROUNDS and max(gains[-2:]) < _STEADY):
                break
            places = np.vstack([best, furthest, (best + furthest) / 2])
            jitter = self._generator.normal(0, 0.02, places.shape) * np.ptp(furthest, axis=0)
            self._try(_folded(places + jitter), "")
        places = np.array(candidates[:_FEWEST_ROUNDS] + evolved)
        has_settled &= gains[-1] < _SETTLED
        return Estimate(places, predict(places), furthest.min(axis=0), furthest.max(axis=0), has_settled)

    def _scattered(self, likelihood: Measure) -> Array:
        """The likelier of the places that were tried, and points between them, since there may be several hills."""
        near = self._tried[np.argsort(-likelihood(self._tried), kind="stable")[:_TELLING]]
        first, second = self._generator.choice(near, (2, _SCATTERED))
        between = first + self._generator.uniform(-0.3, 0.5, (_SCATTERED, 1)) * (second - first)
        return np.vstack([near, between.clip(0, 1)])

    def _try(self, places: Array, stream: str) -> Array:
        def simulated(of_model: Array) -> Array:
            predictions = self._simulate(of_model, stream)
            self._survey = self._survey.joined(Survey(of_model, predictions))
            return predictions

        seen = self._case.predictions(simulated, places)
        self._tried = np.concatenate([self._tried, places])
        self._seen = np.concatenate([self._seen, seen])
        return seen

    def _evolved(self, start: Array) -> tuple[Array, bool]:
        """Where CMA-ES ends, and whether it had stopped gaining. A generation shares its noise, to be ranked fairly."""
        from cmaes import CMA

        optimiser = CMA(
            start.copy(), _FIRST_SPREAD, seed=self._seed % 2**32, population_size=8 + len(start) // 2
        )
        level = -np.inf
        for _ in range(_MOST_PATIENCES):
            medians = []
            for _ in range(_PATIENCE + len(start)):
                asked = [optimiser.ask() for _ in range(optimiser.population_size)]
                seen = self._try(_folded(np.array(asked)), f"generation {optimiser.generation}")
                scores = self._case.evidence.score(seen)
                optimiser.tell(list(zip(asked, -scores, strict=True)))
                medians.append(np.median(scores))
            earlier, level = level, float(np.median(medians))
            if level < earlier + _SETTLED or optimiser.should_stop():
                return _folded(optimiser.mean), True
        return _folded(optimiser.mean), False

    def _telling(self) -> Survey:
        """The simulations that come nearest to explaining each part of the case."""
        case, survey = self._case, self._survey
        likelihoods = case.evidence.log_likelihoods(case.by_row([survey.predictions] * len(case.parts)))
        fewest = _TELLING + _TELLING_A_VALUE * survey.places.shape[1]
        chosen = np.zeros(len(survey.places), bool)
        for part in case.parts:
            own = likelihoods[:, part.rows].sum(axis=1)
            # To take only the very best would be to take those whose noise was lucky.
            near = np.argsort(-own, kind="stable")[: max(fewest, (own > own.max() - _NEAR).sum())]
            chosen[near[:: -(-len(near) // _MOST_TELLING)]] = True
        return Survey(survey.places[chosen], survey.predictions[chosen])
