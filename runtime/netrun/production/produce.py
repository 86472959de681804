"""`netrun.produce`: words and slips from a localist network."""

import os
from collections.abc import Mapping, Sequence

import netc
from netc.base import limits
from netc.base.errors import require_range
from netc.base.files import PathLike
from netc.base.notices import Progress, no_progress
from netc.base.results import Table
from netc.ir.network import Network
from netrun.lesions import Lesion, read_lesions
from netrun.production.items import Request, requests_from
from netrun.production.job import Job, with_noise
from netrun.production.summaries import pooled
from netrun.provenance import chosen_seed, provenance
from netrun.threads import thread_count

PRODUCTION = "production"


def produce(
    network: Network | PathLike | None,
    target: str | os.PathLike[str] | Sequence[str | Request] = "",
    *,
    competitor: str | None = None,
    runs: int = 1,
    first_run: int = 1,
    seed: int | None = None,
    noise: float | None = None,
    parameters: Mapping[str, float] | None = None,
    lesions: Sequence[str | Lesion] = (),
    pairs: bool = False,
    threads: int | None = None,
    progress: Progress = no_progress,
) -> Table:
    """Produce a target, a list of them, or those in a table (given as a Path): a row for each distinct output.

    One target that is refused raises an error. In a list it gets a row with the reason, and the rest run.
    With `pairs`, each item runs in a network of just its own stems.
    """
    require_range("runs", runs, 1, limits.RUNS)
    require_range("the run number", first_run, 1, limits.RUNS)
    threads, overrides, damage = thread_count(threads), with_noise(parameters, noise), read_lesions(lesions)
    job = Job(
        netc.load(network),
        requests_from(target),
        competitor,
        settings=overrides,
        strict=isinstance(target, str),
        pairs=pairs,
    )
    values = job.values(overrides)
    seed = chosen_seed(seed, matters=bool(values["noise"] or damage))
    rows = job.rows(values, seed, runs, damage, threads, first_run, progress)
    total = sum(row["count"] for row in rows)
    steps = sum(row.get("steps", 0) * row["count"] for row in rows) / total if total else None
    about = provenance(job.network, overrides, seed=seed, pairs=pairs, lesions=" ".join(map(str, damage)))
    summary = {"steps": steps, "categories": job.task.categories, "pooled": pooled(rows, job.task.categories)}
    return Table(job.columns, rows, about, summary, PRODUCTION)
