"""Reading and writing files, with errors that name the file and the cause."""

import hashlib
import os
import secrets
from collections.abc import Iterable
from pathlib import Path

from netc.base import limits
from netc.base.errors import NetcError

PathLike = str | os.PathLike[str]

SOURCE_SUFFIX = ".net"
COMPILED_SUFFIX = ".netc"
WEIGHTS_SUFFIX = ".weights"
CHECKPOINT_SUFFIX = ".checkpoint"
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")


def read_bytes(path: PathLike, limit: int = limits.FILE_BYTES) -> bytes:
    try:
        with open(path, "rb") as file:
            data = file.read(limit + 1)
    except (OSError, ValueError) as error:
        raise NetcError(f"{path}: cannot be read: {_cause(error)}") from None
    if len(data) > limit:
        raise NetcError(f"{path}: is larger than the limit of {limit // 10**6:,} MB")
    return data


def read_text(path: PathLike, limit: int = limits.FILE_BYTES) -> str:
    """A UTF-8 file's text, with plain line ends."""
    data = read_bytes(path, limit)
    advice = "Save it as UTF-8 (in Excel: 'CSV UTF-8'; in Notepad: Encoding 'UTF-8')."
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise NetcError(f"{path}:{line}: this is not UTF-8 text. {advice}") from None
    if "\0" in text:
        raise NetcError(f"{path}: this is not UTF-8 text. {advice}")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def write_atomically(path: PathLike, content: str | bytes) -> None:
    """Replace `path` in one step, so that a kill or a full disk leaves the old file whole."""
    target = Path(os.path.realpath(path))
    data = content.encode() if isinstance(content, str) else content
    temporary = target.parent / f".netc-{secrets.token_hex(6)}.tmp"
    try:
        if target.exists() and not target.is_file():
            raise OSError("it is not an ordinary file")
        try:
            with open(temporary, "xb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            if target.exists():
                temporary.chmod(target.stat().st_mode)
            temporary.replace(target)
        finally:
            temporary.unlink(missing_ok=True)
    except OSError as error:
        raise NetcError(f"{path}: cannot be written: {_cause(error)}") from None


def check_output(path: PathLike, *inputs: PathLike | None) -> None:
    """Refuse, before any work is done, a place for results that would fail or destroy something."""
    target = Path(path)
    if target.suffix.lower() in (SOURCE_SUFFIX, COMPILED_SUFFIX, WEIGHTS_SUFFIX, CHECKPOINT_SUFFIX):
        raise NetcError(f"{path}: names that end in {target.suffix} are for networks; choose another")
    if any(given and os.path.realpath(given) == os.path.realpath(path) for given in inputs):
        raise NetcError(f"{path}: this command reads that file, and will not write over it")
    if target.suffix.lower() in WORKBOOK_SUFFIXES:
        raise NetcError(f"{path}: workbooks cannot be written; tables are CSV, so end the name in .csv")
    if not os.path.isdir(target.parent):
        raise NetcError(f"{path}: cannot be written: there is no folder '{target.parent}'")


def check_outputs(outputs: Iterable[PathLike | None], *inputs: PathLike | None) -> None:
    """`check_output` for each result that was asked for; no two may share a file."""
    taken = set()
    for path in filter(None, outputs):
        check_output(path, *inputs)
        if os.path.realpath(path) in taken:
            raise NetcError(f"{path}: two results would be written to that file; give each its own")
        taken.add(os.path.realpath(path))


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
