"""Keeps a long job's finished parts on disk, so that it can go on after an interruption."""

import json
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from netc.base.cache import cache_folder
from netc.base.errors import NetcError
from netc.base.files import read_bytes, write_atomically


class Journal:
    """A line of JSON for each entry, in the working folder. A line that was cut short is ignored."""

    def __init__(self, job: str) -> None:
        folder = Path() if os.access(".", os.W_OK) else cache_folder("journals")
        self.path = folder and folder / f".netc-sweep-{job}"
        self.entries: dict[str, Any] = {}
        if self.path and os.path.exists(self.path):
            whole, _, torn = read_bytes(self.path, 2**34).rpartition(b"\n")
            for line in whole.splitlines():
                with suppress(ValueError, TypeError):
                    key, value = json.loads(line)
                    self.entries[key] = value
            if torn:
                write_atomically(self.path, whole + b"\n")

    def add(self, key: str, value: object) -> None:
        self.entries[key] = value
        if self.path:
            try:
                with open(self.path, "a", encoding="utf-8") as file:
                    file.write(json.dumps([key, value]) + "\n")
            except OSError as error:
                raise NetcError(f"{self.path}: cannot be written: {error.strerror}") from None

    def discard(self) -> None:
        if self.path:
            self.path.unlink(missing_ok=True)
