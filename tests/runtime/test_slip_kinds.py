"""How slips are classified, from their sounds and from the morphs selected. The examples are model-labelled."""

from collections import Counter
from pathlib import Path

import pytest

import netc
import netrun
from netc.ir.morphology import Morphology
from netrun.tasks.alignment import Alignment, Spoken
from netrun.tasks.slips import Slipped

GOOD = Path(__file__).parents[1] / "programs" / "good"


@pytest.fixture(scope="module")
def finnish():
    return netc.load("finnish")


def classified(network, intended, said, rival=""):
    def spoken(text, separator=None):
        return [Spoken((), tuple(word)) for word in text.split(separator)]

    alignment = Alignment(network.port(Morphology).phonology, spoken(intended), spoken(rival))
    slipped = Slipped(alignment, spoken(said, " "))
    return {"category": slipped.category(network.task.slips), **slipped.details()}


@pytest.mark.parametrize(
    ("intended", "said", "rival", "kind"),
    [
        ("linnussa", "minnussa", "metsossa", "word-initial consonant"),
        ("linnussa", "metnussa", "metsossa", "whole initial syllable"),
        ("linnussa", "miknussa", "mikrossa", "whole initial syllable"),
        ("linnussa", "mitnussa", "metsossa", "other"),
        ("linnussa", "mennussa", "metsossa", "word-initial consonant+vowel"),
        ("linnussa", "lennussa", "metsossa", "initial syllable nucleus"),
        ("linnussa", "litnussa", "metsossa", "initial syllable coda"),
        ("linnussa", "letnussa", "metsossa", "initial syllable nucleus+coda"),
        ("linnussa", "linsussa", "metsossa", "later consonant"),
        ("linnussa", "metnunsa", "metsossa", "other"),
        ("linnussa", "linnossa", "metsossa", "other"),
        ("linnussa", "metsossa", "metsossa", "word substitution"),
        ("linnussa", "linnus", "metsossa", "other"),
        ("aamulla", "taamulla", "", "word-initial consonant"),
        ("pöydissä", "päädissä", "", "initial syllable nucleus"),
        ("strutsi", "sutsi", "", "word-initial consonant"),
        ("talossa", "tarossa", "", "later consonant"),
        ("talossa", "", "", "other"),
    ],
)
def test_the_kinds_of_table_1(finnish, intended, said, rival, kind):
    assert classified(finnish, intended, said, rival)["category"] == kind


@pytest.mark.parametrize(
    ("said", "slots", "source"),
    [
        ("mennussa", "onset1 nucleus1", "competitor"),
        ("sinnussa", "onset1", "anticipation"),
        ("linlussa", "onset2", "perseveration"),
        ("linussa", "coda1", "omission"),
        ("pinnussa", "onset1", "outside"),
        ("linnus", "syllable count", "unclear"),
    ],
)
def test_slots_and_sources(finnish, said, slots, source):
    found = classified(finnish, "linnussa", said, "metsossa")
    assert (found["slots"], found["source"]) == (slots, source)


@pytest.mark.parametrize(
    ("said", "kind", "unit"),
    [
        ("minnussa", "blend", "sound"),
        ("metnussa", "blend", "syllable"),
        ("metsossa", "substitution", "word"),
        ("sinnussa", "anticipation", "sound"),
        ("pinnussa", "substitution", "sound"),
        ("linussa", "omission", "sound"),
        ("plinnussa", "addition", "sound"),
        ("prinnussa", "substitution", "cluster"),
    ],
)
def test_a_single_word_has_a_kind_and_a_unit(finnish, said, kind, unit):
    found = classified(finnish, "linnussa", said, "metsossa")
    assert (found["kind"], found["unit"]) == (kind, unit)


