"""Timed inputs, primes, races and latencies, against the equations."""

import itertools
from collections import Counter, defaultdict

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import netc
import netrun
from netc.ir.arrays import NONE
from netc.ir.ports import Manner
from netrun.engine.trials import FOREVER, Event
from netrun.tasks.items import Request
from tick_reference import assert_follows_the_equations

# A pool of each rule, and a chain whose control nodes are reached at times that the inputs decide.
POOLS = """
pool seen { decay = 0.1, rest = 0.05, floor = -0.2, inhibition = 0.1 }
pool summed { rule = linear, decay = 0.2, threshold = 0.1, ceiling = 2 }
pool slow { rule = leaky, rate = 0.2, activation = logistic, inhibition = 0.5 }
pool spoken { rule = leaky, rate = 0.3, activation = linear }
node a, b in seen
node c in summed
node d, e in slow
node x, y in spoken
link a -> c weight 0.3
link b -> e weight 2
link c -> d weight 1.5
link d -> x weight 1
link e -> y weight 1
chain speech {
    ready after 3 steps
    first says spoken after 2 steps above 0.4
    second says spoken after 3 steps above 0.4
    rest after 6 steps
}
run { noise = 0.02, limit = 60 }
"""
NODES = {"a": "seen.a", "b": "seen.b", "c": "summed.c", "d": "slow.d", "x": "spoken.x"}
MANNERS = {"start": Manner.SET, "clamp": Manner.CLAMP, "drive": Manner.DRIVE}

RACE = """
pool words { rule = linear, decay = 0.05 }
pool deadline { rule = linear }
node cat, dog in words
node no in deadline
link respond -> no weight 0.05
respond word from words above 0.6
respond nonword from deadline above 0.5
run { noise = 0.05, limit = 12 }
target cat { drive cat at 0.06, response correct when cat }
prime dog { drive dog at 0.05 }
"""


def timed_inputs(cues):
    """As (manner, node, level, onset, cue, duration)."""
    return st.lists(
        st.tuples(
            st.sampled_from(list(MANNERS)),
            st.sampled_from(list(NODES)),
            st.sampled_from([-0.4, 0.3, 0.8, 1.5]),
            st.integers(0, 6),
            st.sampled_from([None, *cues]),
            st.sampled_from([None, 1, 2, 5]),
        ),
        min_size=1,
        max_size=4,
    )


def written(inputs):
    lines = []
    for manner, node, level, onset, cue, duration in inputs:
        line = f"{manner} {node} at {level}"
        if onset:
            line += f" after {onset} steps"
        if cue:
            line += f" from {cue}"
        if duration and manner != "start":
            line += f" for {duration} steps"
        lines.append(line)
    return ", ".join(lines)


def events_of(network, inputs, shown_at=0, shown_for=FOREVER, strength=1):
    states = {network.names[s.node]: index for index, s in enumerate(network.ticks.states) if s.node != NONE}
    return [
        Event(
            network.labels.index(NODES[node]),
            MANNERS[manner],
            states[cue] if cue else NONE,
            onset if cue else shown_at + onset,
            duration or shown_for,
            level * strength,
        )
        for manner, node, level, onset, cue, duration in inputs
    ]


def constants(network):
    return [Event(node, Manner.SET, NONE, 0, 0, 1.0) for node in network.ticks.preset]


@given(inputs=timed_inputs(["ready", "first", "second", "rest"]), run=st.integers(1, 100))
@example(inputs=[("clamp", "a", 0.8, 2, None, 2), ("clamp", "a", 0.3, 0, None, 2)], run=1)
@example(inputs=[("start", "c", 0.8, 5, None, None), ("clamp", "c", 0.3, 2, "first", None)], run=1)
def test_timed_inputs(build, inputs, run):
    network = build(f"{POOLS}target t {{ {written(inputs)} }}")
    assert_follows_the_equations(
        network, "t", run=run, events=constants(network) + events_of(network, inputs)
    )


