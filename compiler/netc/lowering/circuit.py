"""Puts a localist model's parts together."""

from netc.base.diagnostics import Report
from netc.checking.model import Model
from netc.ir.arrays import floats
from netc.ir.circuit import Circuit
from netc.ir.morphology import Morphology
from netc.ir.network import RUN_SETTINGS
from netc.ir.trials import Trials
from netc.lowering import by_hand, chains, suspects
from netc.lowering.graph import Graph
from netc.lowering.harmony import add_harmony
from netc.lowering.trials import lower_trials
from netc.lowering.words import SelectionNetwork


def lower_circuit(model: Model, report: Report) -> tuple[Circuit, Morphology | None, Trials]:
    """Raises the errors of checking too, so that one pass shows as many as can be known."""
    if report.errors and not model.chains.chains:
        report.stop_on_errors()
    graph = Graph(model, report)
    for name in RUN_SETTINGS:
        model.parameters.index(name)
    sound = not report.errors
    chains.add_controls(graph)
    selection = SelectionNetwork(graph)
    by_hand.add_nodes(graph)
    add_harmony(graph, selection.syllables)
    # After an error some nodes are missing, and links to them would only add false errors.
    if sound:
        by_hand.add_links(graph)
    areas = chains.add_areas(graph)
    pools, final = graph.finished_pools(), graph.numbering()
    trials = lower_trials(graph, final) if sound else Trials()
    report.stop_on_errors()
    links, spare_links = graph.finished_links(final)
    circuit = Circuit(
        tuple(name for members in graph.pools.values() for name in members),
        pools,
        links,
        chains.states(graph, areas, final),
        floats(graph.familiarity.get(node, 0) for node in graph.members(graph.pools)),
        tuple(int(final[node]) for node in graph.preset),
        spare_links,
    )
    suspects.warn_of_unreachable_nodes(graph, circuit, trials, final)
    if not model.words.stems:
        return circuit, None, trials
    morphology = selection.morphology(final)
    suspects.warn_of_missing_forms(model.words, morphology, report)
    return circuit, morphology, trials
