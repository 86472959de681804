"""How a network is trained."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from netc.ir.parameters import Formula
from netc.ir.records import Record


class PhaseNumbers(NamedTuple):
    updates: float
    batch: float
    rate: float
    final_rate: float
    warmup: float
    radius: float
    momentum: float
    weight_decay: float
    clip: float


class Phase(Record, frozen=True):
    """Its numbers are the parameters `NAME.updates`, `NAME.rate` and so on."""

    name: str
    error: Literal["cross_entropy", "squared"]
    optimiser: Literal["sgd", "momentum", "adamw"]
    schedule: Literal["linear", "cosine"]
    scale: Formula  # of each word's error; it may use `frequency`
    frozen: tuple[int, ...] = ()  # groups

    def numbers(self, values: Mapping[str, float]) -> PhaseNumbers:
        return PhaseNumbers(*(values.get(f"{self.name}.{name}", 0.0) for name in PhaseNumbers._fields))
