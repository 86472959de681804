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
from netc.base.files import PathLike, write_atomically

FORMAT = 1
_KEY = "netc"  # a single key, because safetensors reorders its metadata

T = TypeVar("T")


@frozen
class _Envelope:
    format: int
    kind: str
    checksum: str
    record: msgspec.Raw


def save(path: PathLike, kind: str, record: AttrsInstance) -> None:
    """Write an attrs record, whose arrays become the file's tensors."""
    tensors: dict[str, NDArray[Any]] = {}

    def store(array: NDArray[Any]) -> str:
        name = str(len(tensors))
        tensors[name] = np.ascontiguousarray(array)  # safetensors scrambles any other layout
        return name

    # asdict first, because msgspec would write a record's cached properties too.
    body = msgspec.json.encode(asdict(record), enc_hook=store)
    envelope = msgspec.json.encode(_Envelope(FORMAT, kind, _checksum(body, tensors), msgspec.Raw(body)))
    write_atomically(path, safetensors.numpy.save(tensors, {_KEY: envelope.decode()}))


def kind_of(path: PathLike) -> str | None:
    """What a file of ours holds, or None for any other file."""
    try:
        with safetensors.safe_open(path, "numpy") as file:
            return _envelope(file).kind
    except (OSError, ValueError, RecursionError, safetensors.SafetensorError):
        return None


def load(path: PathLike, kind: str, record_type: type[T]) -> T:
    """Read a record back. Its types are checked, and so is whatever the record checks of itself."""

    def restore(annotation: type, name: object) -> NDArray[Any]:
        if (get_origin(annotation) or annotation) is not np.ndarray or not isinstance(name, str):
            raise ValueError("an array is missing")
        return tensors[name]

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
    if _KEY not in metadata:
        raise ValueError("it has no netc header")
    return msgspec.json.decode(metadata[_KEY], type=_Envelope)


def _checksum(body: bytes, tensors: Mapping[str, NDArray[Any]]) -> str:
    total = hashlib.sha256(body)
    for name, array in sorted(tensors.items()):
        total.update(f"{name} {array.dtype} {array.shape}".encode())
        total.update(array.reshape(-1).view(np.uint8).data)
    return total.hexdigest()
