"""One run of one item, done again so that any of its groups can be watched."""

from collections.abc import Collection

import numpy as np

from netc.base import limits
from netc.base.errors import require_range
from netc.ir.arrays import Floats
from netc.ir.groups import Radial, Role
from netc.ir.names import with_role
from netc.ir.network import Network
from netc.ir.stages import Kind
from netrun.engine.simulator import Simulator
from netrun.engine.ticking import Playback
from netrun.engine.trials import Runs
from netrun.engine.unrolling import needed_groups
from netrun.tasks.job import Job

_FAINT = 0.05  # a node that stays below this took no part
_LEADERS = 3


def watchable_layers(network: Network) -> list[int]:
    """The layers that run when a word is read. Word nodes are too many to keep."""
    layers = sorted(needed_groups(network)) if network.layout.layers else []
    return [index for index in layers if not isinstance(network.groups[index].rule, Radial)]


def unit_names(network: Network, group: int, size: int) -> list[str]:
    port = network.groups[group].port
    if port >= 0:
        return [unit.strip("<>") for unit in network.layer_ports[port].units]
    return list(network.groups[group].labels) or [str(number) for number in range(1, size + 1)]


class Replay:
    """`layers` are those whose activations are kept. The pools can be asked for any nodes afterwards."""

    def __init__(
        self, job: Job, simulator: Simulator, place: int, run: int, layers: Collection[int] = ()
    ) -> None:
        require_range("the run number", run, 1, limits.RUNS)
        trial = job.trials(simulator)[place]
        (self.item,) = job.task.with_intentions([job.items[place]], simulator)
        self.pools = simulator.playback(trial, run) if simulator.network.ticks.states else None
        self.outcome = (
            self.pools.outcome if self.pools else simulator.run([trial], Runs(1, run)).outcomes[0][0]
        )
        probed = simulator.read([trial.target], layers, run).activations if layers else {}
        self.layers: dict[int, Floats] = {index: steps for index, (steps,) in probed.items()}


def leading_nodes(playback: Playback, most: int) -> list[int]:
    """The nodes that took part: all of a small network, and of a large one those that rose furthest."""
    network = playback.network
    count = len(network.names)
    if count <= most:
        return list(range(count))
    parts = np.array_split(np.arange(count), 1 + count * len(playback.steps) * 2 // limits.TRACE_CELLS)
    peaks = np.concatenate([playback.activations(part).max(axis=0) for part in parts])
    took_part = peaks > np.maximum(_FAINT, playback.net.pools["threshold"][network.group_of])
    took_part &= ~with_role(network, Role.CONSTANT, Role.CONTEXT)
    states = network.ticks.states
    for index, state in enumerate(states):
        if state.kind == Kind.JUNCTION:  # its valves took part if a control node beside it did
            beside = [
                other.node for other in states[max(0, index - 1) : index + 2] if other.kind < Kind.JUNCTION
            ]
            took_part[[route.valve for route in state.routes]] = took_part[beside].any()
    said = list(playback.said)
    took_part[said] = True
    nodes = np.flatnonzero(took_part)
    # Pools differ in scale, so each one's leaders come before any other's followers.
    for group in np.unique(network.group_of[nodes]):
        own = nodes[network.group_of[nodes] == group]
        peaks[own[np.argsort(-peaks[own], kind="stable")[:_LEADERS]]] = np.finfo(peaks.dtype).max
    peaks[said] = np.inf
    return sorted(nodes[np.argsort(-peaks[nodes], kind="stable")[:most]].tolist())
