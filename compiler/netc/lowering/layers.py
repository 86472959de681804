"""Puts a trainable model's parts together."""

from collections.abc import Mapping

from netc.base.diagnostics import Report
from netc.base.errors import NetcError
from netc.checking.codings import report_lost_words
from netc.checking.corpus import check_corpus, check_mergers, check_symbols
from netc.checking.layers import Draft, Wire, check_layers, declare_layers
from netc.checking.names import restated
from netc.checking.parameters import Parameters
from netc.checking.parts import bare, part_drafts, rewire
from netc.checking.settings import known_settings
from netc.checking.training import check_phases, declare_phases, with_frozen
from netc.checking.wiring import Wiring, check_wiring
from netc.ir.arrays import NONE
from netc.ir.coding import Coding
from netc.ir.corpus import Corpus
from netc.ir.layers import MEASURES, ONCE, Layer, LayerGraph, Operation, Source, Via, read_outs
from netc.ir.network import Network
from netc.ir.parameters import Formula
from netc.syntax import tree
from netc.syntax.program import Program

_DECISION = ("evidence", "word", "nonword")


def lower_layers(
    program: Program, parameters: Parameters, report: Report, parts: Mapping[tree.Part, Network]
) -> LayerGraph:
    statements = declare_layers(program, parameters, report)
    recipe = declare_phases(program, parameters, report)
    borrowed = {
        name: draft for pair in parts.items() for name, draft in part_drafts(*pair, parameters).items()
    }
    drafts = check_layers(statements, check_symbols(program, report), parameters, report, borrowed)
    rewire(drafts, program.all(tree.Replace), report)
    phases = check_phases(recipe, parameters, report)
    outputs = [
        name
        for name, draft in drafts.items()
        if draft.wires and (draft.coding or draft.operation == Operation.MIX)
    ]
    if not outputs and not report.errors:
        report.error(
            program.start,
            "this model has no output",
            "add one, as in: output said = symbols(spelling) with end from LAYER",
        )
    report.stop_on_errors()
    wiring = check_wiring(drafts, report)
    codings = {draft.coding: draft.at for draft in drafts.values() if draft.coding}
    formulas = [*(phase.scale for phase in phases), *(d.fields.get("gain", ()) for d in drafts.values())]
    uses_frequency = any("frequency" in formula for formula in formulas)
    corpus = check_corpus(
        program, (coding.alphabet for coding in codings), report, uses_frequency=uses_frequency
    )
    order = [name for stage in wiring.stages for name in stage]
    phases = tuple(with_frozen(phase, program, order, report) for phase in phases)
    report.stop_on_errors()
    assert corpus
    fitted, layers = _fitted(codings, corpus, parts, report), _layers(drafts, wiring, list(codings), order)
    spoken = order.index(outputs[-1])
    latency, decision = _read_outs(program, read_outs(layers), parameters, report)
    mergers = check_mergers(program, fitted[layers[spoken].coding].alphabet, report)
    graph = LayerGraph(corpus, fitted, layers, spoken, phases, latency, mergers, decision)
    if not any(layers[index].operation == Operation.INPUT for index in graph.feeders(spoken)):
        report.error(
            drafts[outputs[-1]].at.span,
            f"no input reaches '{outputs[-1]}'",
            "add one, as in: input letters = symbols(spelling)",
        )
    _check_sizes(graph, drafts, parts, parameters, report)
    return graph


def _read_outs(
    program: Program, variables: list[str], parameters: Parameters, report: Report
) -> tuple[Formula, tuple[Formula, ...]]:
    """The formulas for the naming latency, and for a lexical decision."""
    latencies = restated(report, "setting", program.all(tree.Latency))
    latency = parameters.with_variables(latencies["latency"].value, variables) if latencies else MEASURES[:1]
    rules = program.all(tree.Decide)
    given = known_settings(
        report, "decision", (setting for rule in rules for setting in rule.settings), _DECISION
    )
    if rules and len(given) < len(_DECISION):
        hint = "give evidence (above 0 for a word), and the latencies word and nonword"
        report.error(rules[-1].name.span, "this decision is incomplete", hint)
    return latency, tuple(
        parameters.with_variables(given[name].value, variables) for name in _DECISION if name in given
    )


def _fitted(
    codings: Mapping[Coding, tree.Name], corpus: Corpus, parts: Mapping[tree.Part, Network], report: Report
) -> tuple[Coding, ...]:
    """Each coding with its units: those that a part was trained with, or else those of the training words."""
    known: dict[Coding, Coding] = {}
    for part, network in parts.items():
        for coding in network.layers.codings if network.layers else ():
            if known.setdefault(bare(coding), coding) != coding:
                report.error(
                    part.name.span,
                    f"this part codes the {coding.alphabet.column} with other units than an earlier one",
                )
    for coding, at in codings.items():
        if coding not in known:
            known[coding] = coding.fitted(corpus.symbols(coding.alphabet.column, corpus.rows()))
            report_lost_words(known[coding], corpus, at.span, report)
    return tuple(known[coding] for coding in codings)


def _check_sizes(
    graph: LayerGraph,
    drafts: Mapping[str, Draft],
    parts: Mapping[tree.Part, Network],
    parameters: Parameters,
    report: Report,
) -> None:
    try:
        shapes = graph.blocks(graph.sizes(parameters.values()))
    except NetcError as error:
        culprits = (draft for name, draft in drafts.items() if str(error).startswith(f"'{name}'"))
        report.error(next(culprits, next(iter(drafts.values()))).at.span, str(error))
        return
    wires = {wire.block: wire for draft in drafts.values() for wire in draft.wires}
    for part, network in parts.items():
        assert network.layers
        for name, (senders, _) in network.layers.blocks(
            network.layers.sizes(list(network.values().values()))
        ).items():
            if (wire := wires.get(f"{part.name.text}:{name}")) and shapes[wire.block][0] != senders:
                report.error(
                    wire.at.span,
                    f"'{wire.layer}' has {shapes[wire.block][0]} units, but replaces a layer of {senders}",
                )


def _layers(
    drafts: dict[str, Draft], wiring: Wiring, codings: list[Coding], order: list[str]
) -> tuple[Layer, ...]:
    def source(name: str, wire: Wire) -> Source:
        spread_out = wire.timing == "same" and wiring.clocks[name] and not wiring.clocks[wire.layer]
        return Source(
            order.index(wire.layer),
            Via.WORD if spread_out else Via[wire.timing.upper()],
            wire.spread,
            wire.block,
        )

    return tuple(
        Layer(
            name,
            draft.operation,
            codings.index(clock) if (clock := wiring.clocks[name]) else ONCE,
            number,
            tuple(source(name, wire) for wire in draft.wires),
            coding=codings.index(draft.coding) if draft.coding else NONE,
            reverse=draft.reverse,
            store=order.index(draft.store) if draft.store else NONE,
            **draft.fields,
        )
        for number, stage in enumerate(wiring.stages)
        for name, draft in ((name, drafts[name]) for name in stage)
    )
