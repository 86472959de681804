"""Trained weights, with what they were trained from and how far the training got."""

import numpy as np
from msgspec import field

from netc.ir.arrays import Floats, require
from netc.ir.records import Record


class CurvePoint(Record, frozen=True):
    update: int
    phase: str
    rate: float
    loss: float
    accuracy: float


class Weights(Record, frozen=True, eq=False):
    blocks: dict[str, Floats]  # by the names of `Layout.blocks`
    fingerprint: dict[str, str]  # a hash of each thing that the weights depend on
    seed: int
    threads: int
    updates: int  # done
    planned: int
    curve: tuple[CurvePoint, ...]
    overrides: dict[str, float] = field(default_factory=dict)
    moments: dict[str, Floats] = field(
        default_factory=dict
    )  # the optimiser's memory; only a checkpoint has it
    started_from: str = ""  # a hash of the trained weights that this training began with, if any

    def check(self) -> None:
        for block in [*self.blocks.values(), *self.moments.values()]:
            require(block.dtype == np.float32 and np.isfinite(block).all(), "weights are not finite numbers")
        require(
            0 <= self.updates <= self.planned and self.threads >= 1, "the training record is inconsistent"
        )
