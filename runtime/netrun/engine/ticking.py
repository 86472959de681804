"""Runs a network's stage of ticks, in each of its versions."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from operator import attrgetter
from typing import NamedTuple

import numpy as np
from attrs import frozen

from netc.base import limits
from netc.base.errors import NetcError
from netc.base.notices import Progress, no_progress
from netc.ir.arrays import NONE
from netc.ir.network import Network
from netc.ir.ports import Manner
from netc.ir.stages import SHARES, Version
from netrun.engine.batches import Count, count_outputs, laid_out, trace_run
from netrun.engine.binding import Binder, selects_syllables
from netrun.engine.damage import Damage
from netrun.engine.phrasing import phrased
from netrun.engine.pruning import pruned, used_by
from netrun.engine.responses import Outcome, Selection, merged
from netrun.engine.trials import Event, Runs, Trial, Trials
from netrun.kernels.arrays import Array
from netrun.kernels.noise import stream_key
from netrun.kernels.ticks.layout import EVENT, Items, Net

_ONSET = attrgetter("onset")


class _Variant:
    """The network of one version. `turns` are its runs among each SHARES, counted from 0."""

    def __init__(self, name: str, whole: Network, kept: Array, turns: Array, words: int) -> None:
        self._name = name
        self._turns: list[int] = turns.tolist()
        self.network, numbers = pruned(whole, kept)
        self._numbers = numbers[None]  # [word, row]
        self._origins = list(range(len(whole.groups)))
        preset = list(whole.ticks.preset)
        if words > 1:
            self.network, rows, self._origins, more = phrased(self.network, words)
            # The added nodes have no old rows, so they are given the rows after the last.
            preset += range(len(numbers), len(numbers) + len(more))
            self._numbers = np.hstack([np.where(numbers == NONE, NONE, rows[:, numbers]), [more] * words])
        self._preset = [Event(node, Manner.SET, NONE, 0, 0, 1.0) for node in preset]
        self._words = words
        self._responses = {a.group: a.response for a in whole.ticks.areas if a.response}
        self._plans_whole = any(state.exit != NONE for state in whole.ticks.states)
        self._binder = Binder(self.network)
        noted = [
            area.group
            for state in whole.ticks.states
            if selects_syllables(whole, state)
            for area in state.areas
        ]
        syllables = np.flatnonzero(np.isin(whole.group_of, noted) & kept)
        # Of the syllables that are selected rather than said: each one's node in the whole network.
        self._syllables = dict(zip(self._numbers[0, syllables].tolist(), syllables.tolist(), strict=True))

    def own(self, runs: Runs) -> Runs:
        """Its share of some runs, by its own count."""
        skipped = self._runs_before(runs.first)
        return Runs(self._runs_before(runs.first + runs.number) - skipped, skipped + 1, runs.apart)

    def _runs_before(self, run: int) -> int:
        rounds, turn = divmod(run - 1, SHARES)
        return rounds * len(self._turns) + bisect_left(self._turns, turn)

    def items(self, trials: Trials, seed: int, runs: Runs) -> Items:
        """The trials must have one first step."""
        suffix = [self._name] if self._name else []
        keys = [stream_key(seed, "noise", *trial.stream, *suffix) for trial in trials]
        events = np.array([event for trial in trials for event in (*self._preset, *trial.events)], EVENT)
        owners = np.repeat(
            np.arange(len(trials)), [len(self._preset) + len(trial.events) for trial in trials]
        )
        if held := [trial.held for trial in trials if trial.held is not None]:
            owners = np.concatenate([owners, np.repeat(np.arange(len(trials)), list(map(len, held)))])
            order = np.argsort(owners, kind="stable")
            events = np.concatenate([events, np.frombuffer(b"".join(own.tobytes() for own in held), EVENT)])[
                order
            ]
            owners = owners[order]
        nodes = self._numbers[events["word"], events["node"]]
        events["node"] = nodes
        return laid_out(keys, events[nodes != NONE], owners[nodes != NONE], _first_step(trials[0]), runs)

    def bound(self, values: Mapping[str, float], noise: Array) -> Net:
        """`noise` is a lesion's, by group of the whole network. The limits on steps and output are for each word."""
        net = self._binder.bind(values, np.append(noise, 0.0)[self._origins])
        return net._replace(limit=net.limit * self._words, longest=net.longest * self._words)

    def outcome(self, count: Count) -> Outcome:
        rounds, index = divmod(count.first_run - 1, len(self._turns))
        run = rounds * SHARES + self._turns[index] + 1
        nodes, selected = self.divided(count)
        said = tuple(map(self.network.names.__getitem__, nodes))
        latency = None if count.latency == NONE else count.latency
        stalled = count.stalled or (self._plans_whole and latency is None)  # it never came to its end
        outcome = Outcome(said, stalled, latency, count.runs, count.steps, run, selected=selected)
        if count.numbers:
            all_rounds, indices = np.divmod(np.concatenate(count.numbers) - 1, len(self._turns))
            outcome.numbers = all_rounds * SHARES + np.take(self._turns, indices) + 1
        if count.decision != NONE:
            outcome.decision = self._response_of(count.decision)
            outcome.decision_latency = outcome.decided_at = count.decided_at
        elif self._responses and said and not self.network.ticks.race:
            outcome.decision = self._response_of(nodes[0])
            outcome.decision_latency = latency
        return outcome

    def divided(self, count: Count) -> tuple[Sequence[int], tuple[Selection, ...]]:
        """The nodes that were said, and the syllables that were selected among them."""
        if not self._syllables:
            return count.said, ()
        nodes: list[int] = []
        selected = []
        for node in count.said:
            if node in self._syllables:
                selected.append(Selection(self._syllables[node], len(nodes)))
            else:
                nodes.append(node)
        return nodes, tuple(selected)

    def _response_of(self, node: int) -> str:
        return self._responses.get(int(self.network.group_of[node]), "")


