"""Fits a morph into the control chains: syllables into positions, phonemes into slots."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from netc.base.diagnostics import Report
from netc.checking.chains import PHONEME_AREAS, Chains, Plan, reachable
from netc.checking.sounds import spell
from netc.ir.phonology import Phonology, Sounds, Syllable
from netc.syntax import tree

_PARTS = ("opening consonant", "vowel", "closing consonant")


def syllable_parts(chain: tree.Chain) -> tuple[list[tree.Control], list[tree.Control], list[tree.Control]]:
    """The control nodes that say a syllable's onset, its nucleus and its coda."""
    onset: list[tree.Control] = []
    nucleus: list[tree.Control] = []
    coda: list[tree.Control] = []
    for control in chain.controls:
        area = control.areas[0].name.text if control.areas else ""
        if area == "vowels":
            nucleus.append(control)
        elif area in PHONEME_AREAS:
            (coda if nucleus else onset).append(control)
    return onset, nucleus, coda


def _zone_with_slots(chains: Chains, chain: tree.Chain) -> tree.Name | None:
    """The first chain below a syllable's that says phonemes, which no syllable can reach."""

    def below(name: str) -> list[str]:
        return [control.through.text for control in chains.chains[name].controls if control.through]

    for zone in (control.through for control in chain.controls if control.through):
        if any(any(syllable_parts(chains.chains[name])) for name in reachable([zone.text], below)):
            return zone
    return None


def _report_zone(zone: tree.Name, chain: tree.Chain, report: Report) -> None:
    title = f"a syllable's sounds go into the chain '{chain.name.text}' itself, and not into one below it"
    report.error(zone.span, title, f"move the control nodes of '{zone.text}' up into '{chain.name.text}'")


def check_plan(chains: Chains, plan: Plan, report: Report) -> None:
    """A reading's syllables and sounds fill their control nodes from the first on."""
    _check_order(plan.controls, "syllables", report)
    for position in plan.controls:
        if needless := position.above or position.boost:
            title = "this is about a winner, but a syllable of a reading has no rivals"
            report.error(needless.span, title, "give it to the control nodes that say the sounds")
        assert position.through
        chain = chains.chains[position.through.text]
        onset, nucleus, coda = syllable_parts(chain)
        if zone := _zone_with_slots(chains, chain):
            _report_zone(zone, chain, report)
        elif not nucleus:
            title = f"the chain '{chain.name.text}' speaks syllables, but has no place for a vowel"
            report.error(chain.name.span, title, "add one, as in: nucleus says vowels")
        elif coda and chain.controls.index(coda[0]) < chain.controls.index(nucleus[-1]):
            title = "a syllable's vowels come together, and this consonant is between them"
            report.error(coda[0].name.span, title, f"move it after {nucleus[-1].name.text}")
        for controls in (onset, nucleus, coda):
            _check_order(controls, "sounds", report)


def _check_order(controls: Sequence[tree.Control], what: str, report: Report) -> None:
    for earlier, later in pairwise(controls):
        if earlier.optional and not later.optional:
            title = f"a reading's {what} fill these in order, so '{later.name.text}' can be empty if '{earlier.name.text}' can"
            report.error(later.name.span, title, "make the later one optional, rather than the earlier")


class Framed(NamedTuple):
    """A syllable in its position."""

    position: str  # control node
    name: str
    slots: tuple[tuple[str, str], ...]  # a control node of the lower chain, and its phoneme
    marks: Sounds


