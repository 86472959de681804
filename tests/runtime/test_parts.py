"""Networks that are made of other networks, with word nodes between them."""

from pathlib import Path

import numpy as np
import pytest

import netc
import netrun

WHOLE = """
import "base.net"
part reader = "reader.net" frozen
layer lexicon = word_nodes from reader.plan { width = 0.7, gain = sqrt(frequency) }
layer total = sum from lexicon
layer best = maximum from lexicon
layer recalled = blend(reader.plan) from lexicon
replace reader.plan with recalled
latency = total
decide { evidence = best - 0.1, word = best, nonword = -best }
"""


@pytest.fixture
def part(german, build):
    german(
        "",
        "input a = symbols(spelling)\nlayer b = srn(2, tanh) from a\noutput c = symbols(spelling) with ahead, end from b",
    )
    Path("base.net").write_text(
        Path("model.net").read_text(encoding="utf-8").partition("input a")[0], encoding="utf-8"
    )
    german()
    Path("model.net").rename("reader.net")


def test_word_nodes_follow_their_equations(part, build):
    whole = build(WHOLE, "whole.net")
    with pytest.raises(netc.NetcError, match="reader has not been trained"):
        netrun.name(whole, "Tal")
    netrun.train(whole, seed=1)
    corpus = whole.corpus
    words, probes = [corpus.words[row] for row in corpus.rows()], ["Tal", "Kalt", "Zammel"]

    def codes(network, strings, layer):
        return np.array([list(row.values())[3:] for row in netrun.activations(network, strings, layer)])

    centres = codes("reader.net", words, "plan")
    between = ((centres[:, None] - centres) ** 2).sum(axis=2) + np.diag([np.inf] * len(words))
    distances = ((codes("reader.net", probes, "plan")[:, None] - centres) ** 2).sum(axis=2)
    nodes = np.sqrt(corpus.frequency[corpus.rows()]) * np.exp(
        -distances / (0.7 * np.median(between.min(axis=1)))
    )
    assert netrun.name(whole, probes)["latency"] == pytest.approx(nodes.sum(axis=1), rel=1e-3)
    best = nodes.max(axis=1)
    assert netrun.decide(whole, probes)["latency"] == pytest.approx(
        np.where(best > 0.1, best, -best), rel=1e-3
    )
    np.testing.assert_allclose(
        codes(whole, probes, "recalled"), nodes @ centres / nodes.sum(axis=1, keepdims=True), atol=1e-3
    )


def test_a_frozen_part_stays_and_a_phase_can_freeze_a_layer(part, build):
    reader = netrun.train("reader.net", seed=1).weights.blocks
    source = """import "base.net"
        part reader = "reader.net" %s
        layer speller = srn(9, tanh) from reader.plan
        output copy = symbols(spelling) with end from speller
        train { updates = 5, batch = 4, rate = 0.1 %s }"""

    def changed(frozen, freeze=""):
        blocks = netrun.train(
            build(source % (frozen, freeze), "whole.net"), seed=1, save=False
        ).weights.blocks
        return {
            name.partition("->")[2]
            for name, block in reader.items()
            if (blocks[f"reader:{name}"] != block).any()
        }

    assert changed("frozen") == set()
    assert changed("") == {"encoder", "plan", "decoder", "phonemes"}
    assert changed("", ", freeze reader.encoder and reader.phonemes") == {"plan", "decoder"}


def test_an_edited_part_makes_its_weights_stale(part, build):
    netrun.train(build(WHOLE, "whole.net"), seed=1, updates=5)
    Path("reader.net").write_text(
        Path("reader.net").read_text(encoding="utf-8").replace("30 tanh", "31 tanh"), encoding="utf-8"
    )
    with pytest.raises(netc.NetcError, match="its layers changed"):
        netrun.name("whole.net", "Tal")


@pytest.mark.parametrize(
    ("more", "message"),
    [
        ('part again = "whole.net"', "no part of itself"),
        ("layer late = 4 tanh from recalled", "cannot be trained"),
        ("layer odd = sum from reader.plan", "cannot receive"),
        ("layer nodes = word_nodes from reader.encoder", "run once"),
        ("layer both = mix(best) from reader.phonemes, reader.decoder", "two outputs"),
        ("layer narrow = 3 tanh from last reader.encoder\nreplace reader.encoder with narrow", "narrow"),
    ],
)
def test_wrong_wiring_is_an_error(part, build, more, message):
    with pytest.raises(netc.CompileError, match=message):
        build(WHOLE + more, "whole.net")
