"""The localist kernel against its equations, and the promises about randomness."""

import itertools
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from attrs import evolve
from netc.ir.trials import Trials

import netc
import netrun
from localist_reference import Run
from netrun.tasks.items import Request
from netrun.tasks.job import Job
from netrun.tasks.tracing import Replay

GOOD = Path(__file__).parents[1] / "programs" / "good"


def agrees_with_the_equations(network, target, competitor=None, run=1, **parameters):
    job = Job(netc.load(network), [Request(target)], competitor)
    replay = Replay.of(job, job.values(parameters), 3, run, ())
    expected = Run(
        evolve(job.network, circuit=replay.circuit, trials=Trials()),
        job.values(parameters),
        replay.trial,
        replay.run,
    )
    options = {"competitor": competitor, "seed": 3, "parameters": parameters}
    traced = np.reshape(
        netrun.trace(job.network, target, run=run, **options)["activation"], np.shape(expected.history)
    )
    np.testing.assert_allclose(traced, expected.history, atol=2e-3, rtol=1e-3)
    said = "".join(replay.circuit.names[node] for node in expected.said)
    assert netrun.produce(job.network, target, first_run=run, **options)["output"] == [said]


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
    agrees_with_the_equations(network, target, competitor, run)


def test_resting_levels_and_a_negative_floor():
    agrees_with_the_equations(
        "lintu_mikro", "mikro+ssa", **{"phonemes.floor": -0.2, "morphemes.rest": 0.02, "delay": 3}
    )


@pytest.fixture
def crowd(build):
    syllables = ["".join(pair) for pair in itertools.product("ptkslmnrvh", "aeiouyäö")]
    words = [a + b for a, b in itertools.product(syllables, syllables[::5])]
    return build('import "harmony.net"\n' + "".join(f"stem x{word} = {word}\n" for word in words)), words


def test_skipping_resting_nodes_changes_nothing(crowd):
    network, words = crowd
    agrees_with_the_equations(network, f"x{words[700]}:ine", f"x{words[3]}", noise=0)
    table = netrun.produce(network, [f"x{word}:ine.2sg" for word in words], noise=0)
    assert set(table["category"]) == {"correct"}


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
