"""The localist kernel. The order of events within a step is written here, and nowhere else."""

import numpy as np

from netc.ir.arrays import NONE
from netrun.kernels.control import advance
from netrun.kernels.jit import inline, kernel
from netrun.kernels.lanes import WIDTH
from netrun.kernels.layout import FINISHED, Block, Items, Net, Outputs
from netrun.kernels.noise import scramble
from netrun.kernels.resting import rest, set_activation
from netrun.kernels.spreading import draw_noise, send, update


@inline
def enter(net: Net, items: Items, block: Block, outputs: Outputs, lane: int, run: int, number: int) -> None:
    """Put the `number`-th run of the job into a lane; `run` is its row in the outputs."""
    walker = block.walkers[lane]
    walker.state, walker.depth, walker.due = NONE, 0, net.begin
    walker.item, walker.run = number // items.runs, run
    key = scramble(items.keys[walker.item], items.first_run + number % items.runs)
    block.keys[0, lane], block.keys[1, lane] = np.uint32(key), np.uint32(key >> np.uint64(32))
    outputs.length[run], outputs.steps[run], outputs.stalled[run] = 0, net.limit, True
    outputs.signature[run] = scramble(np.uint64(0), walker.item)


@inline
def switch_on(net: Net, items: Items, block: Block, lane: int, step: int) -> None:
    item = block.walkers[lane].item
    for number in range(items.first_start[item], items.first_start[item + 1]):
        start = items.starts[number]
        if start.step == step:
            set_activation(net, block, start.node, lane, start.activation)


@inline
def record(block: Block, outputs: Outputs, step: int) -> None:
    if step < len(outputs.trace):
        for column in range(len(outputs.traced)):
            outputs.trace[step, column] = block.activation[outputs.traced[column], 0]


@kernel
def simulate(net: Net, items: Items, block: Block, outputs: Outputs, first: int, count: int) -> None:
    """Do `count` runs of the job, from its `first`, a block at a time."""
    for base in range(0, count, WIDTH):
        rest(net, block, base == 0)
        running = lanes = min(WIDTH, count - base)
        for lane in range(lanes):
            enter(net, items, block, outputs, lane, base + lane, first + base + lane)
        soonest = net.begin
        for step in range(net.limit + 1):
            if step > 0:
                send(net, block)
                draw_noise(net, block, step)
                update(net, block)
            if step <= items.last_start_step:
                for lane in range(lanes):
                    switch_on(net, items, block, lane, step)
            record(block, outputs, step)
            if step < soonest:
                continue
            soonest = net.limit
            for lane in range(lanes):
                walker = block.walkers[lane]
                if walker.due == step:
                    advance(net, block, outputs, lane, step)
                    if walker.due == FINISHED:
                        outputs.steps[walker.run], outputs.stalled[walker.run] = step, False
                        outputs.signature[walker.run] += np.uint64(1)
                        running -= 1
                if walker.due != FINISHED:
                    soonest = min(soonest, walker.due)
            if running == 0:
                break
