"""`netrun.name` and `netrun.decide`: a response and its latency for each word."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from attrs import evolve

import netc
from netc.base.files import PathLike
from netc.base.notices import Progress, no_progress
from netc.base.results import Row, Table
from netc.ir.network import Network
from netc.ir.parameters import written
from netc.ir.task import DECISION, NAMING
from netrun.engine.conditions import Conditions, with_noise
from netrun.engine.lesions import Lesion
from netrun.engine.responses import Outcome
from netrun.engine.simulator import Simulator
from netrun.tasks import latencies, rows
from netrun.tasks.bulk import without_collection
from netrun.tasks.deciding import answers_prime
from netrun.tasks.items import Item, Wanted, overridden, words_from
from netrun.tasks.job import Job, Result

_OVER_RUNS = ("count", "runs", "rate", "rate_low", "rate_high", *latencies.COLUMNS[1:])


class _Question(NamedTuple):
    kind: str
    column: str
    answer: Callable[[Outcome], str]


_NAMING = _Question(NAMING, "pronunciation", lambda outcome: " ".join(outcome.said))
_DECISION = _Question(DECISION, "decision", lambda outcome: outcome.decision)


@without_collection()
def name(
    network: Network | PathLike | None,
    words: Wanted,
    *,
    prime: str | None = None,
    soa: int | None = None,
    runs: int = 1,
    each_run: bool = False,
    weights: PathLike | None = None,
    latency: str | None = None,
    noise: float | None = None,
    parameters: Mapping[str, float] | None = None,
    lesions: Sequence[str | Lesion] = (),
    seed: int | None = None,
    threads: int | None = None,
    progress: Progress = no_progress,
) -> Table:
    """Read words aloud: a row for each, or for each of its readings over several runs.

    A word that cannot be read gets the reason, and the rest go on.
    """
    parameters = with_noise(parameters, noise)
    conditions = Conditions(
        parameters=parameters, lesions=lesions, seed=seed, weights=weights, threads=threads, latency=latency
    )
    requests = overridden(words_from(words), prime=prime, soa=soa)
    job = Job(netc.load(network), requests, strict=False)
    return _answered(_NAMING, job, conditions, runs, each_run, progress)


@without_collection()
def decide(
    network: Network | PathLike | None,
    words: Wanted,
    *,
    prime: str | None = None,
    soa: int | None = None,
    runs: int = 1,
    each_run: bool = False,
    weights: PathLike | None = None,
    noise: float | None = None,
    parameters: Mapping[str, float] | None = None,
    lesions: Sequence[str | Lesion] = (),
    seed: int | None = None,
    threads: int | None = None,
    progress: Progress = no_progress,
) -> Table:
    """Call each string a word or a nonword, with a latency for either answer."""
    parameters = with_noise(parameters, noise)
    conditions = Conditions(
        parameters=parameters, lesions=lesions, seed=seed, weights=weights, threads=threads
    )
    requests = overridden(words_from(words), prime=prime, soa=soa)
    job = Job(netc.load(network), requests, strict=False, decide=True)
    table = _answered(_DECISION, job, conditions, runs, each_run, progress)
    if decision := job.network.task.decision:
        measure = f"{written(decision.word)}; {written(decision.nonword)}"
        return evolve(table, provenance=table.provenance | {"latency_measure": measure})
    return table


def _answered(
    question: _Question, job: Job, conditions: Conditions, runs: int, each_run: bool, progress: Progress
) -> Table:
    wanted = rows.checked_runs(job, runs, each_run=each_run)
    simulator = job.simulator(conditions)
    results = job.run(simulator, wanted, progress, marked=each_run, screened=each_run)
    rows.require_latencies(simulator, rows.outcomes_of(results))
    return (_each_run if each_run else _by_answer)(question, job, simulator, results)


def remarks(note: str, outcome: Outcome) -> str:
    """An item's note, with what was odd about its output."""
    if outcome.said and not outcome.stalled:
        return note
    fault = "the reading is empty"
    if outcome.stalled and outcome.said:
        fault = "the output did not end, and was cut off"
    elif outcome.latency is None and outcome.stalled:
        fault = "no response came in time"
    return f"{note}; {fault}" if note else fault


def _note(item: Item, outcome: Outcome) -> str:
    if not answers_prime(item, outcome):
        return item.note
    return "; ".join(filter(None, [item.note, "this is a response to the prime"]))


def _by_answer(question: _Question, job: Job, simulator: Simulator, results: Sequence[Result]) -> Table:
    runs = max((sum(outcome.count for outcome in result.outcomes) for result in results), default=1)
    own = ("word", question.column, "latency", *(_OVER_RUNS if runs > 1 else ()), "note", "problem")
    table: list[Row] = []
    for result, about in zip(results, rows.about_items(job, simulator, results, own), strict=True):
        about["word"] = job.requests[result.place].target
        alike = defaultdict(list)
        for outcome in result.outcomes:
            alike[question.answer(outcome), remarks(_note(result.item, outcome), outcome)].append(outcome)
        answers = []
        for (answer, note), outcomes in alike.items():
            row = about | (rows.counted(outcomes, runs) if runs > 1 else {"latency": outcomes[0].latency})
            row[question.column] = answer
            answers.append(row | {"note": note} if note else row)
        table += sorted(answers, key=rows.commonest_first) if len(answers) > 1 else answers or [about]
    return Table(rows.columns_of(job, own), table, simulator.provenance(), kind=question.kind)


def _each_run(question: _Question, job: Job, simulator: Simulator, results: Sequence[Result]) -> Table:
    own = (*rows.RUN_COLUMNS, question.column)
    table = rows.run_rows(
        job, simulator, results, own, lambda outcome: {question.column: question.answer(outcome)}
    )
    return Table(rows.columns_of(job, own), table, simulator.provenance(), kind=rows.EACH_RUN)
