"""Layers, their projections and stages, and what is read from them."""

from collections.abc import Iterator, Mapping

from msgspec.structs import replace

from netc.base.diagnostics import Report
from netc.checking.codings import report_lost_words
from netc.checking.corpus import check_corpus, corpus_table
from netc.checking.events import check_uses
from netc.checking.layers import Draft, Wire
from netc.checking.model import Model, voters_of
from netc.checking.names import restated
from netc.checking.settings import THRESHOLD, known_settings
from netc.checking.symbols import check_mergers
from netc.checking.training import with_frozen, with_only
from netc.checking.wiring import Wiring, check_event_wiring, check_wiring
from netc.data.aligning import shares_of
from netc.ir import groups as rules
from netc.ir.arrays import NONE
from netc.ir.coding import Coding
from netc.ir.corpus import Corpus
from netc.ir.groups import Group
from netc.ir.layout import SizeError
from netc.ir.network import CHANGE, Network
from netc.ir.parameters import Formula
from netc.ir.ports import LayerPort
from netc.ir.projections import Bias, Dense, Direct, Form, Projection, Stored, Timing, block_name
from netc.ir.stages import Once, Stage, Symbols
from netc.ir.task import MEASURES, REACHING, SETTLING, Decision, Task
from netc.ir.vectors import Vectors
from netc.lowering.examples import Source, read_source, with_examples
from netc.lowering.graph import origin_of
from netc.syntax import tree


def with_layers(network: Network, model: Model, report: Report) -> Network:
    drafts = model.layers
    wiring = check_event_wiring(drafts, report) if model.events else check_wiring(drafts, report)
    places = {name: place for place, name in enumerate(name for stage in wiring.stages for name in stage)}
    declared = {draft.port: draft.at for draft in drafts.values() if draft.port}
    source = read_source(model, declared, report) if model.events else _read_words(model, declared, report)
    uses = check_uses(model.program, drafts, places, model.parameters, report)
    phases = [with_frozen(phase, model.program, places, drafts, report) for phase in model.phases]
    names = [use.name for use in uses]
    phases = [with_only(phase, model.program, source.corpus, names, report) for phase in phases]
    report.stop_on_errors()
    ports = sorted(declared, key=lambda port: not isinstance(source.ports[port], Coding))
    stages = []
    for names in wiring.stages:
        coding = wiring.clocks[names[0]]
        clock = Symbols(ports.index(coding), drafts[names[0]].reverse) if coding else Once()
        stages.append(Stage(tuple(places[name] for name in names), model.events or clock))
    network = replace(
        network,
        groups=tuple(_group(name, drafts[name], places, ports) for name in places),
        projections=tuple(p for name in places for p in _projections(name, drafts, wiring, places)),
        stages=tuple(stages),
        ports=tuple(source.ports[port] for port in ports),
        corpus=source.corpus,
        phases=tuple(phases),
    )
    reading = places[model.reading]
    has_input = any(network.groups[index].is_input for index in network.layout.feeders([reading]))
    if not has_input and not (model.events and (uses or any(map(_is_clamped, ports)))):
        hint = "add one, as in: input letters = symbols(spelling)"
        report.error(drafts[model.reading].at.span, f"no input reaches '{model.reading}'", hint)
    task = _task(network, model, reading, report)
    _check_sizes(network, model, report)
    report.stop_on_errors()
    if not model.events:
        voters = tuple(places[name.text] for name in voters_of(model.program))
        return replace(network, task=replace(task, voters=voters))
    ported = tuple(places[name] for name, draft in drafts.items() if draft.port)
    return with_examples(
        replace(network, task=replace(task, uses=uses, ported=ported)), model, source, report
    )


def _is_clamped(port: LayerPort) -> bool:
    return isinstance(port, Vectors) and port.clamped


def _read_words(model: Model, ports: Mapping[LayerPort, tree.Name], report: Report) -> Source:
    program, variables = model.program, model.parameters.columns
    codings = {port: at for port, at in ports.items() if isinstance(port, Coding)}
    corpus = None
    if model.parts and not program.has(tree.Corpus):
        corpus = _corpus_of_parts(model, codings, report)
    elif table := corpus_table(program, dict.fromkeys(c.alphabet.column for c in codings), report, variables):
        alphabets = (coding.alphabet for coding in codings)
        corpus = check_corpus(program.all(tree.Corpus)[-1], table, alphabets, variables, report)
    report.stop_on_errors()
    assert corpus
    return Source(
        corpus, dict(zip(codings, _fitted(codings, corpus, model.parts, report), strict=True)), None
    )


def _corpus_of_parts(model: Model, codings: Mapping[Coding, tree.Name], report: Report) -> Corpus:
    """A model that names no corpus has that of its last part."""
    part, network = list(model.parts.items())[-1]
    for coding, at in codings.items():
        if coding.bare() not in [known.bare() for known in network.codings]:
            title = f"this is coded otherwise than in '{part.name.text}', whose corpus it would take"
            report.error(at.span, title, 'name a table of words, as in: corpus "words.tsv"')
    for name, span in model.parameters.columns.items():
        if name not in network.corpus.variables([]):
            report.unknown(span, "parameter", name, model.parameters.values())
    return network.corpus


