"""Checks each layer by itself: its rule, size, settings and the names of its sources."""

from collections.abc import Mapping

from attrs import Factory, define, evolve

from netc.base import limits
from netc.base.diagnostics import Report
from netc.checking.codings import OF_EVENTS, check_coding
from netc.checking.event_ports import EventPorts
from netc.checking.names import restated
from netc.checking.parameters import Parameters
from netc.checking.settings import RATE, STRONGEST, Specification, choice, declare, known_settings
from netc.ir import groups as rules
from netc.ir.alphabet import Alphabet
from netc.ir.arrays import NONE
from netc.ir.coding import Coding
from netc.ir.groups import Activation, Rule
from netc.ir.parameters import ANY, Range
from netc.ir.ports import LayerPort
from netc.ir.projections import Timing
from netc.ir.vectors import Vectors
from netc.syntax import tree
from netc.syntax.program import Program

_ACTIVATIONS = {name.lower(): Activation[name] for name in ("TANH", "LOGISTIC", "SOFTMAX", "LINEAR")}
_OF_WEIGHTS: Specification = {"within": (None, Range(0)), "bias": (None, ANY)}
_DROPOUT: Specification = {"dropout": (None, Range(0, 0.99))}
_OF_WORD_NODES: Specification = {"width": (1, Range(1e-6)), "strongest": (8, STRONGEST)}
_OF_SETTLING: Specification = {"time_constant": (1, Range(1e-6)), "start": (None, ANY)}
_SIZE = Range(1, limits.LAYER_WIDTH, whole=True)


@define
class _Form:
    """How a kind of layer is written."""

    example: str
    settings: Specification
    arguments: tuple[int, ...] = (1,)  # how many its brackets may hold
    senders: int = 0  # how many it must have, if it has no size of its own


_FORMS = {
    **{name: _Form(f"100 {name}", {**_OF_WEIGHTS, **_DROPOUT}) for name in _ACTIVATIONS},
    "srn": _Form("srn(100, tanh)", {**_OF_WEIGHTS, **_DROPOUT}, (1, 2)),
    "leaky": _Form("leaky(100, logistic)", {**_OF_WEIGHTS, **_DROPOUT, **RATE}, (1, 2)),
    "lstm": _Form("lstm(100)", {**_OF_WEIGHTS, **_DROPOUT}),
    "attention": _Form("attention(LAYER) from LAYER", _DROPOUT, senders=1),
    "word_nodes": _Form("word_nodes from LAYER { width = 0.5 }", _OF_WORD_NODES, (0,), 1),
    "sum": _Form("sum from NODES", {}, (0,), 1),
    "maximum": _Form("maximum from NODES", {}, (0,), 1),
    "blend": _Form("blend(LAYER) from NODES", {}, senders=1),
    "mix": _Form("mix(GATE) from OUTPUT, OUTPUT", {}, senders=2),
}


@define
class Wire:
    layer: str
    timing: Timing
    at: tree.Name
    spread: int = NONE
    block: str = ""  # the name of its weights, if they come from a part


@define
class Draft:
    """A layer whose clock and place in the order are not known yet. Its numbers are parameters."""

    at: tree.Name
    rule: Rule
    wires: list[Wire] = Factory(list)
    coding: Coding | None = None
    vectors: Vectors | None = None  # in place of a coding
    reverse: bool = False
    size: int = NONE
    bias: int = NONE
    dropout: int = NONE
    code: str = ""  # the layer that a blend is made of
    # Of a layer that comes from a part:
    part: str = ""
    frozen: bool = False
    bias_block: str = ""

    @property
    def port(self) -> LayerPort | None:
        return self.coding or self.vectors

    @property
    def is_output(self) -> bool:
        return bool(self.wires) and (self.port is not None or isinstance(self.rule, rules.Mix))

    @property
    def is_whole(self) -> bool:
        return self.coding is not None and self.coding.whole

    @property
    def has_weights(self) -> bool:
        return isinstance(self.rule, rules.Instant | rules.Settling | rules.LSTM | rules.Leaky)


