"""Runs independent tasks here or on a Dask cluster. Only this module imports Dask."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from typing import TypeVar

from netc.base.errors import NetcError
from netc.base.version import VERSION
from netrun.threads import in_order

S = TypeVar("S")
T = TypeVar("T")
R = TypeVar("R")

_CONNECT_SECONDS = 10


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
    with client:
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
