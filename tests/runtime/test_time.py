"""Primes, latencies and races, and every command on every kind of network, as a user meets them."""

import csv
import io
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

import netc
import netrun

WORDS = [
    "work",
    "able",
    "have",
    "cave",
    "lamp",
    "desk",
    "milk",
    "fish",
    "bird",
    "tree",
    "rock",
    "sand",
    "wind",
    "gold",
    "ship",
    "king",
    "door",
    "hand",
    "foot",
    "rain",
]
QUANTILES = {f"latency_q{percent}": percent / 100 for percent in (10, 30, 50, 70, 90)}

# A target, a prime, a parameter with two values, and a place to lesion.
NETWORKS = {
    "bisyllabic.net": ("work", "word", "reading.threshold", 0.05, 0.1, "decoder"),
    "lintu_metso.net": ("linnu+ssa", "metso", "decay", 0.3, 0.35, "phonemes"),
    "interactive_activation.net": ("work", "word", "criterion", 0.6, 0.7, "letters1"),
    "reading_aloud.net": ("work", "word", "criterion", 0.4, 0.45, "phonemes"),
}
IN_TIME = list(NETWORKS)[1:]
TIMELESS = {"bisyllabic.net": "does not run in time"}
UNDECIDED = dict.fromkeys(["bisyllabic.net", "lintu_metso.net", "reading_aloud.net"], "no lexical decisions")

# Each command, with the networks that refuse it and what they say.
COMMANDS = {
    "produce {network} --target {target} --runs 20 --plot out.svg": {},
    "produce {network} --target {target} --each-run --runs 3 -o out.csv": {},
    "produce {network} --target {target} --prime {prime} --soa -2": TIMELESS,
    "produce {network} --target {target} --trace out.csv": {},
    "produce {network} --target {target} --view out.html": {},
    "produce {network} --target {target} --lesion {place}:remove_units:0.2": {},
    "name {network} {target} --view out.html": {},
    "name {network} {target} --prime {prime} --each-run": TIMELESS,
    "name {network} {target} --runs 5 --noise 0.02": {"bisyllabic.net": "noise"},
    "name {network} {target} --lesion {place}:weight_noise:0.1": {},
    "decide {network} {target} --runs 2 --lesion {place}:scale_weights:0.1": UNDECIDED,
    "sweep {network} --target {target} --runs 5 --vary {name}={low},{high} --measure latency --plot out.svg": {},
    "sweep {network} --target {target} --runs 5 --prime {prime} --vary soa=-2,2": {"bisyllabic.net": "soa"},
    "sweep {network} --target {target} --runs 5 --vary prime={prime},{target}": TIMELESS,
    "sweep {network} --target {target} --runs 5 --lesion {place}:remove_units --vary severity=0,0.2": {},
    "fit {network} counts.csv --target {target} --free {name}={low}:{high} --runs 100 -o out.csv": {},
    "evaluate {network} --latencies times.csv --report out.html": {"lintu_metso.net": "none of its words"},
}


@pytest.fixture
def rows(command):
    def run(line):
        done = command(f"netrun {line} --seed 1 --format csv")
        assert done.returncode == 0, done.stderr
        return list(csv.DictReader(io.StringIO(done.stdout)))

    return run


def column(rows, name, kind=str):
    return [kind(row[name]) for row in rows]


@pytest.mark.parametrize("network", NETWORKS)
@pytest.mark.parametrize("line", COMMANDS)
def test_every_command_takes_every_network(command, line, network):
    Path("counts.csv").write_text("patient,correct,other\nA,45,5\n")
    Path("times.csv").write_text(
        "word,rt\n" + "".join(f"{w},{500 + i * 37 % 200}\n" for i, w in enumerate(WORDS))
    )
    given = dict(zip(("target", "prime", "name", "low", "high", "place"), NETWORKS[network], strict=True))
    done = command(f"netrun {line.format(network=network, **given)} --seed 1")
    written = list(Path().glob("out.*"))
    if refusal := COMMANDS[line].get(network):
        assert done.returncode == 1
        assert refusal in done.stderr.partition("error: ")[2]
        assert not written
    else:
        assert done.returncode == 0, done.stderr
        assert written[0].stat().st_size if "out." in line else done.stdout


