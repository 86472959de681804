"""What becomes of one node in one step: formulas (2) to (5) of `docs/equations.md`, for a block of runs at once."""

from typing import Any, NamedTuple

import numpy as np

from netrun.kernels.arrays import Index
from netrun.kernels.jit import inline
from netrun.kernels.lanes import WIDTH, Lanes, absolute, fma, load, maximum, minimum, splat, sqrt, where
from netrun.kernels.noise import LARGEST, normal_pair, random_bits, scramble
from netrun.kernels.ticks.layout import Block, Update
from netrun.kernels.units import activated, leaked


class Rule(NamedTuple):
    """A copy of a pool's settings. They would otherwise be read again after every store, which could have changed them."""

    rule: int
    activation: int
    decay: float
    threshold: float
    inhibition: float
    floor: float
    ceiling: float
    noisiness: float
    noise_growth: float


@inline
def rule_of(pool: Any) -> Rule:
    return Rule(
        pool.rule,
        pool.activation,
        pool.decay,
        pool.threshold,
        pool.inhibition,
        pool.floor,
        pool.ceiling,
        pool.noisiness,
        pool.noise_growth,
    )


@inline
def clipped(activation: Lanes, pool: Any) -> Lanes:
    return minimum(maximum(activation, pool.floor), pool.ceiling)


@inline
def changed(base: Lanes, change: Lanes, activation: Lanes, pool: Any) -> Lanes:
    """Formulas (2) and (3) when the change is the net input, and (4) and (5) when it is noise."""
    if pool.rule != Update.INTERACTIVE.value:
        return base + change
    return fma(change, where(change > 0.0, pool.ceiling - activation, activation - pool.floor), base)


@inline
def updated(a: Lanes, received: Lanes, rest: float, pool: Any) -> Lanes:
    # The pool's inhibition counts every node's output, so each takes its own share back.
    net_input = where(a > pool.threshold, fma(a, pool.inhibition, received), received)
    if pool.rule == Update.LEAKY.value:
        a = leaked(a, activated(net_input, pool.activation), pool.decay)
    else:
        a = changed(fma(a, np.float32(1) - pool.decay, pool.decay * rest), net_input, a, pool)
    a = clipped(a, pool)
    # Decay would end in subnormal numbers, which some CPUs are very slow with.
    return where(absolute(a) < 1e-30, 0.0, a) if pool.noisiness == 0 else a


@inline
def keys_at(block: Block, step: int) -> tuple[Lanes, Lanes, np.uint64]:
    return load(block.keys, 0), load(block.keys, WIDTH), scramble(np.uint64(0), step)


@inline
def draws(keys: tuple[Lanes, Lanes, np.uint64], node: Index) -> tuple[Lanes, Lanes]:
    """Normal numbers for the nodes 2k and 2k + 1, of which this is one."""
    low, high, of_step = keys
    return normal_pair(*random_bits(low, high, scramble(of_step, np.int64(node) & ~1)))  # type: ignore[arg-type]


@inline
def disturbed(a: Lanes, z: Lanes, pool: Any) -> Lanes:
    sd = splat(pool.noisiness)
    # Two independent normal numbers add up to one, with the sum of their variances.
    if pool.noise_growth > 0:
        grown = maximum(a, 0.0) * pool.noise_growth
        sd = sqrt(fma(grown, grown, sd * sd))
    a = changed(a, z * sd, a, pool)
    overshoots = (
        pool.rule != Update.INTERACTIVE.value
        or pool.noisiness + pool.noise_growth * pool.ceiling > 1 / LARGEST
    )
    return clipped(a, pool) if overshoots else a
