"""What the one writer may replace, and that finished work outlives a failed save."""

import csv
import os
import re
import shutil
import subprocess
import sys
import typing
import zipfile
from pathlib import Path
from xml.etree import ElementTree

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.image import imread

import netc
import netc.cli
import netrun
import netrun.cli
from netc.base.terminal import is_input

SWEEP = "netrun sweep model.net --words words.csv --lesion plan:remove_units --vary severity=0,0.5 --seed 1"
PRODUCE = "netrun local.net --target talo:ine --seed 1"
NAME = "netrun name model.net --words words.csv --weights other.bin"
EVALUATE = "netrun evaluate model.net --latencies times.csv --weights other.bin"
FIT = "netrun fit dell patients.csv --runs 100 --seed 1"

# Each output option: a command that ends in it, and an ending that it accepts.
WRITERS = {
    ("compile", "output"): ("netc compile model.net -o", ".out"),
    ("inspect", "output"): ("netc inspect model.net -o", ".csv"),
    ("examples", "output"): ("netc examples -o", ".xlsx"),
    ("lexicon", "output"): ("netc lexicon nouns.csv -o", ".net"),
    ("graph", "output"): ("netc graph model.net -o", ".svg"),
    ("produce", "output"): ("netrun local.net --targets targets.csv --seed 1 -o", ".csv"),
    ("produce", "trace"): (f"{PRODUCE} --trace", ".csv"),
    ("produce", "view"): (f"{PRODUCE} --view", ".html"),
    ("produce", "plot"): (f"{PRODUCE} --plot", ".png"),
    ("train", "output"): ("netrun train model.net --updates 2 -o", ".out"),
    ("name", "output"): (f"{NAME} -o", ".xlsx"),
    ("name", "activations"): (f"{NAME} --layer plan --activations", ".csv"),
    ("name", "view"): (f"{NAME} --view", ".html"),
    ("test", "output"): ("netrun test model.net --weights other.bin -o", ".csv"),
    ("test", "activations"): ("netrun test plaut --examples words.csv --layer hidden --activations", ".csv"),
    ("weights", "output"): ("netc weights model.net -o", ".csv"),
    ("decide", "output"): ("netrun decide decider.net --words words.csv -o", ".csv"),
    ("evaluate", "output"): (f"{EVALUATE} -o", ".csv"),
    ("evaluate", "items"): (f"{EVALUATE} --items", ".xlsx"),
    ("evaluate", "report"): (f"{EVALUATE} --report", ".html"),
    ("evaluate", "plot"): (f"{EVALUATE} --plot", ".svg"),
    ("train", "plot"): ("netrun train model.net --updates 2 -o again.weights --plot", ".png"),
    ("decide", "view"): ("netrun decide decider.net --words words.csv --view", ".html"),
    ("test", "view"): ("netrun test plaut --examples words.csv --view", ".html"),
    ("sweep", "output"): (f"{SWEEP} -o", ".csv"),
    ("sweep", "plot"): (f"{SWEEP} --plot", ".pdf"),
    ("fit", "output"): (f"{FIT} -o", ".csv"),
    ("recover", "output"): (
        "netrun recover dell --free p=0:0.04 --patients 3 --runs 100 --seed 1 -o",
        ".csv",
    ),
    ("fit", "plot"): (f"{FIT} --plot", ".svg"),
    ("replicate", "output"): ("netrun replicate dell --runs 10 --seed 1 -o", ".csv"),
}
TEXTS = {
    "local.net": 'import "imported.net"\n',
    "imported.net": 'import "harmony.net"\n',
    "source.txt": "# a source under another name\nstem talo = talo\n",
    "decider.net": 'import "model.net"\ndecide { evidence = 1, word = steps, nonword = steps }\n',
    "words.csv": "word\nKatze\nTal\n",
    "targets.csv": "target\ntalo:ine\n",
    "times.csv": "word,rt\nKatze,500\nTal,600\n",
    "patients.csv": "id,correct,semantic\nA,80,9\n",
    "nouns.csv": "lemma,class\ntalo,1\n",
    "thesis.docx": "PK\3\4 a year of work",
}
NETWORKS = [
    "model.net",
    "local.net",
    "imported.net",
    "source.txt",
    "model.weights",
    "other.bin",
    "local.netc",
]
FILES = [*NETWORKS, "german.tsv", *(name for name in TEXTS if name not in NETWORKS)]


@pytest.fixture
def project(german):
    netrun.train(german(), seed=1)
    shutil.copy("model.weights", "other.bin")
    shutil.copy("model.weights", "decider.weights")
    for name, text in TEXTS.items():
        Path(name).write_text(text, encoding="utf-8")
    netc.compile("local.net", "local.netc")


def contents():
    return {
        path.name: path.read_bytes()
        for path in Path().iterdir()
        if path.is_file() and path.name != ".netc-last"
    }