class Choice(NamedTuple):
    step: int
    state: int  # NONE for a race beside the chains
    node: int  # the winner, which at a junction is a valve


@frozen(eq=False)
class Playback:
    """One run, which can be done again to record any of its nodes."""

    network: Network  # as this run has it
    net: Net
    items: Items
    count: Count
    outcome: Outcome
    said: Sequence[int]  # nodes

    @property
    def steps(self) -> range:
        return range(self.items.first_step, max(self.count.steps, self.count.decided_at) + 1)

    def activations(self, nodes: Collection[int] | Array) -> Array:
        """As [step, node], just before each step's selection."""
        if len(nodes) * (len(self.steps) - 1) > limits.TRACE_CELLS:
            raise NetcError(
                f"a trace holds at most {limits.TRACE_CELLS:,} values; choose some nodes or pools"
            )
        return trace_run(self.net, self.items, np.array(nodes), len(self.steps) - 1).trace

    def choices(self) -> list[Choice]:
        """In order. A control node that has no area chooses NONE."""
        outputs = trace_run(self.net, self.items, np.zeros(0), 0)
        found = []
        for step, state, chosen in outputs.choices[: outputs.choice_count[0]].tolist():
            routes = self.network.ticks.states[state].routes if state != NONE else ()
            valves = [route.valve for route in routes if route.destination == chosen]
            found.append(Choice(step, state, valves[0] if routes else chosen))
        return found


class Ticker:
    """Versions take turns in a fixed, even order, so each gets its exact share and any run can be replayed.

    With `stems`, the network is cut down to those. Every trial has so many `words`.
    """

    def __init__(self, damage: Damage, stems: Collection[int] = (), words: int = 1) -> None:
        network = damage.network
        self._noise = damage.noise
        kept = damage.kept & used_by(network, stems) if stems else damage.kept
        versions = network.ticks.versions or (Version("", SHARES, ()),)
        times = np.concatenate([(np.arange(version.share) + 0.5) / version.share for version in versions])
        owners = np.repeat(np.arange(len(versions)), [version.share for version in versions])
        owners = owners[np.argsort(times, kind="stable")]
        self._variants = []
        for index, version in enumerate(versions):
            present = kept.copy()
            present[list(version.without)] = False
            self._variants.append(
                _Variant(version.name, network, present, np.flatnonzero(owners == index), words)
            )

    def run(
        self,
        trials: Trials,
        values: Mapping[str, float],
        seed: int,
        runs: Runs,
        threads: int,
        progress: Progress = no_progress,
    ) -> list[list[Outcome]]:
        found: list[list[Outcome]] = [[] for _ in trials]
        # The runs of a block begin together, so trials that begin earlier have blocks of their own.
        by_start = defaultdict(list)
        for place, trial in enumerate(trials):
            by_start[_first_step(trial)].append(place)
        for variant in self._variants:
            own = variant.own(runs)
            if not own.number:
                continue
            net = variant.bound(values, self._noise)
            for places in by_start.values():
                items = variant.items([trials[place] for place in places], seed, own)
                for count in count_outputs(net, items, threads, progress, apart=runs.apart):
                    found[places[count.item]].append(variant.outcome(count))
        return found if runs.apart or runs.number == 1 else list(map(merged, found))

    @cached_property
    def usual_run(self) -> int:
        """A run that takes place in the first version."""
        return next(run for run in range(1, SHARES + 1) if self._variants[0].own(Runs(1, run)).number)

    def playback(self, trial: Trial, values: Mapping[str, float], seed: int, run: int) -> Playback:
        variant = next(variant for variant in self._variants if variant.own(Runs(1, run)).number)
        net = variant.bound(values, self._noise)
        items = variant.items([trial], seed, variant.own(Runs(1, run)))
        (count,) = count_outputs(net, items)
        return Playback(variant.network, net, items, count, variant.outcome(count), variant.divided(count)[0])


def _first_step(trial: Trial) -> int:
    return min(0, trial.prime.onset if trial.prime else 0, *map(_ONSET, trial.events))