@settings(max_examples=40)
@given(inputs=timed_inputs(["second"]), soa=st.integers(-7, 7), duration=st.sampled_from([0, 2, 9]))
def test_a_prime_before_or_after_the_target(build, inputs, soa, duration):
    target = [("drive", "a", 0.3, 0, None, None), ("clamp", "b", 0.8, 1, None, 2)]
    network = build(
        f"""{POOLS}
        target t {{ {written(target)} }}
        prime p {{ {written(inputs)} }}
        prime {{ duration = {duration}, strength = 0.5 }}"""
    )
    until_the_target = soa if soa > 0 else FOREVER
    primed = events_of(network, inputs, -soa, duration or until_the_target, 0.5)
    events = constants(network) + primed + events_of(network, target)
    assert_follows_the_equations(network, "t", prime="p", soa=soa, events=events)


@pytest.mark.parametrize("soa", [-3, 0, 4])
@pytest.mark.parametrize(
    ("network", "target", "prime"),
    [("picture_word", "cat", "dog"), ("lintu_metso", "linnu+ssa", "metso+ssa")],
)
def test_primes_in_bundled_networks(network, target, prime, soa):
    assert_follows_the_equations(network, target, prime=prime, soa=soa)


@pytest.mark.parametrize(("duration", "shared", "other"), [(0, 5, 5), (3, 3, 3), (8, 5, 8)])
def test_a_typed_prime_gives_way_where_the_target_has_its_letter(duration, shared, other):
    network = netc.load("interactive_activation")

    def node(slot, letter):
        return network.labels.index(f"shown{slot}.{letter}")

    prime = [
        Event(node(slot, letter), Manner.CLAMP, NONE, -5, other if letter == "i" else shared, 1.0)
        for slot, letter in enumerate("wirk", 1)
    ]
    target = [Event(node(slot, letter), Manner.SET, NONE, 0, 0, 1.0) for slot, letter in enumerate("work", 1)]
    events = constants(network) + prime + target
    parameters = {"prime.duration": duration}
    assert_follows_the_equations(network, "work", prime="wirk", parameters=parameters, events=events)


def test_a_nonword_loses_the_race_to_no():
    expected = assert_follows_the_equations("interactive_activation", "mave")
    assert [expected.network.names[node] for node in expected.said] == ["no"]


def test_criteria_race(build):
    network = build(RACE)
    runs = [assert_follows_the_equations(network, "cat", run=run) for run in range(1, 41)]
    assert {network.names[node] for run in runs for node in run.said} >= {"cat", "no"}
    assert any(run.stalled for run in runs)


@pytest.mark.parametrize(("word", "no", "said"), [(0.9, 0.7, "cat"), (0.8, 0.75, "no")])
def test_of_two_past_their_criteria_the_further_wins(build, word, no, said):
    network = build(f"{RACE}target both {{ clamp cat at {word}, clamp no at {no} }}")
    assert_follows_the_equations(network, "both")
    assert netrun.produce(network, "both", noise=0)["output"] == [said]


def rows_of(table, *columns):
    return [tuple(row.get(column) for column in columns) for row in table]


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("cued", [False, True])
def test_an_item_is_the_same_alone_and_among_other_soas(build, threads, cued):
    network = build(
        f"""{POOLS}
        target t {{ drive a at 0.3, clamp b at 0.8 after 1 step for 2 steps }}
        target u {{ start b at 1, drive c at 0.4 {"from second" if cued else ""} for 9 steps }}
        prime p {{ clamp b at 0.9, drive y at 0.2 for 12 steps }}"""
    )
    primed = [Request(name, prime="p", soa=soa) for soa in (4, -3, 0, 9, -8) for name in "tu"]
    requests = [Request("t"), *primed, Request("u")]

    def runs(wanted):
        table = netrun.produce(network, wanted, runs=37, each_run=True, seed=2, threads=threads)
        return rows_of(table, "target", "soa", "run", "output", "latency", "steps")

    together = runs(requests)
    assert together == [row for request in requests for row in runs([request])]
    assert len({row[3:] for row in together}) > 5


