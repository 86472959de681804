"""Collects a model's numbers, and orders them so that each comes after those that it uses."""

import math
from collections.abc import Collection

from attrs import frozen
from msgspec.structs import replace

from netc.base import limits
from netc.base.diagnostics import Report, Span
from netc.checking.names import restated
from netc.ir.arrays import NONE
from netc.ir.corpus import FREQUENCY
from netc.ir.parameters import ANY, OPERATORS, Formula, Parameter, Range, calculate
from netc.syntax import tree
from netc.syntax.program import Program


@frozen
class _Declared:
    formula: tree.Formula
    range: Range
    span: Span


class Parameters:
    """Declare every name first, then ask for indices. What is never asked for is unused."""

    def __init__(self, program: Program, report: Report) -> None:
        self.columns: dict[str, Span] = {}  # of the corpus, each with a place where a formula uses it
        self._report = report
        self._places = [
            program.spans[id(statement)] for statement in program.statements
        ]  # imports come first
        self._direct: set[str] = set()
        self._start = program.start
        self._declared: dict[str, _Declared] = {}
        self._indices: dict[str, int] = {}
        self._unnamed: dict[tuple[Formula, Range], int] = {}
        self._open: list[str] = []
        self._listed: list[Parameter] = []
        self._values: dict[str, float] = {}
        self._free = restated(report, "free parameter", program.all(tree.Free))
        self._own = restated(report, "parameter", program.all(tree.Parameter))
        for name, statement in self._own.items():
            if not name or name in OPERATORS or name.startswith("#"):
                report.error(statement.name.span, f"'{name}' cannot name a parameter")
            self._declared[name] = _Declared(statement.value, ANY, statement.name.span)

    def declare(self, name: str, value: tree.Formula | float, bounds: Range) -> None:
        """Make a setting a parameter. A plain number is its default."""
        if name in self._own:
            self._report.error(
                self._own[name].name.span,
                f"'{name}' is a built-in setting",
                "give this parameter another name",
            )
        formula = value if isinstance(value, tree.Formula) else tree.Formula((float(value),), self._start)
        self._declared[name] = _Declared(formula, bounds, formula.span)

    def __contains__(self, name: str) -> bool:
        return name in self._declared

    def is_default(self, name: str) -> bool:
        """Whether the source leaves a setting out."""
        return self._declared[name].span == self._start and name not in self._own

    def is_idle(self, name: str) -> bool:
        """Whether a setting exists, and nothing has asked for it so far."""
        return name in self._declared and name not in self._indices

    def is_mentioned(self, name: str) -> bool:
        """Whether some formula so far uses a parameter."""
        return any(name in parameter.formula for parameter in self._listed)

    def index(self, name: str, used: bool = True) -> int:
        if used and not self._open:
            self._direct.add(name)
        if name not in self._indices:
            declared = self._declared[name]
            self._open.append(name)
            formula = self._resolve(declared.formula, used)
            self._open.pop()
            self._indices[name] = self._add(
                Parameter(name, formula, declared.range, used), declared.formula.span
            )
        return self._indices[name]

    def find(self, name: str) -> int:
        """A setting's parameter, or NONE if it is not given and has no default."""
        return self.index(name) if name in self._declared else NONE

    def index_of(self, formula: tree.Formula, bounds: Range = ANY) -> int:
        """The parameter that holds a formula written in place."""
        key = (self._resolve(formula, used=True), bounds)
        if key not in self._unnamed:
            self._unnamed[key] = self._add(Parameter(f"#{len(self._listed)}", *key), formula.span)
        return self._unnamed[key]

    def derived(self, *terms: float | str) -> int:
        """The same for a postfix formula of the compiler's own."""
        named = [tree.Name(t, self._start) if isinstance(t, str) and t not in OPERATORS else t for t in terms]
        return self.index_of(tree.Formula(tuple(named), self._start))

    def values(self) -> dict[str, float]:
        """Of the parameters so far, in order."""
        return self._values

    def _set_free(self, statement: tree.Free) -> None:
        name = statement.name
        if name.text not in self._indices:
            self._report.unknown(name.span, "parameter in use called", name.text, self._indices)
            return
        index = self._indices[name.text]
        bounds = self._listed[index].range
        ends = [self.index_of(end, bounds) for end in (statement.low, statement.high)]
        low, high = (self._values[self._listed[end].name] for end in ends)
        if bounds.whole or low >= high:
            self._report.error(
                name.span, "a free parameter needs a range from low to high, and cannot be a count"
            )
        self._listed[index] = replace(self._listed[index], free=(low, high))

    def _is_overruled(self, statement: tree.Free) -> bool:
        """Whether a file that imports it works the parameter out from others, which a fit must then leave to do so."""
        declared = self._declared.get(statement.name.text)
        if declared is None or not any(isinstance(term, tree.Name) for term in declared.formula.terms):
            return False
        files = list(dict.fromkeys(span.file for span in self._places))
        return files.index(declared.span.file) > files.index(statement.name.span.file)

    def finish(self) -> tuple[Parameter, ...]:
        for free in self._free.values():
            if not self._is_overruled(free):
                self._set_free(free)
        for name, statement in self._own.items():
            if name not in self._indices and statement.name.span.file is self._start.file:
                self._report.warn(statement.name.span, f"nothing uses the parameter '{name}'")
        for name in self._own:
            self.index(name, used=False)
        for name, declared in self._declared.items():
            if declared.span != self._start:
                self.index(name, used=False)
        return tuple(replace(each, direct=each.name in self._direct) for each in self._listed)

    def with_variables(self, formula: tree.Formula, variables: Collection[str]) -> Formula:
        """A formula that also uses values of each word, such as its measures."""
        return self._resolve(formula, True, variables)

    def with_columns(self, formula: tree.Formula) -> Formula:
        """A formula in which any name that is no parameter's is that of a column of the corpus."""
        names = (
            term for term in formula.terms if isinstance(term, tree.Name) and not term.text.endswith("()")
        )
        own = {
            name.text: name.span
            for name in names
            if name.text == FREQUENCY or name.text not in self._declared
        }
        self.columns |= own
        return self._resolve(formula, True, own)

    def _resolve(self, formula: tree.Formula, used: bool, variables: Collection[str] = ()) -> Formula:
        terms: list[float | str] = []
        for term in formula.terms:
            if not isinstance(term, tree.Name):
                terms.append(term)
                continue
            if term.text in variables or (term.text in OPERATORS and term.text.endswith("()")):
                terms.append(term.text)
                continue
            if term.text.endswith("()"):
                self._report.unknown(
                    term.span, "function", term.text, [f for f in OPERATORS if f.endswith("()")]
                )
            elif term.text not in self._declared:
                self._report.unknown(term.span, "parameter", term.text, [*variables, *self._declared])
            elif term.text in self._open:
                self._report.error(term.span, f"'{term.text}' is defined in terms of itself")
            elif len(self._open) > limits.NESTING:
                self._report.error(
                    term.span, f"parameters depend on each other more than {limits.NESTING} deep"
                )
            else:
                self.index(term.text, used)
            terms.append(term.text if term.text in self._indices else math.nan)
        return tuple(terms)

    def _add(self, parameter: Parameter, span: Span) -> int:
        value = float(calculate(parameter.formula, self._values))
        # A value that is missing because of an earlier error needs no error of its own.
        if (fault := parameter.range.fault(value)) and not (math.isnan(value) and self._report.errors):
            self._report.error(span, f"{parameter.name if parameter.named else 'this value'} {fault}")
        self._values[parameter.name] = value
        self._listed.append(parameter)
        return len(self._listed) - 1
