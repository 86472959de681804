"""Fitting free parameters to latencies, and the regressions that a fit has to beat."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import netc
import netrun
from netrun.evaluation.people import half_of

# Only a word with all three letters rises, from a rest that is higher if it is commoner.
PROCESS = """
    table english = "english.tsv" with spelling of 3 letters
    stimulus in shown[1..3]
    pool shown[1..3]
    nodes english.spelling[1..3] in shown[1..3]
    parameter leak = 0.0005
    pool words { rule = linear, decay = leak, rest = -1, frequency_rest = 0.9, floor = -2 }
    nodes english.spelling frequency frequency in words
    link shown[1..3] -> words with english (spelling[1..3], spelling) weight 0.003
    link respond -> words weight -0.006
    respond from words above 0.1
    latency naming { intercept = 400, slope = 2 }
    run { limit = 1200 }
"""


@pytest.fixture
def reader(build):
    """The shipped monosyllabic reader, with a free weight in its latency."""
    source = """
        part reader = "monosyllabic.net" frozen
        parameter share = 1
        free share from 0 to 10
        latency = entropy + share * reader.plan.strength
    """
    return build(source)


def write_times(words, times, name="times.csv"):
    pd.DataFrame({"word": words, "naming rt": times}).to_csv(name, index=False)
    return name


def some_words(network, step=12):
    return [network.corpus.words[row] for row in network.corpus.rows()[::step]]


def test_a_fit_recovers_the_value_and_the_line_that_made_the_times(reader):
    words = some_words(reader)
    times = 300 + 50 * np.array(netrun.name(reader, words, parameters={"share": 6})["latency"])
    (row,) = netrun.fit_latencies(reader, write_times(words, times), threads=1)
    assert row["share"] == pytest.approx(6, abs=0.05)
    assert (row["naming.intercept"], row["naming.slope"]) == pytest.approx((300, 50), rel=0.02)
    assert row["naming_r_squared"] > 0.999
    assert (row["naming_words"], row["flags"]) == (len(words), "")


def test_only_the_chosen_half_is_fitted(reader):
    words = some_words(reader)
    low, high = (np.array(netrun.name(reader, words, parameters={"share": s})["latency"]) for s in (2, 8))
    table = write_times(words, 300 + 50 * np.where([half_of(word) == 1 for word in words], low, high))
    found = [netrun.fit_latencies(reader, table, columns=netrun.Columns(half=half)) for half in (1, 2)]
    assert [fit["share"][0] for fit in found] == pytest.approx([2, 8], abs=0.05)
    assert sum(fit["naming_words"][0] for fit in found) == len(words)


def test_a_process_is_fitted_in_steps(build):
    network = build(PROCESS)
    words = netrun.evaluate(network).items["word"][::3]
    times = netrun.name(network, words, parameters={"leak": 0.002})["latency"]
    (row,) = netrun.fit_latencies(network, write_times(words, times), free={"leak": (0, 0.0025)})
    assert row["leak"] == pytest.approx(0.002, rel=0.05)
    assert (row["naming.intercept"], row["naming.slope"]) == pytest.approx((400, 2), rel=0.15)
    (row,) = netrun.fit_latencies(network, "times.csv", free={"leak": (0, 0.001)})
    assert row["flags"] == "leak at its bound"
    with pytest.raises(netc.NetcError, match="found by the fit itself"):
        netrun.fit_latencies(network, "times.csv", free={"naming.slope": (1, 2)})


def test_fits_that_cannot_be_made_are_refused(reader, command):
    write_times(some_words(reader, 600), 600)
    words = some_words(reader, 100)
    write_times(words, 600, "flat.csv")
    write_times(words, 900 - 50 * np.array(netrun.name(reader, words)["latency"]), "speeds.csv")
    Path("counts.csv").write_text("patient,correct,other\nA,3,4\n")
    for line, message in [
        ("--latencies times.csv", "this fit needs 30"),
        ("--latencies flat.csv", "every naming latency is the same"),
        ("--latencies speeds.csv", "times, and not speeds"),
        ("", "give either a table of responses, or --latencies"),
        ("counts.csv --latencies times.csv", "give either"),
        ("counts.csv --half 1", "--half can only go with --latencies"),
        ("--latencies times.csv --joint --runs 200", "--joint and --runs can only go with a table"),
        ("--latencies times.csv --half 3", "is 1 or 2"),
    ]:
        result = command(f"netrun fit model.net {line}")
        assert result.returncode
        assert message in result.stderr


def test_the_yardstick_has_as_many_weights_as_the_model_has_fitted_values(reader):
    words = some_words(reader, 6)
    noise = np.random.default_rng(0).normal(0, 20, len(words))
    table = write_times(words, 600 + 15 * np.array(list(map(len, words))) + noise)
    evaluation = netrun.evaluate(reader, latencies=table)
    items = evaluation.items.to_pandas().query("people_naming > 0 and correct")
    found = {
        (row["source"], row["measure"]): row["value"]
        for row in evaluation.findings
        if (row["section"], row["set"]) == ("naming", "monosyllabic")
    }

    def r_squared(*columns):
        design = np.column_stack([np.ones(len(items)), *columns]).astype(float)
        fitted = design @ np.linalg.lstsq(design, items["people_naming"], rcond=None)[0]
        return np.corrcoef(fitted, items["people_naming"])[0, 1] ** 2

    variables = items[["log_frequency", "length"]]
    assert found["3 weights", "without onset"] == pytest.approx(r_squared(variables))
    assert found["3 weights, refitted", "with onset"] == pytest.approx(
        r_squared(variables, pd.get_dummies(items["onset"]))
    )
