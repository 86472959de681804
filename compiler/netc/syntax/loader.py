"""Finds and reads the files that a source names. The compiler itself does no other I/O."""

import codecs
import os
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from pathlib import Path

from attrs import Factory, frozen

from netc.base import limits
from netc.base.diagnostics import SourceFile
from netc.base.files import SOURCE_SUFFIX, digest, read_bytes, read_text
from netc.base.headers import Names
from netc.base.tables import InputTable, read_table


@cache
def bundled_folder() -> Path:
    return Path(str(files("netc.networks"))).resolve()


def bundled_models() -> list[str]:
    """The models that come with netc. Files in subfolders are parts for them to import."""
    return sorted(path.name for path in bundled_folder().glob(f"*{SOURCE_SUFFIX}"))


def is_bundled(path: Path) -> bool:
    return path.is_absolute() and path.is_relative_to(bundled_folder())


def is_shipped(path: Path) -> bool:
    """Whether a table is one of our own corpora."""
    return path.parent == _corpora_folder() or is_bundled(path)


def _corpora_folder() -> Path:
    return Path(os.path.normpath(str(files("netc.corpora"))))


def shown(path: Path) -> str:
    """A file's name as messages give it."""
    return f"<bundled>/{path.relative_to(bundled_folder()).as_posix()}" if is_bundled(path) else str(path)


@frozen
class Loader:
    unsaved: Mapping[Path, str] = Factory(dict)  # text that stands in for a file, as in an editor

    # An editor's memory of each file and its parsed statements, so that typing parses only what changed.
    parsed: dict[Path, tuple[SourceFile, dict[tuple[int, str], object]]] | None = None

    def find(self, name: str, importer: Path) -> Path | None:
        """Look beside the importing file first, then among the bundled files."""
        for folder in (importer.parent, bundled_folder(), _corpora_folder()):
            path = Path(os.path.normpath(folder / name))
            if path in self.unsaved or os.path.isfile(path):
                return path
        return None

    def read(self, path: Path) -> str:
        return self.unsaved[path] if path in self.unsaved else read_text(path, limits.SOURCE_BYTES)

    def digest(self, path: Path) -> str:
        """The same however the file's lines end, since git and editors change that unasked."""
        if path in self.unsaved:
            return digest(self.unsaved[path])
        return digest(read_bytes(path).removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n"))

    def table(self, path: Path, required: Names, optional: Names) -> InputTable:
        return read_table(path, required, optional)
