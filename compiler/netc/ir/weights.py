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


class Score(Record, frozen=True):
    """How one set went, at some point of the training."""

    update: int
    phase: str
    set: str
    task: str
    figures: dict[str, int | float | None]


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
    scores: tuple[Score, ...] = ()
    lesions: str = ""  # that these weights have had
    plastic: dict[str, Floats] = field(default_factory=dict)  # by lesioned block: 0 for a weight that is gone

    @property
    def are_imported(self) -> bool:
        return self.planned == 0

    def check(self) -> None:
        require(
            all(
                name in self.blocks and mask.shape == self.blocks[name].shape
                for name, mask in self.plastic.items()
            ),
            "a lesion does not fit its weights",
        )
        for block in [*self.blocks.values(), *self.moments.values(), *self.plastic.values()]:
            require(block.dtype == np.float32 and np.isfinite(block).all(), "weights are not finite numbers")
        require(
            0 <= self.updates <= self.planned and self.threads >= 1, "the training record is inconsistent"
        )
