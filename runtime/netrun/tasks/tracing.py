"""`netrun.trace` and `netrun.activations`: what the units do in a run, step by step."""

from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np

import netc
from netc.base.errors import NetcError, unknown
from netc.base.files import PathLike
from netc.base.results import MadeRows, Row, Table
from netc.ir.groups import Radial
from netc.ir.names import find_nodes, word_pools
from netc.ir.network import Network
from netrun.engine.conditions import Conditions, with_noise
from netrun.engine.lesions import Lesion
from netrun.engine.simulator import Simulator
from netrun.kernels.arrays import Array
from netrun.tasks.items import NO_COMPETITOR, Wanted, overridden, targets_from, words_from
from netrun.tasks.job import Job
from netrun.tasks.replay import Replay, unit_names, watchable_layers
from netrun.tasks.timing import soa_of

TRACE, ACTIVATIONS = "trace", "activations"  # kinds of result


def trace(
    network: Network | PathLike | None,
    target: str = "",
    *,
    nodes: Sequence[str] = (),
    competitor: str | None = None,
    prime: str | None = None,
    soa: int | None = None,
    run: int = 1,
    seed: int | None = None,
    noise: float | None = None,
    parameters: Mapping[str, float] | None = None,
    lesions: Sequence[str | Lesion] = (),
    weights: PathLike | None = None,
    pairs: bool = False,
) -> Table:
    """The activations in one run, a row for each step and node. `nodes` names nodes, pools or layers; by default, all.

    A layer's steps are its own, from 1.
    """
    parameters = with_noise(parameters, noise)
    conditions = Conditions(parameters=parameters, lesions=lesions, seed=seed, weights=weights, pairs=pairs)
    job = Job(
        netc.load(network), overridden(targets_from(target), competitor=competitor, prime=prime, soa=soa)
    )
    simulator = job.simulator(conditions)
    layers, others = layers_among(job.network, nodes, job.has_phrases)
    replay = Replay(job, simulator, 0, run, layers)
    blocks = []
    for index, steps in replay.layers.items():
        group = job.network.groups[index].name
        labels = [f"{group}.{unit}" for unit in unit_names(job.network, index, steps.shape[1])]
        blocks.append(_Block(steps, range(1, len(steps) + 1), labels))
    if replay.pools and (others or not nodes):
        pools = replay.pools.network
        chosen = list(dict.fromkeys(node for name in others for node in find_nodes(pools, name)))
        chosen = chosen or list(range(len(pools.names)))
        values = replay.pools.activations(chosen)
        shown = np.flatnonzero(values.any(axis=0) | ~_are_unnamed_words(pools, chosen, others))
        labels = [pools.labels[chosen[column]] for column in shown]
        blocks.append(_Block(values[:, shown], replay.pools.steps, labels))
    item = replay.item
    about: Row = {"target": target or item.name, "competitor": item.competitor or NO_COMPETITOR, "run": run}
    if item.prime:
        about |= {"prime": prime, "soa": soa_of(item, simulator.values)}
    return Table(
        ("step", "node", "activation"), _long_rows(blocks), simulator.provenance(**about), kind=TRACE
    )


def _are_unnamed_words(network: Network, nodes: list[int], names: Sequence[str]) -> Array:
    """Whether each is in a pool with a node for every word, nearly all of which stay at 0, and was not asked for alone."""
    pools = word_pools(network)
    found = [find_nodes(network, name) for name in names] if pools else []
    return np.isin(network.group_of[nodes], pools) & ~np.isin(
        nodes, [own[0] for own in found if len(own) == 1]
    )


def _refuse_word_nodes(network: Network, name: str) -> None:
    if any(group.name == name and isinstance(group.rule, Radial) for group in network.groups):
        raise NetcError(
            f"the word nodes of '{name}' are too many to keep; ask for a layer or pool that reads them"
        )


def layers_among(network: Network, names: Sequence[str], is_phrase: bool) -> tuple[list[int], list[str]]:
    """The layers that some names mean (all, for no names), and the names that mean nodes."""
    layers = {network.groups[index].name: index for index in watchable_layers(network)}
    others = [name for name in names if name not in layers]
    for name in others:
        _refuse_word_nodes(network, name)
        if not network.names:
            raise NetcError(unknown("layer", name, layers))
        if not is_phrase:  # whose nodes are known only when it has been laid out
            find_nodes(network, name)
    return [layers[name] for name in names or layers if name in layers], others


class _Block(NamedTuple):
    activations: Array  # [step, node]
    steps: range
    labels: Sequence[str]


def _long_rows(blocks: Sequence[_Block]) -> MadeRows:
    starts = [0, *accumulate(block.activations.size for block in blocks)]

    def row_at(place: int) -> Row:
        index = bisect_right(starts, place) - 1
        activations, steps, labels = blocks[index]
        step, node = divmod(place - starts[index], len(labels))
        return {"step": steps[step], "node": labels[node], "activation": activations.item(step, node)}

    return MadeRows(starts[-1], row_at)


def activations(
    network: Network | PathLike | None,
    words: Wanted,
    layer: str,
    *,
    weights: PathLike | None = None,
    noise: float | None = None,
    parameters: Mapping[str, float] | None = None,
    lesions: Sequence[str | Lesion] = (),
    seed: int | None = None,
    threads: int | None = None,
) -> Table:
    """A layer's or pool's activations while words are read: a row for each word and step, and a column for each unit."""
    parameters = with_noise(parameters, noise)
    conditions = Conditions(
        parameters=parameters, lesions=lesions, seed=seed, weights=weights, threads=threads
    )
    job = Job(netc.load(network), words_from(words), strict=False)
    network = job.network
    pools = [index for index, group in enumerate(network.groups) if group.labels]
    groups = {network.groups[index].name: index for index in (*watchable_layers(network), *pools)}
    if layer not in groups:
        _refuse_word_nodes(network, layer)
        raise NetcError(unknown("layer", layer, groups))
    simulator = job.simulator(conditions)
    index = groups[layer]
    units = unit_names(network, index, network.layout.sizes(simulator.values)[index])
    rows = []
    for place, steps, values, names in _watched(job, simulator, index, units):
        about = {"word": job.requests[place].target, "item": place + 1}
        columns = [f"{layer}_{name}" for name in names]
        for step, row in zip(steps, values.tolist(), strict=True):
            rows.append(about | {"step": step} | dict(zip(columns, row, strict=True)))
    header = ("word", "item", "step", *(f"{layer}_{unit}" for unit in units))
    return Table(header, rows, simulator.provenance(), kind=ACTIVATIONS)


def _watched(
    job: Job, simulator: Simulator, group: int, units: Sequence[str]
) -> Iterator[tuple[int, range, Array, Sequence[str]]]:
    """For each item: its place, its steps, the group's activations, and the units that a lesion has left."""
    trials = job.trials(simulator)
    if group in job.network.layout.layers:
        readings = simulator.read([trial.target for trial in trials.values()], [group])
        for place, values in zip(trials, readings.activations[group], strict=True):
            yield place, range(1, len(values) + 1), values, units
        return
    for place, trial in trials.items():
        playback = simulator.playback(trial, 1)
        left = playback.network
        yield place, playback.steps, playback.activations(left.nodes_of(group)), left.groups[group].labels
