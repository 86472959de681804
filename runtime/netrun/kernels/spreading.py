"""Spreading activation: formulas (1) to (5) of `docs/equations.md`, for a block of runs at once."""

from typing import Any

import numpy as np

from netc.ir.circuit import Reach, Rule
from netrun.kernels.jit import inline
from netrun.kernels.lanes import (
    WIDTH,
    Lanes,
    absolute,
    any_lane,
    fma,
    load,
    maximum,
    minimum,
    splat,
    store,
    where,
)
from netrun.kernels.layout import Block, Net
from netrun.kernels.noise import quantile, random_bits, signed_depth
from netrun.kernels.resting import wake

REACHES = len(Reach)


@inline
def output(activation: Lanes, pool: Any) -> Lanes:
    return where(activation > pool.threshold, activation, 0.0)


@inline
def output_of(net: Net, block: Block, node: int | np.uint32) -> Lanes:
    return output(load(block.activation, node * WIDTH), net.pools[net.pool_of[node]])


@inline
def scaled(change: Lanes, activation: Lanes, pool: Any) -> Lanes:
    """What a change is multiplied by: the distance to the limit that it moves towards."""
    return where(change > 0.0, pool.ceiling - activation, activation - pool.floor)


@inline
def clipped(activation: Lanes, pool: Any) -> Lanes:
    return minimum(maximum(activation, pool.floor), pool.ceiling)


@inline
def changed(base: Lanes, change: Lanes, activation: Lanes, pool: Any) -> Lanes:
    """Formulas (2) and (3) when the change is the net input, and (4) and (5) when it is noise."""
    if pool.rule == Rule.LINEAR.value:
        return clipped(base + change, pool)
    return clipped(fma(change, scaled(change, activation, pool), base), pool)


@inline
def send(net: Net, block: Block) -> None:
    """The sum in formula (1). A node that is silent in every lane costs one comparison."""
    for index in range(len(net.pools)):
        pool, total = net.pools[index], splat(0.0)
        for place in range(pool.start, pool.start + block.awake_count[index]):
            node = block.awake[np.uint64(place)]
            activation = load(block.activation, node * WIDTH)
            if not any_lane(activation > pool.threshold):
                continue
            out = output(activation, pool)
            total += out
            first = np.uint64(node * REACHES)
            for number in range(net.first_link[first], net.first_link[first + np.uint64(1)]):
                link = net.links[np.uint64(number)]
                sent = out if link.gate < 0 else out * output_of(net, block, np.uint32(link.gate))
                if block.asleep[link.other] and any_lane(sent > 0.0):
                    wake(net, block, link.other)
                row = link.other * WIDTH
                store(block.net_input, row, fma(sent, link.weight, load(block.net_input, row)))
            # Links that reach only active nodes are listed under the receiver, which is active here.
            for number in range(net.first_link[first + np.uint64(1)], net.first_link[first + np.uint64(2)]):
                link = net.links[np.uint64(number)]
                sent = where(out > 0.0, output_of(net, block, link.other), 0.0)
                if link.gate >= 0:
                    sent *= output_of(net, block, np.uint32(link.gate))
                store(
                    block.net_input, node * WIDTH, fma(sent, link.weight, load(block.net_input, node * WIDTH))
                )
        store(block.pool_output, index * WIDTH, total)


@inline
def draw_noise(net: Net, block: Block, step: int) -> None:
    """A standard normal number for each noisy node. Short loops let the CPU overlap several nodes."""
    low, high = load(block.keys, 0), load(block.keys, WIDTH)
    for node in net.noisy:
        store(block.noise, node * WIDTH, signed_depth(random_bits(low, high, step, node)))
    for node in net.noisy:
        store(block.noise, node * WIDTH, quantile(load(block.noise, node * WIDTH)))


@inline
def update(net: Net, block: Block) -> None:
    """Give every awake node its new activation, and clear its net input."""
    for index in range(len(net.pools)):
        pool, whole = net.pools[index], (len(block.awake) + index) * WIDTH
        if pool.rule == Rule.CLAMPED.value:
            continue
        shared, total = load(block.net_input, whole), load(block.pool_output, index * WIDTH)
        store(block.net_input, whole, 0.0)
        for place in range(pool.start, pool.start + block.awake_count[index]):
            node = block.awake[np.uint64(place)]
            activation = load(block.activation, node * WIDTH)
            received = load(block.net_input, node * WIDTH) + shared
            net_input = fma(output(activation, pool) - total, pool.inhibition, received)
            activation = changed(
                fma(pool.rest - activation, pool.decay, activation), net_input, activation, pool
            )
            if pool.noisiness > 0:
                noise = load(block.noise, node * WIDTH) * pool.noisiness
                activation = changed(activation, noise, activation, pool)
            # A decaying value would end among the subnormal numbers, which some CPUs take 100 times as long over.
            store(block.activation, node * WIDTH, where(absolute(activation) < 1e-30, 0.0, activation))
            store(block.net_input, node * WIDTH, 0.0)
