"""Checks the kinds of slip that a source declares."""

import re

from netc.base.diagnostics import Report
from netc.checking.names import distinct, restated
from netc.ir.arrays import NONE
from netc.ir.phonology import Syllable
from netc.ir.task import CORRECT, KINDS, OTHER, STALLED, STEM, UNITS, WORD, Change, Slip
from netc.syntax import tree
from netc.syntax.program import Program

_CHANGE = re.compile(f"({'|'.join(Syllable._fields)})([1-9][0-9]?)?")


def check_slips(program: Program, report: Report) -> tuple[Slip, ...]:
    slips: list[Slip] = []
    for name, statement in restated(report, "kind of slip", program.all(tree.Slip)).items():
        if name in ("", CORRECT, STALLED, OTHER):
            report.error(statement.name.span, f"'{name}' cannot name a kind of slip", "choose another name")
        alternatives = tuple(_changes(names, report) for names in statement.alternatives)
        kinds = tuple(_kind(each, program, report) for each in statement.kinds)
        slip = Slip(name, alternatives, statement.from_competitor, kinds)
        for names, changes in zip(statement.alternatives, alternatives, strict=True):
            if earlier := next((other for other in slips if _takes(other, slip, changes)), None):
                title = f"this has no effect, since such a slip counts as '{earlier.name}'"
                report.warn(
                    names[0].span, title, "the first kind that fits counts, so put the narrower one first"
                )
        slips.append(slip)
    return tuple(slips)


def _kind(written: tree.KindOf, program: Program, report: Report) -> tuple[str, str]:
    kind, what = written.kind, written.what
    if kind.text not in KINDS:
        report.unknown(kind.span, "kind of slip", kind.text, KINDS)
    known = [*UNITS, WORD, *Syllable._fields, STEM, *(slot.name.text for slot in program.all(tree.Suffixes))]
    if what.text not in known and not _CHANGE.fullmatch(what.text):
        report.unknown(what.span, "unit, part of a syllable or suffix", what.text, known)
    return kind.text, what.text


def _takes(earlier: Slip, later: Slip, changes: tuple[Change, ...]) -> bool:
    """Whether an earlier kind fits every slip that has these changes of a later kind."""
    ways = [set(changes)]
    if len({change.syllable for change in changes}) == 1:
        ways.append({Change(change.part, NONE) for change in changes})
    fits = any(set(listed) in ways for listed in earlier.alternatives)
    return fits and (later.from_competitor or not earlier.from_competitor)


def _changes(names: tuple[tree.Name, ...], report: Report) -> tuple[Change, ...]:
    changes = []
    distinct(report, "part", names)
    for name in names:
        if found := _CHANGE.fullmatch(name.text):
            changes.append(Change(Syllable._fields.index(found[1]), int(found[2]) - 1 if found[2] else NONE))
        else:
            hint = (
                "write onset, nucleus or coda, with its syllable's number or, for any one syllable, without"
            )
            if name.text in KINDS:
                hint = f"say of what, as in: {name.text} of sound"
            report.error(name.span, f"'{name.text}' is no part of a syllable", hint)
    if len({change.syllable == NONE for change in changes}) > 1:
        report.error(names[0].span, "either all of these parts name their syllables, or none does")
    return tuple(changes)
