"""Lays the ranges of an example file over a network's inputs and outputs."""

from collections.abc import Sequence
from itertools import accumulate

import numpy as np

from netc.base import limits
from netc.base.errors import listing, unknown
from netc.data.edges import Edge
from netc.data.lens import Example, ExampleFile, Given, Range
from netc.ir.arrays import Floats, ints
from netc.ir.examples import Examples, Shown


def lens_examples(file: ExampleFile, edges: Sequence[Edge]) -> tuple[Examples, list[str]]:
    """With warnings of what is unlikely to be meant."""
    inputs = _Side(file, "input", [edge for edge in edges if edge.takes_input])
    targets = _Side(file, "output", [edge for edge in edges if edge.is_output])
    times = []
    for example in file.examples:
        for event in example.events:
            inputs.add(example, event.inputs, event.settings["defI"])
            targets.add(example, event.targets, event.settings["defT"])
            times.append((event.settings["max"], event.settings["grace"]))
    first = ints(accumulate((len(example.events) for example in file.examples), initial=0))
    examples = Examples(first, np.array(times, np.float32), inputs.by_layer(), targets.by_layer())
    return examples, list(
        filter(None, [inputs.shortfall(), targets.shortfall(), _all_clamped(file, examples)])
    )


def _all_clamped(file: ExampleFile, examples: Examples) -> str:
    """A default input of 0 clamps every unit that an example does not mention."""
    clamps = (examples.inputs.get(name) for name in examples.targets)
    if any(given is None or np.isnan(given.patterns).any() for given in clamps):
        return ""
    return f"{file.name} clamps every output unit at all times, so none can respond; start it with 'defI: -' to free them"


class _Side:
    """All the inputs, or all the outputs, as one row of units."""

    def __init__(self, file: ExampleFile, role: str, edges: Sequence[Edge]) -> None:
        self._file = file
        self._role = role
        self._edges = edges
        starts = list(accumulate((edge.size for edge in edges), initial=0))
        self._size = starts[-1]
        self._units = {
            edge.name: slice(start, start + edge.size) for edge, start in zip(edges, starts, strict=False)
        }
        self._numbers: dict[bytes, int] = {}  # of the distinct patterns
        self._known: dict[tuple[int, str], int] = {}  # the same, by what they were made from
        self._of_event: list[int] = []
        self._reach = 0  # all of them, once a range has said which units it means

    def add(self, example: Example, given: Given | None, default: float) -> None:
        key = (id(given), repr(default))
        if key not in self._known:
            pattern = np.full(self._size, default, np.float32)
            for each in given.ranges if given else ():
                assert given
                self._lay(pattern, each, given.active)
            self._known[key] = self._number(example, pattern)
        self._of_event.append(self._known[key])

    def _number(self, example: Example, pattern: Floats) -> int:
        count = len(self._numbers)
        number = self._numbers.setdefault(pattern.tobytes(), count)
        if number < count:
            return number
        if count * self._size > limits.PATTERN_CELLS:
            raise self._file.fault(
                example.place, f"the limit is {limits.PATTERN_CELLS:,} values in distinct patterns"
            )
        for edge in self._edges if self._role == "output" else ():
            if fault := edge.fault(pattern[self._units[edge.name]]):
                raise self._file.fault(example.place, fault)
        return number

    def _lay(self, pattern: Floats, given: Range, active: float) -> None:
        if given.group and given.group not in self._units:
            problem = unknown(f"{self._role} called", given.group, self._units)
            advice = "; an output takes inputs only 'with clamp'" if self._role == "input" else ""
            raise self._file.fault(given.place, problem + advice)
        units = pattern[self._units[given.group]] if given.group else pattern
        spans = given.spans or [range(len(units))]
        if given.values is not None:
            spans = [range(given.first, given.first + len(given.values))]
        last = max(span.stop for span in spans)
        if last > len(units):
            owner = f"'{given.group}' has" if given.group else f"the network's {self._role}s have"
            raise self._file.fault(
                given.place, f"this reaches unit {last - 1}, but {owner} {len(units)}, counted from 0"
            )
        value = active if given.value is None else given.value
        for span in spans:
            units[span.start : span.stop] = value if given.values is None else given.values
        is_plain = given.values is not None and not given.group and not given.first
        self._reach = max(self._reach, last if is_plain else self._size)

    def by_layer(self) -> dict[str, Shown]:
        patterns = np.frombuffer(b"".join(self._numbers), np.float32).reshape(-1, self._size)
        of_event = ints(self._of_event)
        return {name: Shown(patterns[:, units].copy(), of_event) for name, units in self._units.items()}

    def shortfall(self) -> str:
        if self._reach in (0, self._size):
            return ""
        layers = listing(self._units, "and")
        return (
            f"{self._file.name} gives at most {self._reach} values for the {self._size} {self._role} units "
            f"of {layers}, so the rest keep their default; is it meant for another network?"
        )