class Frames:
    def __init__(self, chains: Chains, phonology: Phonology, report: Report) -> None:
        self._chains, self._phonology, self._report = chains, phonology, report
        self._framed: dict[tuple[str, Syllable], Framed] = {}

    def frame(self, morph: tree.Morph, slot: str) -> tuple[Framed, ...]:
        """The morph's syllables; none after an error."""
        errors, spelling = len(self._report.errors), morph.spelling
        sounds = spell(self._report, self._phonology, spelling)
        syllables = self._phonology.syllabify(sounds)
        if morph.syllables:
            syllables = [syllable for given in morph.syllables for syllable in self._written(given)]
        positions = self._chains.positions.get(slot)
        if not positions or len(self._report.errors) > errors:
            return ()
        if morph.syllables and not self._keeps(sounds, [s for part in syllables for s in part.sounds]):
            written = "-".join("".join(syllable.sounds) for syllable in syllables)
            hint = "syllables may gain or lose sounds at a morph's edges, but should keep the rest"
            self._report.warn(
                spelling.span, f"the syllables {written} change a sound of '{spelling.text}'", hint
            )
        what = f"'{spelling.text}'" if spelling.text else "an empty morph"
        filled = self._fill(spelling, what, "syllable", len(syllables), positions)
        framed = [self._syllable(spelling, *pair) for pair in zip(filled, syllables, strict=False)]
        return tuple(framed) if len(self._report.errors) == errors else ()

    def _keeps(self, spelled: Sequence[str], written: Sequence[str]) -> bool:
        """Whether the two can be laid so that they overlap for most of the shorter one, and agree there."""
        marks, choices = self._phonology.marks, self._phonology.archiphonemes
        ours, theirs = (
            [{s, *choices.get(s, ())} for s in side if s not in marks] for side in (spelled, written)
        )
        shorter = min(len(ours), len(theirs))
        return not shorter or any(
            all(a & b for a, b in zip(first[shift:], second, strict=False))
            for first, second in ((ours, theirs), (theirs, ours))
            for shift in range(len(first) - shorter // 2)
        )

    def _written(self, given: tree.Name) -> list[Syllable]:
        """A syllable as the modeller cut it, whatever the clusters say."""
        sounds = spell(self._report, self._phonology, given)
        vowels = [index for index, sound in enumerate(sounds) if sound in self._phonology.nuclei]
        first, last = (vowels[0], vowels[-1] + 1) if vowels else (len(sounds), len(sounds))
        if len(vowels) != last - first:
            self._report.error(given.span, f"'{given.text}' is more than one syllable", "divide it with -")
        return [Syllable(sounds[:first], sounds[first:last], sounds[last:])]

    def _syllable(self, spelling: tree.Name, position: tree.Control, syllable: Syllable) -> Framed:
        key = (position.name.text, syllable)
        if key in self._framed:
            return self._framed[key]
        assert position.through
        chain = self._chains.chains[position.through.text]
        parts = dict(zip(_PARTS, syllable_parts(chain), strict=True))
        errors, name, marks = len(self._report.errors), "".join(syllable.sounds), self._phonology.marks
        slots: list[tuple[str, str]] = []
        for (unit, controls), part in zip(parts.items(), syllable, strict=True):
            sounds = [sound for sound in part if sound not in marks]
            if len(sounds) > len(controls) and (zone := _zone_with_slots(self._chains, chain)):
                _report_zone(zone, chain, self._report)
                break
            filled = self._fill(spelling, f"the syllable '{name}'", unit, len(sounds), controls)
            slots += [(control.name.text, sound) for control, sound in zip(filled, sounds, strict=False)]
        framed = Framed(key[0], name, tuple(slots), tuple(s for s in syllable.sounds if s in marks))
        if len(self._report.errors) == errors:
            self._framed[key] = framed
        return framed

    def _fill(
        self, at: tree.Name, what: str, unit: str, count: int, controls: Sequence[tree.Control]
    ) -> list[tree.Control]:
        """The control nodes that `count` units take: every required one, and the first optional ones."""
        required = [control for control in controls if not control.optional]
        has = f"{what} has {count or 'no'} {unit}{'s' * (count != 1)}"
        if count > len(controls):
            hint = "add an optional control node to the chain"
            self._report.error(at.span, f"{has}, but the chain has room for {len(controls)}", hint)
        elif count < len(required):
            hint = f"write 'optional' before {required[-1].name.text}, at {required[-1].name.span}"
            self._report.error(at.span, f"{has}, but the chain always goes through {len(required)}", hint)
        skipped = [control.name for control in controls if control.optional][max(0, count - len(required)) :]
        return (
            [control for control in controls if control.name not in skipped]
            if required
            else [*controls[:count]]
        )
