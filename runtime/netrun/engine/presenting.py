"""Runs a network's layers through examples, for as long as their events last or until they have settled."""

import threading
from collections.abc import Collection, Iterator, Mapping, Sequence

import numpy as np
from attrs import Factory, define

from netc.base import limits
from netc.base.errors import NetcError
from netc.base.notices import Progress, no_progress
from netc.ir.alphabet import Word
from netc.ir.arrays import Floats, ints
from netc.ir.examples import Examples, Shown, plain_examples
from netc.ir.groups import Activation
from netc.ir.network import CARRY, CRITERION, LIMIT, TICKS
from netc.ir.network import CHANGE as LEAST_CHANGE
from netc.ir.parameters import Formula
from netc.ir.slots import Slotted
from netc.ir.task import MEASURES, REACHING, SETTLING, Use
from netrun.engine.damage import Damage
from netrun.engine.events import Courses, usual_use
from netrun.engine.packing import Packing
from netrun.engine.responses import Readings
from netrun.engine.unrolling import Symbols, noise_names, step_measures
from netrun.kernels.arrays import Array
from netrun.kernels.noise import stream_key
from netrun.kernels.unrolled.events import measure
from netrun.kernels.unrolled.layout import CHANGE, ERROR, Objective, Sequences, Tile
from netrun.kernels.unrolled.passes import forward
from netrun.threads import in_order

_TILE_ROWS = 8192
_MOST_TILE_CELLS = 20_000_000  # rows times units, unless one example needs more
_MEMBERS = 48  # as many as make the matrix products efficient
_FAINT = 0.05  # an output unit below this does not count towards doubt


@define
class Presented:
    """What the layers made of each example. An event's response is taken at its end, or once it has settled."""

    events: Array  # of the examples: those that were run, in order
    responses: dict[int, Floats]  # by output: [event, unit]
    errors: dict[int, Array]  # by output, for each example
    measures: dict[str, Array]  # for each example
    ended: Array  # whether it came to the times that its latency needs
    activations: dict[int, list[Floats]] = Factory(dict)  # by probed group; each is [tick, unit]


class Presenter:
    def __init__(self, damage: Damage, values: Mapping[str, float], threads: int, latency: Formula) -> None:
        self.network = network = damage.network
        self._damage = damage
        self.values = values
        self._threads = threads
        self.latency = latency
        self.settles = bool(network.layout.events and network.layout.events.settles)
        self.ticks = int(values.get(TICKS, 1))
        if SETTLING in latency and not values[LEAST_CHANGE]:
            raise NetcError(
                f"a time to settle needs a criterion, as in: settle {{ change = 0.0001 }}; or set {LEAST_CHANGE}"
            )
        self.squared = bool(network.phases) and network.phases[-1].error == "squared"

    def read(
        self,
        symbols: Symbols,
        probes: Collection[int] = (),
        run: int = 1,
        progress: Progress = no_progress,
    ) -> Readings:
        """Words at the inputs, as an `Unroller` takes them."""
        network, names = self.network, noise_names(symbols, run)
        inputs = {}
        for group in network.groups:
            if group.is_input and group.port in symbols:
                coding = network.codings[group.port]
                assert isinstance(coding, Slotted)
                inputs[group.name] = Shown(coding.vectors(symbols[group.port]), ints(range(len(names))))
        examples = plain_examples([1] * len(names), inputs, {})
        use = usual_use(network)
        # Words that are typed have no context to carry.
        presented = self.present(examples, range(len(names)), names, use, probes, progress, carries=False)
        said = self.words(network.task.reading, presented.responses[network.task.reading])
        return Readings(said, presented.ended, presented.measures, presented.activations)

    def words(self, output: int, activations: Floats) -> list[Word]:
        coding = self.network.layer_ports[self.network.groups[output].port]
        assert isinstance(coding, Slotted)
        return coding.words(activations)

    def present(
        self,
        examples: Examples,
        rows: Sequence[int],
        names: Sequence[str],
        use: Use,
        probes: Collection[int] = (),
        progress: Progress = no_progress,
        *,
        carries: bool = True,
    ) -> Presented:
        """`names` start the rows' noise. The measures are of the task's last output."""
        values = self.values if carries else {**self.values, CARRY: 0}
        courses = Courses(self.network, values, examples, list(rows), [use])
        sizes = self.network.layout.sizes(values)
        whole = Presented(
            courses.events[courses.is_own],
            {output: np.zeros((courses.is_own.sum(), sizes[output]), np.float32) for output in use.wanted},
            {output: np.zeros(len(rows)) for output in use.wanted},
            {name: np.zeros(len(rows)) for name in self.network.layout.measures()},
            np.ones(len(rows), bool),
            {group: [np.zeros(0, np.float32)] * len(rows) for group in probes},
        )
        if not rows:
            return whole
        is_noisy = self._damage.noise.any()
        keys = np.array([stream_key(0, name) for name in names] if is_noisy else [0] * len(rows), np.uint64)
        words = courses.sequences(self.ticks, keys)
        presentation = _Presentation(self, self._damage, words, courses, examples, use, whole)
        parts = list(presentation.tiles())
        for part, _ in zip(parts, in_order(presentation.run_tile, parts, self._threads), strict=True):
            progress(part.stop, len(rows), "")
        return whole