@pytest.mark.parametrize("network", IN_TIME)
def test_summaries_are_those_of_the_runs(rows, network):
    line = f"produce {network} --target {NETWORKS[network][0]} --noise 0.03 --runs 150"
    runs, summary = rows(f"{line} --each-run"), rows(line)
    assert list(runs[0])[:6] == ["target", "output", "category", "run", "latency", "steps"]
    assert column(runs, "run", int) == list(range(1, 151))
    assert sum(column(summary, "count", int)) == 150
    for row in (row for row in summary if row["latency_sd"]):
        same = [run for run in runs if (run["output"], run["category"]) == (row["output"], row["category"])]
        latencies = column(same, "latency", float)
        expected = [
            np.mean(latencies),
            np.std(latencies, ddof=1),
            *np.quantile(latencies, list(QUANTILES.values())),
        ]
        assert [float(row[name]) for name in ("latency", "latency_sd", *QUANTILES)] == pytest.approx(expected)


@pytest.mark.parametrize(("ask", "answer"), [(netrun.name, "pronunciation"), (netrun.decide, "decision")])
def test_names_and_decisions_sum_up_their_runs(ask, answer):
    options = {"runs": 60, "noise": 0.03, "seed": 2}
    runs = ask("interactive_activation", ["work", "wark"], each_run=True, **options)
    summary = [row for row in ask("interactive_activation", ["work", "wark"], **options) if row[answer]]
    assert len(runs) == 120
    assert any(row["latency_sd"] for row in summary)
    for row in summary:
        latencies = [
            run["latency"] for run in runs if (run["target"], run[answer]) == (row["word"], row[answer])
        ]
        assert row["count"] == len(latencies)
        assert [row[name] for name in QUANTILES] == pytest.approx(
            np.quantile(latencies, list(QUANTILES.values()))
        )


def test_a_run_is_the_same_alone(rows):
    line = "produce reading_aloud --target blape --prime blame --noise 0.05 --each-run"
    (alone,) = rows(f"{line} --run 7")
    assert alone == rows(f"{line} --runs 9")[6]


def test_latency_is_the_step_of_the_first_output(rows):
    (row,) = rows("produce lintu_metso --target linnu+ssa --noise 0 --each-run")
    (later,) = rows("produce lintu_metso --target linnu+ssa --noise 0 --each-run --set period=6")
    assert (row["latency"], row["steps"], later["latency"]) == ("10", "55", "12")


def test_a_stalled_run_has_no_latency(rows):
    (row,) = rows("produce interactive_activation --target work --set limit=5 --each-run")
    assert (row["category"], row["latency"]) == ("stalled", "")


@pytest.mark.parametrize(
    ("verb", "option"), [("produce", "--targets"), ("name", "--words"), ("decide", "--words")]
)
def test_columns_do_what_the_options_do(rows, verb, option):
    Path("items.csv").write_text("target,prime,soa\nwork,work,8\nwork,work,2\nwork,lamp,\nwork,,\n")
    listed = rows(f"{verb} interactive_activation {option} items.csv")
    line = f"{verb} interactive_activation {'--target' if verb == 'produce' else ''} work"
    options = ("--prime work --soa 8", "--prime work --soa 2", "--prime lamp", "")
    assert column(listed, "latency") == [rows(f"{line} {more}")[0]["latency"] for more in options]
    assert len(set(column(listed, "latency"))) == 4
    assert column(listed, "prime") == ["work", "work", "lamp", ""]
    assert column(listed, "soa") == ["8", "2", "5", ""]


