"""What the bundled FinnPro networks do."""

import re
from pathlib import Path

import pytest

import netc
import netrun
from netrun.engine.responses import Outcome
from netrun.tasks.items import Request
from netrun.tasks.job import Job

INITIAL_CONSONANT = "word-initial consonant"
FORMS = {
    "lintu_metso": {"lintu:ine": "linnussa", "metso:ine": "metsossa"},
    "lintu_mikro": {"lintu:ine": "linnussa", "mikro:ine": "mikrossa"},
    "harmony": {
        **{"talo:ine": "talossa", "kylä:ine": "kylässä", "tie:ine": "tiessä"},
        **{"talo:nom": "talo", "kylä:nom": "kylä", "tie:nom": "tie"},
    },
}


@pytest.mark.parametrize("name", FORMS)
def test_every_form_is_right_without_noise(name):
    stems = {target.partition(":")[0] for target in FORMS[name]}
    for target, word in FORMS[name].items():
        for competitor in {"none", *stems} - {target.partition(":")[0]}:
            table = netrun.produce(name, [target, f"{target}.2sg"], competitor=competitor, noise=0)
            assert table["output"] == [word, f"{word}si"]
            assert table["category"] == ["correct"] * 2


def test_removing_the_harmony_nodes_breaks_harmony():
    netc.copy_example("harmony")
    rules = Path("finnish/harmony.net")
    rules.write_text(re.sub(r"(?m)^harmony .*", "", rules.read_text(encoding="utf-8")), encoding="utf-8")
    assert netrun.produce("harmony.net", ["kylä:ine", "tie:ine"], noise=0)["output"] == ["kylässa", "tiessa"]


def test_table_1():
    rows = [row for row in netrun.replicate("finnpro", seed=1) if row["category"] == INITIAL_CONSONANT]
    assert len(rows) == 8
    for row in rows:
        assert row["runs"] == 100_000
        assert 0.10 <= row["error_rate"] <= 0.17
        assert row["paper_low"] <= row["share"] <= row["paper_high"]


@pytest.mark.parametrize("name", ["lintu_metso", "lintu_mikro"])
def test_the_initialness_effect_shrinks_when_the_first_selection_comes_later(name):
    def initial_slips(delay):
        table = netrun.produce(name, "linnu+ssa", runs=20_000, seed=1, parameters={"delay": delay})
        return sum(row["count"] for row in table if row["category"] == INITIAL_CONSONANT)

    assert initial_slips(0) > 2 * initial_slips(5) > 4 * initial_slips(15)


def test_the_intended_word_is_no_slip():
    job = Job(netc.load("lintu_metso"), [Request("lintu:ine", "metso")])
    said = Outcome(tuple("linnussa"), stalled=False, latency=None, count=1, steps=0, first_run=1)
    assert job.category(job.items[0], said) == "correct"
