import csv
import json
import re
from pathlib import Path

import pytest
from scipy.stats import binomtest

RUN = "netrun lintu_metso.net --target linnu+ssa"


def rows(text):
    return list(csv.DictReader(text.splitlines()))


def test_csv_has_counts_intervals_and_what_reproduces_them(command):
    text = command(f"{RUN} --runs 1000 --seed 7 --set decay=0.31 --format csv").stdout
    assert text.startswith("target,output,category,count,competitor,runs,")
    table = rows(text)
    assert sum(int(row["count"]) for row in table) == 1000
    assert (table[0]["seed"], table[0]["overrides"], table[0]["competitor"]) == ("7", "decay=0.31", "metso")
    interval = binomtest(int(table[1]["count"]), 1000).proportion_ci(method="wilson")
    assert (float(table[1]["rate_low"]), float(table[1]["rate_high"])) == pytest.approx(interval)


def test_json_has_the_mean_steps(command):
    assert json.loads(command(f"{RUN} --noise 0 --format json").stdout)["steps"] == 55


def test_a_drawn_seed_is_reported_and_tracing_changes_nothing(command):
    first = command(f"{RUN} --runs 500")
    seed = re.search(r"--seed (\d+)", first.stderr)[1]
    assert (
        command(f"{RUN} --runs 500 --seed {seed} --trace t.csv --nodes onset.l,stems").stdout == first.stdout
    )
    trace = rows(Path("t.csv").read_text())
    assert {row["node"] for row in trace} == {"phonemes.onset.l", "stems.lintu", "stems.metso"}
    assert [float(row["activation"]) for row in trace[:3]] == pytest.approx([0, 0.55, 0.45])


def test_a_refused_item_costs_the_others_nothing(command):
    Path("list.csv").write_text("Target;Competitor;set\ntalo:ine;tie;a\ntalo:ela;;b\ntalo:ine;;c\n")
    result = command("netrun harmony --targets list.csv --noise 0 --format csv")
    assert result.returncode == 1
    assert "list.csv:3" in result.stderr
    found = [(row["output"], row["category"], row["competitor"], row["set"]) for row in rows(result.stdout)]
    assert found == [
        ("talossa", "correct", "tie", "a"),
        ("", "refused", "", "b"),
        ("talossa", "correct", "none", "c"),
    ]


@pytest.mark.parametrize(
    ("options", "status", "message"),
    [
        ("--target linu+ssa", 1, "did you mean linnu+ssa"),
        ("--target lintu+ssa", 1, "linnu+ssa"),
        ("--target lintuu:ine", 1, "did you mean lintu"),
        ("--target lintu:ine.ine", 1, "more than one case"),
        ("--competitor mesto", 1, "did you mean metso"),
        ("--set syllable.jolt=1", 1, "did you mean syllables.jolt"),
        ("--set target=0.6 --competitor none", 1, "would change nothing"),
        ("--set decay=2", 2, "must be from 0 to 1"),
        ("--set decay", 2, "NAME=VALUE"),
        ("--set period=2.5", 2, "whole number"),
        ("--noise -1", 2, "at least 0"),
        ("--noise nan", 2, "must be a number"),
        ("--runs 0", 2, "runs must be from 1"),
        ("--runs 99999999999999999999", 2, "runs must be from 1"),
        ("--threads 0", 2, "threads must be from 1"),
        ("--seed -1", 2, "seed must be from 0"),
        ("--run 4", 2, "--seed"),
        ("--trace t.csv --nodes onsett", 1, "did you mean"),
        ("--trace nowhere/t.csv", 1, "no folder"),
    ],
)
def test_mistakes_get_a_clear_answer(command, options, status, message):
    start = RUN.partition(" --target")[0] if "--target" in options else RUN
    result = command(f"{start} {options}")
    assert (result.returncode, result.stdout) == (status, "")
    assert message in result.stderr


def test_an_ambiguous_target_is_refused_with_the_choices(command, build):
    build('import "harmony.net"\nstem talo2 = talo')
    assert "talo:ine.sg or talo2:ine.sg" in command("netrun model.net --target talo+ssa").stderr


def test_replicate_says_that_the_weights_were_fitted(command):
    text = " ".join(command("netrun replicate finnpro --runs 200 --seed 1").stdout.split())
    assert "fitted to this table" in text
    assert "255 Finnish phonological slips" in text
