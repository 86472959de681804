"""Checks what is particular to layers that step with events: settling, and tasks that share the network."""

from collections.abc import Mapping

from netc.base.diagnostics import Report
from netc.checking.codings import OF_EVENTS
from netc.checking.layers import Draft
from netc.checking.names import restated
from netc.checking.parameters import Parameters
from netc.checking.settings import EXAMPLES, SETTLE, TASK, choice, declare, known_settings
from netc.ir import groups as rules
from netc.ir.groups import Activation
from netc.ir.network import DURATION, GRACE
from netc.ir.projections import Timing
from netc.ir.stages import Events
from netc.ir.task import Use
from netc.syntax import tree
from netc.syntax.program import Program

_NEED_EVENTS = (tree.Settle, tree.Examples, tree.Task)
_INTEGRATE = "integrate"
_INTEGRATED = ("inputs", "outputs")
_STARTS = {Activation.LOGISTIC: (0, 1), Activation.TANH: (-1, 1)}


def declare_events(
    program: Program, statements: Mapping[str, tree.Layer], parameters: Parameters, report: Report
) -> Events | None:
    """The layers' clock, if their inputs and outputs are those of examples."""
    kinds = [layer.form.kind for layer in statements.values() if isinstance(layer.form, tree.Coding)]
    of_events = [kind for kind in kinds if kind.text in OF_EVENTS]
    hint = f"code every input and output as {', '.join(OF_EVENTS[:-1])} or {OF_EVENTS[-1]}"
    if not of_events:
        for statement in program.statements:
            if isinstance(statement, _NEED_EVENTS):
                report.error(program.spans[id(statement)], "this is for layers that step with events", hint)
        return None
    for kind in kinds:
        if kind not in of_events:
            report.error(kind.span, f"'{kind.text}' cannot be mixed with '{of_events[0].text}'", hint)
    settings = (setting for statement in program.all(tree.Examples) for setting in statement.settings)
    declare(parameters, "examples.", known_settings(report, "examples", settings, EXAMPLES), EXAMPLES)
    if program.has(tree.Settle):
        given = known_settings(report, "settling", _settle_settings(program), [*SETTLE, _INTEGRATE])
        declare(parameters, "settle.", given, SETTLE)
    for name, task in restated(report, "task", program.all(tree.Task)).items():
        if name in ("", "settle", "examples"):
            report.error(task.name.span, f"'{name}' cannot name a task", "choose another name")
        declare(parameters, f"{name}.", known_settings(report, "task", task.settings, TASK), TASK)
    return Events(program.has(tree.Settle))


def _settle_settings(program: Program) -> list[tree.Setting]:
    return [setting for statement in program.all(tree.Settle) for setting in statement.settings]


def check_events(
    program: Program,
    statements: Mapping[str, tree.Layer],
    drafts: Mapping[str, Draft],
    parameters: Parameters,
    report: Report,
) -> None:
    """In a network that settles, this gives the layers their rule, and the projections their timing."""
    for statement in program.statements:
        if isinstance(statement, tree.Part | tree.Decide | tree.Reading):
            report.error(program.spans[id(statement)], "this is not for layers that step with events")
    settles = program.has(tree.Settle)
    for name in (*(f"examples.{key}" for key in EXAMPLES), *(f"settle.{key}" for key in SETTLE)):
        parameters.find(name)
    if settles and parameters.values()[GRACE] >= parameters.values()[DURATION]:
        report.error(
            program.span_of(tree.Settle), "the grace must be shorter than the duration, or no target counts"
        )
    for name, draft in drafts.items():
        if draft.reverse or isinstance(draft.rule, rules.Attention | rules.Underived):
            report.error(draft.at.span, f"'{name}' needs a whole word at once, and events come one by one")
        for wire in draft.wires:
            if wire.timing == Timing.LAST:
                report.error(
                    wire.at.span, "events have no 'last'", "a layer's context carries what came before"
                )
        if settles and draft.wires:
            _settle(name, draft, statements.get(name), drafts, program, parameters, report)


def _settle(
    name: str,
    draft: Draft,
    statement: tree.Layer | None,
    drafts: Mapping[str, Draft],
    program: Program,
    parameters: Parameters,
    report: Report,
) -> None:
    if statement is None or not isinstance(draft.rule, rules.Instant):
        hint = "write plain units, as in: 100 logistic; 'time_constant' slows them, and 'noise' in training varies them"
        report.error(draft.at.span, "a layer that settles has plain units, and no dropout", hint)
        return
    settings = (*_settle_settings(program), *statement.settings)
    of_inputs = choice(report, {s.name.text: s for s in settings}.get(_INTEGRATE), _INTEGRATED) == "inputs"
    activation = draft.rule.activation
    if activation == Activation.SOFTMAX and (not of_inputs or f"{name}.start" in parameters):
        report.error(draft.at.span, "softmax units integrate their inputs, and start out even")
    start = parameters.find(f"{name}.start")
    if f"{name}.start" in parameters and activation in _STARTS:
        low, high = _STARTS[activation]
        if not low < parameters.values()[f"{name}.start"] < high:
            report.error(draft.at.span, f"these units start between {low} and {high}, and at neither end")
    draft.rule = rules.Settling(activation, parameters.index(f"{name}.time_constant"), of_inputs, start)
    for source in statement.sources:
        if source.timing and source.timing.text == "previous":
            hint = "leave out 'previous'"
            report.error(
                source.timing.span, "layers that settle all receive each other's previous tick", hint
            )
    for wire in draft.wires:
        wire.block = f"{wire.layer}->{name}"
        if wire.layer in drafts and drafts[wire.layer].wires:
            wire.timing = Timing.PREVIOUS


def check_uses(
    program: Program,
    drafts: Mapping[str, Draft],
    places: Mapping[str, int],
    parameters: Parameters,
    report: Report,
) -> tuple[Use, ...]:
    ported = [name for name, draft in drafts.items() if draft.port]
    outputs = [name for name in ported if drafts[name].is_output]
    uses = []
    for name, task in restated(Report(), "task", program.all(tree.Task)).items():
        for key in TASK:
            parameters.find(f"{name}.{key}")
        sides = []
        for names, known in ((task.given, ported), (task.wanted, outputs), (task.without, outputs)):
            for layer in names:
                if layer.text not in known:
                    report.unknown(
                        layer.span, "output" if known is outputs else "input or output", layer.text, known
                    )
            sides.append(tuple(sorted({places[layer.text] for layer in names if layer.text in known})))
        for layer in task.without:
            if layer.text in (other.text for other in task.given + task.wanted):
                report.error(layer.span, f"this task cannot both use '{layer.text}' and do without it")
        for layer in (layer for layer in task.given + task.without if layer.text in outputs):
            if getattr(drafts[layer.text].rule, "activation", None) == Activation.SOFTMAX:
                report.error(layer.span, "softmax units cannot be clamped")
        uses.append(Use(name, *sides))
    return tuple(uses)
