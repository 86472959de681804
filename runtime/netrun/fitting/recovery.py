"""`netrun.recover`: how well a fit finds the values, and the model, that simulated patients were made with."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from netc.base import limits
from netc.base.errors import UsageError, require_range
from netc.base.notices import Progress, no_progress
from netc.base.results import Row, Table
from netc.ir.task import NAMING, STALLED
from netrun.fitting.comparison import DECISIVE
from netrun.fitting.estimating import Workers
from netrun.fitting.evidence import LIKELIHOOD
from netrun.fitting.findings import Finding
from netrun.fitting.fit import as_list
from netrun.fitting.grouping import with_targets
from netrun.fitting.model import Ranges, Setup, model_of
from netrun.fitting.observations import Observation
from netrun.fitting.population import Patient, Population
from netrun.fitting.rivals import Networks, Rival, chosen_criterion, loaded, rivals_of
from netrun.provenance import chosen_seed
from netrun.tasks.items import Request
from netrun.tasks.job import task_of
from netrun.threads import thread_count

RECOVERY = "recovery"  # the kinds of result
EACH_PATIENT = "recovery by patient"
UNDECIDED = "undecided"


def recover(
    network: Networks,
    *,
    patients: int = 100,
    trials: int = 175,
    targets: Sequence[str] = (),
    competitor: str = "",
    free: Ranges | None = None,
    draw: Ranges | None = None,
    accuracy: tuple[float, float] = (0.05, 0.99),
    criterion: str | None = None,
    separate: Sequence[str] = (),
    or_shared: bool = False,
    lesions: Sequence[str] = (),
    each_patient: bool = False,
    runs: int = 8000,
    pairs: bool = False,
    seed: int | None = None,
    parameters: Mapping[str, float] | None = None,
    threads: int | None = None,
    scheduler: str | None = None,
    progress: Progress = no_progress,
) -> Table:
    """Simulate patients with `trials` trials of each target or task, fit them, and give a row for each parameter.

    True values come from the free ranges, or from those in `draw`, and give the first target an `accuracy` within
    these limits. With a list of networks, each makes its own patients, and all are fitted to every patient.
    """
    require_range("patients", patients, 3, limits.PATIENTS)
    require_range("trials", trials, 1, limits.RUNS)
    networks = loaded(network)
    criterion = chosen_criterion(criterion, "a comparison" if len(networks) > 1 or or_shared else "")
    categories = [name for name in task_of(networks[0]).all_categories(phrases=False) if name != STALLED]
    even = np.full(len(categories), 1 / len(categories))
    names = ["" if name == NAMING else name for name in as_list(targets) or [""]]
    designs = with_targets(
        [Observation(Request(name), even, trials, 0) for name in names], networks, "", competitor
    )
    if separate and len(set(names)) < 2:
        raise UsageError("--separate needs two tasks, as in: --target naming --target repetition")
    setup = Setup(free, dict(parameters or {}), as_list(lesions), runs, chosen_seed(seed), pairs)
    models = [model_of(each, setup, [row.request for row in designs], categories) for each in networks]
    rivals = rivals_of(models, as_list(separate), or_shared=or_shared)
    population = Population(designs, draw or {}, accuracy, trials)
    population.check(rivals)
    made = [patient for rival in rivals for patient in islice(population.patients(rival), patients)]
    workers = Workers(thread_count(threads), scheduler, progress)
    tried = [_try(rival, made, criterion, workers) for rival in rivals]
    about = {
        "criterion": criterion,
        "trials": trials,
        "targets": " ".join(row.task or "" for row in designs),
        "draw": " ".join(f"{name}={low:.12g}:{high:.12g}" for name, (low, high) in population.draw.items()),
        "accuracy": "{:g}:{:g}".format(*accuracy),
    }
    rows = [row for patient, *own in zip(made, *tried, strict=True) for row in _of_patient(patient, own)]
    trailing = {rival.name: rival.model.provenance(**about) for rival in rivals}
    rows = [row | trailing[row["model"]] for row in (rows if each_patient else _summed_up(rivals, rows))]
    summary = {"models": [rival.name for rival in rivals]}
    return Table.of(rows, summary=summary, kind=EACH_PATIENT if each_patient else RECOVERY)


class _Attempt(NamedTuple):
    """Of one rival, on one patient."""

    rival: Rival
    finding: Finding
    shortfall: float  # in AIC, on the responses that the patient's true values lead one to expect


def _try(rival: Rival, patients: Sequence[Patient], criterion: str, workers: Workers) -> Iterator[_Attempt]:
    expected = [patient.expected for patient in patients if patient.maker is not rival]
    findings = rival.fit([*(patient.rows for patient in patients), *expected], criterion, workers)
    mimicked = iter(findings[len(patients) :])
    for patient, finding in zip(patients, findings, strict=False):
        shortfall = 0.0
        if patient.maker is not rival:
            shortfall = 2 * rival.case(patient.expected, LIKELIHOOD).evidence.misfit(
                next(mimicked).predictions
            )
        yield _Attempt(rival, finding, shortfall)


def _of_patient(patient: Patient, attempts: Sequence[_Attempt]) -> Iterator[Row]:
    """A row for each of the patient's values."""
    shared: Row = {"accuracy_observed": float(patient.rows[0].shares[0])}
    if others := [attempt for attempt in attempts if attempt.rival is not patient.maker]:
        aics = [attempt.finding.criteria()["aic"] for attempt in attempts]
        first, second, *_ = np.argsort(aics)
        shared["best"] = attempts[first].rival.name
        shared["lead"] = aics[second] - aics[first]
        shared["is_distinct"] = all(attempt.shortfall >= DECISIVE for attempt in others)
    own = next(attempt.finding for attempt in attempts if attempt.rival is patient.maker)
    for coordinate, truth in patient.truth.items():
        value = own.values[coordinate]
        yield {
            "model": patient.maker.name,
            "patient": patient.number,
            "parameter": str(coordinate),
            "truth": truth,
            **value.cells("estimate", with_interval=True),
            "is_covered": value.low <= truth <= value.high,
            "flag": value.flag,
            "has_converged": own.has_converged,
            **shared,
        }


def _summed_up(rivals: Sequence[Rival], rows: Sequence[Row]) -> Iterator[Row]:
    import pandas as pd  # slow to import

    for (model, parameter), own in pd.DataFrame(rows).groupby(["model", "parameter"], sort=False):
        errors = own.estimate - own.truth
        varies = own.truth.nunique() > 1 and own.estimate.nunique() > 1
        row = {
            "model": model,
            "parameter": parameter,
            "patients": len(own),
            "bias": float(errors.mean()),
            "rms_error": float(np.sqrt(np.square(errors).mean())),
            "correlation": float(own.truth.corr(own.estimate)) if varies else None,
            "coverage": float(own.is_covered.mean()),
            "median_width": float((own.estimate_high - own.estimate_low).median()),
            "unconstrained": float((own.flag == "unconstrained").mean()),
            "not_converged": float((~own.has_converged).mean()),
        }
        if len(rivals) > 1:
            chosen = own.best.where(own.lead >= DECISIVE, UNDECIDED)
            is_right = own.best == model
            row["best_is_true"] = float(is_right.mean())
            row["distinct"] = float(own.is_distinct.mean())
            row["best_is_true_if_distinct"] = (
                float(is_right[own.is_distinct].mean()) if row["distinct"] else None
            )
            row |= {f"chose_{rival.name}": float((chosen == rival.name).mean()) for rival in rivals}
            row[UNDECIDED] = float((chosen == UNDECIDED).mean())
        yield row
