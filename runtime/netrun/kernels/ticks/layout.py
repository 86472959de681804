"""The arrays that the tick kernel works on. A block of runs lies side by side, one in each lane."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from netc.ir.groups import DYNAMICS
from netrun.kernels.arrays import Array, aligned, record
from netrun.kernels.lanes import WIDTH


class Update(IntEnum):
    """A group's rule, as this kernel knows it."""

    INTERACTIVE = 0
    LINEAR = 1
    LEAKY = 2
    NONE = 3


# `noisiness` holds the pool's SD of noise. A pool `sleeps` if its resting nodes can be left alone.
# Noise lifts its sleeping nodes by at most its `drift`.
# Above `runaway`, a node is about to be clipped by a ceiling that stands for no limit.
# A leaky pool's `decay` is its rate.
POOL = record(
    [
        *(
            ("start", "i4"),
            ("stop", "i4"),
            ("rule", "u4"),
            ("activation", "u4"),
            ("sleeps", "u4"),
            ("runaway", "f4"),
            ("drift", "f4"),
        ),
        *((name, "f4") for name in DYNAMICS),
    ]
)
LINK = record([("other", "u4"), ("gate", "i4"), ("weight", "f4")])
STATE = record(
    [
        *((name, "i4") for name in ("kind", "node", "lower", "lower_end", "next", "duration")),
        *((name, "i4") for name in ("first_area", "last_area", "first_route", "last_route", "stop", "exit")),
        ("noted", "u4"),  # whether its winner is a syllable, which is listed among what is said
        ("boost", "f4"),  # minus infinity, if the source gives none
    ]
)
AREA = record([("pool", "u4"), ("criterion", "f4")])  # the same
ROUTE = record([("valve", "u4"), ("destination", "i4")])
EVENT = record(
    [
        ("node", "u4"),
        *((name, "i4") for name in ("manner", "cue", "onset", "duration")),
        ("level", "f4"),
        *((name, "u4") for name in ("word", "turn", "turns")),
    ]
)

_MOST_HISTORY = 200_000  # steps times pools
_MOST_CHOICES = 20_000
NEVER = 2**24  # the step at which a finished run is next due


class Net(NamedTuple):
    """A network with its parameters filled in."""

    pools: Array  # POOL
    pool_of: Array  # [row]; the rows are the nodes, and then one for each whole pool
    rest: Array  # [node]
    links: Array  # LINK, grouped by node and then by timing
    first_link: Array  # [node * 3 + timing]
    states: Array  # STATE
    areas: Array  # AREA
    first_in_race: int  # the areas from here on make a decision beside the chains
    routes: Array  # ROUTE
    begin: int  # steps before the chains start
    limit: int
    longest: int  # output


class Items(NamedTuple):
    """What to produce. Runs are numbered through the items: `runs` of the first, then of the second..."""

    keys: Array  # [item], for noise
    events: Array  # EVENT, grouped by item
    first_event: Array  # [item]
    first_step: int  # below 0 if a prime comes before the start
    imposed_until: int  # the last step at which a node is set, clamped or released
    driven_until: int
    has_cues: bool
    first_run: int
    runs: int


class Block(NamedTuple):
    """One thread's working memory."""

    activation: Array  # [node, lane]
    net_input: Array  # [row, lane]
    keys: Array  # [2, lane]
    asleep: Array  # [row]
    reached: Array  # rows
    awake: Array  # from each pool's start: its awake nodes, in order
    awake_count: Array  # [pool]
    history: Array | None  # [step, pool, lane]: what each pool that drifts has received as a whole
    clock: Array  # the first step, and how many have been taken since
    item: Array  # [lane]
    run: Array  # [lane]: among its item's, from 0
    state: Array  # [lane]: each run's place in the chains
    due: Array  # [lane]: the step at which it moves next
    caller: Array  # [end state, lane]: the state that went down into the chain
    arrived: Array  # [state, lane]: the step at which the run first came there
    winner: Array  # [lane]
    undecided: Array  # [lane]: 1 while its race goes on


class Outputs(NamedTuple):
    said: Array  # [position, run]: nodes. Few positions are used, and this keeps those together.
    length: Array  # [run]
    steps: Array  # [run]
    latency: Array  # [run]: the step of its first output, or NONE
    stalled: Array  # [run]
    decision: Array  # [run]: the node that won the race beside the chains, or NONE
    decided_at: Array  # [run]
    signature: Array  # [run]: a hash of the item and of all the above but its steps
    traced: Array  # nodes to record, of the first run
    trace: Array  # [step, traced]
    choices: Array  # [choice, 3]: of the first run; its step, its state or NONE for a race, and its node or next state
    choice_count: Array  # [1]
    runaway: Array  # [1]: whether any run's activation grew without bound


def new_block(net: Net) -> Block:
    rows, pools = len(net.pool_of), len(net.pools)
    kept_steps = min(net.limit, _MOST_HISTORY // pools)
    return Block(
        activation=aligned((rows - pools, WIDTH)),
        net_input=aligned((rows, WIDTH)),
        keys=aligned((2, WIDTH), np.uint32),
        asleep=np.zeros(rows, np.uint8),
        reached=np.empty(rows, np.uint32),
        awake=np.arange(rows - pools, dtype=np.uint32),
        awake_count=(net.pools["stop"] - net.pools["start"]).astype(np.int64),
        history=aligned((kept_steps, pools, WIDTH)) if net.pools["drift"].any() else None,
        clock=np.zeros(2, np.int64),
        item=np.zeros(WIDTH, np.int64),
        run=np.zeros(WIDTH, np.int64),
        state=aligned(WIDTH),
        due=aligned(WIDTH),
        caller=aligned((len(net.states), WIDTH)),
        arrived=aligned((len(net.states), WIDTH)),
        winner=aligned(WIDTH),
        undecided=aligned(WIDTH),
    )


def new_outputs(net: Net, runs: int, traced: Array | None = None, steps: int = 0) -> Outputs:
    nodes = np.zeros(0, np.uint32) if traced is None else traced.astype(np.uint32)
    return Outputs(
        np.empty((net.longest, runs), np.int32),
        np.empty(runs, np.int32),
        np.empty(runs, np.int32),
        np.empty(runs, np.int32),
        np.empty(runs, np.bool_),
        np.empty(runs, np.int32),
        np.empty(runs, np.int32),
        np.empty(runs, np.uint64),
        nodes,
        np.zeros((steps + 1, len(nodes)), np.float32),
        np.zeros((0 if traced is None else _MOST_CHOICES, 3), np.int32),
        np.zeros(1, np.int64),
        np.zeros(1, np.bool_),
    )