def declare_layers(program: Program, parameters: Parameters, report: Report) -> dict[str, tree.Layer]:
    """Make each layer's size and settings parameters, such as `encoder.size`."""
    statements = restated(report, "layer", program.all(tree.Layer))
    for number, (name, statement) in enumerate(statements.items()):
        if number == limits.LAYERS:
            report.error(statement.name.span, f"the limit is {limits.LAYERS} layers")
            report.stop_on_errors()
        if not name or "." in name or name == "bias":
            report.error(statement.name.span, f"'{name}' cannot name a layer", "choose another name")
        settings, known = _OF_WEIGHTS, list(_OF_WEIGHTS)
        if isinstance(shape := statement.form, tree.Shape):
            form = _FORMS.get(shape.kind.text, _FORMS["srn"])
            settings, known = form.settings, list(form.settings)
            if shape.kind.text == "word_nodes":
                known.append("gain")
            if shape.arguments and not form.senders:
                parameters.declare(f"{name}.size", shape.arguments[0], _SIZE)
        if program.has(tree.Settle) and statement.sources:
            settings, known = {**settings, **_OF_SETTLING}, [*known, *_OF_SETTLING, "integrate"]
        declare(parameters, f"{name}.", known_settings(report, "layer", statement.settings, known), settings)
    return statements


def check_layers(
    program: Program,
    statements: Mapping[str, tree.Layer],
    alphabets: Mapping[str, Alphabet],
    parameters: Parameters,
    report: Report,
    borrowed: Mapping[str, Draft],
) -> dict[str, Draft]:
    """`borrowed` are the layers of the parts."""
    drafts = dict(borrowed)
    ports = EventPorts(program, alphabets, report)
    is_for_another = any(corpus.is_given for corpus in program.all(tree.Corpus))
    main = None if is_for_another else program.start.file
    for name, statement in statements.items():
        draft = drafts[name] = Draft(statement.name, rules.Clamped(), reverse=bool(statement.reverse))
        within = parameters.find(f"{name}.within")
        for source in statement.sources:
            spread = parameters.index_of(source.within, Range(0)) if source.within else within
            timing = Timing[source.timing.text.upper()] if source.timing else Timing.SAME
            draft.wires.append(Wire(source.layer.text, timing, source.layer, spread))
        if isinstance(statement.form, tree.Shape):
            _check_shape(draft, statement, statement.form, parameters, report)
        elif statement.form.kind.text in OF_EVENTS:
            port, activation = ports.checked(statement.form, not statement.sources)
            draft.coding, draft.vectors = (port, None) if isinstance(port, Coding) else (None, port)
            if statement.sources:
                draft.rule = rules.Instant(activation)
        else:
            draft.coding = check_coding(statement.form, not statement.sources, alphabets, main, report)
            if statement.sources:
                is_softmax = draft.coding and draft.coding.softmax
                draft.rule = rules.Instant(Activation.SOFTMAX if is_softmax else Activation.LOGISTIC)
        draft.size = parameters.find(f"{name}.size")
        draft.bias = parameters.find(f"{name}.bias")
        draft.dropout = parameters.find(f"{name}.dropout")
    for name in statements:
        _take_whole_words(drafts[name], drafts)
        _check_wires(drafts[name], drafts, report)
    return _with_dropout(drafts)


