"""`netrun.fit`: the values of a network's free parameters that best explain observed responses."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
from attrs import evolve, frozen
from threadpoolctl import threadpool_limits

import netc
from netc.base import limits
from netc.base.errors import NetcError, UsageError, normal, require_range, unknown
from netc.base.files import PathLike, digest, read_bytes
from netc.base.notices import Progress, no_progress
from netc.base.results import Row, Table, carried
from netc.ir.network import Network
from netc.ir.parameters import cut_off
from netc.ir.task import OTHER
from netc.trained import with_weights
from netrun.engine.conditions import Conditions
from netrun.engine.simulator import Kept, Simulator
from netrun.engine.trials import Runs
from netrun.experiments.atlas import MOST_DIMENSIONS, Atlas, chart, look_up
from netrun.experiments.cluster import run_tasks
from netrun.experiments.criteria import CRITERIA, Estimate, log_likelihoods
from netrun.experiments.observations import Observation, Observed, read_observations
from netrun.experiments.search import search, spread_out
from netrun.kernels.arrays import Array
from netrun.kernels.noise import stream_key
from netrun.provenance import chosen_seed, provenance
from netrun.tasks.items import Request
from netrun.tasks.job import Job, task_of
from netrun.threads import thread_count

FIT = "fit"  # the kind of result
POOR_FIT = 0.05  # RMSD
_ASSUMED_RESPONSES = 175  # where they are unknown, to judge whether the data constrain a parameter
_DESIGN_POINTS = 48  # for each free parameter
_FINAL_BATCHES = 24  # at the estimate, since the log likelihood of a rare category is noisy
_MOST_FREE = 30

_Group = Sequence[Observation]  # rows that are fitted with one set of values


class _Item(NamedTuple):
    target: str
    competitor: str
    prime: str
    soa: float | None


@frozen(eq=False)
class _Plan:
    network: Network
    overrides: dict[str, float]
    free: dict[str, tuple[float, float]]
    categories: list[str]
    runs: int
    seed: int
    pairs: bool
    criterion: str

    @cached_property
    def _jobs(self) -> dict[tuple[_Item, ...], Job]:
        return {}

    @cached_property
    def _kept(self) -> Kept:
        return Kept()

    def job(self, items: tuple[_Item, ...]) -> Job:
        if items not in self._jobs:
            self._jobs[items] = Job(self.network, [Request(**item._asdict()) for item in items])
        return self._jobs[items]

    def values_at(self, place: Array) -> dict[str, float]:
        """The unit cube is stretched by squaring, since a small change matters more to a small weight."""
        return {
            name: float(low + (high - low) * x**2)
            for (name, (low, high)), x in zip(self.free.items(), place, strict=True)
        }

    def predict(self, items: tuple[_Item, ...], place: Array, runs: int) -> Array:
        """Proportions as [item, category]. Each place has its own noise, so that smoothing averages it out."""
        job = self.job(items)
        free = self.values_at(place)
        seed = stream_key(self.seed, "fit", repr(free)) >> 1
        under = Conditions(parameters=self.overrides | free, seed=seed, threads=1, pairs=self.pairs)
        counts = np.full((len(items), len(self.categories)), 1e-9)
        for result in job.run(Simulator(self.network, under, self._kept), Runs(runs)):
            for outcome in result.outcomes:
                category = job.category(result.item, outcome)
                category = category if category in self.categories else OTHER
                if category in self.categories:
                    counts[result.place, self.categories.index(category)] += outcome.count
        return counts / counts.sum(axis=1, keepdims=True)  # type: ignore[no-any-return]


def fit(
    network: Network | PathLike | None,
    table: PathLike,
    *,
    target: str = "",
    competitor: str = "",
    free: Mapping[str, tuple[float, float]] | None = None,
    criterion: str = CRITERIA[0],
    joint: bool = False,
    trials: int | None = None,
    numbers: str | None = None,
    columns: Mapping[str, str] | None = None,
    runs: int = 8000,
    pairs: bool = False,
    seed: int | None = None,
    parameters: Mapping[str, float] | None = None,
    threads: int | None = None,
    scheduler: str | None = None,
    progress: Progress = no_progress,
) -> Table:
    """Fit each row of a table by least RMSD or greatest likelihood or, if `joint`, all rows with one set of values.

    `free` replaces the parameters that the source declares free. `trials` is how many the proportions are of.
    Where the table is unclear, `numbers` is counts, proportions or percentages, and `columns` says what some
    headings count as: a category, non_naming or ignore.
    """
    if criterion not in CRITERIA:
        raise UsageError(unknown("criterion", criterion, CRITERIA))
    require_range("runs", runs, 100, limits.RUNS)
    network, overrides, threads = netc.load(network), dict(parameters or {}), thread_count(threads)
    ranges = free_ranges(network, overrides, free)
    categories, observations = read_observations(
        table, task_of(network), Observed(trials, numbers, columns or {}), list(network.values())
    )
    observations = [
        evolve(
            o,
            request=evolve(
                o.request, target=target or o.request.target, competitor=competitor or o.request.competitor
            ),
        )
        for o in observations
    ]
    usable = [observation for observation in observations if not observation.problem]
    highest = overrides | {name: high for name, (_, high) in ranges.items()}
    network = network.with_links_of(highest)
    if network.layout.layers:  # so that it needs no files on another machine
        network = with_weights(network, overrides)
    job = Job(network, [o.request for o in usable])
    if job.has_phrases:
        raise NetcError(f"{table}: a fit takes single words as targets, and no phrases")
    job.simulator(Conditions(parameters=highest, seed=0, pairs=pairs))
    plan = _Plan(network, overrides, ranges, categories, runs, chosen_seed(seed), pairs, criterion)
    groups: list[_Group] = [usable] if joint and usable else [[observation] for observation in usable]
    fitted: dict[Observation, Row] = {}
    if groups:
        with threadpool_limits(1):
            method = _fit_by_atlas if len(ranges) <= MOST_DIMENSIONS else _fit_by_search
            for done, (group, rows) in enumerate(method(plan, groups, threads, scheduler), 1):
                fitted |= zip(group, rows, strict=True)
                progress(done, len(groups), "")
    figures = [
        *ranges,
        "rmsd",
        "log_likelihood",
        "aic",
        "bic",
        *(f"{name}_{end}" for name in ranges for end in ("low", "high")),
    ]
    figures += [
        "responses",
        "non_naming_share",
        *(f"{kind}_{name}" for kind in ("observed", "predicted") for name in categories),
        "flags",
        "problem",
    ]
    rows = [carried(o.request.columns, figures) | fitted.get(o, {"problem": o.problem}) for o in observations]
    first, *others = carried(observations[0].request.columns, figures)
    about = provenance(
        network, overrides, seed=plan.seed, runs=runs, criterion=criterion, joint=joint, pairs=pairs
    )
    about["ranges"] = " ".join(f"{name}={low:.12g}:{high:.12g}" for name, (low, high) in ranges.items())
    about["table_hash"] = digest(read_bytes(table))
    return Table(
        (first, *figures, *others), rows, about, {"free": list(ranges), "categories": categories}, FIT
    )


def free_ranges(
    network: Network, overrides: Mapping[str, float], free: Mapping[str, tuple[float, float]] | None
) -> dict[str, tuple[float, float]]:
    declared = {p.name: p.free for p in network.parameters if p.free and p.name not in overrides}
    ranges = dict(free or declared)
    if not 1 <= len(ranges) <= _MOST_FREE:
        raise NetcError(
            f"a fit needs 1 to {_MOST_FREE} free parameters; declare one, as in 'free noise from 0 to 0.1', or give --free"
        )
    for name, (low, high) in ranges.items():
        if name in overrides:
            raise UsageError(f"{name} cannot be free and set as well")
        if not low < high:
            fault = f"{low:g} is above {high:g}" if low > high else f"{low:g} is not below {high:g}"
            raise UsageError(f"the range of {name} must go from low to high, but {fault}")
        if any(p.name == name and p.range.whole for p in network.parameters):
            raise UsageError(f"{name} cannot be free, since it is a whole number")
        network.values({name: low})
    for name in cut_off(network.parameters, [*map(normal, [*ranges, *overrides])]):
        if name in map(normal, ranges):
            raise UsageError(
                f"{name} would change nothing, since all that is worked out from it is free or set too"
            )
    return ranges


def _item(observation: Observation) -> _Item:
    request = observation.request
    return _Item(request.target, request.competitor, request.prime, request.soa)


def _items(group: _Group) -> tuple[_Item, ...]:
    return tuple(dict.fromkeys(map(_item, group)))


def _places_of_rows(group: _Group) -> list[int]:
    """Which of the group's items each row is."""
    items = _items(group)
    return [items.index(_item(observation)) for observation in group]


