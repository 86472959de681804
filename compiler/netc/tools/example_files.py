"""How an example file of Lens was read, as a table."""

import math
from collections.abc import Iterator

import numpy as np

from netc.base.files import PathLike
from netc.base.notices import log
from netc.base.results import Row, Table
from netc.data.lens import Event, Given, Range, read_lens


def inspect_examples(path: PathLike, kind: str) -> Table:
    """A row for each event. Units are written as `unit=value`, or by their numbers alone if they are 1."""
    file = read_lens(path)
    log.info(file.account())
    rows = [
        {"example": example.name, "frequency": example.frequency, "event": number} | _of_event(event)
        for example in file.examples
        for number, event in enumerate(example.events)
    ]
    summary: Row = {"examples": len(file.examples), "events": len(rows)}
    for side in ("inputs", "targets"):
        reaches: dict[str, int] = {}
        given = (getattr(event, side) for example in file.examples for event in example.events)
        for each in (each for own in given if own for each in own.ranges):
            reaches[each.group] = max(reaches.get(each.group, 0), _reach(each))
        summary |= {
            f"{side}_of_{group}" if group else side: reach for group, reach in sorted(reaches.items())
        }
    if file.procedures:
        summary["procedures_skipped"] = file.procedures
    return Table.of(rows, summary=summary, kind=kind)


def _reach(given: Range) -> int:
    if given.values is not None:
        return given.first + len(given.values)
    return max((span.stop for span in given.spans or ()), default=0)


def _of_event(event: Event) -> Row:
    times = {
        name: None if math.isnan(event.settings[name]) else event.settings[name] for name in ("max", "grace")
    }
    inputs = " ".join(_described(event.inputs, event.settings["defI"]))
    return times | {"inputs": inputs, "targets": " ".join(_described(event.targets, event.settings["defT"]))}


def _described(given: Given | None, default: float) -> Iterator[str]:
    """Later entries overwrite earlier ones. The values of a first range that are the default are left out."""
    if default != 0:
        yield _entry("*", default)
    groups: set[str] = set()
    for each in given.ranges if given else ():
        assert given
        if each.group or groups - {""}:
            yield f"({each.group})"
        if each.values is None:
            value = given.active if each.value is None else each.value
            spans = (f"{s.start}-{s.stop - 1}" if len(s) > 1 else str(s.start) for s in each.spans or ())
            yield from (_entry(units, value) for units in (spans if each.spans else "*"))
        else:
            is_shown = (each.values != default) | bool(
                groups & {"", each.group} or (groups and not each.group)
            )
            yield from (
                _entry(str(each.first + unit), each.values[unit]) for unit in np.flatnonzero(is_shown)
            )
        groups.add(each.group)


def _entry(units: str, value: float) -> str:
    return units if value == 1 else f"{units}={'-' if math.isnan(value) else f'{value:g}'}"
