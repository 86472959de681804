"""Lays an item out in time. The target comes at step 0, and its prime `soa` steps before that."""

from collections.abc import Mapping, Sequence
from functools import cache, partial

from netc.ir.arrays import NONE
from netc.ir.network import PRIME_DURATION, PRIME_STRENGTH, SOA
from netc.ir.ports import Manner
from netrun.engine.trials import FOREVER, Event, Showing, Trial
from netrun.tasks.items import Input, Item

_TARGET = Showing({})


def soa_of(item: Item, values: Mapping[str, float]) -> int:
    return int(values[SOA]) if item.soa is None else item.soa


def prime_showing(item: Item, values: Mapping[str, float]) -> Showing:
    assert item.prime
    soa = soa_of(item, values)
    duration = int(values[PRIME_DURATION]) or (soa if soa > 0 else FOREVER)
    return Showing(item.prime.symbols or {}, -soa, duration, values[PRIME_STRENGTH])


class Timetable:
    """Makes trials under one set of parameter values."""

    def __init__(self, values: Mapping[str, float]) -> None:
        self._values = values
        self._numbers = list(values.values())
        # Items share most of their inputs.
        self._of_target = cache(partial(_event, showing=_TARGET, numbers=self._numbers))

    def trial(self, item: Item) -> Trial:
        events = tuple(map(self._of_target, item.inputs))
        target = Showing(item.symbols) if item.symbols else None
        if not item.prime:
            return Trial((item.name, item.competitor), events, target, None, item.stems, words=item.words)
        soa = soa_of(item, self._values)
        shown = prime_showing(item, self._values)
        primed = [_event(given, shown, self._numbers) for given in item.prime.inputs]
        stream = (item.name, item.competitor, f"prime {item.prime.name}", f"soa {soa}")
        prime = shown if shown.symbols else None
        return Trial(
            stream, (*_giving_way(primed, events), *events), target, prime, item.stems, words=item.words
        )


def _event(given: Input, showing: Showing, numbers: Sequence[float]) -> Event:
    onset = given.delay + (showing.onset if given.cue == NONE else 0)
    if given.onset != NONE:
        onset += int(numbers[given.onset])
    duration = showing.duration if given.duration == NONE else int(numbers[given.duration])
    level = 1.0 if given.level == NONE else numbers[given.level]
    level *= showing.strength
    return Event(
        given.node, given.manner, given.cue, onset, duration, level, given.word, given.turn, given.turns
    )


def _giving_way(primed: Sequence[Event], target: Sequence[Event]) -> list[Event]:
    """A prime's clamp ends when the target sets the same node, or its release would wipe the target out."""
    set_at = {event.node: event.onset for event in target if event.manner == Manner.SET and event.cue == NONE}
    events = []
    for event in primed:
        if event.manner != Manner.CLAMP or event.node not in set_at or event.cue != NONE:
            events.append(event)
        elif event.onset < set_at[event.node]:
            events.append(event._replace(duration=min(event.duration, set_at[event.node] - event.onset)))
    return events
