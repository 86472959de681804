"""One run of one item, done again so that any of its groups can be watched."""

from collections.abc import Collection

from netc.base import limits
from netc.base.errors import require_range
from netc.ir.arrays import Floats
from netc.ir.groups import Radial
from netc.ir.network import Network
from netrun.engine.simulator import Simulator
from netrun.engine.trials import Runs
from netrun.engine.unrolling import needed_groups
from netrun.tasks.job import Job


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
