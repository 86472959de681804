"""Trains one network from several seeds, as simulated participants."""

import os
from collections.abc import Mapping
from pathlib import Path

import netc
from netc.base.errors import require_range
from netc.base.files import WEIGHTS_SUFFIX, PathLike
from netc.base.notices import Progress, log, no_progress
from netc.ir.network import Network
from netc.ir.weights import Weights
from netrun.experiments.cluster import run_tasks
from netrun.learning.machine import layers_of
from netrun.learning.schedule import Schedule
from netrun.learning.training import train
from netrun.learning.weights import find_weights, own_path, save_weights
from netrun.threads import thread_count

_MOST = 1000


def train_participants(
    network: Network | PathLike | None,
    count: int,
    *,
    updates: int | None = None,
    parameters: Mapping[str, float] | None = None,
    threads: int | None = None,
    scheduler: str | None = None,
    progress: Progress = no_progress,
) -> list[Path]:
    """The files NAME.seed1.weights and so on. Those that are missing are trained, each on one thread."""
    require_range("participants", count, 1, _MOST)
    network, overrides = netc.load(network), dict(parameters or {})
    paths = {
        seed: own_path(network).with_suffix(f".seed{seed}{WEIGHTS_SUFFIX}") for seed in range(1, count + 1)
    }
    missing = [seed for seed, path in paths.items() if not os.path.exists(path)]
    for seed in paths.keys() - missing:
        weights = find_weights(network, overrides, paths[seed])[0]
        values = network.values(weights.overrides | overrides)
        if (planned := weights.planned) != Schedule(layers_of(network).phases, values, updates).total:
            raise netc.NetcError(
                f"{paths[seed]}: was trained for {planned:,} updates; move it away to train anew, "
                f"or give --updates {planned} to use it"
            )
    progress(0, len(missing), "training")
    tasks = run_tasks(_train, (network, updates, overrides), missing, thread_count(threads), scheduler)
    for done, (place, weights) in enumerate(tasks, 1):
        save_weights(paths[missing[place]], network, weights)
        log.info(f"wrote {paths[missing[place]]}")
        progress(done, len(missing), "training")
    return list(paths.values())


def _train(job: tuple[Network, int | None, dict[str, float]], seed: int) -> Weights:
    network, updates, overrides = job
    weights = train(network, seed=seed, updates=updates, parameters=overrides, threads=1, save=False).weights
    assert weights
    return weights
