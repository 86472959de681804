"""`netrun.produce`: what a network says, how often it errs, and how soon it starts."""

from collections.abc import Mapping, Sequence

import netc
from netc.base.files import PathLike
from netc.base.notices import Progress, no_progress
from netc.base.results import Table
from netc.ir.network import Network
from netrun.engine.conditions import Conditions, with_noise
from netrun.engine.lesions import Lesion
from netrun.tasks import rows
from netrun.tasks.bulk import without_collection
from netrun.tasks.items import Wanted, overridden, targets_from
from netrun.tasks.job import Job
from netrun.tasks.latencies import unit_of
from netrun.tasks.summaries import pooled

PRODUCTION = "production"


@without_collection()
def produce(
    network: Network | PathLike | None,
    target: Wanted = "",
    *,
    competitor: str | None = None,
    prime: str | None = None,
    soa: int | None = None,
    runs: int = 1,
    first_run: int = 1,
    each_run: bool = False,
    seed: int | None = None,
    noise: float | None = None,
    parameters: Mapping[str, float] | None = None,
    lesions: Sequence[str | Lesion] = (),
    weights: PathLike | None = None,
    pairs: bool = False,
    threads: int | None = None,
    progress: Progress = no_progress,
) -> Table:
    """Produce a target, a list of them, or those in a table (given as a Path): a row for each distinct output.

    One target that is refused raises an error. In a list it gets a row with the reason, and the rest run.
    With `each_run`, there is a row for each run. With `pairs`, each item runs among just its own stems.
    """
    parameters = with_noise(parameters, noise)
    conditions = Conditions(
        parameters=parameters, lesions=lesions, seed=seed, weights=weights, threads=threads, pairs=pairs
    )
    requests = overridden(targets_from(target), competitor=competitor, prime=prime, soa=soa)
    job = Job(netc.load(network), requests, strict=isinstance(target, str))
    wanted = rows.checked_runs(job, runs, first_run, each_run)
    simulator = job.simulator(conditions)
    results = job.run(simulator, wanted, progress, screened=True)
    if each_run:
        rows.require_latencies(simulator, rows.outcomes_of(results))
        columns = rows.columns_of(job, rows.RUN_COLUMNS)
        return Table(
            columns, rows.run_rows(job, simulator, results), simulator.provenance(), kind=rows.EACH_RUN
        )
    outputs = rows.output_rows(job, simulator, results)
    total = sum(row["count"] for row in outputs)
    seen = {row["category"] for row in outputs}
    summary = {
        "steps": sum(row.get("steps", 0) * row["count"] for row in outputs) / total if total else None,
        "categories": tuple(
            name for name in job.categories if name in seen or name not in job.task.morph_categories
        ),
        "latency_unit": unit_of(job.network),
        "item_columns": rows.item_columns(job),
        "pooled": pooled(outputs, job.categories),
    }
    return Table(
        rows.columns_of(job, rows.OUTPUT_COLUMNS), outputs, simulator.provenance(), summary, PRODUCTION
    )
