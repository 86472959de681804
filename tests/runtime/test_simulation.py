"""The tick kernel against its equations, and the promises about randomness."""

import itertools
import tracemalloc
from pathlib import Path

import pytest

import netrun
from netrun.engine import binding
from netrun.kernels.ticks import layout
from tick_reference import assert_follows_the_equations

GOOD = Path(__file__).parents[1] / "programs" / "good"


@pytest.mark.parametrize("run", [1, 2, 77])
@pytest.mark.parametrize(
    ("network", "target", "competitor"),
    [
        ("lintu_metso", "linnu+ssa+si", None),
        ("harmony", "tie:ine", "talo"),
        ("dell", "cat", None),
        ("interactive_activation", "work", None),
        (GOOD / "ipa.net", "maʊs:pl.def", "tʃɜːtʃ"),
        (GOOD / "by_hand.net", "count:", None),
    ],
)
def test_the_kernel_follows_the_equations(network, target, competitor, run):
    assert_follows_the_equations(network, target, competitor=competitor, run=run)


def test_resting_levels_and_a_negative_floor():
    assert_follows_the_equations(
        "lintu_mikro", "mikro+ssa", parameters={"phonemes.floor": -0.2, "morphemes.rest": 0.02, "delay": 3}
    )


@pytest.fixture
def crowd(build):
    syllables = ["".join(pair) for pair in itertools.product("ptkslmnrvh", "aeiouyäö")]
    words = [a + b for a, b in itertools.product(syllables, syllables[::5])]
    return build('import "harmony.net"\n' + "".join(f"stem x{word} = {word}\n" for word in words)), words


def test_skipping_resting_nodes_changes_nothing(crowd):
    network, words = crowd
    assert_follows_the_equations(
        network, f"x{words[700]}:ine", competitor=f"x{words[3]}", parameters={"noise": 0}
    )
    table = netrun.produce(network, [f"x{word}:ine.2sg" for word in words], noise=0)
    assert set(table["category"]) == {"correct"}


@pytest.mark.parametrize(
    ("target", "options", "history"),
    [
        ("pöytä:ine.pl", {"competitor": "talo", "noise": 0.011}, 200_000),
        (
            "pöytä:ine.pl",
            {"lesions": ["syllables:scale_weights:0.98"]},
            200_000,
        ),  # so that noise alone picks syllables
        ("käsi:par.pl", {"prime": "talo", "soa": 4}, 2000),  # which is full after some 20 steps
        ("talo:gen.sg kala:ade.pl", {}, 200_000),
    ],
)
def test_noisy_nodes_that_sleep_change_nothing(monkeypatch, target, options, history):
    def results():
        runs = netrun.produce(
            "finnish", target, runs=70, seed=1, each_run=True, parameters={"limit": 150}, **options
        )
        return list(runs), list(
            netrun.trace("finnish", target, nodes=["stems.aamu", "stem2.lo"], seed=1, **options)
        )

    monkeypatch.setattr(layout, "_MOST_HISTORY", history)
    asleep = results()
    monkeypatch.setattr(binding, "_SMALL_POOL", 10**9)
    assert results() == asleep
    assert any(row["activation"] for row in asleep[1])


def slips(targets="linnu+ssa", **options):
    table = netrun.produce("lintu_metso", targets, **{"runs": 20_000, "seed": 5, **options})
    return [(row["output"], row["count"], row["first_run"]) for row in table if row["intended"] == "linnussa"]


def test_the_same_seed_gives_the_same_results():
    expected = slips(threads=1)
    assert slips(threads=2) == slips(threads=7) == expected
    assert slips("lintu:ine.sg") == slips(["metso+ssa+si", "linnu+ssa"]) == expected
    assert slips(seed=6) != expected


def test_any_run_can_be_replayed_alone():
    for output, _, run in slips():
        assert slips(runs=1, first_run=run) == [(output, 1, run)]


def test_memory_does_not_grow_with_runs():
    def peak(runs):
        tracemalloc.start()
        slips(runs=runs, threads=1)
        try:
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    slips()
    assert peak(400_000) < 1.2 * peak(40_000)


@pytest.mark.parametrize("parameters", [{"valves.weight": 0}, {"limit": 20}])
def test_a_run_that_stalls_ends_at_the_limit(parameters):
    table = netrun.produce(
        "lintu_metso", "linnu+ssa", runs=10, noise=0, parameters={"limit": 200, **parameters}
    )
    assert (table["category"], table["count"]) == (["stalled"], [10])
    assert table.summary["steps"] == parameters.get("limit", 200)
