"""The tick kernel. The order of events within a step is written here, and nowhere else."""

import numpy as np

from netc.ir.arrays import NONE
from netrun.kernels.jit import inline, kernel
from netrun.kernels.lanes import WIDTH, lane_bits, load, store
from netrun.kernels.noise import scramble
from netrun.kernels.ticks.control import advance, race
from netrun.kernels.ticks.inputs import drive, impose
from netrun.kernels.ticks.layout import NEVER, Block, Items, Net, Outputs
from netrun.kernels.ticks.resting import rest, rouse
from netrun.kernels.ticks.spreading import add_noise, send, update


@inline
def enter(net: Net, items: Items, block: Block, outputs: Outputs, base: int, first: int, lanes: int) -> None:
    """Put the job's runs from `first` into the lanes. Their rows in the outputs start at `base`."""
    store(block.state, 0, 0.0)
    store(block.due, 0, NEVER)
    store(block.undecided, 0, 0.0)
    for state in range(len(net.states)):
        store(block.caller, state * WIDTH, NONE)
        store(block.arrived, state * WIDTH, NEVER)
    item, run = divmod(first, items.runs)
    for lane in range(lanes):
        key = scramble(items.keys[item], items.first_run + run)
        block.keys[0, lane], block.keys[1, lane] = np.uint32(key), np.uint32(key >> np.uint64(32))
        block.item[lane] = item
        block.run[lane] = items.first_run + run - 1
        block.due[lane] = net.begin
        block.undecided[lane] = net.first_in_race < len(net.areas)
        outputs.decision[base + lane] = NONE
        outputs.decided_at[base + lane] = NONE
        outputs.length[base + lane] = 0
        outputs.latency[base + lane] = NONE
        outputs.steps[base + lane] = net.limit
        outputs.stalled[base + lane] = True
        item, run = (item, run + 1) if run + 1 < items.runs else (item + 1, 0)


@inline
def record(block: Block, outputs: Outputs, row: int) -> None:
    if row < len(outputs.trace):
        for column in range(len(outputs.traced)):
            outputs.trace[row, column] = block.activation[outputs.traced[column], 0]


@inline
def sign(outputs: Outputs, run: int, item: int) -> None:
    """Hash a finished run's output. One that is too long to keep counts as stalled."""
    outputs.stalled[run] |= outputs.length[run] > len(outputs.said)
    outputs.length[run] = min(outputs.length[run], len(outputs.said))
    signature = scramble(np.uint64(2 * item + outputs.stalled[run]), 0)
    signature = scramble(signature, outputs.latency[run])
    if outputs.decision[run] != NONE:
        signature = scramble(scramble(signature, outputs.decision[run]), outputs.decided_at[run])
    for position in range(outputs.length[run]):
        signature = scramble(signature, outputs.said[position, run])
    outputs.signature[run] = signature


@kernel
def simulate(net: Net, items: Items, block: Block, outputs: Outputs, first: int, count: int) -> None:
    """Do `count` runs of the job, from its `first`, a block at a time."""
    for base in range(0, count, WIDTH):
        lanes = min(WIDTH, count - base)
        rest(net, block, items.first_step)
        for node in outputs.traced:
            rouse(net, block, node)
        enter(net, items, block, outputs, base, first + base, lanes)
        for step in range(items.first_step, net.limit + 1):
            if step > items.first_step:
                if step <= items.driven_until:
                    drive(net, items, block, lanes, step)
                send(net, block)
                update(net, block)
                add_noise(net, block, step)
            if step <= items.imposed_until:
                impose(net, items, block, lanes, step, False)
            record(block, outputs, step - items.first_step)
            if step >= 0 and lane_bits(load(block.undecided, 0) > 0.0):
                race(net, block, outputs, base, step)
            advance(net, block, outputs, base, step)
            if items.has_cues:
                impose(net, items, block, lanes, step, True)
            if lane_bits((load(block.due, 0) < NEVER) | (load(block.undecided, 0) > 0.0)) == 0:
                break
        for lane in range(lanes):
            sign(outputs, base + lane, block.item[lane])
