"""Reading with the output fed back, and with word nodes and mixed routes, against plain NumPy."""

import itertools
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from msgspec.structs import replace

import netc
import netrun
from layer_graphs import graphs
from layer_reference import read
from netc.ir.fingerprint import fingerprint
from netc.ir.weights import Weights
from netrun.engine.conditions import Conditions
from netrun.learning.updates import initial_blocks
from netrun.tasks.items import words_from
from netrun.tasks.job import Job
from netrun.tasks.replay import watchable_layers
from stored_files import WORDS, copy_here

FED_BACK = """
    input letters = symbols(spelling)
    layer encoder = lstm(24) from letters
    layer decoder = srn(32, tanh) from last encoder, previous said
    output said = %s from decoder
    train { updates = 200, batch = 16, optimiser = adamw, rate = 0.02 }
"""


def with_blocks(network, blocks):
    weights = Weights(blocks, fingerprint(network, network.values()), 0, 1, 0, 0, ())
    return replace(network, weights=weights)


def assert_reads_as_the_reference(network, words):
    """Every layer at every step, and what is said. The result is the simulator's readings."""
    job = Job(network, words_from(words))
    simulator = job.simulator(Conditions())
    showings = [trial.target for trial in job.trials(simulator).values()]
    readings = simulator.read(showings, watchable_layers(network))
    for place, showing in enumerate(showings):
        steps = int(readings.measures["steps"][place])
        limit = steps + 1 if readings.ended[place] else steps
        said, ended, expected = read(network, network.weights.blocks, showing.symbols, limit)
        assert (readings.said[place], readings.ended[place]) == (said, ended)
        for index, found in readings.activations.items():
            where = f"{network.groups[index].name} for {words[place]}"
            np.testing.assert_allclose(found[place], expected.activations(index), 1e-3, 1e-4, err_msg=where)
    return readings


@settings(max_examples=30)
@given(layers=graphs())
def test_any_graph_reads_as_the_reference(german, layers):
    network, random = german(layers), np.random.default_rng(0)
    blocks = initial_blocks(network, network.values(), 1)
    for bias in network.layout.biases.values():  # an output's usual bias would keep it silent
        blocks[bias.block] = random.normal(0, 0.2, blocks[bias.block].shape).astype(np.float32)
    assert_reads_as_the_reference(with_blocks(network, blocks), ["Tal", "Taler", "Salat", "a", "Zammelkatze"])


@pytest.mark.parametrize(
    "coding",
    [
        "symbols(pronunciation) with softmax, stress, end",
        "symbols(pronunciation) with stress, end",
        "vc_clusters(pronunciation) with open_bigrams, stress, end",
    ],
)
def test_a_trained_network_hears_what_it_says(german, coding):
    network = netrun.train(german(FED_BACK % coding), seed=1, threads=1, save=False)
    words = [*network.corpus.words, "Kalt", "Zammel", "Ask"]
    readings = assert_reads_as_the_reference(network, words)
    assert len(set(readings.measures["steps"][readings.ended])) > 1  # some go on after others have ended

    blocks = network.weights.blocks
    deaf = with_blocks(network, blocks | {"previous.said->decoder": 0 * blocks["previous.said->decoder"]})
    assert netrun.name(deaf, words)["pronunciation"] != netrun.name(network, words)["pronunciation"]


@pytest.mark.parametrize("units", ["softmax, end", "end"])
def test_word_nodes_their_read_outs_and_a_mix(units):
    copy_here("*.net", "*.tsv")
    for path in Path().glob("*.net"):
        source = path.read_text(encoding="utf-8")
        source = source.replace("(pronunciation) with softmax, end", f"(pronunciation) with {units}")
        path.write_text(source.replace("width = 0.1", "width = 1.5"), encoding="utf-8")
    network = netrun.train("routes.net", seed=1, threads=1, save=False)
    readings = assert_reads_as_the_reference(network, [*WORDS, "it", "tami", "ta"])
    compared = {network.groups[index].kind for index in readings.activations}
    assert compared >= {"sum", "maximum", "blend", "mix"}
    nearness = readings.measures["nearness"]
    assert ((nearness > 0.1) & (nearness < 0.9)).any()  # so that both routes count


def test_an_output_much_longer_than_its_input_is_not_cut_off(german):
    long = [*itertools.islice(itertools.cycle(["k", "a", "l", "ə", "m", "ɐ"]), 30), "s"]
    Path("long.tsv").write_text(f"word\tipa\na\t{''.join(long)}\ne\tta\n", encoding="utf-8")
    layers = """
        input letters = symbols(spelling)
        layer encoder = srn(8, tanh) from letters
        layer decoder = lstm(32) from last encoder, previous said
        output said = symbols(pronunciation) with softmax, end from decoder
        train { updates = 600, batch = 2, optimiser = adamw, rate = 0.02, final_rate = 0, clip = 1 }
    """
    netrun.train(german(layers, 'corpus "long.tsv"'), seed=1, threads=1)
    assert netrun.name(netc.load("model.net"), ["a", "e"])["pronunciation"] == [" ".join(long), "t a"]
