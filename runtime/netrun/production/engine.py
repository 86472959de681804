"""Runs items in a network as a job has it: lesioned, cut down to a pair, and in each of its versions."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from attrs import define

from netc.base.errors import NetcError
from netc.base.notices import Progress, no_progress
from netc.ir.arrays import NONE
from netc.ir.circuit import Circuit
from netc.ir.network import Network
from netc.ir.phonology import Sounds
from netc.ir.trials import SHARES, Version
from netrun.kernels.arrays import Array
from netrun.kernels.localist.layout import Net
from netrun.kernels.noise import stream_key
from netrun.lesions import Lesion
from netrun.production.batches import Trial, count_outputs
from netrun.production.binding import Binder
from netrun.production.damage import damage
from netrun.production.items import Item
from netrun.production.pruning import pruned, used_by


@define
class Result:
    """A distinct output of one item."""

    said: Sounds
    stalled: bool
    count: int
    steps: int  # in all
    first_run: int


class _Variant(NamedTuple):
    name: str
    circuit: Circuit
    numbers: Array  # each of the network's nodes in this circuit, or NONE
    binder: Binder
    turns: Array  # its runs among each SHARES, counted from 0

    def runs_before(self, run: int) -> int:
        rounds, turn = divmod(run - 1, SHARES)
        return rounds * len(self.turns) + int(np.searchsorted(self.turns, turn))

    def run_number(self, own: int) -> int:
        rounds, index = divmod(own - 1, len(self.turns))
        return rounds * SHARES + int(self.turns[index]) + 1


class Engine:
    """Versions take turns in a fixed, even order, so each gets its exact share and any run can be replayed."""

    def __init__(
        self, network: Network, lesions: Sequence[Lesion] = (), seed: int = 0, stems: Collection[int] = ()
    ) -> None:
        assert network.circuit
        if not network.circuit.states:
            raise NetcError(
                f"{network.name} has no control chain and no 'respond', so it cannot give an output"
            )
        circuit, kept, self._noise = damage(network.circuit, lesions, seed)
        kept = kept & used_by(circuit, stems) if stems else kept
        versions = network.trials.versions or (Version("", SHARES, ()),)
        times = np.concatenate([(np.arange(version.share) + 0.5) / version.share for version in versions])
        owner = np.repeat(np.arange(len(versions)), [version.share for version in versions])[
            np.argsort(times, kind="stable")
        ]
        self._variants = []
        for index, version in enumerate(versions):
            present = kept.copy()
            present[list(version.without)] = False
            small, numbers = pruned(circuit, present)
            binder = Binder(small, network.morphology.lead if network.morphology else 0)
            self._variants.append(
                _Variant(version.name, small, numbers, binder, np.flatnonzero(owner == index))
            )

    def run(
        self,
        items: Sequence[Item],
        values: Mapping[str, float],
        seed: int,
        runs: int,
        threads: int = 1,
        first_run: int = 1,
        progress: Progress = no_progress,
    ) -> list[list[Result]]:
        """Each item's outputs, the commonest first."""
        found: list[dict[tuple[Sounds, bool], Result]] = [{} for _ in items]
        for variant in self._variants:
            skipped = variant.runs_before(first_run)
            if count := variant.runs_before(first_run + runs) - skipped:
                net, trials = self._bound(variant, items, values, seed)
                for outcome in count_outputs(net, trials, count, threads, skipped + 1, progress):
                    said, run = (
                        tuple(map(variant.circuit.names.__getitem__, outcome.said)),
                        variant.run_number(outcome.first_run),
                    )
                    result = found[outcome.trial].setdefault(
                        (said, outcome.stalled), Result(said, outcome.stalled, 0, 0, run)
                    )
                    result.count, result.steps = result.count + outcome.count, result.steps + outcome.steps
                    result.first_run = min(result.first_run, run)
        return [
            sorted(results.values(), key=lambda result: (-result.count, result.first_run))
            for results in found
        ]

    def without_noise(
        self, items: Sequence[Item], values: Mapping[str, float], threads: int = 1
    ) -> list[Result]:
        """Each item's output without any noise, in the first version."""
        variant = self._variants[0]
        trials = self._trials(variant, items, values, 0)
        outcomes = count_outputs(variant.binder.bind({**values, "noise": 0.0}), trials, 1, threads)
        return [
            Result(tuple(variant.circuit.names[n] for n in o.said), o.stalled, 1, o.steps, 1)
            for o in outcomes
        ]

    def single(
        self, item: Item, values: Mapping[str, float], seed: int, run: int
    ) -> tuple[Circuit, Net, Trial, int]:
        """What one run is made of: its circuit, its arrays, its trial, and its number within its version."""
        variant = next(v for v in self._variants if v.runs_before(run + 1) > v.runs_before(run))
        net, (trial,) = self._bound(variant, [item], values, seed)
        return variant.circuit, net, trial, variant.runs_before(run) + 1

    def _bound(
        self, variant: _Variant, items: Sequence[Item], values: Mapping[str, float], seed: int
    ) -> tuple[Net, list[Trial]]:
        return variant.binder.bind(values, self._noise), self._trials(variant, items, values, seed)

    @staticmethod
    def _trials(
        variant: _Variant, items: Sequence[Item], values: Mapping[str, float], seed: int
    ) -> list[Trial]:
        numbers = variant.numbers
        return [
            Trial(
                stream_key(seed, "noise", *item.stream, *filter(None, [variant.name])),
                [
                    (numbers[n], step, values[level] if level else 1.0)
                    for n, step, level in item.starts
                    if numbers[n] != NONE
                ],
            )
            for item in items
        ]
