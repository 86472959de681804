"""Layers that step with events: the kernel against plain NumPy, and its gradients against finite differences."""

from pathlib import Path

import numpy as np
import pytest
from msgspec.structs import replace

import event_reference as reference
import netc
import netrun
from netc.ir.fingerprint import fingerprint
from netc.ir.weights import Weights
from netrun.kernels.unrolled.layout import Objective
from netrun.learning.updates import Updater, initial_blocks
from netrun.tasks.scoring import chosen_uses

EXAMPLES = """
name: steady I: 1 0 .5 T: 1 0 - .25;
name: changing 3 [0 max: 0.7 grace: 0] [1 max: 1.5] [0] i: 0 t: 1 i: 1 2 T: {-} * I: - 1 0 T: 0 0 1 1;
name: late 2 [1 grace: 0.5] [] I: .2 .3 .9 [1] t: 0 3;
"""
TABLE = """sentence,word,a,b,c,size
the cat sat,cat,1,0,,-2.5
a dog,dog,0,1,1,0.5
the dog sat down,act,0.5,-,0,4
"""
COUNTED = 'corpus "some.ex"\ninput seen = units(3)\n'
RECIPE = "train { updates = 1, batch = 1, rate = 0.1 }"
NETWORKS = {
    "integrated inputs": COUNTED
    + """layer hidden = 70 logistic from seen, said
        output said = units(4) from hidden, said
        settle { ticks = 4, duration = 2, grace = 1 }""",
    "integrated outputs": COUNTED
    + """layer hidden = 5 tanh from seen, hidden { time_constant = 0.6, start = -0.3 }
        output said = units(4) from hidden { start = 0.2 }
        settle { ticks = 3, integrate = outputs }""",
    "one of each": COUNTED
    + """layer hidden = 5 linear from seen { integrate = outputs, time_constant = 0.1 }
        output said = units(4) with tanh from hidden, seen
        settle { ticks = 2, duration = 1.5 }""",
    "feed-forward": COUNTED + "layer hidden = 5 logistic from seen\noutput said = units(4) from hidden",
    "clamped by a file": """corpus "some.ex"
        input seen = units(1)
        output held = units(2) with clamp from held, said, seen { integrate = outputs }
        output said = units(2) from held
        settle { ticks = 3 }""",
    "carried context": """corpus "some.csv"
        input heard = tokens(sentence)
        layer hidden = srn(6, tanh) from heard, previous next
        layer memory = lstm(3) from hidden, previous heard
        output size = columns(size) with linear from memory
        output next = tokens(sentence) with ahead, softmax from hidden
        examples { carry = 2 }""",
    "softmax that settles": """corpus "some.csv"
        input heard = tokens(sentence)
        output next = tokens(sentence) with ahead, softmax from heard, next
        settle { ticks = 2, duration = 1 }
        examples { carry = 1 }""",
    "tasks": """corpus "some.csv"
        input letters = slots(spelling, 3)
        layer hidden = 6 logistic from letters, meaning, sounds
        output meaning = columns(a to c) from hidden { integrate = outputs }
        output sounds = slots(spelling, 1, 1, 2) from hidden
        settle { ticks = 2, duration = 3, grace = 1 }
        task reading from letters to sounds and meaning { share = 2 }
        task speaking from meaning to sounds { duration = 2 }
        task sounding from letters to sounds without meaning
        task holding from meaning and sounds to meaning and sounds { release = 1 }""",
}


@pytest.fixture(params=NETWORKS)
def network(request, build):
    Path("some.ex").write_text(EXAMPLES, encoding="utf-8")
    Path("some.csv").write_text(TABLE, encoding="utf-8")
    return build(f"{NETWORKS[request.param]}\n{RECIPE}")


def random_blocks(network):
    random = np.random.default_rng(0)
    blocks = initial_blocks(network, network.values(), 1)
    return {
        name: block + random.normal(0, 0.3, block.shape).astype(np.float32) for name, block in blocks.items()
    }


def holding(network, blocks):
    return replace(network, weights=Weights(blocks, fingerprint(network, network.values()), 1, 1, 1, 1, ()))


def ticks(network):
    return int(network.values().get("settle.ticks", 1))


