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
    noise: float
    margin: float
    ticks: float  # 0 for the network's own


class Phase(Record, frozen=True):
    """Its numbers are the parameters `NAME.updates`, `NAME.rate` and so on."""

    name: str
    error: Literal["cross_entropy", "squared"]
    optimiser: Literal["sgd", "momentum", "adamw"]
    schedule: Literal["linear", "cosine"]
    scale: Formula  # of each word's error; it may use the corpus's columns
    frozen: tuple[int, ...] = ()  # groups
    sample: Formula = ()  # the same, of each word's chance to be drawn; none for an even one
    takes_all: bool = False  # whether a batch is the whole training set
    splits: tuple[str, ...] = ()  # the only ones that it trains on, if it names any
    uses: tuple[str, ...] = ()  # the same, of the tasks

    def numbers(self, values: Mapping[str, float]) -> PhaseNumbers:
        return PhaseNumbers(*(values.get(f"{self.name}.{name}", 0.0) for name in PhaseNumbers._fields))
