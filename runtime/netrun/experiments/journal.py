"""Keeps a long job's finished parts on disk, so that it can go on after an interruption."""

import json
import os
from contextlib import suppress
from pathlib import Path

from netc.base.cache import cache_folder
from netc.base.files import digest
from netc.base.notices import log
from netc.base.results import Row


class Journal:
    """A line for each finished part, in the working folder. A line that is cut short or damaged is ignored."""

    def __init__(self, job: str) -> None:
        folder = Path() if os.access(".", os.W_OK) else cache_folder("journals")
        self.path = folder and folder / f".netc-sweep-{job}"
        self.entries: dict[int, list[Row]] = {}
        self.seed: int | None = None  # two commands that drew different seeds may have written here
        self._is_kept = True
        if self.path:
            with suppress(OSError), open(self.path, "rb") as file:
                for line in file:
                    self._recall(line.strip())

    def _recall(self, line: bytes) -> None:
        check, _, entry = line.partition(b" ")
        if check == digest(entry).encode():
            seed, part, rows = json.loads(entry)
            if self.seed in (None, seed):
                self.seed = seed
                self.entries[part] = rows

    def add(self, seed: int, part: int, rows: list[Row]) -> None:
        self.entries[part] = rows
        if self.path and self._is_kept:
            entry = json.dumps([seed, part, rows])
            try:
                with open(self.path, "a", encoding="utf-8") as file:
                    file.write(f"\n{digest(entry)} {entry}\n")  # the line before may be cut short
            except OSError as error:
                self._is_kept = False
                log.warning(
                    f"{self.path}: cannot be written ({error.strerror}), so later points are not kept"
                )

    def discard(self) -> None:
        if self.path:
            with suppress(OSError):
                self.path.unlink()