def test_sweeps_do_what_the_options_do(rows):
    line = "interactive_activation --target work --runs 1"
    swept = rows(f"sweep {line} --vary prime=work,lamp --vary soa=2,8")
    assert len(swept) == 4
    for row in swept:
        assert (
            row["latency"] == rows(f"produce {line} --prime {row['prime']} --soa {row['soa']}")[0]["latency"]
        )


@pytest.mark.parametrize("measure", ["latency", "latency_sd", "latency_q50", "steps", "correct"])
def test_a_sweep_draws_any_measure(command, measure):
    line = "netrun sweep picture_word --target cat --vary prime=dog,cap --vary soa=-2,2 --runs 20 --seed 1"
    assert command(f"{line} --measure {measure} --plot out.svg").returncode == 0
    text = "".join(ElementTree.parse("out.svg").getroot().itertext())
    assert all(label in text for label in ("soa", "dog", "cap", measure.partition("_")[0]))


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("produce interactive_activation --target work --prime wor", "4 letters"),
        ("produce interactive_activation --target work --soa 3", "prime"),
        ("produce interactive_activation --target work --prime word --soa 1.5", "soa"),
        ("produce picture_word --target cat --prime dgo", "did you mean dog?"),
        ("produce interactive_activation --targets items.csv", "soon"),
        ("sweep picture_word --target cat --vary soa=0,1 --runs 2", "prime"),
        (
            "sweep picture_word --target cat --prime dog --vary soa=0,1 --runs 2 --measure latancy",
            "did you mean latency?",
        ),
    ],
)
def test_mistakes_are_named(command, line, message):
    Path("items.csv").write_text("target,prime,soa\nwork,word,soon\n")
    done = command(f"netrun {line}")
    assert done.returncode
    assert message in done.stderr


@pytest.mark.parametrize(("soa", "first", "last"), [(3, -2, 1), (0, 1, 4), (-2, 3, 6)])
def test_a_prime_comes_soa_steps_before_the_target(build, soa, first, last):
    network = build(
        """
        pool cues { rule = linear, decay = 1 }
        node heard, seen in cues
        chain wait { pause after 10 steps }
        target picture { drive seen at 1 }
        prime word { drive heard at 0.5 }
        prime { duration = 4, strength = 0.5 }
        """
    )
    trace = netrun.trace(network, "picture", prime="word", soa=soa, nodes=["heard", "seen"])
    heard, seen = (
        {
            row["step"]: row["activation"]
            for row in trace
            if row["node"] == f"cues.{node}" and row["activation"]
        }
        for node in ("heard", "seen")
    )
    assert heard == dict.fromkeys(range(first, last + 1), 0.25)
    assert min(seen) == 1


def test_reading_aloud_says_what_the_encoder_reads():
    words = [*WORDS, "blape", "strength", "uphill", "window", "a", "yacht"]
    assert (
        netrun.name("reading_aloud", words)["pronunciation"]
        == netrun.name("bisyllabic", words)["pronunciation"]
    )


def test_reading_aloud_slips_in_noise(rows):
    right, *slips = rows("reading_aloud.net --target blape --noise 0.03 --runs 2000")
    assert (right["output"], right["category"]) == ("BLEY1P", "correct")
    assert 0.7 < float(right["rate"]) < 0.99
    assert float(right["latency_sd"]) > 0
    assert {"word-initial consonant", "initial syllable nucleus", "initial syllable coda"} <= set(
        column(slips, "category")
    )


def test_a_nonword_gets_a_no_which_is_later_if_it_is_like_a_word():
    assert set(netrun.decide("interactive_activation", WORDS)["decision"]) == {"word"}
    table = netrun.decide("interactive_activation", ["xqzj", "mave"])
    assert table["decision"] == ["nonword", "nonword"]
    assert table["latency"][0] < table["latency"][1]


