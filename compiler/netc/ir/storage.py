"""The one file format: safetensors, with a record as JSON in its metadata. Nothing is pickled."""

import hashlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, TypeVar, get_origin

import msgspec
import numpy as np
import safetensors
import safetensors.numpy
from attrs import frozen
from numpy.typing import NDArray

from netc.base.errors import NetcError
from netc.base.files import PathLike, note_input, write_atomically
from netc.base.stamps import STORED_KEY

FORMAT = 2  # `tests/__snapshots__/test_stored.ambr` holds its schema, so that no record changes unnoticed

T = TypeVar("T")

_DAMAGE = (
    ValueError,
    KeyError,
    IndexError,
    TypeError,
    ArithmeticError,
    RecursionError,
    safetensors.SafetensorError,
)


class _Envelope(msgspec.Struct):
    format: int
    kind: str
    checksum: str
    record: msgspec.Raw


@frozen(eq=False)
class Contents:
    """What a file holds, before it is taken for a record of some format."""

    format: int
    record: bytes  # JSON, in which a tensor's name stands for each array
    tensors: Mapping[str, NDArray[Any]]

    def decoded(self, record_type: type[T]) -> T:
        return msgspec.json.decode(self.record, type=record_type, dec_hook=self._array)

    def _array(self, annotation: type, name: object) -> NDArray[Any]:
        if (get_origin(annotation) or annotation) is not np.ndarray or not isinstance(name, str):
            raise ValueError("an array is missing")
        return self.tensors[name]


def save(path: PathLike, kind: str, record: object) -> None:
    """Write a file of netc's own keeping. What a user asks for goes through `outputs.write`."""
    write_atomically(path, encoded(kind, record))


def encoded(kind: str, record: object) -> bytes:
    """A record as a file's content. Its arrays become the tensors."""
    tensors: dict[str, NDArray[Any]] = {}

    def store(array: NDArray[Any]) -> str:
        name = str(len(tensors))
        tensors[name] = np.ascontiguousarray(array)  # safetensors scrambles any other layout
        return name

    body = msgspec.json.encode(record, enc_hook=store)
    envelope = msgspec.json.encode(_Envelope(FORMAT, kind, _checksum(body, tensors), msgspec.Raw(body)))
    return safetensors.numpy.save(tensors, {STORED_KEY: envelope.decode()})


def load(path: PathLike, kind: str, record_type: type[T]) -> T:
    """Read back a record that has had one layout in every format."""
    with opened(path, kind) as contents:
        return contents.decoded(record_type)


@contextmanager
def opened(path: PathLike, kind: str) -> Iterator[Contents]:
    """A file's contents. Whatever is then found wrong with them is reported as damage to the file."""
    note_input(path)
    try:
        with safetensors.safe_open(path, "numpy") as file:
            metadata = file.metadata() or {}
            if STORED_KEY not in metadata:
                raise ValueError("it has no netc header")
            envelope = msgspec.json.decode(metadata[STORED_KEY], type=_Envelope)
            if envelope.format > FORMAT:
                raise NetcError(f"{path}: was written by a newer netc; upgrade to read it")
            if envelope.kind != kind:
                raise NetcError(f"{path}: holds {envelope.kind}, where {kind} is needed")
            tensors = {
                name: np.require(file.get_tensor(name), requirements=["C", "A", "W"])
                for name in file.offset_keys()
            }
        if _checksum(bytes(envelope.record), tensors) != envelope.checksum:
            raise ValueError("its checksum does not match")
        yield Contents(envelope.format, bytes(envelope.record), tensors)
    except OSError as error:
        raise NetcError(f"{path}: cannot be read: {error}") from None
    except _DAMAGE as error:
        raise NetcError(f"{path}: is damaged, or is not a file that netc wrote ({error})") from None


def _checksum(body: bytes, tensors: Mapping[str, NDArray[Any]]) -> str:
    total = hashlib.sha256(body)
    for name, array in sorted(tensors.items()):
        total.update(f"{name} {array.dtype} {array.shape}".encode())
        total.update(array.reshape(-1).view(np.uint8).data)
    return total.hexdigest()
