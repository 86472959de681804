"""Checks each layer by itself: its kind, size, settings and the names of its sources."""

from collections.abc import Mapping
from typing import Any

from attrs import Factory, define, evolve

from netc.base import limits
from netc.base.diagnostics import Report
from netc.checking.codings import check_coding
from netc.checking.names import restated
from netc.checking.parameters import Parameters
from netc.checking.settings import Specification, choice, declare, known_settings
from netc.ir.alphabet import Alphabet
from netc.ir.arrays import NONE
from netc.ir.coding import Coding
from netc.ir.layers import Activation, Operation
from netc.ir.parameters import ANY, Range
from netc.syntax import tree
from netc.syntax.program import Program

_ACTIVATIONS = {name.lower(): Activation[name] for name in ("TANH", "LOGISTIC", "SOFTMAX", "LINEAR")}
_FORMS = {
    **{name: f"100 {name}" for name in _ACTIVATIONS},
    "srn": "srn(100, tanh)",
    "lstm": "lstm(100)",
    "attention": "attention(LAYER) from LAYER",
    "word_nodes": "word_nodes from LAYER { width = 0.5 }",
    "sum": "sum from NODES",
    "maximum": "maximum from NODES",
    "blend": "blend(LAYER) from NODES",
    "mix": "mix(GATE) from OUTPUT, OUTPUT",
}
_SETTINGS: Specification = {
    "within": (None, Range(0)),
    "bias": (None, ANY),
    "dropout": (None, Range(0, 0.99)),
}
_NODE_SETTINGS: Specification = {"width": (1, Range(1e-6))}
_UNSIZED = ("attention", "word_nodes", "sum", "maximum", "blend", "mix")
_SIZE = Range(1, limits.LAYER_WIDTH, whole=True)


@define
class Wire:
    layer: str
    timing: str  # same, previous, last or all
    at: tree.Name
    spread: int = NONE
    block: str = ""  # the name of its weights, if they come from a part


@define
class Draft:
    """A layer whose clock and place in the order are not known yet."""

    at: tree.Name
    operation: Operation
    wires: list[Wire] = Factory(list)
    coding: Coding | None = None
    reverse: bool = False
    fields: dict[str, Any] = Factory(dict)  # of the IR's Layer
    store: str = ""  # of a blend


def declare_layers(program: Program, parameters: Parameters, report: Report) -> dict[str, tree.Layer]:
    """Make each layer's size and settings parameters, such as `encoder.size`."""
    statements = restated(report, "layer", program.all(tree.Layer))
    for number, (name, statement) in enumerate(statements.items()):
        if number == limits.LAYERS:
            report.error(statement.name.span, f"the limit is {limits.LAYERS} layers")
            report.stop_on_errors()
        if not name or "." in name or name == "bias":
            report.error(statement.name.span, f"'{name}' cannot name a layer", "choose another name")
        kind = statement.form.kind.text if isinstance(statement.form, tree.Shape) else None
        settings = _NODE_SETTINGS if kind == "word_nodes" else {} if kind in _UNSIZED[2:] else _SETTINGS
        known = [key for key in (*settings, *["gain"] * (kind == "word_nodes")) if kind or key != "dropout"]
        declare(parameters, f"{name}.", known_settings(report, "layer", statement.settings, known), settings)
        if isinstance(statement.form, tree.Shape) and statement.form.arguments and kind not in _UNSIZED:
            parameters.declare(f"{name}.size", statement.form.arguments[0], _SIZE)
    return statements


def check_layers(
    statements: Mapping[str, tree.Layer],
    alphabets: Mapping[str, Alphabet],
    parameters: Parameters,
    report: Report,
    borrowed: Mapping[str, Draft],
) -> dict[str, Draft]:
    """`borrowed` are the layers of the parts."""
    drafts = dict(borrowed)
    for name, statement in statements.items():

        def setting(key: str, name: str = name) -> int:
            return parameters.index(f"{name}.{key}") if f"{name}.{key}" in parameters else NONE

        draft = drafts[name] = Draft(statement.name, Operation.UNITS, reverse=bool(statement.reverse))
        for source in statement.sources:
            spread = parameters.index_of(source.within, Range(0)) if source.within else setting("within")
            draft.wires.append(
                Wire(source.layer.text, source.timing.text if source.timing else "same", source.layer, spread)
            )
        if isinstance(statement.form, tree.Coding):
            draft.coding = check_coding(statement.form, not statement.sources, alphabets, report)
            draft.operation = Operation.UNITS if statement.sources else Operation.INPUT
            draft.fields["activation"] = (
                Activation.SOFTMAX if draft.coding and draft.coding.softmax else Activation.LOGISTIC
            )
        else:
            _check_shape(draft, statement.form, setting("within"), report)
            draft.fields["size"] = setting("size")
        draft.fields["bias"] = setting("bias")
        draft.fields["dropout"] = setting("dropout")
        draft.fields["width"] = setting("width")
        for gain in (given for given in statement.settings if given.name.text == "gain"):
            draft.fields["gain"] = parameters.with_variables(gain.value, ["frequency"])
    for name in statements:
        _check_wires(drafts[name], drafts, report)
    return _with_dropout(drafts)


