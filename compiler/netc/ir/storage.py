"""The one file format: safetensors, with a record as JSON in its metadata. Nothing is pickled."""

import hashlib
from collections.abc import Mapping
from typing import Any, TypeVar, get_origin

import msgspec
import numpy as np
import safetensors
import safetensors.numpy
from attrs import AttrsInstance, asdict, frozen
from numpy.typing import NDArray

from netc.base.errors import NetcError
from netc.base.files import PathLike, note_input, write_atomically
from netc.base.stamps import STORED_KEY

FORMAT = 1

T = TypeVar("T")


@frozen
class _Envelope:
    format: int
    kind: str
    checksum: str
    record: msgspec.Raw


def save(path: PathLike, kind: str, record: AttrsInstance) -> None:
    """Write a file of netc's own keeping. What a user asks for goes through `outputs.write`."""
    write_atomically(path, encoded(kind, record))


def encoded(kind: str, record: AttrsInstance) -> bytes:
    """An attrs record as a file's content. Its arrays become the tensors."""
    tensors: dict[str, NDArray[Any]] = {}

    def store(array: NDArray[Any]) -> str:
        name = str(len(tensors))
        tensors[name] = np.ascontiguousarray(array)  # safetensors scrambles any other layout
        return name

    # asdict first, because msgspec would write a record's cached properties too.
    body = msgspec.json.encode(asdict(record), enc_hook=store)
    envelope = msgspec.json.encode(_Envelope(FORMAT, kind, _checksum(body, tensors), msgspec.Raw(body)))
    return safetensors.numpy.save(tensors, {STORED_KEY: envelope.decode()})


def load(path: PathLike, kind: str, record_type: type[T]) -> T:
    """Read a record back. Its types are checked, and so is whatever the record checks of itself."""

    def restore(annotation: type, name: object) -> NDArray[Any]:
        if (get_origin(annotation) or annotation) is not np.ndarray or not isinstance(name, str):
            raise ValueError("an array is missing")
        return tensors[name]

    note_input(path)
    try:
        with safetensors.safe_open(path, "numpy") as file:
            envelope = _envelope(file)
            if envelope.format > FORMAT:
                raise NetcError(f"{path}: was written by a newer netc; upgrade to read it")
            if envelope.kind != kind:
                raise NetcError(f"{path}: holds {envelope.kind}, where {kind} is needed")
            tensors: dict[str, NDArray[Any]] = {
                name: np.require(file.get_tensor(name), requirements=["C", "A", "W"])
                for name in file.offset_keys()
            }
        if _checksum(bytes(envelope.record), tensors) != envelope.checksum:
            raise ValueError("its checksum does not match")
        return msgspec.json.decode(envelope.record, type=record_type, dec_hook=restore)
    except OSError as error:
        raise NetcError(f"{path}: cannot be read: {error}") from None
    except (
        ValueError,
        KeyError,
        TypeError,
        ArithmeticError,
        RecursionError,
        safetensors.SafetensorError,
    ) as error:
        raise NetcError(f"{path}: is damaged, or is not a file that netc wrote ({error})") from None


def _envelope(file: Any) -> _Envelope:
    metadata = file.metadata() or {}
    if STORED_KEY not in metadata:
        raise ValueError("it has no netc header")
    return msgspec.json.decode(metadata[STORED_KEY], type=_Envelope)


def _checksum(body: bytes, tensors: Mapping[str, NDArray[Any]]) -> str:
    total = hashlib.sha256(body)
    for name, array in sorted(tensors.items()):
        total.update(f"{name} {array.dtype} {array.shape}".encode())
        total.update(array.reshape(-1).view(np.uint8).data)
    return total.hexdigest()
