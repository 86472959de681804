"""Trained weights, with what they were trained from and how far the training got."""

import numpy as np
from attrs import Factory, frozen

from netc.ir.arrays import Floats, require


@frozen
class CurvePoint:
    update: int
    phase: str
    rate: float
    loss: float
    accuracy: float


@frozen(eq=False)
class Weights:
    blocks: dict[str, Floats]  # by the names of `LayerGraph.blocks`
    fingerprint: dict[str, str]  # a hash of each thing that the weights depend on
    seed: int
    threads: int
    updates: int  # done
    planned: int
    curve: tuple[CurvePoint, ...]
    overrides: dict[str, float] = Factory(dict)
    moments: dict[str, Floats] = Factory(dict)  # the optimiser's memory; only a checkpoint has it
    started_from: str = ""  # a hash of the trained weights that this training began with, if any

    def __attrs_post_init__(self) -> None:
        for block in [*self.blocks.values(), *self.moments.values()]:
            require(block.dtype == np.float32 and np.isfinite(block).all(), "weights are not finite numbers")
        require(
            0 <= self.updates <= self.planned and self.threads >= 1, "the training record is inconsistent"
        )