def _counts(group: _Group) -> Array:
    return np.array([o.shares * (o.responses or _ASSUMED_RESPONSES) for o in group])


def _fit_by_atlas(
    plan: _Plan, groups: list[_Group], threads: int, scheduler: str | None
) -> Iterator[tuple[_Group, list[Row]]]:
    sharing = defaultdict(list)
    for group in groups:
        sharing[_items(group)].append(group)
    for items, own in sharing.items():
        atlas = chart(partial(_simulate_all, plan, items, threads, scheduler), len(plan.free))
        for place, rows in run_tasks(_look_up_group, (plan, atlas), own, threads, scheduler):
            yield own[place], rows


def _look_up_group(shared: tuple[_Plan, Atlas], group: _Group) -> list[Row]:
    plan, atlas = shared
    by_row = Atlas(atlas.places, atlas.predictions[:, _places_of_rows(group)])
    return _results(plan, group, look_up(by_row, _counts(group), plan.criterion, plan.runs))


def _fit_by_search(
    plan: _Plan, groups: list[_Group], threads: int, scheduler: str | None
) -> Iterator[tuple[_Group, list[Row]]]:
    items, design = _items([o for group in groups for o in group]), _design(plan)
    predictions = _simulate_all(plan, items, threads, scheduler, design)
    at_design = {item: predictions[:, place] for place, item in enumerate(items)}
    for place, rows in run_tasks(_search_group, (plan, design, at_design), groups, threads, scheduler):
        yield groups[place], rows


