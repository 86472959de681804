"""The words that a network is trained and tested on."""

from functools import cached_property

import numpy as np
from msgspec import field

from netc.ir.alphabet import Word
from netc.ir.arrays import Floats, Ints, floats, ints, require, require_column, require_indices
from netc.ir.records import Record

TRAINING = "training"


class Corpus(Record, frozen=True, eq=False, dict=True):
    """A network that learns nothing has one without rows."""

    name: str = ""
    words: tuple[str, ...] = ()  # each row's name: its spelling as the table gives it
    columns: dict[str, tuple[str, ...]] = field(
        default_factory=dict
    )  # each row's symbols, separated by spaces
    frequency: Floats = field(default_factory=lambda: floats([]))
    sets: tuple[str, ...] = (TRAINING,)  # and then the held-out ones
    set_of: Ints = field(default_factory=lambda: ints([]))  # NONE for a row in no set

    def check(self) -> None:
        require(all(len(column) == len(self.words) for column in self.columns.values()), "a corpus is ragged")
        require_column("frequencies", self.frequency, np.float32, len(self.words))
        require_column("corpus sets", self.set_of, np.int32, len(self.words))
        require_indices("corpus sets", self.set_of, len(self.sets), optional=True)
        require(self.sets[:1] == (TRAINING,), "a corpus has no training set")

    def rows(self, name: str = TRAINING) -> list[int]:
        return list(map(int, np.flatnonzero(self.set_of == self.sets.index(name))))

    def distinct_rows(self, name: str = TRAINING) -> list[int]:
        """A set's rows, less those that repeat an earlier one. Training draws a repeated word more often."""
        entries = list(zip(*self.columns.values(), strict=True))
        return sorted({entries[row]: row for row in reversed(self.rows(name))}.values())

    def symbols(self, column: str, rows: list[int]) -> list[Word]:
        cells = self.columns[column]
        return [tuple(cells[row].split(" ")) for row in rows]

    @cached_property
    def row_of(self) -> dict[str, int]:
        """The first row of each word, in lower case."""
        return {word.lower(): row for row, word in reversed(list(enumerate(self.words)))}
