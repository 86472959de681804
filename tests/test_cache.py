"""The cache stays small, removes only what is its own, and heals."""

import os
import time
from pathlib import Path

import numpy as np
import pytest

import netc
from netc.base import cache
from netc.ir.alphabet import Alphabet
from netc.ir.corpus import Corpus
from netrun.evaluation.variables import lexical_variables

A, B, C = (letter * 16 for letter in "abc")


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("NETC_CACHE", str(tmp_path / "cache"))


def put(name, days_old, size=100):
    path = Path("cache", name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(b"x" * size)
    then = time.time() - days_old * 24 * 3600
    for place in (path, Path(*path.parts[:2])):
        os.utime(place, (then, then))
    return path


def trim_to(monkeypatch, size):
    monkeypatch.setattr(cache, "CACHE_BYTES", size)
    cache.trim_cache()


def test_the_least_recently_used_go_first_and_journals_last(monkeypatch):
    in_order = [
        put(f"kernels-{A}/layers_0123/passes.forward-99.py311.1.nbc", 9),
        put(f"networks/{A}.netc", 8),
        put("networks/.netc-0123456789ab.tmp", 7),
        put(f"neighbourhoods/{A}", 6),
        put(f"kernels-{B}/forward.1.nbc", 20),
        put(f"networks/{B}.netc", 30),
        put(f"journals/.netc-sweep-{A}", 99),
    ]
    unfinished = put(f"journals/.netc-sweep-{B}", 10)
    cache.cache_folder(f"kernels-{B}")
    time.sleep(0.02)
    cache.cache_file("networks", f"{B}.netc")
    for gone in range(len(in_order) + 1):
        trim_to(monkeypatch, 100 * (len(in_order) - gone))
        assert [path for path in in_order if path.exists()] == in_order[gone:]
    assert not list(Path("cache").glob("kernels-*"))
    assert unfinished.exists()


def test_an_entry_that_can_never_fit_does_not_push_out_the_rest(monkeypatch):
    small = put(f"networks/{A}.netc", 5)
    huge = put(f"networks/{B}.netc", 0, size=2000)
    trim_to(monkeypatch, 1000)
    assert small.exists() and not huge.exists()


def test_the_users_files_stay(monkeypatch):
    names = ["thesis.docx", "networks/mine.netc", "networks/mine.net", "journals/2020.txt", f"other/{A}.netc"]
    names += ["kernels-mine/f.1.nbc", f"kernels-{A}/notes.txt", f"neighbourhoods/{A}/map.csv"]
    theirs = [put(name, 99) for name in names]
    link = Path(f"cache/kernels-{B}")
    link.symlink_to("kernels-mine")
    ours = put(f"kernels-{A}/f.1.nbc", 99)
    trim_to(monkeypatch, 0)
    assert all(path.exists() for path in [*theirs, link])
    assert not ours.exists()


def test_an_entry_that_another_process_removed_first(monkeypatch):
    files = [put(f"networks/{A}.netc", 2), put(f"kernels-{C}/f.nbi", 1)]
    entries = list(cache._entries())
    monkeypatch.setattr(cache, "_entries", lambda: entries)
    for _ in range(2):
        trim_to(monkeypatch, 0)
    assert not any(file.exists() for file in files)


def test_compiling_keeps_the_cache_within_its_bounds(monkeypatch):
    monkeypatch.setattr(cache, "CACHE_ENTRIES", 1)
    old = put(f"networks/{A}.netc", 1)
    netc.load("dell")
    assert len(os.listdir("cache/networks")) == 1
    assert not old.exists()


def network():
    return netc.load("dell").values()


def neighbourhoods():
    words = ("cat", "cot", "dog")
    columns = {"spelling": tuple(map(" ".join, words))}
    corpus = Corpus("words", words, columns, np.ones(3, np.float32), ("training",), np.zeros(3, np.int32))
    letters = Alphabet("spelling", tuple("ao"), tuple("cdgt"), (), (), False)
    return lexical_variables(corpus, letters, letters, [0, 2], 1).to_csv()


@pytest.mark.parametrize(("kind", "make"), [("networks", network), ("neighbourhoods", neighbourhoods)])
def test_a_damaged_entry_heals(kind, make):
    right = make()
    (file,) = Path("cache", kind).iterdir()
    whole = file.read_bytes()
    flips = [whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :] for at in (0, 5, 150, len(whole) - 1)]
    for content in (b"", whole[:-1], b"garbage" * 99, *flips):
        file.write_bytes(content)
        assert make() == right
        assert file.read_bytes() == whole
