"""`netrun.sweep`: one job at every point of a grid of parameters, lesions and seeds."""

import os
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from attrs import evolve, frozen

import netc
from netc.base import limits
from netc.base.errors import NetcError, UsageError, require_range
from netc.base.files import PathLike, digest
from netc.base.notices import Progress, log, no_progress
from netc.base.results import Row, Table
from netc.ir.network import Network
from netrun.evaluation.nonwords import read_word_sets
from netrun.experiments.cluster import run_tasks
from netrun.experiments.grid import LESION, SEED, SEVERITY, TARGET, Point, grid
from netrun.experiments.journal import Journal
from netrun.experiments.subjects import Pupil, Speaker
from netrun.kernels.fingerprint import machine_digest
from netrun.engine.packing import layers_of
from netrun.engine.weights import fingerprint, identity, starting_blocks, with_weights
from netrun.engine.lesions import Lesion, read_lesion
from netrun.tasks.items import Request, requests_from
from netrun.tasks.job import with_noise
from netrun.provenance import chosen_seed, provenance
from netrun.threads import thread_count

SWEEP = "sweep"  # the kind of result


@frozen(eq=False)
class _Plan:
    subject: Speaker | Pupil
    overrides: dict[str, float]
    lesions: Sequence[str]
    seed: int = 0
    threads: int = 1  # for one point

    def at(self, point: Point) -> tuple[dict[str, float], list[Lesion]]:
        numbers = {name: value for name, value in point.items() if name not in (SEED, SEVERITY, LESION)}
        texts = [*self.lesions, *filter(None, [point.get(LESION)])]
        return self.overrides | numbers, [read_lesion(text, point.get(SEVERITY)) for text in texts]


def _point(plan: _Plan, point: Point) -> list[Row]:
    return plan.subject.rows(*plan.at(point), point.get(SEED, plan.seed), plan.threads)


def sweep(
    network: Network | PathLike | None,
    vary: Mapping[str, Sequence[Any]],
    *,
    target: str | os.PathLike[str] | Sequence[str | Request] | None = None,
    competitor: str | None = None,
    runs: int | None = None,
    pairs: bool = False,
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
    """Vary any parameters, `seed`, `target`, `lesion` and its `severity`. A sweep that was cut short goes on.

    A localist network produces its targets `runs` times at each point. A network of layers reads its corpus's
    sets, or the lists in `words`; it is trained anew at each point if that is needed, or with `retrain`.
    `deliver` is given the table while the finished points are still on disk, so that if it fails they are kept.
    """
    network, axes, overrides = netc.load(network), dict(vary), with_noise(parameters, noise)
    if any(isinstance(value, str) for value in axes.get(TARGET, ())):
        if target is not None:
            raise UsageError("the targets are given twice")
        target = list(axes.pop(TARGET))
    points = grid(axes) if axes or not vary else [{}]
    for name in axes.keys() & {*overrides, *[SEED] * (seed is not None)}:
        raise UsageError(f"{name} is both varied and set")
    if SEVERITY in axes and all(text.count(":") > 1 for text in [*lesions, *axes.get(LESION, ())]):
        raise UsageError(
            "varying the severity needs a lesion without one, as in: --lesion words:remove_links"
        )
    subject: Speaker | Pupil
    if network.layers:
        if target is not None or competitor or runs is not None or pairs:
            raise UsageError(
                "a network of layers reads each word once: give it --words, and no targets or runs"
            )
        subject, about = _pupil(
            network, words, retrain, updates, overrides, axes, points, bool(lesions) or LESION in axes
        )
    else:
        if words or retrain or updates is not None:
            raise UsageError("a localist network takes targets, and is not trained")
        require_range("runs", runs := 1000 if runs is None else runs, 1, limits.RUNS)
        subject = Speaker(
            network,
            requests_from(target or ""),
            competitor,
            runs,
            pairs,
            not target or isinstance(target, str),
            (*overrides, *axes),
        )
        about = {"pairs": pairs}
    plan, threads = _Plan(subject, overrides, lesions), thread_count(threads)
    for point in points:
        subject.check(*plan.at(point))
    lists = subject.lists if isinstance(subject, Pupil) else subject.requests
    held = subject.network.weights.overrides if subject.network.weights else {}
    job = (network.source_hash, held | overrides, about, lists, competitor, runs, points, lesions, seed)
    journal = Journal(digest(repr(job), machine_digest()))
    if journal.entries:
        log.info(f"resuming: {len(journal.entries):,} of {len(points):,} points are in {journal.path}")
    seed = chosen_seed(seed if journal.seed is None else journal.seed, matters=SEED not in axes)
    plan = evolve(plan, seed=seed, threads=1 if scheduler else max(1, threads // len(points)))
    missing = [index for index in range(len(points)) if index not in journal.entries]
    for place, rows in run_tasks(_point, plan, [points[index] for index in missing], threads, scheduler):
        journal.add(seed, missing[place], rows)
        progress(len(journal.entries), len(points), "")
    # A parameter such as `competitor` would hide the column of that name.
    names = {name: f"varied_{name}" if name in subject.columns else name for name in axes}
    rows = [
        {names[n]: v for n, v in point.items()} | row
        for i, point in enumerate(points)
        for row in journal.entries[i]
    ]
    summary: Row = {"varied": list(names.values())}
    if isinstance(subject, Speaker):
        summary["categories"] = subject.job.task.categories
    about = provenance(network, overrides, **about, seed=seed, lesions=" ".join(lesions))
    table = Table((*names.values(), *subject.columns), rows, about, summary, SWEEP)
    if deliver:
        deliver(table)
    journal.discard()
    return table


def _pupil(
    network: Network,
    words: Sequence[PathLike],
    retrain: bool,
    updates: int | None,
    overrides: dict[str, float],
    axes: Mapping[str, Sequence[Any]],
    points: list[Point],
    lesioned: bool,
) -> tuple[Pupil, Row]:
    spec = layers_of(network)
    plan = _Plan(Pupil(network, (), False, None), overrides, ())
    ends = [
        points[0] | {name: axis[-1]} for name, axis in axes.items() if name not in (SEED, SEVERITY, LESION)
    ]
    prints = [
        fingerprint(network, network.values(plan.at({**point, LESION: None})[0]))
        for point in [points[0], *ends]
    ]
    only_seeds = SEED in axes and not lesioned
    retrain = (
        retrain
        or updates is not None
        or any(other != prints[0] for other in prints)
        or (only_seeds and bool(spec.phases))
    )
    if retrain and not spec.phases:
        raise NetcError(f"{network.name} has no recipe, so it cannot be trained anew")
    network = with_weights(evolve(network, weights=None) if retrain else network, overrides, own=not retrain)
    alphabet = spec.codings[spec.layers[spec.spoken].coding].alphabet
    lists = read_word_sets(words, alphabet)
    weights = identity(starting_blocks(network))
    if retrain:
        weights = f"trained at each point, for {updates or 'all'} updates" + (
            f", from {weights}" if weights else ""
        )
    return Pupil(network, lists, retrain, updates), {"weights": weights}
