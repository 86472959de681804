"""`netrun.trace`: the activations of one run, step by step."""

from collections.abc import Mapping, Sequence

import numpy as np
from attrs import frozen

import netc
from netc.base import limits
from netc.base.errors import NetcError, require_range
from netc.base.files import PathLike
from netc.base.results import Table
from netc.ir.circuit import Circuit
from netc.ir.network import Network
from netc.ir.picture import HIDDEN
from netrun.kernels.arrays import Array
from netrun.kernels.localist.layout import Net
from netrun.lesions import Lesion, read_lesions
from netrun.production.batches import Outcome, Trial, count_outputs, trace_run
from netrun.production.items import NO_COMPETITOR, Request
from netrun.production.job import Job, with_noise
from netrun.provenance import chosen_seed, provenance

TRACE = "trace"


@frozen(eq=False)
class Replay:
    """One run, which can be done again to record any of its nodes."""

    circuit: Circuit
    net: Net
    trial: Trial
    run: int  # within its version
    outcome: Outcome

    @classmethod
    def of(
        cls, job: Job, values: Mapping[str, float], seed: int, run: int, lesions: Sequence[Lesion]
    ) -> "Replay":
        """A run of a job that has one item."""
        engine, _ = next(job.engines(lesions, seed))
        circuit, net, trial, own = engine.single(job.items[0], values, seed, run)
        return cls(circuit, net, trial, own, count_outputs(net, [trial], 1, 1, own)[0])

    def activations(self, nodes: Sequence[int] | Array) -> Array:
        """As [step, node], just before each step's selection."""
        if len(nodes) * self.outcome.steps > limits.TRACE_CELLS:
            raise NetcError(
                f"a trace holds at most {limits.TRACE_CELLS:,} values; choose some nodes or pools"
            )
        return trace_run(self.net, self.trial, self.run, np.array(nodes), self.outcome.steps).trace

    def times(self) -> list[int]:
        """The step at which each node of the output was said."""
        steps = trace_run(self.net, self.trial, self.run, np.zeros(0), 0).said_at
        return [int(step) for step in steps[: len(self.outcome.said)]]

    def leading(self, most: int) -> list[int]:
        """The nodes that took part: all of a small network, and of a large one those that rose furthest."""
        circuit, count = self.circuit, len(self.circuit.names)
        if count <= most:
            return list(range(count))
        parts = np.array_split(
            np.arange(count), 1 + count * (self.outcome.steps + 1) * 2 // limits.TRACE_CELLS
        )
        peaks = np.concatenate([self.activations(part).max(axis=0) for part in parts])
        levels = np.array([pool.name.partition(".")[0] for pool in circuit.pools])[circuit.pool_of]
        took_part = (peaks > np.maximum(0.05, self.net.pools["threshold"][circuit.pool_of])) & ~np.isin(
            levels, HIDDEN
        )
        visited = {circuit.names[node] for node in np.flatnonzero(took_part & (levels == "controls"))}
        for pool in (pool for pool in circuit.pools if pool.name.startswith("valves.")):
            took_part[pool.start : pool.stop] = (
                pool.name.removeprefix("valves.").removeprefix("after_") in visited
            )
        took_part[list(self.outcome.said)], peaks[list(self.outcome.said)] = True, np.inf
        nodes = np.flatnonzero(took_part)
        return sorted(nodes[np.argsort(-peaks[nodes], kind="stable")[:most]].tolist())


def trace(
    network: Network | PathLike | None,
    target: str = "",
    *,
    nodes: Sequence[str] = (),
    competitor: str | None = None,
    run: int = 1,
    seed: int | None = None,
    noise: float | None = None,
    parameters: Mapping[str, float] | None = None,
    lesions: Sequence[str | Lesion] = (),
    pairs: bool = False,
) -> Table:
    """The activations in one run, a row for each step and node. By default, of every node."""
    require_range("the run number", run, 1, limits.RUNS)
    overrides, damage = with_noise(parameters, noise), read_lesions(lesions)
    job = Job(netc.load(network), [Request(target)], competitor, settings=overrides, pairs=pairs)
    values, item = job.values(overrides), job.items[0]
    seed = chosen_seed(seed, matters=bool(values["noise"] or damage))
    replay = Replay.of(job, values, seed, run, damage)
    circuit = replay.circuit
    chosen = list(dict.fromkeys(n for name in nodes for n in circuit.find(name))) or list(
        range(len(circuit.names))
    )
    rows = (
        {"step": step, "node": circuit.labels[node], "activation": activation}
        for step, column in enumerate(replay.activations(chosen).tolist())
        for node, activation in zip(chosen, column, strict=True)
    )
    about = {
        "target": target or item.name,
        "competitor": item.competitor or NO_COMPETITOR,
        "run": run,
        "seed": seed,
    }
    lesioned = " ".join(map(str, damage))
    return Table.of(
        rows, provenance(job.network, overrides, **about, pairs=pairs, lesions=lesioned), kind=TRACE
    )
