"""Timed inputs. Each lane has its own item, so they are applied a lane at a time."""

from typing import Any

import numpy as np

from netc.ir.arrays import NONE
from netc.ir.ports import Manner
from netrun.kernels.jit import inline, subroutine
from netrun.kernels.ticks.layout import Block, Items, Net
from netrun.kernels.ticks.resting import rouse


@inline
def age_of(event: Any, block: Block, lane: int, step: int) -> Any:
    """The steps since an event began: below 0 before that, while its cue is still to come, and out of its turn."""
    if event.turns and block.run[lane] % np.int64(event.turns) != event.turn:
        return -1
    anchor = 0 if event.cue == NONE else np.int64(block.arrived[event.cue, lane])
    return step - anchor - event.onset


@subroutine
def drive(net: Net, items: Items, block: Block, lanes: int, step: int) -> None:
    """What was on at the step before adds to this step's net input, as a sender's activation does."""
    for lane in range(lanes):
        for number in range(items.first_event[block.item[lane]], items.first_event[block.item[lane] + 1]):
            event = items.events[np.uint64(number)]
            if (
                event.manner == Manner.DRIVE.value
                and 0 <= age_of(event, block, lane, step - 1) < event.duration
            ):
                rouse(net, block, event.node)
                block.net_input[event.node, lane] += event.level


@subroutine
def impose(net: Net, items: Items, block: Block, lanes: int, step: int, just_cued: bool) -> None:
    """Set, clamp and release nodes; with `just_cued`, only for the cues of this very step."""
    for lane in range(lanes):
        numbers = range(items.first_event[block.item[lane]], items.first_event[block.item[lane] + 1])
        if not just_cued:  # releases come first, or one would undo another input to its node
            for number in numbers:
                event = items.events[np.uint64(number)]
                if event.manner == Manner.CLAMP.value and age_of(event, block, lane, step) == event.duration:
                    block.activation[event.node, lane] = net.rest[event.node]
        for number in numbers:
            event = items.events[np.uint64(number)]
            if just_cued and (event.cue == NONE or block.arrived[event.cue, lane] != step):
                continue
            age = age_of(event, block, lane, step)
            is_clamp = event.manner == Manner.CLAMP.value
            if (is_clamp and 0 <= age < event.duration) or (event.manner == Manner.SET.value and age == 0):
                rouse(net, block, event.node)
                pool = net.pools[net.pool_of[event.node]]
                block.activation[event.node, lane] = min(max(event.level, pool.floor), pool.ceiling)
