"""The user's cache of things that can be made again: where it is, and what keeps it small.

Nothing is locked. Entries are written in one step and checked when they are read, and any entry may
vanish at any moment, so a reader treats one that is missing or damaged as not yet made.
"""

import os
import re
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

CACHE_BYTES = 1_000_000_000
CACHE_ENTRIES = 2_000  # so that looking through them all stays quick
JOURNAL_DAYS = 30  # for so long, unfinished work is neither counted nor removed

# $NETC_CACHE may hold the user's files too, so only what is named like this is ever removed.
_HASH = "[0-9a-f]{16}"
_HALF_WRITTEN = r"\.netc-[0-9a-f]{12}\.tmp"
_FILES = {
    "networks": re.compile(rf"{_HASH}\.netc|{_HALF_WRITTEN}"),
    "neighbourhoods": re.compile(rf"{_HASH}|{_HALF_WRITTEN}"),
    "words": re.compile(rf"{_HASH}|{_HALF_WRITTEN}"),
    "journals": re.compile(rf"\.netc-sweep-\w+|{_HALF_WRITTEN}"),
}
_KERNEL_FOLDER = re.compile(f"kernels-{_HASH}")
_KERNEL_FILE = re.compile(rf".+\.nb[ic](\.tmp\.{_HASH})?")


class _Entry(NamedTuple):
    """What is kept or removed as a whole: one file, or one folder of kernels."""

    path: str
    size: int  # bytes
    used: float  # seconds since the epoch
    is_journal: bool


def cache_folder(name: str) -> Path | None:
    """A private, writable folder in the cache, if there is one. Asking for it counts as using it."""
    try:
        folder = _root() / name
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except (OSError, RuntimeError):  # the second, for a user who has no home
        return None
    _mark_used(folder)
    return folder if os.access(folder, os.W_OK) else None


def cache_file(kind: str, name: str) -> Path | None:
    """The place for an entry, which may not exist yet. Asking for it counts as using it."""
    assert _FILES[kind].fullmatch(name), "an entry with this name would never be removed"
    folder = cache_folder(kind)
    if folder is None:
        return None
    _mark_used(folder / name)
    return folder / name


def trim_cache() -> None:
    """Remove the least recently used entries until the rest fit. Call it after adding one."""
    entries = sorted(_entries(), key=_worth)
    size = sum(entry.size for entry in entries)
    count = len(entries)
    for entry in entries:
        if size <= CACHE_BYTES and count <= CACHE_ENTRIES:
            return
        _remove(entry)
        size -= entry.size
        count -= 1


def _root() -> Path:
    from platformdirs import user_cache_path

    return Path(os.environ.get("NETC_CACHE") or user_cache_path("netc"))


def _mark_used(path: Path) -> None:
    # The time of access would not do, since many disks do not record it.
    with suppress(OSError):
        os.utime(path)


def _worth(entry: _Entry) -> tuple[bool, bool, float]:
    """Journals go last. An entry that could never fit goes first, or it would push out all the others."""
    return entry.is_journal, entry.size <= CACHE_BYTES, entry.used


def _entries() -> Iterator[_Entry]:
    abandoned = time.time() - JOURNAL_DAYS * 24 * 3600
    for folder in _listing(_root()):
        if _KERNEL_FOLDER.fullmatch(folder.name):
            with suppress(OSError):
                if folder.is_dir(follow_symlinks=False):
                    size = sum(file.stat().st_size for file in _kernel_files(folder.path))
                    yield _Entry(folder.path, size, folder.stat().st_mtime, is_journal=False)
        elif folder.name in _FILES:
            is_journal = folder.name == "journals"
            for file in _listing(folder.path):
                with suppress(OSError):
                    if _is_ours(file, _FILES[folder.name]):
                        status = file.stat()
                        if not is_journal or status.st_mtime < abandoned:
                            yield _Entry(file.path, status.st_size, status.st_mtime, is_journal)


def _listing(folder: str | Path) -> list[os.DirEntry[str]]:
    try:
        return list(os.scandir(folder))
    except OSError:
        return []


def _is_ours(file: os.DirEntry[str], names: re.Pattern[str]) -> bool:
    return names.fullmatch(file.name) is not None and file.is_file(follow_symlinks=False)


def _kernel_files(folder: str) -> Iterator[os.DirEntry[str]]:
    for item in _listing(folder):
        if item.is_dir(follow_symlinks=False):  # earlier versions let numba make subfolders
            yield from _kernel_files(item.path)
        elif _is_ours(item, _KERNEL_FILE):
            yield item


def _remove(entry: _Entry) -> None:
    with suppress(OSError):  # another process was first, or something that is not ours lies in the folder
        if not os.path.isdir(entry.path):
            os.unlink(entry.path)
            return
        for file in _kernel_files(entry.path):
            os.unlink(file.path)
        for folder, _, _ in os.walk(entry.path, topdown=False):
            os.rmdir(folder)
