"""Parses one file, a statement at a time, and puts syntax errors into the modeller's words."""

import re
import threading
from collections.abc import Iterator
from functools import cache
from importlib.resources import files

from lark import Lark, Token, UnexpectedCharacters, UnexpectedToken
from lark.lark import PostLex

from netc.base import limits
from netc.base.diagnostics import Report, SourceFile, Span
from netc.base.errors import listing, nearest
from netc.syntax.builder import Builder
from netc.syntax.indices import written_out

_NOT_CODE = re.compile(r'"[^"\n]*"|#.*')
_GOES_ON = re.compile(r"([,=(]|\b(and|or))$")
_DESCRIPTIONS = {
    "NAME": "a name",
    "STRING": "a name",
    "NUMBER": "a number",
    "_NEWLINE": "a new line",
    "$END": "the end of the line",
}
_ARITHMETIC = {"PLUS", "MINUS", "TIMES", "DIVIDED", "POWER", "DOT"}
# Likely slips, by a statement's text up to its unexpected token.
_USAGES = (
    (r"\s*((table|part) [^=]+= *|corpus +)\w+ [./]$", 'a file\'s name needs "quotes"'),
    (r"\s*nodes +\w+ (,|in)$", "'nodes' takes TABLE.COLUMN; write 'node' to list them"),
    (
        r"\s*node +\w+ \.$",
        "write 'nodes' to take them from a table, or put a name with a point in \"quotes\"",
    ),
    (r"(?s)\s*prime *\{.*\b(start|clamp|drive) \S+$", "a prime with inputs needs a name: prime NAME { ... }"),
    (
        r"(?s)\s*prime +\w+ *\{.* (soa|duration|strength)$",
        "all primes share their settings: prime { soa = 5 }",
    ),
    (
        r"(?s)\s*(target|prime)\b.*\b(steps?|from \S+) (after|from)$",
        "the order is: at LEVEL after N steps from CONTROL for N steps",
    ),
)
_lock = threading.Lock()  # the one builder holds the file being parsed


class _WholeWords(PostLex):
    """Makes the lexer read a whole word before it looks for a keyword, so `poolside` is not `pool`."""

    always_accept = ("NAME",)

    def process(self, stream: Iterator[Token]) -> Iterator[Token]:
        return stream


@cache
def _parser() -> tuple[Lark, Builder]:
    grammar = files("netc.grammar").joinpath("net.lark").read_text(encoding="utf-8")
    builder = Builder()
    return Lark(grammar, parser="lalr", transformer=builder, postlex=_WholeWords()), builder


def parse(
    file: SourceFile, report: Report, known: dict[tuple[int, str], object] | None = None
) -> list[tuple[object, Span]]:
    """The file's well-formed statements, and where they start. The others are reported.

    `known` holds the statements of an earlier text of this file, and is brought up to date.
    """
    earlier, known = dict(known or {}), {} if known is None else known
    known.clear()
    statements: list[tuple[object, Span]] = []
    with _lock:
        parser, builder = _parser()
        builder.file = file
        for builder.lines_before, text in split_statements(file, report):
            try:
                key = (builder.lines_before, text)
                known[key] = earlier.get(key) or parser.parse(text)
                start = Span(file, builder.lines_before + 1, 1)
                statements += [
                    (each, start)
                    for each in (written_out(known[key], report) if "[" in text else [known[key]])
                ]
            except UnexpectedCharacters as error:
                span = Span(file, builder.lines_before + error.line, error.column)
                report.error(span, *_stray(error.char))
            except UnexpectedToken as error:
                _unexpected(error, text, builder, report)
            if len(report.errors) > 50 * limits.ERRORS_SHOWN:
                break
    return statements