def _check_shape(
    draft: Draft, layer: tree.Layer, shape: tree.Shape, parameters: Parameters, report: Report
) -> None:
    kind, name = shape.kind.text, layer.name.text
    if kind not in _FORMS:
        report.unknown(shape.kind.span, "kind of layer", kind, _FORMS)
        return
    if kind == "mix" and not shape.arguments and {wire.timing for wire in draft.wires} == {Timing.SAME}:
        draft.rule = rules.Mix(gated=False)
        return
    form, named = _FORMS[kind], _named_in(shape)
    is_wired = [wire.timing for wire in draft.wires] == [Timing.SAME] * form.senders and (
        named or not shape.arguments
    )
    if len(shape.arguments) not in form.arguments or (form.senders and not is_wired):
        report.error(
            shape.kind.span, f"this is not how '{kind}' is written", f"write it as in: {form.example}"
        )
        return
    match kind:
        case "attention" if named:
            draft.rule = rules.Attention()
            draft.wires.insert(0, Wire(named.text, Timing.ALL, named))
        case "mix" if named:
            draft.rule = rules.Mix()
            draft.wires.append(Wire(named.text, Timing.SAME, named))
        case "blend" if named:
            draft.rule = rules.Blend(NONE)
            draft.code = named.text
        case "word_nodes":
            gains = [parameters.with_columns(s.value) for s in layer.settings if s.name.text == "gain"]
            draft.rule = rules.Radial(parameters.index(f"{name}.width"), gains[-1] if gains else (1.0,))
        case "sum":
            draft.rule = rules.Sum()
        case "maximum":
            draft.rule = rules.Maximum()
        case "leaky":
            units = _units(shape, report, ("logistic", "tanh", "linear"))
            draft.rule = rules.Leaky(units, parameters.index(f"{name}.rate"))
        case "srn" | "lstm":
            draft.rule = (
                rules.LSTM() if kind == "lstm" else rules.Instant(_units(shape, report, tuple(_ACTIVATIONS)))
            )
            if not any((wire.layer, wire.timing) == (name, Timing.PREVIOUS) for wire in draft.wires):
                draft.wires.append(Wire(name, Timing.PREVIOUS, draft.at, parameters.find(f"{name}.within")))
        case _:
            draft.rule = rules.Instant(_ACTIVATIONS[kind])


def _named_in(shape: tree.Shape) -> tree.Name | None:
    """Attention, a blend and a mix name a layer in their brackets."""
    terms = shape.arguments[0].terms if shape.arguments else ()
    return terms[0] if len(terms) == 1 and isinstance(terms[0], tree.Name) else None


def _units(shape: tree.Shape, report: Report, choices: tuple[str, ...]) -> Activation:
    given = (
        tree.Setting(shape.kind._replace(text="kind of unit"), shape.arguments[1])
        if shape.arguments[1:]
        else None
    )
    return _ACTIVATIONS[choice(report, given, choices)]


def _take_whole_words(draft: Draft, drafts: Mapping[str, Draft]) -> None:
    """An input of whole words has one step, so what receives it runs once a word."""
    for wire in draft.wires:
        if wire.timing == Timing.SAME and wire.layer in drafts and drafts[wire.layer].is_whole:
            wire.timing = Timing.LAST


def _check_wires(draft: Draft, drafts: Mapping[str, Draft], report: Report) -> None:
    if draft.code and draft.code not in drafts:
        report.unknown(draft.at.span, "layer", draft.code, drafts)
    for index, wire in enumerate(draft.wires):
        if wire.layer not in drafts:
            report.unknown(wire.at.span, "layer", wire.layer, drafts)
        elif any((wire.layer, wire.timing) == (other.layer, other.timing) for other in draft.wires[:index]):
            report.error(wire.at.span, f"'{draft.at.text}' receives from '{wire.layer}' twice")
        elif isinstance(draft.rule, rules.Attention) and not drafts[wire.layer].wires:
            report.error(wire.at.span, "attention compares layers, not inputs", "put a layer between")


def _with_dropout(drafts: dict[str, Draft]) -> dict[str, Draft]:
    """Other layers see a layer through its dropout, while its own context stays whole."""
    dropped = {name: f"{name}.dropout" for name, draft in drafts.items() if draft.dropout != NONE}
    result = {}
    for name, draft in drafts.items():
        wires = [
            w if w.layer == name else evolve(w, layer=dropped.get(w.layer, w.layer)) for w in draft.wires
        ]
        result[name] = evolve(draft, wires=wires)
        if name in dropped:
            copied = [Wire(name, Timing.SAME, draft.at)]
            result[dropped[name]] = Draft(
                draft.at, rules.Dropout(draft.dropout), copied, reverse=draft.reverse
            )
    return result