def _group(name: str, draft: Draft, places: Mapping[str, int], ports: list[LayerPort]) -> Group:
    return Group(
        name,
        rules.Blend(places[draft.code]) if draft.code else draft.rule,
        size=draft.size,
        port=ports.index(draft.port) if draft.port else NONE,
        family=draft.part,
        origin=origin_of(draft.at.span),
    )


def _projections(
    name: str, drafts: Mapping[str, Draft], wiring: Wiring, places: Mapping[str, int]
) -> Iterator[Projection]:
    draft = drafts[name]
    if draft.has_weights:
        bias = Bias(draft.bias_block or f"bias->{name}", draft.bias, draft.frozen)
        yield Projection(NONE, places[name], bias, origin=origin_of(draft.at.span))
    for wire in draft.wires:
        is_held = wire.timing == Timing.SAME and wiring.clocks[name] and not wiring.clocks[wire.layer]
        timing = Timing.HELD if is_held else wire.timing
        yield Projection(
            places[wire.layer], places[name], _form(name, wire, drafts), timing, origin_of(wire.at.span)
        )


def _form(name: str, wire: Wire, drafts: Mapping[str, Draft]) -> Form:
    draft, sender = drafts[name], drafts[wire.layer]
    if not draft.has_weights:
        return Stored() if isinstance(draft.rule, rules.Radial) else Direct()
    source = sender.wires[0].layer if isinstance(sender.rule, rules.Dropout) else wire.layer
    return Dense(wire.block or block_name(source, name, wire.timing), wire.spread, draft.frozen)


def _task(network: Network, model: Model, reading: int, report: Report) -> Task:
    program, parameters = model.program, model.parameters
    measures = network.layout.measures()
    latencies = restated(report, "setting", program.all(tree.Latency))
    latency = (
        parameters.with_variables(latencies["latency"].value, measures)
        if latencies
        else _usual_latency(model)
    )
    statements = program.all(tree.Decide)
    fields = Decision.__struct_fields__
    given = known_settings(
        report, "decision", (setting for s in statements for setting in s.settings), fields
    )
    decision = None
    if len(given) == len(fields):
        decision = Decision(*(parameters.with_variables(given[name].value, measures) for name in fields))
    elif statements:
        hint = "give evidence (above 0 for a word), and the latencies word and nonword"
        report.error(statements[-1].name.span, "this decision is incomplete", hint)
    port = network.layer_ports[network.groups[reading].port]
    return replace(
        network.task,
        reading=reading,
        threshold=parameters.find(THRESHOLD),
        latency=() if model.pools else latency,
        decision=decision,
        mergers=check_mergers(program, port.alphabet, report) if isinstance(port, Coding) else (),
    )


def _usual_latency(model: Model) -> Formula:
    if model.events and model.events.settles:
        return (SETTLING if model.parameters.values()[CHANGE] else REACHING,)
    return ("entropy",) if model.events else MEASURES[:1]


def _fitted(
    codings: Mapping[Coding, tree.Name], corpus: Corpus, parts: Mapping[tree.Part, Network], report: Report
) -> tuple[Coding, ...]:
    """Each coding with its units: those that a part was trained with, or else those of the training words."""
    known: dict[Coding, Coding] = {}
    for part, network in parts.items():
        for coding in network.codings:
            earlier = known.setdefault(coding.bare(), coding)
            if (earlier.units, earlier.groups) != (coding.units, coding.groups):
                title = f"this part codes the {coding.alphabet.column} with other units than an earlier one"
                report.error(part.name.span, title)
    for coding, at in codings.items():
        if coding not in known and coding.along:
            shares = shares_of(coding, corpus, corpus.rows())
            known[coding] = coding.with_shares(share for word in shares for share in word)
        elif coding not in known:
            known[coding] = coding.fitted(corpus.symbols(coding.alphabet.column, corpus.rows()))
            report_lost_words(known[coding], corpus, at.span, report)
    return tuple(known[coding] for coding in codings)


def _check_sizes(network: Network, model: Model, report: Report) -> None:
    try:
        shapes = network.layout.blocks(network.layout.sizes(model.parameters.values()))
    except SizeError as error:
        report.error(model.layers[network.groups[error.group].name].at.span, str(error))
        return
    wires = {wire.block: wire for draft in model.layers.values() for wire in draft.wires}
    for part, own in model.parts.items():
        for name, (senders, _) in own.layout.blocks(own.layout.sizes(own.values())).items():
            if (wire := wires.get(f"{part.name.text}:{name}")) and shapes[wire.block][0] != senders:
                title = f"'{wire.layer}' has {shapes[wire.block][0]} units, but replaces a layer of {senders}"
                report.error(wire.at.span, title)
