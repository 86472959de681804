"""The statistics against plain NumPy and known values, and `evaluate` on made-up human data."""

import csv
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rapidfuzz.distance import Levenshtein
from scipy import stats

import netc
import netrun
from netrun.evaluation import statistics
from netrun.evaluation.findings import averaged, finding
from netrun.evaluation.neighbourhoods import neighbourhoods
from netrun.evaluation.people import Columns, read_people
from netrun.evaluation.variables import lexical_variables


@pytest.fixture(scope="module")
def data():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"x": random.normal(5, 1, 90), "z": random.normal(2, 3, 90)})
    frame["a"], frame["b"] = random.choice(list("pqr"), 90), random.choice(list("uv"), 90, p=[0.3, 0.7])
    frame["y"] = (
        600
        - 2 * frame.x
        - 0.3 * frame.x * frame.z
        + 3 * (frame.a == "p") * (frame.b == "u")
        + random.normal(0, 4, 90)
    )
    return frame


def least_squares(y, *columns):
    """The residual sum of squares, and the coefficients."""
    design = np.column_stack([np.ones(len(y)), *columns]).astype(float)
    coefficients = np.linalg.lstsq(design, y, rcond=1e-10)[0]
    return ((y - design @ coefficients) ** 2).sum(), coefficients


def test_r_squared(data):
    y, x = data.y.to_numpy(), data.x.to_numpy()
    total, _ = least_squares(y)
    residual, _ = least_squares(y, x, data.a == "p", data.a == "q")
    ratio = (total - residual) / 3 / (residual / 86)
    ours = statistics.explained(y, [x, *statistics.dummies(data.a.tolist())])
    assert (ours.value, ours.p) == pytest.approx((1 - residual / total, stats.f.sf(ratio, 3, 86)))
    bounds = np.tanh(np.arctanh(np.corrcoef(x, y)[0, 1]) + np.array([0, -1, 1]) * 1.959964 / np.sqrt(87))
    assert statistics.correlation(y, x)[:3] == pytest.approx(bounds)
    assert statistics.effect(y, x)[:3] == pytest.approx(bounds * abs(bounds))
    assert statistics.explained(y, [x])[:3] == pytest.approx(bounds[[0, 2, 1]] ** 2)


def test_redundant_predictors_add_nothing(data):
    y, x = data.y.to_numpy(), data.x.to_numpy()
    constant = np.full(90, 0.1)
    assert statistics.explained(y, [x, 3 * x + 1, constant, 0 * x]) == pytest.approx(
        statistics.explained(y, [x])
    )
    assert np.isnan(statistics.explained(y, [constant]).value)
    assert np.isnan(statistics.effect(constant, x).value)


def test_hierarchical_regression(data):
    total, _ = least_squares(data.y)
    before, _ = least_squares(data.y, data.x, data.z)
    after, coefficients = least_squares(data.y, data.x, data.z, data.x * data.z)
    ours = statistics.interaction(data.y.to_numpy(), data.x.to_numpy(), data.z.to_numpy())
    assert ours.value == pytest.approx(np.sign(coefficients[3]) * (before - after) / total)
    assert ours.p == pytest.approx(stats.f.sf((before - after) / (after / 86), 1, 86))


@pytest.mark.parametrize(("empty_cell", "df_interaction"), [("", 2), ("ru", 1)])
def test_unbalanced_anova(data, empty_cell, df_interaction):
    data = data[data.a + data.b != empty_cell]
    a, b = pd.get_dummies(data.a), pd.get_dummies(data.b)
    cells = data.groupby(["a", "b"]).y
    error = ((data.y - cells.transform("mean")) ** 2).sum()
    df_error = len(data) - cells.ngroups
    additive, _ = least_squares(data.y, a, b)
    sums = {
        ("a",): (least_squares(data.y, b)[0] - additive, 2),
        ("b",): (least_squares(data.y, a)[0] - additive, 1),
        ("a", "b"): (additive - error, df_interaction),
    }
    ours = statistics.anova(data.y.to_numpy(), {"a": data.a.tolist(), "b": data.b.tolist()})
    for term, (squares, df) in sums.items():
        ratio = squares / df / (error / df_error)
        assert ours[term] == pytest.approx((ratio, df, df_error, stats.f.sf(ratio, df, df_error)))


