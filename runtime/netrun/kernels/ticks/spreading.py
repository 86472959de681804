"""Spreading activation: formulas (1) to (5) of `docs/equations.md`, for a block of runs at once."""

from typing import Any

import numpy as np

from netc.ir.projections import LINK_TIMINGS
from netrun.kernels.arrays import Index
from netrun.kernels.jit import inline
from netrun.kernels.lanes import (
    WIDTH,
    Lanes,
    absolute,
    fma,
    lane_bits,
    load,
    maximum,
    minimum,
    splat,
    sqrt,
    store,
    where,
)
from netrun.kernels.noise import LARGEST, normal_pair, random_bits, scramble
from netrun.kernels.ticks.layout import Block, Net, Update
from netrun.kernels.ticks.resting import wake
from netrun.kernels.units import activated, leaked


@inline
def output(activation: Lanes, pool: Any) -> Lanes:
    return where(activation > pool.threshold, activation, 0.0)


@inline
def output_of(net: Net, block: Block, node: Index) -> Lanes:
    return output(load(block.activation, node * WIDTH), net.pools[net.pool_of[node]])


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
def send(net: Net, block: Block) -> None:
    """The sum in formula (1). A node that is silent in every lane costs one comparison."""
    for index in range(len(net.pools)):
        pool, total = net.pools[index], splat(0.0)
        for place in range(pool.start, pool.start + block.awake_count[index]):
            node = block.awake[np.uint64(place)]
            activation = load(block.activation, node * WIDTH)
            if not lane_bits(activation > pool.threshold):
                continue
            out = output(activation, pool)
            total += out
            first = np.uint64(node * LINK_TIMINGS)
            for number in range(net.first_link[first], net.first_link[first + np.uint64(1)]):
                link = net.links[np.uint64(number)]
                sent = out if link.gate < 0 else out * output_of(net, block, np.uint32(link.gate))
                if block.asleep[link.other] and lane_bits(sent > 0.0):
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
        if pool.inhibition > 0:
            row = (len(block.awake) + index) * WIDTH
            store(block.net_input, row, fma(total, -pool.inhibition, load(block.net_input, row)))


@inline
def update(net: Net, block: Block) -> None:
    """Formulas (2) and (3) for every awake node. This also clears the net inputs."""
    for index in range(len(net.pools)):
        pool, whole = net.pools[index], (len(block.awake) + index) * WIDTH
        if pool.rule == Update.NONE.value:
            continue
        shared, kept = load(block.net_input, whole), np.float32(1) - pool.decay
        store(block.net_input, whole, 0.0)
        for place in range(pool.start, pool.start + block.awake_count[index]):
            node = block.awake[np.uint64(place)]
            row, restored = node * WIDTH, pool.decay * net.rest[node]
            a, received = load(block.activation, row), load(block.net_input, row) + shared
            # The pool's inhibition counts every node's output, so each takes its own share back.
            net_input = where(a > pool.threshold, fma(a, pool.inhibition, received), received)
            if pool.rule == Update.LEAKY.value:
                a = leaked(a, activated(net_input, pool.activation), pool.decay)
            else:
                a = changed(fma(a, kept, restored), net_input, a, pool)
            a = clipped(a, pool)
            # Decay would end in subnormal numbers, which some CPUs are very slow with.
            if pool.noisiness == 0:
                a = where(absolute(a) < 1e-30, 0.0, a)
            store(block.activation, row, a)
            store(block.net_input, row, 0.0)


@inline
def disturb(net: Net, block: Block, node: int, z: Lanes) -> None:
    pool, a = net.pools[net.pool_of[node]], load(block.activation, node * WIDTH)
    if pool.noisiness > 0 or pool.noise_growth > 0:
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
        store(block.activation, node * WIDTH, clipped(a, pool) if overshoots else a)


@inline
def add_noise(net: Net, block: Block, step: int) -> None:
    """Formulas (4) and (5). Nodes 2k and 2k + 1 share a draw."""
    low = load(block.keys, 0)
    high = load(block.keys, WIDTH)
    step_key = scramble(np.uint64(0), step)
    for node in net.noisy_pairs:
        even, odd = normal_pair(*random_bits(low, high, scramble(step_key, node)))
        disturb(net, block, node, even)
        if node + 1 < len(block.awake):
            disturb(net, block, node + 1, odd)
