"""A production job: a network and its items, checked and ready to run under any parameter values."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence

from attrs import evolve

from netc.base.errors import NetcError, UsageError
from netc.base.notices import Progress, log, no_progress
from netc.base.results import Row, carried
from netc.ir.network import Network
from netrun.intervals import wilson
from netrun.lesions import Lesion
from netrun.production import slips
from netrun.production.engine import Engine, Result
from netrun.production.items import NO_COMPETITOR, Item, Request
from netrun.production.tasks import task_of

COLUMNS = (
    *("target", "output", "category", "count", "competitor", "runs"),
    *("rate", "rate_low", "rate_high", "first_run", "steps", "item", "intended"),
    *("slots", "source", "real_word", "keeps_harmony", "fails_without_noise", "problem", "is_correct"),
)


def with_noise(parameters: Mapping[str, float] | None, noise: float | None) -> dict[str, float]:
    overrides = dict(parameters or {})
    if noise is not None and overrides.setdefault("noise", noise) is not noise:
        raise UsageError("the noise is given twice")
    return overrides


class Job:
    """With `strict`, an item that is refused raises its error. With `pairs`, each runs among its own stems alone.

    `settings` names the parameters that its runs will set.
    """

    def __init__(
        self,
        network: Network,
        requests: Sequence[Request],
        competitor: str | None = None,
        *,
        settings: Collection[str] = (),
        strict: bool = True,
        pairs: bool = False,
    ) -> None:
        network = network.with_links_of(settings)
        self.network, self.requests, self.task = network, requests, task_of(network)
        self.items: dict[int, Item] = {}  # by their places among the requests
        self.problems: dict[int, str] = {}
        if pairs and not network.morphology:
            raise UsageError("only a network with stems can be cut down to pairs")
        self._groups: dict[frozenset[int], list[int]] = defaultdict(list)
        repeats: Counter[tuple[str, ...]] = Counter()
        for place, request in enumerate(requests):
            try:
                item = self.task.item(request, competitor)
            except NetcError as error:
                if strict:
                    raise type(error)(f"{request.place}: " * bool(request.place) + str(error)) from None
                self.problems[place] = str(error)
                log.warning(f"{request.place or f'item {place + 1}'}: {error}")
                continue
            self.items[place] = evolve(item, repeat=repeats[item.stream]) if item.stream in repeats else item
            repeats[item.stream] += 1
            self._groups[frozenset(item.stem_nodes if pairs else ())].append(place)
        self._pairs = pairs
        self._engines: dict[frozenset[int], Engine] = {}
        self._marks: dict[tuple[int, tuple[str, ...]], Row] = {}

    def values(self, overrides: Mapping[str, float], *, varied: bool = False) -> dict[str, float]:
        """The parameters' values. An override that could change nothing is refused, unless it is one of many."""
        values, contested = (
            self.network.values(overrides),
            any(item.competitor for item in self.items.values()),
        )
        for name in overrides:
            if name in ("target", "competitor") and not contested:
                raise NetcError(
                    f"setting '{name}' would change nothing: without a competitor, the target starts at 1"
                )
            if name.endswith((".noisiness", ".noise_growth")) and values["noise"] == 0 and not varied:
                raise NetcError(f"setting '{name}' would change nothing: the noise is 0")
        if contested and values["competitor"] == 0 and "competitor" not in overrides:
            raise NetcError(
                "the competitor would start at 0; give its activation, as in: run { competitor = 0.45 }"
            )
        return values

    def engines(self, lesions: Sequence[Lesion], seed: int) -> Iterator[tuple[Engine, list[int]]]:
        """Each engine, and the places of the items that run in it."""
        for stems, places in self._groups.items():
            yield Engine(self.network, lesions, seed, stems) if lesions else self._intact(places), places

    def _intact(self, places: list[int]) -> Engine:
        stems = frozenset(self.items[places[0]].stem_nodes if self._pairs else ())
        engine = self._engines.get(stems) or Engine(self.network, (), 0, stems)
        if len(self._engines) < 64:
            self._engines[stems] = engine
        return engine

    def category(self, place: int, result: Result) -> str:
        return slips.STALLED if result.stalled else str(self._mark(place, result)["category"])

    def _mark(self, place: int, result: Result) -> Row:
        key, item = (place, result.said), self.items[place]
        if key not in self._marks:
            if len(self._marks) > 100_000:
                self._marks = {}
            details = {} if "".join(result.said) == item.intended else self.task.details(item, result.said)
            self._marks[key] = details | {"category": self.task.category(item, result.said)}
        return self._marks.get(key) or self._mark(place, result)

    def rows(
        self,
        values: Mapping[str, float],
        seed: int,
        runs: int,
        lesions: Sequence[Lesion] = (),
        threads: int = 1,
        first_run: int = 1,
        progress: Progress = no_progress,
    ) -> list[Row]:
        """A row for each distinct output of each item, and one for each item that was refused."""
        found: dict[int, list[Row]] = {}
        for done, (engine, places) in enumerate(self.engines(lesions, seed)):
            items, report = (
                [self.items[place] for place in places],
                progress if len(self._groups) == 1 else no_progress,
            )
            progress(done, len(self._groups), "")
            results = engine.run(items, values, seed, runs, threads, first_run, report)
            # Items are screened in the intact network, or a lesion would hide the very items that it breaks.
            if lesions:
                screened = self._intact(places).without_noise(items, values, threads)
            elif values["noise"]:
                screened = engine.without_noise(items, values, threads)
            else:
                screened = [outputs[0] for outputs in results]
            for place, outputs, alone in zip(places, results, screened, strict=True):
                fails = self.category(place, alone) != self.items[place].right
                found[place] = [self._row(place, result, runs, fails) for result in outputs]
        return self._in_order(found, self.problems)

    def refused(self, problem: str) -> list[Row]:
        """The rows of a job that could not be run."""
        return self._in_order({}, dict.fromkeys(self.items, problem) | self.problems)

    def _in_order(self, found: dict[int, list[Row]], problems: Mapping[int, str]) -> list[Row]:
        for place, problem in problems.items():
            found[place] = [
                {"output": "", "category": slips.REFUSED, "count": 0, "runs": 0, "problem": problem}
            ]
        return [
            {
                "target": request.target or self.items[place].name if place in self.items else request.target,
                "item": place + 1,
            }
            | carried(request.columns, COLUMNS)
            | row
            for place, request in enumerate(self.requests)
            for row in found[place]
        ]

    def _row(self, place: int, result: Result, runs: int, fails: bool) -> Row:
        item, (low, high) = self.items[place], wilson(result.count, runs)
        return {
            "output": "".join(result.said),
            **({"category": slips.STALLED} if result.stalled else self._mark(place, result)),
            "count": result.count,
            "competitor": item.competitor or NO_COMPETITOR,
            "runs": runs,
            "rate": result.count / runs,
            "rate_low": low,
            "rate_high": high,
            "first_run": result.first_run,
            "steps": result.steps / result.count,
            "intended": item.intended,
            "fails_without_noise": fails,
            "is_correct": self.category(place, result) == item.right,
        }

    @property
    def columns(self) -> tuple[str, ...]:
        return (
            *COLUMNS,
            *(name for request in self.requests[:1] for name in carried(request.columns, COLUMNS)),
        )
