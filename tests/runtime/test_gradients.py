"""The layer kernels against plain NumPy, and their gradients against finite differences."""

import numba
import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import netrun
from layer_graphs import graphs
from layer_reference import Pass, loss, patterns, run
from netrun.kernels import functions
from netrun.kernels.lanes import WIDTH, load, store
from netrun.kernels.unrolled.layout import Objective
from netrun.learning.updates import Updater, initial_blocks


def kernel_gradient(updater, blocks, scales, objective):
    updater.load(blocks)
    updater.learner.gradients[:] = 0
    drawn = np.arange(len(updater.rows))
    marks = updater.add_gradient(drawn, np.ones_like(drawn), scales, objective)
    return marks.loss * scales.sum(), updater.packing.unpack(updater.learner.gradients.sum(axis=0))


LEAKY = """input letters = symbols(spelling)
    layer encoder = leaky(7, {0}) reversed from letters, previous encoder {{ rate = 0.3 }}
    layer decoder = leaky(70, {0}) from last encoder, previous said {{ rate = 0.6 }}
    output said = symbols(pronunciation) with softmax, end from decoder"""

ALIGNED = """input letters = symbols(spelling)
    layer ahead = srn(5, tanh) reversed from letters
    layer decoder = lstm(6) from letters, ahead, previous said
    output said = symbols(pronunciation) with softmax, stress, aligned from decoder"""


@settings(max_examples=40)
@example(layers=ALIGNED, squared=False, radius=0.0, threads=2)
@example(layers=LEAKY.format("logistic"), squared=False, radius=0.0, threads=1)
@example(layers=LEAKY.format("tanh"), squared=True, radius=0.0, threads=2)
@example(layers=LEAKY.format("linear"), squared=False, radius=0.0, threads=3)
@given(layers=graphs(), squared=st.booleans(), radius=st.sampled_from([0.0, 0.3]), threads=st.integers(1, 3))
def test_gradients_match_finite_differences(german, layers, squared, radius, threads):
    network, random = german(layers), np.random.default_rng(0)
    with Updater(network, network.values(), 1, threads) as updater:
        blocks = {
            n: b + random.normal(0, 0.05, b.shape).astype(np.float32)
            for n, b in initial_blocks(network, network.values(), 1).items()
        }
        scales = random.uniform(0.5, 2, len(updater.rows))
        total, gradient = kernel_gradient(updater, blocks, scales, Objective(True, squared, radius, 0))
    exact = {name: block.astype(np.float64) for name, block in blocks.items()}

    def reference(blocks):
        return sum(
            s * loss(run(network, blocks, row), squared, radius)
            for row, s in zip(updater.rows, scales, strict=True)
        )

    assert total == pytest.approx(reference(exact), rel=1e-4)
    for name, block in exact.items():
        nudge = 1e-7 * random.normal(size=block.shape)
        slope = (reference(exact | {name: block + nudge}) - reference(exact | {name: block - nudge})) / 2e-7
        assert (gradient[name] * nudge).sum() / 1e-7 == pytest.approx(
            slope, abs=1e-4 + 2e-4 * float(np.linalg.norm(gradient[name]))
        ), name


@pytest.mark.parametrize(("margin", "noise"), [(0.0, 0.0), (0.1, 0.5)])
def test_gradients_pass_through_dropout_and_noise(german, margin, noise):
    network = german(
        """input letters = symbols(spelling)
        layer encoder = lstm(40) reversed from letters { dropout = 0.5 }
        layer decoder = srn(40, tanh) from last encoder { dropout = 0.3 }
        output said = symbols(pronunciation) with softmax, end from decoder"""
    )
    with Updater(network, network.values(), 1, 1) as updater:
        blocks, scales = initial_blocks(network, network.values(), 1), np.ones(len(updater.rows))

        def measure(blocks, key=5):
            return kernel_gradient(updater, blocks, scales, Objective(True, False, 0.0, key, margin, noise))

        total, gradient = measure(blocks)
        assert measure(blocks, key=6)[0] != total
        for name, slope in gradient.items():
            nudge = 0.01 * slope / np.linalg.norm(slope)
            change = (
                measure(blocks | {name: blocks[name] + nudge})[0]
                - measure(blocks | {name: blocks[name] - nudge})[0]
            )
            assert change / 0.02 == pytest.approx(float(np.linalg.norm(slope)), rel=0.02), name


def test_an_aligned_output_is_fed_back_what_it_said(german):
    network = netrun.train(
        german(ALIGNED, "train { updates = 3, batch = 4, rate = 0.05 }"), seed=1, save=False
    )
    (letters, output), words = network.codings, ["Kamel", "Tal", "Tasse"]
    for word, said in zip(words, netrun.name(network, words)["pronunciation"], strict=True):
        shown, fed_back, expected = patterns(letters, letters.alphabet.read(word)), [], ()
        one = Pass(network, network.weights.blocks, [shown, fed_back])
        for step in range(len(shown)):
            best = one.state(network.task.reading, step).argmax()
            fed_back.append(np.eye(len(output.units))[best])
            expected += output.groups[best]
        assert said == " ".join(expected)


@pytest.mark.parametrize("optimiser", ["sgd", "momentum", "adamw"])
def test_optimisers_follow_their_formulas(german, optimiser):
    recipe = f"train {{ updates = 3, batch = 1, rate = 0.01, weight_decay = 0.5, clip = 0.1, optimiser = {optimiser} }}"
    layers = "input a = symbols(spelling)\nlayer h = srn(5, tanh) from a\noutput b = symbols(spelling) with ahead, end from h"
    german(layers)
    with open("one.tsv", "w") as file:
        file.write("word\tipa\nTal\tta\n")
    network = german(layers, f'corpus "one.tsv"\n{recipe}')
    with Updater(network, network.values(), 1, 1) as updater:
        blocks = initial_blocks(network, network.values(), 1)
        mean, square = dict.fromkeys(blocks, 0), dict.fromkeys(blocks, 0)
        for count in (1, 2, 3):
            gradient = kernel_gradient(updater, blocks, np.ones(1), Objective(True, False, 0.0, 0))[1]
            shrink = 0.1 / np.sqrt(sum((g**2).sum() for g in gradient.values()))
            for name, change in gradient.items():
                change = change * shrink
                if optimiser == "momentum":
                    change = mean[name] = 0.9 * mean[name] + change
                elif optimiser == "adamw":
                    mean[name], square[name] = (
                        0.9 * mean[name] + 0.1 * change,
                        0.99 * square[name] + 0.01 * change**2,
                    )
                    change = (
                        mean[name] / (1 - 0.9**count) / (np.sqrt(square[name] / (1 - 0.99**count)) + 1e-8)
                    )
                blocks[name] = blocks[name] * (1 - 0.005 * ("bias" not in name)) - 0.01 * change
    for name, block in netrun.train(network, seed=1, save=False).weights.blocks.items():
        np.testing.assert_allclose(block, blocks[name], atol=1e-5)


@pytest.mark.parametrize(("name", "exact"), [("tanh", np.tanh), ("logistic", lambda x: 1 / (1 + np.exp(-x)))])
def test_activation_functions_are_accurate(name, exact):
    function = getattr(functions, name)

    @numba.njit
    def apply(values):
        for start in range(0, len(values), WIDTH):
            store(values, start, function(load(values, start)))
        return values

    x = np.concatenate([np.linspace(-20, 20, 1000 * WIDTH - 3), [-500, 500, np.nan]]).astype(np.float32)
    np.testing.assert_allclose(apply(x.copy()), exact(x.astype(np.float64)), atol=3e-7)
