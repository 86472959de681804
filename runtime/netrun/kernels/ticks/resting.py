"""Which nodes need updating. In a large, noise-free pool, a node sleeps until something reaches it."""

from netrun.kernels.arrays import Index
from netrun.kernels.jit import subroutine
from netrun.kernels.lanes import WIDTH, store
from netrun.kernels.ticks.layout import Block, Net

_MOST_LISTED = 1024  # past this many awake nodes, keeping them in order costs more than waking the pool


@subroutine
def wake(net: Net, block: Block, row: Index) -> None:
    """Wake a node or a whole pool. The list stays in order, so sums never depend on the other lanes."""
    index = net.pool_of[row]
    pool, count = net.pools[index], block.awake_count[index]
    if row >= len(block.awake) or count >= _MOST_LISTED:
        for node in range(pool.start, pool.stop):
            block.awake[node], block.asleep[node] = node, False
        block.asleep[len(block.awake) + index] = False
        block.awake_count[index] = pool.stop - pool.start
        return
    place = pool.start + count
    while place > pool.start and block.awake[place - 1] > row:
        block.awake[place] = block.awake[place - 1]
        place -= 1
    block.awake[place], block.asleep[row] = row, False
    block.awake_count[index] += 1


@subroutine
def rest(net: Net, block: Block, everything: bool) -> None:
    """Put the awake nodes, or all of them, back to rest."""
    for index in range(len(net.pools)):
        pool, whole = net.pools[index], len(block.awake) + index
        if everything:
            wake(net, block, whole)
        for place in range(pool.start, pool.start + block.awake_count[index]):
            node = block.awake[place]
            store(block.activation, node * WIDTH, net.rest[node])
            block.asleep[node] = pool.sleeps
        block.asleep[whole] = pool.sleeps
        if pool.sleeps:
            block.awake_count[index] = 0