@pytest.mark.parametrize(
    ("said", "category", "unit", "slots", "source"),
    [
        ("minnussa letsolla", "exchange", "sound", "word1.onset1 word2.onset1", "word2.onset1 word1.onset1"),
        ("minnussa metsolla", "anticipation", "sound", "word1.onset1", "word2.onset1"),
        ("linnussa mitsolla", "perseveration", "sound", "word2.nucleus1", "word1.nucleus1"),
        ("tinnussa metsolla", "anticipation", "sound", "word1.onset1", "word2.coda1"),
        ("pinnussa metsolla", "substitution", "sound", "word1.onset1", "outside"),
        ("innussa metsolla", "omission", "sound", "word1.onset1", "outside"),
        (
            "metnussa metsolla",
            "anticipation",
            "syllable",
            "word1.onset1 word1.nucleus1 word1.coda1",
            "word2.onset1 word2.nucleus1 word2.coda1",
        ),
        ("metsolla linnussa", "exchange", "word", "word1 word2", "word2 word1"),
        ("pinnussa mitsolla", "other", "sound", "word1.onset1 word2.nucleus1", "outside word1.nucleus1"),
    ],
)
def test_a_slip_in_a_phrase(finnish, said, category, unit, slots, source):
    found = classified(finnish, "linnussa metsolla", said)
    assert found == {"category": category, "kind": category, "unit": unit, "slots": slots, "source": source}


def by_output(network, target, **options):
    """The commonest way to each output."""
    return {row["output"]: row for row in reversed(netrun.produce(network, target, seed=1, **options).rows)}


def test_a_wrong_case_is_told_from_a_wrong_sound(finnish):
    row = by_output(finnish, "lintu:ine.sg", competitor="lintu:ela.sg", runs=300)["linnusta"]
    assert (row["category"], row["kind"], row["unit"]) == (
        "case ending substitution",
        "substitution",
        "morph",
    )
    assert (row["morphs"], row["source"], row["real_word"]) == ("linnu+stA", "competitor", True)


def test_an_ending_can_be_stranded(finnish):
    options = {"prime": "metso lintu", "parameters": {"prime.strength": 1}, "pairs": True}
    row = by_output(finnish, "lintu:ine.sg metso:ade.sg", runs=500, **options)["metsossa linnulla"]
    assert (row["category"], row["kind"], row["unit"]) == ("stranded ending", "exchange", "morph")
    assert row["slots"] == "word1.stem word2.stem"


def test_a_lesion_of_the_forms_gives_agrammatic_errors(finnish):
    outputs = {}
    lesions = ["forms->contexts:remove_links:0.3", "forms:remove_units:0.3"]
    for seed in range(1, 25):
        for row in netrun.produce(finnish, "lintu:ine.sg", lesions=lesions, seed=seed, noise=0):
            outputs[row["output"]] = row["category"]
    assert outputs["lintu"] == "case ending omission"
    assert outputs["lintussa"] == "wrong allomorph"


def test_an_ending_that_belongs_before_another_suffix_is_an_allomorph(finnish):
    table = netrun.produce(finnish, "katu:tra.sg", lesions=["forms->contexts:remove_links:0.15"], seed=2)
    assert (table["output"], table["category"]) == (["kadukse"], ["wrong allomorph"])


def test_a_source_declares_categories_by_kind(build):
    network = build(
        'import "finnish.net"\n'
        'slip "wrong case" when substitution of case_ending\n'
        "slip spoonerism when exchange of onset1\n"
        'slip "wrong word" when substitution of word'
    )
    assert (
        by_output(network, "lintu:ine.sg", competitor="lintu:ela.sg", runs=300)["linnusta"]["category"]
        == "wrong case"
    )
    of_phrase = by_output(network, "lintu:ine.sg metso:ade.sg", runs=300)
    assert of_phrase["minnussa letsolla"]["category"] == "spoonerism"
    assert of_phrase["minnussa metsolla"]["category"] == "anticipation"
    assert classified(network, "linnussa", "metsossa", "metsossa")["category"] == "wrong word"


def test_syllables_are_counted_from_the_stem_after_a_prefix():
    table = netrun.produce(GOOD / "prefix.net", "ma:pl", runs=2000, seed=1, noise=0.03)
    slots = Counter({(row["output"], row["slots"]): row["count"] for row in table if not row["is_correct"]})
    assert slots["kita", "onset1"] + slots["kimi", "nucleus1"] + slots["kiti", "onset1 nucleus1"] > 0
    assert not any("2" in changed for _, changed in slots)
