"""Trains one network from several seeds, as simulated participants."""

import os
from collections.abc import Mapping, Sequence
from itertools import cycle
from pathlib import Path

from msgspec.structs import replace

import netc
from netc.base import outputs
from netc.base.errors import NetcError, UsageError, listing, require_range
from netc.base.files import WEIGHTS_SUFFIX, PathLike, one_command
from netc.base.notices import Progress, log, no_progress
from netc.ir.network import Network
from netc.ir.weights import Weights
from netc.stored import read_trained
from netc.trained import encoded, find_weights, identity, own_path, starting_blocks, with_weights
from netrun.experiments.cluster import run_tasks
from netrun.experiments.grid import grid
from netrun.learning.schedule import Schedule
from netrun.learning.training import train
from netrun.threads import thread_count

_MOST = 1000


@one_command()
def train_participants(
    network: Network | PathLike | None,
    count: int,
    *,
    updates: int | None = None,
    parameters: Mapping[str, float] | None = None,
    vary: Mapping[str, Sequence[float]] | None = None,
    threads: int | None = None,
    scheduler: str | None = None,
    progress: Progress = no_progress,
) -> list[Path]:
    """The files NAME.seed1.weights and so on. Those that are missing are trained, each on one thread.

    The participants take each combination of the values in `vary` in turn.
    """
    require_range("participants", count, 1, _MOST)
    overrides = dict(parameters or {})
    network = with_weights(replace(netc.load(network), weights=None), overrides, own=False)
    paths = {
        seed: own_path(network).with_suffix(f".seed{seed}{WEIGHTS_SUFFIX}") for seed in range(1, count + 1)
    }
    own = dict(zip(paths, cycle(_designs(overrides, vary or {}, count))))
    for values in own.values():
        network.values(values)
    missing = [seed for seed, path in paths.items() if not os.path.exists(path)]
    for seed, path in paths.items():
        if seed in missing:
            outputs.claim(path, outputs.WEIGHTS)
        elif fault := _fault(network, path, seed, updates, own[seed]):
            raise NetcError(f"{path}: {fault}, or move it away to train anew")
    progress(0, len(missing), "training")
    tasks = run_tasks(_train, (network, updates, own), missing, thread_count(threads), scheduler)
    for done, (place, weights) in enumerate(tasks, 1):
        path = paths[missing[place]]
        outputs.write(path, outputs.WEIGHTS, encoded(path, network, weights))
        log.info(f"wrote {path}")
        progress(done, len(missing), "training")
    return list(paths.values())


def _designs(
    shared: dict[str, float], vary: Mapping[str, Sequence[float]], count: int
) -> list[dict[str, float]]:
    """Every combination of the varied values."""
    for name, values in vary.items():
        if name in shared or name == "seed" or any(isinstance(value, str) for value in values):
            raise UsageError(f"{name} cannot be varied, since it is set already or is no parameter")
    points = grid(vary) if vary else [{}]
    if count % len(points):
        raise UsageError(f"{count} participants cannot share out {len(points)} combinations of values evenly")
    return [shared | point for point in points]


def _fault(network: Network, path: Path, seed: int, updates: int | None, overrides: dict[str, float]) -> str:
    """Why kept weights are not what this command would train, and what would let it use them."""
    earlier = read_trained(path, network).weights.overrides
    if other := [
        f"{name}={value:g}" for name, value in earlier.items() if overrides.get(name, value) != value
    ]:
        return f"was trained with {listing(other, 'and')}; give the same --set and --vary"
    weights = find_weights(network, overrides, path)[0]
    if unset := [f"{name}={value:g}" for name, value in weights.overrides.items() if name not in overrides]:
        return f"was trained with {listing(unset, 'and')}; give that with --set"
    if weights.planned != Schedule(network.phases, network.values(overrides), updates).total:
        return f"was trained for {weights.planned:,} updates; give --updates {weights.planned}"
    if (weights.seed, weights.updates) != (seed, weights.planned):
        return f"is not a whole training from seed {seed}; give it with --weights"
    if weights.started_from != identity(starting_blocks(network)):
        return "was trained on from other weights than the network has now; give it with --weights"
    return ""


def _train(job: tuple[Network, int | None, dict[int, dict[str, float]]], seed: int) -> Weights:
    network, updates, overrides = job
    weights = train(
        network, seed=seed, updates=updates, parameters=overrides[seed], threads=1, save=False
    ).weights
    assert weights
    return weights
