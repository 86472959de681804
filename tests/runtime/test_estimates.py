"""Estimates and intervals, on formulas whose answers are known, with the noise of a simulation added."""

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import expit, softmax
from scipy.stats import binomtest

from netrun.fitting import search as searching
from netrun.fitting.atlas import atlas_of, chart
from netrun.fitting.cases import Case, Estimate, Part
from netrun.fitting.evidence import Evidence
from netrun.fitting.lookup import look_up
from netrun.fitting.profiles import ends, summit
from netrun.fitting.racing import race, standard_error
from netrun.fitting.surface import Survey

RUNS = 8000


def simulator(formula, runs=RUNS, seed=1):
    """`formula` gives shares as [point, row, category]."""
    generator = np.random.default_rng(seed)

    def simulate(places, stream=""):
        shares = generator.multinomial(runs, formula(places)) / runs
        return np.dstack([shares, np.zeros(shares.shape[:2])])

    return simulate


def case_with(counts, dimensions, criterion="likelihood"):
    rows = list(range(len(counts)))
    evidence = Evidence(np.array(counts, float), np.zeros(len(rows)), np.zeros(len(rows)), criterion)
    return Case(rows, (), list(range(dimensions)), [Part(rows, rows, list(range(dimensions)))], evidence)


def cliff(places):
    """Accuracy falls along a narrow, curved ridge, and only the kind of error tells places on the ridge apart."""
    x, y = places.T
    right = 0.02 + 0.96 * expit(40 * (y - 0.2 - 0.6 * x**2))
    kind = 0.2 + 0.6 * x
    return np.stack([right, (1 - right) * kind, (1 - right) * (1 - kind)], axis=1)[:, None]


def coin(places):
    heads = 0.5 * places**2
    return np.stack([heads, 1 - heads], axis=2)


@pytest.mark.parametrize("criterion", ["rmsd", "likelihood"])
def test_places_on_a_narrow_ridge_are_found_through_noise(criterion):
    atlas = atlas_of(chart(simulator(cliff), 2))
    for x in (0.1, 0.5, 0.9):
        truth = np.array([x, 0.2 + 0.6 * x**2])
        estimate = look_up(atlas, case_with(175 * cliff(truth[None])[0], 2, criterion), RUNS, 1)
        assert estimate.candidates[0] == pytest.approx(truth, abs=0.03)
        assert (estimate.low < truth).all()
        assert (truth < estimate.high).all()


def interval_of_a_coin(atlas, heads, throws):
    estimate = look_up(atlas, case_with([[heads, throws - heads]], 1), 10**9, heads)
    return 0.5 * np.concatenate([estimate.low, estimate.high]) ** 2


def test_the_interval_of_a_proportion_is_the_usual_one_and_covers():
    atlas = atlas_of(chart(simulator(coin, 10**9), 1))
    usual = binomtest(300, 1000).proportion_ci(method="wilson")
    assert interval_of_a_coin(atlas, 300, 1000) == pytest.approx(usual, abs=0.003)
    intervals = np.array([interval_of_a_coin(atlas, heads, 100) for heads in range(51)])
    generator = np.random.default_rng(1)
    truths = generator.uniform(0.01, 0.3, 20_000)
    low, high = intervals[generator.binomial(100, truths)].T
    assert 0.93 < ((low <= truths) & (truths <= high)).mean() < 0.97


def test_a_profile_of_a_tilted_ridge_in_thirty_dimensions_is_exact():
    generator = np.random.default_rng(1)
    turn = np.linalg.qr(generator.normal(size=(30, 30)))[0]
    covariance = turn * np.geomspace(1e-3, 0.1, 30) ** 2 @ turn.T
    precision = np.linalg.inv(covariance)

    def measure(places):
        return -((places - 0.5) @ precision * (places - 0.5)).sum(axis=1) / 2

    top = summit(measure, np.full(30, 0.4))
    assert top == pytest.approx(0.5, abs=0.005)
    found = ends(measure, top, 1.92, top[None])
    assert np.ptp(found, axis=0) == pytest.approx(2 * 1.96 * np.sqrt(covariance.diagonal()), rel=0.02)


@pytest.fixture
def ridge():
    """Eight parameters that trade off, some thirty times as sharply as others."""
    generator = np.random.default_rng(2)
    truth = generator.uniform(0.25, 0.75, 8)
    mixing = (
        np.linalg.qr(generator.normal(size=(8, 8)))[0]
        * np.geomspace(1, 30, 8)
        @ generator.normal(size=(8, 32))
    )

    def formula(places):
        return softmax(2 * np.tanh((places**2 - truth**2) @ mixing / 9).reshape(-1, 8, 4), axis=2)

    case = case_with(generator.multinomial(175, formula(truth[None])[0]), 8)
    simulate = simulator(formula)
    design = searching.design(np.full(8, 0.4))
    return (
        formula,
        truth,
        case,
        lambda: searching.search(simulate, Survey(design, simulate(design)), case, RUNS, 1),
    )


def test_a_search_of_many_parameters_finds_the_top(ridge):
    formula, truth, case, search = ridge

    def cost(place):
        return -(case.evidence.counts * np.log(formula(place[None])[0])).sum()

    estimate = search()
    assert estimate.has_settled
    assert cost(estimate.candidates[0]) < minimize(cost, truth, bounds=[(0, 1)] * 8).fun + 0.5
    assert ((estimate.low < truth) & (truth < estimate.high)).sum() >= 7


def test_a_search_that_is_cut_short_says_so(ridge, monkeypatch):
    monkeypatch.setattr(searching, "_MOST_PATIENCES", 2)
    assert not ridge[-1]().has_settled


def test_a_race_overrules_a_surface_that_was_wrong():
    evidence = case_with([[30, 70]], 1).evidence
    places = np.sqrt([[0.5], [0.6]])
    alike = np.array([[[0.3, 0.7, 0]]] * 2)
    winner = race(simulator(coin), Estimate(places, alike, places[0], places[1]), evidence, RUNS)
    assert winner.place == places[1]


def test_the_stated_noise_is_the_spread_over_seeds():
    evidence = case_with([[25, 75]], 1).evidence
    place = np.sqrt([[0.6]] * 8)
    batches = [simulator(coin, seed=seed)(place) for seed in range(300)]
    spread = np.std([evidence.score(own.mean(axis=0)) for own in batches])
    assert np.mean([standard_error(evidence.score, own) for own in batches]) == pytest.approx(
        spread, rel=0.15
    )
    assert evidence.score_noise(batches[0].mean(axis=0), 8 * RUNS) == pytest.approx(spread, rel=0.15)
