"""The base of the IR's records, and where in a source each thing came from."""

from msgspec import Struct


class Record(Struct, frozen=True):
    """Immutable, and stored field by field. `msgspec.structs.replace` makes a changed copy."""


class Variant(Struct, frozen=True, tag=True):
    """One case of a sum type, which is stored with its class's name."""


class Origin(Record, frozen=True):
    """A place in a source. Lines and columns count from 1; a stored network from before they were kept has none."""

    file: str = ""
    line: int = 0
    column: int = 0

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}" if self.file else ""
