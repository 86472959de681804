"""The one writer of results. It alone decides whether a file may be replaced.

A command claims each destination before its work starts, and writes it afterwards.
"""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from attrs import frozen

from netc.base import stamps
from netc.base.errors import NetcError
from netc.base.files import (
    CHECKPOINT_SUFFIX,
    COMPILED_SUFFIX,
    SOURCE_SUFFIX,
    WEIGHTS_SUFFIX,
    Content,
    PathLike,
    current_files,
    same_file,
    write_atomically,
)


@frozen
class Kind:
    """A kind of file that netc writes."""

    name: str
    suffix: str = ""  # an ending that no other kind may have
    precious: bool = False  # it cannot be made again quickly, so even netc's own is replaced only by force


SOURCE = Kind("a source", SOURCE_SUFFIX, precious=True)
COMPILED = Kind("a compiled network", COMPILED_SUFFIX)
WEIGHTS = Kind("trained weights", WEIGHTS_SUFFIX, precious=True)
CHECKPOINT = Kind(WEIGHTS.name, CHECKPOINT_SUFFIX, precious=True)
_NETWORKS = (SOURCE, COMPILED, WEIGHTS, CHECKPOINT)

GENERATED = "written by netc lexicon"  # in the first line of a source that we wrote


def claim(path: PathLike | None, kind: Kind, force: bool = False) -> None:
    """Refuse a destination that would fail or destroy something, and keep it for this kind of result."""
    if path is None:
        return
    _check_name(path, kind)
    files = current_files()
    files.refuse_if_read(path)
    for other, claimant in files.claimed.items():
        if claimant != kind and same_file(path, other):
            raise NetcError(f"{path}: two results would be written to that file; give each its own")
    _check_folder(path)
    if os.path.exists(path):
        _check_content(path, kind, force)
    files.claimed[os.fspath(path)] = kind


def write(path: PathLike, kind: Kind, content: Content, force: bool = False) -> None:
    """Write a result. If that fails, it is kept in the temporary folder, and the error says where."""
    try:
        claim(path, kind, force)  # again, since the work may have taken hours
        write_atomically(path, content)
    except NetcError as error:
        if os.fspath(path) not in current_files().claimed:  # no work was done for this place
            raise
        raise NetcError(f"{error}{rescue(content, Path(path).suffix)}") from None
    finally:
        current_files().claimed.pop(os.fspath(path), None)


def rescue(content: Content, suffix: str) -> str:
    """Keep finished work that could not be saved. The result ends the error's message."""
    with suppress(OSError, NetcError):
        folder = tempfile.mkdtemp(prefix="netc-")
        try:
            write_atomically(spare := Path(folder, f"rescued{suffix}"), content)
        except NetcError:
            os.rmdir(folder)
            raise
        return f". It was saved as {spare} instead"
    return ""


@contextmanager
def locked(path: PathLike) -> Iterator[None]:
    """Keep other commands from working towards the same file meanwhile."""
    from filelock import FileLock, Timeout

    target = Path(os.path.realpath(path))
    lock = FileLock(target.with_name(f".{target.name}.lock"), timeout=0)
    try:
        lock.acquire()
    except Timeout:
        raise NetcError(
            f"{path}: another command is writing it; wait, or choose another name with -o"
        ) from None
    except OSError as error:
        raise NetcError(f"{path}: cannot be written: {error.strerror}") from None
    try:
        yield
    finally:
        with suppress(OSError):  # Windows removes it on release
            os.unlink(lock.lock_file)
        lock.release()


def _check_name(path: PathLike, kind: Kind) -> None:
    if "\0" in os.fspath(path):
        raise NetcError(f"{path}: is not a file's name")
    for name in (path, os.path.realpath(path)):
        suffix = Path(name).suffix.lower()
        for owner in _NETWORKS:
            if suffix == owner.suffix and owner != kind:
                link = "" if name is path else f"it leads to {name}, and "
                raise NetcError(
                    f"{path}: {link}names that end in {suffix} are for {owner.name}; choose another"
                )


def _check_folder(path: PathLike) -> None:
    target = Path(os.path.realpath(path))
    try:
        if target.is_dir() or os.fspath(path).endswith(("/", os.sep)):
            raise NetcError(f"{path}: is a folder; give the name of a file")
        if os.path.exists(path) and not os.path.isfile(path):
            raise NetcError(f"{path}: cannot be written: it is not an ordinary file")
        if not target.parent.is_dir():
            raise NetcError(f"{path}: cannot be written: there is no folder '{Path(path).parent}'")
        if target.exists() and not os.access(target, os.W_OK):
            raise NetcError(f"{path}: cannot be written: it is read-only")
        tempfile.TemporaryFile(dir=target.parent).close()
    except OSError as error:
        raise NetcError(f"{path}: cannot be written: {(error.strerror or str(error)).lower()}") from None


def _check_content(path: PathLike, kind: Kind, force: bool) -> None:
    if not os.path.getsize(path) or stamps.is_result(path, kind.name):
        return
    held = _network_in(path)
    if held is None and not force:
        raise NetcError(
            f"{path}: is there already, and is not netc's own result of this kind; "
            "choose another name, or give --force to replace it"
        )
    if held is None:
        return
    if held != kind.name or (kind == SOURCE and not _is_generated(path)):
        raise NetcError(f"{path}: holds {held}, and will not be replaced; choose another name")
    if kind.precious and not force:
        raise NetcError(f"{path}: holds {held}; --force replaces that, and -o writes elsewhere")


def _network_in(path: PathLike) -> str | None:
    """What of a network a file holds, by its content or else by its name."""
    if stored := stamps.stored_kind(path):
        return stored
    if stamps.is_source(path):
        return SOURCE.name
    suffix = Path(os.path.realpath(path)).suffix.lower()
    return next((kind.name for kind in _NETWORKS if kind.suffix == suffix), None)


def _is_generated(path: PathLike) -> bool:
    with open(path, "rb") as file:
        return GENERATED.encode() in file.readline(1000)
