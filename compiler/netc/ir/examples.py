"""Examples: each is a row of events, and each event gives some layers an input or a target."""

from collections.abc import Iterable, Mapping

import numpy as np

from netc.ir.arrays import NONE, Floats, Ints, require, require_column, require_indices
from netc.ir.records import Record

DURATION, GRACE = TIMES = range(2)  # the columns of an event's times


class Shown(Record, frozen=True, eq=False):
    """What one layer is given. Events that are alike share a pattern."""

    patterns: Floats  # [pattern, unit]; NaN for a unit without a target, or that is not clamped
    of_event: Ints  # its pattern, or NONE

    def at(self, events: Ints) -> Floats:
        """As [event, unit]."""
        chosen = self.of_event[events]
        found = np.full((len(chosen), self.patterns.shape[1]), np.nan, np.float32)
        found[chosen != NONE] = self.patterns[chosen[chosen != NONE]]
        return found


class Examples(Record, frozen=True, eq=False):
    first_event: Ints  # by example, and then the number of events
    times: Floats  # [event, TIMES], in intervals; NaN for the network's own
    inputs: dict[str, Shown]  # by layer
    targets: dict[str, Shown]

    def __len__(self) -> int:
        return len(self.first_event) - 1

    def check(self, examples: int, sizes: Mapping[str, int]) -> None:
        events = len(self.times)
        require_column("first events", self.first_event, np.int32, examples + 1)
        require(self.first_event[0] == 0 and self.first_event[-1] == events, "some events have no example")
        require((np.diff(self.first_event) > 0).all(), "an example has no event")
        require(self.times.shape == (events, len(TIMES)) and not (self.times < 0).any(), "bad times")
        for layer, given in [*self.inputs.items(), *self.targets.items()]:
            require(given.patterns.dtype == np.float32, "patterns have the wrong type")
            require(given.patterns.shape[1:] == (sizes.get(layer),), "a pattern does not fit its layer")
            require_column("events' patterns", given.of_event, np.int32, events)
            require_indices("events' patterns", given.of_event, len(given.patterns), optional=True)


def plain_examples(counts: Iterable[int], inputs: dict[str, Shown], targets: dict[str, Shown]) -> Examples:
    """Examples with so many events each, which have no times of their own."""
    first = np.cumsum([0, *counts], dtype=np.int32)
    return Examples(first, np.full((first[-1], len(TIMES)), np.nan, np.float32), inputs, targets)