class _Presentation:
    """Tiles fill in their own parts of the result."""

    def __init__(
        self,
        presenter: Presenter,
        damage: Damage,
        words: Sequences,
        courses: Courses,
        examples: Examples,
        use: Use,
        result: Presented,
    ) -> None:
        assert words.events
        self._presenter = presenter
        self._words = words
        self._first = words.events.first
        self._times = words.events.times
        self._is_own = courses.is_own
        self._places = np.cumsum([0, *courses.is_own])  # by event: its row among the responses
        self._result = result
        network, values = presenter.network, presenter.values
        ported = [index for index in network.task.ported if index in use.wanted]
        self._output = ported[-1]
        self._targets = examples.targets.get(network.groups[self._output].name)
        self._least_change = values.get(LEAST_CHANGE, 0)
        self._due = words.length[0].copy()  # the steps of each course's events
        self._last = self._times[self._first[1:] - 1]
        self._starts = np.maximum(self._last["begin"], presenter.settles)  # the last event's first tick
        self._limits = self._due
        if self._least_change:
            self._limits = np.maximum(self._due, self._starts + int(values[LIMIT] * presenter.ticks))
        longest = int(self._limits.max())
        if longest > limits.STEPS:
            raise NetcError(f"{LIMIT} allows {longest:,} ticks, and an example has at most {limits.STEPS:,}")
        room = _MOST_TILE_CELLS // sum(network.layout.sizes(values))
        rows = max(longest, min(room, max(_TILE_ROWS, _MEMBERS * longest)))
        self._packing = Packing(network, values, rows, learning=False, steps=longest)
        self._packing.graph.layers["noise"] = damage.noise
        self._weights = self._packing.pack(damage.blocks)
        self._objective = Objective(False, False, 0.0, stream_key(damage.seed, "lesion") >> 1)
        self._memory = threading.local()

    def tiles(self) -> Iterator[slice]:
        return self._packing.tiles(self._limits)

    def run_tile(self, part: slice) -> None:
        if not hasattr(self._memory, "tile"):
            self._memory.tile = self._packing.new_tile()
        tile: Tile = self._memory.tile
        members = part.stop - part.start
        tile.words[:members] = np.arange(part.start, part.stop)
        result, due = self._result, self._due[part]
        measured = {
            output: np.zeros((2, members, self._limits[part].max()), np.float32) for output in result.errors
        }
        settled = self._run(tile, part, measured)
        taken = np.where(
            settled > 0, settled, self._words.length[0, part] - 1
        )  # the step of the last response
        events = np.arange(self._first[part.start], self._first[part.stop])
        member_of = np.repeat(np.arange(members), np.diff(self._first[part.start : part.stop + 1]))
        ends = self._times["stop"][events] - 1
        ends[self._first[part.start + 1 : part.stop + 1] - 1 - events[0]] = taken
        rows = tile.row_of[0, member_of, ends][self._is_own[events]]
        places = slice(self._places[events[0]], self._places[events[-1] + 1])
        for output, found in measured.items():
            result.responses[output][places] = self._packing.activations(tile, output)[rows]
            result.errors[output][part] = found[ERROR].sum(axis=1, dtype=float)
        final = self._packing.activations(tile, self._output)[tile.row_of[0, np.arange(members), taken]]
        is_softmax = (
            getattr(self._presenter.network.groups[self._output].rule, "activation", None)
            == Activation.SOFTMAX
        )
        doubt, entropy, _ = step_measures(final, _FAINT, is_softmax)
        for name, values in zip(MEASURES, (doubt, entropy, taken + 1 - self._presenter.settles), strict=True):
            result.measures[name][part] = values
        if SETTLING in self._presenter.latency:
            self._note_time(SETTLING, part, settled, taken)
        if REACHING in self._presenter.latency:
            self._note_time(REACHING, part, self._reached(tile, part, final), taken)
        for group, kept in result.activations.items():
            kept[part] = self._probed(tile, group, np.maximum(taken + 1, due))

    def _run(self, tile: Tile, part: slice, measured: Mapping[int, Array]) -> Array:
        """Gives the step at which each settled, or 0. Those that have not go on for half an interval at a time."""
        graph, words = self._packing.graph, self._words
        members = part.stop - part.start
        stages = np.arange(len(graph.stage_first) - 1)
        settled = np.zeros(members, np.int64)
        wanted = self._limits[part].copy()
        done, stop = 0, int(self._due[part].min() if self._least_change else wanted.max())
        while done < wanted.max():
            stop = min(stop, int(wanted.max()))
            words.length[0, part] = np.minimum(wanted, stop)
            forward(graph, words, tile, self._objective, self._weights, members, stages, done)
            for output, found in measured.items():
                measure(graph, words, tile, self._presenter.squared, output, done, stop, found)
            is_still = self._is_still(part, measured[self._output][CHANGE, :, :stop])[:, done:]
            is_still &= np.arange(done, stop) < wanted[:, None]
            is_new = is_still.any(axis=1) & (settled == 0)
            settled[is_new] = done + is_still.argmax(axis=1)[is_new]
            wanted[is_new] = np.maximum(self._due[part], words.length[0, part])[is_new]
            done, stop = stop, stop + max(8, self._presenter.ticks // 2)
        return settled

    def _is_still(self, part: slice, change: Array) -> Array:
        """By member and step. An output that has not begun to move has not settled."""
        steps = np.arange(change.shape[1])
        is_moving = (change >= self._least_change) & (steps >= self._starts[part, None])
        return np.asarray(np.logical_or.accumulate(is_moving, axis=1) & ~is_moving)

    def _note_time(self, name: str, part: slice, steps: Array, taken: Array) -> None:
        """A time counts from the last event's start. One that never came is the time at which the run was given up."""
        self._result.ended[part] &= steps > 0
        ticks = np.where(steps > 0, steps, taken) + 1 - self._starts[part]
        self._result.measures[name][part] = ticks / self._presenter.ticks

    def _reached(self, tile: Tile, part: slice, final: Floats) -> Array:
        """The step from which every unit stays within the criterion of its target or, for a typed word, of its reading."""
        network = self._presenter.network
        port = network.layer_ports[network.groups[self._output].port]
        if self._targets:
            goals = self._targets.at(self._result.events[self._places[self._first[1:][part]] - 1])
        else:
            goals = (
                port.vectors(port.words(final)) if isinstance(port, Slotted) else np.full_like(final, np.nan)
            )
        rows = self._packing.activations(tile, self._output)
        reached = np.zeros(len(final), np.int64)
        for member, (start, stop) in enumerate(
            zip(self._starts[part], self._words.length[0, part], strict=True)
        ):
            misses = abs(rows[tile.row_of[0, member, start:stop]] - goals[member])
            far = np.flatnonzero((misses >= self._presenter.values[CRITERION]).any(axis=1))
            first = start + (far[-1] + 1 if len(far) else 0)
            if first < stop and not np.isnan(goals[member]).all():
                reached[member] = first
        return reached

    def _probed(self, tile: Tile, group: int, lengths: Array) -> list[Floats]:
        """From each example's own first tick."""
        rows = self._packing.activations(tile, group)
        found = []
        for member, length in enumerate(lengths.tolist()):
            course = slice(self._first[tile.words[member]], self._first[tile.words[member] + 1])
            start = max(self._times["begin"][course][self._is_own[course]][0], self._presenter.settles)
            own = tile.row_of[0, member, start:length]
            if self._presenter.network.groups[group].is_input:
                own = tile.row_of[0, member, self._times["begin"][tile.event_of[own]]]
            found.append(rows[own])
        return found
