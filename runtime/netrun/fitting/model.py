"""A network as a fit sees it: a function from a place in the unit cube to predicted responses.

A prediction is an array whose last axis has each category's share, and then the mean latency of the right responses.
"""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from attrs import frozen

from netc.base import limits
from netc.base.errors import NetcError, UsageError, normal, require_range
from netc.base.notices import log
from netc.base.results import Row
from netc.ir.network import Network
from netc.ir.parameters import cut_off
from netc.ir.task import OTHER
from netc.trained import with_weights
from netrun.engine.conditions import Conditions
from netrun.engine.lesions import read_lesion
from netrun.engine.simulator import Kept, Simulator
from netrun.engine.trials import Runs
from netrun.experiments.grid import SEVERITY
from netrun.kernels.arrays import Array
from netrun.kernels.noise import stream_key
from netrun.provenance import provenance
from netrun.tasks.items import Request
from netrun.tasks.job import Job

SHARES = np.s_[..., :-1]
LATENCY = np.s_[..., -1]  # 0 where there is none, or none is fitted

Ranges = Mapping[str, tuple[float, float]]

_LESIONS_A_BATCH = 32  # where a lesion is drawn at random


class Stimulus(NamedTuple):
    target: str
    competitor: str
    prime: str
    soa: float | None

    @classmethod
    def of(cls, request: Request) -> "Stimulus":
        return cls(request.target, request.competitor, request.prime, request.soa)


Stimuli = tuple[Stimulus, ...]


@frozen
class Setup:
    """What is the same for every network of a fit."""

    free: Ranges | None  # in place of the source's
    overrides: dict[str, float]
    lesions: Sequence[str]
    runs: int  # in a batch
    seed: int
    pairs: bool

    def __attrs_post_init__(self) -> None:
        require_range("runs", self.runs, 100, limits.RUNS)

    def ranges_of(self, network: Network) -> Ranges:
        return free_ranges(network, self.overrides, self.free, self.lesions)


