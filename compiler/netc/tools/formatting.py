"""`netc fmt`: one layout. It sets spaces, indentation and blank lines, and keeps every token, comment and line break."""

import re
from collections import defaultdict

from lark import Token

from netc.base.diagnostics import Report, SourceFile
from netc.base.errors import NetcError
from netc.base.files import PathLike, read_text, write_atomically
from netc.builds import find_source
from netc.syntax.loader import is_bundled, shown
from netc.syntax.parser import parse, tokens

_COMMENT = re.compile(r'(?:"[^"\n]*"|[^"#])*(#.*)?')
_OPERANDS = ("NAME", "NUMBER", "STRING", "RPAR")
_INDENT = "    "


def format_text(text: str, name: str = "<text>") -> str:
    """Raises a CompileError if the text has syntax errors."""
    file, report = SourceFile(name, text), Report()
    parse(file, report)
    report.stop_on_errors()
    code: dict[int, str] = defaultdict(str)
    inside: set[int] = set()  # the lines of a statement after its first
    for statement in tokens(file):
        inside.update(range(statement[0][0] + 1, statement[-1][0] + 1))
        for index, (line, token) in enumerate(statement):
            if line not in code:
                code[line] = _INDENT * (line in inside and token != "}") + token
            else:
                code[line] += (
                    " "
                    * _is_spaced([t for _, t in statement[max(0, index - 2) : index + 1]], statement[0][1])
                    + token
                )
    lines = []
    for number, written in enumerate(text.split("\n")):
        found = _COMMENT.match(written)
        comment = re.sub(r"^#(?=[^\s#!])", "# ", (found and found[1]) or "").rstrip()
        lines.append(
            "  ".join(filter(None, [code[number], comment]))
            if number in code
            else comment and _INDENT * (number in inside) + comment
        )
    tidy = re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip("\n")
    return re.sub(r"\n\n(?=\})", "\n", tidy) + "\n" * bool(tidy)


def _is_spaced(recent: list[Token], keyword: Token) -> bool:
    """Whether a space goes before the last of the recent tokens."""
    *earlier, before, token = recent
    if token in (",", ")", "%", ".") or before in ("(", ".") or (before, token) == ("{", "}"):
        return False
    if keyword in ("stem", "suffix"):  # here a minus parts syllables, and brackets hold classes or conditions
        return "-" not in (before, token)
    if token == "(" and earlier == ["with"]:  # a table's columns, and no function's argument
        return True
    if token == "(":
        return before.type != "NAME" and not _is_sign(before, earlier)
    return not _is_sign(before, earlier)


def _is_sign(token: Token, earlier: list[Token]) -> bool:
    return token in ("-", "+") and not (earlier and earlier[-1].type in _OPERANDS)


def fmt(source: PathLike, *, check: bool = False) -> bool:
    """Lay a source out in place or, with `check`, only look. The result says whether it was out of layout."""
    path = find_source(source)
    text = read_text(path)
    formatted = format_text(text, shown(path))
    if formatted != text and not check:
        if is_bundled(path):
            raise NetcError(f"{shown(path)}: a bundled model is not changed; copy it with 'netc examples'")
        write_atomically(path, formatted)
    return formatted != text
