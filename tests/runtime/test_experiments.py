"""Sweeps, lesions and fits, and the two models that came with them."""

import csv
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

import netc
import netrun
from netrun.engine.lesions import METHODS

SWEEP = {
    "vary": {"noise": [0, 0.01, 0.02], "seed": [1, 2]},
    "target": ["linnu+ssa", "metso+ssa"],
    "runs": 500,
}


def right(table):
    return sum(row["count"] for row in table if row["category"] == "correct") / sum(table["count"])


def test_a_point_of_a_sweep_equals_the_single_command(command):
    text = command(
        "netrun sweep lintu_metso --target linnu+ssa --vary noise=0:0.02:3 --seed 4 --format csv --plot p.svg"
    ).stdout
    assert text.startswith("noise,target,output,category,count,competitor,runs,")
    swept = [
        (row["output"], int(row["count"]))
        for row in csv.DictReader(text.splitlines())
        if row["noise"] == "0.02"
    ]
    alone = netrun.produce("lintu_metso", "linnu+ssa", noise=0.02, runs=1000, seed=4)
    assert swept == list(zip(alone["output"], alone["count"], strict=True))
    assert "<svg" in Path("p.svg").read_text()


def test_two_varied_numbers_give_a_heat_map(command):
    result = command(
        "netrun sweep dell --vary s=0.01:0.04:2 --vary p=0.01,0.04 --runs 200 --seed 1 --plot map.png"
    )
    assert len(result.stdout.splitlines()) == 6
    assert Path("map.png").read_bytes().startswith(b"\x89PNG")


def test_an_interrupted_sweep_keeps_what_it_had():
    def interrupt(done, total, status):
        if done == 4:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        netrun.sweep("lintu_metso", **SWEEP, progress=interrupt)
    (journal,) = Path().glob(".netc-sweep-*")
    with open(journal, "a") as file:
        file.write('["5", [{"cut sh')
    seen = []
    resumed = netrun.sweep("lintu_metso", **SWEEP, progress=lambda done, *_: seen.append(done))
    assert seen == [5, 6]
    assert resumed.to_csv() == netrun.sweep("lintu_metso", **SWEEP).to_csv()
    assert not journal.exists()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--vary nosie=0:1:3", "did you mean noise"),
        ("--vary noise=0:1", "START:STOP:COUNT"),
        ("--vary decay=0:2:3", "from 0 to 1"),
        ("--vary s=0:1:2000 --vary p=0:1:2000", "1,000,000 points"),
        ("--vary severity=0:1:3", "needs a lesion"),
        ("--vary s=0:1:2 --lesion wrods:remove_links:0.1", "did you mean words"),
        ("--vary s=0:1:2 --lesion words:remove:0.1", "remove_"),
        ("--vary s=0:1:2 --plot p.txt", ".png"),
    ],
)
def test_a_wrong_sweep_is_refused(command, options, message):
    result = command(f"netrun sweep dell {options}")
    assert result.returncode
    assert message in result.stderr


def test_a_cluster_gives_the_same_table_though_a_worker_is_killed(tmp_path):
    distributed = pytest.importorskip("distributed")
    job = {**SWEEP, "vary": {"noise": np.linspace(0, 0.03, 24)}, "runs": 30_000, "seed": 1}
    with distributed.LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address=None) as cluster:
        address = cluster.scheduler_address
        start = [
            sys.executable,
            "-m",
            "distributed.cli.dask_worker",
            address,
            "--nthreads=1",
            "--no-nanny",
            "--no-dashboard",
        ]
        workers = [
            subprocess.Popen([*start, "--host=127.0.0.1"], stderr=subprocess.DEVNULL) for _ in range(2)
        ]
        try:
            deadline = time.monotonic() + 60
            while len(cluster.scheduler.workers) < 2 and time.monotonic() < deadline:
                time.sleep(0.1)
            remote = netrun.sweep(
                "lintu_metso",
                **job,
                scheduler=address,
                progress=lambda done, *_: done == 6 and workers[0].kill(),
            )
            assert workers[0].poll() is not None
        finally:
            for worker in workers:
                worker.kill()
    assert remote.to_csv() == netrun.sweep("lintu_metso", **job).to_csv()