@frozen(eq=False)
class Model:
    network: Network
    ranges: Ranges
    setup: Setup
    categories: Sequence[str]
    is_timed: bool = False

    @cached_property
    def _jobs(self) -> dict[Stimuli, Job]:
        return {}

    @cached_property
    def _kept(self) -> Kept:
        return Kept()

    def value_of(self, name: str, x: float) -> float:
        """The unit cube is stretched by squaring, since a small change matters more to a small weight."""
        low, high = self.ranges[name]
        return float(low + (high - low) * x**2)

    def place_of(self, name: str, value: float) -> float:
        low, high = self.ranges[name]
        return float(np.sqrt(np.clip((value - low) / (high - low), 0, 1)))

    @property
    def own_place(self) -> Array:
        """That of the source's values, and of no lesion."""
        values = self.network.values(self.setup.overrides)
        return np.array([self.place_of(name, values.get(normal(name), 0.0)) for name in self.ranges])

    def conditions(self, place: Array, seed: int) -> Conditions:
        values = {name: self.value_of(name, x) for name, x in zip(self.ranges, place, strict=True)}
        severity = values.pop(SEVERITY, None) if self.setup.lesions else None
        return Conditions(
            parameters=self.setup.overrides | values,
            lesions=[read_lesion(text, severity) for text in self.setup.lesions],
            seed=seed,
            threads=1,
            pairs=self.setup.pairs,
        )

    def predict(self, stimuli: Stimuli, place: Array, stream: str) -> Array:
        """One batch, as [stimulus, feature]. Batches of one `stream` have the same noise."""
        lesions = self.conditions(place, 0).lesions
        draws = _LESIONS_A_BATCH if any(lesion.is_drawn for lesion in lesions) else 1
        runs = -(-self.setup.runs // draws)
        tallies = sum(self.tally(stimuli, place, f"{stream} {draw}", runs) for draw in range(draws))
        counts = np.asarray(tallies)[SHARES] + 1e-9
        latencies = np.asarray(tallies)[LATENCY] / counts[:, 0]
        return np.column_stack([counts / counts.sum(axis=1, keepdims=True), latencies])

    def tally(self, stimuli: Stimuli, place: Array, stream: str, runs: int) -> Array:
        """Like a prediction, but with counts and the sum of the latencies, and all under one lesion."""
        if stimuli not in self._jobs:
            self._jobs[stimuli] = Job(self.network, [Request(**each._asdict()) for each in stimuli])
        job = self._jobs[stimuli]
        conditions = self.conditions(place, stream_key(self.setup.seed, "fit", stream) >> 1)
        tallies = np.zeros((len(stimuli), len(self.categories) + 1))
        for result in job.run(Simulator(self.network, conditions, self._kept), Runs(runs)):
            own = tallies[result.place]
            for outcome in result.outcomes:
                category = job.category(result.item, outcome)
                category = category if category in self.categories else OTHER
                if category in self.categories:
                    own[self.categories.index(category)] += outcome.count
                if self.is_timed and category == self.categories[0]:
                    own[LATENCY] += outcome.count * (outcome.latency or 0)
        return tallies

    def provenance(self, **more: object) -> Row:
        setup = self.setup
        ranges = " ".join(f"{name}={low:.12g}:{high:.12g}" for name, (low, high) in self.ranges.items())
        about = {"seed": setup.seed, "runs": setup.runs, **more, "pairs": setup.pairs}
        return provenance(
            self.network, setup.overrides, **about, lesions=" ".join(setup.lesions), ranges=ranges
        )


def model_of(
    network: Network,
    setup: Setup,
    requests: Sequence[Request],
    categories: Sequence[str],
    *,
    is_timed: bool = False,
) -> Model:
    """Refuses, before the work starts, what could not be run."""
    ranges = setup.ranges_of(network)
    network = network.with_links_of([*setup.overrides, *ranges])
    if network.layout.layers:  # so that it needs no files on another machine
        network = with_weights(network, setup.overrides)
    model = Model(network, ranges, setup, categories, is_timed)
    job = Job(network, requests)
    if job.has_phrases:
        phrase = next(requests[place] for place, item in job.items.items() if item.words > 1)
        raise NetcError(
            f"{phrase.place or phrase.target}: a fit takes single words as targets, and no phrases"
        )
    model.conditions(np.zeros(len(ranges)), 0)
    highest = model.conditions(np.ones(len(ranges)), 0)
    job.simulator(highest)
    if any(lesion.is_drawn for lesion in highest.lesions):
        log.warning(
            "predictions are averaged over random lesions, so intervals leave out how one lesion differs from the next; "
            "netrun recover shows how much that matters"
        )
    return model


def free_ranges(
    network: Network, overrides: Mapping[str, float], free: Ranges | None, lesions: Sequence[str] = ()
) -> dict[str, tuple[float, float]]:
    declared = {p.name: p.free for p in network.parameters if p.free and p.name not in overrides}
    ranges = dict(free or declared)
    if not 1 <= len(ranges) <= limits.FREE_PARAMETERS:
        raise NetcError(
            f"a fit needs 1 to {limits.FREE_PARAMETERS} free parameters; "
            "declare one, as in 'free noise from 0 to 0.1', or give --free"
        )
    lacks_severity = any(text.count(":") == 1 for text in lesions)
    if lacks_severity != (SEVERITY in ranges) and lesions:
        raise UsageError(
            "to fit a lesion's severity, leave it out and free it: --lesion words:remove_links --free severity=0:1"
        )
    for name, (low, high) in ranges.items():
        if name in overrides:
            raise UsageError(f"{name} cannot be free and set as well")
        if not low < high:
            fault = f"{low:g} is above {high:g}" if low > high else f"{low:g} is not below {high:g}"
            raise UsageError(f"the range of {name} must go from low to high, but {fault}")
        if any(p.name == name and p.range.whole for p in network.parameters):
            raise UsageError(f"{name} cannot be free, since it is a whole number")
    lows = {name: low for name, (low, _) in ranges.items() if not (name == SEVERITY and lesions)}
    network.values(lows)
    for name in cut_off(network.parameters, [*map(normal, [*lows, *overrides])]):
        if name in map(normal, ranges):
            raise UsageError(
                f"{name} would change nothing, since all that is worked out from it is free or set too"
            )
    return ranges
