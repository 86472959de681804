"""The compiler's pipeline: text -> statements -> checked model -> Network."""

import os
from pathlib import Path
from typing import Any

from attrs import evolve, frozen

from netc.base import limits
from netc.base.diagnostics import Diagnostic, Report, in_order
from netc.checking.model import check_model, is_trainable
from netc.checking.names import by_name
from netc.checking.parameters import Parameters
from netc.ir.network import Network, Part
from netc.lowering.circuit import lower_circuit
from netc.lowering.layers import lower_layers
from netc.syntax import tree
from netc.syntax.loader import Loader, is_bundled
from netc.syntax.program import Program, read_program


@frozen
class Compilation:
    network: Network
    warnings: list[Diagnostic]
    notes: list[Diagnostic]
    tables: str  # how the user's tables were read


def compile_source(path: Path, loader: Loader, within: tuple[str, ...] = ()) -> Compilation:
    """Compile a source, or raise a CompileError with every error that was found.

    `within` are the sources that it is a part of.
    """
    report = Report()
    program = read_program(path, loader, report)
    report.stop_on_errors()
    parameters = Parameters(program, report)
    network = (
        _trainable(program, parameters, report, (*within, os.path.realpath(path)))
        if is_trainable(program, report)
        else _localist(program, parameters, report)
    )
    listed = parameters.finish()
    report.stop_on_errors()
    built = Network(path.stem, tuple(program.dependencies), listed, **network)
    return Compilation(built, in_order(report.warnings), report.notes, "\n".join(report.tables))


def _localist(program: Program, parameters: Parameters, report: Report) -> dict[str, Any]:
    circuit, morphology, trials = lower_circuit(check_model(program, parameters, report), report)
    if not (morphology or trials.targets or trials.stimulus):
        report.warn(
            program.start, "this model has nothing to produce", "declare a stem, as in: stem lintu = lintu"
        )
    return {"circuit": circuit, "morphology": morphology, "trials": trials}


def _trainable(
    program: Program, parameters: Parameters, report: Report, within: tuple[str, ...]
) -> dict[str, Any]:
    networks, parts = {}, list[Part]()
    for name, part in by_name(report, "part", program.all(tree.Part)).items():
        path = program.locate(part.path, report)
        if path is None:
            continue
        if os.path.realpath(path) in within or len(within) > limits.PART_DEPTH or len(parts) >= limits.PARTS:
            report.error(
                part.path.span,
                f"a network has at most {limits.PARTS} parts, {limits.PART_DEPTH} deep, and is no part of itself",
            )
            continue
        networks[part] = network = compile_source(path, program.loader, within).network
        if not network.layers or "." in name:
            report.error(part.path.span, "a part is a network of layers, with a plain name")
        located = len(program.dependencies) - 1
        program.dependencies += [evolve(d, importer=d.importer + located) for d in network.dependencies[1:]]
        folder = (
            "" if is_bundled(path) else os.path.relpath(path.parent, program.paths[program.start.file].parent)
        )
        parts.append(Part(name, network, folder))
    report.stop_on_errors()
    return {"layers": lower_layers(program, parameters, report, networks), "parts": tuple(parts)}
