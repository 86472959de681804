"""`netrun.replicate`: a published result, run again with the bundled models."""

from importlib import import_module
from typing import Any

from netc.base.errors import UsageError, unknown
from netc.base.results import Table

STUDIES = ("finnpro",)


def replicate(study: str, **options: Any) -> Table:
    """Our figures beside the paper's. The options are those of the study's own `replicate`."""
    if study not in STUDIES:
        raise UsageError(unknown("study", study, STUDIES))
    table: Table = import_module(f"netrun.experiments.{study}").replicate(**options)
    return table
