"""Reading and writing files, with errors that name the file and the cause."""

import hashlib
import os
import secrets
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path

import webencodings
from attrs import Factory, define

from netc.base import limits
from netc.base.errors import NetcError, normal

PathLike = str | os.PathLike[str]
Content = str | bytes | Callable[[], Iterable[str]]  # the last gives a long text in parts

SOURCE_SUFFIX = ".net"
COMPILED_SUFFIX = ".netc"
WEIGHTS_SUFFIX = ".weights"
CHECKPOINT_SUFFIX = ".checkpoint"
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")

_READ_AT_ONCE = 2**24  # Python sets aside all that is asked for, whatever the file's size


@define
class CommandFiles:
    """The files that one command reads, and those that it means to write. No file may be both."""

    read: set[str] = Factory(set)
    claimed: dict[str, object] = Factory(dict)  # each with the kind of result that it is for

    def refuse_if_read(self, path: PathLike) -> None:
        if any(same_file(path, other) for other in self.read):
            raise NetcError(f"{path}: this command reads that file, and will not write over it")


_command: ContextVar[CommandFiles | None] = ContextVar("command", default=None)


def current_files() -> CommandFiles:
    return _command.get() or CommandFiles()


@contextmanager
def one_command() -> Iterator[None]:
    """Keep track of the files that are read and written. A command within another is part of it."""
    token = _command.set(current_files())
    try:
        yield
    finally:
        _command.reset(token)


def note_input(path: PathLike) -> None:
    """Every reader calls this, so no command needs a list of what it must not write over."""
    files = current_files()
    if os.fspath(path) not in files.read:
        files.read.add(os.fspath(path))
        for destination in files.claimed:
            files.refuse_if_read(destination)


def same_file(first: PathLike, second: PathLike) -> bool:
    """Through any link, and in any letter case, since the folder may also be used on Windows or macOS."""
    with suppress(OSError, ValueError):
        if os.path.samefile(first, second):
            return True
    with suppress(ValueError):
        return normal(os.path.realpath(first)).casefold() == normal(os.path.realpath(second)).casefold()
    return False


def read_bytes(path: PathLike, limit: int = limits.FILE_BYTES) -> bytes:
    note_input(path)
    data = bytearray()
    try:
        with open(path, "rb") as file:
            while len(data) <= limit and (piece := file.read(_READ_AT_ONCE)):
                data += piece
    except (OSError, ValueError) as error:
        raise NetcError(f"{path}: cannot be read: {_cause(error)}") from None
    if len(data) > limit:
        raise NetcError(f"{path}: is larger than the limit of {limit // 10**6:,} MB")
    return bytes(data)


def read_text(path: PathLike, limit: int = limits.FILE_BYTES) -> str:
    """A Unicode file's text, with plain line ends."""
    return decoded(path, read_bytes(path, limit))


def decoded(path: PathLike, data: bytes) -> str:
    advice = "Save it as UTF-8 (in Excel: 'CSV UTF-8'; in Notepad: Encoding 'UTF-8')."
    try:
        text: str = webencodings.decode(data, "utf-8", errors="strict")[0]
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise NetcError(f"{path}:{line}: this is not UTF-8 text. {advice}") from None
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise NetcError(f"{path}:{line}: has a NUL byte, so it is not UTF-8 text. {advice}")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def write_atomically(path: PathLike, content: Content) -> None:
    """Replace `path` in one step, so that a kill or a full disk leaves the old file whole."""
    target = Path(os.path.realpath(path))
    parts = content() if callable(content) else [content]
    temporary = target.parent / f".netc-{secrets.token_hex(6)}.tmp"
    try:
        if target.exists() and not target.is_file():
            raise OSError("it is not an ordinary file")
        try:
            with open(temporary, "xb") as file:
                file.writelines(part.encode() if isinstance(part, str) else part for part in parts)
                file.flush()
                os.fsync(file.fileno())
            if target.exists():
                temporary.chmod(target.stat().st_mode)
            temporary.replace(target)
        finally:
            temporary.unlink(missing_ok=True)
    except OSError as error:
        raise NetcError(f"{path}: cannot be written: {_cause(error)}") from None


def digest(*parts: str | bytes) -> str:
    """A short hash of some content."""
    total = hashlib.sha256()
    for part in parts:
        data = part.encode(errors="surrogatepass") if isinstance(part, str) else part
        total.update(len(data).to_bytes(8, "little"))
        total.update(data)
    return total.hexdigest()[:16]


def _cause(error: Exception) -> str:
    return (getattr(error, "strerror", None) or str(error)).lower()
