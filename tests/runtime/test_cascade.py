"""Reading in time: word nodes and an output's steps drive pools, and a decision races beside the chain."""

import shutil
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from msgspec.structs import replace

import netc
import netrun
from netc.ir.validation import validate

GOOD = Path(__file__).parents[1] / "programs" / "good"
WORDS = {"at": "a t", "tam": "t a m", "mit": "m i t", "tim": "t iː m", "mati": "m a t i", "tait": "t iː t"}
FREQUENCIES = np.array([40, 9, 3, 1, 6, 2])
SOUNDS = ["end", "a", "i", "iː", "m", "t"]
STRINGS = [*WORDS, "tamit", "imma", "tata"]


@pytest.fixture(scope="module")
def network():
    return netrun.train(GOOD / "cascade.net", seed=1, threads=1, save=False)


def code(word):
    edged = f"#{word}#"
    pairs = [edged[i] + edged[j] for i in range(len(edged)) for j in (i + 1, i + 2) if j < len(edged)]
    return Counter([*pairs, f"first {word[0]}", f"last {word[-1]}"])


def distance(first, second):
    first, second = code(first), code(second)
    return sum((first[unit] - second[unit]) ** 2 for unit in first | second)


def word_nodes(string):
    typical = np.median([min(distance(word, other) for other in WORDS if other != word) for word in WORDS])
    return FREQUENCIES**0.1 * np.exp(-np.array([distance(string, word) for word in WORDS]) / typical)


def direct_drive(network, string):
    """As [position, sound]."""
    table = netrun.activations(network, [string], "direct.phonemes")
    drive = np.zeros((6, len(SOUNDS)))
    for position, row in enumerate(list(table)[:6]):
        shares = np.sqrt([row[f"direct.phonemes_{sound}"] for sound in SOUNDS])
        shares /= shares.sum()
        drive[position] = 0.03 * np.where(shares >= np.sort(shares)[-2], shares, 0) + 0.02 * shares.max()
    return drive


def interactive(activation, net_input, decay):
    room = np.where(net_input > 0, 1 - activation, activation)
    return (activation * (1 - decay) + net_input * room).clip(0, 1)


def by_the_equations(network, string, prime=None):
    """cascade.net, written out: what is said and when, and what is decided and when."""
    pronunciations = np.zeros((len(WORDS), 6, len(SOUNDS)))
    for row, sounds in enumerate(WORDS.values()):
        for position, sound in enumerate([*sounds.split(), "end"]):
            pronunciations[row, position, SOUNDS.index(sound)] = 1

    def strongest(text):
        return np.isin(np.arange(len(WORDS)), np.argsort(-word_nodes(text))[:3])

    drives = {
        text: (0.05 * word_nodes(text) * (strongest(text) | strongest(string)), direct_drive(network, text))
        for text in filter(None, [string, prime])
    }
    words, phonemes = np.zeros(len(WORDS)), np.zeros((6, len(SOUNDS)))
    letters, yes, no = -0.1 * len(string), 0, 0
    said, position, named, decided = [], None, None, None
    for step in range(-3 if prime else 1, 151):
        to_words, to_phonemes = drives[string if step > 0 else prime]
        out = np.where(words > 0.25, words, 0)
        to_phonemes = to_phonemes + 0.3 * np.tensordot(out, pronunciations, 1)
        if position is not None and named is None and position < 6:
            to_phonemes[position] += 0.2
        words = interactive(words, to_words - 0.1 * (out.sum() - out), 0.1)
        phonemes = interactive(phonemes, to_phonemes, 0.05)
        yes += 0.11 * out.sum()
        no = max(0, no - 0.1 * out.sum() + (step > 0) * (0.023 - 0.01 * word_nodes(string).max()))
        letters += 0.0613 * (step > 0)
        if decided is None and max(yes, no) > 1:
            decided = ("word" if yes > no else "nonword", 200 + 5 * step)
        if position is None and letters > 1:
            position = 0
        while position is not None and position < 6 and named is None and phonemes[position].max() > 0.75:
            winner = SOUNDS[phonemes[position].argmax()]
            position += 1
            if winner == "end":
                named = 300 + 10 * step
            else:
                said.append(winner)
    return (" ".join(said), named), decided


