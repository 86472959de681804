"""Files of format 1 keep opening, and seeded results stay the same. The files in `stored/` are never written again."""

import shutil

import pytest

import netrun
from stored_files import STORED, stored_network


def test_a_compiled_network():
    network = stored_network("harmony.netc")
    table = netrun.produce(network, "kylä:ine.2sg", competitor="talo", runs=1000, seed=1)
    assert table["output"][:2] == ["kylässäsi", "tylässäsi"]
    assert table["count"][:2] == pytest.approx(
        [859, 120], abs=2
    )  # another CPU may round a rare run otherwise


def test_a_trained_network():
    table = netrun.name(STORED / "lesen.weights", ["Käse", "Tal"])
    assert table["pronunciation"] == ["k ˈɛː z ə", "t ˈaː l"]
    assert max(table["latency"]) < 1e-5  # the network was trained until it had no doubt


def test_a_checkpoint_resumes_to_the_stored_weights():
    shutil.copy(STORED / "lesen.checkpoint", ".")
    resumed = netrun.train("lesen.checkpoint", resume=True)
    assert netrun.name(resumed, ["Käse", "Tal"])["pronunciation"] == ["k ˈɛː z ə", "t ˈaː l"]


def test_a_seeded_batch():
    table = netrun.produce("lintu_metso", "linnu+ssa", runs=10_000, seed=7)
    assert table["count"][:3] == pytest.approx([8678, 1157, 63], abs=3)
    assert table["first_run"][:3] == [1, 4, 90]
