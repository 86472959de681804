"""The one way to run a network: `Simulator(network, conditions).run(trials, runs, probes)`."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from copy import copy
from functools import lru_cache, partial

import numpy as np
from attrs import Factory, define, evolve

from netc.base.errors import NetcError, UsageError
from netc.base.notices import Progress, no_progress
from netc.base.results import Row
from netc.ir.morphology import Morphology
from netc.ir.network import Network
from netc.ir.parameters import Formula, calculate, written
from netc.ir.phonology import Phonology
from netc.ir.task import DECISION, NAMING, NONWORD, WORD
from netc.trained import Found, find_weights, identity
from netrun.engine.conditions import Conditions
from netrun.engine.damage import Damage
from netrun.engine.held import with_held
from netrun.engine.lesions import Lesion
from netrun.engine.plans import with_plans
from netrun.engine.presenting import Presenter
from netrun.engine.responses import Outcome, Readings, Responses, merged
from netrun.engine.ticking import Playback, Ticker
from netrun.engine.trials import Runs, Showing, Trial, Trials
from netrun.engine.unrolling import Unroller, read_ports
from netrun.engine.voting import Voters
from netrun.kernels.arrays import Array
from netrun.provenance import chosen_seed, provenance

_MOST_TICKERS = 64
_ONE_RUN = Runs()


@define
class Kept:
    """What is slow to make, and is the same for all the simulators of one network."""

    ticker: Callable[[frozenset[int], int], Ticker] | None = None  # of the intact network, by stems and words
    weights: dict[object, Found] = Factory(dict)  # these two hold only the latest
    unrollers: dict[tuple[object, ...], Unroller | Voters] = Factory(dict)


class Simulator:
    """The layers read each trial's words, and then the pools run in time. A network may lack either."""

    def __init__(self, network: Network, conditions: Conditions, kept: Kept | None = None) -> None:
        self.network = network.with_links_of(conditions.parameters)
        self.conditions = conditions
        self._kept = kept if kept and self.network is network else Kept()
        if network.names and not network.ticks.states:
            raise NetcError(
                f"{network.name} has no control chain and no 'respond', so it cannot give an output"
            )
        if conditions.pairs and not network.port(Morphology):
            raise UsageError("only a network with stems can be cut down to pairs")
        if conditions.weights and not network.layout.layers:
            raise UsageError(f"{network.name} has no trained layers, so it takes no weights")
        if conditions.latency and not network.task.latency:
            raise UsageError(
                f"{network.name} runs in time, so its latency is the time that it took; leave out --latency"
            )
        if conditions.latency and conditions.latency not in network.layout.measures():
            raise UsageError(f"{network.name} does not settle, so it has no latency '{conditions.latency}'")
        self.found = self._find_weights() if network.layout.layers else None
        self.overrides = (self.found.weights.overrides if self.found else {}) | conditions.parameters
        self.values = self.network.values(self.overrides)
        self.latency: Formula = (conditions.latency,) if conditions.latency else network.task.latency
        self._lines = {
            task: (self.values[f"{task}.intercept"], self.values[f"{task}.slope"])
            for task in network.task.lines
        }
        self.is_random = bool(conditions.lesions or (network.ticks.states and self.values["noise"]))
        self.seed = chosen_seed(conditions.seed, matters=self.is_random)
        self._made: Damage | None = None

    @property
    def is_noisy(self) -> bool:
        """Whether one run can differ from the next."""
        is_lesioned = any(lesion.method == "activation_noise" for lesion in self.conditions.lesions)
        return is_lesioned or bool(self.network.ticks.states and self.values["noise"])

    def intact(self) -> "Simulator":
        """Without lesions or noise."""
        return self._quiet(())

    def calm(self) -> "Simulator":
        """Without noise, but with the same damage."""
        return self._quiet(
            [lesion for lesion in self.conditions.lesions if lesion.method != "activation_noise"]
        )

    def _quiet(self, lesions: Sequence[Lesion]) -> "Simulator":
        simulator = copy(self)
        simulator.conditions = evolve(self.conditions, lesions=lesions)
        simulator.values = self.values | {"noise": 0.0} if self.network.ticks.states else self.values
        simulator._made = None
        return simulator

    def provenance(self, **first: object) -> Row:
        """`seed` is what the runs are drawn from or, where only a lesion is random, what the training was."""
        lesions = " ".join(map(str, self.conditions.lesions))
        about: Row = {}
        if self.found:
            weights = self.found.weights
            about = {"weights": self.found.origin, "weights_hash": identity(weights.blocks)}
            about |= {"seed": weights.seed, "updates": weights.updates}
            if weights.lesions:
                about["earlier_lesions"] = weights.lesions
        if self.latency:
            about["latency_measure"] = written(self.latency)
        if self._lines:
            lines = (f"{task}: {a:g} + {b:g} * steps" for task, (a, b) in self._lines.items())
            about["latency_measure"] = "; ".join(lines)
        if self.network.ticks.states:
            about |= {"seed": self.seed, "pairs": self.conditions.pairs, "lesions": lesions}
        elif lesions:
            about |= {"lesions": lesions, "lesion_seed": self.seed}
        return provenance(self.network, self.overrides, **first, **about)

    def run(
        self,
        trials: Trials,
        runs: Runs = _ONE_RUN,
        probes: Collection[int] = (),
        progress: Progress = no_progress,
    ) -> Responses:
        """`probes` are the layers whose activations are kept."""
        if runs.number > 1 and self._layers_are_noisy():
            return self._run_by_run(trials, runs, probes, progress)
        if not self.network.ticks.states:
            readings = self.read([trial.target for trial in trials], probes, runs.first, progress)
            return Responses(self._read_out(readings, runs), readings)
        responses = Responses([[] for _ in trials])
        if self.found and trials:
            trials, responses.readings, responses.problems = self._as_read(
                trials, probes, runs.first, progress
            )
        by_shape = defaultdict(list)
        for place, trial in enumerate(trials):
            if place not in responses.problems:
                by_shape[self.shape_of(trial.stems, trial.words)].append(place)
        for done, (shape, places) in enumerate(by_shape.items()):
            progress(done, len(by_shape), "")
            own = [trials[place] for place in places]
            report = progress if len(by_shape) == 1 else no_progress
            found = self._ticker(*shape).run(
                own, self.values, self.seed, runs, self.conditions.threads, report
            )
            for place, outcomes in zip(places, found, strict=True):
                responses.outcomes[place] = self._in_milliseconds(outcomes)
        return responses

    def read(
        self,
        showings: Sequence[Showing | None],
        probes: Collection[int] = (),
        run: int = 1,
        progress: Progress = no_progress,
        asked: Mapping[int, Array] | None = None,
    ) -> Readings:
        """The layers alone."""
        ports = read_ports(self.network)
        symbols = {port: [showing.symbols[port] for showing in showings if showing] for port in ports}
        if self.network.layout.events:
            return self.presenter.read(symbols, probes, run, progress)
        return self._unroller.read(symbols, probes, run, progress, asked)

    @property
    def presenter(self) -> Presenter:
        """For layers that step with the events of examples."""
        return Presenter(self._damage, self.values, self.conditions.threads, self.latency)

    def playback(self, trial: Trial, run: int) -> Playback:
        """One run of the pools, to record their nodes from."""
        if self.found:
            (trial,), _, problems = self._as_read([trial], (), run, no_progress)
            for problem in problems.values():
                raise NetcError(f"{trial.stream[0]}: {problem}")
        ticker = self._ticker(*self.shape_of(trial.stems, trial.words))
        playback = ticker.playback(trial, self.values, self.seed, run)
        self._in_milliseconds([playback.outcome])
        return playback

    def shape_of(self, stems: frozenset[int], words: int) -> tuple[frozenset[int], int]:
        """Trials of one shape run in one layout of the network."""
        return stems if self.conditions.pairs else frozenset(), words

    @property
    def usual_run(self) -> Runs:
        """A run in the network's first version."""
        return Runs(1, self._ticker(frozenset(), 1).usual_run) if self.network.ticks.versions else _ONE_RUN

    def _find_weights(self) -> Found:
        given = self.conditions.parameters
        names = self.network.layer_settings
        key = (self.conditions.weights, *(item for item in given.items() if item[0] in names))
        found = self._kept.weights.get(key) or find_weights(self.network, given, self.conditions.weights)
        self._kept.weights = {key: found}
        return found

    @property
    def _damage(self) -> Damage:
        if self._made is None:
            blocks = self.found.weights.blocks if self.found else {}
            self._made = Damage(self.network, blocks, self.conditions.lesions, self.seed)
        return self._made

    @property
    def _unroller(self) -> Unroller | Voters:
        lesions = self.conditions.lesions
        settings = (self.values[name] for name in self.network.layer_settings)
        key = (lesions, lesions and self.seed, self.conditions.weights, self.conditions.threads, *settings)
        kept = self._kept.unrollers
        kind = Voters if self.network.task.voters else Unroller
        unroller = kept.get(key) or kind(self._damage, self.values, self.conditions.threads)
        # The latest lesioned one is kept beside the latest intact one, since they take turns.
        self._kept.unrollers = {other: kept[other] for other in kept if bool(other[0]) != bool(lesions)} | {
            key: unroller
        }
        return unroller

    def _ticker(self, stems: frozenset[int], words: int) -> Ticker:
        if self.conditions.lesions:
            return Ticker(self._damage, stems, words)
        if self._kept.ticker is None:
            self._kept.ticker = lru_cache(_MOST_TICKERS)(partial(Ticker, self._damage))
        return self._kept.ticker(stems, words)

    def _layers_are_noisy(self) -> bool:
        return bool(self.found and self.conditions.lesions and self._damage.has_noisy_layers)

    def _run_by_run(
        self, trials: Trials, runs: Runs, probes: Collection[int], progress: Progress
    ) -> Responses:
        responses = self.run(trials, Runs(1, runs.first), probes)
        for done in range(1, runs.number):
            progress(done, runs.number, "")
            more = self.run(trials, Runs(1, runs.first + done))
            responses.problems |= more.problems
            for known, new in zip(responses.outcomes, more.outcomes, strict=True):
                known += new
                if not runs.apart and done % 100 == 0:
                    known[:] = merged(known)
        if not runs.apart:
            responses.outcomes = list(map(merged, responses.outcomes))
        return responses

    def _as_read(
        self, trials: Trials, probes: Collection[int], run: int, progress: Progress
    ) -> tuple[Trials, Readings, dict[int, str]]:
        """The trials with what the layers read as events, the targets' readings, and why some trials cannot run."""
        output = self.network.task.reading
        targets = self.read([trial.target for trial in trials], {output, *probes}, run, progress)
        primed = [place for place, trial in enumerate(trials) if trial.prime]
        # However unlike its target a prime is, it reaches the word nodes that the target is about to.
        asked = {group: found.units[primed] for group, found in targets.candidates.items()}
        primes = self.read([trials[place].prime for place in primed], [output], run, asked=asked)
        problems: dict[int, str] = {}
        if self.network.port(Phonology):
            trials, problems = with_plans(self.network, self.values, trials, targets, primes)
        return with_held(self._damage, self.values, trials, targets, primes), targets, problems

    def _in_milliseconds(self, outcomes: list[Outcome]) -> list[Outcome]:
        """Where the source gives a task its line."""
        naming, decision = self._lines.get(NAMING), self._lines.get(DECISION)
        for outcome in outcomes if naming or decision else ():
            if naming and outcome.latency is not None:
                outcome.latency = naming[0] + naming[1] * outcome.latency
            if decision and outcome.decision_latency is not None:
                outcome.decision_latency = decision[0] + decision[1] * outcome.decision_latency
        return outcomes

    def _read_out(self, readings: Readings, runs: Runs) -> list[list[Outcome]]:
        """Where nothing runs in time, the reading is the output, and formulas give its latency and decision."""
        latencies = self._calculated(self.latency, readings).tolist()
        columns = (readings.said, readings.ended.tolist(), latencies, readings.measures["steps"].tolist())
        outcomes = [
            Outcome(said, not ended, latency, runs.number, int(steps) * runs.number, runs.first)
            for said, ended, latency, steps in zip(*columns, strict=True)
        ]
        if decision := self.network.task.decision:
            evidence = self._calculated(decision.evidence, readings)
            yes = self._calculated(decision.word, readings)
            times = np.where(evidence > 0, yes, self._calculated(decision.nonword, readings))
            for outcome, amount, time in zip(outcomes, evidence.tolist(), times.tolist(), strict=True):
                outcome.decision = "" if not np.isfinite(amount) else WORD if amount > 0 else NONWORD
                outcome.decision_latency = time
        if runs.apart:
            numbers = np.arange(runs.first, runs.first + runs.number)
            for outcome in outcomes:
                outcome.numbers = numbers
        return [[outcome] for outcome in outcomes]

    def _calculated(self, formula: Formula, readings: Readings) -> Array:
        return np.broadcast_to(calculate(formula, {**self.values, **readings.measures}), len(readings.said))
