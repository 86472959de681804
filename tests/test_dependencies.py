"""A little work for each library that we depend on. `.ci/lowest` runs this at the oldest versions that we claim."""

import csv
import io
import subprocess
import sys
from pathlib import Path

import filelock
import pytest
import xlsxwriter

import netc
import netrun


@pytest.fixture
def run(command):
    """The output of a command that must succeed."""

    def output(line):
        result = command(line)
        assert result.returncode == 0, result.stderr
        return result.stdout

    return output


def rows(text):
    return list(csv.DictReader(io.StringIO(text)))


@pytest.mark.parametrize("program", ["netc", "netrun"])
def test_help(run, program):
    listed = run(f"{program} --help").partition("Commands:\n")[2]
    assert listed
    for line in listed.splitlines():
        text = run(f"{program} {line.split()[0]} --help")
        assert "Usage:" in text
        assert "\\[" not in text  # some versions of typer escape brackets for rich, though we do not use it
    assert run(f"{program} --version").startswith("netc ")


@pytest.mark.parametrize(
    "line", ["netc compile", "netc inspect dell --format x", "netrun dell --runs x", "netrun dell --bogus"]
)
def test_a_usage_error(command, line):
    result = command(line)
    assert result.returncode == 2
    assert "Usage:" in result.stderr


def test_a_mistake_in_a_source(command):
    Path("model.net").write_text('import "lintu_metso.net"\nparameter gain = 2 * deccay\n')
    assert "did you mean decay?" in command("netc check model.net").stderr


def test_a_noisy_run_gives_the_same_count_everywhere(run):
    run("netc compile lintu_metso.net")
    assert "300 errors" in run("netrun lintu_metso.netc --target linnu+ssa --runs 2000 --seed 7")


def test_figures_and_a_page(run):
    run("netrun lintu_metso --target linnu+ssa --seed 1 --plot run.png --view run.html")
    run("netrun sweep dell --vary s=0.01:0.04:2 --vary p=0.01:0.04:2 --runs 64 --seed 1 --plot map.pdf")
    run("netc graph harmony -o graph.svg")
    assert Path("run.png").read_bytes().startswith(b"\x89PNG")
    assert Path("map.pdf").read_bytes().startswith(b"%PDF")
    assert "<svg" in Path("graph.svg").read_text(encoding="utf-8")
    assert "lintu" in Path("run.html").read_text(encoding="utf-8")


def test_naming_the_words_of_a_workbook(run):
    with xlsxwriter.Workbook("words.xlsx", {"in_memory": True}) as book:
        book.set_custom_property("seed", "1")
        sheet = book.add_worksheet()
        sheet.freeze_panes(1, 0)
        sheet.write_row(0, 0, ["word", "frequency", "real"])
        sheet.write_string(1, 0, "cat")
        sheet.write_number(1, 1, 2.5)
        sheet.write_boolean(1, 2, True)
    (row,) = rows(run("netrun name monosyllabic --words words.xlsx --format csv"))
    assert row["pronunciation"] == "K AE T"


def test_training_with_a_progress_bar(run, german, monkeypatch):
    german()
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    run("netrun train model.net --updates 5 --seed 1")
    assert len(netrun.name("model.weights", "Tal")) == 1


def test_an_evaluation(run):
    corpus = netc.load("monosyllabic").corpus
    words = [corpus.words[row] for row in corpus.rows()[::40]]
    lines = [f"{word},{500 + 20 * len(word) + place % 7}" for place, word in enumerate(words)]
    Path("times.csv").write_text("\n".join(["word,rt", *lines]))
    run("netrun evaluate monosyllabic --latencies times.csv --report report.html")
    assert "old20" in Path("report.html").read_text(encoding="utf-8").lower()


def test_a_fit(run):
    Path("patients.csv").write_text(
        "patient,correct,semantic,formal,mixed,unrelated,nonword\nA,140,10,8,3,2,12\n"
    )
    assert len(rows(run("netrun fit dell.net patients.csv --runs 256 --seed 1 --format csv"))) == 1


def test_a_table_for_pandas():
    assert netrun.produce("lintu_metso", "linnu+ssa", runs=9, seed=1).to_pandas()["count"].sum() == 9


def test_a_single_run_imports_no_statistics():
    script = "import sys, netrun.cli; netrun.produce('lintu_metso', 'linnu+ssa', seed=1); print(*sys.modules)"
    modules = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    ).stdout
    assert not {"pandas", "statsmodels", "scipy.stats"} & set(modules.split())


def test_a_lock_that_is_taken():
    with filelock.FileLock("lock", timeout=0), pytest.raises(filelock.Timeout):
        filelock.FileLock("lock", timeout=0).acquire()


def test_a_job_script_for_slurm():
    from dask_jobqueue.slurm import SLURMJob

    assert "#SBATCH" in SLURMJob(cores=1, memory="1GB", name="netc").job_script()
