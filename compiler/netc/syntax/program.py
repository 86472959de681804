"""A source with its imports, as one list of statements."""

import os
from pathlib import Path
from typing import TypeVar

from attrs import Factory, define

from netc.base import limits
from netc.base.diagnostics import Report, SourceFile, Span
from netc.base.errors import NetcError
from netc.base.files import SOURCE_SUFFIX
from netc.ir.arrays import NONE
from netc.ir.network import Dependency
from netc.syntax import tree
from netc.syntax.loader import Loader, bundled_folder, shown
from netc.syntax.parser import parse

T = TypeVar("T")

USUAL_SLIPS = "finnpro/slips.net"  # for a model that speaks syllables, and declares no kinds of its own


@define
class Program:
    """A file's imports come before its own statements, so that it can restate their settings."""

    loader: Loader
    statements: list[object] = Factory(list)
    dependencies: list[Dependency] = Factory(list)
    paths: dict[SourceFile, Path] = Factory(dict)
    spans: dict[int, Span] = Factory(dict)  # where each statement starts, by its id
    numbers: dict[SourceFile, int] = Factory(dict)  # among the dependencies

    @property
    def start(self) -> Span:
        """The place for a diagnostic about the model as a whole."""
        return Span(next(iter(self.paths)), 1, 1)

    def locate(self, name: tree.Name, report: Report) -> Path | None:
        """Find a data file that a statement names, and note that the network depends on it."""
        importer = self.paths[name.span.file]
        path = self.loader.find(name.text, importer)
        if path is None:
            report.unknown(
                name.span, "file", name.text, sorted(path.name for path in importer.parent.glob("*.*"))
            )
        else:
            self.dependencies.append(
                Dependency(name.text, self.numbers[name.span.file], self.loader.digest(path))
            )
        return path

    def all(self, kind: type[T]) -> list[T]:
        return [statement for statement in self.statements if isinstance(statement, kind)]

    def has(self, *kinds: type) -> bool:
        return any(isinstance(statement, kinds) for statement in self.statements)

    def span_of(self, *kinds: type) -> Span:
        """Where the first statement of these kinds starts."""
        return next(
            self.spans[id(statement)] for statement in self.statements if isinstance(statement, kinds)
        )


def read_program(path: Path, loader: Loader, report: Report, corpus: Path | None = None) -> Program:
    """`corpus` takes the place of any that the source names."""
    program = Program(loader)
    seen: set[str] = set()

    def include(path: Path, name: str, importer: int, trail: list[str]) -> None:
        identity, index = os.path.realpath(path), len(program.dependencies)
        program.dependencies.append(Dependency(name, importer, loader.digest(path)))
        if identity in seen:
            return
        seen.add(identity)
        file, known = ({} if loader.parsed is None else loader.parsed).setdefault(
            path, (SourceFile(shown(path), ""), {})
        )
        file.text = loader.read(path)
        program.numbers[file] = index
        program.paths[file] = path
        statements = parse(file, report, known)
        stand_ins = [statement for statement, _ in statements if isinstance(statement, tree.StandIn)]
        if corpus and stand_ins and importer == NONE:
            follow(stand_ins[-1].path, path, index, [identity])
            return
        for statement, span in statements:
            program.spans[id(statement)] = span
            if isinstance(statement, tree.Import):
                follow(statement.path, path, index, [*trail, identity])
        program.statements += [statement for statement, _ in statements]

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
    if corpus:
        name = tree.Name(os.path.abspath(corpus), program.start)
        program.statements.append(given := tree.Corpus(name, (), (), (), is_given=True))
        program.spans[id(given)] = program.start
    areas = (
        area for chain in program.all(tree.Chain) for control in chain.controls for area in control.areas
    )
    if any(area.slot and not area.says for area in areas) and not program.has(tree.Slip):
        follow(tree.Name(USUAL_SLIPS, program.start), path, 0, [])
    return program


def _importable(importer: Path) -> list[str]:
    beside = sorted(path.name for path in importer.parent.glob(f"*{SOURCE_SUFFIX}") if path != importer)
    bundled = sorted(bundled_folder().rglob(f"*{SOURCE_SUFFIX}"))
    return [*beside, *(path.relative_to(bundled_folder()).as_posix() for path in bundled)]
