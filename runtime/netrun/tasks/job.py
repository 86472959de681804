"""A job: a network's items, checked and ready to run in any simulator of it."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from attrs import evolve

from netc.base import limits
from netc.base.errors import NetcError
from netc.base.notices import Progress, log, no_progress
from netc.base.results import Row
from netc.ir.alphabet import Word
from netc.ir.morphology import Morphology
from netc.ir.network import PHRASE_SETTINGS, PRIME_SETTINGS, RIVAL_FORM, SOA, Network
from netc.ir.ports import Patterns, Slots
from netc.ir.task import STALLED
from netrun.engine.conditions import Conditions
from netrun.engine.responses import Outcome, Responses
from netrun.engine.simulator import Simulator
from netrun.engine.trials import BETWEEN_WORDS, Runs, Trial, Trials
from netrun.tasks.deciding import Deciding
from netrun.tasks.inflecting import Inflecting
from netrun.tasks.items import Item, Request
from netrun.tasks.reading import Reading
from netrun.tasks.responding import Responding
from netrun.tasks.task import Task
from netrun.tasks.timing import Timetable

_MOST_MARKS = 100_000


def task_of(network: Network, *, decide: bool = False) -> Task:
    if decide:
        return Deciding(network, task_of(network))
    if network.layout.layers:
        return Reading(network)
    if morphology := network.port(Morphology):
        return Inflecting(network, morphology)
    if network.port(Patterns) or network.port(Slots):
        return Responding(network)
    raise NetcError(f"{network.name} has no stems and no targets, so there is nothing for it to produce")


class Result(NamedTuple):
    place: int  # among the requests
    item: Item
    outcomes: list[Outcome]
    problem: str = ""  # why there are none
    fails_without_noise: bool = False


class Job:
    """With `strict`, an item that is refused raises its error. Otherwise the rest go on without it."""

    def __init__(
        self, network: Network, requests: Sequence[Request], *, strict: bool = True, decide: bool = False
    ) -> None:
        self.network = network
        self.requests = requests
        self.task = task_of(network, decide=decide)
        self.decides = decide
        self.items: dict[int, Item] = {}  # by their places among the requests
        self.problems: dict[int, str] = {}
        self._strict = strict
        self._marks: dict[tuple[object, ...], Row] = {}
        self.is_primed = any(request.prime for request in requests)
        if self.is_primed and not network.ticks.states:
            raise NetcError(
                f"{network.name} does not run in time, so a prime cannot act on it; try reading_aloud.net"
            )
        for place, request in enumerate(requests):
            try:
                self.items[place] = self._item(request)
            except NetcError as error:
                self.problems[place] = self._refused(place, str(error))
        self.has_phrases = any(item.words > 1 for item in self.items.values())
        self.categories = self.task.all_categories(phrases=self.has_phrases)
        self._contests_forms = any(r.cell != i.forms[0].cell for i in self.items.values() for r in i.rivals)
        self._is_contested = any(item.competitor for item in self.items.values())

    def _item(self, request: Request) -> Item:
        item = self.task.item(request)
        if not request.prime:
            return item
        soa = request.soa
        if soa is not None and not (abs(soa) <= limits.STEPS and soa == int(soa)):
            raise NetcError(f"the SOA is a whole number of steps, up to {limits.STEPS:,}, and not {soa:g}")
        prime = self.task.prime(request.prime, item)
        return evolve(
            item, prime=prime, soa=None if soa is None else int(soa), stems=item.stems | prime.stems
        )

    def _refused(self, place: int, problem: str) -> str:
        where = self.requests[place].place
        if self._strict:
            raise NetcError(f"{where}: {problem}" if where else problem)
        log.warning(f"{where or f'item {place + 1}'}: {problem}")
        return problem

    def simulator(self, conditions: Conditions) -> Simulator:
        """A simulator of its network, under conditions that suit its items."""
        simulator = Simulator(self.network, conditions)
        self.check(conditions.parameters, simulator.values)
        return simulator

    def check(
        self, overrides: Mapping[str, float], values: Mapping[str, float], *, varied: bool = False
    ) -> None:
        """Refuse an override that could change nothing, unless it is one of many that are `varied`."""
        if not self.network.ticks.states:
            return
        for name in overrides:
            reason = ""
            if name in ("target", "competitor") and not self._is_contested:
                reason = "without a competitor, the target starts at 1"
            elif name == RIVAL_FORM and not self._contests_forms:
                reason = "no competitor is in another form"
            elif name.endswith((".noisiness", ".noise_growth")) and values["noise"] == 0 and not varied:
                reason = "the noise is 0"
            elif name in PHRASE_SETTINGS and not self.has_phrases:
                reason = "no target is a phrase"
            elif name in PRIME_SETTINGS and not self.is_primed:
                reason = "there is no prime"
            elif name == SOA and all(item.soa is not None for item in self.items.values() if item.prime):
                reason = "each prime has an SOA of its own"
            if reason:
                raise NetcError(f"setting '{name}' would change nothing: {reason}")
        if self._is_contested and values["competitor"] == 0 and "competitor" not in overrides:
            raise NetcError(
                "the competitor would start at 0; give its activation, as in: run { competitor = 0.45 }"
            )

    def trials(self, simulator: Simulator) -> dict[int, Trial]:
        """By place. A repeat draws noise of its own, since its runs are counted as new ones."""
        timetable = Timetable(simulator.values)
        repeats: Counter[tuple[str, ...]] = Counter()
        trials = {}
        for place, item in self.items.items():
            trial = timetable.trial(item)
            repeat = repeats[trial.stream]
            repeats[trial.stream] += 1
            trials[place] = trial._replace(stream=(*trial.stream, f"repeat {repeat}")) if repeat else trial
        return trials

    def run(
        self,
        simulator: Simulator,
        runs: Runs,
        progress: Progress = no_progress,
        *,
        marked: bool = True,
        screened: bool = False,
    ) -> list[Result]:
        """A result for each request, in order.

        If `marked`, the items know what is intended. If `screened`, each also runs in the intact network
        without noise, or a lesion would hide the very items that it breaks.
        """
        results = {place: Result(place, Item(""), [], problem) for place, problem in self.problems.items()}
        trials = self.trials(simulator)
        intact = simulator.intact() if screened and simulator.is_random else None
        for places, report in self._batches(simulator, progress):
            own = [trials[place] for place in places]
            items: Sequence[Item] = [self.items[place] for place in places]
            if marked:
                items = self.task.with_intentions(items, simulator)
            responses = self._responses(simulator, own, runs, report)
            baseline = self._responses(intact, own, intact.usual_run, no_progress) if intact else responses
            for index, (place, item) in enumerate(zip(places, items, strict=True)):
                if problem := responses.problems.get(index):
                    results[place] = Result(place, item, [], self._refused(place, problem))
                    continue
                usual = baseline.outcomes[index]
                fails = screened and (
                    not usual or self.category(item, max(usual, key=_commonness)) != item.right
                )
                results[place] = Result(place, item, responses.outcomes[index], "", fails)
        return [results[place] for place in range(len(self.requests))]

    def _responses(self, simulator: Simulator, trials: Trials, runs: Runs, progress: Progress) -> Responses:
        responses = simulator.run(trials, runs, progress=progress)
        self.task.take_responses([outcome for own in responses.outcomes for outcome in own], simulator.values)
        return responses

    def _batches(self, simulator: Simulator, progress: Progress) -> Iterator[tuple[list[int], Progress]]:
        """One shape at a time, so that each network is laid out only once."""
        batches = defaultdict(list)
        for place, item in self.items.items():
            batches[simulator.shape_of(item.stems, item.words)].append(place)
        for done, places in enumerate(batches.values()):
            progress(done, len(batches), "")
            yield places, progress if len(batches) == 1 else no_progress

    def category(self, item: Item, outcome: Outcome) -> str:
        return STALLED if outcome.stalled else self.task.category(item, outcome)

    def marks(self, item: Item, outcome: Outcome) -> Row:
        """An outcome's category and, for an error, its details."""
        if outcome.stalled:
            return {"category": STALLED}
        prime = item.prime and item.prime.name
        key = (
            item.name,
            item.intended,
            item.competitor,
            prime,
            outcome.said,
            outcome.selected,
            outcome.decision,
        )
        marks = self._marks.get(key)
        if marks is None:
            marks = {"category": self.task.category(item, outcome)}
            if spelled(outcome.said) != spelled(item.intended):
                marks |= self.task.details(item, outcome)
            if len(self._marks) > _MOST_MARKS:
                self._marks = {}
            self._marks[key] = marks
        return marks


def spelled(word: Word | None) -> str:
    return "".join(word or ()).replace(BETWEEN_WORDS, " ")


def _commonness(outcome: Outcome) -> tuple[int, int]:
    return outcome.count, -outcome.first_run
