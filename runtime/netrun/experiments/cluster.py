"""Runs independent tasks here or on a Dask cluster. Only this module imports Dask."""

import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager
from typing import Any, TypeVar

from netc.base.errors import NetcError
from netc.base.notices import log
from netc.base.version import VERSION
from netrun.threads import in_order

S = TypeVar("S")
T = TypeVar("T")
R = TypeVar("R")

_CONNECT_SECONDS = 10
_WATCH_SECONDS = 1.0  # between counts of the workers


def run_tasks(
    work: Callable[[S, T], R], shared: S, tasks: Sequence[T], threads: int, scheduler: str | None
) -> Iterator[tuple[int, R]]:
    """Each task's place and result, as they finish. `work` must be a pure function of its arguments."""
    if scheduler is None:
        yield from enumerate(in_order(lambda task: work(shared, task), tasks, threads))
        return
    try:
        from distributed import Client, KilledWorker, as_completed
    except ImportError:
        raise NetcError(
            '--scheduler needs Dask: install netc with its extra, as in pip install ".[cluster]"'
        ) from None
    try:
        client = Client(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise NetcError(f"no Dask scheduler answers at {scheduler}: {error}") from None
    with client, _watching_workers(client, scheduler):
        # A task rather than scattered data, so that the scheduler can make it again if its worker dies.
        common = client.submit(_unwrapped, _Sealed(shared), pure=False)
        futures = client.map(
            _checked, [_Sealed(task) for task in tasks], work=work, shared=common, version=VERSION, pure=False
        )
        places = {future.key: place for place, future in enumerate(futures)}
        try:
            for future in as_completed(futures, loop=client.loop):
                yield places[future.key], future.result()
        except (KilledWorker, OSError, CancelledError) as error:
            raise NetcError(f"the cluster at {scheduler} failed: {error}") from None


@contextmanager
def _watching_workers(client: Any, scheduler: str) -> Iterator[None]:
    """Say when there are no workers. That is no error, since a batch system may start some hours later."""
    finished = threading.Event()

    def watch() -> None:
        had_workers = None
        while not finished.is_set():
            try:
                has_workers = bool(client.nthreads())
            except Exception:  # a lost scheduler is reported by the tasks that wait for it
                return
            if had_workers is None and not has_workers:
                log.warning(f"the scheduler at {scheduler} has no workers; waiting for some (Ctrl-C stops)")
            elif had_workers and not has_workers:
                log.warning(f"the scheduler at {scheduler} has lost all its workers; waiting for more")
            elif had_workers is False and has_workers:
                log.info("a worker has joined, so the work goes on")
            had_workers = has_workers
            finished.wait(_WATCH_SECONDS)

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    finally:
        finished.set()


class _Sealed:
    """Keeps Dask from looking inside an argument for tasks of its own."""

    def __init__(self, content: object) -> None:
        self.content = content


def _unwrapped(sealed: _Sealed) -> object:
    return sealed.content


def _checked(task: _Sealed, work: Callable[[object, object], R], shared: object, version: str) -> R:
    if version != VERSION:
        raise NetcError(
            f"a worker has netc {VERSION}, but this command has {version}; install one version everywhere"
        )
    return work(shared, task.content)
