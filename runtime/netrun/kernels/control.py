"""Selection, and the route through the control chains. Each run, in its lane, has its own place."""

from typing import Any

import numpy as np

from netc.base.limits import CHAIN_DEPTH, WORD_LENGTH
from netc.ir.arrays import NONE
from netc.ir.circuit import Kind, Reach
from netrun.kernels.jit import inline
from netrun.kernels.layout import FINISHED, Block, Net, Outputs
from netrun.kernels.noise import scramble
from netrun.kernels.resting import set_activation
from netrun.kernels.spreading import REACHES


@inline
def lane_output(net: Net, block: Block, node: int, lane: int) -> Any:
    activation = block.activation[node, lane]
    return activation if activation > net.pools[net.pool_of[node]].threshold else np.float32(0)


@inline
def most_active(net: Net, block: Block, area: int, lane: int) -> int:
    """The winner in a pool: the first, if there is a tie, and NONE if all are at the floor."""
    pool = net.pools[area]
    winner, best = NONE, pool.floor
    for place in range(pool.start, pool.start + block.awake_count[area]):
        node = block.awake[np.uint64(place)]
        activation = block.activation[node, lane]
        winner = node if activation > best else winner
        best = max(activation, best)
    return winner


@inline
def inhibit(net: Net, block: Block, winner: int, lane: int) -> None:
    if winner != NONE:
        set_activation(net, block, winner, lane, 0.0)


@inline
def select(net: Net, block: Block, outputs: Outputs, lane: int) -> bool:
    """End the period of the active control node. False if the run has to wait another period."""
    walker = block.walkers[lane]
    state = net.states[walker.state]
    if state.kind > Kind.SAY.value:
        return True
    winner = most_active(net, block, state.area, lane)
    if winner == NONE or outputs.length[walker.run] == WORD_LENGTH:
        return False
    if state.kind == Kind.SAY.value:
        outputs.said[walker.run, outputs.length[walker.run]] = winner
        outputs.length[walker.run] += 1
        outputs.signature[walker.run] = scramble(outputs.signature[walker.run], winner)
    first = winner * REACHES + Reach.ON_SELECTION.value
    for number in range(net.first_link[first], net.first_link[first + 1]):
        link = net.links[number]
        pulse = link.weight if link.gate < 0 else link.weight * lane_output(net, block, link.gate, lane)
        set_activation(net, block, link.other, lane, block.activation[link.other, lane] + pulse)
    if state.lower == NONE:
        inhibit(net, block, winner, lane)
    return True


@inline
def leave(net: Net, block: Block, lane: int) -> None:
    """Go down from the active control node into its lower chain, or else onward."""
    walker = block.walkers[lane]
    state = net.states[walker.state]
    if state.lower != NONE and walker.depth < CHAIN_DEPTH:
        block.callers[lane, walker.depth] = walker.state
        walker.depth += 1
        walker.state = state.lower
    else:
        block.activation[state.node, lane] = 0
        walker.state = state.next


@inline
def open_route(net: Net, block: Block, lane: int) -> int:
    """Where the most active valve of a junction leads; NONE if all are shut."""
    state = net.states[block.walkers[lane].state]
    destination, best = NONE, np.float32(0)
    for number in range(state.first, state.last):
        route = net.routes[number]
        opening = lane_output(net, block, route.valve, lane)
        destination = route.destination if opening > best else destination
        best = max(opening, best)
    return destination


@inline
def advance(net: Net, block: Block, outputs: Outputs, lane: int, step: int) -> None:
    """Select if a period has ended, then move on to the next control node that takes time."""
    walker = block.walkers[lane]
    if walker.state == NONE:
        walker.state = 0
    elif net.states[walker.state].kind <= Kind.PAUSE.value:
        if not select(net, block, outputs, lane):
            walker.due = step + max(1, net.states[walker.state].duration)
            return
        leave(net, block, lane)
    walker.due = step + 1  # a run that finds no way on tries again at the next step
    for _ in range(2 * len(net.states)):
        state = net.states[walker.state]
        if state.kind == Kind.JUNCTION.value:
            destination = open_route(net, block, lane)
            if destination == NONE:
                return
            walker.state = destination
        elif state.kind == Kind.END.value:
            if walker.depth == 0:
                walker.due = FINISHED
                return
            walker.depth -= 1
            caller = net.states[block.callers[lane, walker.depth]]
            if caller.area != NONE:
                inhibit(net, block, most_active(net, block, caller.area, lane), lane)
            block.activation[caller.node, lane] = 0
            walker.state = caller.next
        else:
            set_activation(net, block, state.node, lane, 1.0)
            if state.kind != Kind.ZONE.value:
                walker.due = step + state.duration
                return
            leave(net, block, lane)
