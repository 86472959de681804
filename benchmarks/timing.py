"""Timing and reporting that every benchmark shares."""

import os
import platform
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from netc.base.terminal import aligned
from netrun.threads import thread_count

CORES = thread_count(None)


def best_time(work: Callable[[], object], repeats: int = 3) -> float:
    """Seconds for the quickest of a few calls, after one that warms up."""
    work()
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def run_command(*arguments: object, environment: dict[str, str] | None = None) -> tuple[float, float]:
    """Seconds and peak megabytes for one whole command of this installation."""
    program = Path(sys.executable).with_name(str(arguments[0]))
    start = time.perf_counter()
    child = subprocess.Popen(
        [program, *map(str, arguments[1:])],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        env={**os.environ, **(environment or {})},
    )
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        raise RuntimeError(f"failed: {' '.join(map(str, arguments))}")
    return time.perf_counter() - start, usage.ru_maxrss / 1000


def report(title: str, header: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
    print(f"{title} ({CORES} cores, {platform.machine()})\n\n{aligned(header, rows)}", flush=True)
