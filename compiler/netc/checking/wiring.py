"""Works out when each layer runs: its clock, and its place in the order."""

from collections.abc import Mapping
from graphlib import CycleError, TopologicalSorter

from attrs import frozen

from netc.base.diagnostics import Report
from netc.base.errors import listing
from netc.checking.chains import reachable
from netc.checking.layers import Draft, Wire
from netc.ir import groups as rules
from netc.ir.coding import Coding
from netc.ir.projections import Timing

Clock = Coding | None  # the sequence that a layer steps with; None if it runs once a word


@frozen
class Wiring:
    clocks: dict[str, Clock]
    stages: list[list[str]]  # layers that feed each other across steps share a stage


def check_wiring(drafts: Mapping[str, Draft], report: Report) -> Wiring:
    feeders = _feeders(drafts, report)
    _check_read_outs(drafts, feeders, report)
    outputs = [name for name, draft in drafts.items() if draft.coding and draft.wires]
    clocks: dict[str, Clock] = {}
    for name in feeders:
        served = [drafts[output].coding for output in outputs if name in feeders[output]]
        clocks[name] = _clock(drafts[name], clocks, served)
        is_own = not drafts[name].part and (drafts[name].has_weights or not drafts[name].wires)
        if is_own and not served and not _is_read(name, drafts, feeders):
            report.warn(drafts[name].at.span, f"no output depends on '{name}'")
    for name, draft in drafts.items():
        _check_layer(name, draft, drafts, clocks, report)
    _check_after_alignment(drafts, feeders, report)
    stages = _stages(feeders)
    for stage in stages:
        looped = [
            w
            for name in stage
            for w in drafts[name].wires
            if w.layer in stage and w.timing in (Timing.LAST, Timing.ALL)
        ]
        if looped or len({(clocks[name], drafts[name].reverse) for name in stage}) > 1:
            title = f"{listing(stage, 'and')} feed each other, so they must step together, in one direction"
            report.error(drafts[stage[-1]].at.span, title)
    return Wiring(clocks, stages)


def _check_after_alignment(
    drafts: Mapping[str, Draft], feeders: Mapping[str, list[str]], report: Report
) -> None:
    """An aligned output is said a letter at a time, so what it feeds cannot wait for the word's end."""
    aligned = {name for name, draft in drafts.items() if draft.coding and draft.coding.along}
    for name, draft in drafts.items():
        looks_ahead = draft.reverse or any(wire.timing in (Timing.LAST, Timing.ALL) for wire in draft.wires)
        if looks_ahead and aligned.intersection(feeders[name]):
            hint = "feed it the same step of a reversed layer"
            report.error(
                draft.at.span, f"'{name}' steps with an aligned output, so it cannot take a whole word", hint
            )


def check_event_wiring(drafts: Mapping[str, Draft], report: Report) -> Wiring:
    """Every layer steps with the events, so none has a sequence of its own."""
    feeders = _feeders(drafts, report)
    served = {layer for name, draft in drafts.items() if draft.is_output for layer in feeders[name]}
    for name, draft in drafts.items():
        if name not in served and not isinstance(draft.rule, rules.Dropout):
            report.warn(draft.at.span, f"no output depends on '{name}'")
    return Wiring(dict.fromkeys(drafts), _stages(feeders))


def _feeders(drafts: Mapping[str, Draft], report: Report) -> dict[str, list[str]]:
    """All that each layer depends on, in the order in which the layers can run."""
    order = _order(drafts, report)
    return {name: reachable([name], lambda layer: (w.layer for w in drafts[layer].wires)) for name in order}


def _stages(feeders: Mapping[str, list[str]]) -> list[list[str]]:
    """A layer has more feeders than any layer that feeds it, unless it feeds that one too."""
    groups: dict[frozenset[str], list[str]] = {}
    for name, found in feeders.items():
        groups.setdefault(frozenset(found), []).append(name)
    return [groups[key] for key in sorted(groups, key=len)]


def _is_read(name: str, drafts: Mapping[str, Draft], feeders: Mapping[str, list[str]]) -> bool:
    """Whether word nodes, or what they store, depend on a layer."""
    read = [other for other, draft in drafts.items() if isinstance(draft.rule, rules.Underived)]
    read += [draft.code for draft in drafts.values() if draft.code]
    return any(name in feeders[layer] for layer in read)


def _codes(draft: Draft) -> list[str]:
    """The layer whose activations for every training word this one keeps, if there is one."""
    if isinstance(draft.rule, rules.Radial):
        return [draft.wires[0].layer]
    return [draft.code] if draft.code else []


def _check_read_outs(drafts: Mapping[str, Draft], feeders: Mapping[str, list[str]], report: Report) -> None:
    """Word nodes are read only by sum, maximum and blend, and no error can pass back through them."""
    for name, draft in drafts.items():
        for wire in draft.wires:
            sent = drafts[wire.layer].rule
            if isinstance(sent, rules.Radial) != isinstance(draft.rule, rules.ReadOut) or isinstance(
                sent, rules.Mix
            ):
                hint = "word nodes are read by sum, maximum and blend, which read nothing else; nothing reads a mix"
                report.error(wire.at.span, f"'{name}' cannot receive '{wire.layer}'", hint)
        if isinstance(draft.rule, rules.Mix):
            _check_mix(draft, drafts, report)
        must_be_fixed = _codes(draft)
        if draft.has_weights and not draft.frozen:
            must_be_fixed.append(name)
        for layer in must_be_fixed:
            if any(isinstance(drafts[feeder].rule, rules.Underived) for feeder in feeders[layer]):
                hint = "only the layers of a frozen part can follow word nodes"
                report.error(
                    draft.at.span, f"'{layer}' depends on word nodes, so it cannot be trained or stored", hint
                )
    report.stop_on_errors()


