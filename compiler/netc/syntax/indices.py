"""Writes indexed names out: `letters[1..4]` stands for letters1, letters2, letters3 and letters4.

A statement, or a line of a block, is repeated for each index, and all its ranges move together. Where a copy
would declare the same thing again, as in `form case = c[1..3]`, the range lengthens its list instead.
"""

import re
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

import attrs

from netc.base import limits
from netc.base.diagnostics import Report
from netc.syntax import tree

T = TypeVar("T")

RANGE = re.compile(r"\[([0-9]{1,9})\.\.([0-9]{1,9})\]")


def written_out(statement: object, report: Report) -> list[object]:
    match statement:
        case tree.Chain():
            controls = _each(statement.controls, report)
            return _repeated(
                attrs.evolve(statement, controls=controls, valves=_each(statement.valves, report)), report
            )
        case tree.Stimulus():
            return [tree.Stimulus(_each(statement.pools, report))]
        case tree.Target() | tree.AnyTarget() | tree.Prime() if not statement.name.indexed:
            parts: Any = tuple(copy for part in statement.parts for copy in written_out(part, report))
            return [attrs.evolve(statement, parts=parts)]
        case tree.Input() if not _has_range(attrs.evolve(statement, nodes=())):
            return [attrs.evolve(statement, nodes=_each(statement.nodes, report))]
        case tree.Nodes() if not statement.pool.indexed:
            return [attrs.evolve(statement, nodes=_each(statement.nodes, report))]
        case tree.Sounds():
            return [attrs.evolve(statement, names=_each(statement.names, report))]
        case tree.Symbols() if not statement.name.indexed:
            rows: Any = tuple(copy for row in statement.rows for copy in written_out(row, report))
            return [attrs.evolve(statement, rows=rows)]
        case tree.Dimension() if not statement.name.indexed:
            return [attrs.evolve(statement, tags=_each(statement.tags, report))]
        case tree.Layer() if not statement.name.indexed:
            statement = attrs.evolve(statement, sources=_each(statement.sources, report))
            if isinstance(form := statement.form, tree.Coding):
                statement = attrs.evolve(
                    statement, form=attrs.evolve(form, arguments=_each(form.arguments, report))
                )
        case tree.Link() if _has_range(statement) and not _has_range((statement.rows, statement.gate)):
            sender, receiver = (
                next((name for name in side if not name.indexed), None)
                for side in (statement.senders, statement.receivers)
            )
            if sender and receiver:
                title = f"'{sender.text}' would be linked to '{receiver.text}' once for each index"
                report.error(receiver.span, title, "give that link a statement without a range")
        case tree.Version():
            return _repeated(attrs.evolve(statement, without=_each(statement.without, report)), report)
    return _repeated(statement, report)


def _has_range(item: object) -> bool:
    return any(_names(item))


def _each(items: tuple[T, ...], report: Report) -> tuple[T, ...]:
    return tuple(copy for item in items for copy in _repeated(item, report))


def _repeated(item: T, report: Report) -> list[T]:
    counts: dict[int, tree.Name] = {}
    for name in _names(item):
        for first, last in RANGE.findall(name.text):
            counts.setdefault(int(last) - int(first) + 1, name)
    if not counts:
        return [item]
    count, name = counts.popitem()
    if counts:
        hint = "the ranges of one statement move together; write a statement for each"
        report.error(
            name.span, f"this range has {count} numbers, and an earlier one has {next(iter(counts))}", hint
        )
        return []
    if not 1 <= count <= limits.INDICES:
        report.error(name.span, f"a range goes upwards, and has at most {limits.INDICES:,} numbers")
        return []
    return [_renamed(item, at_offset(offset)) for offset in range(count)]


def at_offset(offset: int) -> Callable[[str], str]:
    """A range that starts at 01 keeps its zeros."""
    return lambda text: RANGE.sub(lambda found: str(int(found[1]) + offset).zfill(len(found[1])), text)


def _children(item: Any) -> tuple[Any, ...]:
    if attrs.has(type(item)):
        return attrs.astuple(item, recurse=False)
    return item if type(item) is tuple else ()


def _names(item: object) -> Iterator[tree.Name]:
    waiting = [item]  # conditions can be nested too deeply for recursion
    while waiting:
        item = waiting.pop()
        if isinstance(item, tree.Name) and item.indexed:
            yield item
        waiting += reversed(_children(item))


def _renamed(item: Any, change: Callable[[str], str]) -> Any:
    if isinstance(item, tree.Name):
        return tree.Name(change(item.text), item.span) if item.indexed else item
    if not _has_range(item):
        return item
    children = [_renamed(child, change) for child in _children(item)]
    return tuple(children) if type(item) is tuple else type(item)(*children)
