"""`netrun.train`: runs a network's recipe, with a learning curve, checkpoints and a guard against divergence."""

import glob
import os
import shlex
import time
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import TypedDict

import numpy as np
from msgspec.structs import asdict, replace

import netc
from netc.base import limits, outputs
from netc.base.errors import NetcError, UsageError, listing, require_range
from netc.base.files import CHECKPOINT_SUFFIX, WEIGHTS_SUFFIX, PathLike, one_command, write_atomically
from netc.base.notices import Progress, log, no_progress
from netc.base.results import Table, claim_table
from netc.ir.network import Network
from netc.ir.weights import CurvePoint, Weights
from netc.trained import (
    encoded,
    has_weights,
    own_path,
    part_network,
    starting_blocks,
    with_weights,
)
from netrun.engine.lesions import Lesion
from netrun.learning.schedule import Schedule
from netrun.learning.starts import Asked, fresh_start, going_on_from, lesioned, resumed
from netrun.learning.updates import Marks, Updater, initial_blocks
from netrun.learning.watching import SCORES, Watcher, training_scores
from netrun.provenance import chosen_seed, provenance
from netrun.threads import thread_count

CHECKPOINT_SECONDS = 10.0
_CURVE = "learning curve"
_CURVE_POINTS = 200
_MOST_UPDATES_A_POINT = 200
_DIVERGED = 5  # times the cross-entropy of guessing, or of the first batch if that is more
_MOMENTS = ("velocity", "squares")


class _Options(TypedDict):
    """Those of `train` that hold for a network's parts too."""

    seed: int | None
    updates: int | None
    threads: int | None
    resume: bool
    force: bool
    save: bool


@one_command()
def train(
    network: Network | PathLike | None,
    output: PathLike | None = None,
    *,
    seed: int | None = None,
    updates: int | None = None,
    parameters: Mapping[str, float] | None = None,
    corpus: PathLike | None = None,
    start: PathLike | None = None,
    lesions: Sequence[str | Lesion] = (),
    tests: PathLike | Sequence[PathLike] = (),
    every: int | None = None,
    snapshots: bool = False,
    threads: int | None = None,
    resume: bool = False,
    force: bool = False,
    save: bool = True,
    progress: Progress = no_progress,
) -> Network:
    """Train a network, and return it with its weights.

    They are written to `output`, by default NAME.weights beside the source, and the learning curve beside
    them. Without `save`, nothing is written. `corpus` takes the place of the source's. The training goes on
    from the weights in `start`, or from those that the network holds or that `lesions` damage.
    Its sets and the files in `tests` are scored `every` so many updates, and `snapshots` keeps the weights then.
    """
    network = netc.load(network) if corpus is None else netc.with_corpus(network, corpus)
    options = _Options(seed=seed, updates=updates, threads=threads, resume=resume, force=force, save=save)
    overrides = dict(parameters or {})
    if network.parts and not network.layout.learners():
        if output is not None or overrides or start or lesions or every:
            raise UsageError(
                f"{network.name} has no weights but its parts', so train a part to give it options"
            )
        return with_weights(_with_trained_parts(network, options, progress, anew=True), {})
    _check_call(network, options, snapshots)
    if start is not None and not resume:
        network = going_on_from(network, start, overrides)
    asked = Asked(seed if resume else chosen_seed(seed), updates, threads)
    if lesions and not resume:
        network = lesioned(network, lesions, asked.seed or 0, overrides)
    if not save:
        network = _with_trained_parts(network, options, progress, anew=False)
        first = fresh_start(network, asked, overrides)
        return replace(
            network, weights=_run(network, first, Watcher(network, tests, every), None, output, progress)
        )
    path = Path(output) if output is not None else own_path(network)
    outputs.claim(output or path, outputs.WEIGHTS, force)
    checkpoint = _beside(path, CHECKPOINT_SUFFIX)
    tables = {_beside(path, ".curve.csv"): (_CURVE, learning_curve)}
    if every:
        tables[_beside(path, ".scores.csv")] = (SCORES, training_scores)
    for place, (kind, _) in tables.items():
        claim_table(place, kind, force)

    def snapshot(update: int) -> Path:
        return _beside(path, f".update{update}{WEIGHTS_SUFFIX}")

    watcher = Watcher(network, tests, every, snapshot if snapshots else None, force or resume)
    with outputs.locked(path):
        _claim_checkpoint(checkpoint, resume, force)
        network = _with_trained_parts(network, options, progress, anew=False)
        first = (
            resumed(network, checkpoint, asked, overrides)
            if resume
            else fresh_start(network, asked, overrides)
        )
        weights = _run(network, first, watcher, checkpoint, output, progress)
        outputs.write(path, outputs.WEIGHTS, encoded(path, network, weights), force)
        checkpoint.unlink(missing_ok=True)
    trained = replace(network, weights=weights)
    for place, (_, table_of) in tables.items():
        table_of(trained).save(place, force=force)
    log.info(f"wrote {listing(map(str, [path, *tables]), 'and')}")
    _warn_of_leftovers(path, [*tables, *(snapshot(score.update) for score in weights.scores if snapshots)])
    return trained


