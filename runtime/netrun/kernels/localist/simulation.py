"""The localist kernel. The order of events within a step is written here, and nowhere else."""

import numpy as np

from netc.base.limits import WORD_LENGTH
from netc.ir.arrays import NONE
from netrun.kernels.jit import inline, kernel
from netrun.kernels.lanes import WIDTH, lane_bits, load, store
from netrun.kernels.localist.control import advance
from netrun.kernels.localist.layout import NEVER, Block, Items, Net, Outputs
from netrun.kernels.localist.resting import rest, wake
from netrun.kernels.localist.spreading import add_noise, send, update
from netrun.kernels.noise import scramble


@inline
def enter(net: Net, items: Items, block: Block, outputs: Outputs, base: int, first: int, lanes: int) -> None:
    """Put the job's runs from `first` into the lanes. Their rows in the outputs start at `base`."""
    store(block.state, 0, 0.0)
    store(block.due, 0, NEVER)
    for state in range(len(net.states)):
        store(block.caller, state * WIDTH, NONE)
    item, run = divmod(first, items.runs)
    for lane in range(lanes):
        key = scramble(items.keys[item], items.first_run + run)
        block.keys[0, lane], block.keys[1, lane] = np.uint32(key), np.uint32(key >> np.uint64(32))
        block.item[lane], block.due[lane] = item, net.begin
        outputs.length[base + lane], outputs.steps[base + lane], outputs.stalled[base + lane] = (
            0,
            net.limit,
            True,
        )
        item, run = (item, run + 1) if run + 1 < items.runs else (item + 1, 0)


@inline
def switch_on(net: Net, items: Items, block: Block, lanes: int, step: int) -> None:
    for lane in range(lanes):
        for number in range(items.first_start[block.item[lane]], items.first_start[block.item[lane] + 1]):
            start = items.starts[np.uint64(number)]
            if start.step == step:
                if block.asleep[start.node]:
                    wake(net, block, np.int64(start.node))
                pool = net.pools[net.pool_of[start.node]]
                block.activation[start.node, lane] = min(max(start.activation, pool.floor), pool.ceiling)


@inline
def record(block: Block, outputs: Outputs, step: int) -> None:
    if step < len(outputs.trace):
        for column in range(len(outputs.traced)):
            outputs.trace[step, column] = block.activation[outputs.traced[column], 0]


@inline
def sign(outputs: Outputs, run: int, item: int) -> None:
    """Hash a finished run's output. One that is too long to keep counts as stalled."""
    outputs.stalled[run] |= outputs.length[run] > WORD_LENGTH
    outputs.length[run] = min(outputs.length[run], WORD_LENGTH)
    signature = np.uint64(2 * item + outputs.stalled[run])
    for position in range(outputs.length[run]):
        signature += scramble(np.uint64(position << 32), outputs.said[run, position])
    outputs.signature[run] = signature


@kernel
def simulate(net: Net, items: Items, block: Block, outputs: Outputs, first: int, count: int) -> None:
    """Do `count` runs of the job, from its `first`, a block at a time."""
    for base in range(0, count, WIDTH):
        lanes = min(WIDTH, count - base)
        rest(net, block, base == 0)
        enter(net, items, block, outputs, base, first + base, lanes)
        for step in range(net.limit + 1):
            if step > 0:
                send(net, block)
                update(net, block)
                add_noise(net, block, step)
            if step <= items.last_start_step:
                switch_on(net, items, block, lanes, step)
            record(block, outputs, step)
            advance(net, block, outputs, base, step)
            if lane_bits(load(block.due, 0) < NEVER) == 0:
                break
        for lane in range(lanes):
            sign(outputs, base + lane, block.item[lane])
