"""The runtime for networks that `netc` compiles."""

from typing import TYPE_CHECKING

from netc.base.lazy import exports

if TYPE_CHECKING:
    from netrun.experiments.participants import train_participants as train_participants
    from netrun.reports.report import write_report as write_report
    from netrun.evaluation.people import Columns as Columns
    from netrun.evaluation.evaluate import evaluate as evaluate
    from netrun.experiments.replication import replicate as replicate
    from netrun.learning.naming import accuracy as accuracy
    from netrun.learning.naming import activations as activations
    from netrun.learning.naming import name as name
    from netrun.learning.training import learning_curve as learning_curve
    from netrun.learning.training import train as train
    from netrun.production.produce import produce as produce
    from netrun.production.produce import trace as trace
    from netrun.production.summaries import by_category as by_category

_HOMES = {
    "Columns": "evaluation.people",
    "accuracy": "learning.naming",
    "activations": "learning.naming",
    "by_category": "production.summaries",
    "evaluate": "evaluation.evaluate",
    "learning_curve": "learning.training",
    "name": "learning.naming",
    "produce": "production.produce",
    "replicate": "experiments.replication",
    "trace": "production.produce",
    "train": "learning.training",
    "train_participants": "experiments.participants",
    "write_report": "reports.report",
}
__all__ = [*_HOMES]
__getattr__ = exports(__name__, _HOMES)
