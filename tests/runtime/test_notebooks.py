"""Results in notebooks, and the commands' own help."""

from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

import netc
import netrun


def test_results_and_networks_display_and_convert():
    table = netc.Table.of([{"word": "<i>", "n": 1}], {"seed": 3})
    assert "&lt;i&gt;" in table._repr_html_()
    assert table.to_pandas().to_dict("records") == [{"word": "<i>", "n": 1, "seed": 3}]
    assert "phonemes.onset" in netc.load("lintu_metso")._repr_html_()
    assert netrun.produce("lintu_metso", "linnu+ssa", runs=9, seed=1).to_pandas()["count"].sum() == 9


def test_the_example_notebook_runs():
    notebook = nbformat.read(Path(__file__).parents[2] / "docs" / "example.ipynb", 4)
    NotebookClient(notebook, timeout=200).execute()
    assert any(
        "text/html" in output.get("data", {}) for cell in notebook.cells for output in cell.get("outputs", [])
    )


@pytest.mark.parametrize("program", ["netc", "netrun"])
def test_every_command_has_an_example_and_completes(command, monkeypatch, program):
    names = [
        line.split()[0]
        for line in command(f"{program} --help").stdout.partition("Commands:\n")[2].splitlines()
    ]
    assert len(names) >= 8
    for name in names:
        assert f"Example: {program} " in command(f"{program} {name} --help").stdout
    for variable, value in (
        (f"_{program.upper()}_COMPLETE", "complete_bash"),
        ("COMP_WORDS", f"{program} {names[0][:3]}"),
        ("COMP_CWORD", "1"),
    ):
        monkeypatch.setenv(variable, value)
    assert command(program).stdout.split() == names[:1]
