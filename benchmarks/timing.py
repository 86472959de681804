"""Timing and reporting that every benchmark shares."""

import os
import platform
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

from threadpoolctl import threadpool_limits

from netc.base.terminal import aligned
from netrun.threads import thread_count

CORES = thread_count(None)

_SCRATCH = tempfile.TemporaryDirectory()  # commands run here, so that they leave nothing behind

# A child's peak memory starts from its parent's, so a small process in between does the measuring.
_WATCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def best_time(work: Callable[[], object], repeats: int = 3) -> float:
    """Seconds for the quickest of a first call and some repeats of it."""
    times = []
    for _ in range(1 + repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def run_command(*arguments: object, environment: dict[str, str] | None = None) -> tuple[float, float]:
    """Seconds and peak megabytes for one whole command of this installation."""
    program = Path(sys.executable).with_name(str(arguments[0]))
    command = [sys.executable, "-S", "-c", _WATCHER, program, *map(str, arguments[1:])]
    result = subprocess.run(
        command, env={**os.environ, **(environment or {})}, cwd=_SCRATCH.name, capture_output=True, text=True
    )
    if result.returncode:
        raise RuntimeError(f"{' '.join(map(str, arguments))} failed:\n{result.stderr}")
    seconds, kilobytes = map(float, result.stdout.split())
    return seconds, kilobytes / 1000


def report(title: str, header: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
    print(f"{title} ({CORES} cores, {platform.machine()})\n\n{aligned(header, rows)}", flush=True)


def runs_a_second(batch: Callable[[int], object], runs: int, total: int, repeats: int = 2) -> float:
    """With one caller, or one for each core, whichever is quicker."""
    calls = max(CORES, total // runs)

    def work(threads: int) -> None:
        with ThreadPoolExecutor(threads) as pool, threadpool_limits(1 if threads > 1 else None):
            list(pool.map(batch, range(calls)))

    return max(calls * runs / best_time(partial(work, threads), repeats) for threads in {1, CORES})
