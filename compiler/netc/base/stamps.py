"""How a file shows what it is: a result of ours that nobody has changed, a stored network, or a source."""

import csv
import re
import zlib
from contextlib import suppress

import msgspec
import safetensors
from attrs import frozen

from netc.base.files import PathLike, digest

KIND_COLUMN = "netc_result"  # the last column of a CSV result, which names its kind

# Other results carry their kind and a hash of all else in them. The hash is followed by four spare
# bytes, which it leaves out, since a PNG chunk keeps its own checksum there.
_STAMP = re.compile(rb"netc result: ([a-z ]+) ([0-9a-f]{16})....", re.DOTALL)
_STAMP_TAIL = 20
_STAMP_WITHIN = 200  # bytes of the end
_PNG_END = 12  # bytes

STORED_KEY = "netc"  # of a stored network's metadata; a single key, because safetensors reorders them

_STATEMENT = re.compile(
    rb'^(\xef\xbb\xbf)?[ \t]*((import|corpus) +"|(stem|pool|chain|layer|output) +[^\s=][^\n]*[={])',
    re.MULTILINE,
)


def stamped(content: bytes, kind: str, file_format: str) -> bytes:
    """A page, figure or workbook with a stamp, in the place that its format has for a comment."""
    label = f"netc result: {kind} ".encode()
    size = len(label) + _STAMP_TAIL
    if file_format == "png":
        chunk = b"tEXtComment\0" + label
        before = content[:-_PNG_END] + (len(b"Comment\0") + size - 4).to_bytes(4, "big") + chunk
        after = content[-_PNG_END:]
        check = digest(before, after).encode()
        return before + check + zlib.crc32(chunk + check).to_bytes(4, "big") + after
    if file_format == "pdf":
        place = content.rindex(b"startxref")
        before = content[:place] + b"% " + label
        after = b"\n" + content[place:]
    elif file_format == "xlsx":  # a ZIP archive ends in the length of its comment
        before = content[:-2] + size.to_bytes(2, "little") + label
        after = b""
    else:
        before = content + b"\n<!-- " + label
        after = b"-->\n"
    return before + digest(before, after).encode() + b"    " + after


def is_result(path: PathLike, kind: str) -> bool:
    """Whether a file is a result of this kind, as netc left it."""
    with suppress(OSError, ValueError, csv.Error):
        return _has_stamp(path, kind) or _is_our_csv(path, kind)
    return False


def _has_stamp(path: PathLike, kind: str) -> bool:
    with open(path, "rb") as file:
        start = file.seek(max(0, file.seek(0, 2) - _STAMP_WITHIN))
        tail = file.read()
        stamp = _STAMP.search(tail)
        if not stamp or stamp[1].decode() != kind:
            return False
        file.seek(0)
        return digest(file.read(start + stamp.start(2)), tail[stamp.end() :]) == stamp[2].decode()


def _is_our_csv(path: PathLike, kind: str) -> bool:
    """A column or row that was added shows, and so does saving it from a spreadsheet or from R."""
    with open(path, encoding="utf-8", newline="") as file:
        header = file.readline(10**7)
        if header.startswith("\ufeff") or not header.endswith(f",{KIND_COLUMN}\n"):
            return False
        width = len(next(csv.reader([header])))
        return all(len(row) == width and row[-1] == kind for row in csv.reader(file))


@frozen
class _Stored:
    kind: str


def stored_kind(path: PathLike) -> str | None:
    """What a compiled or trained file holds; None for any other file."""
    try:
        with safetensors.safe_open(path, "numpy") as file:
            return msgspec.json.decode((file.metadata() or {})[STORED_KEY], type=_Stored).kind
    except (OSError, ValueError, KeyError, RecursionError, safetensors.SafetensorError):
        return None


def is_source(path: PathLike) -> bool:
    """Whether a file has one of the statements without which no source makes a network."""
    with suppress(OSError), open(path, "rb") as file:
        return bool(_STATEMENT.search(file.read(2**16)))
    return False
