"""The words or examples that a network is trained and tested on."""

from functools import cached_property

import numpy as np
from msgspec import field
from numpy.typing import NDArray

from netc.ir.alphabet import Word
from netc.ir.arrays import NONE, Floats, Ints, floats, ints, require, require_column, require_indices
from netc.ir.examples import Examples
from netc.ir.records import Record

TRAINING = "training"
FREQUENCY = "frequency"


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
    numbers: dict[str, Floats] = field(default_factory=dict)  # other columns that formulas use
    splits: tuple[str, ...] = ()  # that the training set is made of, if there are several
    split_of: Ints = field(default_factory=lambda: ints([]))  # NONE for a row in none of them
    # Only in a network whose layers step with events:
    examples: Examples | None = None
    others: dict[str, tuple[str, ...]] = field(default_factory=dict)  # the columns that no layer takes

    def check(self) -> None:
        columns = (*self.columns.values(), *self.others.values())
        require(all(len(column) == len(self.words) for column in columns), "a corpus is ragged")
        require_column("frequencies", self.frequency, np.float32, len(self.words))
        require_column("corpus sets", self.set_of, np.int32, len(self.words))
        require_indices("corpus sets", self.set_of, len(self.sets), optional=True)
        require(self.sets[:1] == (TRAINING,), "a corpus has no training set")
        for column in self.numbers.values():
            require_column("a corpus's numbers", column, np.float32, len(self.words))
        require_column("corpus splits", self.split_of, np.int32, len(self.words) if self.splits else 0)
        require_indices("corpus splits", self.split_of, len(self.splits), optional=True)

    def variables(self, rows: list[int]) -> dict[str, NDArray[np.float64]]:
        """What a formula may use of some rows."""
        columns = {FREQUENCY: self.frequency, **self.numbers}
        return {name: column[rows].astype(np.float64) for name, column in columns.items()}

    def label(self, row: int) -> str:
        """A row's set or, within the training set, its split."""
        if self.splits and self.split_of[row] != NONE:
            return self.splits[int(self.split_of[row])]
        return self.sets[int(self.set_of[row])]

    def rows(self, name: str = TRAINING) -> list[int]:
        rows: list[int] = np.flatnonzero(self.set_of == self.sets.index(name)).tolist()
        return rows

    def distinct_rows(self, name: str = TRAINING) -> list[int]:
        """A set's rows, less those that repeat an earlier one. Training draws a repeated word more often."""
        if self.examples and not self.columns:
            return self.rows(name)
        entries = list(zip(*self.columns.values(), strict=True))
        return sorted({entries[row]: row for row in reversed(self.rows(name))}.values())

    def symbols(self, column: str, rows: list[int]) -> list[Word]:
        cells = self.columns[column]
        return [tuple(cells[row].split(" ")) for row in rows]

    @cached_property
    def row_of(self) -> dict[str, int]:
        """The first row of each word, in lower case."""
        return {word.lower(): row for row, word in reversed(list(enumerate(self.words)))}
