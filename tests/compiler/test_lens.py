"""The example files of Lens: each construct of their grammar, their faults, and their limits."""

import bz2
import gzip
import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import netc
from netc.data.edges import Edge
from netc.data.lens import parse_lens, read_lens
from netc.data.lens_patterns import lens_examples
from netc.ir.groups import Activation
from netc.ir.vectors import Vectors

N = np.nan
EDGES = [
    Edge("eye", Vectors("input", ("1", "2")), None),
    Edge("left ear", Vectors("input", ("1", "2")), None),
    Edge("mouth", Vectors("output", ("1", "2", "3")), Activation.LOGISTIC),
]


def read(text):
    return lens_examples(parse_lens("t.ex", text), EDGES)[0]


def patterns(text):
    examples = read(text)
    events = np.arange(len(examples.times))
    return [
        np.hstack([shown.at(events) for shown in side.values()])
        for side in (examples.inputs, examples.targets)
    ]


@pytest.mark.parametrize(
    ("text", "inputs", "targets"),
    [
        ("I: 1 .5 -2 1e-1 T: 0 - 1;", [[1, 0.5, -2, 0.1]], [[0, N, 1]]),
        ("I:1 0\n# a comment; T: 1\n  1 T:1;", [[1, 0, 1, 0]], [[1, 0, 0]]),
        ("i: 0 2-3 t: *;", [[1, 0, 1, 1]], [[1, 1, 1]]),
        ("B: 1 0 1;b: 1;", [[1, 0, 1, 0], [0, 1, 0, 0]], [[1, 0, 1], [0, 1, 0]]),
        ("I: (2) 5 (eye 1) 6 T: (1 mouth) 1;", [[0, 6, 5, 0]], [[0, 1, 0]]),
        ('I: ("left ear") 1 {{left ear} 3} 1 ([eye]) 2;', [[2, 0, 1, 3]], [[0, 0, 0]]),
        ("I: {2} * {-1} 1-2 {} 2 T: {-} * {mouth} 0;", [[2, -1, 1, 2]], [[1, N, N]]),
        ("defI: -1 actI: 2 defT: - actT: .9 b: 0;", [[2, -1, -1, -1]], [[0.9, N, N]]),
        ("[defI: - actT: 0.5] b: 1;", [[N, 1, N, N]], [[0, 0.5, 0]]),
        (";; i: 0;", [[0, 0, 0, 0], [1, 0, 0, 0]], [[0, 0, 0], [0, 0, 0]]),
        ("2 i: 0 i: 1 t: 0 t: 2;", [[1, 0, 0, 0], [0, 1, 0, 0]], [[1, 0, 0], [0, 0, 1]]),
        ("2 [*] i: 3 [1] t: 1;", [[0, 0, 0, 1], [0, 0, 0, 1]], [[0, 0, 0], [0, 1, 0]]),
        ("2 [1 actI: 5] [0 actI: 2] [] i: 0;", [[2, 0, 0, 0], [2, 0, 0, 0]], [[0, 0, 0], [0, 0, 0]]),
        (
            "4 [0 2] i: 0 i: 1 t: 2;",
            [[1, 0, 0, 0], [0, 0, 0, 0], [1, 0, 0, 0], [0, 1, 0, 0]],
            [[0, 0, 1], [0, 0, 0], [0, 0, 1], [0, 0, 0]],
        ),
    ],
)
def test_patterns(text, inputs, targets):
    found = patterns(text)
    np.testing.assert_allclose(found[0], inputs)
    np.testing.assert_allclose(found[1], targets)


def test_times_come_from_the_event_or_else_the_header():
    times = read("max: 3 min: 1; 3 [0-1 max: 2.5 grace: 1] [1 grace: 0.5] [2 max: -];").times
    np.testing.assert_array_equal(times, [[2.5, 1], [2.5, 0.5], [3, N]])


def test_names_frequencies_and_procedures():
    text = 'proc: {exec {touch ran} ; \\} }\n;proc: "x" name: {a {b} c} freq: 2.5 2 [proc: (y)];name:d;i: 0;name: "e f";'
    file = parse_lens("t.ex", text)
    found = [(each.name, each.frequency, len(each.events)) for each in file.examples]
    assert found == [("a {b} c", 2.5, 2), ("d", 1, 1), ("2", 1, 1), ("e f", 1, 1)]
    assert "skipped 3 of proc:" in file.account() and not Path("ran").exists()