def test_masked_primes_help_as_they_resemble_the_target():
    def latency(prime_of):
        Path("items.csv").write_text(
            "target,prime\n" + "".join(f"{word},{prime_of(word)}\n" for word in WORDS)
        )
        table = netrun.decide("interactive_activation", Path("items.csv"))
        assert set(table["decision"]) == {"word"}
        return np.mean(table["latency"])

    assert (
        latency(lambda word: word)
        < latency(lambda word: f"{word[:2]}x{word[3]}")
        < latency(lambda word: "xqzj")
    )


def test_a_distractor_interferes_by_meaning_and_helps_by_sound():
    table = netrun.sweep(
        "picture_word", {"prime": ["dog", "cap", "pin"], "soa": [-4, 0, 4]}, target="cat", runs=200, seed=1
    )
    latency = {(row["prime"], row["soa"]): row["latency"] for row in table if row["category"] == "correct"}
    assert latency["dog", 0] > latency["pin", 0] + 0.5
    assert latency["cap", -4] < latency["pin", -4] - 0.5


def test_a_model_needs_time_for_a_prime():
    with pytest.raises(netc.NetcError, match="does not run in time"):
        netrun.name("bisyllabic", ["work"], prime="word")


@pytest.mark.parametrize(
    "line",
    [
        "netrun evaluate interactive_activation.net --design primed.csv",
        "netrun evaluate reading_aloud.net --nonwords primed.csv",
        "netrun sweep reading_aloud.net --words primed.csv --vary noise=0,0.01",
    ],
)
def test_primes_are_refused_where_they_could_not_act(command, line):
    Path("primed.csv").write_text(
        "word,prime,kind\nwork,work,same\nable,able,same\nhave,zinc,other\ncave,zinc,other\n"
    )
    result = command(line)
    assert result.returncode == 1
    assert "the primes in 'prime' would be ignored" in result.stderr


def test_a_fit_applies_each_rows_prime_and_soa():
    Path("rows.csv").write_text(
        "id,target,prime,soa,correct,word-initial consonant,other\n"
        "A,linnu+ssa,,,120,40,15\nB,linnu+ssa,metso,5,120,40,15\nC,linnu+ssa,metso,-60,120,40,15\n"
    )
    table = netrun.fit("lintu_metso", "rows.csv", free={"noise": (0, 0.05)}, joint=True, runs=200, seed=1)
    alone, primed, too_late = table["predicted_correct"]
    assert primed < alone - 0.04
    assert too_late == pytest.approx(alone, abs=0.04)


def test_a_response_to_the_prime_says_so():
    options = {"prime": "work", "soa": 25}
    assert netrun.decide("interactive_activation", "able", **options)["note"] == [
        "this is a response to the prime"
    ]
    assert netrun.decide("interactive_activation", "able", each_run=True, **options)["is_correct"] == [False]


def test_a_column_that_only_looks_like_the_soa_is_refused(command):
    Path("ms.csv").write_text("target,Prime Word,soa_ms\nwork,wolk,50\n")
    assert "'soa_ms' would be ignored" in command("netrun interactive_activation.net --targets ms.csv").stderr


def test_a_declared_target_whose_right_response_is_no_is_a_nonword(build):
    network = build(
        """pool words
        pool deadline
        node cat in words
        node no in deadline
        link respond -> no weight 0.05
        link words -> deadline weight -0.01
        respond word from words above 0.5
        respond nonword from deadline above 0.5
        target cat { drive cat at 0.3, response correct when cat }
        target blick { drive cat at 0.001, response correct when no }"""
    )
    table = netrun.decide(network, ["cat", "blick"], each_run=True)
    assert (table["intended"], table["is_correct"]) == (["word", "nonword"], [True, True])


def test_declared_targets_are_evaluated_under_their_own_names():
    assert {"cat", "cap"} < set(netrun.evaluate("picture_word", seed=1).items["word"])
