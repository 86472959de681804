"""`netrun.fit_latencies`: the values of a reading model's free parameters that best explain people's times."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd
from attrs import evolve
from msgspec.structs import replace
from threadpoolctl import threadpool_limits

import netc
from netc.base.errors import NetcError
from netc.base.files import PathLike
from netc.base.notices import Progress, no_progress
from netc.base.results import Row, Table
from netc.ir.corpus import TRAINING
from netc.ir.network import Network
from netc.ir.task import DECISION, NAMING
from netrun.engine.conditions import Conditions
from netrun.engine.simulator import Kept, Simulator
from netrun.evaluation.latencies import lengths
from netrun.evaluation.latency_tables import Columns
from netrun.evaluation.marking import syllable_counts
from netrun.evaluation.people import People, read_people
from netrun.evaluation.subject import Subject
from netrun.fitting.model import free_ranges
from netrun.kernels.arrays import Array

LATENCY_FIT = "fit of latencies"  # the kind of result

_COLUMNS = {NAMING: ("latency", "correct"), DECISION: ("decision_latency", "called_word")}
_STEPS = {"intercept": 0.0, "slope": 1.0}  # the line that leaves latencies in steps
_MISS = 3.0  # SDs of people's latencies: what a wrong response counts as being off by
_NUDGE = 0.02  # of a range. Latencies are whole steps, so a slope needs a step that moves many of them.
_ROUNDS = 20
_WORDS_A_VALUE = 10  # the fewest
_AT_BOUND = 0.005  # of a range


class _Comparison:
    """A model against people, on the training words that their table has."""

    def __init__(self, simulator: Simulator, people: People, by_length: bool) -> None:
        subject = Subject(simulator)
        corpus = subject.corpus
        rows = corpus.distinct_rows()
        words = pd.Series([corpus.words[row] for row in rows], rows)
        self.times = people.latencies_of(words[~words.str.lower().duplicated()]).dropna(how="all")
        self._rows: list[int] = self.times.index.tolist()
        sounds = pd.Series(corpus.symbols(subject.spoken.column, self._rows), dtype=object)
        sets = lengths(pd.DataFrame({"syllables": syllable_counts(sounds, subject.spoken)}))
        self._sets = [members.to_numpy() for members in sets.values()][:-1] if by_length else []

    def tasks(self, simulator: Simulator) -> Iterator[tuple[str, Array, Array, Array]]:
        """For each: people's latencies, the model's, and where the model was right."""
        items = Subject(simulator).read_set(TRAINING, self._rows)
        for task in self.times:
            latency, right = (items[column].to_numpy() for column in _COLUMNS[task])
            yield task, self.times[task].to_numpy(float), latency, right & np.isfinite(latency)

    def residuals(self, simulator: Simulator) -> Array:
        """Their squares add up to 1 - R² for each task and set, with the misses on top."""
        parts = []
        for _, human, model, right in self.tasks(simulator):
            timed = np.isfinite(human)
            parts.append(_off_the_line(human[timed], model[timed], right[timed], _MISS))
            for members in (timed & members for members in self._sets):
                if members.sum() >= _WORDS_A_VALUE:
                    parts.append(_off_the_line(human[members], model[members], right[members], 1.0))
        return np.concatenate(parts)


def _line(human: Array, model: Array) -> tuple[float, float]:
    """The intercept and slope by least squares. A model that is slow where people are fast explains nothing."""
    if len(model) < 2 or np.ptp(model) == 0:
        return float(human.mean()) if len(human) else 0.0, 0.0
    slope = max(0.0, float(np.polyfit(model, human, 1)[0]))
    return float(human.mean() - slope * model.mean()), slope


def _off_the_line(human: Array, model: Array, right: Array, miss: float) -> Array:
    intercept, slope = _line(human[right], model[right])
    gaps = (human - intercept - slope * model) / (human.std() or 1)
    return np.where(right, gaps, miss) / np.sqrt(len(human))  # type: ignore[no-any-return]


def fit_latencies(
    network: Network | PathLike | None,
    latencies: PathLike,
    *,
    columns: Columns | None = None,
    free: Mapping[str, tuple[float, float]] | None = None,
    by_length: bool = False,
    seed: int | None = None,
    parameters: Mapping[str, float] | None = None,
    threads: int | None = None,
    progress: Progress = no_progress,
) -> Table:
    """One set of values for naming and lexical decision, by least squares from the source's own, and each task's line.

    With `by_length`, the words of each number of syllables count as much as all together do.
    `columns` says how to read the table, and which half of it to use.
    """
    from scipy.optimize import least_squares  # slow to import

    network, overrides, columns = netc.load(network), dict(parameters or {}), columns or Columns()
    ranges = free_ranges(network, overrides, free)
    in_steps = {f"{task}.{name}": value for task in network.task.lines for name, value in _STEPS.items()}
    if named := [name for name in (*ranges, *overrides) if name in in_steps]:
        raise NetcError(f"{named[0]} is found by the fit itself, so it can be neither free nor set")
    low, high = np.array(list(ranges.values())).T
    network = network.with_links_of(ranges)
    first = Simulator(network, Conditions(parameters=overrides, seed=seed, threads=threads))
    people = read_people(latencies, columns, Subject(first).tasks)
    comparison = _Comparison(first, people, by_length)
    _check_times(comparison.times, len(ranges), f"{people.name}, on the training words of {network.name}")
    if first.found:  # so that they are not looked for again at each new value of a layer's setting
        network = replace(network, weights=first.found.weights)
    kept = Kept()
    tried = 0

    def simulator_at(place: Array) -> Simulator:
        values = dict(zip(ranges, (low + (high - low) * place).tolist(), strict=True))
        return Simulator(
            network, evolve(first.conditions, parameters=overrides | values | in_steps, seed=first.seed), kept
        )

    def residuals(shifted: Array) -> Array:
        nonlocal tried
        progress(tried, _ROUNDS * (len(ranges) + 1), "")
        tried += 1
        return comparison.residuals(simulator_at(shifted - 1))

    # The ranges are laid on 1 to 2, since scipy sizes its steps by a place's distance from 0.
    start = np.clip((np.array([first.values[name] for name in ranges]) - low) / (high - low), 0.001, 0.999)
    with threadpool_limits(1):
        found = least_squares(
            residuals,
            1 + start,
            bounds=(1, 2),
            diff_step=_NUDGE,
            x_scale=0.05,
            xtol=1e-3,
            ftol=1e-5,
            max_nfev=_ROUNDS,
        )
    best = simulator_at(found.x - 1)
    flags = [
        f"{name} at its bound"
        for name, x in zip(ranges, found.x - 1, strict=True)
        if min(x, 1 - x) < _AT_BOUND
    ]
    flags += [
        f"{name} changes nothing"
        for name, slopes in zip(ranges, found.jac.T, strict=True)
        if not slopes.any()
    ]
    if found.status == 0:
        flags.append("still improving: fit again from these values")
    row: Row = {name: best.values[name] for name in ranges} | _figures(comparison, best)
    for task in comparison.times:
        if not row[f"{task}.slope"]:
            raise NetcError(
                f"{people.name}: {network.name} is not slower where people's {task} is, so no line fits; "
                "the column must hold times, and not speeds"
            )
    about = first.provenance(latencies=people.name, half=columns.half, by_length=by_length)
    about.pop("latency_measure", None)
    return Table.of([row | {"flags": "; ".join(flags)}], about, kind=LATENCY_FIT)


def _check_times(times: pd.DataFrame, free: int, place: str) -> None:
    needed = _WORDS_A_VALUE * (free + len(_STEPS))
    for task, column in times.items():
        if column.count() < needed:
            raise NetcError(
                f"{place}: there are {column.count():,} {task} latencies, and this fit needs {needed}, or "
                f"{_WORDS_A_VALUE} for each value; give more words, or fewer parameters with --free"
            )
        if column.nunique() == 1:
            raise NetcError(f"{place}: every {task} latency is the same, so there is nothing to explain")


def _figures(comparison: _Comparison, simulator: Simulator) -> Row:
    row: Row = {}
    for task, human, model, right in comparison.tasks(simulator):
        timed = np.isfinite(human)
        human, model = human[timed & right], model[timed & right]
        intercept, slope = _line(human, model)
        row[f"{task}.intercept"] = intercept
        row[f"{task}.slope"] = slope
        row[f"{task}_r_squared"] = float(slope**2 * model.var() / human.var()) if slope else 0.0
        row[f"{task}_words"] = int(timed.sum())
        row[f"{task}_errors"] = int((timed & ~right).sum())
    return row
