"""`netrun.recover`: how well a fit finds the values, and the model, that simulated patients were made with."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import count, islice
from typing import NamedTuple

import numpy as np
from attrs import frozen

from netc.base import limits
from netc.base.errors import NetcError, UsageError, require_range, unknown
from netc.base.notices import Progress, no_progress
from netc.base.results import Row, Table
from netc.ir.task import NAMING, STALLED
from netrun.fitting.cases import Case, Coordinate
from netrun.fitting.comparison import DECISIVE, weighed
from netrun.fitting.estimating import Workers
from netrun.fitting.evidence import RMSD
from netrun.fitting.findings import Finding
from netrun.fitting.fit import as_list
from netrun.fitting.grouping import with_targets
from netrun.fitting.model import SHARES, Ranges, Setup, model_of
from netrun.fitting.observations import Observation
from netrun.fitting.rivals import Networks, Rival, chosen_criterion, loaded, rivals_of
from netrun.kernels.arrays import Array
from netrun.kernels.noise import stream_key
from netrun.provenance import chosen_seed
from netrun.tasks.items import Request
from netrun.tasks.job import task_of
from netrun.threads import thread_count

RECOVERY = "recovery"  # the kinds of result
EACH_PATIENT = "recovery by patient"
UNDECIDED = "undecided"

_SCREENING_RUNS = 512
_MOST_DRAWS = 2000  # in a row, whose accuracy is not the one asked for


class _Patient(NamedTuple):
    truth: dict[Coordinate, float]
    rows: list[Observation]


@frozen
class _Population:
    """Patients whose values are spread evenly in the square root of the way along each range."""

    designs: Sequence[Observation]  # a row for each task, still without responses
    draw: Ranges
    accuracy: tuple[float, float]
    trials: int

    def patients(self, rival: Rival) -> Iterator[_Patient]:
        model = rival.model
        case = rival.case(self.designs, RMSD)
        names = [coordinate.parameter for coordinate in case.coordinates]
        ends = [
            [model.place_of(name, end) for end in self.draw.get(name, model.ranges[name])] for name in names
        ]
        generator = np.random.default_rng(stream_key(model.setup.seed, "patients", rival.name))
        refused = 0
        for number in count():
            place = generator.uniform(*np.transpose(ends))
            stream = f"{rival.name} patient {number}"
            screened = _counts(rival, case, place, f"{stream} screened", _SCREENING_RUNS)
            counts = _counts(rival, case, place, stream, self.trials)
            right = screened[0, 0] / _SCREENING_RUNS
            if self.accuracy[0] <= right <= self.accuracy[1] and counts.sum(axis=1).all():
                refused = 0
                values = map(model.value_of, names, place)
                yield _Patient(dict(zip(case.coordinates, values, strict=True)), list(self._rows(counts)))
            elif (refused := refused + 1) == _MOST_DRAWS:
                raise NetcError(
                    f"{rival.name}: {_MOST_DRAWS:,} sets of values in a row gave no accuracy from "
                    f"{self.accuracy[0]:g} to {self.accuracy[1]:g}; change --accuracy or --draw"
                )

    def _rows(self, counts: Array) -> Iterator[Observation]:
        for design, own in zip(self.designs, counts, strict=True):
            named = float(own.sum())
            yield Observation(design.request, own / named, named, 1 - named / self.trials, task=design.task)


def _counts(rival: Rival, case: Case, place: Array, stream: str, runs: int) -> Array:
    tallies = [
        rival.model.tally(case.stimuli, place[part.coordinates], stream, runs)[None] for part in case.parts
    ]
    return np.asarray(case.by_row(tallies)[0][SHARES])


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
    population = _Population(designs, draw or {}, accuracy, trials)
    _check(population, rivals)
    made = [(rival, patient) for rival in rivals for patient in islice(population.patients(rival), patients)]
    workers = Workers(thread_count(threads), scheduler, progress)
    findings = [rival.fit([patient.rows for _, patient in made], criterion, workers) for rival in rivals]
    about = {
        "criterion": criterion,
        "trials": trials,
        "targets": " ".join(row.task or "" for row in designs),
        "draw": " ".join(f"{name}={low:.12g}:{high:.12g}" for name, (low, high) in population.draw.items()),
        "accuracy": "{:g}:{:g}".format(*accuracy),
    }
    rows = []
    for index, rival in enumerate(rivals):
        own = range(index * patients, (index + 1) * patients)
        found = [[of_rival[number] for of_rival in findings] for number in own]
        each = list(_of_patients(rivals, index, [made[number][1] for number in own], found))
        rows += [
            row | rival.model.provenance(**about)
            for row in (each if each_patient else _summed_up(rivals, each))
        ]
    summary = {"models": [rival.name for rival in rivals]}
    return Table.of(rows, summary=summary, kind=EACH_PATIENT if each_patient else RECOVERY)


def _check(population: _Population, rivals: Sequence[Rival]) -> None:
    if not 0 <= population.accuracy[0] < population.accuracy[1] <= 1:
        raise UsageError("the accuracy goes from low to high within 0 and 1, as in --accuracy 0.2:0.95")
    for name, (low, high) in population.draw.items():
        ranges = [rival.model.ranges[name] for rival in rivals if name in rival.model.ranges]
        if not ranges:
            raise UsageError(
                unknown("free parameter", name, {n for rival in rivals for n in rival.model.ranges})
            )
        for least, most in ranges:
            if not least <= low <= high <= most:
                raise UsageError(
                    f"{name} must be drawn from low to high within its range, {least:g} to {most:g}"
                )


def _of_patients(
    rivals: Sequence[Rival], maker: int, patients: Sequence[_Patient], found: Sequence[Sequence[Finding]]
) -> Iterator[Row]:
    """A row for each patient of one rival, and each of their values."""
    for number, (patient, findings) in enumerate(zip(patients, found, strict=True), 1):
        shared: Row = {"accuracy_observed": float(patient.rows[0].shares[0])}
        if len(rivals) > 1:
            aics = [row["aic"] for row in weighed(findings)]
            first, second, *_ = np.argsort(aics)
            shared |= {"best": rivals[first].name, "lead": aics[second] - aics[first]}
        for coordinate, truth in patient.truth.items():
            value = findings[maker].values[coordinate]
            yield {
                "model": rivals[maker].name,
                "patient": number,
                "parameter": str(coordinate),
                "truth": truth,
                **value.cells("estimate", with_interval=True),
                "is_covered": value.low <= truth <= value.high,
                "flag": value.flag,
                "has_converged": findings[maker].has_converged,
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
            row["best_is_true"] = float((own.best == model).mean())
            row |= {f"chose_{rival.name}": float((chosen == rival.name).mean()) for rival in rivals}
            row[UNDECIDED] = float((chosen == UNDECIDED).mean())
        yield row
