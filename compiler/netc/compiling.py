"""The compiler's pipeline: text -> statements -> checked model -> Network."""

import os
from pathlib import Path

from attrs import frozen
from msgspec.structs import replace

from netc.base import limits
from netc.base.diagnostics import Diagnostic, Report, in_order
from netc.checking.model import check_model
from netc.checking.names import by_name
from netc.ir.network import Network, Part
from netc.ir.validation import validate
from netc.lowering.network import lower
from netc.syntax import tree
from netc.syntax.loader import Loader, is_bundled
from netc.syntax.program import Program, read_program


@frozen
class Compilation:
    network: Network
    warnings: list[Diagnostic]
    notes: list[Diagnostic]
    tables: str  # how the user's tables were read


def compile_source(
    path: Path, loader: Loader, within: tuple[str, ...] = (), corpus: Path | None = None
) -> Compilation:
    """Compile a source, or raise a CompileError with every error that was found.

    `within` are the sources that it is a part of, and `corpus` takes the place of its own.
    """
    report = Report()
    program = read_program(path, loader, report, corpus)
    report.stop_on_errors()
    parts = _compile_parts(program, report, (*within, os.path.realpath(path)))
    report.stop_on_errors()
    model = check_model(program, {statement: part.network for statement, part in parts.items()}, report)
    network = replace(lower(path.stem, model, report), parts=tuple(parts.values()))
    validate(network)
    return Compilation(network, in_order(report.warnings), report.notes, "\n".join(report.tables))


def _compile_parts(program: Program, report: Report, within: tuple[str, ...]) -> dict[tree.Part, Part]:
    parts: dict[tree.Part, Part] = {}
    for name, statement in by_name(report, "part", program.all(tree.Part)).items():
        path = program.locate(statement.path, report)
        if path is None:
            continue
        if os.path.realpath(path) in within or len(within) > limits.PART_DEPTH or len(parts) >= limits.PARTS:
            title = f"a network has at most {limits.PARTS} parts, {limits.PART_DEPTH} deep, and is no part of itself"
            report.error(statement.path.span, title)
            continue
        network = compile_source(path, program.loader, within).network
        if network.names or network.layout.events or "." in name:
            report.error(
                statement.path.span,
                "a part is a network of layers that step with symbols, with a plain name",
                "any other is imported",
            )
        located = len(program.dependencies) - 1
        program.dependencies += [replace(d, importer=d.importer + located) for d in network.dependencies[1:]]
        folder = (
            "" if is_bundled(path) else os.path.relpath(path.parent, program.paths[program.start.file].parent)
        )
        parts[statement] = Part(name, network, folder)
    return parts
