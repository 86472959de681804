"""Training as users meet it: files, interruptions, and weights that no longer fit."""

import csv
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

import netc
import netrun
from netrun.learning.schedule import Schedule


def edit(name, old, new):
    text = Path(name).read_text(encoding="utf-8")
    assert old in text
    Path(name).write_text(text.replace(old, new), encoding="utf-8")


def assert_same_weights(a, b):
    assert a.weights.curve == b.weights.curve
    for name, block in a.weights.blocks.items():
        np.testing.assert_array_equal(block, b.weights.blocks[name])


@pytest.fixture
def trained(german, command):
    german()
    assert "training     11       11" in command("netrun train model.net --seed 1").stdout


def test_a_users_table_trains_and_reads(trained, command):
    assert netrun.name("model.net", ["Käse", "KAMEL", "tal"])["pronunciation"] == [
        "k ˈɛː z ə",
        "k a m ˈeː l",
        "t ˈaː l",
    ]
    curve = list(csv.DictReader(Path("model.curve.csv").read_text().splitlines()))
    assert float(curve[-1]["loss"]) < float(curve[0]["loss"]) / 50
    assert not Path("model.checkpoint").exists()


def test_a_weights_file_runs_without_its_source(trained):
    Path("model.net").unlink()
    assert netrun.name("model.weights", "Ast")["pronunciation"] == ["ˈa s t"]


def test_weights_are_replaced_only_with_force(trained, command):
    before = Path("model.weights").read_bytes()
    assert "--force" in command("netrun train model.net").stderr
    assert command("netc compile model.net -o model.weights").returncode == 1
    assert command("netrun train model.net -o german.tsv --force").returncode == 1
    assert Path("model.weights").read_bytes() == before
    assert command("netrun train model.net --force --updates 5").returncode == 0
    assert command("netrun name model.net Ast").returncode == 0


@pytest.mark.parametrize(
    ("file", "old", "new", "what"),
    [
        ("model.net", "30 tanh", "31 tanh", "its layers changed"),
        ("model.net", "from decoder", "from decoder, plan", "wiring"),
        ("model.net", "stress, end", "end", "its codings and corpus changed"),  # its stress no longer counts
        ("model.net", "rate = 0.02", "rate = 0.03", "its recipe changed"),
        ("german.tsv", "ˈmast", "ˈmaːst", "its corpus changed"),
    ],
)
def test_weights_that_do_not_match_are_refused(trained, command, file, old, new, what):
    edit(file, old, new)
    result = command("netrun name model.net Ast")
    assert (result.returncode, result.stdout) == (1, "")
    assert what in result.stderr


def test_comments_and_layout_do_not_invalidate_weights(trained, command):
    edit(
        "model.net",
        "layer plan = 30 tanh",
        "parameter wide = 60 / 2  # a comment\n\nlayer plan = wide   tanh",
    )
    assert command("netrun name model.net Ast").returncode == 0


def test_an_untrained_network_is_refused(german, command):
    german()
    assert "has not been trained" in command("netrun name model.net Ast").stderr


def test_resuming_after_ctrl_c_gives_the_unbroken_weights(german):
    network = german(more="train late { updates = 100, optimiser = momentum, rate = 0.001 }")

    def interrupt(done, total, status):
        if done in (150, 450):
            raise KeyboardInterrupt

    for resume in (False, True):
        with pytest.raises(KeyboardInterrupt):
            netrun.train(network, seed=3, threads=2, resume=resume, progress=interrupt)
    with pytest.raises(netc.NetcError, match="--resume"):
        netrun.train(network)
    assert_same_weights(
        netrun.train(network, resume=True), netrun.train(network, seed=3, threads=2, save=False)
    )


def test_resuming_after_a_kill(german):
    network = german()
    unbroken = netrun.train(network, seed=3, updates=6000, threads=1, save=False)
    script = (
        "from netrun.learning import training as t; t.CHECKPOINT_SECONDS = 0\n"
        "t.train('model.net', seed=3, updates=6000, threads=1)"
    )
    with subprocess.Popen([sys.executable, "-c", script]) as child:
        while not Path("model.checkpoint").exists() and child.poll() is None:
            time.sleep(0.01)
        child.send_signal(signal.SIGKILL)
    assert_same_weights(netrun.train(network, resume=True), unbroken)


def test_divergence_stops_and_keeps_the_last_good_weights(german, command):
    german(more="train wild { updates = 100, optimiser = sgd, rate = 1e9 }")
    result = command("netrun train model.net --seed 1")
    assert result.returncode == 1
    assert "diverged" in result.stderr
    assert not Path("model.weights").exists()
    assert netrun.name("model.checkpoint", "Ast")["pronunciation"] == ["ˈa s t"]


def test_the_rate_follows_the_phases(german):
    network = german(
        more="train late { updates = 101, rate = 1, final_rate = 0.5, schedule = cosine, warmup = 0.1 }"
    )
    schedule = Schedule(network.phases, network.values(), None)
    rates = [schedule.at(number)[2] for number in (0, 399, 400, 450, 500)]
    assert rates == pytest.approx([0.02, 0, 1 / 10.1, 0.75, 0.5])


def test_a_bad_word_costs_the_others_nothing(trained, command):
    Path("list.txt").write_text("Tal\nHund\nTalmt\n", encoding="utf-8")
    result = command(
        "netrun name model.net --words list.txt --format csv --layer plan --activations plan.csv"
    )
    assert result.returncode == 1
    assert "list.txt:2: 'Hund' has 'H'" in result.stderr
    assert result.stdout.startswith("word,pronunciation,latency,")
    good, bad, new = csv.DictReader(result.stdout.splitlines())
    assert (good["pronunciation"], bad["pronunciation"]) == ("t ˈaː l", "")
    assert new["pronunciation"]
    assert "l+m" in new["note"]
    plans = list(csv.DictReader(Path("plan.csv").read_text().splitlines()))
    assert [row["word"] for row in plans] == ["Tal", "Talmt"]
    assert -1 < float(plans[0]["plan_30"]) < 1


def test_a_word_reads_the_same_alone_and_in_a_long_list(trained):
    words = ["Kamel", "Ast", "Salatmasse", "Kasse"] * 400
    alone = [netrun.name("model.net", word, threads=1).rows[0] for word in words[:4]]
    assert netrun.name("model.net", words, threads=3).rows == alone * 400


def test_the_papers_latency_measure(trained):
    steps = netrun.activations("model.net", "Salatmasse", "phonemes")
    outputs = np.array([list(row.values())[3:] for row in steps])
    expected = sum(1 - step[step > 0.05].mean() for step in outputs)
    assert netrun.name("model.net", "Salatmasse")["latency"] == pytest.approx([expected])


def test_feedback_and_attention_learn_to_read(german):
    network = german(
        """input letters = symbols(spelling)
        layer encoder = lstm(24) reversed from letters
        layer decoder = lstm(24) from last encoder, previous said
        layer focus = attention(encoder) from decoder
        output said = symbols(pronunciation) with softmax, stress, end from decoder, focus
        train { updates = 300, batch = 16, optimiser = adamw, rate = 0.02, final_rate = 0 }"""
    )
    assert netrun.accuracy(netrun.train(network, seed=1, save=False))["accuracy"][0] == 1


def test_the_elman_network_learns_spelling_patterns():
    network = netrun.train("elman.net", seed=1, updates=300, save=False)
    quick, walking = (said.split() for said in netrun.name(network, ["quick", "walking"])["pronunciation"])
    assert (len(quick), quick[0], walking[-2:]) == (5, "u", ["g", "#"])
