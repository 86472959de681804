"""Networks that `netc lexicon` writes from tables of words and pronunciations."""

import runpy
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import netc
import netrun
from netc.ir.morphology import Morphology
from netc.syntax.loader import bundled_folder
from netc.tools.pronounced.chart import features_of


def written(rows, header="word,pronunciation"):
    Path("words.csv").write_text("\n".join([header, *rows]), encoding="utf-8")
    return netc.lexicon("words.csv", "mine.net", force=True)


def sounds_of(network):
    morphology = netc.load(network).port(Morphology)
    return {stem.name: " ".join(morphology.spell(stem, 0)[0]) for stem in morphology.stems}


@pytest.mark.parametrize(
    "rows",
    [
        ["chin,CH IH1 N", "nutshell,N AH1 T SH EH2 L", "sofa,S OW1 F AH0"],
        ["chin,tʃ ˈɪ n", "nutshell,ˈ n ʌ t . ʃ ɛ l", "sofa,s oʊ f ə"],
    ],
)
def test_notations_give_the_same_sounds(rows):
    assert len(written(rows)) == 0
    assert netc.check("mine.net") == []
    assert sounds_of("mine.net") == {"chin": "tʃ ɪ n", "nutshell": "n ʌ t ʃ ɛ l", "sofa": "s oʊ f ə"}
    table = netrun.produce("mine.net", ["Chin", "nutshell", "sofa"], noise=0)
    assert table["output"] == ["tʃɪn", "nʌtʃɛl", "soʊfə"]


def test_without_spaces_marks_stay_with_their_letters():
    written(["Zahn,/t͡saːn/", "Atem,[ˈʔaːtm̩]", "bon,bɔ̃", "Eis,aɪ̯s"])
    assert sounds_of("mine.net") == {"Zahn": "t͡s aː n", "Atem": "ʔ aː t m̩", "bon": "b ɔ̃", "Eis": "a ɪ̯ s"}
    assert set(netc.load("mine.net").port(Morphology).phonology.vowels) == {"a", "aː", "m̩", "ɔ̃"}


def test_every_row_is_accounted_for():
    rows = [
        "read,ɹ i d,5",
        "read,ɹ ɛ d,2",
        "read,ɹ ˈi d,5",
        "x,,1",
        ",k,1",
        "odd,o 2 d,1",
        "low,l o,-1",
        "and,æ n d,",
    ]
    listed = written(rows, "Spelling,IPA,Freq")
    assert [(row["place"], row["status"]) for row in listed] == [
        (f"words.csv:{line}", "repeated" if line == 4 else "left out") for line in range(3, 9)
    ]
    assert listed.summary == {"rows": 8, "stems": 2, "left_out": 5, "repeated": 1}
    assert list(sounds_of("mine.net")) == ["read", "and"]


@pytest.mark.parametrize(
    ("rows", "header", "message"),
    [
        ([], "word,pronunciation", "no rows below the header"),
        (["a,1"], "word,frequency", "head a column 'pronunciation'"),
        (["да,д а"], "word,pronunciation", "'д' is no sound of IPA"),
    ],
)
def test_a_table_that_cannot_be_used_is_refused_with_the_cause(rows, header, message):
    with pytest.raises(netc.NetcError, match=message):
        written(rows, header)


def test_a_target_is_a_spelling_before_it_is_a_row_of_sounds():
    written(["bid,b ɪ d", "bead,b i d"])
    assert netrun.produce("mine.net", ["bid", "bead", "bɪd"], noise=0)["output"] == ["bɪd", "bid", "bɪd"]


@given(
    st.lists(
        st.lists(st.sampled_from(["t", "ʃ", "tʃ", "s", "n", "a", "ɪ", "aɪ"]), min_size=2, max_size=7),
        min_size=1,
        max_size=5,
    )
)
def test_any_words_keep_their_sounds_and_are_said(words):
    written([f"w{number},{' '.join(word)}" for number, word in enumerate(words)])
    assert list(sounds_of("mine.net").values()) == list(map(" ".join, words))
    table = netrun.produce("mine.net", [f"w{number}" for number in range(len(words))], noise=0)
    assert table["output"] == list(map("".join, words))


def test_the_english_network_is_what_its_script_writes():
    script = runpy.run_path(str(Path(__file__).parents[2] / "corpora" / "build_english_network.py"))
    script["main"](Path("english.net"))
    assert Path("english.net").read_bytes() == (bundled_folder() / "english.net").read_bytes()


def test_every_english_word_is_said_without_noise():
    network = netc.load("english")
    words = [stem.name for stem in network.port(Morphology).stems]
    assert len(words) > 5000
    assert all(netrun.produce(network, words, noise=0)["is_correct"])


@pytest.mark.parametrize(
    ("sound", "features"),
    [
        ("b", "labial stop voiced"),
        ("tʃ", "postalveolar affricate voiceless"),
        ("t͡s", "alveolar affricate voiceless"),
        ("ç", "palatal fricative voiceless"),
        ("kʰ", "velar stop voiceless"),
        ("yː", "high front rounded"),
        ("aʊ", "low front unrounded"),
        ("õ", "mid back rounded"),
        ("˥", ""),
    ],
)
def test_features_follow_the_ipa_chart(sound, features):
    assert features_of(sound) == features.split()