def test_means_and_differences():
    """Student's sleep data, with the figures that R's t.test gives."""
    first = np.array([0.7, -1.6, -0.2, -1.2, -0.1, 3.4, 3.7, 0.8, 0.0, 2.0])
    second = np.array([1.9, 0.8, 1.1, 0.1, -0.1, 4.4, 5.5, 1.6, 4.6, 3.4])
    assert statistics.difference(first, second) == pytest.approx(
        (-1.58, -3.36548, 0.20548, 20, 0.07939), abs=1e-5
    )
    assert statistics.mean(first)[:3] == pytest.approx((0.75, -0.52978, 2.02978), abs=1e-5)


def test_a_seed_without_an_estimate_is_not_skipped():
    seeds = [finding("effects", "all", "length", statistics.Estimate(value)) for value in (0.1, np.nan, 0.3)]
    (mean,) = averaged(seeds)
    assert np.isnan(mean.value)


def test_neighbourhoods_against_a_plain_count():
    network = netc.load("monosyllabic")
    words = ["a", "cat", "yacht", "strength", "counterrevolutionary"]
    rows = [network.corpus.row_of[word] for word in words]
    found = lexical_variables(network.corpus, *(coding.alphabet for coding in network.codings), rows, 1)
    for index, word in enumerate(words):
        distances = {
            other: Levenshtein.distance(word, other) for other in network.corpus.words if other != word
        }
        assert found["old20"][index] == pytest.approx(np.mean(sorted(distances.values())[:20]))
        assert found["orthographic_n"][index] == sum(
            d == 1 and len(o) == len(word) for o, d in distances.items()
        )


@given(
    st.lists(
        st.text("abc", min_size=1, max_size=4)
        | st.text("ab", min_size=30, max_size=35)
        | st.text(min_size=1, max_size=9),
        min_size=2,
        max_size=150,
        unique=True,
    )
)
def test_any_words_neighbourhoods(words):
    counts, means = neighbourhoods(list(map(tuple, words)), range(len(words)), 1)
    for word, count, mean in zip(words, counts, means, strict=True):
        distances = {other: Levenshtein.distance(word, other) for other in words if other != word}
        assert mean == pytest.approx(np.mean(sorted(distances.values())[:20]))
        assert count == sum(d == 1 and len(o) == len(word) for o, d in distances.items())


def test_consistency_tells_pint_from_mint():
    network = netc.load("monosyllabic")
    rows = [network.corpus.row_of[word] for word in ("pint", "mint")]
    pint, mint = lexical_variables(network.corpus, *(coding.alphabet for coding in network.codings), rows, 1)[
        "rime_consistency"
    ]
    assert pint < 0.2 < 0.8 < mint


def test_an_export_of_the_elp():
    Path("elp.csv").write_text(
        'Word,SUBTLWF,NMorph,I_NMG_Mean_RT\nnull,"1,415.27",#,"1,002.5"\nTRUE,2,1,600.25\nMarch,1,1,700\nmarch,1,1,650\nyak,1,1,#\n'
    )
    people = read_people("elp.csv", Columns())
    times = people.latencies_of(pd.Series(["null", "true", "march", "yak"]))["naming"]
    np.testing.assert_array_equal(times, [1002.5, 600.25, 650, np.nan])
    assert people.counts["rows without a naming latency"] == 1


def test_a_row_without_a_word_lends_its_facts_to_no_word():
    Path("t.csv").write_text("word,rt,NMorph\ncat,500,1\n,600,2\n")
    facts = read_people("t.csv", Columns()).facts_of(pd.Series(["cat", "dog"]))
    np.testing.assert_array_equal(facts["morphemes"], [1, np.nan])


