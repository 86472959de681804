"""The compiler's pipeline: text -> statements -> checked model -> Network."""

from pathlib import Path

from attrs import frozen

from netc.base.diagnostics import Diagnostic, Report, in_order
from netc.checking.model import check_model
from netc.checking.parameters import Parameters
from netc.ir.network import Network
from netc.lowering.circuit import lower_circuit
from netc.syntax.loader import Loader
from netc.syntax.program import read_program


@frozen
class Compilation:
    network: Network
    warnings: list[Diagnostic]


def compile_source(path: Path, loader: Loader) -> Compilation:
    """Compile a source, or raise a CompileError with every error that was found."""
    report = Report()
    program = read_program(path, loader, report)
    report.stop_on_errors()
    parameters = Parameters(program, report)
    circuit, morphology = lower_circuit(check_model(program, parameters, report), report)
    if not morphology:
        report.warn(
            program.start, "this model has nothing to produce", "declare a stem, as in: stem lintu = lintu"
        )
    listed = parameters.finish()
    report.stop_on_errors()
    network = Network(path.stem, tuple(program.dependencies), listed, circuit, morphology)
    return Compilation(network, in_order(report.warnings))
