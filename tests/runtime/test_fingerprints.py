"""A fingerprint changes if and only if training would."""

from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import netc
import netrun

SOURCE = """
symbols spelling {{
    vowels {vowels}
    consonants m t
}}
symbols pronunciation {{
    vowels a i
    consonants m t
    stress "" ˌ ˈ before vowels
}}
corpus "words.tsv" {{ {sets} }}
parameter four = 4
input letters = {letters}
layer encoder = {encoder} from letters{spread} {{ {dropout} }}
layer plan = {plan} from last encoder {{ {bias} }}
layer decoder = {decoder}
output said = {said} from {senders}
train {phase} {{
    updates = {updates}, batch = {batch}, rate = 0.02
    {final_rate}
    {schedule}
    {warmup}
    {optimiser}
    {error}
    {radius}
    {decay}
    {clip}
    {scale}
    {freeze}
}}
{more}
"""
TABLE = """spelling\tpronunciation\tfrequency\tsplit
{rows}
mati\t{sounds}\t{frequency}\ttrain
tam\tˈtam\t2\textra
{held_out}\ttest
"""

# The first of each is the source's own. Many differ only in their wording, or matter only along with others.
CHOICES = {
    "vowels": ["a i", "a, i", "i a", "a i u"],
    "sets": ["train on train, hold out test", "train on train and extra", "train on train, hold out extra"],
    "letters": ["symbols(spelling)", "symbols(spelling) with end", "vc_clusters(spelling)"],
    "encoder": ["srn(4, tanh)", "srn(four, tanh)", "srn(5, tanh)", "srn(4, tanh) reversed", "lstm(4)"],
    "spread": ["", " within 0.5", " within 0.2"],
    "dropout": ["", "dropout = 0", "dropout = 0.3", "dropout = 0.6"],
    "plan": ["3 tanh", "(four - 1) tanh", "3 logistic"],
    "bias": ["", "bias = 0", "bias = 0.5"],
    "decoder": [
        "srn(4, tanh) from plan",
        "4 tanh from plan, previous decoder",
        "srn(4, tanh) from plan, previous said",
        "leaky(4, tanh) from plan",
        "leaky(4, tanh) from plan { rate = 0.1 }",
        "leaky(4, tanh) from plan { rate = 0.5 }",
        "leaky(4, logistic) from plan",
    ],
    "said": [
        "symbols(pronunciation) with end",
        "symbols(pronunciation) with stress, end",
        "symbols(pronunciation) with end, stress",
        "symbols(pronunciation) with softmax, end",
    ],
    "senders": ["decoder", "decoder, plan", "plan, decoder"],
    "phase": ["", "early"],
    "updates": ["6", "2 * 3", "7"],
    "batch": ["8", "9"],
    "final_rate": ["", "final_rate = 0.02", "final_rate = 0.005"],
    "schedule": ["", "schedule = linear", "schedule = cosine"],
    "warmup": ["", "warmup = 0", "warmup = 0.5"],
    "optimiser": [
        "",
        "optimiser = sgd",
        "optimiser = momentum",
        "optimiser = momentum, momentum = 0.9",
        "optimiser = momentum, momentum = 0.5",
        "optimiser = adamw",
        "optimiser = adamw, momentum = 0.5",
    ],
    "error": ["", "error = cross_entropy", "error = squared"],
    "radius": ["", "radius = 0", "radius = 0.4"],
    "decay": ["", "weight_decay = 0", "weight_decay = 0.1"],
    "clip": ["", "clip = 0", "clip = 0.01"],
    "scale": [
        "",
        "scale = 1",
        "scale = frequency / 4",
        "scale = frequency / four",
        "scale = sqrt(frequency)",
    ],
    "freeze": ["", "freeze plan", "freeze plan and encoder", "freeze encoder and plan"],
    "more": [
        "",
        "# A comment.",
        "latency = entropy",
        "reading { threshold = 0.2 }",
        "parameter unused = 1",
        "layer nodes = word_nodes from plan\nlayer total = sum from nodes\nlatency = total",
        "train late { updates = 2 }",
    ],
    "rows": ["at\tˈat\t3\ttrain\nmit\tˈmit\t1\ttrain", "mit\tˈmit\t1\ttrain\nat\tˈat\t3\ttrain"],
    "sounds": ["maˈti", "ˈmati", "maˈta"],
    "frequency": ["5", "5.0", "8"],
    "held_out": ["it\tˈit\t2", "tim\tˈtim\t7"],
}
OWN = {place: texts[0] for place, texts in CHOICES.items()}
EDITS = [(place, text) for place, texts in CHOICES.items() for text in texts[1:]]


def trained(choices):
    Path("words.tsv").write_text(TABLE.format(**choices), encoding="utf-8")
    Path("model.net").write_text(SOURCE.format(**choices), encoding="utf-8")
    return netrun.train(netc.compile("model.net"), seed=1, threads=1, save=False).weights


def are_alike(first, second):
    """Up to rounding, which the order of a sum can change."""
    return first.keys() == second.keys() and all(
        block.shape == second[name].shape and np.allclose(block, second[name], rtol=0, atol=1e-5)
        for name, block in first.items()
    )


def assert_fingerprint_follows_training(choices, edits):
    before, after = trained(choices), trained(choices | edits)
    assert (before.fingerprint == after.fingerprint) == are_alike(before.blocks, after.blocks)


@pytest.mark.parametrize(("place", "text"), EDITS)
def test_each_edit_alone(place, text):
    assert_fingerprint_follows_training(OWN, {place: text})


@pytest.mark.parametrize(
    ("given_first", "edit"),
    [
        ({"final_rate": "final_rate = 0.005"}, {"schedule": "schedule = cosine"}),
        ({"scale": "scale = sqrt(frequency)"}, {"frequency": "8"}),
        ({"scale": "scale = frequency / 4"}, {"scale": "scale = frequency / four"}),
        ({"said": "symbols(pronunciation) with stress, end"}, {"sounds": "ˈmati"}),
    ],
)
def test_edits_whose_effect_depends_on_another(given_first, edit):
    assert_fingerprint_follows_training(OWN | given_first, edit)


@settings(max_examples=200)
@given(
    choices=st.fixed_dictionaries({place: st.sampled_from(texts) for place, texts in CHOICES.items()}),
    edits=st.lists(st.sampled_from([*OWN.items(), *EDITS]), min_size=1, max_size=2),
)
def test_any_edits_of_any_source(choices, edits):
    assert_fingerprint_follows_training(choices, dict(edits))
