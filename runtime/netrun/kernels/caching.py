"""Keeps compiled kernels on disk, in such a way that no state of the disk can stop a run or change a result."""

import hashlib
import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from numba.core.caching import IndexDataCacheFile, NullCache
from numba.core.compiler import CompileResult

from netc.base.cache import cache_folder, trim_cache
from netc.base.files import digest
from netc.base.notices import log
from netrun.kernels.fingerprint import constants_digest, platform_digest, source_digest

_CHECKSUM_BYTES = hashlib.sha256().digest_size


class KernelCache(NullCache):  # type: ignore[misc]
    """Stands in for numba's cache of one function, which would fall back on folders that lack our key."""

    _warned = False

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        # Read now, as the module is imported, since the files may change under a process that runs for days.
        self._sources = source_digest(function.__module__)

    def load_overload(self, signature: Any, context: Any) -> Any:
        """The compiled kernel, or None if it must be compiled."""
        context.refresh()
        files = self._files(context.codegen())
        if files is None:
            return None
        stored = files.load(self._key(signature))
        return None if stored is None else CompileResult._rebuild(context, *stored)

    def save_overload(self, signature: Any, compiled: Any) -> None:
        files = self._files(compiled.codegen)
        if files is None or compiled.library.has_dynamic_globals:  # addresses that hold only in this process
            return
        try:
            files.save(self._key(signature), compiled._reduce())
        except OSError as error:
            if not KernelCache._warned:
                KernelCache._warned = True
                log.info(f"the kernels cannot be kept in {files.folder.parent}: {error.strerror}")
        trim_cache()

    def _key(self, signature: Any) -> tuple[Any, str]:
        return signature, constants_digest(self._function)

    def _files(self, codegen: Any) -> "_CheckedFiles | None":
        stamp = digest(self._sources, platform_digest(codegen))
        folder = cache_folder(f"kernels-{stamp}")
        if folder is None:
            return None
        return _CheckedFiles(folder, f"{self._function.__module__}.{self._function.__qualname__}", stamp)


class _CheckedFiles(IndexDataCacheFile):  # type: ignore[misc]
    """numba's index and data files, which here end in a checksum. One that is damaged counts as absent.

    numba numbers its data files without a lock, so after a race an index may point at another process's
    code. Each data file therefore says what it holds.
    """

    def __init__(self, folder: Path, name: str, stamp: str) -> None:
        super().__init__(str(folder), name, stamp)
        self.folder = folder
        self._owner = (name, stamp)

    def save(self, key: object, data: object) -> None:
        super().save(key, (self._owner, key, data))

    def load(self, key: object) -> Any:
        stored = super().load(key)
        if stored is None or stored[:2] != (self._owner, key):
            return None
        return stored[2]

    def _load_index(self) -> Any:
        index = _read_if_whole(self._index_path, super()._load_index)
        return index or {}

    def _load_data(self, name: str) -> Any:
        return _read_if_whole(self._data_path(name), super()._load_data, name)

    @contextmanager
    def _open_for_write(self, path: str) -> Iterator[io.BytesIO]:
        content = io.BytesIO()
        yield content
        with super()._open_for_write(path) as file:
            file.write(content.getvalue())
            file.write(hashlib.sha256(content.getvalue()).digest())  # pickle ignores what follows its end


def _read_if_whole(path: str, read: Callable[..., Any], *arguments: str) -> Any:
    try:
        content = Path(path).read_bytes()
        if hashlib.sha256(content[:-_CHECKSUM_BYTES]).digest() != content[-_CHECKSUM_BYTES:]:
            return None
        return read(*arguments)
    except Exception:  # unpickling can raise anything, and compiling again is always right
        return None