def split_statements(file: SourceFile, report: Report) -> Iterator[tuple[int, str]]:
    """Each statement's text, and the number of lines before it."""
    lines = file.text.split("\n")
    start: int | None = None
    opened: list[Span] = []
    for index, line in enumerate(lines):
        code = _NOT_CODE.sub(lambda found: "" if found[0][0] == "#" else "_" * len(found[0]), line).rstrip()
        if not code:
            continue
        start = index if start is None else start
        for brace in re.finditer("[{}]", code):
            opened = [*opened[:2], Span(file, index + 1, brace.end())] if brace[0] == "{" else opened[:-1]
        if not opened and not _GOES_ON.search(code[-5:]):
            text = "\n".join(lines[start : index + 1])
            if len(text) > limits.STATEMENT_CHARACTERS:
                title = f"this statement is longer than {limits.STATEMENT_CHARACTERS:,} characters"
                report.error(Span(file, start + 1, 1), title, "split it into several")
            else:
                yield start, text
            start = None
    if opened:
        report.error(opened[0], "this { is never closed", "end the block with }")
    elif start is not None:
        yield start, "\n".join(lines[start:])[: limits.STATEMENT_CHARACTERS]


def _stray(character: str) -> tuple[str, str]:
    if character == '"':
        return "this quote is never closed", 'end the text with " on the same line'
    shown = f"'{character}'" if character.isprintable() else f"the character U+{ord(character):04X}"
    if character in "[]":
        return (
            f"{shown} cannot stand here",
            "a range of indices follows its name directly, as in letters[1..4]",
        )
    if character in "“”„‘’'":
        return f"{shown} cannot stand here", 'use straight double quotes: "..."'
    return f"{shown} cannot stand here", 'a name with signs in it needs "quotes", and a comment starts with #'


def _unexpected(error: UnexpectedToken, text: str, builder: Builder, report: Report) -> None:
    parser, _ = _parser()
    token = error.token
    accepted = {name for name in error.accepts or error.expected if name not in parser.ignore_tokens}
    if "NUMBER" in accepted or len(accepted - _ARITHMETIC) > 1:
        accepted = (accepted - _ARITHMETIC) or accepted
    words = sorted(parser.get_terminal(name).pattern.value for name in accepted if name not in _DESCRIPTIONS)
    choices = [*dict.fromkeys(_DESCRIPTIONS[name] for name in sorted(accepted) if name in _DESCRIPTIONS)]
    expected = listing([*(f"'{word}'" for word in words), *choices], most=30)
    span = builder.span(token)
    if token.type == "$END":
        last = Span(span.file, span.line, token.end_column or 1)
        report.error(last, "the statement stops short", f"expected {expected}")
        return
    before = text[: token.start_pos].rstrip()
    close = nearest(str(token), [word for word in words if word.isalpha()], cutoff=0.6)
    hint = f"did you mean {listing(close)}?" if close else f"expected {expected}"
    if (re.search(r"\d,$", before) and token[0].isdigit()) or (
        token == "," and re.match(r",\d", text[len(before) :])
    ):
        hint = "write decimals with a point, as in 0.5"
    elif usage := next((usage for pattern, usage in _USAGES if re.match(pattern, f"{before} {token}")), ""):
        hint = usage
    elif not close and "NAME" in accepted and token.isalpha():
        hint += f'; to use {token} as a name, write "{token}"'
    found = "a new line" if token == "\n" else f"'{token}'"
    report.error(
        span, f"a statement cannot start with {found}" if not before else f"{found} is unexpected here", hint
    )


def quoted(name: str) -> str:
    """A name as a source must write it."""
    plain = re.fullmatch(r"\w+", name) and name not in ("nothing", "and", "or")
    return name if plain else '"' + " ".join(name.replace('"', "'").splitlines()) + '"'


def tokens(file: SourceFile) -> Iterator[list[tuple[int, Token]]]:
    """Each statement's tokens, with their lines counted from 0. The file must be free of syntax errors."""
    parser, builder = _parser()
    for before, text in split_statements(file, Report()):
        with _lock:
            builder.file, builder.lines_before = file, before
            found = parser.parse_interactive(text).exhaust_lexer()
        yield [(before + (token.line or 1) - 1, token) for token in found if token.type != "_NEWLINE"]


def keywords() -> list[str]:
    grammar = files("netc.grammar").joinpath("net.lark").read_text(encoding="utf-8")
    return sorted(set(re.findall(r'"([a-z]+)"', re.sub(r"(?m)^//.*", "", grammar))))
