"""A source with its imports, as one list of statements."""

import os
from pathlib import Path
from typing import TypeVar

from attrs import Factory, define

from netc.base import limits
from netc.base.diagnostics import Report, SourceFile, Span
from netc.base.errors import NetcError
from netc.base.files import SOURCE_SUFFIX, digest
from netc.ir.arrays import NONE
from netc.ir.network import Dependency
from netc.syntax import tree
from netc.syntax.loader import Loader, bundled_folder, shown
from netc.syntax.parser import parse

T = TypeVar("T")


@define
class Program:
    """A file's imports come before its own statements, so that it can restate their settings."""

    loader: Loader
    statements: list[object] = Factory(list)
    dependencies: list[Dependency] = Factory(list)
    paths: dict[SourceFile, Path] = Factory(dict)

    @property
    def start(self) -> Span:
        """The place for a diagnostic about the model as a whole."""
        return Span(next(iter(self.paths)), 1, 1)

    def all(self, kind: type[T]) -> list[T]:
        return [statement for statement in self.statements if isinstance(statement, kind)]


def read_program(path: Path, loader: Loader, report: Report) -> Program:
    program = Program(loader)
    seen: set[str] = set()

    def include(path: Path, name: str, importer: int, trail: list[str]) -> None:
        identity, text = os.path.realpath(path), loader.read(path)
        index = len(program.dependencies)
        program.dependencies.append(Dependency(name, importer, digest(text)))
        if identity in seen:
            return
        seen.add(identity)
        file = SourceFile(shown(path), text)
        program.paths[file] = path
        statements = parse(file, report)
        for statement in statements:
            if isinstance(statement, tree.Import):
                follow(statement.path, path, index, [*trail, identity])
        program.statements += statements

    def follow(name: tree.Name, importer: Path, index: int, trail: list[str]) -> None:
        path = loader.find(name.text, importer)
        if path is None:
            report.unknown(name.span, "file", name.text, _importable(importer))
        elif (identity := os.path.realpath(path)) in trail:
            circle = " -> ".join(Path(step).name for step in [*trail[trail.index(identity) :], identity])
            report.error(name.span, f"the imports go round in a circle: {circle}", "remove one of them")
        elif len(trail) > limits.IMPORT_DEPTH:
            report.error(name.span, f"imports are nested more than {limits.IMPORT_DEPTH} deep")
        else:
            try:
                include(path, name.text, index, trail)
            except NetcError as error:
                report.error(name.span, str(error))

    include(path, path.name, NONE, [])
    return program


def _importable(importer: Path) -> list[str]:
    beside = sorted(path.name for path in importer.parent.glob(f"*{SOURCE_SUFFIX}") if path != importer)
    bundled = sorted(bundled_folder().rglob(f"*{SOURCE_SUFFIX}"))
    return [*beside, *(path.relative_to(bundled_folder()).as_posix() for path in bundled)]
