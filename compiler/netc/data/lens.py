"""Parses an example file of Lens. What its ranges mean for a network is in `lens_patterns.py`."""

import bz2
import gzip
import io
import math
import re
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from attrs import Factory, define
from numpy.typing import NDArray

from netc.base import limits
from netc.base.errors import NetcError, normal
from netc.base.files import PathLike, decoded, read_bytes
from netc.ir.arrays import Floats

_SUFFIX = ".ex"
_UNPACKERS: dict[str, Callable[[io.BytesIO], io.BufferedIOBase]] = {".gz": gzip.open, ".bz2": bz2.open}
_BINARY = b"\xaa\xaa\xaa\xaa"
_USUAL = {
    "max": math.nan,
    "min": math.nan,
    "grace": math.nan,
    "defI": 0.0,
    "actI": 1.0,
    "defT": 0.0,
    "actT": 1.0,
}
_TIMES = ("max", "min", "grace")
_CLOSERS = {'"': '"', "{": "}", "(": ")", "[": "]"}

_GAP = re.compile(r"(?:^[ \t]*#.*|\s)*+", re.MULTILINE)  # only a whole line is a comment
_REAL = re.compile(r"(?:[-+]?(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:[eE][-+]?[0-9]++)?|-)(?![-+.0-9])")
_REALS = re.compile(rf"(?:{_REAL.pattern}[ \t]*)++")
_SPAN = re.compile(r"([0-9]{1,9})(?:-([0-9]{1,9}))?(?![-.0-9])")
_FIELD = re.compile(r"([A-Za-z]+):")
_BARE = re.compile(r"[^\s;\])}]+")
_NAME = re.compile(r"[^\s;]+")

Settings = dict[str, float]


class Range(NamedTuple):
    """Values for a run of units from `first` on or, if it is sparse, one value for some spans of them."""

    place: int  # in the text
    group: str  # empty for all groups together
    first: int = 0
    values: Floats | None = None
    spans: tuple[range, ...] | None = None  # None for all units
    value: float | None = None  # None for the event's active value


class Given(NamedTuple):
    """The inputs or the targets of some events."""

    ranges: list[Range]
    active: float


@define
class Event:
    settings: Settings  # shared among the events that are alike
    inputs: Given | None = None
    targets: Given | None = None


@define
class Example:
    place: int
    name: str
    frequency: float = 1.0
    events: list[Event] = Factory(list)


@define
class ExampleFile:
    name: str
    text: str
    examples: list[Example] = Factory(list)
    procedures: int = 0  # pieces of Tcl, which are never run

    def fault(self, place: int, problem: str) -> NetcError:
        line = self.text.count("\n", 0, place) + 1
        column = place - self.text.rfind("\n", 0, place)
        return NetcError(f"{self.name}:{line}:{column}: {problem}")

    @property
    def event_count(self) -> int:
        return sum(len(example.events) for example in self.examples)

    def account(self) -> str:
        skipped = f"; skipped {self.procedures:,} of proc:, since Tcl is never run" if self.procedures else ""
        return (
            f"read {self.name}: {len(self.examples):,} examples of Lens, {self.event_count:,} events{skipped}"
        )


def is_example_file(path: PathLike) -> bool:
    name = Path(path).name.lower()
    return name.endswith((".bex", _SUFFIX, *(_SUFFIX + packed for packed in _UNPACKERS)))


def read_lens(path: PathLike) -> ExampleFile:
    data = read_bytes(path)
    if unpack := _UNPACKERS.get(Path(path).suffix.lower()):
        try:
            with unpack(io.BytesIO(data)) as file:
                data = file.read(limits.FILE_BYTES + 1)
        except (OSError, EOFError, zlib.error) as error:
            raise NetcError(f"{path}: cannot be unpacked: {error}") from None
        if len(data) > limits.FILE_BYTES:
            raise NetcError(f"{path}: unpacks to more than the limit of {limits.FILE_BYTES // 10**6:,} MB")
    if data.startswith(_BINARY):
        raise NetcError(f"{path}: is in the binary format of Lens; save the examples there as text")
    return parse_lens(str(path), decoded(path, data))


def parse_lens(name: str, text: str) -> ExampleFile:
    return _Parser(ExampleFile(name, text)).parsed()


