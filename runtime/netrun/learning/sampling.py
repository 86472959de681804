"""What each update of a phase is made of: which words, in which tasks, and with what weight."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from netc.base.errors import NetcError
from netc.ir.network import Network
from netc.ir.parameters import Formula, calculate
from netc.ir.recipe import Phase
from netrun.kernels.arrays import Array


class Drawn(NamedTuple):
    courses: Array  # numbered through the rows for each task in turn
    counts: Array  # a course that is drawn twice is computed once


class Sampler:
    def __init__(
        self, network: Network, values: Mapping[str, float], phase: Phase, rows: Sequence[int]
    ) -> None:
        self._corpus = corpus = network.corpus
        self._values = values
        self._phase = phase
        self._rows = list(rows)
        chances = self._by_row("sample", phase.sample or (1.0,))
        if phase.splits:
            chances = chances * np.isin(
                corpus.split_of[self._rows], list(map(corpus.splits.index, phase.splits))
            )
        uses = network.task.uses
        shares = np.array(
            [values[f"{use.name}.share"] * (use.name in (phase.uses or [use.name])) for use in uses] or [1]
        )
        self._chances = np.outer(shares, chances).ravel()
        self.scales = np.tile(self._by_row("scale", phase.scale), len(shares))
        if not (self._chances * self.scales).any():
            raise NetcError(
                f"'{phase.name}' draws no word whose scale is above 0, so nothing would be learned"
            )
        self._is_even = len(shares) == 1 and not phase.sample and not phase.splits
        self._ends = np.cumsum(self._chances)

    def _by_row(self, setting: str, formula: Formula) -> Array:
        corpus, name = self._corpus, self._phase.name
        columns = corpus.variables(self._rows)
        numbers = np.broadcast_to(calculate(formula, {**self._values, **columns}), len(self._rows))
        for place in np.flatnonzero(~((numbers >= 0) & (numbers < 1e30)))[:1]:
            cells = ", ".join(f"{column} {cells[place]:g}" for column, cells in columns.items())
            word = f"'{corpus.words[self._rows[place]]}' ({cells})"
            raise NetcError(
                f"the {setting} of '{name}' is {numbers[place]:g} for {word}; it must be 0 or more"
            )
        if not numbers.any():
            raise NetcError(f"the {setting} of '{name}' is 0 for every word, so nothing would be learned")
        return numbers

    def draw(self, key: int, batch: int) -> Drawn:
        """The whole set counts each course as often as it would be drawn on average."""
        if self._phase.takes_all:
            courses = np.flatnonzero(self._chances)
            return Drawn(courses, self._chances[courses] / self._chances[courses].mean())
        generator = np.random.default_rng(key)
        if self._is_even:
            samples = generator.integers(len(self._rows), size=batch)
        else:
            samples = np.searchsorted(self._ends, generator.random(batch) * self._ends[-1], side="right")
        return Drawn(*np.unique(samples, return_counts=True))
