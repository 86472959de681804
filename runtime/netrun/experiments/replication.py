"""`netrun.replicate`: a published result, run again with the bundled models."""

from importlib import import_module
from inspect import signature
from typing import Any

from attrs import evolve

from netc.base.errors import UsageError, unknown
from netc.base.results import Table

STUDIES = ("finnpro", "sibley", "dell")


def kind_of(study: str) -> str:
    if study not in STUDIES:
        raise UsageError(unknown("study", study, STUDIES))
    return f"replication of {study}"


def replicate(study: str, **options: Any) -> Table:
    """Our figures beside the paper's. The options are those of the study's own `replicate`."""
    kind = kind_of(study)
    function = import_module(f"netrun.experiments.{study}").replicate
    given = {name: value for name, value in options.items() if value is not None}
    for name in given.keys() - signature(function).parameters.keys():
        raise UsageError(f"the option '{name}' plays no part in {study}")
    table: Table = function(**given)
    return evolve(table, kind=kind)