class _Parser:
    """Each method leaves the place at the next token."""

    def __init__(self, file: ExampleFile) -> None:
        self._file = file
        self._text = file.text
        self._place = 0
        self._events = 0
        self._visits = 0  # of an event by a list, since a short list can name very many
        self._advance(0)

    def _advance(self, place: int) -> None:
        gap = _GAP.match(self._text, place)
        self._place = gap.end() if gap else place

    def _take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        found = pattern.match(self._text, self._place)
        if found:
            self._advance(found.end())
        return found

    def _takes(self, sign: str) -> bool:
        is_next = self._text.startswith(sign, self._place)
        if is_next:
            self._advance(self._place + 1)
        return is_next

    def _field(self) -> str:
        found = _FIELD.match(self._text, self._place)
        return found[1] if found else ""

    def _expected(self, what: str) -> NetcError:
        rest = self._text[self._place : self._place + 20].split()
        problem = f"expected {what}, but " + (f"found '{rest[0]}'" if rest else "the file ends")
        if re.search(r"^\s*(CLAMP|TARGET)\b", self._text[:5000], re.MULTILINE):
            problem += "; this looks like a file of MikeNet, and only those of Lens can be read"
        elif "," in self._text[:5000] and not re.search("[ITBitb]:", self._text[:5000]):
            problem += "; this looks like a file of Xerion, and only those of Lens can be read"
        return self._file.fault(self._place, problem)

    def parsed(self) -> ExampleFile:
        settings = self._settings(_USUAL)
        self._takes(";")
        while self._place < len(self._text):
            self._file.examples.append(self._example(settings))
        if not self._file.examples:
            raise NetcError(f"{self._file.name}: has no examples")
        return self._file

    def _settings(self, earlier: Settings) -> Settings:
        settings = dict(earlier)
        while (field := self._field()) in (*_USUAL, "proc"):
            self._take(_FIELD)
            place = self._place
            if field == "proc":
                self._skip_procedure()
                continue
            value = self._real()
            if field in _TIMES and value < 0:
                raise self._file.fault(place, f"{field}: is a time, and cannot be below 0")
            if not (field in _TIMES and math.isnan(value)):
                settings[field] = value
        return settings

    def _skip_procedure(self) -> None:
        self._string(_NAME)
        self._file.procedures += 1

    def _real(self) -> float:
        place = self._place
        if not (found := self._take(_REAL)):
            raise self._expected("a number")
        return float(self._numbers(found[0], place)[0])

    def _numbers(self, text: str, place: int) -> NDArray[np.float64]:
        values = np.array(["nan" if cell == "-" else cell for cell in text.split()], np.float64)
        if (abs(values) > limits.MAGNITUDE).any():
            raise self._file.fault(place, f"a number here is larger than the limit of {limits.MAGNITUDE:g}")
        return values

    def _string(self, bare: re.Pattern[str]) -> str:
        start = self._place
        opener = self._text[start : start + 1]
        if opener not in _CLOSERS:
            if not (found := self._take(bare)):
                raise self._expected("a name")
            return normal(found[0])
        depth = 1
        for sign in re.compile(rf"\\.|[{re.escape(opener + _CLOSERS[opener])}]").finditer(
            self._text, start + 1
        ):
            depth += -1 if sign[0] == _CLOSERS[opener] else sign[0] == opener
            if not depth:
                self._advance(sign.end())
                return normal(self._text[start + 1 : sign.start()])
        raise self._file.fault(start, f"this {opener} is never closed")

    def _example(self, settings: Settings) -> Example:
        example = Example(self._place, str(len(self._file.examples)))
        count = self._example_header(example)
        self._events += count
        if self._events > limits.EVENTS:
            raise self._file.fault(example.place, f"the limit is {limits.EVENTS:,} events in a file")
        events = example.events = [Event(settings) for _ in range(count)]
        listed: dict[str, list[int]] = {}  # the events that the next inputs, and the next targets, go to
        following = {"inputs": 0, "targets": 0}
        while not self._takes(";"):
            place = self._place
            if self._takes("["):
                listed = dict.fromkeys(following, self._event_list(events))
                continue
            field = self._field()
            if field.upper() not in ("I", "T", "B"):
                raise self._expected("I:, T:, B:, a list of events in [ ], or the ; that ends an example")
            self._take(_FIELD)
            ranges = self._ranges(is_sparse=field.islower())
            for side, letter in (("inputs", "I"), ("targets", "T")):
                if field.upper() in (letter, "B"):
                    chosen = listed.pop(side, [following[side]])
                    self._give(events, chosen, side, ranges, f"act{letter}", place)
                    following[side] = max(following[side], max(chosen) + 1)
        return example

    def _example_header(self, example: Example) -> int:
        """Gives the number of its events."""
        count = 0
        while True:
            place, field = self._place, self._field()
            if field in ("name", "freq", "proc"):
                self._take(_FIELD)
            if field == "name":
                example.name = self._string(_NAME)
            elif field == "proc":
                self._skip_procedure()
            elif field == "freq":
                example.frequency = self._real()
                if not example.frequency >= 0:
                    raise self._file.fault(place, "a frequency is a number, 0 or more")
            elif not count and (found := self._take(_SPAN)):
                count = int(found[1])
                if found[2] or not 1 <= count <= limits.STEPS:
                    self._place = place
                    raise self._expected(f"a count of events from 1 to {limits.STEPS:,}")
            else:
                return count or 1

    def _event_list(self, events: list[Event]) -> list[int]:
        place = self._place
        spans = self._spans() or [range(len(events))]
        if (last := max(span.stop for span in spans)) > len(events):
            problem = f"there is no event {last - 1}: this example has {len(events)}, counted from 0"
            raise self._file.fault(place, problem)
        self._visits += sum(map(len, spans))
        if self._visits > 4 * limits.EVENTS:
            raise self._file.fault(place, f"the lists of a file name at most {4 * limits.EVENTS:,} events")
        chosen = [number for span in spans for number in span]
        own = self._settings({})
        if not self._takes("]"):
            raise self._expected("an event's number, a setting such as max:, or ]")
        merged: dict[
            int, tuple[Settings, Settings]
        ] = {}  # by the old settings, which are kept so that their id is
        for event in (events[number] for number in chosen) if own else ():
            old = event.settings
            event.settings = merged.setdefault(id(old), (old, old | own))[1]
        return chosen

    def _give(
        self, events: list[Event], chosen: list[int], side: str, ranges: list[Range], active: str, place: int
    ) -> None:
        if chosen[0] >= len(events):
            problem = f"these {side} would go to event {chosen[0]}, but the example has {len(events)}, counted from 0"
            raise self._file.fault(place, f"{problem}; is a ; missing, or the count of events?")
        given = Given(ranges, events[chosen[0]].settings[active])
        for number in set(chosen):
            if getattr(events[number], side):
                raise self._file.fault(place, f"event {number} has {side} already")
            setattr(events[number], side, given)

    def _spans(self) -> tuple[range, ...] | None:
        """None for a star."""
        if self._takes("*"):
            return None
        return tuple(self._each_span())

    def _each_span(self) -> Iterator[range]:
        while found := self._take(_SPAN):
            span = range(int(found[1]), int(found[2] or found[1]) + 1)
            if not span:
                raise self._file.fault(found.start(), f"the range {found[0]} goes downwards")
            yield span

    def _ranges(self, *, is_sparse: bool) -> list[Range]:
        place = self._place
        ranges = [Range(place, "", spans=self._spans()) if is_sparse else Range(place, "", 0, self._reals())]
        while True:
            place = self._place
            if self._takes("("):
                group, first = self._heading(")")
                if first is not None and not (first >= 0 and first % 1 == 0):
                    raise self._file.fault(place, "a first unit is a whole number, counted from 0")
                ranges.append(Range(place, group, int(first or 0), self._reals()))
            elif self._takes("{"):
                group, value = self._heading("}")
                ranges.append(Range(place, group, spans=self._spans(), value=value))
            else:
                return [
                    each for each in ranges if each.spans != () and (each.values is None or len(each.values))
                ]

    def _heading(self, closer: str) -> tuple[str, float | None]:
        """A group and a number, in either order."""
        group, number = "", None
        while not self._takes(closer):
            bare = _BARE.match(self._text, self._place)
            if number is None and bare and _REAL.fullmatch(bare[0]):
                number = self._real()
            elif not group and bare:
                group = self._string(_BARE)
            else:
                raise self._expected(closer)
        return group, number

    def _reals(self) -> Floats:
        place = self._place
        pieces = []
        while found := self._take(_REALS):  # a line at a time, since a comment may come between
            pieces.append(found[0])
        return self._numbers(" ".join(pieces), place).astype(np.float32)
