"""Checks control chains: their names, their nesting, and that each of them can end."""

from collections import defaultdict
from collections.abc import Callable, Iterable

from attrs import frozen

from netc.base import limits
from netc.base.diagnostics import Report
from netc.base.errors import listing
from netc.checking.names import by_name, distinct
from netc.syntax import tree
from netc.syntax.program import Program

END = "end"  # where `then` and a valve may lead, besides a control node
PHONEME_AREAS = ("vowels", "consonants")
SYLLABLE_AREA = "syllables"
STEM = "stem"  # the slot that stems fill


@frozen
class Chains:
    chains: dict[str, tree.Chain]  # the top chain first
    positions: dict[str, list[tree.Control]]  # for each slot in spoken order, where its syllables go


def successor(chain: tree.Chain, control: tree.Control) -> str:
    """Where a run goes after a control node, unless a valve turns it."""
    if control.then:
        return control.then.text
    following = chain.controls[chain.controls.index(control) + 1 :]
    return following[0].name.text if following else END


def reachable(starts: Iterable[str], onward: Callable[[str], Iterable[str]]) -> list[str]:
    found = list(starts)
    for name in found:
        found += [following for following in dict.fromkeys(onward(name)) if following not in found]
    return found


def check_chains(program: Program, report: Report) -> Chains:
    chains = by_name(report, "chain", program.all(tree.Chain))
    controls = [control for chain in chains.values() for control in chain.controls]
    if len(controls) > limits.CONTROLS:
        report.error(controls[limits.CONTROLS].name.span, f"the limit is {limits.CONTROLS} control nodes")
        return Chains({}, {})
    errors = len(report.errors)
    distinct(report, "control node", (control.name for control in controls))
    for chain in chains.values():
        _check_names(chain, chains, report)
    if len(report.errors) > errors or not chains:
        return Chains({}, {})
    for chain in chains.values():
        _check_routes(chain, report)
    top = _top(chains, report)
    if len(report.errors) > errors:
        return Chains({}, {})
    positions: dict[str, list[tree.Control]] = defaultdict(list)

    def collect(chain: tree.Chain, seen: set[str]) -> None:
        seen.add(chain.name.text)
        for control in chain.controls:
            if control.area and control.area.slot:
                positions[control.area.slot.text].append(control)
            if control.through and control.through.text not in seen:
                collect(chains[control.through.text], seen)

    collect(chains[top], set())
    return Chains({top: chains[top], **chains}, dict(positions))


def _check_names(chain: tree.Chain, chains: dict[str, tree.Chain], report: Report) -> None:
    places = [*(control.name.text for control in chain.controls), END]
    if not chain.controls:
        report.error(chain.name.span, f"the chain '{chain.name.text}' has no control nodes")
    distinct(report, "valve", (valve.name for valve in chain.valves))
    for valve in chain.valves:
        if valve.name.text == "onward":
            report.error(
                valve.name.span, "'onward' names the valve that goes straight on", "choose another name"
            )
        if valve.origin.text not in places[:-1]:
            report.unknown(
                valve.origin.span, "control node in this chain called", valve.origin.text, places[:-1]
            )
    for name in [
        *(control.then for control in chain.controls),
        *(valve.destination for valve in chain.valves),
    ]:
        if name and name.text not in places:
            report.unknown(name.span, "control node in this chain called", name.text, places)
    for control in chain.controls:
        if control.name.text == END:
            report.error(control.name.span, f"'{END}' means the end of a chain", "choose another name")
        if control.through and control.through.text not in chains:
            report.unknown(control.through.span, "chain", control.through.text, chains)
        area = control.area
        if (needless := control.above or control.boost) and not area:
            report.error(needless.span, "this is about a winner, but the control node selects nothing")
        if area and area.slot and (area.name.text != SYLLABLE_AREA or area.says or not control.through):
            example = f"write: {control.name.text} selects syllables of {area.slot.text} through CHAIN"
            report.error(
                area.name.span, "a morph is spoken as syllables, each through a lower chain", example
            )
        elif area and area.name.text in PHONEME_AREAS and not area.says:
            report.error(area.name.span, f"{area.name.text} are spoken", f"write: says {area.name.text}")


def _check_routes(chain: tree.Chain, report: Report) -> None:
    routes: dict[str, list[str]] = {END: []}
    for control, following in zip(
        chain.controls, [*(c.name.text for c in chain.controls[1:]), END], strict=True
    ):
        name = control.name.text
        turns = [valve.destination.text for valve in chain.valves if valve.origin.text == name]
        routes[name] = [successor(chain, control), *turns, *([following] if control.optional else [])]
    visited = reachable([chain.controls[0].name.text], routes.__getitem__)
    ending = reachable([END], lambda place: [name for name, onward in routes.items() if place in onward])
    trapped = [c for c in chain.controls if c.name.text in visited and c.name.text not in ending]
    if trapped:
        culprit = next(control.then for control in reversed(trapped) if control.then)
        report.error(
            culprit.span,
            f"the chain '{chain.name.text}' cannot end: no route leads out of {listing((c.name.text for c in trapped), 'and')}",
            f"add a way out, such as: valve done from {trapped[-1].name.text} to {END}",
        )
    for control in chain.controls:
        if control.name.text not in visited:
            report.warn(control.name.span, f"no route leads to the control node '{control.name.text}'")


def _top(chains: dict[str, tree.Chain], report: Report) -> str:
    """The chain that a run starts in: the one that no other passes through."""
    calls = {name: [c.through for c in chain.controls if c.through] for name, chain in chains.items()}
    lower = {name: [call.text for call in made] for name, made in calls.items()}
    for name, made in calls.items():
        for call in made:
            if name in reachable([call.text], lower.__getitem__):
                report.error(call.span, f"the chain '{name}' cannot end: it passes through itself")
                return name
    top, *others = [name for name in chains if not any(name in below for below in lower.values())]
    for name in others:
        hint = f"a model has one top chain; add 'through {name}' to a control node, or remove a chain"
        report.error(chains[name].name.span, f"both '{top}' and '{name}' could start a run", hint)
    level = {top}
    for _ in range(limits.CHAIN_DEPTH):
        level = {below for name in level for below in lower[name]}
    if level:
        report.error(chains[top].name.span, f"chains are nested more than {limits.CHAIN_DEPTH} deep")
    return top
