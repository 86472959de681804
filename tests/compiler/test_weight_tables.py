"""Weights as plain tables, out and in."""

from pathlib import Path

import numpy as np
import pytest

import netc
import netrun

SOURCE = "input seen = units(3)\noutput said = units(2) with linear from seen"


@pytest.mark.parametrize(("model", "words"), [("plaut", ["pint", "blape"]), ("reader", ["uphill", "blape"])])
def test_exported_weights_come_back_whole(command, model, words):
    before = netrun.name(model, words)
    assert command(f"netc weights {model}.net --export tables").returncode == 0
    assert command(f"netc weights {model}.net --import tables").returncode == 0
    after = netrun.name(model, words)
    assert after.provenance["weights"] == f"{model}.weights"
    assert after.provenance["weights_hash"] == before.provenance["weights_hash"]
    assert after["latency"] == before["latency"]


def test_a_table_has_a_row_for_each_receiver_and_its_units_are_named():
    netc.export_weights("plaut", "tables")
    assert np.loadtxt("tables/graphemes_to_hidden.tsv").shape == (100, 105)
    assert "graphemes,21,onset.ch" in Path("tables/units.csv").read_text(encoding="utf-8")


def imported(build, weights, bias="0\n10\n", name="seen_to_said.tsv"):
    build(SOURCE)
    Path("in").mkdir()
    Path("in", name).write_text(weights, encoding="utf-8")
    Path("in/bias_to_said.tsv").write_text(bias, encoding="utf-8")
    Path("one.ex").write_text("I: 1 10 100;", encoding="utf-8")
    netc.import_weights("model.net", "in")
    (row,) = netrun.example_activations("model.net", "said", "one.ex")
    return row["said_1"], row["said_2"]


@pytest.mark.parametrize(
    ("name", "weights"),
    [
        ("seen_to_said.tsv", "1\t2\t3\r\n-1\t0\t5e-1\r\n\r\n"),
        ("seen_to_said.txt", " 1  2 3\n-1 0 .5\n"),
        ("Seen_to_said.CSV", '"","V1","V2","V3"\n"1",1,2,3\n"2",-1,0,0.5\n'),
        ("seen_to_said.csv", ",0,1,2\n0,1,2,3\n1,-1,0,0.5\n"),
        ("seen_to_said.csv", '"";"V1";"V2";"V3"\n"1";1;2;3\n"2";-1;0;0,5\n'),
        ("seen_to_said.csv", "a,b,c\n1,2,3\n-1,0,0.5\n"),
    ],
)
def test_tables_as_programs_write_them(build, name, weights):
    assert imported(build, weights, name=name) == (321, 59)


@pytest.mark.parametrize(
    ("name", "weights", "message"),
    [
        ("seen_to_said.tsv", "1 2\n3 4\n5 6\n", "has 3 rows, and needs 2 rows.*transpose it"),
        ("seen_to_said.tsv", "1 2 3\n4 5\n", "seen_to_said.tsv:2: has 2 cells"),
        ("seen_to_said.tsv", "1 2 3\n4 NaN 6\n", "seen_to_said.tsv:2: 'NaN' is no weight"),
        ("seen_to_sad.tsv", "1 2 3\n4 5 6\n", "has no such projection"),
        ("notes.txt", "", "lacks seen_to_said.tsv"),
    ],
)
def test_a_table_that_does_not_fit_is_refused(build, name, weights, message):
    with pytest.raises(netc.NetcError, match=message):
        imported(build, weights, name=name)
    assert not Path("model.weights").exists()


def test_nothing_is_written_over_unasked(build):
    imported(build, "1 2 3\n4 5 6\n")
    with pytest.raises(netc.NetcError, match="holds trained weights"):
        netc.import_weights("model.net", "in")
    with pytest.raises(netc.NetcError, match="--force"):
        netc.export_weights("model.net", "in")
    assert Path("in/seen_to_said.tsv").read_text(encoding="utf-8") == "1 2 3\n4 5 6\n"


def test_named_columns_must_be_in_the_order_of_their_units():
    netc.export_weights("sentences", "tables")
    path, units = Path("tables/heard_to_hidden.tsv"), netc.load("sentences").layer_ports[0].units
    path.write_text("\t".join(reversed(units)) + "\n" + path.read_text(encoding="utf-8"), encoding="utf-8")
    with pytest.raises(netc.NetcError, match="'woman' is out of place"):
        netc.import_weights("sentences", "tables")
