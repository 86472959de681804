"""Phrases: what is said, and which slips come of it."""

import random
from collections import Counter
from pathlib import Path

import pytest

import netc
import netrun
from netc.ir.morphology import Morphology

CELLS = [":nom.sg", ":gen.pl", ":par.sg", ":ine.sg", ":ade.pl", ":ill.sg", ":ess.pl"]


@pytest.fixture(scope="module")
def finnish():
    return netc.load("finnish")


@pytest.fixture(scope="module")
def english():
    return netc.load("english")


def drawn(network, words, count):
    morphology, chance = network.port(Morphology), random.Random(words)
    cells = CELLS if morphology.forms else [""]
    return [
        " ".join(stem.name + chance.choice(cells) for stem in chance.sample(morphology.stems, words))
        for _ in range(count)
    ]


def said(network, targets):
    return [row["output"] for row in netrun.produce(network, targets, parameters={"noise": 0})]


@pytest.mark.parametrize("language", ["english", "finnish"])
@pytest.mark.parametrize("words", [2, 4, 12])
def test_without_noise_a_phrase_is_its_words(language, words, request):
    network = request.getfixturevalue(language)
    phrases = drawn(network, words, 96 // words)
    alone = said(network, " ".join(phrases).split())
    assert " ".join(said(network, phrases)) == " ".join(alone)


def test_harmony_starts_afresh_in_each_word(finnish):
    phrases = ["talo:ine.sg kivi:ine.sg talo:ade.sg", "kylä:ine.sg talo:ine.sg"]
    assert said(finnish, phrases) == ["talossa kivessä talolla", "kylässä talossa"]
    assert said("turkish", "göz:sg.gen kız:sg.gen") == ["gözün kızın"]


def test_a_suffix_follows_the_stem_that_was_said(finnish):
    table = netrun.produce(finnish, "pukki:ess.sg lintu:ine.sg", runs=4000, seed=1, pairs=True)
    first_words = {row["output"].split()[0] for row in table}
    assert "pikkinä" in first_words and "pikkina" not in first_words


def test_a_word_may_be_repeated(english):
    assert said(english, "cat cat dog cat") == ["kæt kæt dɔɡ kæt"]


def slips(network, **parameters):
    table = netrun.produce(
        network, drawn(network, 2, 40), runs=200, seed=1, pairs=True, parameters=parameters
    )
    counts = Counter()
    for row in table:
        if not row["is_correct"]:
            counts[row["category"], row["slots"]] += row["count"]
    return counts


def test_onsets_are_exchanged_far_more_than_codas(finnish):
    counts = slips(finnish)
    onsets = counts["exchange", "word1.onset1 word2.onset1"]
    assert onsets > 50 + 10 * counts["exchange", "word1.coda1 word2.coda1"]


def test_exchanges_need_the_displaced_sound_to_linger(finnish):
    counts = slips(finnish, **{"phrase.linger": 0})
    assert counts["anticipation", "word1.onset1"] > 50
    assert not counts["exchange", "word1.onset1 word2.onset1"]


def test_faster_speech_slips_more(finnish):
    assert slips(finnish, period=4).total() > 1.5 * slips(finnish, period=7).total()


def test_the_classic_effects_hold_on_fresh_phrases():
    rows = {row["effect"]: row for row in netrun.replicate("slips", runs=32, seed=11)}
    assert [row["holds"] for row in rows.values()] == ["yes"] * 9
    assert rows["lexical bias"]["ratio"] > 1.5 > 1.1 > rows["no bias without feedback"]["ratio"]
    assert rows["exchanges"]["ratio_low"] > 2


def exchanges(network, target, **options):
    table = netrun.produce(network, target, runs=3000, seed=1, **options)
    return sum(row["count"] for row in table if row["category"] == "exchange")


def test_primes_with_the_onsets_reversed_bring_exchanges(english):
    reversed_, unrelated = (exchanges(english, "darn bore", prime=p) for p in ("ball doze", "mill tooth"))
    assert reversed_ > 1.5 * unrelated


def test_a_tongue_twister_slips_more_than_a_plain_phrase(english):
    twister, plain = (exchanges(english, f"{phrase} {phrase}") for phrase in ("sip ship", "sip home"))
    assert twister > 3 * plain


def test_the_next_words_turn_rises_early(finnish):
    trace = netrun.trace(finnish, "lintu:ine.sg metso:ade.sg", nodes=["turns"], parameters={"noise": 0})
    first, second = ([row["activation"] for row in trace if row["node"] == f"turns.word{n}"] for n in (1, 2))
    peak = first.index(max(first))
    assert 0.5 * first[peak] < second[peak] < first[peak]
    assert second[-1] > 5 * first[-1]


@pytest.mark.parametrize(
    ("line", "target", "message"),
    [
        ("english.net --competitor cat", "darn bore", "a phrase takes no competitor"),
        ("english.net --prime cat", "darn bore", "a word for each of the phrase's 2"),
        ("english.net", "darn " * 13, "at most 12 words, and this has 13"),
        ("english.net", "darn borre", "borre"),
        ("english.net --set phrase.rise=0.1", "darn", "no target is a phrase"),
        ("lintu_metso.net", "linnu+ssa metso+ssa", "its source has no 'phrase'"),
        ("english.net --trace t.csv --nodes turnss", "darn bore", "turns"),
    ],
)
def test_refusals(command, line, target, message):
    result = command(f"netrun {line} --target", target)
    assert result.returncode and message in result.stderr


def test_a_fit_refuses_phrases(english):
    Path("counts.csv").write_text("patient,correct,other\nA,50,10\n", encoding="utf-8")
    with pytest.raises(netc.NetcError, match="no phrases"):
        netrun.fit(english, "counts.csv", target="darn bore", free={"noise": (0.0, 0.1)})


def test_a_pool_may_be_called_phrase(build):
    network = build(
        'import "turkish.net"\npool phrase { decay = 0.3 }\nnode x in phrase\nlink x -> stems weight 0.001'
    )
    table = netrun.produce(network, "göz:sg.gen", parameters={"phrase.decay": 0.2, "noise": 0})
    assert [row["output"] for row in table] == ["gözün"]
    assert said(network, "göz:sg.gen kız:sg.gen") == ["gözün kızın"]
