"""`netrun.test` and `netrun.accuracy`: how a network of layers does on its corpus, or on a file of examples."""

from collections.abc import Mapping, Sequence
from itertools import cycle
from operator import itemgetter

import netc
from netc.base import limits
from netc.base.errors import NetcError, unknown
from netc.base.files import PathLike
from netc.base.notices import Progress, no_progress
from netc.base.results import Row, Table, carried
from netc.ir.network import Network
from netrun.engine.conditions import Conditions
from netrun.engine.lesions import Lesion
from netrun.engine.simulator import Simulator
from netrun.tasks.contrasts import column_called
from netrun.tasks.replay import unit_names
from netrun.tasks.scoring import chosen_uses, presented, scores, summarised
from netrun.tasks.sets import ExampleSet, own_sets, read_set, read_sets
from netrun.tasks.tracing import ACTIVATIONS

TEST = "test"  # the kind of result

_FIRST = ("example", "correct", "error", "latency")


def sets_of(network: Network, examples: PathLike | None) -> list[ExampleSet]:
    if not network.layout.layers:
        raise NetcError(f"{network.name} has no trained layers to test; give it --target or --targets")
    return own_sets(network) if examples is None else [read_set(network, examples)]


def test(
    network: Network | PathLike | None,
    examples: PathLike | None = None,
    *,
    task: str | None = None,
    by: str | Sequence[str] = (),
    weights: PathLike | None = None,
    parameters: Mapping[str, float] | None = None,
    lesions: Sequence[str | Lesion] = (),
    seed: int | None = None,
    threads: int | None = None,
    progress: Progress = no_progress,
) -> Table:
    """A row for each example of a table or a file of Lens, or else of the network's corpus.

    The summary has the means of each set, or of each value of the columns in `by`.
    """
    network = netc.load(network)
    sets = sets_of(network, examples)
    conditions = Conditions(
        parameters=dict(parameters or {}), lesions=lesions, seed=seed, weights=weights, threads=threads
    )
    simulator = Simulator(network, conditions)
    scored = [(each, scores(simulator, each, task, progress)) for each in sets]
    rows = [row for _, own in scored for row in own]
    columns = tuple(dict.fromkeys([*_FIRST, *(column for row in rows for column in row)]))
    theirs = sets[0].carried[0] if sets[0].carried else {}
    headings = dict(zip(theirs, carried(theirs, columns), strict=True))
    for each, own in scored if headings else ():
        for row, cells in zip(own, cycle(each.carried)):  # once for each task
            row |= {headings[heading]: cell for heading, cell in cells.items()}
    columns += tuple(headings.values())
    headings |= {"set": "set", "split": "set"}
    by = [by] if isinstance(by, str) else by
    keys = [headings[column_called(column, headings, "examples")] for column in by] or ["set"]
    ordered = sorted(rows, key=itemgetter(*keys)) if by else rows
    summary = {"sets": summarised(ordered, ["task", *keys], network)}
    return Table(columns, rows, simulator.provenance(), summary, TEST)


def accuracy(
    network: Network | PathLike | None,
    *,
    tests: PathLike | Sequence[PathLike] = (),
    weights: PathLike | None = None,
    threads: int | None = None,
) -> Table:
    """The share of each of the corpus's sets, and of each file in `tests`, that is exactly right."""
    simulator = Simulator(netc.load(network), Conditions(weights=weights, threads=threads))
    network = simulator.network
    if not network.corpus.words:
        raise NetcError(f"{network.name} has no corpus; netrun.evaluate scores the words that it knows")
    table = []
    for each in (*own_sets(network), *read_sets(network, tests)):
        for summary in summarised(scores(simulator, each), ["task"], network):
            row = {"set": each.name, **summary}
            if not network.layout.events:
                row = {
                    "words" if key == "examples" else key: value
                    for key, value in row.items()
                    if key != "error"
                }
            del row["latency"]
            table.append(row)
    return Table.of(table, simulator.provenance(), kind="accuracy")


def example_activations(
    network: Network | PathLike | None,
    layer: str,
    examples: PathLike | None = None,
    *,
    task: str | None = None,
    weights: PathLike | None = None,
    parameters: Mapping[str, float] | None = None,
    lesions: Sequence[str | Lesion] = (),
    seed: int | None = None,
    threads: int | None = None,
) -> Table:
    """A layer's activations: a row for each example and tick, and a column for each unit."""
    network = netc.load(network)
    if not network.layout.events:
        raise NetcError(f"{network.name} reads words; 'netrun name --layer' gives its activations")
    layers = {group.name: index for index, group in enumerate(network.groups)}
    if layer not in layers:
        raise NetcError(unknown("layer", layer, layers))
    conditions = Conditions(
        parameters=dict(parameters or {}), lesions=lesions, seed=seed, weights=weights, threads=threads
    )
    simulator = Simulator(network, conditions)
    index = layers[layer]
    units = [
        f"{layer}_{unit}"
        for unit in unit_names(network, index, network.layout.sizes(simulator.values)[index])
    ]
    rows: list[Row] = []
    for each in sets_of(network, examples):
        for use in chosen_uses(network, task):
            by_example = presented(simulator, each, use, [index]).activations[index]
            if (len(rows) + sum(map(len, by_example))) * len(units) > limits.TRACE_CELLS:
                advice = "give fewer examples, or --set fewer settle.ticks"
                raise NetcError(
                    f"these are more than the limit of {limits.TRACE_CELLS:,} activations; {advice}"
                )
            for name, label, ticks in zip(each.names, each.labels, by_example, strict=True):
                about = {"example": name, "set": label} | ({"task": use.name} if use.name else {})
                for step, values in enumerate(ticks.tolist(), 1):
                    rows.append(about | {"step": step} | dict(zip(units, values, strict=True)))
    return Table.of(rows, simulator.provenance(), kind=ACTIVATIONS)
