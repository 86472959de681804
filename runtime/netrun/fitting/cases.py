"""A case: the rows that are fitted together, as those of one patient are.

A case has a coordinate for each shared parameter, and one for each task's copy of a separate parameter. A place of
the model has one for each parameter.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

import numpy as np
from attrs import frozen

from netrun.fitting.evidence import Evidence
from netrun.fitting.model import Stimuli, Stimulus
from netrun.fitting.observations import Observation
from netrun.kernels.arrays import Array

Predictor = Callable[[Array], Array]  # from [point, coordinate] to [point, stimulus or row, feature]


class Coordinate(NamedTuple):
    parameter: str
    task: str  # empty if all tasks share it

    def __str__(self) -> str:
        return f"{self.parameter}_{self.task}" if self.task else self.parameter


class Part(NamedTuple):
    """The rows of a case that have the same values."""

    rows: list[int]
    stimuli: list[int]  # of each row, among the case's
    coordinates: list[int]  # of each parameter, among the case's


class Estimate(NamedTuple):
    """In a case's coordinates."""

    candidates: Array  # [candidate, coordinate]: places that could be the best, with the likeliest first
    expected: Array  # [candidate, row, feature]: what the surface predicts there
    low: Array
    high: Array
    has_settled: bool = True


@frozen(eq=False)
class Case:
    rows: Sequence[Observation]
    stimuli: Stimuli
    coordinates: list[Coordinate]
    parts: list[Part]
    evidence: Evidence

    @property
    def is_counted(self) -> bool:
        """Whether it is known how many responses there were."""
        return all(row.responses for row in self.rows)

    def predictions(self, of_model: Predictor, places: Array) -> Array:
        """For its rows, at places in its own coordinates."""
        return self.by_row([of_model(places[:, part.coordinates]) for part in self.parts])

    def by_row(self, by_part: Sequence[Array]) -> Array:
        """From each part's predictions for all the stimuli."""
        points, _, features = by_part[0].shape
        predictions = np.empty((points, len(self.rows), features))
        for part, own in zip(self.parts, by_part, strict=True):
            predictions[:, part.rows] = own[:, part.stimuli]
        return predictions

    def alike(self, places: Array) -> Array:
        """Places of the model in its own coordinates, with the same values in every task."""
        own = np.empty((len(places), len(self.coordinates)))
        for part in self.parts:
            own[:, part.coordinates] = places
        return own


def case_of(
    rows: Sequence[Observation], parameters: Collection[str], separate: Collection[str], criterion: str
) -> Case:
    of_rows = [Stimulus.of(row.request) for row in rows]
    stimuli = tuple(sorted(set(of_rows), key=repr))
    by_task = defaultdict(list)
    for index, row in enumerate(rows):
        by_task[str(row.task) if separate else ""].append(index)
    coordinates = [
        Coordinate(name, task) for name in parameters for task in (by_task if name in separate else [""])
    ]
    parts = [
        Part(
            own,
            [stimuli.index(of_rows[index]) for index in own],
            [index for index, coordinate in enumerate(coordinates) if coordinate.task in ("", task)],
        )
        for task, own in by_task.items()
    ]
    return Case(rows, stimuli, coordinates, parts, Evidence.of(rows, criterion))
