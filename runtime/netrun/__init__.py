"""The runtime for networks that `netc` compiles."""

from typing import TYPE_CHECKING

from netc.base.lazy import exports

if TYPE_CHECKING:
    from netrun.evaluation.evaluate import evaluate as evaluate
    from netrun.evaluation.latency_tables import Columns as Columns
    from netrun.experiments.fit import fit as fit
    from netrun.experiments.participants import train_participants as train_participants
    from netrun.experiments.replication import replicate as replicate
    from netrun.experiments.sweep import sweep as sweep
    from netrun.tasks.naming import accuracy as accuracy
    from netrun.tasks.naming import activations as activations
    from netrun.tasks.naming import decide as decide
    from netrun.tasks.naming import name as name
    from netrun.learning.training import learning_curve as learning_curve
    from netrun.learning.training import train as train
    from netrun.tasks.produce import produce as produce
    from netrun.tasks.summaries import by_category as by_category
    from netrun.tasks.tracing import trace as trace
    from netrun.reports.experiments import plot_fit as plot_fit
    from netrun.reports.experiments import plot_sweep as plot_sweep
    from netrun.reports.production_plots import plot_slips as plot_slips
    from netrun.reports.production_plots import plot_trace as plot_trace
    from netrun.reports.report import write_report as write_report
    from netrun.reports.viewer import view as view
    from netrun.reports.viewer import view_reading as view_reading

_HOMES = {
    "Columns": "evaluation.latency_tables",
    "accuracy": "learning.naming",
    "activations": "learning.naming",
    "by_category": "production.summaries",
    "decide": "learning.naming",
    "evaluate": "evaluation.evaluate",
    "fit": "experiments.fit",
    "learning_curve": "learning.training",
    "name": "learning.naming",
    "plot_fit": "reports.experiments",
    "plot_slips": "reports.production_plots",
    "plot_sweep": "reports.experiments",
    "plot_trace": "reports.production_plots",
    "produce": "production.produce",
    "replicate": "experiments.replication",
    "sweep": "experiments.sweep",
    "trace": "production.tracing",
    "train": "learning.training",
    "train_participants": "experiments.participants",
    "view": "reports.viewer",
    "view_reading": "reports.viewer",
    "write_report": "reports.report",
}
__all__ = [*_HOMES]
__getattr__ = exports(__name__, _HOMES)
