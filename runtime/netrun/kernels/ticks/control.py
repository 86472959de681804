"""Selection, and the route through the control chains.

Each run has its own place in the chains. The runs that are in one state are handled together, under a mask.
"""

from typing import Any

import numpy as np

from netc.ir.arrays import NONE
from netc.ir.projections import LINK_TIMINGS, Timing
from netc.ir.stages import Kind
from netrun.kernels.arrays import Array, Index
from netrun.kernels.jit import inline
from netrun.kernels.lanes import (
    WIDTH,
    Lanes,
    first_of,
    fma,
    lane_bits,
    load,
    maximum,
    minimum,
    splat,
    store,
    where,
)
from netrun.kernels.ticks.layout import NEVER, Block, Net, Outputs
from netrun.kernels.ticks.nodes import clipped
from netrun.kernels.ticks.resting import rouse, wake_contenders
from netrun.kernels.ticks.spreading import output_of

_MOST_MOVES = 2000  # in one step


@inline
def put(array: Array, row: Index, mask: Lanes, value: Lanes) -> None:
    store(array, row * WIDTH, where(mask, value, load(array, row * WIDTH)))


@inline
def set_activation(net: Net, block: Block, node: Index, mask: Lanes, value: Lanes) -> None:
    rouse(net, block, node)
    put(block.activation, node, mask, clipped(value, net.pools[net.pool_of[node]]))


@inline
def most_active(net: Net, block: Block, first_area: int, last_area: int, mask: Lanes) -> Lanes:
    """The winner in some areas, or NONE if no node is above its floor and criterion.

    Of several areas, that whose winner is furthest above wins. A tie goes to the first.
    """
    winner = splat(NONE)
    widest = splat(0.0)
    for number in range(first_area, last_area):
        area = net.areas[number]
        pool = net.pools[area.pool]
        bar = max(pool.floor, area.criterion)
        if pool.drift > bar:
            wake_contenders(net, block, block.history, area.pool, lane_bits(mask))
        leader = splat(NONE)
        best = splat(bar)
        for place in range(pool.start, pool.start + block.awake_count[area.pool]):
            node = block.awake[np.uint64(place)]
            activation = load(block.activation, node * WIDTH)
            leader = where(activation > best, node, leader)
            best = maximum(activation, best)
        winner = where((winner == NONE) | (best - bar > widest), leader, winner)
        widest = maximum(best - bar, widest)
    return winner


@inline
def inhibit(net: Net, block: Block, winner: Lanes, mask: Lanes, boost: float) -> None:
    """Set the winners to 0 or, if there is a boost, add that to them."""
    left = mask & (winner != NONE)
    while lane_bits(left):
        node = first_of(winner, left)
        after = load(block.activation, node * WIDTH) + boost if boost > -np.inf else splat(0.0)
        set_activation(net, block, node, left & (winner == node), after)
        left &= winner != node


@inline
def pulse(net: Net, block: Block, winner: Lanes, left: Lanes) -> None:
    """Fire the winners' `on selection` links."""
    while lane_bits(left):
        node = first_of(winner, left)
        first = node * LINK_TIMINGS + Timing.ON_SELECTION.value
        for number in range(net.first_link[first], net.first_link[first + 1]):
            link = net.links[number]
            gate = splat(1.0) if link.gate < 0 else output_of(net, block, np.int64(link.gate))
            rouse(net, block, link.other)
            raised = fma(gate, link.weight, load(block.activation, link.other * WIDTH))
            set_activation(net, block, np.int64(link.other), left & (winner == node), raised)
        left &= winner != node


@inline
def note(outputs: Outputs, mask: Lanes, step: int, state: int, chosen: float) -> None:
    """Keep a choice of the first lane, if its run is traced."""
    count = outputs.choice_count[0]
    if count < len(outputs.choices) and lane_bits(mask) & 1:
        outputs.choices[count, 0] = step
        outputs.choices[count, 1] = state
        outputs.choices[count, 2] = chosen
        outputs.choice_count[0] = count + 1


@inline
def say(block: Block, outputs: Outputs, base: int, state: Any, mask: Lanes, step: int) -> None:
    """Output the winners. A response starts with its first node or, if it is planned whole, at its end."""
    speaking = lane_bits(mask)
    for lane in range(WIDTH):
        if speaking >> lane & 1:
            run = np.uint64(base + lane)
            if block.winner[lane] == state.stop:
                outputs.latency[run] = step
                continue
            if outputs.latency[run] == NONE and state.exit == NONE and not state.noted:
                outputs.latency[run] = step
            if outputs.length[run] < len(outputs.said):
                outputs.said[np.uint64(outputs.length[run]), run] = block.winner[lane]
            outputs.length[run] += 1


@inline
def select(net: Net, block: Block, outputs: Outputs, base: int, state: Any, mask: Lanes, step: int) -> Lanes:
    """End a control node's period. The result is the runs that found a winner, or needed none."""
    if state.kind > Kind.SAY.value:
        return mask
    winner = most_active(net, block, state.first_area, state.last_area, mask)
    store(block.winner, 0, winner)
    found = mask & (winner != NONE)
    if state.kind == Kind.SAY.value or state.noted:
        say(block, outputs, base, state, found, step)
    pulse(net, block, winner, found)
    if state.lower == NONE or state.boost > -np.inf:
        inhibit(net, block, winner, found, state.boost)
    return found


