"""`netrun.produce` and `netrun.trace`: words and slips from a localist network."""

import os
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

import numpy as np

from netc.base import limits
from netc.base.errors import NetcError, require_range
from netc.base.files import PathLike
from netc.base.notices import Progress, log, no_progress
from netc.base.results import Row, Table, carried
from netc.ir.network import Network
from netrun.intervals import wilson
from netrun.production import slips
from netrun.production.batches import Outcome, count_outputs, trace_run
from netrun.production.items import NO_COMPETITOR, Item, Request, requests_from
from netrun.production.job import Job, prepare
from netrun.provenance import provenance
from netrun.threads import thread_count

REFUSED = "refused"
COLUMNS = (
    *("target", "output", "category", "count", "competitor", "runs"),
    *("rate", "rate_low", "rate_high", "first_run", "steps", "item", "intended", "problem"),
)


def produce(
    network: Network | PathLike | None,
    target: str | os.PathLike[str] | Sequence[str | Request],
    *,
    competitor: str | None = None,
    runs: int = 1,
    first_run: int = 1,
    seed: int | None = None,
    noise: float | None = None,
    parameters: Mapping[str, float] | None = None,
    threads: int | None = None,
    progress: Progress = no_progress,
) -> Table:
    """Produce a target, a list of them, or those in a table (given as a Path): a row for each distinct output.

    One target that is refused raises an error. In a list it gets a row with the reason, and the rest run.
    """
    require_range("runs", runs, 1, limits.RUNS)
    require_range("the run number", first_run, 1, limits.RUNS)
    threads, requests = thread_count(threads), requests_from(target)
    job = prepare(network, requests, competitor, seed, noise, parameters, strict=isinstance(target, str))
    trials = [job.trial(item) for item in job.items if isinstance(item, Item)]
    outcomes = count_outputs(job.net, trials, runs, threads, first_run, progress) if trials else []
    by_trial = (list(group) for _, group in groupby(outcomes, key=lambda outcome: outcome.trial))
    rows = []
    for number, (request, item) in enumerate(zip(requests, job.items, strict=True), 1):
        shared = {"target": request.target, "item": number, **carried(request.columns, COLUMNS)}
        if isinstance(item, Item):
            rows += [shared | row for row in _rows(job, item, next(by_trial), runs)]
        else:
            log.warning(f"{request.place or f'item {number}'}: {item}")
            rows.append(shared | {"category": REFUSED, "count": 0, "runs": 0, "problem": str(item)})
    others = dict.fromkeys(name for row in rows[:1] for name in row if name not in COLUMNS)
    steps = sum(outcome.steps for outcome in outcomes) / (len(trials) * runs) if trials else None
    return Table(
        (*COLUMNS, *others), rows, provenance(job.network, job.overrides, seed=job.seed), {"steps": steps}
    )


def _rows(job: Job, item: Item, outcomes: list[Outcome], runs: int) -> Iterator[Row]:
    lexicon, intended = job.lexicon, item.target.sounds
    rival = None
    for outcome in sorted(outcomes, key=lambda outcome: -outcome.count):
        said = tuple(lexicon.circuit.names[node] for node in outcome.said)
        if said != intended and rival is None:
            rival = lexicon.rival_word(item)
        kind = slips.classify(lexicon.morphology.phonology, intended, said, rival or ())
        low, high = wilson(outcome.count, runs)
        yield {
            "output": "".join(said),
            "category": slips.STALLED if outcome.stalled else kind,
            "count": outcome.count,
            "competitor": item.competitor.name if item.competitor else NO_COMPETITOR,
            "runs": runs,
            "rate": outcome.count / runs,
            "rate_low": low,
            "rate_high": high,
            "first_run": outcome.first_run,
            "steps": outcome.steps / outcome.count,
            "intended": "".join(intended),
        }


def trace(
    network: Network | PathLike | None,
    target: str,
    *,
    nodes: Sequence[str] = (),
    competitor: str | None = None,
    run: int = 1,
    seed: int | None = None,
    noise: float | None = None,
    parameters: Mapping[str, float] | None = None,
) -> Table:
    """The activations in one run, a row for each step and node. By default, of every node."""
    require_range("the run number", run, 1, limits.RUNS)
    job = prepare(network, [Request(target)], competitor, seed, noise, parameters, strict=True)
    circuit, item = job.lexicon.circuit, job.items[0]
    assert isinstance(item, Item)
    chosen = list(dict.fromkeys(n for name in nodes for n in circuit.find(name))) or list(
        range(len(circuit.names))
    )
    (outcome,) = count_outputs(job.net, [job.trial(item)], 1, 1, run)
    if len(chosen) * outcome.steps > limits.TRACE_CELLS:
        raise NetcError(f"a trace holds at most {limits.TRACE_CELLS:,} values; choose some nodes or pools")
    activations = trace_run(job.net, job.trial(item), run, np.array(chosen), outcome.steps)
    rows = (
        {"step": step, "node": circuit.labels[node], "activation": activation}
        for step, column in enumerate(activations.tolist())
        for node, activation in zip(chosen, column, strict=True)
    )
    rival = item.competitor.name if item.competitor else NO_COMPETITOR
    return Table.of(
        rows, provenance(job.network, job.overrides, target=target, competitor=rival, run=run, seed=job.seed)
    )


def by_category(table: Table) -> Table:
    """A table from `produce`, summed to a row for each item and category, with its commonest output."""
    order = [slips.CORRECT, *slips.KINDS]
    rows = []
    for _, group in groupby(table, key=lambda row: row["item"]):
        outputs = [row for row in group if row["category"] != REFUSED]
        errors = sum(row["count"] for row in outputs if row["category"] != slips.CORRECT)
        for category in sorted({row["category"] for row in outputs}, key=order.index):
            first, *others = (row for row in outputs if row["category"] == category)
            count = first["count"] + sum(row["count"] for row in others)
            low, high = wilson(count, first["runs"])
            share = None if category == slips.CORRECT else count / errors
            rows.append(
                first | {"count": count, "rate": count / first["runs"], "rate_low": low, "rate_high": high}
            )
            rows[-1]["share_of_errors"] = share
    columns = (*(name for name in table.columns if name not in ("steps", "problem")), "share_of_errors")
    return Table(columns, rows, table.provenance, table.summary)