def _warn_of_leftovers(path: Path, written: Collection[Path]) -> None:
    stem = glob.escape(_beside(path, "-").name[:-1])
    found = (
        *path.parent.glob(f"{stem}.scores.csv"),
        *path.parent.glob(f"{stem}.update[0-9]*{WEIGHTS_SUFFIX}"),
    )
    if stale := sorted(str(each) for each in found if each not in written):
        log.warning(f"left from an earlier training, and not of this learner: {listing(stale, 'and')}")


def _check_call(network: Network, options: _Options, snapshots: bool) -> None:
    if not network.layout.layers:
        raise NetcError(
            f"{network.name} has no layers to train; 'netrun fit' finds values for its parameters"
        )
    if not network.phases:
        raise NetcError(
            f"{network.name} has no recipe; add one, as in: train {{ updates = 1000, batch = 100, rate = 0.01 }}"
        )
    if options["updates"] is not None:
        require_range("updates", options["updates"], 1, limits.UPDATES)
    if (options["resume"] or snapshots) and not options["save"]:
        raise UsageError("there is no checkpoint to resume from, and no snapshot, when nothing is saved")


def _beside(weights: Path, suffix: str) -> Path:
    """Only our own ending is taken off the name, so that rate0.01 and rate0.02 get files of their own."""
    is_ours = weights.suffix.lower() == WEIGHTS_SUFFIX
    return weights.with_name((weights.stem if is_ours else weights.name) + suffix)


def _with_trained_parts(network: Network, options: _Options, progress: Progress, *, anew: bool) -> Network:
    """The first stage: train each part that has no weights or, if `anew`, none of the user's."""
    parts = []
    for part in network.parts:
        own = part_network(network, part)
        mine = options["save"] and os.path.exists(own_path(own))
        if (anew and (not mine or (options["force"] and not options["resume"]))) or not has_weights(own):
            log.info(f"training the part {part.name}")
            resume = options["resume"] and os.path.exists(own_path(own).with_suffix(CHECKPOINT_SUFFIX))
            settings = options.copy()
            settings["resume"] = resume
            own = train(replace(own, weights=None), **settings, progress=progress)
        elif anew:
            log.info(f"keeping {own_path(own)}; --force trains it again")
        parts.append(replace(part, network=own))
    return replace(network, parts=tuple(parts))


def learning_curve(network: Network) -> Table:
    """A trained network's loss and accuracy, as means over the batches since the row before."""
    weights = network.weights
    if weights is None:
        raise NetcError(f"{network.name} has no weights with it; give what netrun.train returns")
    about = provenance(network, weights.overrides, seed=weights.seed, threads=weights.threads)
    return Table.of(map(asdict, weights.curve), about, kind=_CURVE)


def _claim_checkpoint(checkpoint: Path, resume: bool, force: bool) -> None:
    """A checkpoint is the training's own working file, which it both reads and writes when it resumes."""
    if resume:
        if not os.path.exists(checkpoint):
            raise NetcError(f"{checkpoint}: there is no checkpoint to resume from")
    elif os.path.exists(checkpoint) and not force:
        raise NetcError(
            f"{checkpoint}: holds an unfinished training; --resume goes on with it, and --force starts again"
        )
    else:
        outputs.claim(checkpoint, outputs.CHECKPOINT, force)