@inline
def race(net: Net, block: Block, outputs: Outputs, base: int, step: int) -> None:
    """End the race beside the chains, in the runs where a node has passed its criterion."""
    winner = most_active(net, block, net.first_in_race, len(net.areas), load(block.undecided, 0) > 0.0)
    won = (load(block.undecided, 0) > 0.0) & (winner != NONE)
    store(block.winner, 0, winner)
    put(block.undecided, 0, won, splat(0.0))
    note(outputs, won, step, NONE, block.winner[0])
    deciding = lane_bits(won)
    for lane in range(WIDTH):
        if deciding >> lane & 1:
            outputs.decision[base + lane] = block.winner[lane]
            outputs.decided_at[base + lane] = step


@inline
def leave(block: Block, state: Any, mask: Lanes) -> None:
    put(block.activation, state.node, mask, splat(0.0))
    put(block.state, 0, mask, splat(state.next))


@inline
def at_control(
    net: Net, block: Block, outputs: Outputs, base: int, index: int, here: Lanes, step: int
) -> None:
    """Runs that have just arrived start their period, and the others end it."""
    state = net.states[index]
    active = here & (load(block.activation, state.node * WIDTH) > 0.0)
    set_activation(net, block, np.int64(state.node), here, splat(1.0))
    put(block.arrived, index, here, minimum(load(block.arrived, index * WIDTH), splat(step)))
    if state.kind == Kind.ZONE.value:
        active = here
    put(block.due, 0, here ^ active, splat(step + state.duration))
    if lane_bits(active) == 0:
        return
    done = select(net, block, outputs, base, state, active, step)
    note(outputs, done, step, index, block.winner[0] if state.kind <= Kind.SAY.value else NONE)
    put(block.due, 0, active ^ done, splat(step + max(1, state.duration)))
    if state.lower == NONE:
        leave(block, state, done)
        if state.stop != NONE:
            put(block.state, 0, done & (load(block.winner, 0) == state.stop), splat(state.exit))
    else:
        put(block.caller, state.lower_end, done, splat(index))
        put(block.state, 0, done, splat(state.lower))


@inline
def at_junction(net: Net, block: Block, state: Any, here: Lanes, step: int) -> None:
    """Go on through the most active valve, or wait if all are shut."""
    destination, best = load(block.state, 0), splat(0.0)
    for number in range(state.first_route, state.last_route):
        route = net.routes[number]
        opening = output_of(net, block, np.int64(route.valve))
        destination = where(opening > best, route.destination, destination)
        best = maximum(opening, best)
    put(block.state, 0, here, destination)
    put(block.due, 0, here & (best == 0.0), splat(step + 1))


@inline
def has_run_away(net: Net, block: Block, mask: Lanes) -> bool:
    """Whether some runs' activation has grown up to a ceiling that was not meant to be reached."""
    for index in range(len(net.pools)):
        pool = net.pools[index]
        if pool.runaway < np.inf:
            peak = splat(0.0)
            for node in range(pool.start, pool.stop):
                peak = maximum(load(block.activation, node * WIDTH), peak)
            if lane_bits(mask & (peak > pool.runaway)):
                return True
    return False


@inline
def at_end(net: Net, block: Block, outputs: Outputs, base: int, index: int, here: Lanes, step: int) -> None:
    """Return to the control node that came down into this chain; at the top, the word is finished."""
    callers = load(block.caller, index * WIDTH)
    caller = first_of(callers, here)
    mask = here & (callers == caller)
    if caller == NONE:
        put(block.due, 0, mask, splat(NEVER))
        outputs.runaway[0] |= has_run_away(net, block, mask)
        for lane in range(WIDTH):
            if lane_bits(mask) >> lane & 1:
                outputs.steps[base + lane], outputs.stalled[base + lane] = step, False
    else:
        state = net.states[caller]
        if state.first_area < state.last_area and state.boost == -np.inf:
            inhibit(
                net,
                block,
                most_active(net, block, state.first_area, state.last_area, mask),
                mask,
                state.boost,
            )
        leave(block, state, mask)


@inline
def advance(net: Net, block: Block, outputs: Outputs, base: int, step: int) -> None:
    """Move each run that is due, until it reaches a control node that takes time."""
    moves = splat(0.0)
    while True:
        due, states = load(block.due, 0) == step, load(block.state, 0)
        if lane_bits(due) == 0:
            return
        index = first_of(states, due)
        here, state = due & (states == index), net.states[index]
        if state.kind == Kind.JUNCTION.value:
            at_junction(net, block, state, here, step)
            note(outputs, here & (load(block.due, 0) == step), step, index, block.state[0])
        elif state.kind == Kind.END.value:
            at_end(net, block, outputs, base, index, here, step)
        else:
            at_control(net, block, outputs, base, index, here, step)
        # Valves can lead round a loop in which nothing takes time; such a run waits for the next step.
        moves = where(here, moves + 1.0, moves)
        put(block.due, 0, here & (load(block.due, 0) == step) & (moves > _MOST_MOVES), splat(step + 1))
