"""The compiler's pipeline: text -> statements -> checked model -> Network."""

from pathlib import Path
from typing import Any

from attrs import frozen

from netc.base.diagnostics import Diagnostic, Report, in_order
from netc.checking.model import check_model, is_trainable
from netc.checking.parameters import Parameters
from netc.ir.network import Network
from netc.lowering.circuit import lower_circuit
from netc.lowering.layers import lower_layers
from netc.syntax.loader import Loader
from netc.syntax.program import Program, read_program


@frozen
class Compilation:
    network: Network
    warnings: list[Diagnostic]
    notes: list[Diagnostic]


def compile_source(path: Path, loader: Loader) -> Compilation:
    """Compile a source, or raise a CompileError with every error that was found."""
    report = Report()
    program = read_program(path, loader, report)
    report.stop_on_errors()
    parameters = Parameters(program, report)
    network = (
        _trainable(program, parameters, report)
        if is_trainable(program, report)
        else _localist(program, parameters, report)
    )
    listed = parameters.finish()
    report.stop_on_errors()
    built = Network(path.stem, tuple(program.dependencies), listed, **network)
    return Compilation(built, in_order(report.warnings), report.notes)


def _localist(program: Program, parameters: Parameters, report: Report) -> dict[str, Any]:
    circuit, morphology = lower_circuit(check_model(program, parameters, report), report)
    if not morphology:
        report.warn(
            program.start, "this model has nothing to produce", "declare a stem, as in: stem lintu = lintu"
        )
    return {"circuit": circuit, "morphology": morphology}


def _trainable(program: Program, parameters: Parameters, report: Report) -> dict[str, Any]:
    return {"layers": lower_layers(program, parameters, report)}
