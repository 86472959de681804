"""What a network is made of, as tables."""

import os
from collections.abc import Iterator
from textwrap import shorten

import numpy as np

from netc.base.errors import UsageError
from netc.base.files import PathLike
from netc.base.results import Row, Table
from netc.builds import load
from netc.data.lens import is_example_file
from netc.ir.arrays import NONE
from netc.ir.morphology import Morphology
from netc.ir.names import find_nodes
from netc.ir.network import Network
from netc.ir.projections import Timing
from netc.ir.stages import Clock, Events, Symbols
from netc.tools.example_files import inspect_examples

INSPECTION = "inspection"

_WHEN_OF_LINKS = {Timing.PREVIOUS: "", Timing.IF_ACTIVE: "if active", Timing.ON_SELECTION: "on selection"}
_WHEN_OF_LAYERS = {Timing.PREVIOUS: "previous ", Timing.LAST: "last "}


def inspect(network: Network | PathLike | None = None, node: str | None = None) -> Table:
    """The network's layers and pools, with its counts and parameters as the summary; or the links of some nodes.

    Given an example file of Lens, it says how that was read.
    """
    if isinstance(network, str | os.PathLike) and is_example_file(network):
        if node is not None:
            raise UsageError("--node is for a network, and this is a file of examples")
        return inspect_examples(network, INSPECTION)
    network = load(network)
    provenance = {"network": network.name, "source_hash": network.source_hash}
    values = network.values()
    if node is not None:
        links = _links(network, list(values.values()), find_nodes(network, node))
        return Table.of(links, provenance, kind=INSPECTION)
    layout = network.layout
    sizes = layout.sizes(values)
    weights = sum(senders * receivers for senders, receivers in layout.blocks(sizes).values())
    summary: Row = {"nodes": sum(sizes), "links": len(network.links) + weights}
    if network.corpus.words:
        summary |= {f"{name}_words": len(network.corpus.rows(name)) for name in network.corpus.sets}
    if morphology := network.port(Morphology):
        summary["stems"] = len(morphology.stems)
    summary["parameters"] = {p.name: values[p.name] for p in network.parameters if p.named and p.used}
    rows = [_layer(network, index, sizes[index]) for index in layout.layers]
    for group in network.groups[len(rows) :]:
        names = shorten(", ".join(group.labels[:30]), 60)
        rows.append({"pool": group.name, "nodes": len(group.labels), "names": names})
    return Table.of(rows, provenance, summary, INSPECTION)


def _layer(network: Network, index: int, size: int) -> Row:
    layout = network.layout
    clock = layout.clocks[index]
    when = {} if clock == Events(settles=True) else _WHEN_OF_LAYERS
    senders = (
        when.get(projection.timing, "") + network.groups[layout.source(projection)].name
        for projection in layout.incoming[index]
    )
    return {
        "layer": network.groups[index].name,
        "nodes": size,
        "kind": network.groups[index].kind,
        "runs_each": f"{network.codings[clock.port].role} step"
        if isinstance(clock, Symbols)
        else _runs_each(clock),
        "from": ", ".join(senders),
    }


def _runs_each(clock: Clock) -> str:
    if isinstance(clock, Events):
        return "tick" if clock.settles else "event"
    return "word"


def _links(network: Network, values: list[float], nodes: list[int]) -> Iterator[Row]:
    links = network.links
    labels = [*network.labels, *(group.name for group in network.groups)]
    receivers = [*nodes, *(len(network.names) + network.group_of[nodes])]
    for link in np.flatnonzero(np.isin(links.sender, nodes) | np.isin(links.receiver, receivers)):
        gate = "" if links.gate[link] == NONE else f"while {labels[links.gate[link]]}"
        yield {
            "sender": labels[links.sender[link]],
            "receiver": labels[links.receiver[link]],
            "weight": float(links.factor[link]) * values[links.parameter[link]],
            "when": f"{_WHEN_OF_LINKS[Timing(links.timing[link])]} {gate}".strip(),
        }
