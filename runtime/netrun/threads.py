"""Sharing work among the cores. Kernels release the GIL, so plain threads do."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from netc.base import limits
from netc.base.errors import require_range

T = TypeVar("T")
R = TypeVar("R")


def thread_count(asked: int | None) -> int:
    """The threads asked for; by default, one for each core that this process may use."""
    if asked is not None:
        require_range("threads", asked, 1, limits.THREADS)
        return asked
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def in_order(work: Callable[[T], R], tasks: Iterable[T], threads: int) -> Iterator[R]:
    """Like `map`, on several threads, with only a few tasks under way at a time."""
    if threads == 1:
        yield from map(work, tasks)
        return
    pending: deque[Future[R]] = deque()
    pool = ThreadPoolExecutor(threads)
    try:
        for task in tasks:
            pending.append(pool.submit(work, task))
            if len(pending) > 2 * threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
