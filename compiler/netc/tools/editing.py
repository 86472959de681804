"""What an editor asks of a source: its errors, and what a name means. It knows nothing of the protocol."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from netc.base.diagnostics import CompileError, Diagnostic, Report, SourceFile, Span
from netc.base.errors import NetcError, normal
from netc.checking.settings import setting_names
from netc.compiling import compile_source
from netc.ir.network import Network
from netc.syntax import tree
from netc.syntax.indices import at_offset
from netc.syntax.loader import Loader, shown
from netc.syntax.parser import keywords
from netc.syntax.program import Program, read_program
from netc.tools.inspection import inspect

_WORD = re.compile(r'"[^"]*"|[^\s"#,=(){}<>*/^+-]+')
_LINKS_SHOWN = 20


def word_at(line: str, column: int) -> str:
    """The name, reference or quoted text at a column, counted from 0. A range stands for its first name."""
    word = next((found[0] for found in _WORD.finditer(line) if found.start() <= column <= found.end()), "")
    return normal(word.strip('"') if word.startswith('"') else at_offset(0)(word))


class Workspace:
    def __init__(self, unsaved: Mapping[Path, str]) -> None:
        self._loader = Loader(unsaved, parsed={})
        self._networks: dict[Path, Network] = {}  # the last that compiled

    def diagnostics(self, path: Path) -> list[Diagnostic]:
        try:
            compiled = compile_source(path, self._loader)
        except CompileError as error:
            return list(error.diagnostics)
        self._networks[path] = compiled.network
        return compiled.warnings

    def is_in(self, diagnostic: Diagnostic, path: Path) -> bool:
        return diagnostic.span.file.name == shown(path)

    def completions(self, path: Path) -> dict[str, str]:
        """Each word that could be typed, and what it is."""
        declared = {name.text: kind for name, kind in _declarations(self._program(path))}
        return dict.fromkeys(keywords(), "keyword") | dict.fromkeys(setting_names(), "setting") | declared

    def definition(self, path: Path, word: str) -> tuple[Path, Span] | None:
        """The file, and the place in it, where a name or an imported file is declared."""
        if word.endswith(".net") and (imported := self._loader.find(word, path)):
            return imported, Span(SourceFile(shown(imported), ""), 1, 1, 0)
        program = self._program(path)
        found = [name for name, _ in _declarations(program) if name.text in (word, word.rpartition(".")[2])]
        owners: list[tree.Table | tree.Part] = [*program.all(tree.Table), *program.all(tree.Part)]
        found += [owner.name for owner in owners if word.startswith(f"{owner.name.text}.")]
        if not found:
            return None
        span = found[-1].span
        return program.paths[span.file], span

    def hover(self, path: Path, word: str) -> str:
        """A parameter's value, a pool's or layer's settings, or a node's links."""
        network = self._networks.get(path)
        if network is None or not word:
            return ""
        lines = [
            f"{name} = {value:g}"
            for name, value in network.values().items()
            if word in (name, name.rpartition(".")[0])
        ]
        lines += [
            ", ".join(f"{key}: {value}" for key, value in row.items())
            for row in inspect(network)
            if row.get("layer") == word
        ]
        if not lines:
            with suppress(NetcError):
                links = inspect(network, word).rows
                lines = [
                    f"{r['sender']} -> {r['receiver']}  {r['weight']:.4g} {r['when']}".rstrip()
                    for r in links[:_LINKS_SHOWN]
                ]
                lines += [f"... and {len(links) - _LINKS_SHOWN:,} more"] * (len(links) > _LINKS_SHOWN)
        return "\n".join(lines)

    def _program(self, path: Path) -> Program:
        return read_program(path, self._loader, Report())


def _declarations(program: Program) -> Iterator[tuple[tree.Name, str]]:
    for statement in program.statements:
        if isinstance(name := getattr(statement, "name", None), tree.Name) and not isinstance(
            statement, tree.Free
        ):
            yield name, type(statement).__name__.lower()
        match statement:
            case tree.Dimension():
                yield from ((tag, f"tag of {statement.name.text}") for tag in statement.tags)
            case tree.Nodes():
                yield from ((node.name, f"node in {statement.pool.text}") for node in statement.nodes)
            case tree.Chain():
                yield from ((control.name, "control node") for control in statement.controls)
                yield from ((valve.name, "valve") for valve in statement.valves)
