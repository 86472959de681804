"""`netrun.sweep`: one job at every point of a grid of parameters, lesions and seeds."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any

from attrs import evolve, frozen
from msgspec.structs import replace

import netc
from netc.base import limits
from netc.base.errors import NetcError, UsageError, require_range
from netc.base.files import PathLike, digest
from netc.base.notices import Progress, log, no_progress
from netc.base.results import Row, Table
from netc.ir.fingerprint import fingerprint
from netc.ir.network import PRIME_SETTINGS, SOA, Network
from netc.ir.task import DECISION
from netc.trained import identity, starting_blocks, with_weights
from netrun.engine.conditions import Conditions, with_noise
from netrun.engine.lesions import read_lesion
from netrun.engine.simulator import Kept, Simulator
from netrun.evaluation.nonwords import read_word_sets
from netrun.experiments.cluster import run_tasks
from netrun.experiments.grid import LESION, PRIME, SEED, SEVERITY, TARGET, Point, grid
from netrun.experiments.journal import Journal
from netrun.experiments.subjects import Targets, WordSets
from netrun.kernels.fingerprint import machine_digest
from netrun.learning.training import train
from netrun.provenance import chosen_seed, provenance
from netrun.tasks.items import Wanted, overridden, targets_from
from netrun.tasks.latencies import unit_of
from netrun.tasks.reading import Reading
from netrun.threads import thread_count

SWEEP = "sweep"  # the kind of result
_USUAL_RUNS = 1000


@frozen(eq=False)
class _Plan:
    """With `retrain`, each point trains its own weights from its seed."""

    subject: Targets | WordSets
    shared: Conditions  # without the lesions, which may still lack their severity
    lesions: Sequence[str]
    retrain: bool
    updates: int | None

    @cached_property
    def _kept(self) -> Kept:
        return Kept()

    def at(self, point: Point) -> Conditions:
        texts = [*self.lesions, *filter(None, [point.get(LESION)])]
        return evolve(
            self.shared,
            parameters=self.shared.parameters | _parameters(point),
            lesions=[read_lesion(text, point.get(SEVERITY)) for text in texts],
            seed=point.get(SEED, self.shared.seed),
        )

    def rows(self, point: Point) -> list[Row]:
        network, conditions = self.subject.network, self.at(point)
        if not self.retrain:
            return self.subject.rows(Simulator(network, conditions, self._kept))
        given = conditions.parameters
        network = train(
            network, seed=conditions.seed, updates=self.updates, parameters=given, threads=1, save=False
        )
        return self.subject.rows(Simulator(network, conditions))


def sweep(
    network: Network | PathLike | None,
    vary: Mapping[str, Sequence[Any]],
    *,
    target: Wanted | None = None,
    competitor: str | None = None,
    prime: str | None = None,
    soa: int | None = None,
    runs: int | None = None,
    pairs: bool = False,
    decide: bool = False,
    words: Sequence[PathLike] = (),
    retrain: bool = False,
    updates: int | None = None,
    seed: int | None = None,
    noise: float | None = None,
    parameters: Mapping[str, float] | None = None,
    lesions: Sequence[str] = (),
    threads: int | None = None,
    scheduler: str | None = None,
    progress: Progress = no_progress,
    deliver: Callable[[Table], None] | None = None,
) -> Table:
    """Vary any parameters, `seed`, `target`, `prime`, `soa`, `lesion` and its `severity`.

    At each point the targets are produced `runs` times or, with `decide`, called words or nonwords.
    Without targets, a network with a corpus reads its sets, or the lists in `words`. It is trained
    anew at each point if that is needed, or with `retrain`.
    A sweep that was cut short goes on. `deliver` is given the table while the finished points are still on
    disk, so that if it fails they are kept.
    """
    overrides = with_noise(parameters, noise)
    network = netc.load(network).with_links_of([*overrides, *vary])
    axes = dict(vary)
    targets = _listed(axes, TARGET, target)
    primes = _listed(axes, PRIME, prime)
    varied = {name: name for name in axes}  # the column of each axis
    if "soa" in axes and "soa" not in network.values():
        axes = {SOA if name == "soa" else name: values for name, values in axes.items()}
        varied = {SOA if name == "soa" else name: name for name in varied}
    points = grid(axes) if axes or not vary else [{}]
    _check_axes(axes, overrides, seed, lesions)
    if updates is not None:
        retrain = True
    elif network.layout.layers and not retrain:
        retrain = _needs_training(network, overrides, axes, bool(lesions))
    network, about = _with_weights(network, overrides, retrain, updates)

    subject: Targets | WordSets
    if decide and targets is None:
        raise UsageError("--decide needs the strings to decide on; give --target or --targets")
    if targets is None and network.corpus.words:
        if (
            competitor
            or primes
            or soa is not None
            or runs is not None
            or {*axes, *overrides} & set(PRIME_SETTINGS)
        ):
            raise UsageError(
                "without --target or --targets, each word is read once: there are no --runs, primes or competitors"
            )
        subject = WordSets(network, read_word_sets(words, Reading(network).output.alphabet) if words else [])
    elif words:
        raise UsageError(
            "--words gives readings to score against a corpus; here, give only --target or --targets"
        )
    else:
        if runs is None:
            runs = _USUAL_RUNS if network.ticks.states else 1
        require_range("runs", runs, 1, limits.RUNS)
        requests = targets_from(targets or "")
        if isinstance(primes, list):
            requests = [evolve(request, prime=each) for request in requests for each in primes]
        requests = overridden(requests, competitor=competitor, prime=prime, soa=soa)
        subject = Targets(
            network, requests, runs, strict=not targets or isinstance(targets, str), decide=decide
        )
        about["pairs"] = pairs
        if decide:
            about["task"] = DECISION

    threads = thread_count(threads)
    shared = Conditions(
        parameters=overrides, pairs=pairs, threads=1 if scheduler else max(1, threads // len(points))
    )
    plan = _Plan(subject, shared, lesions, retrain, updates)
    for point in points:
        subject.check(plan.at(point))
    held = network.weights.overrides if network.weights else {}
    job = (network.source_hash, held | overrides, about, subject.contents, points, lesions, seed)
    journal = Journal(digest(repr(job), machine_digest()))
    if journal.entries:
        log.info(f"resuming: {len(journal.entries):,} of {len(points):,} points are in {journal.path}")
    seed = chosen_seed(seed if journal.seed is None else journal.seed, matters=SEED not in axes)
    plan = evolve(plan, shared=evolve(shared, seed=seed))
    missing = [index for index in range(len(points)) if index not in journal.entries]
    for place, rows in run_tasks(_Plan.rows, plan, [points[index] for index in missing], threads, scheduler):
        journal.add(seed, missing[place], rows)
        progress(len(journal.entries), len(points), "")

    about = provenance(network, overrides, **about, seed=seed, lesions=" ".join(lesions))
    table = _table(subject, varied, points, journal.entries)
    table = evolve(table, provenance=about, summary=table.summary | {"latency_unit": unit_of(network)})
    if deliver:
        deliver(table)
    journal.discard()
    return table


def _parameters(point: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in point.items() if name not in (SEED, SEVERITY, LESION)}


def _listed(axes: dict[str, Sequence[Any]], name: str, given: Wanted | None) -> Any:
    """Words that are varied make items rather than points, so this takes them out of the axes."""
    if not any(isinstance(value, str) for value in axes.get(name, ())):
        return given
    if given is not None:
        raise UsageError(f"the {name}s are given twice")
    return list(axes.pop(name))


def _check_axes(
    axes: Mapping[str, Sequence[Any]],
    overrides: Mapping[str, float],
    seed: int | None,
    lesions: Sequence[str],
) -> None:
    for name in axes:
        if name in overrides or (name == SEED and seed is not None):
            raise UsageError(f"{name} is both varied and set")
    if SEVERITY in axes and all(text.count(":") > 1 for text in [*lesions, *axes.get(LESION, ())]):
        raise UsageError(
            "varying the severity needs a lesion without one, as in: --lesion words:remove_links"
        )


def _needs_training(
    network: Network, overrides: Mapping[str, float], axes: Mapping[str, Sequence[Any]], is_lesioned: bool
) -> bool:
    """Whether the weights depend on something that is varied, or else the seeds could change nothing."""
    first = {**overrides, **{name: values[0] for name, values in _parameters(axes).items()}}
    own = fingerprint(network, network.values(first))
    for name, values in _parameters(axes).items():
        others = values[1:] if name in network.layer_settings else ()
        if any(fingerprint(network, network.values(first | {name: value})) != own for value in others[-1:]):
            return True
    is_random = is_lesioned or LESION in axes or bool(network.ticks.states)
    return SEED in axes and not is_random and bool(network.phases)


def _with_weights(
    network: Network, overrides: Mapping[str, float], retrain: bool, updates: int | None
) -> tuple[Network, Row]:
    """The network holding the weights that it needs, so that it runs on any machine, and what they are."""
    if retrain and not network.phases:
        raise NetcError(f"{network.name} has no recipe, so it cannot be trained anew")
    if not network.layout.layers:
        return network, {}
    network = with_weights(replace(network, weights=None) if retrain else network, overrides, own=not retrain)
    weights = identity(starting_blocks(network))
    if retrain:
        weights = f"trained at each point, for {updates or 'all'} updates" + (
            f", from {weights}" if weights else ""
        )
    return network, {"weights": weights}


def _table(
    subject: Targets | WordSets,
    varied: Mapping[str, str],
    points: Sequence[Point],
    found: Mapping[int, list[Row]],
) -> Table:
    # A parameter such as `competitor` would hide the column of that name. The SOA is that column.
    names = {
        axis: f"varied_{name}" if name in subject.columns and name == axis else name
        for axis, name in varied.items()
    }
    rows = [
        row | {names[axis]: int(value) if axis == SOA else value for axis, value in point.items()}
        for index, point in enumerate(points)
        for row in found[index]
    ]
    summary: Row = {"varied": list(names.values())}
    if isinstance(subject, Targets):
        summary["categories"] = subject.job.categories
    return Table(tuple(dict.fromkeys([*names.values(), *subject.columns])), rows, summary=summary, kind=SWEEP)
