"""Files of format 1 keep opening, and seeded results stay the same. The files in `stored/` are never written again."""

import shutil
from pathlib import Path

import pytest

import netrun

STORED = Path(__file__).parent / "stored"


def test_a_compiled_network():
    table = netrun.produce(STORED / "harmony.netc", "kylä:ine.2sg", competitor="talo", runs=1000, seed=1)
    assert table["output"][:2] == ["kylässäsi", "tylässäsi"]
    assert table["count"][:2] == pytest.approx([COUNTS], abs=2)  # another CPU may round a rare run otherwise


def test_a_trained_network():
    table = netrun.name(STORED / "lesen.weights", ["Käse", "Tal"])
    assert table["pronunciation"] == ["k ˈɛː z ə", "t ˈaː l"]
    assert table["latency"] == pytest.approx([LATENCIES], rel=1e-3)


def test_a_checkpoint_resumes_to_the_stored_weights():
    shutil.copy(STORED / "lesen.checkpoint", ".")
    resumed = netrun.train("lesen.checkpoint", resume=True)
    assert netrun.name(resumed, "Käse")["latency"] == pytest.approx(netrun.name(STORED / "lesen.weights", "Käse")["latency"], rel=0.05)


def test_a_seeded_batch():
    table = netrun.produce("lintu_metso", "linnu+ssa", runs=10_000, seed=7)
    assert table["count"][:3] == pytest.approx([BATCH], abs=3)
    assert table["first_run"][:3] == [FIRSTS]
