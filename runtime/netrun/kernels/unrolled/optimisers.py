"""Applies the threads' gradients to the weights, a panel at a time."""

from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np

from netc.ir.arrays import NONE
from netrun.kernels.arrays import Array
from netrun.kernels.jit import inline, kernel
from netrun.kernels.lanes import (
    WIDTH,
    Lanes,
    absolute,
    fma,
    load,
    scalar_of,
    splat,
    sqrt,
    store,
    sum_of,
    where,
)

SQUARES_KEPT = 0.99  # AdamW's second decay rate, often called beta 2
_EPSILON = 1e-8


class Optimiser(IntEnum):
    SGD = 0
    MOMENTUM = 1
    ADAMW = 2


class Learner(NamedTuple):
    weights: Array
    transposed: Array  # the dense blocks again, for the way back
    gradients: Array  # [thread, weight]
    velocity: Array
    squares: Array
    plastic: Array  # 0 for a weight that a lesion has taken; empty if there is none


class Step(NamedTuple):
    optimiser: int
    rate: float
    momentum: float
    weight_decay: float
    number: int  # updates in this phase, this one included
    shrink: float  # of the gradient, to clip it
    threads: int  # whose gradients are still to be added up


@inline
def take_gradient(gradients: Array, threads: int, place: int) -> Lanes:
    """The threads' sum, leaving zeros for the next update."""
    total = splat(0.0)
    for thread in range(threads):
        total += load(gradients, thread * gradients.shape[1] + place)
        store(gradients, thread * gradients.shape[1] + place, 0.0)
    return total


@inline
def running(memory: Array, place: int, kept: float, news: Lanes) -> Lanes:
    """A decaying sum. It is cut off before it becomes subnormal, which some CPUs are very slow with."""
    total = fma(load(memory, place), kept, news)
    total = where(absolute(total) < 1e-30, 0.0, total)
    store(memory, place, total)
    return total


@inline
def transpose(learner: Learner, panel: Any) -> None:
    for first in range(0, panel.senders, WIDTH):
        into, source = panel.transposed + first // WIDTH * panel.transposed_panel, panel.start + first * WIDTH
        for lane in range(WIDTH):
            for sender in range(min(WIDTH, panel.senders - first)):
                weight = learner.weights[np.uint64(source + sender * WIDTH + lane)]
                learner.transposed[np.uint64(into + lane * WIDTH + sender)] = weight


@kernel
def pool_gradients(learner: Learner, panels: Array) -> float:
    """Add the threads' gradients up in the first, and give the sum of squares."""
    total = 0.0
    for panel in panels:
        squares = splat(0.0)
        for place in range(panel.start, panel.start + panel.senders * WIDTH, WIDTH):
            gradient = take_gradient(learner.gradients, len(learner.gradients), place)
            store(learner.gradients, place, gradient)
            squares = fma(gradient, gradient, squares)
        total += scalar_of(sum_of(squares))
    return total


@kernel
def apply(learner: Learner, panels: Array, step: Step) -> None:
    # Adam's two means start at zero, and these undo that.
    mean_scale = 1 / (1 - step.momentum ** float(step.number))
    square_scale = 1 / (1 - SQUARES_KEPT ** float(step.number))
    for panel in panels:
        kept = 1 - step.rate * step.weight_decay * panel.decays
        for place in range(panel.start, panel.start + panel.senders * WIDTH, WIDTH):
            change = take_gradient(learner.gradients, step.threads, place) * step.shrink
            if step.optimiser == Optimiser.MOMENTUM.value:
                change = running(learner.velocity, place, step.momentum, change)
            elif step.optimiser == Optimiser.ADAMW.value:
                mean = running(learner.velocity, place, step.momentum, change * (1 - step.momentum))
                square = running(learner.squares, place, SQUARES_KEPT, change * change * (1 - SQUARES_KEPT))
                change = mean * mean_scale / (sqrt(square * square_scale) + _EPSILON)
            old = load(learner.weights, place)
            new = fma(change, -step.rate, old * kept)
            if len(learner.plastic):
                new = where(load(learner.plastic, place) > 0.0, new, old)
            store(learner.weights, place, new)
        if panel.transposed != NONE:
            transpose(learner, panel)
