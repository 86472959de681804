"""What a sweep does at one point, for each family of model. A subject can be sent to another machine."""

from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np
from attrs import frozen

from netc.base.errors import NetcError
from netc.base.results import Row
from netc.ir.network import Network
from netrun.evaluation.nonwords import Nonwords
from netrun.intervals import wilson
from netrun.learning.model import Model
from netrun.learning.training import train
from netrun.lesions import Lesion
from netrun.production.batches import RunawayError
from netrun.production.items import Request
from netrun.production.job import Job


@frozen(eq=False)
class Speaker:
    network: Network
    requests: Sequence[Request]
    competitor: str | None
    runs: int
    pairs: bool
    strict: bool
    settings: tuple[str, ...]  # the parameters that are set or varied

    @cached_property
    def job(self) -> Job:
        return Job(
            self.network,
            self.requests,
            self.competitor,
            settings=self.settings,
            strict=self.strict,
            pairs=self.pairs,
        )

    @property
    def columns(self) -> tuple[str, ...]:
        return self.job.columns

    def check(self, overrides: Mapping[str, float], lesions: Sequence[Lesion]) -> None:
        self.job.values(overrides, varied=True)

    def rows(
        self, overrides: Mapping[str, float], lesions: Sequence[Lesion], seed: int, threads: int
    ) -> list[Row]:
        try:
            return self.job.rows(self.job.values(overrides, varied=True), seed, self.runs, lesions, threads)
        except RunawayError as error:  # the other points still mean something
            return self.job.refused(str(error))


@frozen(eq=False)
class Pupil:
    """With `retrain`, each point trains its own weights from its seed."""

    network: Network
    lists: Sequence[Nonwords]  # none, for the corpus's own sets
    retrain: bool
    updates: int | None

    columns = ("set", "category", "count", "runs", "rate", "rate_low", "rate_high", "latency")

    def check(self, overrides: Mapping[str, float], lesions: Sequence[Lesion]) -> None:
        self.network.values(overrides)

    def rows(
        self, overrides: Mapping[str, float], lesions: Sequence[Lesion], seed: int, threads: int
    ) -> list[Row]:
        network = self.network
        if self.retrain:
            network = train(
                network,
                seed=seed,
                updates=self.updates,
                parameters=overrides,
                threads=1,
                save=False,
            )
        model = Model(network, None, overrides, None, threads, lesions, seed)
        corpus, marks = model.spec.corpus, {}
        for name in () if self.lists else filter(corpus.rows, corpus.sets):
            members = corpus.distinct_rows(name)
            readings = model.read_rows(members)
            marks[name] = model.right(members, readings.said), model.latencies(readings).tolist()
        for words in self.lists:
            marks[words.name] = _marks(model, words)
        rows = []
        for name, (right, latencies) in marks.items():
            count, runs = sum(right), len(right)
            latency = float(np.mean(np.compress(right, latencies))) if count else None
            rows.append(
                dict(
                    zip(
                        self.columns,
                        (name, "correct", count, runs, count / runs, *wilson(count, runs), latency),
                        strict=True,
                    )
                )
            )
        return rows


def _marks(model: Model, words: Nonwords) -> tuple[list[bool], list[float]]:
    """Whether each word was read right, and its latency."""
    # These bring in pandas, which other sweeps do without.
    from netrun.evaluation.marking import mark
    from netrun.evaluation.subject import Subject

    items = mark(Subject(model), words)
    scored = set(items.loc[items["target"].notna(), "word"])
    for word in words.readings:
        if word not in scored:
            raise NetcError(
                f"{words.name}: '{word}' cannot be scored; it has an unknown letter, or no known pronunciation"
            )
    return items["correct"].tolist(), items["latency"].tolist()
