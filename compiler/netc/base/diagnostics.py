"""Located errors and warnings about a source file."""

import unicodedata
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from attrs import Factory, define, field, frozen

from netc.base import limits
from netc.base.errors import NetcError, suggest


@define(eq=False)
class SourceFile:
    name: str  # as shown to the user
    text: str = field(repr=False)


class Span(NamedTuple):
    """A stretch of one line. Lines and columns count from 1."""

    file: SourceFile
    line: int
    column: int
    length: int = 1

    def __str__(self) -> str:
        return f"{self.file.name}:{self.line}:{self.column}"


@frozen
class Diagnostic:
    level: Literal["error", "warning", "note"]
    title: str
    span: Span
    hint: str = ""

    def render(self) -> str:
        """The message, the source line with a caret under the place, and the hint."""
        span = self.span
        line = span.file.text.split("\n", span.line)[span.line - 1].replace("\t", " ")
        line = "".join(c if c.isprintable() else " " for c in line)
        start = max(0, span.column - 1 - 80)
        before = line[start : span.column - 1]
        marked = line[span.column - 1 :][: min(span.length, 60)]
        margin = " " * len(str(span.line))
        rows = [
            f"{span}: {self.level}: {self.title}",
            f"  {span.line} | {line[start : start + 160].rstrip()}",
            f"  {margin} | {' ' * _width(before)}{'^' * max(1, _width(marked))}",
        ]
        if self.hint:
            rows.append(f"  hint: {self.hint}")
        return "\n".join(rows)


def _width(text: str) -> int:
    return sum(not unicodedata.combining(character) for character in text)


def render(diagnostics: Sequence[Diagnostic]) -> str:
    shown = [diagnostic.render() for diagnostic in diagnostics[: limits.ERRORS_SHOWN]]
    if len(diagnostics) > len(shown):
        shown.append(f"... and {len(diagnostics) - len(shown):,} more")
    return "\n\n".join(shown)


class CompileError(NetcError):
    """A source that does not compile, with everything that was found wrong in it."""

    def __init__(self, diagnostics: Sequence[Diagnostic]) -> None:
        super().__init__(diagnostics)
        self.diagnostics = tuple(diagnostics)

    def __str__(self) -> str:
        return render(self.diagnostics)


@define
class Report:
    """Collects diagnostics, so that one pass can show several."""

    errors: list[Diagnostic] = Factory(list)
    warnings: list[Diagnostic] = Factory(list)
    notes: list[Diagnostic] = Factory(list)  # shown only by `netc check`
    tables: list[str] = Factory(list)  # a line on how each of the user's tables was read

    def error(self, span: Span, title: str, hint: str = "") -> None:
        self.errors.append(Diagnostic("error", title, span, hint))

    def warn(self, span: Span, title: str, hint: str = "") -> None:
        self.warnings.append(Diagnostic("warning", title, span, hint))

    def note(self, span: Span, title: str, hint: str = "") -> None:
        self.notes.append(Diagnostic("note", title, span, hint))

    def unknown(self, span: Span, what: str, name: str, known: Iterable[str], otherwise: str = "") -> None:
        # Looking for near names is slow in a lexicon, so only the first errors get a suggestion.
        hint = suggest(name, known) if len(self.errors) < 5 * limits.ERRORS_SHOWN else ""
        self.error(span, f"there is no {what} '{name}'", hint or otherwise)

    def stop_on_errors(self) -> None:
        if self.errors:
            raise CompileError(in_order(self.errors))


def in_order(diagnostics: Iterable[Diagnostic]) -> list[Diagnostic]:
    return sorted(dict.fromkeys(diagnostics), key=lambda d: (d.span.file.name, d.span.line, d.span.column))