@pytest.mark.parametrize(("suffix", "pack"), [("", bytes), (".gz", gzip.compress), (".bz2", bz2.compress)])
def test_inspect_says_how_a_file_was_read(command, suffix, pack):
    Path(f"some.ex{suffix}").write_bytes(pack(b"\xef\xbb\xbfname: a 2 I: 0 1 .5\r\nT: (out) - 1;\r\ni: 2-4;"))
    found = json.loads(command(f"netc inspect some.ex{suffix} --format json").stdout)
    assert (found["examples"], found["events"], found["inputs"], found["targets_of_out"]) == (2, 3, 5, 2)
    assert [(row["inputs"], row["targets"]) for row in found["rows"]] == [
        ("1 2=0.5", "(out) 0=- 1"),
        ("", ""),
        ("2-4", ""),
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("I: 1 0\nT: 1", r"t.ex:2:5: expected .* but the file ends"),
        ("I: 1 T: 1\nI: 0 T: 0;", r"t.ex:2:1: these inputs would go to event 1.*is a ; missing"),
        ("I: 1 0 x;", r"t.ex:1:8: expected .* found 'x;'"),
        ("I: 0,5;", r"t.ex:1:5: expected"),
        ("I: 1 1 1 1 1;", r"t.ex:1:4: this reaches unit 4, but the network's inputs have 4"),
        ("\nt: {mouth} 3;", r"t.ex:2:4: this reaches unit 3, but 'mouth' has 3"),
        ("I: (eyes) 1;", r"t.ex:1:4: there is no input called 'eyes'; did you mean eye"),
        ("I: (mouth) 1;", "with clamp"),
        ("i: 0;\nT: 2;", r"t.ex:2:1: the units of 'mouth' go from 0 to 1"),
        ("2 [0] i: 0 [0-1] i: 1;", "event 0 has inputs already"),
        ("2 [2];", "there is no event 2"),
        ("i: 3-1;", "goes downwards"),
        ("name: {a;", r"t.ex:1:7: this \{ is never closed"),
        ("freq: -1;", "a frequency is a number, 0 or more"),
        ("[max: -2];", "cannot be below 0"),
        ("I: 1e400;", "larger than the limit"),
        pytest.param("I: " + "1" * 300_000 + "-;", "t.ex:1:4: expected", id="endless number"),
        ("0;", "a count of events from 1 to 100,000"),
        ("100000;" * 51, "the limit is 5,000,000 events"),
        ("# nothing\n", "has no examples"),
        ("1 0 , 1 ;\n0 1 , 0 ;", "Xerion"),
        ("TAG cat\nCLAMP Ortho ALL FULL\n1 0\n;", "MikeNet"),
    ],
)
def test_a_fault_has_a_place_and_a_cause(text, message):
    with pytest.raises(netc.NetcError, match=message):
        read(text)


@pytest.mark.parametrize(
    ("name", "data", "message"), [("a.bex", b"\xaa" * 8, "binary"), ("a.ex.gz", b"i: 0;", "unpacked")]
)
def test_files_that_are_no_text(name, data, message):
    Path(name).write_bytes(data)
    with pytest.raises(netc.NetcError, match=message):
        read_lens(name)


def test_rows_that_are_too_short_for_the_network_get_a_warning():
    _, (warning,) = lens_examples(parse_lens("t.ex", "I: 1 0 T: 1 0 0;"), EDGES)
    assert "at most 2 values for the 4 input units" in warning


@pytest.mark.parametrize(("header", "warnings"), [("", 1), ("defI: - ;", 0)])
def test_a_default_that_clamps_every_output_gets_a_warning(header, warnings):
    edges = [Edge("both", Vectors("output", ("1", "2"), clamped=True), Activation.LOGISTIC)]
    assert len(lens_examples(parse_lens("t.ex", f"{header} i: 0 t: 1;"), edges)[1]) == warnings


PIECES = 'I: i: T: t: B: b: name: freq: proc: max: grace: defI: actT: ; ; ; [ ] ( ) { } * - " # \n 0 1 2 0-1 .5 1e9 eye mouth \\'


@settings(max_examples=1500)
@given(st.lists(st.sampled_from(PIECES.split(" ")), max_size=14), st.sampled_from(["", " "]))
def test_any_text_is_read_or_refused_at_a_place(pieces, gap):
    try:
        examples = read(gap.join(pieces) + ";")
    except netc.NetcError as error:
        assert str(error).startswith("t.ex:")
    else:
        examples.check(len(examples), {edge.name: edge.size for edge in EDGES})
