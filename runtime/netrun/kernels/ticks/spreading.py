"""Spreading activation through all nodes: formulas (1) to (5) of `docs/equations.md`, for a block of runs at once."""

from typing import Any

import numpy as np

from netc.ir.projections import LINK_TIMINGS
from netrun.kernels.arrays import Index
from netrun.kernels.jit import inline
from netrun.kernels.lanes import (
    WIDTH,
    Lanes,
    fma,
    lane_bits,
    load,
    splat,
    store,
    where,
)
from netrun.kernels.ticks.layout import Block, Net, Update
from netrun.kernels.ticks.nodes import Rule, disturbed, draws, keys_at, rule_of, updated
from netrun.kernels.ticks.resting import keep_step, rouse

_REACHED = 2  # in place of True, for a sleeper that is about to be woken


@inline
def output(activation: Lanes, pool: Any) -> Lanes:
    return where(activation > pool.threshold, activation, 0.0)


@inline
def output_of(net: Net, block: Block, node: Index) -> Lanes:
    return output(load(block.activation, node * WIDTH), net.pools[net.pool_of[node]])


@inline
def send(net: Net, block: Block) -> None:
    """The sum in formula (1). A node that is silent in every lane costs one comparison."""
    reached = 0  # sleepers, which are woken afterwards, since a call within the loops would slow them by half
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
                if block.asleep[link.other] == 1 and lane_bits(sent > 0.0):
                    block.asleep[link.other] = _REACHED
                    block.reached[reached] = link.other
                    reached += 1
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
    for place in range(reached):
        rouse(net, block, block.reached[place])


@inline
def update(net: Net, block: Block) -> None:
    """Formulas (2) and (3) for every awake node. This also clears the net inputs."""
    keep_step(net, block, block.history)
    for index in range(len(net.pools)):
        pool, whole = net.pools[index], (len(block.awake) + index) * WIDTH
        if pool.rule == Update.NONE.value:
            continue
        rule, shared = rule_of(pool), load(block.net_input, whole)
        store(block.net_input, whole, 0.0)
        for place in range(pool.start, pool.start + block.awake_count[index]):
            node = block.awake[np.uint64(place)]
            row = node * WIDTH
            received = load(block.net_input, row) + shared
            store(block.activation, row, updated(load(block.activation, row), received, net.rest[node], rule))
            store(block.net_input, row, 0.0)


@inline
def disturb(block: Block, node: Index, z: Lanes, rule: Rule) -> None:
    store(block.activation, node * WIDTH, disturbed(load(block.activation, node * WIDTH), z, rule))


@inline
def add_noise(net: Net, block: Block, step: int) -> None:
    """Formulas (4) and (5). Nodes 2k and 2k + 1 share a draw."""
    keys = keys_at(block, step)
    drawn = -1  # the pair whose draw is at hand
    even = odd = splat(0.0)
    for index in range(len(net.pools)):
        pool = net.pools[index]
        if pool.noisiness == 0 and pool.noise_growth == 0:
            continue
        rule = rule_of(pool)
        for place in range(pool.start, pool.start + block.awake_count[index]):
            node = block.awake[np.uint64(place)]
            if node >> 1 != drawn:
                drawn = node >> 1
                even, odd = draws(keys, node)
            disturb(block, node, odd if node & 1 else even, rule)
