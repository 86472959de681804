"""Checks forms, classes and contexts, and turns `when` conditions into one shared table."""

import math
from collections import defaultdict

from netc.base import limits
from netc.base.diagnostics import Report
from netc.base.errors import listing
from netc.checking.names import by_name, distinct, report_twice
from netc.ir.arrays import NONE
from netc.ir.morphology import ABSENT, Condition
from netc.syntax import tree
from netc.syntax.program import Program


class Conditions:
    def __init__(self, program: Program, report: Report) -> None:
        self._report = report
        declared = by_name(report, "form", program.all(tree.Dimension)).values()
        self.dimensions = sorted(declared, key=lambda dimension: dimension.kind == "class")
        self.table: list[Condition] = []
        self.names: dict[int, str] = {}  # of the conditions that are declared contexts
        self._indices: dict[Condition, int] = {}
        self._by_class: list[bool] = []
        self._given: dict[tuple[int, tuple[int, ...]], int | bool] = {}
        self._depths: list[int] = []
        self._contexts = by_name(report, "context", program.all(tree.Context))
        self._resolved: dict[str, int] = {}
        self._open: list[str] = []
        self._tags: dict[str, list[tuple[int, int]]] = defaultdict(list)
        self._optional: dict[str, tuple[int, int]] = {}  # a dimension's name means: not its `none`
        forms = 1
        for index, dimension in enumerate(self.dimensions):
            self._add_tags(index, dimension)
            forms *= 1 if dimension.kind == "class" else len(dimension.tags)
            if forms > limits.FORMS:
                total = math.prod(len(d.tags) for d in self.dimensions if d.kind != "class")
                report.error(
                    dimension.name.span, f"the tags make {total:,} forms; the limit is {limits.FORMS:,}"
                )
                break
        for context in self._contexts.values():
            self.check(context.name)

    def _add_tags(self, index: int, dimension: tree.Dimension) -> None:
        distinct(self._report, "tag", dimension.tags)
        for value, tag in enumerate(dimension.tags):
            self._tags[tag.text].append((index, value))
            self._tags[f"{dimension.name.text}.{tag.text}"].append((index, value))
            if tag.text == ABSENT:
                self._optional[dimension.name.text] = (index, value)
            if tag.text in self._contexts:
                report_twice(self._report, "name", self._contexts[tag.text].name, tag)

    def given(self, index: int, classes: tuple[int, ...]) -> int | bool:
        """What is left of a condition once a stem's classes are known: a condition on forms, or a certainty."""
        if index == NONE or not self._by_class[index]:
            return True if index == NONE else index
        if (index, classes) not in self._given:
            self._given[index, classes] = self._simplified(self.table[index], classes)
        return self._given[index, classes]

    def _simplified(self, condition: Condition, classes: tuple[int, ...]) -> int | bool:
        if condition.operator == "tag":
            dimension, value = condition.operands
            return classes[dimension - len(self.dimensions)] == value
        parts = [self.given(operand, classes) for operand in condition.operands]
        open_parts = tuple(dict.fromkeys(part for part in parts if not isinstance(part, bool)))
        if condition.operator == "not":
            return self._intern(Condition("not", open_parts)) if open_parts else not parts[0]
        decisive = condition.operator == "or"
        if any(part is decisive for part in parts):
            return decisive
        if len(open_parts) < 2:
            return open_parts[0] if open_parts else not decisive
        return self._intern(Condition(condition.operator, open_parts))

    def tag(self, name: tree.Name, what: str = "tag") -> tuple[int, int] | None:
        """A tag's dimension and value."""
        meanings = self._tags.get(name.text, [])
        if len(meanings) == 1:
            return meanings[0]
        if meanings:
            choices = listing(f"{self.dimensions[index].name.text}.{name.text}" for index, _ in meanings)
            self._report.error(name.span, f"'{name.text}' could mean several tags", f"write {choices}")
        else:
            known = [*(tag for tag in self._tags if ("." in tag) == ("." in name.text)), *self._contexts]
            self._report.unknown(name.span, what, name.text, known, "declare it, as in: form number = sg, pl")
        return None

    def check(self, condition: tree.Condition, depth: int = 0) -> int:
        """A condition's index in the table; NONE after an error."""
        if depth <= limits.NESTING:
            if isinstance(condition, tree.Name):
                return self._named(condition, depth)
            operands = tuple(dict.fromkeys(self.check(operand, depth + 1) for operand in condition.operands))
            if NONE in operands:
                return NONE
            index = self._intern(Condition(condition.operator, operands))
            if self._depths[index] <= limits.NESTING:
                return index
        while not isinstance(condition, tree.Name):
            condition = condition.operands[0]
        self._report.error(condition.span, f"conditions are nested more than {limits.NESTING} deep")
        return NONE

    def _named(self, name: tree.Name, depth: int) -> int:
        if name.text in self._open:
            self._report.error(name.span, f"'{name.text}' is defined in terms of itself")
            return NONE
        if name.text in self._contexts:
            if name.text not in self._resolved:
                self._open.append(name.text)
                self._resolved[name.text] = self.check(self._contexts[name.text].condition, depth + 1)
                self.names.setdefault(self._resolved[name.text], self._open.pop())
            return self._resolved[name.text]
        if name.text in self._optional and name.text not in self._tags:
            return self._intern(
                Condition("not", (self._intern(Condition("tag", self._optional[name.text])),))
            )
        tag = self.tag(name, "tag or context")
        return self._intern(Condition("tag", tag)) if tag else NONE

    def _intern(self, condition: Condition) -> int:
        if condition not in self._indices:
            self._indices[condition] = len(self.table)
            self.table.append(condition)
            if condition.operator == "tag":
                self._by_class.append(self.dimensions[condition.operands[0]].kind == "class")
                self._depths.append(0)
            else:
                self._by_class.append(any(self._by_class[operand] for operand in condition.operands))
                self._depths.append(1 + max(self._depths[operand] for operand in condition.operands))
        return self._indices[condition]
