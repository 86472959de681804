"""Noisy runs a second of FinnPro's two-noun network and of Dell's model: netrun beside JAX and NumPy."""

import tempfile
from pathlib import Path

import numpy as np

import netrun
from localist_peers import dynamics, jax_batch, numpy_batch, runs_a_second
from netrun.tasks.items import Request
from timing import CORES, best_time, report, run_command

RUNS = 30_000_000
JAX, API = "JAX, best batch size and generator", "netrun.produce"


def compare(network: str, target: str) -> None:
    d = dynamics(network, Request(target), dense=True)

    def produce(threads: int) -> float:
        return 2e6 / best_time(
            lambda: netrun.produce(network, target, runs=2_000_000, seed=1, threads=threads), 2
        )

    rates = {API: produce(CORES), f"{API}, one thread": produce(1)}
    rates["netrun, the whole command"] = (
        RUNS / run_command("netrun", network, "--target", target, "--seed", 1, "--runs", RUNS)[0]
    )
    generators = ("threefry2x32", "rbg")
    rates[JAX] = max(
        runs_a_second(jax_batch(d, runs, g), runs, 32_768) for runs in (256, 1024, 8192) for g in generators
    )
    rates["NumPy, best batch size"] = max(
        runs_a_second(numpy_batch(d, runs), runs, 16_384) for runs in (1024, 4096)
    )
    rows = [(name, f"{rate:,.0f}", f"{rate / rates[JAX]:.1f}x") for name, rate in rates.items()]
    report(f"{network}: {len(d.start)} nodes, {d.steps} steps", ["", "runs a second", "against JAX"], rows)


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
