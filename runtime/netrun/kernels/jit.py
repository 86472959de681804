"""How kernels are compiled."""

from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar

import numba
from numba.core import event
from numba.extending import register_jitable

from netc.base.notices import log
from netrun.kernels.caching import KernelCache

P = ParamSpec("P")
R = TypeVar("R")

# Kernels allocate nothing, so they do without reference counts, which cost an atomic per array per call.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def inline(function: Callable[P, R]) -> Callable[P, R]:
    """A part of a kernel."""
    register_jitable(forceinline=True, **_OPTIONS)(function)
    return function


def view(function: Callable[P, R]) -> Callable[P, R]:
    """A part that returns a slice, which numba allows without reference counts only if it pastes the part in."""
    return numba.njit(inline="always")(function)  # type: ignore[no-any-return]


def subroutine(function: Callable[P, R]) -> Callable[P, R]:
    """A larger part, which is compiled once however many places call it."""
    register_jitable(**_OPTIONS)(function)
    return function


def kernel(function: Callable[P, R]) -> Callable[P, R]:
    """A function that Python calls. It releases the GIL, and is kept on disk where that is possible."""
    compiled = numba.njit(nogil=True, **_OPTIONS)(function)
    compiled._cache = KernelCache(function)
    _Announcer.kernels.append(compiled)
    return compiled  # type: ignore[no-any-return]


class _Announcer(event.Listener):  # type: ignore[misc]
    kernels: list[Any] = []  # noqa: RUF012
    told = False

    def on_start(self, started: Any) -> None:
        if not self.told and started.data["dispatcher"] in self.kernels:
            self.told = True
            log.info("compiling the kernels for this machine; this takes a few seconds, and is done once")

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _Announcer())