@pytest.mark.parametrize(("squared", "margin", "threads"), [(False, 0.0, 1), (False, 0.1, 2), (True, 0.1, 3)])
def test_gradients_match_finite_differences(network, squared, margin, threads):
    blocks, random = random_blocks(network), np.random.default_rng(1)
    with Updater(network, network.values(), 1, threads) as updater:
        updater.load(blocks)
        courses = [(row, use) for use in chosen_uses(network, None) for row in updater.rows]
        scales, drawn = random.uniform(0.5, 2, len(courses)), np.arange(len(courses))
        marks = updater.add_gradient(
            drawn, np.ones_like(drawn), scales, Objective(True, squared, 0.0, 0, margin)
        )
        gradient = updater.packing.unpack(updater.learner.gradients.sum(axis=0))
    exact = {name: block.astype(float) for name, block in blocks.items()}

    def loss(blocks):
        losses = [
            reference.loss(network, blocks, *course, ticks(network), squared, margin) for course in courses
        ]
        return scales @ losses

    assert marks.loss * scales.sum() == pytest.approx(loss(exact), rel=1e-3)
    for name, block in exact.items():
        nudge = 1e-6 * random.normal(size=block.shape)
        slope = (loss(exact | {name: block + nudge}) - loss(exact | {name: block - nudge})) / 2e-6
        tolerance = 1e-4 + 2e-4 * float(np.linalg.norm(gradient[name]))
        assert (gradient[name] * nudge).sum() / 1e-6 == pytest.approx(slope, abs=tolerance), name


def test_activations_follow_the_equations(network):
    blocks, examples = random_blocks(network), network.corpus.examples
    trained = holding(network, blocks)
    for use in chosen_uses(network, None):
        for index, group in enumerate(network.groups):
            table = netrun.example_activations(trained, group.name, task=use.name or None)
            units = [column for column in table.columns if column.startswith(f"{group.name}_")]
            for row, name in enumerate(network.corpus.words):
                found = [[each[unit] for unit in units] for each in table if each["example"] == name]
                expected = [now[index] for now, _ in reference.run(network, blocks, row, use, ticks(network))]
                assert len(found) >= examples.first_event[row + 1] - examples.first_event[row]
                np.testing.assert_allclose(found, expected[-len(found) :], atol=1e-5)


@pytest.mark.parametrize(
    "network", ["integrated inputs", "integrated outputs", "carried context"], indirect=True
)
def test_the_error_of_a_test_is_the_loss(network):
    blocks = random_blocks(network)
    (use,) = chosen_uses(network, None)
    expected = [reference.loss(network, blocks, row, use, ticks(network), False) for row in range(3)]
    assert netrun.test(holding(network, blocks))["error"] == pytest.approx(expected, rel=1e-3)


ONE_UNIT = """corpus "one.ex"
    input seen = units(1)
    output said = units(1) from seen
    train {{ updates = 1, batch = 1, rate = 0.1 }}
    settle {{ ticks = 50, duration = 2, {} }}"""


def one_unit(build, settings, more=""):
    """Its net input approaches 4 times its input, so its course is known."""
    Path("one.ex").write_text("I: 1 T: 1; I: .25 T: 1; I: -1 T: 1;", encoding="utf-8")
    network = build(f"{ONE_UNIT.format(settings)}\n{more}")
    return holding(
        network, {"bias->said": np.zeros((1, 1), np.float32), "seen->said": np.full((1, 1), 4, np.float32)}
    )


def course(given):
    return 1 / (1 + np.exp(-4 * given * (1 - 0.98 ** np.arange(1000))))


def test_latency_is_the_time_to_settle(build):
    table = netrun.test(one_unit(build, "change = 0.0002"))
    expected = [(1 + np.argmax(abs(np.diff(course(given))) < 0.0002)) / 50 for given in (1, 0.25, -1)]
    assert max(expected) > 2 and table["latency"] == pytest.approx(expected)
    assert table["correct"] == [True, True, False]


def test_a_network_that_has_not_settled_by_the_limit_has_no_latency(build):
    assert netrun.test(one_unit(build, "change = 1e-6, limit = 3"))["latency"] == [None] * 3


def test_an_output_that_never_moves_enough_has_no_latency(build):
    assert netrun.test(one_unit(build, "change = 0.5"))["latency"] == [None] * 3


def test_targets_that_could_never_count_are_refused(build):
    network = one_unit(build, "grace = 1")
    Path("short.ex").write_text("I: 1 T: 1; [max: 1] I: 1 T: 1;", encoding="utf-8")
    with pytest.raises(netc.NetcError, match="no target of example 2 would count"):
        netrun.test(network, "short.ex")


def test_latency_is_the_time_to_pass_a_criterion(build):
    table = netrun.test(
        one_unit(build, "grace = 1", "examples { criterion = 0.2 }\nlatency = 100 * reaching")
    )
    assert table["latency"] == [pytest.approx(100 * np.argmax(course(1) > 0.8) / 50), None, None]
    assert table["correct"] == [True, False, False]


def test_an_example_gives_the_same_alone_or_in_a_list():
    words = ["pint", "yacht", "blape", "strength"] * 40
    together = netrun.name("plaut", words, threads=2)["latency"]
    assert together == [netrun.name("plaut", [word], threads=1)["latency"][0] for word in words[:4]] * 40


def test_examples_that_would_last_too_long_are_refused(build):
    with pytest.raises(netc.NetcError, match="the limit is 100,000"):
        netrun.train(one_unit(build, "grace = 1"), parameters={"settle.duration": 5000}, save=False)