@pytest.mark.parametrize("prime", [None, "tait", "mmm"])
def test_responses_follow_the_equations(network, prime):
    expected = [by_the_equations(network, string, prime) for string in STRINGS]
    named = netrun.name(network, STRINGS, prime=prime)
    decided = netrun.decide(network, STRINGS, prime=prime)
    assert list(zip(named["pronunciation"], named["latency"], strict=True)) == [one[0] for one in expected]
    assert list(zip(decided["decision"], decided["latency"], strict=True)) == [one[1] for one in expected]
    assert len(set(named["latency"])) > 3


def test_a_prime_reaches_its_targets_node_from_beyond_its_own_strongest(network):
    assert np.argsort(word_nodes("tam")).tolist().index(list(WORDS).index("mati")) < 3
    trace = netrun.trace(network, "mati", prime="tam", nodes=["words.mati"])
    first = next(row["activation"] for row in trace if row["step"] == -3)
    assert first == pytest.approx(0.05 * word_nodes("tam")[4], rel=1e-5)


def test_a_word_has_the_same_noisy_runs_alone_and_in_a_list(network):
    def runs(words, threads):
        table = netrun.decide(network, words, noise=0.15, runs=70, each_run=True, seed=3, threads=threads)
        return [(row["decision"], row["latency"]) for row in table if row["target"] == "tim"]

    alone = runs(["tim"], 1)
    assert alone == runs(STRINGS, 2)
    assert {decision for decision, _ in alone} == {"word", "nonword"}
    counted = netrun.decide(network, ["tim"], noise=0.15, runs=70, seed=3)
    assert {row["decision"]: row["count"] for row in counted} == Counter(answer for answer, _ in alone)


def test_the_lines_can_be_set_to_give_steps(network):
    (row,) = netrun.name(network, ["tam"], parameters={"naming.intercept": 0, "naming.slope": 1})
    (usual,) = netrun.name(network, ["tam"], each_run=True)
    assert usual["latency"] == 300 + 10 * row["latency"] == 300 + 10 * usual["steps"]


def test_a_race_alone_takes_a_line(build):
    network = build('import "interactive_activation.net"\nlatency decision { intercept = 400, slope = 7 }')
    (steps,) = netrun.decide("interactive_activation", ["work"])["latency"]
    assert netrun.decide(network, ["work"])["latency"] == [400 + 7 * steps]
    assert netrun.name(network, ["work"])["latency"] == [steps]


def test_a_reading_without_an_end_has_no_latency_but_is_still_decided(network):
    options = {"lesions": ["phonemes:remove_links:1"], "seed": 1}
    (named,) = netrun.name(network, ["tam"], **options)
    (decided,) = netrun.decide(network, ["tam"], **options)
    assert (named["latency"], named["note"]) == (None, "no response came in time")
    assert (decided["decision"], decided.get("note")) == ("word", None)


def test_a_race_that_nothing_wins_is_no_response(network):
    (row,) = netrun.decide(network, ["imma"], parameters={"limit": 30})
    assert (row["decision"], row["latency"]) == ("", None)
    assert "no response came in time" in row["note"]


@pytest.mark.parametrize(
    ("lesion", "same"),
    [
        ("lexicon->words:scale_weights:1", "lexicon:remove_units:1"),
        ("words:remove_links:1", "words:remove_units:1"),
        ("words->phonemes:scale_weights:1", "word_sound=0"),
        ("direct.phonemes->phonemes:scale_weights:1", "phonemes.evidence=0 phonemes.confidence=0"),
    ],
)
def test_lesions_reach_what_the_layers_drive(network, lesion, same):
    def read(**options):
        table = netrun.name(network, STRINGS, **options)
        return table["pronunciation"], table["latency"]

    settings = {name: float(value) for name, value in (s.split("=") for s in same.split() if "=" in s)}
    expected = read(parameters=settings) if settings else read(lesions=[same], seed=1)
    assert read(lesions=[lesion], seed=1) == expected != read()


def test_weights_to_word_nodes_can_be_damaged(network):
    def nearest(*lesions):
        (row,) = netrun.activations(network, ["tam"], "nearest", lesions=lesions, seed=1)
        return row["nearest_1"]

    assert nearest() == pytest.approx(9**0.1) == nearest("lexicon:scale_weights:0")
    assert nearest() > nearest("lexicon:scale_weights:0.2") > nearest("lexicon:scale_weights:0.5")
    with pytest.raises(netc.NetcError, match="write lexicon:remove_links"):
        nearest("print:remove_units:0.5")


