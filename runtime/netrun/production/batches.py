"""Runs a job on all threads and counts its distinct outputs, in memory that does not grow with the runs."""

import threading
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from attrs import define

from netc.base.errors import NetcError
from netc.base.notices import Progress, no_progress
from netrun.kernels.arrays import Array
from netrun.kernels.lanes import WIDTH
from netrun.kernels.localist.layout import START, Items, Net, Outputs, new_block, new_outputs
from netrun.kernels.localist.simulation import simulate
from netrun.threads import in_order

_NODE_RUNS_A_CALL = 2**20  # a few hundredths of a second, so that Ctrl-C is felt
_MOST_RUNS_A_CALL = 8192


class RunawayError(NetcError):
    """Activation grew until it was clipped, which would make the winners meaningless."""


class Trial(NamedTuple):
    """One item for the kernel."""

    key: int  # of its noise
    starts: Sequence[tuple[int, int, float]]  # node, step and activation


@define
class Outcome:
    """A distinct output of one trial."""

    trial: int
    said: tuple[int, ...]  # nodes
    stalled: bool
    count: int
    steps: int  # in all
    first_run: int  # counting from 1


def _items(trials: Sequence[Trial], first_run: int, runs: int) -> Items:
    starts = np.array([start for trial in trials for start in trial.starts], START)
    first = np.cumsum([0, *(len(trial.starts) for trial in trials)])
    keys = np.array([trial.key for trial in trials], np.uint64)
    return Items(keys, starts, first, int(starts["step"].max(initial=0)), first_run, runs)


def count_outputs(
    net: Net,
    trials: Sequence[Trial],
    runs: int,
    threads: int,
    first_run: int = 1,
    progress: Progress = no_progress,
) -> list[Outcome]:
    """Every trial's distinct outputs, in order of trial and then of first appearance."""
    items, total = _items(trials, first_run, runs), len(trials) * runs
    sizes = net.pools["stop"] - net.pools["start"]
    cost = int(np.where(net.pools["sleeps"], sizes // 16, sizes).sum()) * max(1, net.limit // 1000)
    size = min(_MOST_RUNS_A_CALL, _NODE_RUNS_A_CALL // cost, total // threads) // WIDTH * WIDTH + WIDTH
    memory = threading.local()

    def work(first: int) -> dict[int, Outcome]:
        if not hasattr(memory, "block"):
            memory.block, memory.outputs = new_block(net), new_outputs(size)
        count = min(size, total - first)
        simulate(net, items, memory.block, memory.outputs, first, count)
        if memory.outputs.runaway[0]:
            raise RunawayError(
                "activation grows without bound until it is clipped, so the responses would mean nothing; "
                "lower the weights, or raise the decay"
            )
        return _distinct(memory.outputs, items, first, count)

    found: dict[int, Outcome] = {}
    firsts = range(0, total, size)
    for first, part in zip(firsts, in_order(work, firsts, threads), strict=True):
        for signature, outcome in part.items():
            if (known := found.setdefault(signature, outcome)) is not outcome:
                known.count += outcome.count
                known.steps += outcome.steps
        progress(min(first + size, total), total, "")
    return sorted(found.values(), key=lambda outcome: (outcome.trial, outcome.first_run))


def _distinct(outputs: Outputs, items: Items, first: int, count: int) -> dict[int, Outcome]:
    signatures, rows, kinds = np.unique(outputs.signature[:count], return_index=True, return_inverse=True)
    counts, steps = np.bincount(kinds), np.bincount(kinds, outputs.steps[:count]).astype(np.int64)
    found = {}
    for signature, row, times, taken in zip(
        *(c.tolist() for c in (signatures, rows, counts, steps)), strict=True
    ):
        trial, run = divmod(first + row, items.runs)
        said = tuple(outputs.said[row, : outputs.length[row]].tolist())
        found[signature] = Outcome(
            trial, said, bool(outputs.stalled[row]), times, taken, items.first_run + run
        )
    return found


def trace_run(net: Net, trial: Trial, run: int, nodes: Array, steps: int) -> Outputs:
    """One run, with the nodes' activations just before each step's selection."""
    outputs = new_outputs(1, nodes, steps)
    simulate(net, _items([trial], run, 1), new_block(net), outputs, 0, 1)
    return outputs
