"""A job's results as tidy rows."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np

from netc.base import limits
from netc.base.errors import UsageError, require_range
from netc.base.results import MadeRows, Row, carried
from netc.ir.parameters import written
from netrun.engine.responses import Outcome
from netrun.engine.simulator import Simulator
from netrun.engine.trials import Runs
from netrun.intervals import wilson
from netrun.kernels.arrays import Array
from netrun.tasks import latencies
from netrun.tasks.items import NO_COMPETITOR
from netrun.tasks.job import Job, Result, spelled
from netrun.tasks.timing import soa_of

REFUSED = "refused"  # the category of an item that did not run
EACH_RUN = "runs"  # the kind of result

OF_ITEMS = ("target", "competitor", "prime", "soa")
_OF_ERRORS = ("slots", "source", "real_word", "keeps_harmony", "fails_without_noise", "problem", "is_correct")
OUTPUT_COLUMNS = (
    *("target", "output", "category", "count", "competitor", "runs"),
    *("rate", "rate_low", "rate_high", "first_run", "steps", "item", "intended"),
    *_OF_ERRORS,
    *latencies.COLUMNS,
)
RUN_COLUMNS = (
    "target",
    "output",
    "category",
    "run",
    "latency",
    "steps",
    "competitor",
    "item",
    "intended",
    *_OF_ERRORS,
)


def checked_runs(job: Job, runs: int, first_run: int = 1, each_run: bool = False) -> Runs:
    require_range("runs", runs, 1, limits.RUNS)
    require_range("the run number", first_run, 1, limits.RUNS)
    if each_run and runs * len(job.requests) > limits.RUN_ROWS:
        raise UsageError(
            f"--each-run gives at most {limits.RUN_ROWS:,} rows, not {runs * len(job.requests):,}"
        )
    return Runs(runs, first_run, each_run)


def columns_of(job: Job, own: Sequence[str]) -> tuple[str, ...]:
    """A result's own columns, those of its primes and notes if it has any, and then those of the user's table."""
    own = _with_extras(job, own)
    return (*own, *(name for request in job.requests[:1] for name in carried(request.columns, own)))


def item_columns(job: Job) -> dict[str, str]:
    """Those that have one value for all of an item's outputs, by their headings in the user's table."""
    own = _with_extras(job, OUTPUT_COLUMNS)
    headings = [heading for request in job.requests[:1] for heading in request.columns]
    theirs = zip(headings, columns_of(job, OUTPUT_COLUMNS)[len(own) :], strict=True)
    return {name: name for name in own if name in OF_ITEMS} | dict(theirs)


def _with_extras(job: Job, own: Sequence[str]) -> Sequence[str]:
    if "slots" in own:
        own = (*own, *job.task.slip_columns)
    if job.is_primed or any(request.soa is not None for request in job.requests):
        own = (*own, "prime", "soa")
    return (*own, "note") if job.network.codings and "note" not in own else own


def about_items(
    job: Job, simulator: Simulator, results: Iterable[Result], own: Sequence[str]
) -> Iterator[Row]:
    """For each result: the cells that are the same in all its rows."""
    own = _with_extras(job, own)
    for place, item, _, problem, _ in results:
        request = job.requests[place]
        row = carried(request.columns, own) if request.columns else {}
        if request.prime:
            row["prime"] = request.prime
        if item.prime or request.soa is not None:
            row["soa"] = soa_of(item, simulator.values) if item.prime else request.soa
        if item.note:
            row["note"] = item.note
        if problem:
            row["problem"] = problem
        yield row


def outcomes_of(results: Iterable[Result]) -> list[Outcome]:
    return [outcome for result in results for outcome in result.outcomes]


def require_latencies(simulator: Simulator, outcomes: Sequence[Outcome]) -> None:
    if simulator.latency:
        what = f"{simulator.network.name}: {written(simulator.latency)}"
        latencies.require_numbers(what, outcomes, [outcome.latency for outcome in outcomes])


def output_rows(job: Job, simulator: Simulator, results: Sequence[Result]) -> list[Row]:
    """A row for each distinct output of each item, the commonest first, and one for an item that was refused."""
    require_latencies(simulator, outcomes_of(results))
    rows = []
    for result, about in zip(results, about_items(job, simulator, results, OUTPUT_COLUMNS), strict=True):
        about |= _of_item(job, result)
        if result.problem:
            rows.append(about | {"count": 0, "runs": 0})
        alike = defaultdict(list)
        for outcome in result.outcomes:
            # One output can be a slip of sounds in some runs, and of morphs in others.
            morphs = outcome.selected and job.marks(result.item, outcome).get("morphs")
            alike[outcome.said, outcome.stalled, job.decides and outcome.decision, morphs or ""].append(
                outcome
            )
        runs = sum(outcome.count for outcome in result.outcomes)
        own = [
            about | _of_output(job, result, outcomes[0]) | counted(outcomes, runs)
            for outcomes in alike.values()
        ]
        rows += sorted(own, key=commonest_first)
    return rows


def run_rows(
    job: Job,
    simulator: Simulator,
    results: Sequence[Result],
    own: Sequence[str] = RUN_COLUMNS,
    more: Callable[[Outcome], Row] = lambda outcome: {},
) -> MadeRows:
    """A row for each run of each item. Runs that went alike share all but their number."""
    shared: list[Row] = []
    items: list[int] = []
    numbers: list[Array | list[int]] = []  # 0 stands for an item that was refused
    for result, about in zip(results, about_items(job, simulator, results, own), strict=True):
        about |= _of_item(job, result)
        if result.problem:
            shared.append(about)
            numbers.append([0])
        for outcome in result.outcomes:
            times = {"latency": outcome.latency, "steps": outcome.steps // outcome.count}
            shared.append(about | _of_output(job, result, outcome) | times | more(outcome))
            numbers.append([outcome.first_run] if outcome.numbers is None else outcome.numbers)
        items += [result.place] * (len(shared) - len(items))
    kinds = np.repeat(np.arange(len(shared)), list(map(len, numbers)))
    runs = np.concatenate(numbers) if numbers else kinds
    order = np.lexsort((runs, np.array(items, int)[kinds]))
    kinds, runs = kinds[order], runs[order]

    def row_at(place: int) -> Row:
        run = runs.item(place)
        kind: int = kinds.item(place)
        return shared[kind] | ({"run": run} if run else {})

    return MadeRows(len(runs), row_at)


def counted(outcomes: Sequence[Outcome], runs: int) -> Row:
    """How often some outcomes came among an item's runs, and how soon."""
    count = sum(outcome.count for outcome in outcomes)
    low, high = wilson(count, runs)
    return {
        "count": count,
        "runs": runs,
        "rate": count / runs,
        "rate_low": low,
        "rate_high": high,
        "first_run": min(outcome.first_run for outcome in outcomes),
        "steps": sum(outcome.steps for outcome in outcomes) / count,
        **latencies.summarised([(o.latency, o.count) for o in outcomes if o.latency is not None]),
    }


def commonest_first(row: Row) -> tuple[int, int]:
    return -row["count"], row["first_run"]


def _of_item(job: Job, result: Result) -> Row:
    row: Row = {"target": job.requests[result.place].target or result.item.name, "item": result.place + 1}
    if result.problem:
        return row | {"output": "", "category": REFUSED}
    return row | {
        "competitor": result.item.competitor or NO_COMPETITOR,
        "intended": spelled(result.item.intended),
        "fails_without_noise": result.fails_without_noise,
    }


def _of_output(job: Job, result: Result, outcome: Outcome) -> Row:
    marks = job.marks(result.item, outcome)
    is_correct = marks["category"] == result.item.right and job.task.is_answer(result.item, outcome)
    return {"output": spelled(outcome.said), **marks, "is_correct": is_correct}
