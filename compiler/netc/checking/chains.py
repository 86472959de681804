"""Checks control chains: their names, their nesting, and that each of them can end."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping

from attrs import frozen

from netc.base import limits
from netc.base.diagnostics import Report
from netc.base.errors import listing
from netc.checking.layers import Draft
from netc.checking.names import by_name, distinct, restated
from netc.ir.task import NONWORD, WORD
from netc.syntax import tree
from netc.syntax.program import Program

END = "end"  # where `then` and a valve may lead, besides a control node
PHONEME_AREAS = ("vowels", "consonants")
SYLLABLE_AREA = "syllables"
SOUND_AREA = "sounds"
RACE = "respond"  # the chain that the `respond` statements make


@frozen
class Plan:
    """Where the syllables, or the sounds, of a trained output go."""

    output: tree.Name
    controls: list[tree.Control]


@frozen
class Chains:
    chains: dict[str, tree.Chain]  # the top chain first
    positions: dict[str, list[tree.Control]]  # for each slot in spoken order, where its syllables go
    plan: Plan | None = None  # by syllables
    sounds: Plan | None = None  # a control node for each step of the output
    race: tuple[tree.Area, ...] = ()  # a lexical decision beside the chains

    @property
    def spoken(self) -> Plan | None:
        return self.plan or self.sounds

    def is_planned(self, control: tree.Control) -> bool:
        return self.plan is not None and any(control is planned for planned in self.plan.controls)


def says_a_step(control: tree.Control) -> bool:
    return any(area.slot and area.says and area.name.text == SOUND_AREA for area in control.areas)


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


def check_chains(program: Program, layers: Mapping[str, Draft], report: Report) -> Chains:
    outputs = [name for name, draft in layers.items() if draft.is_output]
    declared = program.all(tree.Chain)
    races = _race(program.all(tree.Respond), report)
    beside = _race_beside(declared, races)
    chains = by_name(report, "chain", declared if beside else [*declared, *races])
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
            for area in control.areas:
                if area.slot and not says_a_step(control):
                    positions[area.slot.text].append(control)
            if control.through and control.through.text not in seen:
                collect(chains[control.through.text], seen)

    collect(chains[top], set())
    plans = [Plan(_slot_of(controls[0]), controls) for name, controls in positions.items() if name in layers]
    for plan in plans[1:]:
        report.error(plan.output.span, f"the chains speak one output, and that is '{plans[0].output.text}'")
    slots = {name: controls for name, controls in positions.items() if name not in layers}
    if layers and not program.has(tree.Stem, tree.Suffixes):
        for name, controls in slots.items():
            report.unknown(_slot_of(controls[0]).span, "output", name, outputs)
        slots = {}
    sounds = _sounds(chains, report)
    if sounds and (plans or slots):
        report.error(sounds.output.span, "the chains speak either syllables or an output's sounds, not both")
    elif sounds and sounds.output.text not in outputs:
        report.unknown(sounds.output.span, "output", sounds.output.text, outputs)
        sounds = None
    return Chains({top: chains[top], **chains}, slots, plans[0] if plans else None, sounds, beside)


def _sounds(chains: dict[str, tree.Chain], report: Report) -> Plan | None:
    """The control nodes that say an output's steps stand together, and a run takes them in order."""
    controls = [control for chain in chains.values() for control in chain.controls if says_a_step(control)]
    if not controls:
        return None
    output = _slot_of(controls[0])
    chain = next(chain for chain in chains.values() if controls[0] in chain.controls)
    row = chain.controls[chain.controls.index(controls[0]) :]
    for place, control in enumerate(controls):
        if _slot_of(control).text != output.text:
            report.error(_slot_of(control).span, f"the chains speak one output, and that is '{output.text}'")
        elif control not in row[place : place + 1] or control.optional or control.through or control.then:
            title = "an output's sounds are said in a row, without 'optional', 'through' or 'then'"
            report.error(control.name.span, title, f"write: sound[1..20] says sounds of {output.text}")
        else:
            continue
        break
    return Plan(output, controls)


def _race_beside(chains: list[tree.Chain], races: list[tree.Chain]) -> tuple[tree.Area, ...]:
    """A lexical decision goes on beside the model's chains, unless one of them passes through it."""
    areas = races[0].controls[0].areas if races else ()
    is_called = any(c.through and c.through.text == RACE for chain in chains for c in chain.controls)
    return areas if chains and _decides(areas) and not is_called else ()


def _decides(areas: Iterable[tree.Area]) -> bool:
    return any(area.response and area.response.text == NONWORD for area in areas)


def _slot_of(control: tree.Control) -> tree.Name:
    return next(area.slot for area in control.areas if area.slot)


def _race(statements: list[tree.Respond], report: Report) -> list[tree.Chain]:
    """All `respond` statements make one control node, which looks at their pools after every step."""
    if not statements:
        return []
    # A file may restate the criterion of a pool that it imports.
    areas = tuple(restated(report, "criterion for", (statement.area for statement in statements)).values())
    name = statements[0].keyword
    _check_answers(areas, report)
    every_step = tree.Formula((1.0,), name.span)
    return [tree.Chain(name, (tree.Control(False, name, areas, every_step, None, None, None, None),), ())]


def _check_answers(areas: tuple[tree.Area, ...], report: Report) -> None:
    decides = _decides(areas)
    for area in areas:
        if area.response is None:
            if decides:
                hint = f"write: respond {WORD} from {area.name.text}"
                report.error(area.name.span, "in a lexical decision, each criterion names its answer", hint)
        elif area.response.text not in (WORD, NONWORD):
            hint = f"write {WORD}, {NONWORD} or nothing; the winning node's name is the output"
            report.error(
                area.response.span, f"'{area.response.text}' is no answer of a lexical decision", hint
            )
        elif not decides:
            hint = f"add its rival, as in: respond {NONWORD} from POOL above 0.5"
            report.warn(area.response.span, f"this has no effect, since nothing can answer '{NONWORD}'", hint)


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
        area = control.areas[0] if control.areas else None
        if (needless := control.above or control.boost) and not area:
            report.error(needless.span, "this is about a winner, but the control node selects nothing")
        if says_a_step(control):
            continue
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
        if RACE in (top, name):
            hint = (
                f"only a lexical decision can race beside a chain, and needs 'respond {NONWORD}'; "
                "or else write in your chain: NAME says POOL above X"
            )
        report.error(chains[name].name.span, f"both '{top}' and '{name}' could start a run", hint)
    level = {top}
    for _ in range(limits.CHAIN_DEPTH):
        level = {below for name in level for below in lower[name]}
    if level:
        report.error(chains[top].name.span, f"chains are nested more than {limits.CHAIN_DEPTH} deep")
    return top