def _check_mix(draft: Draft, drafts: Mapping[str, Draft], report: Report) -> None:
    outputs = [drafts[wire.layer] for wire in draft.wires]
    has_gate = draft.rule == rules.Mix(gated=False) or isinstance(
        outputs.pop().rule, rules.Sum | rules.Maximum
    )
    draft.coding = outputs[0].coding
    are_alike = all(each.coding and each.coding == draft.coding and each.has_weights for each in outputs)
    if len(outputs) < 2 or not are_alike or not has_gate:
        report.error(
            draft.at.span,
            "a mix takes two outputs with one coding, and a sum or a maximum as its gate",
            "without a gate, it takes two or more",
        )


def _order(drafts: Mapping[str, Draft], report: Report) -> list[str]:
    needs = {
        name: [w.layer for w in draft.wires if w.timing != Timing.PREVIOUS] for name, draft in drafts.items()
    }
    try:
        return list(TopologicalSorter(needs).static_order())
    except CycleError as error:
        circle = error.args[1]
        at = next(wire.at for wire in drafts[circle[1]].wires if wire.layer == circle[0])
        hint = f"write 'previous {at.text}' to use its activation from the step before"
        report.error(at.span, f"these layers wait for each other: {' -> '.join(circle)}", hint)
        report.stop_on_errors()
        raise


def _clock(draft: Draft, clocks: Mapping[str, Clock], served: list[Clock]) -> Clock:
    if draft.coding and not draft.coding.follows_input:
        return draft.coding
    stepping = (
        clocks.get(wire.layer) for wire in draft.wires if wire.timing in (Timing.SAME, Timing.PREVIOUS)
    )
    if clock := next(filter(None, stepping), None):
        return clock
    recurrent = isinstance(draft.rule, rules.Leaky) or any(
        wire.timing == Timing.PREVIOUS for wire in draft.wires
    )
    return next(iter(served), None) if recurrent else None


def _described(clock: Clock) -> str:
    return f"steps with the {clock.role} {clock.alphabet.column}" if clock else "runs once a word"


def _check_layer(
    name: str, draft: Draft, drafts: Mapping[str, Draft], clocks: Mapping[str, Clock], report: Report
) -> None:
    clock = clocks[name]
    if draft.coding and draft.coding.ahead:
        if not clock or clock.role != "input" or clock.clusters or clock.alphabet != draft.coding.alphabet:
            hint = f"feed it, step by step, from an input symbols({draft.coding.alphabet.column})"
            report.error(
                draft.at.span, f"'{name}' predicts the next symbol, but does not step with its input", hint
            )
    elif draft.coding and draft.coding.along:
        if (
            not clock
            or clock.role != "input"
            or clock.clusters
            or clock.whole
            or clock.alphabet.column != draft.coding.along
        ):
            hint = f"feed it, step by step, from an input symbols({draft.coding.along})"
            report.error(draft.at.span, f"'{name}' is aligned, but does not step with the letters", hint)
    elif clock and clock.follows_input:
        report.error(draft.at.span, f"'{name}' has no input to step with")
    if draft.reverse and not isinstance(draft.rule, rules.Dropout) and not (clock and clock.role == "input"):
        report.error(draft.at.span, f"'{name}' {_described(clock)}, and only an input can be read in reverse")
    for coded in _codes(draft):
        if drafts[coded].is_whole and not draft.code:
            continue
        if clocks[coded] or not drafts[coded].has_weights:
            report.error(
                draft.at.span,
                f"'{coded}' {_described(clocks[coded])}, and a word's code must be one layer of units, run once",
            )
    for wire in draft.wires:
        if fault := _fault(name, clock, wire, clocks[wire.layer]):
            report.error(wire.at.span, *fault)
        elif wire.timing == Timing.PREVIOUS and (coding := drafts[wire.layer].coding) and coding.ahead:
            report.error(
                wire.at.span, "the previous prediction's target is the current input", "use the input"
            )


def _fault(name: str, clock: Clock, wire: Wire, sender: Clock) -> tuple[str, str] | None:
    source = f"'{wire.at.text}' {_described(sender)}"
    if wire.timing in (Timing.LAST, Timing.ALL) and not (sender and sender.role == "input"):
        return (
            f"{source}, so it has no steps that are over by now",
            "only an input's layers can be read that way",
        )
    if wire.timing == Timing.PREVIOUS and not sender:
        return f"{source}, so it has no previous step", "leave out 'previous'"
    if wire.timing in (Timing.SAME, Timing.PREVIOUS) and sender and sender != clock:
        hint = f"write 'last {wire.at.text}' to take its final state" if sender.role == "input" else ""
        return f"{source}, but '{name}' {_described(clock)}", hint
    return None
