"""A kept kernel is used only where it is right, and no state of the cache stops a run."""

import errno
import importlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

import llvmlite
import numba
import numpy as np
import pytest
from numba.core.caching import IndexDataCacheFile

import netc
import netrun
from netc.base import limits
from netrun.kernels import fingerprint
from netrun.kernels.jit import kernel

SOURCE = """
from netc.base import limits
from netrun.kernels.jit import inline, kernel

@inline
def longest():
    return limits.WORD_LENGTH

def add(number):
    return number + longest()

if __name__ == "__main__":
    compiled = kernel(add)
    print(compiled(1), len(compiled.stats.cache_hits))
"""
RIGHT = limits.WORD_LENGTH + 1


@pytest.fixture
def add(tmp_path, monkeypatch):
    """Calls a small kernel as a new process would, and gives the result and whether it came from the cache."""
    Path("small_kernel.py").write_text(SOURCE)
    monkeypatch.setenv("NETC_CACHE", str(tmp_path / "cache"))
    monkeypatch.syspath_prepend(tmp_path)
    function = importlib.import_module("small_kernel").add

    def call(number=1):
        compiled = kernel(function)
        return compiled(number), bool(compiled.stats.cache_hits)

    yield call
    del sys.modules["small_kernel"]


def in_a_process(before="", **environment):
    result = subprocess.run(
        ["bash", "-c", f'{before}\nexec "$0" -B small_kernel.py', sys.executable],
        env=os.environ | environment,
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stderr
    value, hits = map(int, result.stdout.split())
    return value, bool(hits)


def flipped(content, share):
    place = int(len(content) * share)
    return content[:place] + bytes([content[place] ^ 4]) + content[place + 1 :]


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
def test_a_damaged_file_heals(add, suffix):
    assert add() == (RIGHT, False)
    (file,) = Path("cache").rglob(f"*.{suffix}")
    whole = file.read_bytes()
    flips = [flipped(whole, share) for share in (0, 0.1, 0.5, 0.999)]
    for content in (b"", whole[:-1], whole[: len(whole) // 2], b"garbage" * 99, *flips):
        file.write_bytes(content)
        assert add() == (RIGHT, False)
        assert add() == (RIGHT, True)


def test_a_race_cannot_give_one_signature_the_code_of_another(add):
    add(1)
    (index,) = Path("cache").rglob("*.nbi")
    for_integers = index.read_bytes()
    index.unlink()
    add(0.5)  # this one saw no index either, and so takes the same data file
    index.write_bytes(for_integers)
    assert add(1) == (RIGHT, False)
    assert add(0.5) == (RIGHT - 0.5, False)
    assert add(1) == (RIGHT, True)
    assert add(0.5) == (RIGHT - 0.5, True)


def test_another_cpu_has_a_folder_of_its_own(add):
    assert in_a_process() == (RIGHT, False)
    assert in_a_process(NUMBA_CPU_NAME="generic") == (RIGHT, False)
    assert in_a_process() == (RIGHT, True)
    assert len(os.listdir("cache")) == 2


@pytest.mark.parametrize(
    ("owner", "name", "value"),
    [
        (np, "__version__", "9"),
        (numba, "__version__", "9"),
        (llvmlite, "__version__", "9"),
        (sys, "version", sys.version + " "),
        (numba.config, "LOOP_VECTORIZE", 0),
        (numba.config, "BOUNDSCHECK", 0),
    ],
)
def test_other_tools_or_settings_compile_again(add, monkeypatch, owner, name, value):
    add()
    monkeypatch.setattr(owner, name, value)
    assert add() == (RIGHT, False)


def test_a_limit_raised_by_a_script_is_not_kept_for_others(add, monkeypatch):
    Path("raising.py").write_text(
        "import runpy, netc.base.limits as limits; limits.WORD_LENGTH = 500\n"
        "runpy.run_path('small_kernel.py', run_name='__main__')"
    )
    assert subprocess.check_output([sys.executable, "raising.py"]).split() == [b"501", b"0"]
    assert in_a_process() == (RIGHT, False)


def test_an_edit_of_an_imported_file_compiles_again(add, tmp_path):
    for package in (netc, netrun):
        shutil.copytree(package.__path__[0], Path("copy", package.__name__))
    copy = {"PYTHONPATH": str(tmp_path / "copy")}
    assert in_a_process(**copy) == (RIGHT, False)
    with open("copy/netc/base/limits.py", "a") as file:
        file.write("WORD_LENGTH = 7\n")
    assert in_a_process(**copy) == (8, False)
    assert len(os.listdir("cache")) == 2


def test_the_key_covers_what_the_kernels_import_and_not_the_rest():
    covered = set(fingerprint.source_files("netrun.kernels.jit"))
    kernels = [name for name in covered if name.startswith("netrun.kernels")]
    assert len(kernels) == len(list(Path(fingerprint.__file__).parent.rglob("*.py")))
    assert "netc.base.limits" in covered
    assert any(name.startswith("netc.ir.") for name in covered)
    assert not {"netc.cli", "netrun.cli"} & covered


@pytest.mark.parametrize(
    "source",
    [
        b"from . import a\r\nif x:\r\n    import b.c\r\n",
        b"from . import (  # (why)\n    a,\n)\nimport b.c",
        b'"""How to\nimport the rest, if any.\n"""\nfrom p import \\\n a\nimport b.c as d',
    ],
)
def test_imports_are_found_however_they_are_written(source):
    assert sorted(fingerprint._imports(source, "p")) == ["b.c", "p", "p.a"]


def test_a_limit_on_the_size_of_files(add):
    assert in_a_process("ulimit -f 2") == (RIGHT, False)
    assert not list(Path("cache").rglob("*.nbc*"))
    assert in_a_process() == (RIGHT, False)
    assert in_a_process("ulimit -f 0") == (RIGHT, True)


@pytest.mark.parametrize("fault", [errno.ENOSPC, errno.EROFS])
def test_a_disk_that_takes_nothing(add, monkeypatch, fault):
    def refuse(*arguments):
        raise OSError(fault, os.strerror(fault))

    monkeypatch.setattr(IndexDataCacheFile, "_open_for_write", refuse)
    assert add() == (RIGHT, False)
    assert not list(Path().rglob("*.nb?"))
