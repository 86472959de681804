"""Fits cases to a model, here or on a cluster. Cases with the same stimuli share a survey, and nothing else."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial

import numpy as np
from attrs import frozen
from threadpoolctl import threadpool_limits

from netc.base.notices import Progress
from netrun.experiments.cluster import run_tasks
from netrun.fitting.atlas import MOST_CHARTED, MOST_MESHED, Atlas, atlas_of, chart
from netrun.fitting.cases import Case
from netrun.fitting.findings import Finding
from netrun.fitting.lookup import look_up
from netrun.fitting.model import Model, Stimuli
from netrun.fitting.racing import race
from netrun.fitting.search import design, search
from netrun.fitting.surface import Survey
from netrun.kernels.arrays import Array
from netrun.kernels.noise import stream_key
from netrun.threads import in_order


@frozen
class Workers:
    threads: int
    scheduler: str | None
    progress: Progress


def fit_cases(model: Model, cases: Sequence[Case], workers: Workers) -> list[Finding]:
    import scipy.interpolate  # noqa: F401  # it brings a BLAS of its own, which the limit must know of

    sharing = defaultdict(list)
    for case in cases:
        sharing[case.stimuli].append(case)
    found: dict[Case, Finding] = {}
    with threadpool_limits(1):
        for stimuli, own in sharing.items():
            workers.progress(len(found), len(cases), model.network.name)
            survey = _survey(model, stimuli, workers)
            atlas = atlas_of(survey) if any(map(_is_meshed, own)) else None
            spare = 1 if workers.scheduler else max(1, workers.threads // len(own))
            shared = (model, survey, atlas, spare)
            for index, finding in run_tasks(_fit_case, shared, own, workers.threads, workers.scheduler):
                found[own[index]] = finding
                workers.progress(len(found), len(cases), model.network.name)
    return [found[case] for case in cases]


def _is_meshed(case: Case) -> bool:
    return len(case.parts) == 1 and len(case.coordinates) <= MOST_MESHED


def _survey(model: Model, stimuli: Stimuli, workers: Workers) -> Survey:
    def simulate(places: Array) -> Array:
        results = dict(
            run_tasks(_survey_point, (model, stimuli), list(places), workers.threads, workers.scheduler)
        )
        return np.concatenate([results[index] for index in range(len(places))])

    if len(model.ranges) <= MOST_CHARTED:
        return chart(simulate, len(model.ranges))
    places = design(model.own_place)
    return Survey(places, simulate(places))


def _survey_point(shared: tuple[Model, Stimuli], place: Array) -> Array:
    return _simulate(*shared, 1, place[None], "")


def _simulate(model: Model, stimuli: Stimuli, threads: int, places: Array, stream: str) -> Array:
    """Without a stream, each place has noise of its own, so that a surface averages it out."""

    def predict(place: Array) -> Array:
        return model.predict(stimuli, place, stream or repr(place.tolist()))

    return np.array(list(in_order(predict, places, min(threads, len(places)))))


def _fit_case(shared: tuple[Model, Survey, Atlas | None, int], case: Case) -> Finding:
    model, survey, atlas, threads = shared
    simulate = partial(_simulate, model, case.stimuli, threads)
    seed = stream_key(model.setup.seed, "search")
    if atlas and _is_meshed(case):
        estimate = look_up(atlas, case, model.setup.runs, seed)
    else:
        estimate = search(simulate, survey, case, model.setup.runs, seed)

    def simulate_case(places: Array, stream: str) -> Array:
        return case.predictions(partial(simulate, stream=stream), places)

    return Finding.of(model, case, estimate, race(simulate_case, estimate, case.evidence, model.setup.runs))
