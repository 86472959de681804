"""Fits of one or two parameters, which look their estimates up in shared predictions."""

from pathlib import Path

import numpy as np
import pytest
from scipy.special import expit

import netrun
from netrun.experiments.atlas import chart, look_up

RUNS = 8000


def cliff(places):
    """Accuracy falls along a narrow, curved ridge, and only the kind of error tells places on the ridge apart."""
    x, y = places.T
    right = 0.02 + 0.96 * expit(40 * (y - 0.2 - 0.6 * x**2))
    kind = 0.2 + 0.6 * x
    return np.stack([right, (1 - right) * kind, (1 - right) * (1 - kind)], axis=1)[:, None]


@pytest.mark.parametrize("criterion", ["rmsd", "likelihood"])
def test_places_on_a_narrow_ridge_are_found_through_noise(criterion):
    chance = np.random.default_rng(1)
    atlas = chart(lambda places: chance.multinomial(RUNS, cliff(places)) / RUNS, 2)
    for x in (0.1, 0.5, 0.9):
        truth = np.array([x, 0.2 + 0.6 * x**2])
        estimate = look_up(atlas, 175 * cliff(truth[None])[0], criterion, RUNS)
        assert estimate.best == pytest.approx(truth, abs=0.03)
        assert (estimate.low < truth).all()
        assert (truth < estimate.high).all()


def test_the_interval_of_a_proportion_is_its_profile_likelihood_interval():
    def coin(places):
        heads = 0.1 + 0.8 * places
        return np.stack([heads, 1 - heads], axis=2)

    estimate = look_up(chart(coin, 1), np.array([[30.0, 70.0]]), "likelihood", 10**9)
    found = 0.1 + 0.8 * np.concatenate([estimate.low, estimate.best, estimate.high])
    assert found == pytest.approx([0.216, 0.3, 0.394], abs=0.001)


def test_a_weight_decay_patient_fits_alike_with_any_seed_and_in_any_company():
    header = "patient,correct,semantic,formal,mixed,unrelated,nonword\n"
    patient = "A,52,17,22,5,12,67\n"
    Path("alone.csv").write_text(header + patient)
    Path("two.csv").write_text(header + "B,160,8,2,3,0,2\n" + patient)

    def last_row(table, seed):
        return list(netrun.fit("weight_decay", table, criterion="likelihood", seed=seed, runs=4000))[-1]

    first, second = last_row("alone.csv", 1), last_row("alone.csv", 2)
    assert first["log_likelihood"] == pytest.approx(second["log_likelihood"], abs=0.5)
    assert last_row("two.csv", 1) == first
