"""Fits as users make them: of several tasks, latencies and lesions, and in comparison and recovery."""

import csv
import math
from pathlib import Path

import pytest
from scipy.stats import multinomial, norm

import netc
import netrun

CATEGORIES = ["correct", "semantic", "formal", "mixed", "unrelated", "nonword"]
HEADER = ",".join(CATEGORIES)
P = {"p": (0.002, 0.04)}


def counts(target="", network="dell", runs=175, lesions=(), **parameters):
    table = netrun.produce(network, target, runs=runs, seed=5, parameters=parameters, lesions=lesions)
    return ",".join(str(sum(row["count"] for row in table if row["category"] == name)) for name in CATEGORIES)


def written(*lines):
    Path("t.csv").write_text("\n".join(lines), encoding="utf-8")
    return "t.csv"


def test_repetition_needs_no_meaning_and_gains_from_the_nonlexical_route():
    def right(target, **parameters):
        return int(counts(target, runs=4000, **parameters).split(",")[0]) / 4000

    assert right("repetition", s=0.001) > 0.95 > 0.5 > right("", s=0.001)
    assert right("repetition", p=0.012) + 0.2 < right("repetition", p=0.012, nl=0.02)
    assert counts(p=0.012, nl=0.05) == counts(p=0.012)


def test_a_weight_decay_patient_fits_alike_with_any_seed_and_in_any_company():
    patient = "A,52,17,22,5,12,67"

    def last_row(*rows, seed):
        table = written(f"patient,{HEADER}", *rows)
        return list(netrun.fit("weight_decay", table, criterion="likelihood", seed=seed, runs=2000))[-1]

    first, second = last_row(patient, seed=1), last_row(patient, seed=2)
    assert first["log_likelihood"] == pytest.approx(second["log_likelihood"], abs=0.5)
    assert 0 < first["log_likelihood_noise"] < 0.1
    assert last_row("B,160,8,2,3,0,2", patient, seed=1) == first


def test_a_bound_is_told_from_a_lack_of_constraint():
    table = written(
        f"id,{HEADER}", f"severe,{counts(p=0.003)}", f"mid,{counts(p=0.015)}", f"mild,{counts(p=0.06)}"
    )
    found = netrun.fit("dell", table, free={"p": (0.003, 0.06)}, seed=1, runs=2000)
    assert found["flags"] == ["p at its bound", "", "p unconstrained"]


@pytest.fixture
def tasks():
    """A has one deficit, and B's repetition is better than B's naming allows."""
    return written(
        f"who,Task,{HEADER},type",
        f"A,naming,{counts(p=0.012)},one",
        f"B,Naming,{counts(p=0.012)},two",
        f"A,repetition,{counts('repetition', p=0.012)},one",
        f"B,Repetition,{counts('repetition', p=0.022)},two",
    )


def test_tasks_share_a_value_or_have_their_own(tasks):
    shared = netrun.fit("dell", tasks, by="WHO", free=P, seed=1, runs=1000)
    assert shared["p"][0] == shared["p"][2] == pytest.approx(0.012, abs=0.002)
    assert ["poor fit" in flags for flags in shared["flags"]] == [False, True, False, True]
    assert shared["aic"][0] == pytest.approx(2 - 2 * sum(shared["log_likelihood"][::2]))
    own = netrun.fit("dell", tasks, by="who", separate="p", free=P, seed=1, runs=1000)
    for row, truth in zip(own, (0.012, 0.012, 0.012, 0.022), strict=True):
        assert row["p_low"] - 0.001 < truth < row["p_high"] + 0.001 < row["p_low"] + 0.01
    assert own["bic"][0] == pytest.approx(2 * math.log(350) - 2 * sum(own["log_likelihood"][::2]))


def test_a_comparison_finds_who_has_two_deficits(tasks, command):
    line = (
        f"netrun fit dell {tasks} --by who --free p=0.002:0.04 --separate p --or-shared --runs 1000 --seed 1"
    )
    assert "dell with separate p" in command(f"{line} -o c.csv --plot c.svg").stdout
    rows = list(csv.DictReader(Path("c.csv").read_text().splitlines()))
    assert [(row["who"], row["type"]) for row in rows] == [("A", "one")] * 2 + [("B", "two")] * 2
    assert float(rows[0]["bic_weight"]) > 0.5
    assert (rows[3]["best"], float(rows[3]["aic_weight"])) == ("TRUE", pytest.approx(1))
    assert float(rows[3]["p_repetition"]) > float(rows[3]["p_naming_high"])
    shared, separate = (float(row["aic"]) for row in rows[:2])
    assert float(rows[0]["aic_weight"]) == pytest.approx(1 / (1 + math.exp((shared - separate) / 2)))
    assert float(rows[0]["total_aic"]) == pytest.approx(shared + float(rows[2]["aic"]))


@pytest.fixture
def rivals():
    for name, weight in (("semantic", "s"), ("phonological", "p")):
        text = 'import "dell.net"\nparameter x = 0.04\nparameter one = 0.04\nparameter s = one\nparameter p = one\n'
        Path(f"{name}.net").write_text(
            text.replace(f"{weight} = one", f"{weight} = x") + "free x from 0.002 to 0.04"
        )
    return ["semantic.net", "phonological.net"]


