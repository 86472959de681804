"""How slots, features, tokens and columns turn a table into patterns."""

from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import netc
import netrun
from netc.data.aligning import aligned

RECIPE = "train { updates = 300, batch = all, optimiser = adamw, rate = 0.05 }"


def on(coding, word):
    (vector,) = coding.vectors([coding.alphabet.read(word)])
    return " ".join(np.array(coding.units)[vector > 0])


@pytest.fixture(scope="module")
def plaut():
    return netc.load("plaut")


@pytest.mark.parametrize(
    ("port", "word", "units"),
    [
        (0, "ache", "nucleus.a coda.h coda.c coda.ch coda.e"),
        (0, "yawn", "onset.y nucleus.a nucleus.aw coda.n"),
        (0, "myth", "onset.m nucleus.y coda.h coda.t coda.th"),
        (1, "B ER1 D", "onset.B nucleus.UH coda.R coda.D"),
        (1, "L AE1 P S", "onset.L nucleus.AE coda.PS coda.S coda.P"),
        (1, "K L AE1 S P", "onset.K onset.L nucleus.AE coda.S coda.P"),
    ],
)
def test_listed_units(plaut, port, word, units):
    assert on(plaut.codings[port], word) == units


def test_every_training_word_survives_its_slots(plaut):
    coding = plaut.codings[1]
    words = plaut.corpus.symbols("pronunciation", plaut.corpus.rows())
    assert coding.round_trip(words) == list(map(coding.spoken, words))
    assert "costs" in {plaut.corpus.words[row] for row in plaut.corpus.rows("uncodable")}


@pytest.fixture
def slots(build):
    Path("w.csv").write_text(
        "word,pronunciation\nat,a t\nstat,s t a t\ntaat,t a\nsat,z a t\n", encoding="utf-8"
    )
    Path("f.csv").write_text(
        "phoneme,vowel,voice,hiss\na,1,1,0\nt,0,0,0.5\ns,0,0,1\nz,0,1,1\n", encoding="utf-8"
    )
    return lambda letters, sounds="slots(pronunciation, 4)": build(
        f'corpus "w.csv"\nfeatures pronunciation = "f.csv"\ninput letters = {letters}\n'
        f"layer hidden = 10 tanh from letters\noutput sounds = {sounds} from hidden\n{RECIPE}"
    )


def test_slots_go_from_the_left_or_outwards_from_the_vowel(slots):
    assert on(slots("slots(spelling, 4)").codings[0], "sat") == "slot1.s slot2.a slot3.t"
    assert on(slots("slots(spelling, 2, 2, 1)").codings[0], "sat") == "onset2.s nucleus1.a coda1.t"


def test_features_are_learned_and_decoded(slots):
    network = slots("slots(spelling, 4)", "slots(pronunciation, 2, 1, 1) with features")
    assert on(network.codings[1], "z a") == "onset2.voice onset2.hiss nucleus1.vowel nucleus1.voice"
    table = netrun.name(netrun.train(network, seed=1, save=False), ["sat", "stat", "taat", "stats"])
    assert table["pronunciation"][:3] == ["z a t", "s t a t", "t a"]
    assert "it has 5 symbols, and the slots hold 4" in table["problem"][3]


def test_a_training_word_must_fit_its_slots(slots):
    with pytest.raises(netc.CompileError, match=r"2 of the training words do not fit: stat \(it has 4"):
        slots("slots(spelling, 3)")


def test_real_numbers_are_learned_and_a_missing_target_is_no_target(build):
    Path("t.csv").write_text(
        "item;x;y;sum;big\nA;1,5;2;3,5;1\nB;-1;0,5;-0,5;0\nC;0;3;3;NA\n", encoding="utf-8"
    )
    network = build(
        'corpus "t.csv"\ninput given = columns(x to y)\noutput sum = columns(sum) with linear from given\n'
        f"output big = columns(big) from given\nexamples {{ criterion = 0.05 }}\n{RECIPE}"
    )
    table = netrun.test(netrun.train(network, seed=1, save=False))
    assert (table["sum_correct"], table["big_correct"]) == ([True] * 3, [True, True, None])


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("1,\n,1", r"t.csv:3: '' in the column 'x' is no number, and only a target"),
        ("1,0\n1,2", r"t.csv:3: the units of 'out' go from 0 to 1, and a target is 2; add: with linear"),
        ("1,0\none,1", r"t.csv:3: 'one' in the column 'x'"),
    ],
)
def test_a_bad_cell_is_named(build, rows, message):
    Path("t.csv").write_text(f"x,y\n{rows}\n", encoding="utf-8")
    with pytest.raises(netc.CompileError, match=message):
        build(f'corpus "t.csv"\ninput given = columns(x)\noutput out = columns(y) from given\n{RECIPE}')


def test_a_run_of_columns_says_what_it_took_in(command):
    Path("t.csv").write_text("x,y,z\n1,0,1\n", encoding="utf-8")
    Path("m.net").write_text(
        'corpus "t.csv"\ninput given = columns(x to z)\noutput out = columns(y) from given', encoding="utf-8"
    )
    said = command("netc check m.net").stderr
    assert "given has 3 columns: x, y and z" in said and "are targets of 'out': y" in said


@pytest.mark.parametrize(("carry", "right"), [(0, 0.5), (1, 1)])
def test_context_is_carried_only_if_asked(build, carry, right):
    """Each sentence's second word is the last of the one before."""
    lasts = "ababbaabbbaababbaaab"
    rows = (f"it {before} {last}\n" for before, last in pairwise(lasts))
    Path("t.csv").write_text(
        "sentence,other\n" + "".join(row.replace("\n", ",\n") for row in rows), encoding="utf-8"
    )
    network = build(
        'corpus "t.csv"\ninput heard = tokens(sentence)\nlayer hidden = srn(12, tanh) from heard\n'
        f"output next = tokens(sentence) with ahead, softmax from hidden\nexamples {{ carry = {carry} }}\n{RECIPE}"
    )
    said = netrun.test(netrun.train(network, seed=1, save=False))["output"]
    assert np.mean(
        [words[0] == due for words, due in zip(said[1:], lasts[1:], strict=False)]
    ) == pytest.approx(right, abs=0.1)


def test_sounds_go_to_their_letters():
    pairs = [
        ("taxi", "t a k s i"),
        ("tat", "t a t"),
        ("ax", "a k s"),
        ("hit", "i t"),
        ("hat", "a t"),
        ("it", "i t"),
    ]
    shares = aligned([tuple(word) for word, _ in pairs], [tuple(said.split()) for _, said in pairs])
    assert shares[0] == [("t",), ("a",), ("k", "s"), ("i",)]
    assert shares[3] == [(), ("i",), ("t",)]


@given(
    st.lists(
        st.tuples(st.text("abc", min_size=1, max_size=6), st.text("xyz", min_size=1, max_size=20)),
        min_size=1,
        max_size=6,
    )
)
def test_an_alignment_loses_no_sound(pairs):
    shares = aligned([tuple(word) for word, _ in pairs], [tuple(said) for _, said in pairs])
    assert [(len(own), "".join(map("".join, own))) for own in shares] == [
        (len(word), said) for word, said in pairs
    ]
