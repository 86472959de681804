"""The runtime for networks that `netc` compiles."""

from typing import TYPE_CHECKING

from netc.base.lazy import exports

if TYPE_CHECKING:
    from netrun.evaluation.evaluate import evaluate as evaluate
    from netrun.evaluation.people import Columns as Columns
    from netrun.experiments.fit import fit as fit
    from netrun.experiments.participants import train_participants as train_participants
    from netrun.experiments.replication import replicate as replicate
    from netrun.experiments.sweep import sweep as sweep
    from netrun.learning.naming import accuracy as accuracy
    from netrun.learning.naming import activations as activations
    from netrun.learning.naming import decide as decide
    from netrun.learning.naming import name as name
    from netrun.learning.training import learning_curve as learning_curve
    from netrun.learning.training import train as train
    from netrun.production.produce import produce as produce
    from netrun.production.summaries import by_category as by_category
    from netrun.production.tracing import trace as trace
    from netrun.reports.experiments import plot_fit as plot_fit
    from netrun.reports.experiments import plot_sweep as plot_sweep
    from netrun.reports.report import write_report as write_report

_HOMES = {
    "Columns": "evaluation.people",
    "accuracy": "learning.naming",
    "activations": "learning.naming",
    "by_category": "production.summaries",
    "decide": "learning.naming",
    "evaluate": "evaluation.evaluate",
    "fit": "experiments.fit",
    "learning_curve": "learning.training",
    "name": "learning.naming",
    "plot_fit": "reports.experiments",
    "plot_sweep": "reports.experiments",
    "produce": "production.produce",
    "replicate": "experiments.replication",
    "sweep": "experiments.sweep",
    "trace": "production.tracing",
    "train": "learning.training",
    "train_participants": "experiments.participants",
    "write_report": "reports.report",
}
__all__ = [*_HOMES]
__getattr__ = exports(__name__, _HOMES)
