"""Examples as the courses of events that the unrolled kernel runs."""

from collections.abc import Mapping, Sequence

import numpy as np

from netc.base import limits
from netc.base.errors import NetcError
from netc.data.edges import edges_of
from netc.ir.arrays import NONE
from netc.ir.examples import DURATION, GRACE, Examples
from netc.ir.network import CARRY, CRITERION, Network
from netc.ir.task import Use
from netrun.engine.packing import padded
from netrun.kernels.arrays import Array
from netrun.kernels.unrolled.layout import EVENT, INPUT, TARGET, Events, Sequences

_NEVER = 2**31 - 1
_ROUNDING = 1e-4  # of a tick: a time such as 0.7 is stored a little short


def usual_use(network: Network) -> Use:
    """Where no task is named: every input is shown, and every output has its targets."""
    pairs = list(zip(network.task.ported, edges_of(network), strict=True))
    given = tuple(index for index, edge in pairs if edge.takes_input)
    return Use("", given, tuple(index for index, edge in pairs if edge.is_output))


def _runs(starts: Array, counts: Array) -> Array:
    """The numbers from each start on, one run after another."""
    ends = np.cumsum(counts)
    return np.asarray(np.repeat(starts - ends + counts, counts) + np.arange(counts.sum()))


class Courses:
    """A course is an example in one task, after those examples that are carried into it.

    Courses are numbered through the rows for each task in turn.
    """

    def __init__(
        self,
        network: Network,
        values: Mapping[str, float],
        examples: Examples,
        rows: Sequence[int],
        uses: Sequence[Use],
    ) -> None:
        self._network = network
        self._values = values
        self._examples = examples
        self._uses = uses
        self._settles = bool(network.layout.events and network.layout.events.settles)
        own_counts = np.diff(examples.first_event)[rows].astype(np.int64)
        listed = _runs(examples.first_event[rows].astype(np.int64), own_counts)
        ends = np.cumsum(own_counts)
        starts = (ends - own_counts)[np.maximum(0, np.arange(len(rows)) - int(values[CARRY]))]
        self._counts = ends - starts
        if self._counts.sum() * len(uses) > 4 * limits.EVENTS:
            raise NetcError(
                f"with their tasks and what is carried, these are over {4 * limits.EVENTS:,} events"
            )
        places = _runs(starts, self._counts)
        self.events = listed[places]  # of the examples, for one task's courses
        self.is_own = places >= np.repeat(ends - own_counts, self._counts)  # rather than carried
        self._patterns, self._place = self._laid_patterns()

    def _laid_patterns(self) -> tuple[Array, Array]:
        groups, examples = self._network.groups, self._examples
        place = np.full((len(self._uses), len(self.events), len(groups), 2), NONE, np.int64)
        pieces = [np.zeros(0, np.float32)]
        for index in self._network.task.ported:
            if silenced := [number for number, use in enumerate(self._uses) if index in use.silent]:
                size = len(self._network.layer_ports[groups[index].port].units)
                place[silenced, :, index, INPUT] = sum(map(len, pieces))
                pieces.append(np.zeros(padded(size), np.float32))
            for side, layers in ((INPUT, examples.inputs), (TARGET, examples.targets)):
                takers = [
                    n for n, use in enumerate(self._uses) if index in (use.wanted if side else use.given)
                ]
                if takers and (shown := layers.get(groups[index].name)):
                    count, size = shown.patterns.shape
                    wide = np.full((count, padded(size)), np.nan, np.float32)
                    wide[:, :size] = shown.patterns
                    numbers = shown.of_event[self.events].astype(np.int64)
                    is_given = (numbers != NONE) & (self.is_own | (side == INPUT))
                    starts = sum(map(len, pieces)) + numbers * padded(size)
                    place[takers, :, index, side] = np.where(is_given, starts, NONE)
                    pieces.append(wide.ravel())
        return np.concatenate(pieces), place.reshape(-1, len(groups), 2)

    def _times(self, use: Use, ticks: int) -> Array:
        """An event's own time comes before its task's, and that before the network's."""

        def steps(setting: str, usual: float, own: Array | float = np.nan) -> Array:
            stated = self._values.get(f"{use.name}.{setting}", self._values.get(f"settle.{setting}", usual))
            time = np.where(np.isnan(own), stated, own).astype(np.float64)
            return np.asarray(np.minimum(time * ticks + _ROUNDING, _NEVER // 2).astype(np.int64))

        own = self._examples.times[self.events]
        lengths = np.maximum(1, steps("duration", 1, own[:, DURATION]))
        firsts = np.cumsum(self._counts) - self._counts
        before = np.cumsum(lengths) - lengths
        first_ticks = before - np.repeat(before[firsts], self._counts) + self._settles
        if (longest := (first_ticks + lengths).max()) > limits.STEPS:
            raise NetcError(f"an example would last {longest:,} ticks, and the limit is {limits.STEPS:,}")
        times = np.zeros(len(lengths), EVENT)
        times["begin"] = first_ticks
        times["begin"][firsts] = 0
        times["scored"] = first_ticks + steps("grace", 0, own[:, GRACE])
        times["released"] = first_ticks + steps("release", np.inf)
        times["stop"] = first_ticks + lengths
        has_target = (
            self._place.reshape(len(self._uses), len(times), -1, 2)[self._uses.index(use), :, :, TARGET]
            != NONE
        ).any(axis=1)
        counts = has_target & (times["scored"] < times["stop"])
        is_idle = np.logical_or.reduceat(has_target, firsts) & ~np.logical_or.reduceat(counts, firsts)
        if is_idle.any():
            task = f" in the task '{use.name}'" if use.name else ""
            raise NetcError(
                f"no target of example {is_idle.argmax() + 1} would count{task}, since its grace is as long as its "
                "duration (in a file of Lens, its max:); shorten the grace"
            )
        return times

    def sequences(self, ticks: int, keys: Array) -> Sequences:
        """`keys` start the noise of each row."""
        times = np.concatenate([self._times(use, ticks) for use in self._uses])
        first = np.cumsum([0, *np.tile(self._counts, len(self._uses))])
        events = Events(first, times, self._place, self._patterns, 1 / ticks, self._values[CRITERION])
        length = times["stop"][None, first[1:] - 1].copy()
        by_task = (keys[None] + np.arange(len(self._uses), dtype=np.uint64)[:, None]).ravel()
        return Sequences(np.zeros((0, 1), np.int16), np.zeros((1, 0), np.int64), length, by_task, events)