def _check_shape(draft: Draft, shape: tree.Shape, spread: int, report: Report) -> None:
    kind, arguments = shape.kind.text, shape.arguments
    if kind not in _FORMS:
        report.unknown(shape.kind.span, "kind of layer", kind, _FORMS)
        return
    # Attention, a blend and a mix name a layer in their brackets.
    named = arguments[0].terms[0] if arguments and len(arguments[0].terms) == 1 else None
    counts = (1, 2) if kind == "srn" else (0,) if kind in ("word_nodes", "sum", "maximum") else (1,)
    wired = [wire.timing for wire in draft.wires] == ["same"] * (2 if kind == "mix" else 1)
    if len(arguments) not in counts or (
        kind in _UNSIZED and not (wired and (isinstance(named, tree.Name) or not arguments))
    ):
        report.error(
            shape.kind.span, f"this is not how '{kind}' is written", f"write it as in: {_FORMS[kind]}"
        )
    elif kind in _UNSIZED:
        draft.operation = Operation[kind.upper()]
        if isinstance(named, tree.Name) and kind == "blend":
            draft.store = named.text
        elif isinstance(named, tree.Name):
            draft.wires.insert(
                *(
                    (0, Wire(named.text, "all", named))
                    if kind == "attention"
                    else (2, Wire(named.text, "same", named))
                )
            )
    elif kind in _ACTIVATIONS:
        draft.fields["activation"] = _ACTIVATIONS[kind]
    else:
        draft.operation = Operation.LSTM if kind == "lstm" else Operation.UNITS
        units = (
            tree.Setting(shape.kind._replace(text="kind of unit"), arguments[1]) if arguments[1:] else None
        )
        draft.fields["activation"] = _ACTIVATIONS[choice(report, units, _ACTIVATIONS)]
        if not any((wire.layer, wire.timing) == (draft.at.text, "previous") for wire in draft.wires):
            draft.wires.append(Wire(draft.at.text, "previous", draft.at, spread))


def _check_wires(draft: Draft, statements: Mapping[str, Draft], report: Report) -> None:
    if draft.store and draft.store not in statements:
        report.unknown(draft.at.span, "layer", draft.store, statements)
    for index, wire in enumerate(draft.wires):
        if wire.layer not in statements:
            report.unknown(wire.at.span, "layer", wire.layer, statements)
        elif any((wire.layer, wire.timing) == (other.layer, other.timing) for other in draft.wires[:index]):
            report.error(wire.at.span, f"'{draft.at.text}' receives from '{wire.layer}' twice")
        elif draft.operation == Operation.ATTENTION and not statements[wire.layer].wires:
            report.error(wire.at.span, "attention compares layers, not inputs", "put a layer between")


def _with_dropout(drafts: dict[str, Draft]) -> dict[str, Draft]:
    """Other layers see a layer through its dropout, while its own context stays whole."""
    dropped = {
        name: f"{name}.dropout"
        for name, draft in drafts.items()
        if draft.fields["dropout"] != NONE and draft.operation != Operation.DROPOUT
    }
    result = {}
    for name, draft in drafts.items():
        wires = [
            w if w.layer == name else evolve(w, layer=dropped.get(w.layer, w.layer)) for w in draft.wires
        ]
        result[name] = evolve(
            draft, wires=wires, fields=draft.fields | {"dropout": NONE} if name in dropped else draft.fields
        )
        if name in dropped:
            fields = {"dropout": draft.fields["dropout"]}
            result[dropped[name]] = Draft(
                draft.at, Operation.DROPOUT, [Wire(name, "same", draft.at)], None, draft.reverse, fields
            )
    return result
