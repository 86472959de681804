"""What the models that come with weights can do. The nonwords and their readings here are model-labelled."""

import random
import re
from pathlib import Path

import numpy as np
import pytest

import netc
import netrun
from netc.syntax.loader import bundled_folder
from netrun.engine.conditions import Conditions
from netrun.engine.simulator import Simulator
from netrun.evaluation.effects import contrasts, effect_findings
from netrun.evaluation.findings import AGREES
from netrun.evaluation.stimuli import stimuli
from netrun.evaluation.subject import Subject
from netrun.tasks.items import Request

NONWORDS = {
    **{
        "blape": "B L EY P",
        "frimp": "F R IH M P",
        "snell": "S N EH L",
        "plick": "P L IH K",
        "drame": "D R EY M",
    },
    **{
        "brone": "B R OW N",
        "slunt": "S L AH N T",
        "cheem": "CH IY M",
        "flatch": "F L AE CH",
        "stipe": "S T AY P",
    },
    **{
        "grelt": "G R EH L T",
        "shum": "SH AH M",
        "trink": "T R IH NG K",
        "smoil": "S M OY L",
        "clain": "K L EY N",
    },
    **{
        "thrim": "TH R IH M",
        "vist": "V IH S T",
        "glark": "G L AA R K",
        "nurb": "N ER B",
        "spake": "S P EY K",
    },
}
EXCEPTIONS = ["quay", "boatswain", "viscount", "epitome", "hyperbole", "segue"]


def nonwords_right(network, **options):
    said = netrun.name(network, list(NONWORDS), **options)["pronunciation"]
    return np.mean(
        [re.sub(r"\d", "", got) == wanted for got, wanted in zip(said, NONWORDS.values(), strict=True)]
    )


def test_the_shipped_weights_are_small():
    assert sum(path.stat().st_size for path in bundled_folder().glob("*.weights")) < 30e6


@pytest.mark.parametrize(
    ("name", "training", "withheld", "nonwords"),
    [
        ("monosyllabic_paper", 0.974, None, 0.8),
        ("bisyllabic_paper", 0.998, 0.45, 0.7),
        ("monosyllabic", 0.974, None, 0.9),
        ("bisyllabic", 0.998, 0.58, 0.9),
        ("reader", 0.99, 0.72, 0.95),
    ],
)
def test_accuracy(name, training, withheld, nonwords):
    accuracy = {row["set"]: row["accuracy"] for row in netrun.accuracy(name)}
    assert accuracy["training"] >= training
    assert withheld is None or accuracy["withheld"] >= withheld
    assert nonwords_right(name) >= nonwords


def test_a_copied_model_finds_the_shipped_weights_until_it_is_changed(command):
    command("netc examples monosyllabic")
    assert "B L EY P" in command("netrun name monosyllabic.net blape").stdout
    with open("monosyllabic.net", "a") as file:
        file.write("parameter spread = 0.2\n")
    assert "its recipe changed" in command("netrun name monosyllabic.net blape").stderr


@pytest.mark.parametrize("name", ["orthographic_autoencoder", "phonological_autoencoder"])
def test_autoencoders_prefer_well_formed_strings(name):
    network, chance = netc.load(name), random.Random(0)
    coding, corpus = network.codings[network.groups[network.task.reading].port], network.corpus
    words = [
        coding.spoken(word)
        for word in corpus.symbols(coding.alphabet.column, corpus.rows()[::30])
        if 7 <= len(word) <= 9
    ]

    def copied(strings):
        typed = [" ".join(string) for string in strings]
        said = netrun.name(network, typed)["pronunciation"]
        return np.mean([got == string for got, string in zip(said, typed, strict=True)])

    vowels = coding.alphabet.vowel_of
    spliced = [
        a[:4] + b[4:]
        for a in words
        for b in chance.sample(words, 3)
        if a != b and (a[3] in vowels) == (b[3] in vowels)
    ]
    assert copied(words) > 0.98
    assert copied(spliced) > copied([chance.sample(word, len(word)) for word in spliced]) + 0.3


def test_the_large_model_reads_its_words_and_some_nonwords_by_analogy():
    network = netc.load("lexical")
    words = [network.corpus.words[row] for row in network.corpus.rows()[::40]]
    table = netrun.name(network, [*words, *NONWORDS])
    said = table["pronunciation"]
    taught = network.corpus.columns["pronunciation"][::40]
    assert np.mean([got == wanted for got, wanted in zip(said, taught, strict=False)]) >= 0.97
    unstressed = [re.sub(r"\d", "", got) for got in said[len(words) :]]
    assert sum(got == wanted for got, wanted in zip(unstressed, NONWORDS.values(), strict=True)) >= 5


@pytest.fixture(scope="module")
def dual_route():
    return netc.load("dual_route")


