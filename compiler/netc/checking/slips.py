"""Checks the kinds of slip that a source declares."""

import re

from netc.base.diagnostics import Report
from netc.checking.names import restated
from netc.ir.arrays import NONE
from netc.ir.phonology import Syllable
from netc.ir.task import CORRECT, OTHER, STALLED, Change, Slip
from netc.syntax import tree
from netc.syntax.program import Program

_CHANGE = re.compile(f"({'|'.join(Syllable._fields)})([1-9][0-9]?)?")


def check_slips(program: Program, report: Report) -> tuple[Slip, ...]:
    slips = []
    for name, statement in restated(report, "kind of slip", program.all(tree.Slip)).items():
        if name in ("", CORRECT, STALLED, OTHER):
            report.error(statement.name.span, f"'{name}' cannot name a kind of slip", "choose another name")
        alternatives = tuple(_changes(names, report) for names in statement.alternatives)
        slips.append(Slip(name, alternatives, statement.from_competitor))
    return tuple(slips)


def _changes(names: tuple[tree.Name, ...], report: Report) -> tuple[Change, ...]:
    changes = []
    for name in names:
        if found := _CHANGE.fullmatch(name.text):
            changes.append(Change(Syllable._fields.index(found[1]), int(found[2]) - 1 if found[2] else NONE))
        else:
            hint = (
                "write onset, nucleus or coda, with its syllable's number or, for any one syllable, without"
            )
            report.error(name.span, f"'{name.text}' is no part of a syllable", hint)
    if len({change.syllable == NONE for change in changes}) > 1:
        report.error(names[0].span, "either all of these parts name their syllables, or none does")
    return tuple(changes)
