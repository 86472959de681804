"""Which phase each update belongs to, and its learning rate."""

import math
from bisect import bisect_right
from collections.abc import Mapping, Sequence
from itertools import accumulate

from netc.ir.recipe import Phase


class Schedule:
    """With `total`, every phase is stretched or shrunk in proportion."""

    def __init__(self, phases: Sequence[Phase], values: Mapping[str, float], total: int | None) -> None:
        self._phases, self._numbers = phases, [phase.numbers(values) for phase in phases]
        ends = list(accumulate(int(numbers.updates) for numbers in self._numbers))
        self.total = total or ends[-1]
        self._edges = [0, *(end * self.total // ends[-1] for end in ends)]

    def at(self, number: int) -> tuple[Phase, int, float]:
        """The phase of an update (counted from 0), its count within the phase (from 1), and its rate."""
        index = bisect_right(self._edges, number) - 1
        phase, numbers = self._phases[index], self._numbers[index]
        count, length = number - self._edges[index] + 1, self._edges[index + 1] - self._edges[index]
        gone = (count - 1) / max(1, length - 1)
        if phase.schedule == "cosine":
            gone = (1 - math.cos(math.pi * gone)) / 2
        rate = numbers.rate + (numbers.final_rate - numbers.rate) * gone
        return phase, count, rate * min(1, count / max(1, numbers.warmup * length))
