"""The pages, driven in a real browser; figures; and the example notebook."""

import shutil
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

import netc
import netrun


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not program:
        pytest.skip("no Chromium is installed")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-background-networking"])


@pytest.fixture
def visit(browser, command):
    page, faults = browser.new_page(offline=True), []
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("pageerror", faults.append)

    def open_page(line, *more):
        assert command(f"{line} --view run.html", *more).returncode == 0
        page.goto(Path("run.html").absolute().as_uri())
        return page

    yield open_page
    page.close()
    assert faults == []


def test_a_slip_can_be_stepped_through_played_and_probed(visit):
    page = visit("netrun lintu_metso --target linnu+ssa --runs 200 --seed 7")
    assert "minnussa (word-initial consonant)" in page.locator("#scene option").first.inner_text()
    assert "At step 10, m (" in page.inner_text("#slip")
    assert ") won over l (" in page.inner_text("#slip")
    assert page.get_attribute(".winner", "data-label") == "phonemes.onset.m"
    page.fill("#step", "20")
    assert page.inner_text("#output") == "min"
    assert page.get_attribute('[data-label="controls.coda"] rect', "fill") != page.get_attribute(
        '[data-label="controls.onset"] rect', "fill"
    )
    curves = page.locator("#curves polyline").count()
    page.click('[data-label="syllables.first.lin"]')
    assert page.locator("#curves polyline").count() == curves + 1
    page.click("#play")
    page.wait_for_function("document.getElementById('output').textContent === 'minn'")
    page.select_option("#scene", index=page.locator("#scene option").count() - 1)
    assert page.is_hidden("#slip")


def test_a_large_network_shows_the_nodes_that_took_part(visit):
    page = visit("netrun finnish --target pöytä:ine.pl --competitor talo --seed 1")
    labels = {node.get_attribute("data-label") for node in page.locator(".node").all()}
    assert {"stems.pöytä", "stems.talo", "harmony.front", "valves.onset.enter"} <= labels
    assert len(labels) < 150
    assert Path("run.html").stat().st_size < 500_000


def test_a_reading_model(visit):
    page = visit("netrun name bisyllabic uphill")
    assert page.locator(".layer").count() == 5
    page.fill("#step", "0")
    assert "p+h" in page.locator(".layer").first.inner_text()
    page.fill("#step", page.get_attribute("#step", "max"))
    assert page.inner_text("#output").split() == ["AH1", "P", "HH", "IH1", "L"]


def test_a_label_stays_text(visit, build):
    build('import "harmony.net"\nstem "</script><img src=x>" = talo')
    page = visit("netrun model.net --seed 1", "--target", "</script><img src=x>:ine")
    assert page.locator("img").count() == 0
    assert "</script><img src=x>" in page.locator("#network").text_content()


@pytest.mark.parametrize(
    ("options", "start"), [("--plot p.png", b"\x89PNG"), ("--runs 99 --plot p.pdf", b"%PDF")]
)
def test_figures(command, options, start):
    assert command(f"netrun lintu_metso --target linnu+ssa --seed 1 {options}").returncode == 0
    assert Path(options.split()[-1]).read_bytes().startswith(start)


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