def _design(plan: _Plan) -> Array:
    """Where every row's search starts: the source's own values, and points all over the range."""
    values = plan.network.values(plan.overrides)
    own = np.sqrt(
        np.clip([(values[name] - low) / (high - low) for name, (low, high) in plan.free.items()], 0, 1)
    )
    design = np.vstack([own, spread_out(len(own), _DESIGN_POINTS * min(len(own), 4))])
    if len(own) > 3:  # no design can cover so many dimensions, so most of it lies near the source's values
        design[1:] = (
            own + (design[1:] - 0.5) * np.where(np.arange(1, len(design)) % 4, 0.15, 1)[:, None]
        ).clip(0, 1)
    return design


def _simulate_all(
    plan: _Plan, items: tuple[_Item, ...], threads: int, scheduler: str | None, places: Array
) -> Array:
    results = dict(run_tasks(_survey_point, (plan, items), list(places), threads, scheduler))
    return np.array([results[index] for index in range(len(places))])


def _survey_point(shared: tuple[_Plan, tuple[_Item, ...]], place: Array) -> Array:
    plan, items = shared
    return plan.predict(items, place, plan.runs)


def _search_group(shared: tuple[_Plan, Array, dict[_Item, Array]], group: _Group) -> list[Row]:
    plan, design, at_design = shared
    items, rows = _items(group), _places_of_rows(group)

    def simulate(places: Array) -> Array:
        return np.array([plan.predict(items, place, plan.runs)[rows] for place in places])

    known = np.stack([at_design[_item(observation)] for observation in group], axis=1)
    estimate = search(
        simulate,
        design,
        known,
        _counts(group),
        plan.criterion,
        np.random.default_rng(stream_key(plan.seed, "search")),
    )
    return _results(plan, group, estimate)


def _results(plan: _Plan, group: _Group, estimate: Estimate) -> list[Row]:
    counts = _counts(group)
    predicted = plan.predict(_items(group), estimate.best, _FINAL_BATCHES * plan.runs)[_places_of_rows(group)]
    shared: Row = dict(plan.values_at(estimate.best))
    if all(observation.responses for observation in group):
        shared |= {
            f"{n}_{end}": v
            for end in ("low", "high")
            for n, v in plan.values_at(getattr(estimate, end)).items()
        }
    flags = [f"{name} unconstrained" for name, free in zip(plan.free, estimate.loose, strict=True) if free]
    results = []
    deviance = 0.0
    for observation, own, expected in zip(group, counts, predicted, strict=True):
        rmsd = float(np.sqrt(((observation.shares - expected) ** 2).mean()))
        ways = math.lgamma(own.sum() + 1) - sum(math.lgamma(count + 1) for count in own)
        likelihood = (
            ways + log_likelihoods(expected, own)
            if observation.responses
            else log_likelihoods(expected, observation.shares)
        )
        deviance -= 2 * float(likelihood)
        row = shared | {
            "rmsd": rmsd,
            "log_likelihood": float(likelihood),
            "responses": observation.responses and float(observation.responses),
        }
        row |= {
            "non_naming_share": float(observation.dropped),
            "flags": "; ".join(["poor fit", *flags] if rmsd > POOR_FIT else flags),
        }
        for kind, shares in (("observed", observation.shares), ("predicted", expected)):
            row |= {
                f"{kind}_{name}": round(share, 8)
                for name, share in zip(plan.categories, shares.tolist(), strict=True)
            }
        results.append(row)
    if all(observation.responses for observation in group):
        for row in results:
            row["aic"] = deviance + 2 * len(plan.free)
            row["bic"] = deviance + math.log(counts.sum()) * len(plan.free)
    return results
