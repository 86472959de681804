import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

import netc

settings.register_profile(
    "quick",
    derandomize=True,
    deadline=None,
    max_examples=60,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")
os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def command(capsys, monkeypatch):
    """Runs `netc ...` or `netrun ...` in this process, and gives its status and output."""
    from netc.cli import main as netc_main
    from netrun.cli import main as netrun_main

    def run(line, *more):
        arguments = [*line.split(), *more]
        monkeypatch.setattr(sys, "argv", arguments)
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            {"netc": netc_main, "netrun": netrun_main}[arguments[0]]()
        return subprocess.CompletedProcess(arguments, stop.value.code or 0, *capsys.readouterr())

    return run


@pytest.fixture
def build():
    """Compiles a source that is given as text."""

    def compile_text(text, name="model.net"):
        Path(name).write_text(text, encoding="utf-8")
        return netc.compile(name)

    return compile_text


@pytest.fixture
def german(build):
    """Compiles layers over a tiny German corpus; by default, a sequence encoder."""
    good = Path(__file__).parent / "programs" / "good"
    shutil.copy(good / "german.tsv", ".")
    encoder = """
        input letters = vc_clusters(spelling) with open_bigrams
        layer encoder = srn(48, tanh) from letters
        layer plan = 30 tanh from last encoder
        layer decoder = srn(48, tanh) from plan
        output phonemes = vc_clusters(pronunciation) with open_bigrams, stress, end from decoder
        train { updates = 400, batch = 16, optimiser = adamw, rate = 0.02, final_rate = 0 }
    """
    return lambda layers=encoder, more="": build(
        f"{(good / 'german.layers').read_text(encoding='utf-8')}{layers}\n{more}"
    )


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
    """Runs a command that writes a page, and opens that offline. Any error in the page fails the test."""
    page, faults = browser.new_page(offline=True, viewport={"width": 1280, "height": 800}), []
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("pageerror", faults.append)

    def open_page(line, *more, option="--view", status=0):
        assert command(line, *more, option, "page.html").returncode == status
        page.goto(Path("page.html").absolute().as_uri())
        return page

    yield open_page
    page.close()
    assert faults == []
