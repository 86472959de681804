import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import netc
from netc.base.diagnostics import render


@pytest.fixture(scope="module")
def codings():
    return netc.load("bisyllabic_paper").codings


def units(coding, text):
    chunks = coding.chunks(coding.alphabet.read(text))
    return [{coding.units[unit] for unit in coding.pattern(chunk, chunk is chunks[-1])} for chunk in chunks]


def test_the_papers_examples(codings):
    letters, phonemes = codings
    assert ["-".join(map("".join, letters.chunks(tuple(w)))) for w in ("saved", "aura", "uphill")] == [
        "s-av-ed",
        "aur-a",
        "uph-ill",
    ]
    assert units(letters, "EASTERN") == [{"e", "a", "e+a", "s", "t", "s+t"}, {"e", "r", "n", "r+n"}]
    assert units(phonemes, "P L EY1 ER0") == [
        {"P", "L", "P+L"},
        {"EY", "<stress1>", "<stress2>"},
        {"ER", "<end>"},
    ]


@pytest.mark.parametrize(
    ("active", "said", "ends"),
    [
        ({"AE": 0.06, "IY": 0.055, "T": 0.3, "<end>": 0.51}, ("AE0", "T"), True),
        ({"AE": 0.04, "T": 0.2, "<end>": 0.49}, (), False),
        ({"AE": 0.9, "<stress1>": 0.6, "S": 0.9, "T": 0.9, "T+S": 0.3, "S+T": 0.2}, ("AE2", "T", "S"), False),
    ],
)
def test_decoding_follows_the_paper(codings, active, said, ends):
    row = np.array([[active.get(unit, 0) for unit in codings[1].units]], np.float32)
    chunks, ended = codings[1].decode(row, netc.load("bisyllabic_paper").values()["reading.threshold"])
    assert (chunks[0], ended[0]) == (said, ends)


@given(st.text(max_size=12) | st.text("AEHNGKT012 ", max_size=12))
def test_a_word_is_read_or_refused(codings, text):
    for coding in codings:
        try:
            word = coding.alphabet.read(text)
        except netc.NetcError:
            continue
        assert coding.alphabet.read(" ".join(word)) == word


def test_check_lists_words_that_do_not_survive(german):
    german(
        """input letters = symbols(spelling)
        layer decoder = srn(9, tanh) from last letters
        output said = vc_clusters(pronunciation) with end from decoder"""
    )
    with open("german.tsv", "a", encoding="utf-8") as file:
        file.write("Rats;at s;1;train\n")
    assert "Rats (a t s becomes a s t)" in render(netc.check("model.net"))


def test_bad_corpus_rows_are_reported_by_word_and_line(german):
    with open("german.tsv", "a", encoding="utf-8") as file:
        file.write("Hals;ˈals;1;train\nAal;;1;train\nAlt;alt;-4;train\n")
    with pytest.raises(netc.CompileError) as caught:
        german()
    assert [d.title.partition(": ")[0] for d in caught.value.diagnostics] == [
        "german.tsv has spelling symbols that are not declared",
        "german.tsv:16, the word 'Aal'",
        "german.tsv:17, the word 'Alt'",
    ]
    assert caught.value.diagnostics[0].title.endswith("H ('Hals', line 15)")


def test_a_corpus_without_frequencies_or_splits(german):
    with open("plain.csv", "w") as file:
        file.write(
            "spelling,pronunciation\n" + "".join(f"{a}a{b},{a}a{b}\n" for a in "klmst" for b in "klmst")
        )
    corpus = german(more='corpus "plain.csv" { hold out 30% }').corpus
    assert 3 <= len(corpus.rows("held_out")) <= 13
    assert set(corpus.frequency) == {1}