def test_the_dual_route_model_names_words_and_reads_nonwords(dual_route):
    right = Subject(Simulator(dual_route, Conditions())).read_set("", dual_route.corpus.rows()[::40])[
        "correct"
    ]
    assert np.mean(right) >= 0.999
    assert nonwords_right(dual_route) >= 0.95
    assert sum(parameter.free is not None for parameter in dual_route.parameters) <= 12


def test_yes_and_no_are_on_one_clock(dual_route):
    table = netrun.decide(dual_route, ["house", "quay", "xzqrv", "xzqrvkwplz", "hoose"])
    house, quay, short, long, near = table["latency"]
    assert table["decision"] == ["word"] * 2 + ["nonword"] * 3
    assert 450 < house < quay < 1000
    assert house < short < min(long, near) <= max(long, near) < 1200


def test_the_dual_route_model_shows_the_benchmark_effects(dual_route):
    subject = Subject(Simulator(dual_route, Conditions()))
    items = stimuli(subject)
    _, findings = effect_findings(subject, items, list(contrasts(items, subject.tasks)))
    assert len(findings) == 12
    assert {found.measure for found in findings if found.verdict != AGREES} <= {"position of irregularity"}


def test_a_masked_prime_helps_more_the_liker_it_is(dual_route):
    words = ["garden", "planet", "silver", "basket", "frozen", "museum", "wisdom", "dragon"]
    primes = [(word, word[:2] + word[3] + word[2] + word[4:], "qxj" + word[3:], "pvqcyx") for word in words]
    requests = [Request(four[0], prime=prime) for four in primes for prime in four]
    for task in (netrun.name, netrun.decide):
        same, transposed, half, unlike = np.reshape(task(dual_route, requests)["latency"], (-1, 4)).mean(
            axis=0
        )
        assert same < transposed < half <= unlike
    values = dual_route.values()
    assert values["prime.soa"] * values["decision.slope"] == pytest.approx(50, abs=6)


def test_noise_gives_errors_and_a_skewed_distribution(dual_route):
    table = netrun.decide(dual_route, ["quay"], noise=0.05, runs=500, each_run=True, seed=1).to_pandas()
    times = table.loc[table["is_correct"], "latency"]
    assert 0.5 < table["is_correct"].mean() < 0.99
    assert times.skew() > 0


@pytest.mark.parametrize(
    "lesion",
    [
        *("direct:remove_units:0.9", "direct:weight_noise:0.5", "match:remove_units:0.5"),
        *(
            "words->phonemes:scale_weights:0.5",
            "words:activation_noise:0.03",
            "phonemes:activation_noise:0.02",
        ),
    ],
)
def test_damage_slows_the_words_that_are_still_read(dual_route, intact_naming, lesion):
    after = netrun.name(dual_route, intact_naming["word"].tolist(), lesions=[lesion], seed=1).to_pandas()
    right = after["pronunciation"] == intact_naming["pronunciation"]
    assert right.mean() > 0.5
    assert (after["latency"] - intact_naming["latency"])[right].mean() > 5


@pytest.fixture(scope="module")
def intact_naming(dual_route):
    return netrun.name(dual_route, ["the", "have", "people", *dual_route.corpus.words[::700]]).to_pandas()


def test_lesions_dissociate_the_routes():
    lines = [
        "set,word,pronunciation",
        *(f"exceptions,{w}," for w in EXCEPTIONS),
        *(f"nonwords,{w},{p}" for w, p in NONWORDS.items()),
    ]
    Path("items.csv").write_text("\n".join(lines))
    lesions = ["match:remove_units:0.95", "direct:weight_noise:1"]
    table = netrun.sweep(netc.load("dual_route"), {"lesion": lesions}, words=["items.csv"], seed=1)
    surface, phonological = (
        {row["set"]: row["rate"] for row in table if row["lesion"] == lesion} for lesion in lesions
    )
    assert surface["exceptions"] < 0.5 < 0.9 <= surface["nonwords"]
    assert phonological["nonwords"] < 0.5 < 0.9 <= phonological["exceptions"]


def test_two_active_words_do_not_garble_the_reading(build, dual_route):
    rows = ["read,R IY1 D,300", "read,R EH1 D,100", "wind,W IH1 N D,50", "wind,W AY1 N D,50", "dog,D AO1 G,9"]
    Path("mine.csv").write_text("\n".join(["spelling,pronunciation,frequency", *rows]))
    network = build('import "dual_route.net"\ncorpus "mine.csv"')
    table = netrun.name(network, ["read", "wind"], each_run=True)
    assert all(f"{row['target']},{row['pronunciation']}," in " ".join(rows) for row in table)
    assert all(table["is_correct"])
    assert set(netrun.trace(dual_route, "house", nodes=["yes", "letters"])["node"]) == {
        "yes.yes",
        "letters.taken_in",
    }
