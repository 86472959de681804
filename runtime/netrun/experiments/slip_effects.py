"""The classic effects in slips of the tongue, each as a ratio of two rates with its interval."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from netc.base.notices import Progress
from netc.base.results import Row
from netrun.engine.conditions import Conditions
from netrun.engine.simulator import Kept, Simulator
from netrun.experiments.published import SlipEffects
from netrun.experiments.word_pairs import Cell, Pair, drawn_pairs
from netrun.kernels.arrays import Array
from netrun.provenance import bundled
from netrun.tasks.items import Request
from netrun.tasks.job import Job, Result
from netrun.tasks.rows import checked_runs

_RESAMPLES = 2000


class _Rates(NamedTuple):
    """The share of a phrase's runs that have each, by phrase."""

    error: Array
    onset: Array  # an onset moved, in any of the next three ways
    anticipation: Array
    perseveration: Array
    exchange: Array
    coda: Array  # a coda moved


class _Effect(NamedTuple):
    name: str
    measure: str
    first: Array  # by sample of the phrases; the first sample is the phrases themselves
    second: Array
    is_expected: bool = True


def _counted(result: Result) -> Array:
    """Both words are a consonant, a vowel and a consonant. A run with more or fewer sounds is only an error."""
    intended = result.item.intended
    assert intended
    second = len(intended) // 2 + 1
    counts = np.zeros(len(_Rates._fields))
    for outcome in result.outcomes:
        said = outcome.said
        is_aligned = len(said) == len(intended) and said[second - 1] == intended[second - 1]
        early = is_aligned and said[0] == intended[second]
        late = is_aligned and said[second] == intended[0]
        coda = is_aligned and (said[second - 2] == intended[-1] or said[-1] == intended[second - 2])
        found = (
            said != intended,
            early or late,
            early and not late,
            late and not early,
            early and late,
            coda,
        )
        counts += outcome.count * np.array(found)
    return counts


class _Samples:
    """The phrases, and resamples of them within each cell."""

    def __init__(self, pairs: Sequence[Pair], seed: int) -> None:
        generator = np.random.default_rng(seed)
        self._pairs = pairs
        self._weights = np.ones((1 + _RESAMPLES, len(pairs)))
        for cell in sorted({pair.cell for pair in pairs}):
            own = [place for place, pair in enumerate(pairs) if pair.cell == cell]
            self._weights[1:, own] = generator.multinomial(
                len(own), np.full(len(own), 1 / len(own)), _RESAMPLES
            )

    def mean(self, rates: Array) -> Array:
        return np.asarray(self._weights @ rates / len(rates))

    def by(self, factor: str, rates: Array) -> tuple[Array, Array]:
        """The means of the half of the phrases that have a factor of the design, and of the other half."""
        has = np.array([pair.cell[Cell._fields.index(factor)] for pair in self._pairs])
        return 2 * self.mean(rates * has), 2 * self.mean(rates * ~has)

    def anticipatory_proportion(self, rates: _Rates) -> Array:
        return self.mean(rates.anticipation) / self.mean(rates.anticipation + rates.perseveration)


def _effects(
    samples: _Samples, usual: _Rates, faster: _Rates, slower: _Rates, bare: _Rates
) -> Iterator[_Effect]:
    mean, proportion = samples.mean, samples.anticipatory_proportion
    yield _Effect("lexical bias", "makes words / nonwords", *samples.by("makes_words", usual.onset))
    yield _Effect("similarity", "like / unlike onsets", *samples.by("is_similar", usual.onset))
    yield _Effect("repeated phoneme", "same / other vowel", *samples.by("repeats_vowel", usual.onset))
    yield _Effect("frequency", "rare / common words", *samples.by("is_rare", usual.onset))
    # Each half of an exchange counts towards chance, whether it came alone or not.
    chance = mean(usual.anticipation + usual.exchange) * mean(usual.perseveration + usual.exchange)
    yield _Effect("exchanges", "seen / by chance", mean(usual.exchange), chance)
    yield _Effect("position", "onsets / codas", mean(usual.onset), mean(usual.coda))
    yield _Effect("faster speech slips more", "faster / slower", mean(faster.error), mean(slower.error))
    yield _Effect("anticipatory proportion", "slower / faster", proportion(slower), proportion(faster))
    without = samples.by("makes_words", bare.onset)
    yield _Effect("no bias without feedback", "makes words / nonwords", *without, is_expected=False)


def _row(effect: _Effect, study: SlipEffects) -> Row:
    ratios = effect.first / effect.second
    low, high = np.quantile(ratios[1:], [0.025, 0.975]).tolist()
    holds = low > 1 if effect.is_expected else low <= 1
    return {
        "effect": effect.name,
        "measure": effect.measure,
        "first": float(effect.first[0]),
        "second": float(effect.second[0]),
        "ratio": float(ratios[0]),
        "ratio_low": low,
        "ratio_high": high,
        "holds": "too few runs" if np.isnan(low) else "yes" if holds else "no",
        "fitted": "yes" if effect.name in study.fitted else "no",
    }


def slip_effects(
    study: SlipEffects, runs: int, seed: int, threads: int | None, progress: Progress
) -> list[Row]:
    network = bundled(study.network)
    pairs = drawn_pairs(network, study.phrases, seed)
    job = Job(network, [Request(pair.text) for pair in pairs])
    kept = Kept()
    settings: Sequence[Mapping[str, float]] = ({}, study.faster, study.slower, study.without_feedback)
    simulators = [
        Simulator(network, Conditions(parameters=dict(s), seed=seed, threads=threads), kept) for s in settings
    ]
    rates = []
    for done, simulator in enumerate(simulators):
        progress(done, len(simulators), "")
        results = job.run(simulator, checked_runs(job, runs))
        rates.append(_Rates(*np.transpose(list(map(_counted, results))) / runs))
    about = {"phrases": len(pairs), "runs": runs, **simulators[0].provenance()}
    with np.errstate(divide="ignore", invalid="ignore"):  # a rate may be 0 in very few runs
        return [_row(effect, study) | about for effect in _effects(_Samples(pairs, seed), *rates)]
