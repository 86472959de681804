"""Noisy runs a second of FinnPro's two-noun network: netrun beside JAX and NumPy."""

import tempfile

import netrun
from localist_peers import dynamics, jax_batch, numpy_batch, runs_a_second
from netrun.production.items import Request
from netrun.production.job import prepare
from timing import best_time, report, run_command

NETWORK, TARGET, RUNS = "lintu_metso.net", "linnu+ssa+si", 30_000_000


def main() -> None:
    job = prepare(NETWORK, [Request(TARGET)], None, 1, None, None, strict=True)
    steps, d = round(netrun.produce(NETWORK, TARGET, noise=0).summary["steps"]), dynamics(job, dense=True)
    one_run = ("netrun", NETWORK, "--target", TARGET, "--seed", 1)
    rates = {
        "netrun, whole command": RUNS / run_command(*one_run, "--runs", RUNS)[0],
        "netrun.produce": 10**6 / best_time(lambda: netrun.produce(NETWORK, TARGET, runs=10**6, seed=1)),
        "JAX, best batch size and generator": max(
            runs_a_second(jax_batch(d, steps, runs, generator), runs, 16_384, repeats=2)
            for runs in (256, 1024, 8192)
            for generator in ("threefry2x32", "rbg")
        ),
        "NumPy, best batch size": max(
            runs_a_second(numpy_batch(d, steps, runs), runs, 16_384) for runs in (1024, 4096)
        ),
    }
    peer = rates["JAX, best batch size and generator"]
    rows = [(name, f"{rate:,.0f}", f"{rate / peer:.1f}x") for name, rate in rates.items()]
    report(f"{len(d.start)} nodes, {steps} steps, noise on", ["", "runs a second", "against JAX"], rows)

    with tempfile.TemporaryDirectory() as empty:
        rows = [
            ("first ever run", *run_command(*one_run, environment={"NETC_CACHE": empty})),
            ("one run", *min(run_command(*one_run) for _ in range(5))),
            ('python -c "import numba"', *min(run_command("python", "-c", "import numba") for _ in range(5))),
        ]
    report("Time to the first result", ["", "seconds", "peak MB"], rows)


if __name__ == "__main__":
    main()
