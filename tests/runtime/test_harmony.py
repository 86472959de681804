"""Harmony in several dimensions. The Turkish forms here are model-labelled."""

import pytest

import netc
import netrun
from netc.ir.morphology import Morphology
from netrun.tasks.forms import Forms

FORMS = {
    "göz:pl.nom": "gözler",
    "kol:pl.nom": "kollar",
    "göz:sg.gen": "gözün",
    "kız:sg.gen": "kızın",
    "ev:sg.acc": "evi",
    "okul:sg.1pl.abl": "okulumuzdan",
    "göz:pl.1sg.acc": "gözlerimi",  # the plural's vowel unrounds what follows
    "kuş:sg.loc": "kuşta",
    "kuş:pl.loc": "kuşlarda",
    "kitap:sg.dat": "kitaba",
    "köprü:sg.gen": "köprünün",
    "kapı:sg.1pl.dat": "kapımıza",
}


@pytest.fixture(scope="module")
def turkish():
    return netc.load("turkish")


def test_suffixes_agree_in_backness_and_rounding(turkish):
    table = netrun.produce(turkish, list(FORMS), noise=0)
    assert table["output"] == table["intended"] == list(FORMS.values())


@pytest.mark.parametrize("competitor", [None, "süt"])
def test_every_form_is_said_as_its_morphs_spell(turkish, competitor):
    morphology = turkish.port(Morphology)
    stems = [stem for stem in morphology.stems if stem.name != competitor]
    targets = [form.name for stem in stems for form in Forms(morphology).all_forms(stem)]
    assert len(targets) == 36 * len(stems)
    assert all(netrun.produce(turkish, targets, competitor=competitor, noise=0)["is_correct"])


def test_a_suffix_follows_the_vowel_that_was_said(turkish):
    def slips(**parameters):
        table = netrun.produce(
            turkish, "kız:sg.gen", competitor="göz", runs=4000, seed=1, noise=0.03, parameters=parameters
        )
        return [row for row in table if row["output"][1:2] == "ö"]

    counts = {row["output"][2:]: row["count"] for row in reversed(slips())}
    assert max(counts, key=counts.get) == "zün"
    assert {row["keeps_harmony"] for row in slips() if row["output"].endswith("zün")} == {True}
    without = slips(**{"harmony.influence": 0})
    assert {row["keeps_harmony"] for row in without if not row["output"].endswith("ün")} == {False}


@pytest.mark.parametrize(
    ("written", "said", "keeps"),
    [
        ("kız lAr", "kuzlar", True),  # a low vowel may follow a rounded one
        ("kız lAr", "kizlar", False),
        ("kız In", "kuzun", True),
        ("kız In", "kuzın", False),
        ("kız In", "küzun", False),
    ],
)
def test_a_slip_can_break_either_dimension(turkish, written, said, keeps):
    phonology = turkish.port(Morphology).phonology
    assert phonology.keeps_harmony(list(map(tuple, written.split())), tuple(said)) == keeps
