"""Runs the tick kernel on all threads and counts its distinct outputs, in memory that does not grow with the runs."""

import threading
from collections.abc import Sequence

import numpy as np
from attrs import Factory, define

from netc.base.errors import NetcError
from netc.base.notices import Progress, no_progress
from netc.ir.arrays import NONE
from netc.ir.ports import Manner
from netrun.engine.trials import Runs
from netrun.kernels.arrays import Array
from netrun.kernels.lanes import WIDTH
from netrun.kernels.ticks.layout import NEVER, Items, Net, Outputs, new_block, new_outputs
from netrun.kernels.ticks.simulation import simulate
from netrun.threads import in_order

_NODE_RUNS_A_CALL = 2**20  # a few hundredths of a second, so that Ctrl-C is felt
_MOST_RUNS_A_CALL = 8192


class RunawayError(NetcError):
    """Activation grew until it was clipped, which would make the winners meaningless."""


@define
class Count:
    """An outcome in the kernel's terms."""

    item: int
    said: tuple[int, ...]  # nodes, with each selected syllable before its sounds
    stalled: bool
    latency: int
    runs: int
    steps: int  # in all
    first_run: int
    decision: int  # the node that won a race beside the chains, or NONE
    decided_at: int
    numbers: list[Array] = Factory(list)  # of the runs, if they are kept apart


def laid_out(keys: Sequence[int], table: Array, owners: Array, first_step: int, runs: Runs) -> Items:
    """`keys` start each item's noise. `owners` has the item of each event in the table, in order."""
    is_cued = table["cue"] != NONE
    is_driven = table["manner"] == Manner.DRIVE.value
    ends = np.where(
        is_cued, NEVER, table["onset"] + table["duration"] * (table["manner"] != Manner.SET.value)
    )
    return Items(
        keys=np.array(keys, np.uint64),
        events=table,
        first_event=np.searchsorted(owners, np.arange(len(keys) + 1)),
        first_step=first_step,
        imposed_until=int(ends[~is_driven].max(initial=-NEVER)),
        driven_until=int(ends[is_driven].max(initial=-NEVER)),
        has_cues=bool(is_cued.any()),
        first_run=runs.first,
        runs=runs.number,
    )


def count_outputs(
    net: Net, items: Items, threads: int = 1, progress: Progress = no_progress, *, apart: bool = False
) -> list[Count]:
    """Every item's distinct outputs or, with `apart`, those of each length with their runs' numbers."""
    total = len(items.keys) * items.runs
    sizes = net.pools["stop"] - net.pools["start"]
    cost = int(np.where(net.pools["sleeps"], sizes // 16, sizes).sum()) * max(1, net.limit // 1000)
    size = min(_MOST_RUNS_A_CALL, _NODE_RUNS_A_CALL // cost, total // threads) // WIDTH * WIDTH + WIDTH
    memory = threading.local()

    def work(first: int) -> dict[int, Count]:
        if not hasattr(memory, "block"):
            memory.block = new_block(net)
            memory.outputs = new_outputs(net, size)
        count = min(size, total - first)
        simulate(net, items, memory.block, memory.outputs, first, count)
        if memory.outputs.runaway[0]:
            raise RunawayError(
                "activation grows without bound until it is clipped, so the responses would mean nothing; "
                "lower the weights, or raise the decay"
            )
        keys = memory.outputs.signature[:count]
        if apart:
            keys = keys + memory.outputs.steps[:count].astype(np.uint64)
        return _distinct(memory.outputs, keys, items, first, apart and items.runs > 1)

    found: dict[int, Count] = {}
    firsts = range(0, total, size)
    for first, part in zip(firsts, in_order(work, firsts, threads), strict=True):
        for key, new in part.items():
            if (known := found.setdefault(key, new)) is not new:
                known.runs += new.runs
                known.steps += new.steps
                known.numbers += new.numbers
        progress(min(first + size, total), total, "")
    return list(found.values())


def _distinct(outputs: Outputs, keys: Array, items: Items, first: int, apart: bool) -> dict[int, Count]:
    order = keys.argsort()  # several times as fast as np.unique, whose sort has to be stable
    ordered = keys[order]
    bounds = np.flatnonzero(np.concatenate([[True], ordered[1:] != ordered[:-1], [True]]))
    rows = np.minimum.reduceat(order, bounds[:-1])
    steps = np.add.reduceat(outputs.steps[order], bounds[:-1], dtype=np.int64)
    columns = (
        keys[rows],
        rows,
        outputs.stalled[rows],
        outputs.latency[rows],
        bounds[1:] - bounds[:-1],
        steps,
    )
    listed = (column.tolist() for column in (*columns, outputs.decision[rows], outputs.decided_at[rows]))
    found = {}
    for key, row, stalled, latency, runs, taken, *decided in zip(*listed, strict=True):
        item, run = divmod(first + row, items.runs)
        said = tuple(outputs.said[: outputs.length[row], row].tolist())
        found[key] = Count(item, said, stalled, latency, runs, taken, items.first_run + run, *decided)
    if apart:
        numbers = np.split(items.first_run + (first + order) % items.runs, bounds[1:-1])
        for count, own in zip(found.values(), numbers, strict=True):
            count.numbers.append(own)
    return found


def trace_run(net: Net, items: Items, nodes: Array, steps: int) -> Outputs:
    """The first run of the first item, with the nodes' activations just before each step's selection."""
    outputs = new_outputs(net, 1, nodes, steps)
    simulate(net, items, new_block(net), outputs, 0, 1)
    return outputs
