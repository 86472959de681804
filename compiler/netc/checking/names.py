"""Rules about names that every kind of declaration shares."""

from collections.abc import Iterable
from typing import Protocol, TypeVar

from netc.base.diagnostics import Report
from netc.syntax.tree import Name


class Named(Protocol):
    @property
    def name(self) -> Name: ...


T = TypeVar("T", bound=Named)


def report_twice(report: Report, what: str, again: Name, first: Name) -> None:
    report.error(again.span, f"the {what} '{again.text}' is declared twice", f"the first is at {first.span}")


def distinct(report: Report, what: str, names: Iterable[Name]) -> dict[str, Name]:
    found: dict[str, Name] = {}
    for name in names:
        if name.text in found:
            report_twice(report, what, name, found[name.text])
        elif not name.text:
            report.error(name.span, f"a {what} needs a name")
        else:
            found[name.text] = name
    return found


def by_name(report: Report, what: str, declarations: Iterable[T]) -> dict[str, T]:
    """Declarations by their names, which must differ."""
    listed = list(declarations)
    kept = distinct(report, what, (declaration.name for declaration in listed))
    return {d.name.text: d for d in listed if kept.get(d.name.text) is d.name}


def restated(report: Report, what: str, declarations: Iterable[T]) -> dict[str, T]:
    """Declarations by their names, where a file may restate what it imports, but not its own."""
    found: dict[str, T] = {}
    for declaration in declarations:
        earlier = found.get(declaration.name.text)
        if earlier and earlier.name.span.file is declaration.name.span.file:
            report_twice(report, what, declaration.name, earlier.name)
        found[declaration.name.text] = declaration
    return found