def test_every_output_option_is_listed_here():
    found = set()
    for info in (*netc.cli.app.registered_commands, *netrun.cli.app.registered_commands):
        for name, hint in typing.get_type_hints(info.callback, include_extras=True).items():
            if "Path" in str(hint) and hint.__metadata__[0].callback is not is_input:
                found.add((info.callback.__name__, name))
    assert found == {*WRITERS, ("weights", "export")}  # a folder, which has a test of its own


def is_read(line, victim):
    reads = {"model.net": ["german.tsv"], "decider.net": ["german.tsv"], "local.net": ["imported.net"]}
    return victim in line.split() or any(victim in reads.get(word, ()) for word in line.split())


@pytest.mark.parametrize("writer", WRITERS, ids=" ".join)
def test_no_output_destroys_an_input_a_network_or_unforced_any_other_file(project, command, writer):
    line, ending = WRITERS[writer]

    def aim(victim, route, force):
        name = {"name": victim, "path": f"./../{Path.cwd().name}/{victim}"}.get(route, f"alias{ending}")
        if route == "symlink":
            os.symlink(victim, name)
        elif route == "hard link":
            os.link(victim, name)
        elif route == "copy":
            shutil.copy(victim, name)
        is_own_kind = writer[1] == "output" and (writer[0], Path(victim).suffix) in (
            ("compile", ".netc"),
            ("train", ".weights"),
            ("train", ".bin"),
        )
        is_protected = victim in NETWORKS or (is_read(line, victim) and route != "copy")
        before = contents()
        if not (is_own_kind and (force or writer[0] == "compile")) and (is_protected or not force):
            result = command(f"{line} {name}", *["--force"][:force])
            assert result.returncode in (1, 2), (victim, route, force)
            assert Path(name).name in result.stderr
            assert contents() == before
        Path(f"alias{ending}").unlink(missing_ok=True)

    for victim in FILES:
        aim(victim, "name", force=True)
        aim(victim, "symlink", force=False)
    routes = st.sampled_from(["name", "path", "symlink", "hard link", "copy"])
    settings(max_examples=30)(given(st.sampled_from(FILES), routes, st.booleans())(aim))()


@pytest.mark.parametrize("writer", WRITERS, ids=" ".join)
def test_a_script_can_be_run_again(project, command, writer):
    line, ending = WRITERS[writer]
    assert command(f"{line} out{ending}").returncode == 0
    again = command(f"{line} out{ending}")
    assert again.returncode == (writer[0] in ("train", "lexicon"))
    if again.returncode:
        assert "--force" in again.stderr
        assert command(f"{line} out{ending} --force").returncode == 0


def test_force_replaces_a_foreign_file_and_another_kind_of_result(command):
    Path("x.csv").write_text("mine")
    assert "--force" in command("netrun dell --trace x.csv").stderr
    assert command("netrun dell --trace x.csv --force").returncode == 0
    assert "--force" in command("netrun dell -o x.csv").stderr
    assert Path("x.csv").read_text().startswith("step,node,")


def test_an_input_in_another_letter_case_is_refused(command):
    Path("list.csv").write_text("target\ncat\n")
    assert "reads that file" in command("netrun dell --targets list.csv -o List.CSV --force").stderr


def test_a_result_is_not_replaced_by_the_command_that_reads_it(command):
    command("netrun dell -o x.csv --noise 0")
    assert "reads that file" in command("netrun dell --targets x.csv -o x.csv").stderr
    (row,) = csv.DictReader(command("netrun dell --targets x.csv --seed 5 --format csv").stdout.splitlines())
    assert (row["seed"], row["input_seed"]) == ("5", "0")


def add_a_sheet(path):
    book = openpyxl.load_workbook(path)
    book.create_sheet("my analysis")
    book.save(path)


@pytest.mark.parametrize(
    ("option", "name", "edit"),
    [
        ("-o", "x.csv", lambda path: path.write_text(path.read_text().replace("\n", ",my note\n"))),
        ("-o", "x.csv", lambda path: path.write_text(path.read_text() + "dog,dog\n")),
        ("-o", "x.csv", lambda path: path.write_text(path.read_text(), newline="\r\n")),
        ("-o", "x.xlsx", add_a_sheet),
        ("--plot", "x.svg", lambda path: path.write_bytes(path.read_bytes().replace(b"step", b"Step"))),
    ],
)
def test_a_result_that_was_worked_on_is_the_users(command, option, name, edit):
    command(f"netrun dell {option} {name}")
    edit(Path(name))
    assert "--force" in command(f"netrun dell {option} {name}").stderr


def test_stamped_files_are_valid(command):
    for name in ("p.png", "p.svg"):
        command(f"netrun dell --plot {name} -o t.xlsx")
    assert imread("p.png").ndim == 3
    assert ElementTree.parse("p.svg").getroot().tag.endswith("svg")
    assert zipfile.ZipFile("t.xlsx").comment.startswith(b"netc result: production")


