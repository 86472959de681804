"""Named numbers. They keep their names in a compiled network, so a run can set them."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np

from netc.base import limits
from netc.base.errors import NetcError, UsageError, normal, unknown
from netc.ir.arrays import require
from netc.ir.records import Record

# Postfix: a number, an operator, or the name of an earlier parameter.
Formula = tuple[float | str, ...]

OPERATORS: dict[str, np.ufunc] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "^": np.power,
    "exp()": np.exp,
    "log()": np.log,
    "sqrt()": np.sqrt,
}


class Range(Record, frozen=True):
    low: float = -limits.MAGNITUDE
    high: float = limits.MAGNITUDE
    whole: bool = False

    def fault(self, value: float) -> str:
        """What is wrong with a value, as the end of a sentence; empty if nothing is."""
        if not abs(value) <= limits.MAGNITUDE:
            return f"must be a number no larger than {limits.MAGNITUDE:g}, not {value:g}"
        if self.low <= value <= self.high and (value == int(value) or not self.whole):
            return ""
        kind = "a whole number " if self.whole else ""
        if self.high == limits.MAGNITUDE:
            return f"must be {kind}at least {self.low:g}, not {value:g}"
        return f"must be {kind}from {self.low:g} to {self.high:g}, not {value:g}"


ANY = Range()


class Parameter(Record, frozen=True):
    name: str  # one that starts with # is a formula written in place, and cannot be set
    formula: Formula
    range: Range = ANY
    used: bool = True  # whether anything in the network depends on it
    free: tuple[float, float] | None = None  # where a fit looks for its value
    direct: bool = True  # whether anything but other named parameters depends on it

    @property
    def named(self) -> bool:
        return not self.name.startswith("#")


def names_in(formula: Formula) -> list[str]:
    return [term for term in formula if isinstance(term, str) and term not in OPERATORS]


def calculate(formula: Formula, values: Mapping[str, Any]) -> Any:
    """A formula's value, which is an array if a variable is. It need not be finite."""
    stack: list[Any] = []
    for term in formula:
        if isinstance(term, str) and term in OPERATORS:
            operation = OPERATORS[term]
            with np.errstate(all="ignore"):
                stack[-operation.nin :] = [operation(*stack[-operation.nin :])]
        else:
            stack.append(values[term] if isinstance(term, str) else term)
    return stack.pop()


def written(formula: Formula) -> str:
    """As a source would write it."""
    stack: list[str] = []
    for term in formula:
        if not isinstance(term, str):
            stack.append(f"{term:g}")
        elif term not in OPERATORS:
            stack.append(term)
        elif OPERATORS[term].nin == 1:
            stack[-1] = f"{term.removesuffix('()')}({stack[-1]})"
        else:
            stack[-2:] = [f"({stack[-2]} {term} {stack[-1]})"]
    return stack[0][1:-1] if stack[0].startswith("(") else stack[0]


def evaluate(
    parameters: Sequence[Parameter], overrides: Mapping[str, float], usual: Mapping[str, float] | None = None
) -> dict[str, float]:
    """Every parameter's value, in order, once the overrides are applied. `usual` are those without any."""
    given = {normal(name): value for name, value in overrides.items()}
    for name in given:
        parameter = next((each for each in parameters if each.name == name and each.named), None)
        if parameter is None:
            raise NetcError(unknown("parameter", name, [p.name for p in parameters if p.named and p.used]))
        if not parameter.used:
            raise NetcError(f"setting '{name}' would change nothing: no part of this network uses it")
    values = dict(usual or {})
    changed: set[str] = set()
    for parameter in parameters:
        name = parameter.name
        if usual and name not in given and changed.isdisjoint(parameter.formula):
            continue
        changed.add(name)
        values[name] = float(given[name] if name in given else calculate(parameter.formula, values))
        if fault := parameter.range.fault(values[name]):
            subject = (
                name if parameter.named else f"the formula with {', '.join(names_in(parameter.formula))}"
            )
            raise UsageError(f"{subject} {fault}")
    return values


def cut_off(parameters: Sequence[Parameter], given: Collection[str]) -> list[str]:
    """Those of some given values that act only through others that are given, and so not at all."""
    acting: set[str] = set()
    for parameter in reversed(parameters):  # each follows those that it is worked out from
        if parameter.direct:
            acting.add(parameter.name)
        if parameter.name in acting and parameter.name not in given:
            acting.update(names_in(parameter.formula))
    return [name for name in given if name not in acting]


def check_formula(formula: Formula, known: Collection[str]) -> None:
    depth = 0
    for term in formula:
        depth += 1 - (OPERATORS[term].nin if isinstance(term, str) and term in OPERATORS else 0)
        require(depth > 0, "a formula is ill-formed")
    require(depth == 1 and all(name in known for name in names_in(formula)), "a formula is ill-formed")


def check_parameters(parameters: Sequence[Parameter]) -> None:
    known: set[str] = set()
    for parameter in parameters:
        check_formula(parameter.formula, known)
        require(parameter.name not in known, "a parameter is listed twice")
        known.add(parameter.name)
