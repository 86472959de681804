"""The arrays that the localist kernel works on. A block of runs lies side by side, one in each lane."""

from typing import NamedTuple

import numpy as np

from netc.base import limits
from netc.ir.circuit import DYNAMICS
from netrun.kernels.arrays import Array, aligned, record
from netrun.kernels.lanes import WIDTH

# `noisiness` holds the pool's SD of noise. A pool `sleeps` if its resting nodes can be left alone.
# Above `runaway`, a node is about to be clipped by a ceiling that stands for no limit.
POOL = record(
    [
        *(("start", "i4"), ("stop", "i4"), ("rule", "u4"), ("sleeps", "u4"), ("runaway", "f4")),
        *((name, "f4") for name in DYNAMICS),
    ]
)
LINK = record([("other", "u4"), ("gate", "i4"), ("weight", "f4")])
STATE = record(
    [
        *(
            (name, "i4")
            for name in ("kind", "node", "area", "lower", "lower_end", "next", "duration", "first", "last")
        ),
        *((name, "f4") for name in ("criterion", "boost")),  # minus infinity, if the source gives none
    ]
)
ROUTE = record([("valve", "u4"), ("destination", "i4")])
START = record([("node", "u4"), ("step", "i4"), ("activation", "f4")])

NEVER = 2**24  # the step at which a finished run is next due


class Net(NamedTuple):
    """A network with its parameters filled in."""

    pools: Array  # POOL
    pool_of: Array  # [row]; the rows are the nodes, and then one for each whole pool
    rest: Array  # [node]
    links: Array  # LINK, grouped by node and then by reach
    first_link: Array  # [node * 3 + reach]
    states: Array  # STATE
    routes: Array  # ROUTE
    noisy_pairs: Array  # even nodes that are noisy, or whose next node is
    begin: int  # steps before the chains start
    limit: int


class Items(NamedTuple):
    """What to produce. Runs are numbered through the items: `runs` of the first, then of the second..."""

    keys: Array  # [item], for noise
    starts: Array  # START, grouped by item
    first_start: Array  # [item]
    last_start_step: int
    first_run: int
    runs: int


class Block(NamedTuple):
    """One thread's working memory."""

    activation: Array  # [node, lane]
    net_input: Array  # [row, lane]
    keys: Array  # [2, lane]
    asleep: Array  # [row]
    awake: Array  # from each pool's start: its awake nodes, in order
    awake_count: Array  # [pool]
    item: Array  # [lane]
    state: Array  # [lane]: each run's place in the chains
    due: Array  # [lane]: the step at which it moves next
    caller: Array  # [end state, lane]: the state that went down into the chain
    winner: Array  # [lane]


class Outputs(NamedTuple):
    said: Array  # [run, position]: nodes
    length: Array  # [run]
    steps: Array  # [run]
    stalled: Array  # [run]
    signature: Array  # [run]: a hash of the item, the output and whether it stalled
    traced: Array  # nodes to record, of the first run
    trace: Array  # [step, traced]
    said_at: Array  # [position]: the step at which the first run said it
    runaway: Array  # [1]: whether any run's activation grew without bound


def new_block(net: Net) -> Block:
    rows, pools = len(net.pool_of), len(net.pools)
    return Block(
        activation=aligned((rows - pools, WIDTH)),
        net_input=aligned((rows, WIDTH)),
        keys=aligned((2, WIDTH), np.uint32),
        asleep=np.zeros(rows, np.uint8),
        awake=np.zeros(rows - pools, np.uint32),
        awake_count=np.zeros(pools, np.int64),
        item=np.zeros(WIDTH, np.int64),
        state=aligned(WIDTH),
        due=aligned(WIDTH),
        caller=aligned((len(net.states), WIDTH)),
        winner=aligned(WIDTH),
    )


def new_outputs(runs: int, traced: Array | None = None, steps: int = 0) -> Outputs:
    nodes = np.zeros(0, np.uint32) if traced is None else traced.astype(np.uint32)
    return Outputs(
        np.empty((runs, limits.WORD_LENGTH), np.int32),
        np.empty(runs, np.int32),
        np.empty(runs, np.int32),
        np.empty(runs, np.bool_),
        np.empty(runs, np.uint64),
        nodes,
        np.zeros((steps + 1, len(nodes)), np.float32),
        np.zeros(limits.WORD_LENGTH, np.int32),
        np.zeros(1, np.bool_),
    )
