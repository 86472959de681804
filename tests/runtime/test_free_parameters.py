"""Which parameters a fit frees, and what its result says of itself."""

import math
from pathlib import Path

import pytest

import netc
import netrun


def free(network):
    return {parameter.name for parameter in network.parameters if parameter.free}


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("parameter s = 0.01", {"s", "p"}),
        ("parameter s = 2 * p", {"p"}),
        ("parameter s = 2 * p\nfree s from 0 to 0.2", {"s", "p"}),
    ],
)
def test_a_formula_ends_an_imported_freedom(build, text, names):
    assert free(build(f'import "dell.net"\n{text}')) == names


def test_the_weight_decay_model_has_two():
    assert free(netc.load("weight_decay")) == {"w", "decay"}


@pytest.fixture
def patient():
    Path("p.csv").write_text("id,correct,semantic,nonword\nA,120,20,35\n", encoding="utf-8")
    return "p.csv"


def test_a_free_parameter_that_others_cut_off_is_refused(patient):
    wide = (0.001, 0.1)
    with pytest.raises(netc.NetcError, match="w would change nothing"):
        netrun.fit("weight_decay", patient, free={"w": wide, "s": wide}, parameters={"p": 0.02})
    assert len(netrun.fit("weight_decay", patient, free={"w": wide, "s": wide}, runs=100, seed=1)) == 1


def test_a_result_has_its_criteria_and_what_reproduces_it(patient):
    table = netrun.fit("dell", patient, criterion="likelihood", runs=200, seed=1)
    (row,) = table
    assert row["aic"] == pytest.approx(4 - 2 * row["log_likelihood"])
    assert row["bic"] == pytest.approx(2 * math.log(175) - 2 * row["log_likelihood"])
    assert table.provenance["ranges"] == "s=0.0005:0.1 p=0.0005:0.1"
    Path(patient).write_text("id,correct,semantic,nonword\nA,120,20,36\n", encoding="utf-8")
    assert (
        netrun.fit("dell", patient, runs=100, seed=1).provenance["table_hash"]
        != table.provenance["table_hash"]
    )
