"""Keeps what is slow to work out, and the same each time, in the user's cache."""

from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from netc.base.cache import cache_file, trim_cache
from netc.base.errors import NetcError
from netc.base.files import digest
from netc.base.version import VERSION
from netc.ir import storage

T = TypeVar("T")


def kept(kind: str, record_type: type[T], compute: Callable[[], T], *key: str | bytes) -> T:
    """`key` must hold all that the record depends on. A copy that is damaged is made again."""
    copy = cache_file(kind, digest(VERSION, *key))
    if copy:
        with suppress(NetcError):
            return storage.load(copy, kind, record_type)
    record = compute()
    if copy:
        with suppress(NetcError):
            storage.save(copy, kind, record)
        trim_cache()
    return record
