"""No result is stale, and nothing of the user's is lost."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy
from msgspec.structs import replace

import netc
from netc.ir.validation import validate

RUN = "netrun --target talo:ine --noise 0"


def write(name, text):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(text, encoding="utf-8")
    os.utime(name, (0, 0))  # dates must play no part


@pytest.fixture
def project(command):
    write("main.net", 'import "words.net"')
    write("words.net", 'import "lintu_metso.net"\nstem talo = talo as ta-los')
    assert command("netc compile main.net").returncode == 0
    assert command(RUN).stdout == "talossa\n"


@pytest.mark.parametrize("network", ["", "main.net", "main.netc"])
def test_an_edited_import_and_then_a_restored_one(project, command, network):
    original = Path("words.net").read_text()
    assert command(f"{RUN} {network}").stdout == "talossa\n"
    write("words.net", original.replace("ta-los", "ka-los"))
    result = command(f"{RUN} {network}")
    assert result.stdout == "kalossa\n"
    assert ("out of date" in result.stderr) == (network != "main.net")
    write("words.net", original)
    assert command(f"{RUN} {network}").stdout == "talossa\n"


def test_a_new_file_that_hides_a_bundled_import(project, command):
    write("lintu_metso.net", "nonsense")
    assert "lintu_metso.net:1:1" in command(RUN).stderr


def test_a_copy_of_the_bundled_model_takes_over(command):
    command("netc compile lintu_metso.net")
    write("lintu_metso.net", 'import "harmony.net"')
    assert command(RUN).stdout == "talossa\n"


@pytest.mark.parametrize("source", ["broken.net", "missing.net"])
def test_a_failed_compile_blocks_the_default_network(project, command, source):
    write("broken.net", "stem =")
    assert command(f"netc compile {source}").returncode == 1
    result = command(RUN)
    assert (result.returncode, result.stdout) == (1, "")
    assert f"of {source}, failed" in result.stderr


def test_a_source_broken_since_is_not_run(project, command):
    write("words.net", "stem =")
    assert command(RUN).returncode == 1


def test_a_compiled_file_runs_without_its_sources(project, command):
    os.mkdir("away")
    shutil.copy("main.netc", "away")
    assert command(f"{RUN} away/main.netc").stdout == "talossa\n"


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: data[: len(data) // 2],
        lambda data: data[:-1] + bytes([data[-1] ^ 1]),
        lambda data: data.replace(b"talo", b"kalo"),
        lambda data: b"",
        lambda data: safetensors.numpy.save({"x": np.zeros(3)}),
    ],
)
def test_a_damaged_or_foreign_file(project, command, damage):
    Path("main.netc").write_bytes(damage(Path("main.netc").read_bytes()))
    result = command(RUN)
    assert result.returncode == 1
    assert "main.netc: is damaged" in result.stderr


def test_no_network_can_hold_a_wild_index():
    network = netc.load("lintu_metso")
    links = replace(network.links, receiver=network.links.receiver + 10_000)
    with pytest.raises(ValueError, match="out of range"):
        validate(replace(network, links=links))


@pytest.mark.parametrize("line", ["netc compile main.net -o", f"{RUN} --trace"])
def test_a_source_is_never_overwritten(project, command, line):
    before = Path("words.net").read_text()
    assert command(f"{line} words.net").returncode == 1
    assert Path("words.net").read_text() == before


def test_examples_copies_imports_and_overwrites_nothing(command):
    assert command("netc examples lintu_metso").returncode == 0
    assert command("netc examples lintu_mikro").returncode == 0
    write("finnish/sounds.net", "# mine")
    assert "finnish/sounds.net" in command("netc examples harmony").stderr
    assert Path("finnish/sounds.net").read_text() == "# mine"
    assert not Path("harmony.net").exists()


def test_inspect_counts(command):
    counts = json.loads(command("netc inspect lintu_metso --format json").stdout)
    assert counts["nodes"] == sum(pool["nodes"] for pool in counts["rows"])
    assert counts["links"] > counts["nodes"]
    assert "phonemes.onset.l" in command("netc inspect lintu_metso --node first.lin").stdout


@pytest.mark.parametrize(
    "line", ["netc compile harmony.net", "netc --help", "netrun --help", "netrun produce --help"]
)
def test_numba_is_not_imported(line):
    name, *arguments = line.split()
    script = f"from {name}.cli import main; main()"
    result = subprocess.run(
        [sys.executable, "-X", "importtime", "-c", script, *arguments], capture_output=True, text=True
    )
    assert result.returncode == 0
    assert "numba" not in result.stderr
