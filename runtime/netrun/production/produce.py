"""`netrun.produce` and `netrun.trace`: words and slips from a localist network."""

import os
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

import numpy as np

from netc.base import limits
from netc.base.errors import NetcError, require_range
from netc.base.files import PathLike
from netc.base.notices import Progress, log, no_progress
from netc.base.results import Row, Table, carried
from netc.ir.circuit import Circuit
from netc.ir.network import Network
from netrun.intervals import wilson
from netrun.production.batches import Outcome, count_outputs, trace_run
from netrun.production.binding import Binder
from netrun.production.items import NO_COMPETITOR, Item, Lexicon, Request, requests_from
from netrun.production.job import Job, prepare
from netrun.production.pairs import only_stems
from netrun.production.slips import REFUSED
from netrun.production.summaries import pooled
from netrun.provenance import provenance
from netrun.threads import thread_count

COLUMNS = (
    *("target", "output", "category", "count", "competitor", "runs"),
    *("rate", "rate_low", "rate_high", "first_run", "steps", "item", "intended"),
    *("slots", "source", "real_word", "keeps_harmony", "fails_without_noise", "problem"),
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
    threads, requests = thread_count(threads), requests_from(target)
    job = prepare(network, requests, competitor, seed, noise, parameters, strict=isinstance(target, str))
    results = iter(_run(job, runs, first_run, pairs, threads, progress))
    rows = []
    for number, (request, item) in enumerate(zip(requests, job.items, strict=True), 1):
        shared = {"target": request.target, "item": number, **carried(request.columns, COLUMNS)}
        if isinstance(item, Item):
            rows += [shared | row for row in next(results)]
        else:
            log.warning(f"{request.place or f'item {number}'}: {item}")
            rows.append(shared | {"category": REFUSED, "count": 0, "runs": 0, "problem": str(item)})
    others = dict.fromkeys(name for row in rows[:1] for name in row if name not in COLUMNS)
    total = sum(row["count"] for row in rows)
    steps = sum(row.get("steps", 0) * row["count"] for row in rows) / total if total else None
    about = provenance(job.network, job.overrides, seed=job.seed, pairs=pairs)
    return Table((*COLUMNS, *others), rows, about, {"steps": steps, "pooled": pooled(rows)})


def _run(
    job: Job, runs: int, first_run: int, pairs: bool, threads: int, progress: Progress
) -> list[list[Row]]:
    """The rows of each item that was not refused."""
    items = [item for item in job.items if isinstance(item, Item)]
    groups: dict[frozenset[int], list[int]] = defaultdict(list)
    for index, item in enumerate(items):
        groups[frozenset(item.stem_nodes if pairs else ())].append(index)
    results: list[list[Row]] = [[] for _ in items]
    for done, (stems, members) in enumerate(groups.items()):
        circuit, trials = job.lexicon.circuit, [job.trial(items[index]) for index in members]
        binder, report = job.binder, progress
        if pairs:
            progress(done, len(groups), "")
            circuit, trials = only_stems(circuit, stems, trials)
            binder, report = Binder(job.network, circuit), no_progress
        outcomes = count_outputs(binder.bind(job.values), trials, runs, threads, first_run, report)
        calm = (
            count_outputs(binder.bind(job.calm_values), trials, 1, threads)
            if job.values["noise"]
            else outcomes
        )
        for trial, group in groupby(outcomes, key=lambda outcome: outcome.trial):
            item, alone = items[members[trial]], calm[trial]
            fails = alone.stalled or tuple(circuit.names[node] for node in alone.said) != item.target.sounds
            results[members[trial]] = list(_rows(job.lexicon, circuit, item, list(group), runs, fails))
    return results


def _rows(
    lexicon: Lexicon, circuit: Circuit, item: Item, outcomes: list[Outcome], runs: int, fails: bool
) -> Iterator[Row]:
    for outcome in sorted(outcomes, key=lambda outcome: -outcome.count):
        said = tuple(circuit.names[node] for node in outcome.said)
        low, high = wilson(outcome.count, runs)
        yield {
            "output": "".join(said),
            **lexicon.describe(item, said, outcome.stalled),
            "count": outcome.count,
            "competitor": item.competitor.name if item.competitor else NO_COMPETITOR,
            "runs": runs,
            "rate": outcome.count / runs,
            "rate_low": low,
            "rate_high": high,
            "first_run": outcome.first_run,
            "steps": outcome.steps / outcome.count,
            "intended": "".join(item.target.sounds),
            "fails_without_noise": fails,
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
    net = job.binder.bind(job.values)
    (outcome,) = count_outputs(net, [job.trial(item)], 1, 1, run)
    if len(chosen) * outcome.steps > limits.TRACE_CELLS:
        raise NetcError(f"a trace holds at most {limits.TRACE_CELLS:,} values; choose some nodes or pools")
    activations = trace_run(net, job.trial(item), run, np.array(chosen), outcome.steps)
    rows = (
        {"step": step, "node": circuit.labels[node], "activation": activation}
        for step, column in enumerate(activations.tolist())
        for node, activation in zip(chosen, column, strict=True)
    )
    rival = item.competitor.name if item.competitor else NO_COMPETITOR
    return Table.of(
        rows, provenance(job.network, job.overrides, target=target, competitor=rival, run=run, seed=job.seed)
    )
