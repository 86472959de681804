"""Simulated patients. Their responses are runs of the network itself."""

from collections.abc import Iterator, Sequence
from itertools import count
from typing import NamedTuple

import numpy as np
from attrs import frozen

from netc.base.errors import NetcError, UsageError, unknown
from netrun.fitting.cases import Case, Coordinate
from netrun.fitting.evidence import RMSD
from netrun.fitting.model import SHARES, Ranges
from netrun.fitting.observations import Observation
from netrun.fitting.rivals import Rival
from netrun.kernels.arrays import Array
from netrun.kernels.noise import stream_key

_SCREENING_RUNS = 512
_MOST_DRAWS = 2000  # in a row, whose accuracy is not the one asked for


class Patient(NamedTuple):
    maker: Rival
    number: int
    truth: dict[Coordinate, float]
    rows: list[Observation]
    expected: list[Observation]  # the same without the luck of so few trials


@frozen
class Population:
    """Patients whose values are spread evenly in the square root of the way along each range."""

    designs: Sequence[Observation]  # a row for each task, still without responses
    draw: Ranges
    accuracy: tuple[float, float]
    trials: int

    def check(self, rivals: Sequence[Rival]) -> None:
        if not 0 <= self.accuracy[0] < self.accuracy[1] <= 1:
            raise UsageError("the accuracy goes from low to high within 0 and 1, as in --accuracy 0.2:0.95")
        free = [named for rival in rivals for named in rival.model.ranges.items()]
        for name, (low, high) in self.draw.items():
            if name not in dict(free):
                raise UsageError(unknown("free parameter", name, dict(free)))
            for least, most in (ends for own, ends in free if own == name):
                if not least <= low <= high <= most:
                    raise UsageError(
                        f"{name} must be drawn from low to high within its range, {least:g} to {most:g}"
                    )

    def patients(self, maker: Rival) -> Iterator[Patient]:
        case = maker.case(self.designs, RMSD)
        generator = np.random.default_rng(stream_key(maker.model.setup.seed, "patients", maker.name))
        for number in count(1):
            stream = f"{maker.name} patient {number}"
            place, counts = self._drawn(maker, case, generator, stream)
            runs = maker.model.setup.runs
            expected = _counts(maker, case, place, f"{stream} expected", runs) * self.trials / runs
            truth = {
                each: maker.model.value_of(each.parameter, x)
                for each, x in zip(case.coordinates, place, strict=True)
            }
            yield Patient(maker, number, truth, self._rows(counts), self._rows(expected + 1e-9))

    def _drawn(
        self, maker: Rival, case: Case, generator: np.random.Generator, stream: str
    ) -> tuple[Array, Array]:
        """A place whose accuracy is the one asked for, and a patient's counts there."""
        model = maker.model
        names = [coordinate.parameter for coordinate in case.coordinates]
        ends = [
            [model.place_of(name, end) for end in self.draw.get(name, model.ranges[name])] for name in names
        ]
        for draw in range(_MOST_DRAWS):
            place = generator.uniform(*np.transpose(ends))
            right = (
                _counts(maker, case, place, f"{stream} screen {draw}", _SCREENING_RUNS)[0, 0]
                / _SCREENING_RUNS
            )
            if self.accuracy[0] <= right <= self.accuracy[1]:
                counts = _counts(maker, case, place, f"{stream} {draw}", self.trials)
                if counts.sum(axis=1).all():
                    return place, counts
        raise NetcError(
            f"{maker.name}: {_MOST_DRAWS:,} sets of values in a row gave no accuracy from "
            f"{self.accuracy[0]:g} to {self.accuracy[1]:g}; change --accuracy or --draw"
        )

    def _rows(self, counts: Array) -> list[Observation]:
        return [
            Observation(design.request, own / own.sum(), float(own.sum()), 0, task=design.task)
            for design, own in zip(self.designs, counts, strict=True)
        ]


def _counts(maker: Rival, case: Case, place: Array, stream: str, runs: int) -> Array:
    tallies = [maker.model.tally(case.stimuli, place[part.coordinates], stream, runs) for part in case.parts]
    return np.asarray(case.by_row([own[None] for own in tallies])[0][SHARES])
