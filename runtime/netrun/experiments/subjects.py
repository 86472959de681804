"""What a sweep does at one point. A subject can be sent to another machine."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from attrs import frozen

from netc.base.errors import NetcError
from netc.base.results import Row
from netc.ir.network import Network
from netc.ir.task import CORRECT
from netrun.engine.batches import RunawayError
from netrun.engine.conditions import Conditions
from netrun.engine.simulator import Simulator
from netrun.engine.trials import Runs
from netrun.evaluation.nonwords import Nonwords
from netrun.intervals import wilson
from netrun.tasks import latencies
from netrun.tasks.items import Item, Request
from netrun.tasks.job import Job, Result
from netrun.tasks.rows import OUTPUT_COLUMNS, columns_of, output_rows
from netrun.tasks.scoring import chosen_uses, scores
from netrun.tasks.sets import ExampleSet, own_sets


@frozen(eq=False)
class Targets:
    """Some items, with a row for each of their outputs."""

    network: Network
    requests: Sequence[Request]
    runs: int
    strict: bool
    decide: bool

    @cached_property
    def job(self) -> Job:
        return Job(self.network, self.requests, strict=self.strict, decide=self.decide)

    @property
    def contents(self) -> object:
        return self.requests, self.runs, self.decide

    @property
    def columns(self) -> tuple[str, ...]:
        return columns_of(self.job, OUTPUT_COLUMNS)

    def check(self, conditions: Conditions) -> None:
        self.job.check(conditions.parameters, self.network.values(conditions.parameters), varied=True)

    def rows(self, simulator: Simulator) -> list[Row]:
        job = self.job
        try:
            results = job.run(simulator, Runs(self.runs), screened=True)
        except RunawayError as error:  # the other points still mean something
            problems = dict.fromkeys(job.items, str(error)) | job.problems
            results = [
                Result(p, job.items.get(p, Item("")), [], problems[p]) for p in range(len(self.requests))
            ]
        return output_rows(job, simulator, results)


@frozen(eq=False)
class WordSets:
    """Lists of words with their right readings, or else the corpus's own sets, with a row for each."""

    network: Network
    lists: Sequence[Nonwords]

    columns = ("set", "category", "count", "runs", "rate", "rate_low", "rate_high", *latencies.COLUMNS)

    @property
    def contents(self) -> object:
        return self.lists

    def check(self, conditions: Conditions) -> None:
        self.network.values(conditions.parameters)

    def rows(self, simulator: Simulator) -> list[Row]:
        if self.lists:
            return [self._list(simulator, words) for words in self.lists]
        return [row for each in self._own_sets for row in self._set(simulator, each)]

    @cached_property
    def _own_sets(self) -> list[ExampleSet]:
        return own_sets(self.network)

    def _set(self, simulator: Simulator, examples: ExampleSet) -> Iterator[Row]:
        for use in chosen_uses(self.network, None):
            marks = [row for row in scores(simulator, examples, use.name or None) if "correct" in row]
            name = f"{examples.name}: {use.name}" if use.name else examples.name
            if marks:
                yield self._row(name, len(marks), [row["latency"] for row in marks if row["correct"]])

    def _list(self, simulator: Simulator, words: Nonwords) -> Row:
        # These bring in pandas, which other sweeps do without.
        from netrun.evaluation.marking import mark
        from netrun.evaluation.subject import Subject

        items = mark(Subject(simulator), words)
        scored = set(items.loc[items["target"].notna(), "word"])
        for word in words.readings:
            if word not in scored:
                raise NetcError(
                    f"{words.name}: '{word}' cannot be scored; it has an unknown letter, or no known pronunciation"
                )
        return self._row(words.name, len(items), items.loc[items["correct"].astype(bool), "latency"].tolist())

    def _row(self, name: str, words: int, times: Sequence[float | None]) -> Row:
        """`times` are those of the words that were right."""
        counts = (name, CORRECT, len(times), words, len(times) / words, *wilson(len(times), words))
        row = dict(zip(self.columns, counts, strict=False))
        return row | latencies.summarised([(time, 1) for time in times if time is not None])
