"""The statistics against statsmodels, and `evaluate` on made-up human data."""

import csv
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from rapidfuzz.distance import Levenshtein
from scipy import stats
from statsmodels.formula.api import ols
from statsmodels.stats.anova import anova_lm

import netc
import netrun
from netrun.evaluation import statistics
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


def test_r_squared(data):
    y, x = data.y.to_numpy(), data.x.to_numpy()
    fitted, ours = (
        ols("y ~ x + C(a)", data).fit(),
        statistics.explained(y, [x, *statistics.dummies(data.a.tolist())]),
    )
    assert (ours.value, ours.p) == pytest.approx((fitted.rsquared, fitted.f_pvalue))
    signed, pearson = statistics.explained(y, [x], signed=True), stats.pearsonr(x, y)
    assert signed[:3] == pytest.approx(
        [r * abs(r) for r in (pearson.statistic, *pearson.confidence_interval())]
    )


def test_hierarchical_regression(data):
    before, after = ols("y ~ x + z", data).fit(), ols("y ~ x * z", data).fit()
    ours = statistics.interaction(data.y.to_numpy(), data.x.to_numpy(), data.z.to_numpy())
    assert ours.value == pytest.approx(np.sign(after.params["x:z"]) * (after.rsquared - before.rsquared))
    assert ours.p == pytest.approx(after.pvalues["x:z"])


def test_unbalanced_anova(data):
    theirs = anova_lm(ols("y ~ a * b", data).fit(), typ=2)
    for term, (ratio, terms, _, p) in statistics.anova(
        data.y.to_numpy(), {"a": data.a.tolist(), "b": data.b.tolist()}
    ).items():
        assert (ratio, terms, p) == pytest.approx(theirs.loc[":".join(term), ["F", "df", "PR(>F)"]].tolist())


def test_means_and_differences(data):
    first, second = (data.y[data.b == level].to_numpy() for level in "uv")
    welch = stats.ttest_ind(first, second, equal_var=False)
    assert statistics.difference(first, second)[1:] == pytest.approx(
        (*welch.confidence_interval(), 90, welch.pvalue)
    )
    assert statistics.mean(first)[1:3] == pytest.approx(stats.ttest_1samp(first, 0).confidence_interval())


def test_neighbourhoods_against_a_plain_count():
    spec = netc.load("monosyllabic").layers
    words = ["a", "cat", "yacht", "strength", "counterrevolutionary"]
    rows = [spec.corpus.row_of[word] for word in words]
    found = lexical_variables(spec.corpus, *(coding.alphabet for coding in spec.codings), rows, 1)
    for index, word in enumerate(words):
        distances = {other: Levenshtein.distance(word, other) for other in spec.corpus.words if other != word}
        assert found["old20"][index] == pytest.approx(np.mean(sorted(distances.values())[:20]))
        assert found["orthographic_n"][index] == sum(
            d == 1 and len(o) == len(word) for o, d in distances.items()
        )


def test_consistency_tells_pint_from_mint():
    spec = netc.load("monosyllabic").layers
    rows = [spec.corpus.row_of[word] for word in ("pint", "mint")]
    pint, mint = lexical_variables(spec.corpus, *(coding.alphabet for coding in spec.codings), rows, 1)[
        "rime_consistency"
    ]
    assert pint < 0.2 < 0.8 < mint


def test_an_export_of_the_elp():
    Path("elp.csv").write_text(
        'Word,SUBTLWF,NMorph,I_NMG_Mean_RT\nnull,"1,415.27",#,"1,002.5"\nTRUE,2,1,600.25\nMarch,1,1,700\nmarch,1,1,650\nyak,1,1,#\n'
    )
    people = read_people("elp.csv", Columns())
    assert people.column(people.latencies["naming"], ["null", "true", "march", "yak"]) == [
        1002.5,
        600.25,
        650,
        None,
    ]
    assert people.counts["rows without a naming latency"] == 1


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
    corpus = netc.load("monosyllabic").layers.corpus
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
    assert page.count("data:image/png") == 3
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
