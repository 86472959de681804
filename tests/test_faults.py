"""Kills, full disks, read-only homes and closed pipes lose nothing, and leave nothing half written."""

import errno
import os
import shutil
import subprocess
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec import Struct
from msgspec.structs import replace

import netc
import netrun
from netc.ir.validation import validate
from stored_files import stored_network

WRITERS = [
    "netc compile harmony -o out.netc",
    "netc graph harmony -o out.svg",
    "netrun harmony --target talo:ine --trace out.csv",
    "netrun harmony --target talo:ine --view out.html",
    "netrun train elman --updates 2 --force -o out.weights",
]


def contents():
    return {path.name: path.read_bytes() for path in Path().iterdir() if path.name != ".netc-last"}


@pytest.mark.parametrize("line", WRITERS)
def test_a_full_disk_leaves_the_old_file(command, monkeypatch, line):
    assert command(line).returncode == 0
    before = contents()

    def full(descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", full)
    result = command(line)
    assert result.returncode == 1
    assert "no space left" in result.stderr
    assert contents() == before


def test_a_kill_during_a_write_leaves_the_old_file(command):
    command("netc compile harmony -o out.netc")
    before = Path("out.netc").read_bytes()
    script = "import os, netc; os.fsync = lambda _: os.kill(os.getpid(), 9); netc.compile('dell', 'out.netc')"
    assert subprocess.run([sys.executable, "-c", script]).returncode == -9
    assert Path("out.netc").read_bytes() == before


def test_two_commands_in_one_folder(command):
    children = [
        subprocess.Popen(["netc", "compile", name, "-o", "same.netc"])
        for name in ("lintu_metso", "lintu_mikro")
    ]
    assert [child.wait() for child in children] == [0, 0]
    assert command("netrun --target linnu+ssa --noise 0").stdout == "linnussa\n"


def test_a_closed_pipe_is_quiet():
    reading, writing = os.pipe()
    os.close(reading)
    result = subprocess.run(["netc", "inspect", "dell"], stdout=writing, stderr=subprocess.PIPE, text=True)
    os.close(writing)
    assert result.stderr == "using <bundled>/dell.net\n"


def test_without_a_cache_folder():
    Path("a file").touch()
    environment = {**os.environ, "NETC_CACHE": "a file/cache"}
    result = subprocess.run(
        ["netrun", "harmony", "--target", "tie:ine", "--noise", "0"],
        env=environment,
        capture_output=True,
        text=True,
    )
    assert result.stdout == "tiessä\n"


def test_a_folder_with_spaces_and_ä_can_be_moved(command):
    Path("omat mallit ä").mkdir()
    Path("omat mallit ä/kylä 1.net").write_text('import "harmony.net"')
    assert (
        command("netc compile", "omat mallit ä/kylä 1.net", "-o", "omat mallit ä/valmis.netc").returncode == 0
    )
    shutil.move("omat mallit ä", "muualla")
    Path("muualla/kylä 1.net").write_text('import "harmony.net"\nstem maa = maa')
    assert command("netrun muualla/valmis.netc --target maa:ine --noise 0").stdout == "maassa\n"


def places(record, path=()):
    """The way to every number and array in a record."""
    if isinstance(record, Struct):
        for name in record.__struct_fields__:
            yield from places(getattr(record, name), (*path, name))
    elif isinstance(record, tuple):
        for index, item in enumerate(record[:12]):
            yield from places(item, (*path, index))
    elif isinstance(record, int | np.ndarray):
        yield path


def damaged(record, path, number):
    if not path and isinstance(record, np.ndarray):
        return (
            record[:-1]
            if number == 2
            else np.where(np.arange(len(record)) % 7 == 0, number, record).astype(record.dtype)
        )
    if not path:
        return type(record)(number)
    if isinstance(record, tuple):
        return tuple(
            damaged(item, path[1:], number) if index == path[0] else item for index, item in enumerate(record)
        )
    return replace(record, **{path[0]: damaged(getattr(record, path[0]), path[1:], number)})


TRIALS = {
    "harmony.netc": lambda network: netrun.produce(network, "talo:ine", seed=1),
    "picture_word": lambda network: netrun.produce(network, "cat", prime="dog", seed=1),
    "lesen.weights": lambda network: netrun.name(network, "Tal"),
    "routes.weights": lambda network: netrun.decide(network, "tam"),
}


@cache
def intact(name):
    network = stored_network(name) if "." in name else netc.load(name)
    return network, list(places(network))


@settings(max_examples=500)
@given(
    st.sampled_from(list(TRIALS)), st.integers(0, 10**6), st.sampled_from([-2, -1, 0, 1, 2, 3, 5, 40, 10**6])
)
def test_a_network_with_any_wrong_number_is_refused_or_runs(name, place, number):
    network, paths = intact(name)
    try:
        network = damaged(network, paths[place % len(paths)], number)
        validate(network)
    except (ValueError, ArithmeticError):  # which the loader reports as damage
        return
    with suppress(netc.NetcError):
        assert len(TRIALS[name](network)) == 1