def test_a_page_shows_the_word_node_and_each_sound(network):
    netrun.view_reading(network, ["tait"], "page.html")
    page = Path("page.html").read_text(encoding="utf-8")
    assert all(label in page for label in ("words.tait", "phonemes.sound1.t", "yes.yes"))


def test_a_stored_network_must_have_a_node_for_each_word(network):
    groups = [replace(g, labels=g.labels[:-1]) if g.name == "words" else g for g in network.groups]
    with pytest.raises(ValueError, match="lacks some words"):
        validate(replace(network, groups=tuple(groups)))


def test_layers_can_learn_from_open_bigrams(build):
    shutil.copytree(GOOD / "shared", "shared")
    source = """
        import "shared/words.net"
        input print = open_bigrams(spelling)
        layer plan = 10 tanh from print
        layer decoder = srn(10, tanh) from plan, previous said
        output said = symbols(pronunciation) with softmax, end from decoder
    """
    trained = netrun.train(build(source), seed=1, threads=1, save=False)
    assert netrun.name(trained, list(WORDS))["pronunciation"] == list(WORDS.values())
    (row,) = netrun.activations(trained, ["tata"], "print")
    on = {name.removeprefix("print_"): count for name, count in row.items() if "_" in name and count}
    assert on["t+a"] == 2
    assert sum(on.values()) == sum(code("tata").values())


@pytest.fixture
def changed(network, build):
    """cascade.net with more statements, or with some text replaced."""
    shutil.copytree(GOOD / "shared", "shared")
    source = (GOOD / "cascade.net").read_text(encoding="utf-8")

    def compiled(more="", old="", new=""):
        Path("cascade.net").write_text(source.replace(old, new), encoding="utf-8")
        return netrun.train(build(f'import "cascade.net"\n{more}'), seed=1, threads=1, save=False)

    return compiled


def test_an_importing_file_restates_one_setting_of_a_line_and_adds_to_the_targets_inputs(network, changed):
    (before,) = netrun.name(network, ["tam"])["latency"]
    assert netrun.name(changed("latency naming { slope = 20 }"), ["tam"])["latency"] == [2 * before - 300]
    hastened = changed("target { drive yes at 0.01 }")
    assert netrun.name(hastened, ["tam"])["latency"] == [before]
    assert netrun.decide(hastened, ["tam"])["latency"] < netrun.decide(network, ["tam"])["latency"]


def test_word_nodes_can_match_stressed_sounds(changed):
    network = changed(old="open_bigrams(spelling)", new="open_bigrams(pronunciation)")
    assert netrun.activations(network, ["tait"], "nearest")["nearest_1"] == pytest.approx([2**0.1])


def test_a_link_that_forgets_the_corpus_is_suspect(changed):
    changed(old="with corpus ", new="")
    assert "every word to every sound" in netc.check("model.net")[0].title


def test_a_decisions_steps_are_its_own(network):
    (row,) = netrun.decide(network, ["tam"], each_run=True)
    assert row["latency"] == 200 + 5 * row["steps"]


def test_a_trace_has_the_words_that_rose_and_those_asked_for(network):
    def traced(*nodes):
        return set(netrun.trace(network, "tait", nodes=nodes)["node"])

    idle = {f"words.{word}" for word in WORDS} - traced("words")
    assert len(idle) == 3
    assert traced(*idle) == idle
    with pytest.raises(netc.NetcError, match="too many to keep"):
        traced("lexicon")


def test_a_sweep_makes_the_decisions_that_decide_makes(network):
    options = {"prime": "tait", "noise": 0.15, "runs": 60, "seed": 2}
    table = netrun.sweep(network, {"soa": [2, 6]}, target=["tim", "imma"], decide=True, **options)
    for soa in (2, 6):
        swept = [row for row in table if row["soa"] == soa]
        alone = netrun.decide(network, ["tim", "imma"], soa=soa, **options)
        assert [(r["target"], r["category"], r["count"], r["latency"]) for r in swept] == [
            (r["word"], r["decision"], r["count"], r["latency"]) for r in alone
        ]
    assert {(row["target"], row["category"]) for row in table if row["is_correct"]} == {
        ("tim", "word"),
        ("imma", "nonword"),
    }
