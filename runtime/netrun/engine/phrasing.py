"""A larger network, which says several words: each has stems, forms and morphs of its own, and the sounds are shared."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from msgspec.structs import astuple, replace

from netc.base import limits
from netc.base.errors import NetcError
from netc.ir.arrays import NONE, floats, ints
from netc.ir.groups import Activation, Clamped, Group, Leaky, Linear, Role
from netc.ir.names import with_role
from netc.ir.network import Network
from netc.ir.projections import Links, Timing
from netc.ir.stages import Area, Kind, Route, State
from netrun.engine.trials import BETWEEN_WORDS
from netrun.kernels.arrays import Array

_OF_A_WORD = (Role.STEM, Role.FORM, Role.CLASS, Role.CONTEXT, Role.STEM_MORPH, Role.AFFIX)


class Phrased(NamedTuple):
    network: Network
    rows: Array  # [word, old row]: its new row. Whole groups count on from the nodes.
    origins: list[int]  # by group: the old group that it is or copies, or NONE
    preset: list[int]  # more nodes that start at 1


class _Link(NamedTuple):
    sender: int
    receiver: int
    gate: int
    parameter: int
    factor: float = 1.0
    timing: int = Timing.PREVIOUS


def phrased(network: Network, words: int) -> Phrased:
    return _Builder(network, words).built()


class _Builder:
    """The old groups serve the first word, and keep their nodes' numbers."""

    def __init__(self, network: Network, words: int) -> None:
        assert network.ticks.phrasing
        self._old = network
        self._words = words
        self._settings = settings = network.ticks.phrasing
        self._groups = list(network.groups)
        self._origins = list(range(len(network.groups)))
        self._nodes = len(network.names)
        own = [index for index, group in enumerate(network.groups) if group.role in _OF_A_WORD]
        self._is_own = np.concatenate([with_role(network, *_OF_A_WORD), np.isin(self._origins, own)])
        copied = int(self._is_own[network.links.sender].sum())
        if words * self._is_own.sum() > limits.NODES or words * copied > limits.LINKS:
            raise NetcError(f"{network.name} is too large for a phrase of {words} words; give --pairs")
        copies = [{index: self._copy(index, word) for index in own} for word in range(1, words)]
        names = [f"word{word + 1}" for word in range(words)]
        self._pauses = self._add(Group("pauses", Clamped(), Role.CONTROL, tuple(names)))
        self._zones = self._add(Group("phrase", Clamped(), Role.CONTROL, tuple(names)))
        self._breaks = self._add(Group("breaks", Clamped(), Role.CONTROL, tuple(names[1:])))
        self._gap = self._add(Group("gap", Clamped(), Role.CONSTANT, (BETWEEN_WORDS,)))[0]
        self._gap_group = len(self._groups) - 1
        turns = Leaky(Activation.LINEAR, settings.turns.decay, settings.turns)
        self._turns = self._add(Group("turns", turns, Role.TURN, tuple(names)))
        self._of_sounds = list(self._check_offs())
        self._rows = np.tile(np.arange(len(self._is_own), dtype=np.int32), (words, 1))
        self._rows[:, len(network.names) :] += self._nodes - len(network.names)
        for rows, places in zip(self._rows[1:], copies, strict=True):
            for index, (group, nodes) in places.items():
                rows[network.nodes_of(index)] = nodes
                rows[len(network.names) + index] = self._nodes + group

    def _add(self, group: Group, origin: int = NONE) -> range:
        self._groups.append(replace(group, family=group.family or group.name))
        self._origins.append(origin)
        self._nodes += len(group.labels)
        return range(self._nodes - len(group.labels), self._nodes)

    def _copy(self, index: int, word: int) -> tuple[int, range]:
        group = self._old.groups[index]
        nodes = self._add(replace(group, name=f"{group.name}.word{word + 1}"), index)
        return len(self._groups) - 1, nodes

    def _check_offs(self) -> Iterator[_Link]:
        old, links = self._old, self._old.links
        is_sound = np.concatenate([with_role(old, Role.PHONEME), np.zeros(len(old.groups), bool)])
        spoken = links.chosen(is_sound[links.receiver] & with_role(old, Role.SYLLABLE)[links.sender])
        # Of an archiphoneme's vowels only one is said, so none is due.
        slots = spoken.sender.astype(np.int64) * len(old.groups) + old.group_of[spoken.receiver]
        _, places, counts = np.unique(slots, return_inverse=True, return_counts=True)
        spoken = spoken.chosen(counts[places] == 1)
        for state in old.ticks.states:
            for area in state.areas:
                own = spoken.chosen(old.group_of[spoken.sender] == area.group)
                yield from self._check_off(state.node, own) if len(own) else ()

    def _check_off(self, control: int, spoken: Links) -> Iterator[_Link]:
        """A selected syllable's sounds are due until they are said. One that stays so presses to be said in the next word."""
        old, settings = self._old, self._settings
        sounds = np.unique(spoken.receiver).tolist()
        labels = tuple(old.labels[sound].partition(".")[2] for sound in sounds)
        rule = Leaky(Activation.LINEAR, settings.overdue.decay, settings.overdue)
        due = self._add(Group(f"due.{old.names[control]}", Linear(settings.due), Role.DUE, labels))
        overdue = self._add(Group(f"overdue.{old.names[control]}", rule, Role.OVERDUE, labels))
        due_of = dict(zip(sounds, due, strict=True))
        for syllable, sound in zip(spoken.sender.tolist(), spoken.receiver.tolist(), strict=True):
            yield _Link(syllable, due_of[sound], NONE, settings.one, timing=Timing.ON_SELECTION)
        for sound, late in zip(sounds, overdue, strict=True):
            yield _Link(due_of[sound], late, NONE, settings.one)
            yield _Link(late, sound, control, settings.linger)
            for node in (due_of[sound], late):
                yield _Link(sound, node, control, settings.one, -1.0, Timing.ON_SELECTION)

    def _of_word(self, word: int) -> Links:
        """Its own links. What it sends to the shared nodes goes by its turn."""
        links, rows = self._old.links, self._rows[word]
        is_own = self._is_own[links.sender] | self._is_own[links.receiver]
        is_own |= (links.gate != NONE) & self._is_own[links.gate]
        links = links if word == 0 else links.chosen(is_own)
        goes_out = self._is_own[links.sender] & ~self._is_own[links.receiver]
        # These wait for their own word. Early, a suffix would override harmony, and a common word a rare one.
        waits = with_role(self._old, Role.AFFIX)[links.sender]
        waits |= links.parameter == self._settings.frequency_weight
        turns = np.where(waits, self._zones[word], self._turns[word])
        gates = np.where(links.gate == NONE, np.where(goes_out, turns, NONE), rows[links.gate])
        return replace(
            links, sender=rows[links.sender], receiver=rows[links.receiver], gate=gates.astype(np.int32)
        )

    def _of_turns(self) -> Iterator[_Link]:
        """A word's turn rises from the pause before it, which also readies the next word and starts harmony afresh."""
        settings, old = self._settings, self._old
        harmonies = [old.nodes_of(i) for i, group in enumerate(old.groups) if group.role == Role.HARMONY]
        for word, (pause, zone) in enumerate(zip(self._pauses, self._zones, strict=True)):
            yield _Link(pause, self._turns[word], NONE, settings.one)
            yield _Link(zone, self._turns[word], NONE, settings.one)
            if word + 1 < self._words:
                yield _Link(pause, self._turns[word + 1], NONE, settings.ahead)
                yield _Link(zone, self._turns[word + 1], NONE, settings.early)
            for nodes in harmonies:
                for node in nodes:
                    yield _Link(pause, node, NONE, settings.one, 1.0 if node == nodes[0] else -1.0)

    def _states(self) -> tuple[State, ...]:
        """The phrase's chain, and then the old ones."""
        settings = self._settings
        shift = 3 * self._words

        def moved(state: int) -> int:
            return NONE if state == NONE else state + shift

        states: list[State] = []
        for word in range(self._words):
            if word:
                gap = (Area(self._gap_group),)
                node = self._breaks[word - 1]
                states.append(State(Kind.SAY, node, gap, NONE, len(states) + 1, settings.zero, settings.zero))
            states.append(
                State(Kind.PAUSE, self._pauses[word], next=len(states) + 1, duration=settings.pause)
            )
            states.append(State(Kind.ZONE, self._zones[word], lower=shift, next=len(states) + 1))
        states.append(State(Kind.END))
        for state in self._old.ticks.states:
            routes = tuple(Route(route.valve, moved(route.destination)) for route in state.routes)
            states.append(replace(state, lower=moved(state.lower), next=moved(state.next), routes=routes))
        return tuple(states)

    def built(self) -> Phrased:
        old = self._old
        *ends, factors, timings = zip(*self._of_sounds, *self._of_turns(), strict=True)
        senders, receivers, gates, parameters = map(ints, ends)
        added = Links(senders, receivers, gates, parameters, floats(factors), ints(timings))
        parts = [*map(self._of_word, range(self._words)), added]
        links = Links(*map(np.concatenate, zip(*map(astuple, parts), strict=True)))
        by_node = []
        for values in (old.frequency, old.familiarity):
            spread = np.zeros(self._nodes, np.float32)
            spread[self._rows[:, : len(values)]] = values
            by_node.append(spread)
        last = old.stages[-1]
        stage = replace(
            last,
            groups=tuple(range(last.groups[0], len(self._groups))),
            clock=replace(old.ticks, states=self._states()),
        )
        network = replace(
            old,
            groups=tuple(self._groups),
            stages=(*old.stages[:-1], stage),
            links=links,
            frequency=by_node[0],
            familiarity=by_node[1],
        )
        return Phrased(network, self._rows, self._origins, [self._gap])
