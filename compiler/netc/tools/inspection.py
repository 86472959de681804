"""What a network is made of, as tables."""

from collections.abc import Iterator
from textwrap import shorten

import numpy as np

from netc.base.errors import NetcError
from netc.base.files import PathLike
from netc.base.results import Row, Table
from netc.builds import load
from netc.ir.arrays import NONE
from netc.ir.circuit import Circuit, Reach
from netc.ir.layers import ONCE, Layer, LayerGraph, Operation, Via
from netc.ir.network import Network

INSPECTION = "inspection"

_WHEN = {Reach.ALWAYS: "", Reach.IF_ACTIVE: "if active", Reach.ON_SELECTION: "on selection"}


def inspect(network: Network | PathLike | None = None, node: str | None = None) -> Table:
    """The network's pools or layers, with its counts and parameters as the summary; or the links of some nodes."""
    network = load(network)
    provenance = {"network": network.name, "source_hash": network.source_hash}
    values = network.values()
    circuit = network.circuit
    if node is not None:
        if circuit is None:
            raise NetcError(f"{network.name} has no localist nodes")
        return Table.of(
            _links(circuit, list(values.values()), circuit.find(node)), provenance, kind=INSPECTION
        )
    summary: Row = {"nodes": 0, "links": 0}
    rows: list[Row] = []
    if circuit:
        summary = {"nodes": len(circuit.names), "links": len(circuit.links)}
        for pool in circuit.pools:
            names = circuit.names[pool.start : pool.stop]
            rows.append({"pool": pool.name, "nodes": len(names), "names": shorten(", ".join(names[:30]), 60)})
    if graph := network.layers:
        sizes = graph.sizes(list(values.values()))
        blocks = graph.blocks(sizes)
        summary = {
            "nodes": sum(sizes),
            "links": sum(senders * receivers for senders, receivers in blocks.values()),
        }
        summary |= {f"{name}_words": len(graph.corpus.rows(name)) for name in graph.corpus.sets}
        rows += [_layer(graph, layer, size) for layer, size in zip(graph.layers, sizes, strict=True)]
    if network.morphology:
        summary["stems"] = len(network.morphology.stems)
    summary["parameters"] = {p.name: values[p.name] for p in network.parameters if p.named and p.used}
    return Table.of(rows, provenance, summary, INSPECTION)


def _layer(graph: LayerGraph, layer: Layer, size: int) -> Row:
    kind = layer.activation if layer.operation == Operation.UNITS else layer.operation
    clock = "word" if layer.clock == ONCE else f"{graph.codings[layer.clock].role} step"
    sources = (
        f"{source.via.name.lower()} " * (source.via in (Via.PREVIOUS, Via.LAST))
        + graph.layers[graph.sender(source)].name
        for source in layer.sources
    )
    return {
        "layer": layer.name,
        "nodes": size,
        "kind": kind.name.lower(),
        "runs_each": clock,
        "from": ", ".join(sources),
    }


def _links(circuit: Circuit, values: list[float], nodes: list[int]) -> Iterator[Row]:
    links = circuit.links
    labels = [*circuit.labels, *(pool.name for pool in circuit.pools)]
    receivers = [*nodes, *(len(circuit.names) + circuit.pool_of[nodes])]
    for link in np.flatnonzero(np.isin(links.sender, nodes) | np.isin(links.receiver, receivers)):
        gate = "" if links.gate[link] == NONE else f"while {labels[links.gate[link]]}"
        yield {
            "sender": labels[links.sender[link]],
            "receiver": labels[links.receiver[link]],
            "weight": float(links.factor[link]) * values[links.parameter[link]],
            "when": f"{_WHEN[Reach(links.reach[link])]} {gate}".strip(),
        }