def many_words():
    """Many items, outputs and latencies, all small numbers, which a weak hash of the three would confuse."""
    names = [f"w{number}" for number in range(12)]
    targets = (f"target {name} {{ drive {name} at 0.02 }}" for name in names)
    lines = ["pool words { rule = linear }", f"node {', '.join(names)} in words", *targets]
    return "\n".join([*lines, "respond from words above 0.5", "run { noise = 0.1, limit = 15 }"]), names


@pytest.mark.parametrize("name", ["many words", "race", "dell", "lintu_metso"])
def test_counts_are_the_tally_of_the_single_runs(build, name):
    if name == "many words":
        source, targets = many_words()
        network = build(source)
    elif name == "race":
        network, targets = build(RACE), [Request("cat", prime="dog", soa=soa) for soa in (-2, 0, 3)]
    else:
        network, targets = name, {"dell": ["cat"], "lintu_metso": ["linnu+ssa", "metso+ssa"]}[name]
    options = {"runs": 1500, "first_run": 7, "seed": 4}
    alike = defaultdict(list)
    for row in netrun.produce(network, targets, each_run=True, threads=1, **options):
        alike[row["item"], row["output"], row["category"]].append(row)
    counted = netrun.produce(network, targets, threads=2, **options)

    assert Counter(rows_of(counted, "item", "output", "category")) == Counter(alike.keys())
    assert len(counted) > len(targets)
    for row in counted:
        runs = alike[row["item"], row["output"], row["category"]]
        assert (row["count"], row["first_run"]) == (len(runs), runs[0]["run"])
        assert row["steps"] == pytest.approx(np.mean([run["steps"] for run in runs]))
        latencies = [run["latency"] for run in runs if run["latency"] is not None]
        assert row.get("latency") == (pytest.approx(np.mean(latencies)) if latencies else None)
        if len(latencies) > 1:
            assert row["latency_sd"] == pytest.approx(np.std(latencies, ddof=1))
            for percent in (10, 30, 50, 70, 90):
                assert row[f"latency_q{percent}"] == pytest.approx(np.percentile(latencies, percent))


def test_the_two_kernels_agree_on_a_leaky_network(german, build):
    layers = """
        input letters = symbols(spelling)
        layer h = leaky(5, logistic) from letters, previous h { rate = 0.35 }
        output next = symbols(spelling) with ahead, end from h
        train { updates = 30, batch = 8, optimiser = adamw, rate = 0.1 }
    """
    trained, word = netrun.train(german(layers), seed=1, save=False), "tassel"
    blocks = trained.weights.blocks
    letters = [f'"{unit}"' for unit in trained.codings[0].units]
    units = [f"h{number}" for number in range(5)]
    senders = {"letters->h": letters, "previous.h->h": units, "bias->h": ["constant.on"]}
    links = [
        f"link {sender} -> {unit} weight {blocks[block][row, column]:.9f}"
        for block, names in senders.items()
        for (row, sender), (column, unit) in itertools.product(enumerate(names), enumerate(units))
    ]
    clamps = [f'clamp "{letter}" at 1 after {step} steps for 1 step' for step, letter in enumerate(word)]
    lines = [
        "pool letters { rule = linear, decay = 1 }",
        "pool p { rule = leaky, rate = 0.35, activation = logistic }",
        f"node {', '.join(letters)} in letters",
        f"node {', '.join(units)} in p",
        *links,
        f"chain reading {{ answer says p after {len(word)} steps }}",
        f"target word {{ {', '.join(clamps)} }}",
    ]
    ticked = netrun.trace(build("\n".join(lines), "pools.net"), "word", nodes=["p"])["activation"]
    unrolled = netrun.trace(trained, word, nodes=["h"])["activation"]
    assert len(unrolled) == len(word) * len(units)
    np.testing.assert_allclose(ticked[len(units) :], unrolled, atol=1e-6)  # a pool's step 0 is its rest
