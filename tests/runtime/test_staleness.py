"""Kept weights and journals are used only for what they were made for."""

import resource
import subprocess
from pathlib import Path

import pytest

import netc
import netrun

REWIRED = """
import "base.net"
part reader = "reader.net"
layer x = 30 tanh from last reader.encoder
layer y = 30 logistic from last reader.encoder
layer speller = srn(9, tanh) from x, y
output copy = symbols(spelling) with end from speller
train { updates = 5, batch = 4, rate = 0.001 }
replace reader.plan with """


def test_participants_that_were_trained_with_other_settings_are_refused(german):
    network = german()
    netrun.train_participants(network, 1, updates=3, parameters={"train.rate": 1e-5})
    with pytest.raises(netc.NetcError, match=r"was trained with train\.rate=1e-05"):
        netrun.train_participants(network, 2, updates=3)
    with pytest.raises(netc.NetcError, match=r"train\.rate=1e-05; give the same --set"):
        netrun.train_participants(network, 2, updates=3, parameters={"train.rate": 0.1})
    assert len(netrun.train_participants(network, 2, updates=3, parameters={"train.rate": 1e-5})) == 2


def test_a_participant_must_have_its_own_seed(german):
    netrun.train(german(), "model.seed1.weights", seed=2, updates=3)
    with pytest.raises(netc.NetcError, match="from seed 1"):
        netrun.train_participants("model.net", 1, updates=3)


def test_weights_are_stale_when_a_replacement_changes(german, build):
    german()
    Path("model.net").rename("reader.net")
    Path("base.net").write_text(
        Path("reader.net").read_text(encoding="utf-8").partition("input")[0], encoding="utf-8"
    )
    netrun.train(build(REWIRED + "x", "whole.net"), seed=1, updates=5)
    assert len(netrun.name("whole.net", "Tal")) == 1
    with pytest.raises(netc.NetcError, match="its wiring changed"):
        netrun.name(build(REWIRED + "y", "whole.net"), "Tal")


def test_training_from_a_weights_file_goes_on_from_it(german, command):
    netrun.train(german(), seed=1)
    assert (
        "training     11       11"
        in command("netrun train model.weights -o more.weights --updates 2 --set train.rate=1e-6").stdout
    )
    assert (
        netc.load("more.weights").weights.started_from
        == netrun.name("model.net", "Tal").provenance["weights_hash"]
    )


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_a_model_without_a_bias_learns(build, seed):
    corpus = netc.load("monosyllabic").corpus
    rows = corpus.rows()[::230]
    lines = [f"{corpus.words[row]},{corpus.columns['pronunciation'][row]}\n" for row in rows]
    Path("few.csv").write_text("spelling,pronunciation\n" + "".join(lines))
    network = build(
        """import "english/symbols.net"
        corpus "few.csv"
        input letters = vc_clusters(spelling) with open_bigrams
        layer encoder = srn(30, tanh) from letters
        layer plan = 40 tanh from last encoder
        layer decoder = srn(30, tanh) from plan
        output phonemes = vc_clusters(pronunciation) with open_bigrams, end from decoder
        train { updates = 500, batch = 32, optimiser = adamw, rate = 0.01, final_rate = 0 }"""
    )
    assert netrun.accuracy(netrun.train(network, seed=seed, save=False))["accuracy"] == [1]


def test_a_layers_name_has_no_bearing_on_its_decay(german):
    layers = """input a = symbols(spelling)
        layer {0} = srn(5, tanh) from a
        output b = symbols(spelling) with ahead, end from {0} within 1
        train {{ updates = 20, batch = 1, rate = 1e-6, weight_decay = 5e5 }}"""
    for name in ("hidden", "nobias"):
        blocks = netrun.train(german(layers.format(name)), seed=1, save=False).weights.blocks
        assert abs(blocks[f"{name}->b"]).max() < 1e-4 < abs(blocks["bias->b"]).min()


def interrupted_sweep(**options):
    def interrupt(done, total, status):
        if done == 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        netrun.sweep("dell", {"s": [0.01, 0.02, 0.03]}, seed=1, progress=interrupt, **options)
    return next(Path().glob(".netc-sweep-*"))


def points_run(**options):
    seen = []
    netrun.sweep("dell", {"s": [0.01, 0.02, 0.03]}, seed=1, progress=lambda *_: seen.append(1), **options)
    return len(seen)


def test_a_journal_is_for_one_job_on_one_machine(monkeypatch):
    interrupted_sweep(parameters={"p": 0.02})
    assert points_run(parameters={"p": 0.02 + 1e-15}) == 3
    with monkeypatch.context() as patch:
        patch.setattr("netrun.experiments.sweep.machine_digest", lambda: "another CPU")
        assert points_run(parameters={"p": 0.02}) == 3
    assert points_run(parameters={"p": 0.02}) == 1


def test_a_damaged_point_of_a_journal_is_run_again():
    journal = interrupted_sweep()
    journal.write_text(journal.read_text().replace('"count": ', '"count": 1', 1))
    assert points_run() == 2


def test_a_sweep_resumes_in_little_memory():
    interrupted_sweep()
    result = subprocess.run(
        ["netrun", "sweep", "dell", "--vary", "s=0.01,0.02,0.03", "--seed", "1"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (6 * 10**9, 6 * 10**9)),
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0
    assert "resuming: 2 of 3" in result.stderr


def test_line_ends_do_not_change_a_sources_hash():
    hashes = set()
    for ending in ("\n", "\r\n"):
        Path("m.net").write_text('import "dell.net"\nparameter s = 0.03\n', newline=ending)
        hashes.add(netc.load("m.net").source_hash)
    assert len(hashes) == 1