def test_a_replication_takes_one_set_from_each_list():
    Path("two.csv").write_text("word,pronunciation,set\nblape,B L EY P,a\nvawk,V AA K,b\n")
    Path("one.csv").write_text("word,pronunciation\nbarch,B AA R CH\n")
    with pytest.raises(netc.NetcError, match="several sets"):
        netrun.replicate("sibley", nonwords="two.csv", whammies="one.csv")


def test_trials_are_averaged_over_correct_responses():
    Path("t.csv").write_text(
        "subject;Sana;aika;oikein\n1;cat;0,5;1\n2;cat;0,7;1\n3;cat;0,9;0\n4;cat;0,05;1\n1;dog;0,8;TRUE\n"
    )
    people = read_people("t.csv", Columns(word="sana", latency="aika", correct="oikein"))
    assert people.latencies["naming"] == pytest.approx({"cat": 600, "dog": 800})
    assert (
        people.counts["naming trials dropped as incorrect"],
        people.counts["naming trials outside 200-3000 ms"],
    ) == (1, 1)


def test_a_whole_evaluation(command):
    corpus = netc.load("monosyllabic").corpus
    words = [corpus.words[row] for row in corpus.rows()[::10]]
    own = np.array(netrun.name("monosyllabic", words)["latency"])
    people = 500 + 100 * own + np.random.default_rng(0).normal(0, 20, len(words))
    pd.DataFrame({"Word": [*words, "zzz"], "RT": [*people, 700]}).to_csv("people.csv")
    pd.DataFrame({"word": words, "latency": people}).to_csv("oracle.csv")
    Path("<b>.tsv").write_text(
        "word\tpronunciation\tpercent\nblape\tB L AE P\t60\nblape\tB L EY P\t40\ncat\tK AE T\t100\nvawk\tV AA K\t9\n"
    )
    pd.DataFrame(
        {"word": words[:40], "length": ["long" if len(w) > 5 else "short" for w in words[:40]]}
    ).to_csv("design.csv", index=False)
    result = command(
        "netrun evaluate monosyllabic --latencies people.csv --nonwords <b>.tsv --design design.csv --compare oracle.csv"
        " --report report.html --items items.csv --format csv"
    )
    found = {
        (r["section"], r["measure"], r["source"], r["set"]): r
        for r in csv.DictReader(result.stdout.splitlines())
    }

    def value(*key):
        return float(next(row for full, row in found.items() if full[: len(key)] == key)["value"])

    assert value("naming", "without onset", "model") == pytest.approx(
        np.corrcoef(own, people)[0, 1] ** 2, abs=0.01
    )
    assert value("naming", "without onset", "model in oracle") == pytest.approx(1)
    assert (value("items", "matched"), value("items", "of those, not training words")) == (len(words), 1)
    assert (value("accuracy", "any attested reading"), value("accuracy", "the commonest reading")) == (1, 0.5)
    assert value("items", "left out, as training words") == 1
    assert value("effects", "log_frequency", "model") < 0 < value("effects", "length", "model")
    assert value("cells", "long") > value("cells", "short")
    assert value("lexicality", "difference") > 0
    assert len(pd.read_csv("items.csv")) == 6116 + 2 + 40
    page = Path("report.html").read_text(encoding="utf-8")
    assert page.count("<figure>") == 4
    assert "<b>" not in page


def test_several_seeds_are_participants(german, command):
    german()
    line = "netrun evaluate model.net --participants 3 --updates 30 --format csv"
    first = command(line).stdout
    assert len(list(Path().glob("model.seed*.weights"))) == 3
    accuracies = [netrun.accuracy(f"model.seed{seed}.weights")["accuracy"][0] for seed in (1, 2, 3)]
    row = next(csv.DictReader(first.splitlines()))
    assert (float(row["value"]), float(row["sd"])) == pytest.approx(
        (np.mean(accuracies), np.std(accuracies, ddof=1))
    )
    assert command(line).stdout == first