def test_without_dask_the_message_names_the_extra(command, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert "[cluster]" in command("netrun sweep dell --vary s=0:1:2 --scheduler tcp://127.0.0.1:1").stderr


@pytest.mark.parametrize("method", METHODS)
def test_lesions_of_a_localist_network(method):
    def lesioned(severity, seed=1):
        return netrun.produce("dell", runs=2000, seed=seed, lesions=[f"words:{method}:{severity}"])

    assert lesioned(0).rows == netrun.produce("dell", runs=2000, seed=1).rows
    assert lesioned(0.8).rows == lesioned(0.8).rows
    assert np.mean([right(lesioned(0.9, seed)) for seed in range(8)]) < right(lesioned(0)) - 0.05


@pytest.mark.parametrize("method", METHODS)
def test_a_lesioned_reading_model_degrades_with_severity(method):
    corpus = netc.load("monosyllabic").corpus
    Path("words.txt").write_text("\n".join(corpus.words[row] for row in corpus.rows()[1::20]))
    table = netrun.sweep(
        "monosyllabic",
        {"severity": [0, 1, 2] if method == "weight_noise" else [0, 0.4, 0.9]},
        lesions=[f"decoder:{method}"],
        words=["words.txt"],
        seed=1,
    )
    intact, mild, severe = table["rate"]
    assert intact > 0.99
    assert intact > mild > severe


def test_a_sweep_of_the_recipe_trains_at_each_point(german):
    table = netrun.sweep(german(), {"train.rate": [0, 0.02]}, seed=1)
    assert [row["rate"] for row in table if row["set"] == "training"] == [0, 1]
    assert not list(Path().glob("*.weights"))


def test_dell_matches_the_published_predictions():
    assert max(netrun.replicate("dell", runs=30_000, seed=1)["rmsd"]) < 0.015


def test_versions_get_their_share_and_can_be_replayed():
    options = {"seed": 1, "parameters": {"s": 0.001}}
    table = netrun.produce("dell", runs=20_000, **options)
    counts = dict(zip(table["output"], table["count"], strict=True))
    assert counts["ræt"] / counts["mæt"] == pytest.approx(20 / 80, abs=0.06)
    for row in table:
        assert netrun.produce("dell", first_run=row["first_run"], **options)["output"] == [row["output"]]


def test_parameters_are_recovered_from_simulated_patients(command):
    truths, lines = [(0.008, 0.03), (0.025, 0.012), (0.015, 0.02)], []
    for s, p in truths:
        table = netrun.by_category(netrun.produce("dell", runs=5000, seed=9, parameters={"s": s, "p": p}))
        counts = dict(zip(table["category"], table["count"], strict=True))
        lines.append(
            ";".join(
                map(
                    str, ["x", *(counts[name] for name in reversed(table.summary["categories"][:6])), 1250, s]
                )
            )
        )
    header = "Who;Nonword errors;UNRELATED;Mixed.error;formal;semantic;Correct;No response;s"
    Path("people.csv").write_text("\n".join([header, *lines, "empty;0;0;0;0;0;0;9;"]))
    result = command("netrun fit dell.net people.csv --seed 1 --runs 4000 --format csv --plot fit.png")
    assert result.stdout.startswith("Who,s,p,rmsd,")
    assert "Mixed.error -> mixed" in result.stderr
    *rows, empty = csv.DictReader(result.stdout.splitlines())
    assert (result.returncode, empty["problem"]) == (1, "it has no naming responses")
    for row, (s, p) in zip(rows, truths, strict=True):
        assert (float(row["s"]), float(row["p"])) == pytest.approx((s, p), abs=0.0015)
        assert float(row["s_low"]) <= float(row["s"]) <= float(row["s_high"]) < float(row["s_low"]) + 0.005
        assert (float(row["non_naming_share"]), float(row["input_s"]), row["flags"]) == (0.2, s, "")


def test_poor_fits_and_unconstrained_parameters_are_flagged():
    Path("odd.csv").write_text(
        "id,correct,semantic,formal,mixed,unrelated,nonword\nodd,.3,.7,0,0,0,0\nperfect,1,0,0,0,0,0\n"
    )
    odd, perfect = netrun.fit("dell", "odd.csv", seed=1, runs=1000)
    assert "poor fit" in odd["flags"]
    assert "unconstrained" in perfect["flags"]
    assert "s_low" not in odd


def test_a_misspelt_category_is_not_dropped_silently():
    Path("t.csv").write_text("id,correct,semantik,formal\na,1,2,3\n")
    with pytest.raises(netc.NetcError, match="semantik"):
        netrun.fit("dell", "t.csv")


def test_finnpros_slip_kinds_can_be_fitted():
    Path("t.csv").write_text(
        "target,correct,word-initial consonant,other\nlinnu+ssa,870,114,16\nmetso+ssa,870,114,16\n"
    )
    table = netrun.fit(
        "lintu_metso",
        "t.csv",
        free={"noise": (0, 0.05)},
        joint=True,
        criterion="likelihood",
        seed=1,
        runs=2000,
    )
    assert table["noise"] == pytest.approx([0.01, 0.01], abs=0.001)


def test_the_word_superiority_effect():
    network = netc.load("interactive_activation")

    def last_letter(string):
        return netrun.trace(network, string, nodes=[f"letters4.{string[-1]}"])["activation"][15]

    for word, string in (("work", "qxzk"), ("read", "xjqd"), ("time", "zqxe")):
        assert last_letter(word) > max(last_letter(string), last_letter(f"___{word[-1]}")) + 0.1
    frequent, rare, nonword = netrun.produce(network, ["work", "wick", "qxzk"])
    assert (frequent["output"], rare["output"], nonword["category"]) == ("work", "wick", "nonword")
    assert frequent["steps"] < rare["steps"]
