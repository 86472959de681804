"""Puts a trainable model's parts together."""

from netc.base.diagnostics import Report
from netc.base.errors import NetcError
from netc.checking.codings import report_lost_words
from netc.checking.corpus import check_corpus, check_mergers, check_symbols
from netc.checking.layers import Draft, Wire, check_layers, declare_layers
from netc.checking.names import restated
from netc.checking.parameters import Parameters
from netc.checking.training import check_phases, declare_phases
from netc.checking.wiring import Wiring, check_wiring
from netc.ir.arrays import NONE
from netc.ir.coding import Coding
from netc.ir.layers import MEASURES, ONCE, Layer, LayerGraph, Source, Via
from netc.syntax import tree
from netc.syntax.program import Program


def lower_layers(program: Program, parameters: Parameters, report: Report) -> LayerGraph:
    statements = declare_layers(program, parameters, report)
    recipe = declare_phases(program, parameters, report)
    drafts = check_layers(statements, check_symbols(program, report), parameters, report)
    phases = check_phases(recipe, parameters, report)
    latencies = restated(report, "setting", program.all(tree.Latency))
    latency = parameters.with_variables(latencies["latency"].value, MEASURES) if latencies else MEASURES[:1]
    outputs = [
        name
        for name, statement in statements.items()
        if statement.sources and isinstance(statement.form, tree.Coding)
    ]
    if not outputs:
        report.error(
            program.start,
            "this model has no output",
            "add one, as in: output said = symbols(spelling) with end from LAYER",
        )
    report.stop_on_errors()
    wiring = check_wiring(drafts, report)
    codings = {draft.coding: draft.at for draft in drafts.values() if draft.coding}
    if not any(coding.role == "input" for coding in codings):
        report.error(
            program.start, "this model has no input", "add one, as in: input letters = symbols(spelling)"
        )
    corpus = check_corpus(program, (coding.alphabet for coding in codings), report)
    report.stop_on_errors()
    assert corpus
    fitted = tuple(coding.fitted(corpus.symbols(coding.alphabet.column, corpus.rows())) for coding in codings)
    for coding, at in zip(fitted, codings.values(), strict=True):
        report_lost_words(coding, corpus, at.span, report)
    spoken = drafts[outputs[-1]].coding
    assert spoken
    mergers = check_mergers(program, spoken.alphabet)
    layers = _layers(drafts, wiring, list(codings))
    graph = LayerGraph(
        corpus, fitted, layers, [layer.name for layer in layers].index(outputs[-1]), phases, latency, mergers)
    try:
        graph.blocks(graph.sizes(parameters.values()))
    except NetcError as error:
        culprit = next(
            (draft.at.span for name, draft in drafts.items() if str(error).startswith(f"'{name}'")),
            program.start,
        )
        report.error(culprit, str(error))
    return graph


def _layers(drafts: dict[str, Draft], wiring: Wiring, codings: list[Coding]) -> tuple[Layer, ...]:
    order = [name for stage in wiring.stages for name in stage]

    def source(name: str, wire: Wire) -> Source:
        spread_out = wire.timing == "same" and wiring.clocks[name] and not wiring.clocks[wire.layer]
        return Source(
            order.index(wire.layer), Via.WORD if spread_out else Via[wire.timing.upper()], wire.spread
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
            **draft.fields,
        )
        for number, stage in enumerate(wiring.stages)
        for name, draft in ((name, drafts[name]) for name in stage)
    )
