"""Hashes of everything that a kernel's machine code depends on.

numba itself looks only at the kernel's own function, and so misses a change in what that calls or reads.
"""

import ast
import re
import sys
from collections.abc import Callable, Iterator
from enum import EnumType
from functools import cache
from importlib.util import resolve_name
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import llvmlite
import numba
import numpy as np

from netc.base.files import digest

_PACKAGES = ("netc", "netrun")

# Picks out the import statements, because parsing whole files would slow every start.
_IMPORT = re.compile(rb"^[ \t]*((?:from [\w.]+ )?import (?:\([^)]*\)|.*))", re.MULTILINE)

# Those of numba's settings that change the code. Some exist only in some versions.
_SETTINGS = (
    "BOUNDSCHECK",
    "DEBUGINFO_DEFAULT",
    "DEBUG_JIT",
    "DEBUG_NRT",
    "DISABLE_INTEL_SVML",
    "ENABLE_AVX",
    "ENABLE_PROFILING",
    "EXTEND_VARIABLE_LIFETIMES",
    "JIT_COVERAGE",
    "LLVM_REFPRUNE_FLAGS",
    "LLVM_REFPRUNE_PASS",
    "LOOP_VECTORIZE",
    "OPT",
    "SLP_VECTORIZE",
    "USE_LEGACY_TYPE_SYSTEM",
    "USING_SVML",
)


def platform_digest(codegen: Any) -> str:
    """Of the tools that compile, their settings, and the CPU that numba's code generator aims at."""
    versions = (sys.version, numba.__version__, llvmlite.__version__, np.__version__)
    settings = [repr(getattr(numba.config, name, None)) for name in _SETTINGS]
    system, cpu, features = codegen.magic_tuple()
    return digest(*versions, *settings, system, cpu, features)


@cache
def machine_digest() -> str:
    """Of all our code and of this platform: what a result depends on, besides its inputs."""
    from numba.core.registry import cpu_target

    folders = (Path(sys.modules[package].__path__[0]) for package in _PACKAGES)
    code = [path.read_bytes() for folder in folders for path in sorted(folder.rglob("*.py"))]
    return digest(platform_digest(cpu_target.target_context.codegen()), *code)


@cache
def source_digest(module: str) -> str:
    """Of a kernel's module, the package of kernels, and whatever of ours they import, however indirectly."""
    sources = source_files(module)
    return digest(*(part for name in sorted(sources) for part in (name, sources[name])))


def source_files(module: str) -> dict[str, bytes]:
    """The content of each module that `source_digest` covers."""
    here = Path(__file__).parent
    waiting = [module]
    for path in here.rglob("*.py"):
        parts = path.relative_to(here).with_suffix("").parts
        waiting.append(".".join([__package__, *parts]).removesuffix(".__init__"))
    sources, seen = {}, set()
    while waiting:
        name = waiting.pop()
        if name in seen:
            continue
        seen.add(name)
        file = Path(sys.modules[name].__file__ or "") if name == module else _our_file(name)
        if file is not None:
            sources[name] = file.read_bytes()
            package = name if file.stem == "__init__" else name.rpartition(".")[0]
            waiting += _imports(sources[name], package)
    return sources


def _our_file(module: str) -> Path | None:
    """Found without importing it, so that the answer does not depend on which command is running."""
    package, *parts = module.split(".")
    if package not in _PACKAGES:
        return None
    place = Path(sys.modules[package].__path__[0], *parts)
    for file in (place / "__init__.py", place.with_suffix(".py")):
        if file.is_file():
            return file
    return None


@cache
def _imports(source: bytes, package: str) -> list[str]:
    """The full name of each thing that a source imports, be it a module or not."""
    try:
        tree = ast.parse(b"\n".join(_IMPORT.findall(source)))
    except SyntaxError:  # the pattern took prose for an import, or cut one short
        tree = ast.parse(source)
    names = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            parent = resolve_name("." * node.level + (node.module or ""), package)
            names += [parent, *(f"{parent}.{alias.name}" for alias in node.names)]
    return names


def constants_digest(kernel: Callable[..., Any]) -> str:
    """Of the constants that a kernel and its parts read.

    They differ from what the sources say if a script has raised a limit, or netc was upgraded as it ran.
    """
    constants, seen = set(), set()
    waiting: list[Any] = [kernel]
    while waiting:
        function = waiting.pop()
        if function in seen:
            continue
        seen.add(function)
        for name, value in _globals_read(function):
            value = getattr(value, "py_func", value)  # a part that numba has wrapped
            if isinstance(value, FunctionType):
                if value.__module__.partition(".")[0] in (*_PACKAGES, kernel.__module__):
                    waiting.append(value)
            elif (text := _constant(value)) is not None:
                constants.add(f"{function.__module__}.{name} = {text}")
    return digest(*sorted(constants))


def _globals_read(function: FunctionType) -> Iterator[tuple[str, object]]:
    """The globals that a function names, and those of our modules that it names, as in `limits.STEPS`."""
    names = set(_names(function.__code__))
    for name in names & function.__globals__.keys():
        value = function.__globals__[name]
        if not isinstance(value, ModuleType):
            yield name, value
        elif value.__name__.partition(".")[0] in _PACKAGES:
            for attribute in names & vars(value).keys():
                yield f"{name}.{attribute}", vars(value)[attribute]


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _names(inner)


def _constant(value: object) -> str | None:
    """A value as text, if numba would freeze it into the code."""
    if isinstance(value, int | float | str | tuple | np.generic | np.dtype):
        return repr(value)
    if isinstance(value, np.ndarray):
        return f"{value.dtype} {value.tolist()}"
    if isinstance(value, EnumType):
        return repr(dict(value.__members__))
    return None