def _keep(checkpoint: Path, network: Network, weights: Weights) -> bool:
    """A checkpoint that cannot be written is no reason to give up the training."""
    try:
        write_atomically(checkpoint, encoded(checkpoint, network, weights))
    except NetcError as error:
        log.warning(str(error))
        return False
    return True


def _run(
    network: Network,
    start: Weights,
    watcher: Watcher,
    checkpoint: Path | None,
    output: PathLike | None,
    progress: Progress,
) -> Weights:
    values = network.values(start.overrides)
    schedule = Schedule(network.phases, values, start.planned)
    stride = max(1, min(_MOST_UPDATES_A_POINT, start.planned // _CURVE_POINTS))
    stops = watcher.stops(start)
    with Updater(network, values, start.seed, thread_count(start.threads), start.plastic) as updater:
        packing, learner = updater.packing, updater.learner
        if not start.blocks:
            updater.load(initial_blocks(network, values, start.seed) | starting_blocks(network))
        else:
            updater.load(start.blocks)
            for moment in _MOMENTS:
                getattr(learner, moment)[:] = packing.pack(
                    {n: start.moments.get(f"{moment} {n}", 0 * b) for n, b in start.blocks.items()}
                )
        live = (learner.weights, learner.velocity, learner.squares)
        curve = list(start.curve)
        scores = list(start.scores)
        good = (
            start.updates,
            len(curve),
            np.stack(live),
        )  # replaced in one step, so Ctrl-C never finds it half made

        def last_good() -> Weights:
            done, points, (weights, *moments) = good
            memory = {
                f"{m} {n}": b
                for m, flat in zip(_MOMENTS, moments, strict=True)
                for n, b in packing.unpack(flat).items()
            }
            return replace(
                start,
                blocks=packing.unpack(weights),
                updates=done,
                curve=tuple(curve[:points]),
                scores=tuple(score for score in scores if score.update <= done),
                moments=memory,
            )

        limit, saved = _DIVERGED * updater.chance_loss(), time.monotonic()
        marks: list[Marks] = []
        try:
            for number in range(start.updates, start.planned):
                phase, count, rate = schedule.at(number)
                if count == 1:  # each phase's optimiser starts afresh
                    learner.velocity[:] = learner.squares[:] = 0
                marks.append(updater.update(phase, number, count, rate))
                if number == 0:
                    limit = max(limit, _DIVERGED * marks[0].cross_entropy)
                ends_point = (number + 1) % stride == 0 or number + 1 == start.planned or number + 1 in stops
                if not marks[-1].cross_entropy <= limit or (
                    ends_point and not all(abs(a).max() < 1e30 for a in live)
                ):
                    problem = (
                        f"the training diverged at update {number + 1:,}: try a lower rate than {rate:g}"
                    )
                    if checkpoint:
                        problem += f"; the last good weights, from update {good[0]:,}, are in {checkpoint}"
                    raise NetcError(problem)
                if ends_point:
                    loss, _, accuracy = np.mean(marks, axis=0).tolist()
                    curve.append(CurvePoint(number + 1, phase.name, rate, loss, accuracy))
                    if number + 1 in stops:
                        now = replace(start, blocks=packing.unpack(learner.weights), updates=number + 1)
                        scores += watcher.look(network, replace(now, curve=tuple(curve)), phase.name)
                    marks, good = [], (number + 1, len(curve), np.stack(live))
                    progress(number + 1, start.planned, f"loss {loss:.4g}, accuracy {accuracy:.1%}")
                    if checkpoint and time.monotonic() - saved > CHECKPOINT_SECONDS:
                        _keep(checkpoint, network, last_good())
                        saved = time.monotonic()
        except (KeyboardInterrupt, NetcError) as stop:
            if checkpoint and _keep(checkpoint, network, last_good()) and isinstance(stop, KeyboardInterrupt):
                place = f" -o {shlex.quote(os.fspath(output))}" if output is not None else ""
                log.warning(
                    f"stopped; {checkpoint} holds {good[0]:,} updates, and --resume{place} goes on from there"
                )
            raise
        return replace(last_good(), moments={})
