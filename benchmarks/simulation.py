"""Noisy runs a second of FinnPro's two-noun network and of Dell's model: netrun beside JAX, NumPy and numba."""

import tempfile
from functools import partial
from itertools import chain
from pathlib import Path

import numpy as np

import netrun
from localist_peers import Dynamics, check, dynamics, jax_batch, numba_batch, numpy_batch
from netrun.tasks.items import Request
from timing import CORES, best_time, report, run_command, runs_a_second

RUNS = 10_000_000
BATCHES = (256, 1024, 8192)  # every peer is tried with each
PEERS = {
    "JAX, jitted and batched": [partial(jax_batch, generator=name) for name in ("threefry2x32", "rbg")],
    "NumPy, batched": [numpy_batch],
    "numba, a plain loop": [numba_batch],
}


def compare(network: str, target: str) -> None:
    noisy = dynamics(network, Request(target))
    for batch in chain.from_iterable(PEERS.values()):
        check(noisy, batch)

    def produce(noise: float | None, threads: int) -> float:
        return 2e6 / best_time(
            lambda: netrun.produce(network, target, runs=2_000_000, noise=noise, seed=1, threads=threads), 2
        )

    def rates(d: Dynamics, noise: float | None) -> dict[str, float]:
        options = () if noise is None else ("--noise", noise)
        seconds, _ = run_command("netrun", network, "--target", target, "--seed", 1, "--runs", RUNS, *options)
        found = {"netrun, the whole command": RUNS / seconds}
        found |= {"netrun.produce": produce(noise, CORES), "netrun.produce, one thread": produce(noise, 1)}
        for name, batches in PEERS.items():
            found[name] = max(
                runs_a_second(batch(d, runs), runs, 32_768) for runs in BATCHES for batch in batches
            )
        return found

    columns = [rates(noisy, None), rates(noisy.without_noise(), 0)]
    jax = next(iter(PEERS))
    rows = [
        [name, *(f"{own[name]:,.0f} ({own[name] / own[jax]:.1f}x)" for own in columns)] for name in columns[0]
    ]
    report(
        f"{network}: {len(noisy.start)} nodes, {noisy.steps} steps; runs a second",
        ["", "noisy", "without noise"],
        rows,
    )


def sweep_against_batch(runs: int) -> tuple[str, str]:
    axes = {"s": np.linspace(0.02, 0.04, 40), "p": np.linspace(0.02, 0.04, 25)}
    swept = best_time(lambda: netrun.sweep("dell.net", axes, runs=runs, seed=1), 0)
    batch = best_time(
        lambda: netrun.produce("dell.net", runs=1000 * runs, seed=1, parameters={"s": 0.03, "p": 0.03}), 0
    )
    return f"{runs:,}", f"{batch / swept:.0%}"


def first_result() -> None:
    one_run = ("netrun", "lintu_metso.net", "--target", "linnu+ssa+si", "--seed", 1)
    brian = ("python", Path(__file__).with_name("brian_peer.py"))
    with tempfile.TemporaryDirectory() as empty:
        rows = [
            ("netrun, the first ever run", *run_command(*one_run, environment={"NETC_CACHE": empty})),
            ("netrun, after that", *min(run_command(*one_run) for _ in range(5))),
            ("Brian2, the first ever run", *run_command(*brian, empty)),
            ("Brian2, after that", *run_command(*brian, empty)),
            ('python -c "import numba"', *min(run_command("python", "-c", "import numba") for _ in range(5))),
        ]
    report("Time to the first result", ["", "seconds", "peak MB"], rows)


if __name__ == "__main__":
    compare("lintu_metso.net", "linnu+ssa+si")
    compare("dell.net", "cat")
    report(
        "A sweep of 1,000 points",
        ["runs a point", "speed against one batch"],
        [*map(sweep_against_batch, (1000, 20_000))],
    )
    first_result()
