"""Which nodes need updating. In a large pool, a node sleeps until something reaches it.

A noisy node can sleep too, if noise cannot lift it to its threshold: it then sends nothing, whatever it draws. Its noise
is a pure function of the step, so on waking it goes through the steps that it missed, and comes to the very same value.
The history is passed as an argument, since numba then compiles none of this for a network that has no history.
"""

import numpy as np

from netrun.kernels.arrays import Array, Index
from netrun.kernels.jit import inline, subroutine
from netrun.kernels.lanes import WIDTH, lane_bits, load, maximum, splat, store
from netrun.kernels.ticks.layout import Block, Net
from netrun.kernels.ticks.nodes import disturbed, draws, keys_at, updated

_MOST_LISTED = 1024  # past this many awake nodes, keeping them in order costs more than waking the pool


@inline
def catch_up(net: Net, block: Block, history: Array | None, node: Index) -> None:
    """All that has reached a sleeping node is its pool's inhibition."""
    if history is None:
        return
    index = net.pool_of[node]
    pool = net.pools[index]
    if pool.drift > 0 and block.clock[1] > 0:
        a = splat(0.0)
        for past in range(block.clock[1]):
            shared = load(history, (past * len(net.pools) + index) * WIDTH)
            even, odd = draws(keys_at(block, block.clock[0] + 1 + past), node)
            a = disturbed(updated(a, shared, net.rest[node], pool), odd if node & 1 else even, pool)
        store(block.activation, node * WIDTH, a)


@subroutine
def wake(net: Net, block: Block, row: Index) -> None:
    """Wake a node or a whole pool. The list stays in order, so sums never depend on the other lanes."""
    index = net.pool_of[row]
    pool, count = net.pools[index], block.awake_count[index]
    is_whole = row >= len(block.awake) or count >= _MOST_LISTED
    for node in range(
        pool.start if is_whole else np.int64(row), pool.stop if is_whole else np.int64(row) + 1
    ):
        if block.asleep[node]:
            catch_up(net, block, block.history, node)
            block.asleep[node] = False
    if is_whole:
        for node in range(pool.start, pool.stop):
            block.awake[node] = node
        block.asleep[len(block.awake) + index] = False
        block.awake_count[index] = pool.stop - pool.start
        return
    place = pool.start + count
    while place > pool.start and block.awake[place - 1] > row:
        block.awake[place] = block.awake[place - 1]
        place -= 1
    block.awake[place] = row
    block.awake_count[index] += 1


@inline
def rouse(net: Net, block: Block, row: Index) -> None:
    if block.asleep[row]:
        wake(net, block, np.int64(row))


@subroutine
def wake_contenders(net: Net, block: Block, history: Array | None, index: Index, lanes: int) -> None:
    """Wake a whole pool if, in one of some lanes, noise may have lifted a sleeper above all that are awake."""
    if history is None:
        return
    pool, best = net.pools[index], splat(0.0)
    for place in range(pool.start, pool.start + block.awake_count[index]):
        best = maximum(load(block.activation, block.awake[place] * WIDTH), best)
    if lane_bits(best < pool.drift) & lanes:
        rouse(net, block, len(block.awake) + index)


@inline
def keep_step(net: Net, block: Block, history: Array | None) -> None:
    """Add a step's input to the history. When that is full, no noisy node can go on sleeping."""
    if history is None:
        return
    past = block.clock[1]
    for index in range(len(net.pools)):
        if net.pools[index].drift > 0:
            whole = len(block.awake) + index
            if past < len(history):
                store(history, (past * len(net.pools) + index) * WIDTH, load(block.net_input, whole * WIDTH))
            else:
                rouse(net, block, whole)
    block.clock[1] = past + 1


@subroutine
def rest(net: Net, block: Block, first_step: int) -> None:
    """Put the awake nodes back to rest. In a new block, that is all of them."""
    block.clock[0] = first_step
    block.clock[1] = 0
    for index in range(len(net.pools)):
        pool, whole = net.pools[index], len(block.awake) + index
        for place in range(pool.start, pool.start + block.awake_count[index]):
            node = block.awake[place]
            store(block.activation, node * WIDTH, net.rest[node])
            block.asleep[node] = pool.sleeps
        block.asleep[whole] = pool.sleeps
        if pool.sleeps:
            block.awake_count[index] = 0