def test_a_workbook_holds_what_the_csv_does_and_no_formula(command):
    Path("list.csv").write_text("target,note\ncat,=1+1\n")
    printed = command(
        "netrun dell --targets list.csv --seed 1234567890123456789 --noise 0 -o x.xlsx --format csv"
    )
    header, cells = openpyxl.load_workbook("x.xlsx").active.iter_rows()
    row = {heading.value: cell for heading, cell in zip(header, cells, strict=True)}
    assert list(row) == printed.stdout.splitlines()[0].split(",")
    assert [row[name].value for name in ("output", "count", "is_correct", "seed")] == [
        "kæt",
        1,
        True,
        "1234567890123456789",
    ]
    assert (row["note"].value, row["note"].data_type) == ("=1+1", "s")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--trace x --view ./X", "two results"),
        ("-o x.csv --trace x.csv", "two results"),
        ("-o .", "is a folder"),
        ("-o x.ods", "CSV or as .xlsx"),
        ("-o x.weights", "are for trained weights"),
    ],
)
def test_a_bad_destination_is_refused_before_the_work(command, options, message):
    result = command(f"netrun dell --runs 1000000000000 {options}")
    assert (result.returncode, result.stdout) == (1, "")
    assert message in result.stderr


@pytest.mark.parametrize(
    ("options", "message"), [("-o .", "is a folder"), ("--vary decay=0.5,0.6 --plot p.png", "has 3")]
)
def test_a_sweep_checks_its_outputs_first(command, options, message):
    result = command(
        f"netrun sweep dell --vary s=0.01,0.02 --vary p=0.01,0.02 --runs 1000000000000 {options}"
    )
    assert message in result.stderr


def test_a_late_failure_keeps_the_journal_the_other_outputs_and_a_copy(command, monkeypatch, tmp_path):
    from netrun.experiments import journal

    os.mkdir("gone")
    os.mkdir("spare")
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "spare"))
    line = "netrun sweep dell --vary s=0.01,0.02 --seed 1 -o gone/t.csv --plot p.png --format csv"
    with monkeypatch.context() as patch:
        add = journal.Journal.add
        patch.setattr(
            journal.Journal, "add", lambda *given: (add(*given), shutil.rmtree("gone", ignore_errors=True))
        )
        failed = command(line)
    assert failed.returncode == 1
    assert Path(re.search(r"saved as (\S+)", failed.stderr)[1]).read_text(encoding="utf-8") == failed.stdout
    assert Path("p.png").exists()
    os.mkdir("gone")
    assert "resuming: 2 of 2 points" in command(line).stderr
    assert Path("gone/t.csv").read_text(encoding="utf-8") == failed.stdout
    assert not list(Path().glob(".netc-sweep-*"))


def test_a_closed_pipe_costs_no_file():
    reading, writing = os.pipe()
    os.close(reading)
    subprocess.run(["netrun", "dell", "-o", "t.csv", "--trace", "a.csv"], stdout=writing)
    os.close(writing)
    assert Path("t.csv").exists()
    assert Path("a.csv").exists()


def test_trainings_have_files_of_their_own(german, command):
    german()
    for rate in ("0.01", "0.02"):
        assert command(f"netrun train model.net --updates 2 -o rate{rate}").returncode == 0
    assert sorted(path.name for path in Path().glob("*rate*")) == [
        "rate0.01",
        "rate0.01.curve.csv",
        "rate0.02",
        "rate0.02.curve.csv",
    ]


def test_a_second_training_towards_one_file_is_refused(german):
    results = []

    def meanwhile(done, total, status):
        if done == 1:
            line = [sys.executable, "-c", "import netrun.cli as c; c.main()", "train", "model.net", "--force"]
            results.append(subprocess.run(line, capture_output=True, text=True))

    netrun.train(german(), seed=1, updates=2, progress=meanwhile)
    assert "another command is writing it" in results[0].stderr
    assert netc.load("model.weights").weights.seed == 1


def test_python_calls_are_as_careful():
    Path("mine.csv").write_text("mine")
    table = netrun.produce("dell", noise=0)
    with pytest.raises(netc.NetcError, match="force"):
        table.save("mine.csv")
    with pytest.raises(netc.NetcError, match="force"):
        netrun.view("dell", "cat", "mine.csv", noise=0)
    table.save("mine.csv", force=True)
    table.save("mine.csv")
    assert Path("mine.csv").read_text(encoding="utf-8") == table.to_csv()


def test_control_characters_stay_text(command, build):
    build('import "harmony.net"\nstem "a\x1b[31mb" = talo')
    for line in (
        "netc inspect model.net",
        "netc inspect model.net --format csv",
        "netrun model.net --target a:ine",
    ):
        result = command(line)
        assert "\x1b" not in result.stdout + result.stderr
    assert r"a\x1b[31mb" in command("netc inspect model.net").stdout
    command("netc graph model.net -o g.svg")
    assert r"a\x1b[31mb" in "".join(ElementTree.parse("g.svg").getroot().itertext())


def test_a_page_is_not_taken_for_a_source(command):
    assert command("netrun lintu_metso.net --target linnu+ssa --view page.html").returncode == 0
    refused = command("netrun evaluate dell.net --report page.html")
    assert refused.returncode == 1
    assert "--force" in refused.stderr
    assert command("netrun evaluate dell.net --report page.html --force").returncode == 0
