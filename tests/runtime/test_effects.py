"""`evaluate --effects`: the rules behind regularity, the matching, and the verdicts."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import netc
import netrun
from netc.syntax.loader import bundled_folder
from netrun.evaluation.regularity import Monosyllable, Rules, split
from netrun.evaluation.stimuli import matched

WORDS = {
    **{"mint": "M IH N T", "hint": "HH IH N T", "tint": "T IH N T", "pint": "P AY N T", "pin": "P IH N"},
    **{"tin": "T IH N", "hit": "HH IH T", "pit": "P IH T", "mitt": "M IH T", "mild": "M AY L D"},
    **{"child": "CH AY L D", "chin": "CH IH N", "chit": "CH IH T", "chic": "SH IH K", "tine": "T AY N"},
    **{"pine": "P AY N", "mine": "M AY N"},
}


@pytest.fixture
def rules():
    written, spoken = (coding.alphabet for coding in netc.load("monosyllabic").codings)
    words = {
        word: Monosyllable(split(tuple(word), written), split(tuple(sounds.split()), spoken))
        for word, sounds in WORDS.items()
    }
    return Rules(list(words.values()), written), words


@pytest.mark.parametrize(
    ("word", "judgement"),
    [
        ("mint", ("regular", None)),
        ("pine", ("regular", None)),  # its e marks the vowel
        ("pint", ("exception", 2)),
        ("chic", ("exception", 1)),
        ("mild", ("inconsistent", None)),  # its body excuses it
    ],
)
def test_words_are_judged_by_the_corpuss_own_rules(rules, word, judgement):
    found, words = rules
    assert found.judge(words[word]) == judgement


def test_nonwords_are_made_only_where_the_rules_agree(rules):
    made = {"".join(letters): " ".join(sounds) for letters, sounds in rules[0].combinations()}
    assert made["hine"] == "HH AY N"
    assert "hild" not in made


@given(st.integers(0, 1000))
def test_pairs_are_alike_and_use_each_item_once(seed):
    random = np.random.default_rng(seed)
    items = pd.DataFrame({"length": random.integers(3, 6, 80), "count": random.normal(size=80)})
    pairs = matched(items[:30], items[30:], ["length"], ["count"], most=20)
    first, second = (items.loc[pairs[member]].reset_index() for member in ("first", "second"))
    assert 5 < len(pairs) <= 20
    assert pairs.stack().is_unique
    assert first["length"].equals(second["length"])
    assert (first["count"] - second["count"]).abs().max() <= 0.5 * items["count"].std()


def benchmarks(evaluation):
    return {(r["set"], r["measure"]): r for r in evaluation.findings if r["section"] == "benchmarks"}


def test_effects_are_the_listed_pairs_and_turn_round_with_the_latency():
    evaluation = netrun.evaluate("monosyllabic", effects=True)
    found = benchmarks(evaluation)
    assert len(found) == 8
    items = evaluation.items.to_pandas().query("set == 'naming: lexicality' and correct == True")
    pairs = items.pivot(index="pair", columns="member", values="latency").dropna()
    lexicality = found["naming", "lexicality"]
    assert (lexicality["n"], lexicality["verdict"]) == (len(pairs), "as in people")
    assert lexicality["value"] == pytest.approx((pairs["first"] - pairs["second"]).mean())

    Path("turned.net").write_text('import "monosyllabic.net"\nlatency = -(entropy + 2 * plan.strength)')
    shutil.copy(bundled_folder() / "monosyllabic.weights", "turned.weights")
    turned = benchmarks(netrun.evaluate("turned.net", effects=True))
    assert [row["value"] for row in turned.values()] == pytest.approx(
        [-row["value"] for row in found.values()]
    )
    assert turned["naming", "lexicality"]["verdict"] == "opposite to people"


def test_a_race_is_judged_on_decisions_too():
    found = benchmarks(netrun.evaluate("interactive_activation", effects=True))
    assert found["decision", "lexicality"]["verdict"] == "as in people"
    assert found["decision", "nonword length"]["verdict"] == "too few items"  # all have four letters


def test_a_tiny_network_has_too_few_items():
    assert {row["verdict"] for row in benchmarks(netrun.evaluate("dell", effects=True, seed=1)).values()} == {
        "too few items"
    }


def test_a_sign_that_is_opposite_to_peoples_is_marked(command):
    corpus = netc.load("monosyllabic").corpus
    times = (f"{corpus.words[row]},{600 + 20 * np.log10(corpus.frequency[row]):.0f}" for row in corpus.rows())
    Path("slow_if_common.csv").write_text("word,rt\n" + "\n".join(times))
    findings = netrun.evaluate("monosyllabic", latencies="slow_if_common.csv").findings
    rows = [row for row in findings if (row["section"], row["measure"]) == ("effects", "log_frequency")]
    assert [(row["source"], row["verdict"]) for row in rows] == [
        ("model", "opposite to people"),
        ("people", ""),
    ]
    assert (
        "opposite to people"
        in command("netrun evaluate monosyllabic.net --latencies slow_if_common.csv").stdout
    )