def test_networks_are_compared_and_a_bad_row_keeps_its_place(rivals, command):
    table = written(f"id,{HEADER}", f"S,{counts(s=0.01)}", "none,0,0,0,0,0,0", f"P,{counts(p=0.01)}")
    found = netrun.fit(rivals, table, seed=1, runs=500)
    assert [(row["id"], row["model"]) for row in found if row.get("best")] == [
        ("S", "semantic"),
        ("P", "phonological"),
    ]
    assert "no naming responses" in found["problem"][2]
    assert len(set(found["source_hash"])) == 3
    result = command(f"netrun fit {' '.join(rivals)} {table} --runs 200")
    assert (result.returncode, "1 of 2" in result.stdout) == (1, True)


def test_recovery_gives_bias_correlation_coverage_and_confusions(rivals, command):
    options = {"patients": 15, "accuracy": (0.2, 0.9), "seed": 1, "runs": 500}
    summary = netrun.recover(rivals, **options)
    each = netrun.recover(rivals, each_patient=True, **options).to_pandas()
    for row in summary:
        own = each[each.model == row["model"]]
        assert row["bias"] == pytest.approx((own.estimate - own.truth).mean())
        assert row["coverage"] == own.truth.between(own.estimate_low, own.estimate_high).mean() > 0.75
        assert row["correlation"] > 0.9
        assert row[f"chose_{row['model']}"] == row["distinct"] == row["best_is_true_if_distinct"] == 1
    assert "made by" in command(f"netrun recover {' '.join(rivals)} --patients 3 --runs 100").stdout


def test_the_severity_of_a_lesion_is_fitted():
    table = written(f"id,{HEADER}", f"A,{counts(runs=2000, lesions=['words:scale_weights:0.6'])}")
    (row,) = netrun.fit(
        "dell", table, lesions=["words:scale_weights"], free={"severity": (0, 1)}, seed=1, runs=2000
    )
    assert row["severity"] == pytest.approx(0.6, abs=0.04)


def test_a_latency_pins_down_what_the_categories_cannot():
    right = next(
        row for row in netrun.produce("picture_word", "dog", runs=100, seed=5, parameters={"picture": 0.35})
    )
    assert right["count"] > 90
    table = written(
        "target,correct,other,rt,rt sd", f"dog,{right['count']},{100 - right['count']},{right['latency']},2"
    )
    columns = {"rt": "latency", "rt sd": "latency_sd"}
    (row,) = netrun.fit(
        "picture_word",
        table,
        free={"picture": (0.2, 0.8)},
        columns=columns,
        numbers="counts",
        seed=1,
        runs=500,
    )
    assert 0.3 < row["picture_low"] < 0.35 < row["picture_high"] < 0.4
    shares = [max(row[f"predicted_{name}"], 5e-4) for name in ("correct", "other")]
    expected = multinomial.logpmf([right["count"], 100 - right["count"]], 100, [shares[0], 1 - shares[0]])
    expected += norm.logpdf(right["latency"], row["predicted_latency"], 2 / math.sqrt(right["count"]))
    assert row["log_likelihood"] == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        (["A,rep,5,1"], {}, r"t.csv:2: .*task.*'rep'"),
        (["A,naming,5,1", ",repetition,5,1"], {"by": "id"}, "t.csv:3: the column 'id' is empty"),
        (["A,naming,5,1", "a,repetition,5,1"], {"by": "id"}, "differ only in letter case"),
        (["A,naming,5,1"], {"by": "patient"}, "no column of the table called 'patient'"),
        (["A,naming,5,1"], {"by": "id", "joint": True}, "either --by or --joint"),
        (["A,naming,5,1"], {"separate": ["p"]}, "give --by"),
        (["A,naming,5,1"], {"by": "id", "separate": ["p"]}, "no patient has rows of two tasks"),
        (["A,naming,5,1"], {"by": "id", "separate": ["q"]}, "free parameter.*'q'"),
        (["A,naming,5,1"], {"or_shared": True}, "goes with --separate"),
        (["A,naming,5,1"], {"lesions": ["words:remove_links"]}, "leave it out and free it"),
        (["A,naming,5,1"], {"columns": {"nonword": "latency"}}, "one of SDs"),
        (["A,naming,.8,.2"], {"network": ["dell", "weight_decay"]}, "a comparison needs counts"),
        (
            ["A,naming,5,1"],
            {"network": ["dell", "weight_decay"], "criterion": "rmsd"},
            "needs the likelihood",
        ),
        (["A,naming,5,1"], {"network": ["dell", "dell"]}, "two of the networks are called dell"),
        (["A,naming,5,1"], {"network": ["dell", "picture_word"]}, "cannot be compared"),
    ],
)
def test_what_is_unclear_is_refused(rows, options, message):
    with pytest.raises(netc.NetcError, match=message):
        netrun.fit(
            table=written("id,task,correct,nonword", *rows), **{"network": "dell", "seed": 1} | options
        )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"draw": {"s": (0, 0.2)}}, "within its range"),
        ({"draw": {"w": (0, 0.2)}}, "'w'"),
        ({"accuracy": (20, 90)}, "within 0 and 1"),
        (
            {"draw": {"p": (0.001, 0.002), "s": (0.001, 0.002)}, "accuracy": (0.9, 1), "trials": 5},
            "gave no accuracy",
        ),
        ({"separate": ["p"]}, "needs two tasks"),
    ],
)
def test_a_recovery_that_cannot_be_made_is_refused(options, message):
    with pytest.raises(netc.NetcError, match=message):
        netrun.recover("dell", seed=1, **options)
