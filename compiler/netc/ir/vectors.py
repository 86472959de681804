"""Ports whose patterns are vectors of real numbers, and no words."""

from collections.abc import Sequence
from functools import cached_property
from typing import Literal

import numpy as np

from netc.ir.arrays import Floats, require
from netc.ir.records import Record, Variant


class Features(Record, frozen=True, dict=True):
    """A vector for each symbol or token."""

    names: tuple[str, ...]
    symbols: tuple[str, ...]
    values: tuple[tuple[float, ...], ...]  # by symbol

    def check(self) -> None:
        require([len(row) for row in self.values] == [len(self.names)] * len(self.symbols), "ragged features")

    @cached_property
    def table(self) -> Floats:
        return np.array(self.values, np.float32)


def nearest_rows(table: Floats, activations: Floats) -> list[int]:
    """For each row of activations: |x - t|² is least where 2 x.t - |t|² is greatest."""
    return (2 * activations @ table.T - (table**2).sum(axis=1)).argmax(axis=1).tolist()  # type: ignore[no-any-return]


class Vectors(Variant, frozen=True, dict=True):
    """Units that are only counted. Their patterns come from an example file."""

    role: Literal["input", "output"]
    units: tuple[str, ...]
    clamped: bool = False  # of an output: whether an example file's inputs reach it too

    def check(self) -> None:
        require(self.units, "a port has no units")


class Columns(Vectors, frozen=True, dict=True):
    """A unit for each of some columns of a table, by its heading."""

    spans: tuple[tuple[str, str], ...] = ()  # as a source names them: the first and last of each run


class Tokens(Vectors, frozen=True, dict=True):
    """An event for each token in a cell, and a unit for each kind of token or else for each of their features."""

    column: str = ""
    ahead: bool = False  # each event's target is the next token
    features: Features | None = None

    def check(self) -> None:
        super().check()
        if self.features:
            self.features.check()
            require(self.features.names == self.units, "a port has the wrong units")

    @cached_property
    def known(self) -> dict[str, int]:
        tokens = self.features.symbols if self.features else self.units
        return {token: number for number, token in enumerate(tokens)}

    def patterns(self, numbers: Sequence[int]) -> Floats:
        if self.features:
            return self.features.table[list(numbers)]
        return np.asarray(np.array(numbers, int)[:, None] == np.arange(len(self.units)), np.float32)

    def tokens(self, activations: Floats) -> list[str]:
        """The nearest to each row."""
        if self.features:
            return [self.features.symbols[row] for row in nearest_rows(self.features.table, activations)]
        return [self.units[unit] for unit in activations.argmax(axis=1).tolist()]
