"""Checks stems and suffixes: their morphs, classes and competitors."""

import math
from collections.abc import Sequence

from attrs import frozen

from netc.base import limits
from netc.base.diagnostics import Report
from netc.checking.chains import Chains
from netc.checking.conditions import Conditions
from netc.checking.frames import Framed, Frames
from netc.checking.names import by_name
from netc.ir.arrays import NONE
from netc.ir.morphology import Morph
from netc.ir.phonology import Phonology
from netc.ir.task import STEM
from netc.syntax import tree
from netc.syntax.program import Program


@frozen
class Allomorph:
    morph: Morph
    syllables: tuple[Framed, ...]
    at: tree.Name


@frozen
class Entry:
    """A stem or a suffix slot. Its first allomorph whose condition holds is the one used."""

    name: tree.Name
    allomorphs: tuple[Allomorph, ...]
    classes: tuple[int, ...] = ()
    frequency: float = 0.0

    @property
    def morphs(self) -> tuple[Morph, ...]:
        return tuple(allomorph.morph for allomorph in self.allomorphs)


@frozen
class Words:
    phonology: Phonology
    conditions: Conditions
    forbidden: tuple[int, ...]
    stems: list[Entry]
    slots: list[Entry]  # in spoken order
    stem_place: int
    competitors: dict[str, str]


def check_words(program: Program, chains: Chains, phonology: Phonology, report: Report) -> Words:
    conditions = Conditions(program, report)
    frames = Frames(chains, phonology, report)
    stems = by_name(report, "stem", program.all(tree.Stem))
    slots = by_name(report, "suffix", program.all(tree.Suffixes))
    if chains.chains or not program.has(tree.Chain, tree.Respond):
        _check_positions(chains, stems, slots, report)

    def allomorphs(morphs: Sequence[tree.Morph], slot: str) -> tuple[Allomorph, ...]:
        plain = [morph for morph in morphs if not morph.condition]
        for morph in plain[1:]:
            report.error(
                morph.spelling.span, "only one morph can go without 'when'", "say when this one is used"
            )
        checked = []
        for morph in [*(morph for morph in morphs if morph.condition), *plain[:1]]:
            condition = conditions.check(morph.condition) if morph.condition else NONE
            checked.append(
                Allomorph(Morph(morph.spelling.text, condition), frames.frame(morph, slot), morph.spelling)
            )
        return tuple(checked)

    order = list(chains.positions)
    return Words(
        phonology,
        conditions,
        tuple(conditions.check(forbid.condition) for forbid in program.all(tree.Forbid)),
        [
            Entry(
                s.name,
                allomorphs(s.morphs, STEM),
                _classes(s, conditions, report),
                frequency_in(s.frequency, report),
            )
            for s in stems.values()
        ],
        [Entry(slots[name].name, allomorphs(slots[name].morphs, name)) for name in order if name in slots],
        order.index(STEM) if STEM in order else 0,
        _competitors(program, stems, report),
    )


def frequency_in(given: tree.Formula | None, report: Report) -> float:
    if given and given.literal > limits.MAGNITUDE:
        report.error(given.span, f"a frequency is at most {limits.MAGNITUDE:g}")
    return min(given.literal, limits.MAGNITUDE) if given else 0.0


def familiarities(frequencies: Sequence[float]) -> list[float]:
    """Log frequencies, scaled so that no occurrences give 0 and the most frequent gives 1."""
    logs = list(map(math.log1p, frequencies))
    top = max(logs, default=0) or 1
    return [log / top for log in logs]


def _check_positions(
    chains: Chains, stems: dict[str, tree.Stem], slots: dict[str, tree.Suffixes], report: Report
) -> None:
    for name, controls in chains.positions.items():
        if name != STEM and name not in slots and (written := controls[0].areas[0].slot):
            report.unknown(written.span, "suffix", name, [STEM, *slots])
    users = {name: slot.name for name, slot in slots.items()}
    if STEM in users:
        report.error(users[STEM].span, f"'{STEM}' cannot name a suffix")
    if stems:
        users[STEM] = next(iter(stems.values())).name
    for name, user in users.items():
        if name not in chains.positions:
            hint = f"add a control node to the chain, as in: NAME selects syllables of {name} through CHAIN"
            report.error(user.span, f"no control chain has a place for '{user.text}'", hint)
    for slot in slots.values():
        if not slot.morphs:
            report.error(slot.name.span, f"the suffix '{slot.name.text}' has no morphs")


def _classes(stem: tree.Stem, conditions: Conditions, report: Report) -> tuple[int, ...]:
    """The stem's value on each class dimension; the first tag is the default."""
    values: dict[int, int] = {}
    for name in stem.classes:
        if tag := conditions.tag(name, "class"):
            dimension = conditions.dimensions[tag[0]]
            if dimension.kind != "class":
                report.error(name.span, f"'{name.text}' is a form, not a class of stems")
            elif tag[0] in values:
                report.error(
                    name.span, f"a stem has one class from '{dimension.name.text}', and this is its second"
                )
            values[tag[0]] = tag[1]
    return tuple(
        values.get(i, 0) for i, dimension in enumerate(conditions.dimensions) if dimension.kind == "class"
    )


def _competitors(program: Program, stems: dict[str, tree.Stem], report: Report) -> dict[str, str]:
    competitors: dict[str, str] = {}
    for pair in program.all(tree.Compete):
        for name, other in ((pair.first, pair.second), (pair.second, pair.first)):
            if name.text not in stems:
                report.unknown(name.span, "stem", name.text, stems)
            elif name.text == other.text:
                report.error(pair.second.span, "a stem cannot compete with itself")
            elif competitors.setdefault(name.text, other.text) != other.text:
                report.error(name.span, f"'{name.text}' already competes with '{competitors[name.text]}'")
    return competitors
