"""Follows one learner: scores it every so many updates, and keeps snapshots of its weights."""

from collections.abc import Callable, Sequence
from pathlib import Path

from msgspec.structs import asdict, replace

from netc.base import limits, outputs
from netc.base.errors import NetcError, UsageError, require_range
from netc.base.files import PathLike
from netc.base.results import Table
from netc.ir.network import Network
from netc.ir.weights import Score, Weights
from netc.trained import encoded
from netrun.engine.conditions import Conditions
from netrun.engine.simulator import Simulator
from netrun.provenance import provenance
from netrun.tasks.scoring import scores, summarised
from netrun.tasks.sets import own_sets, read_sets

SCORES = "scores in training"  # the kind of result

_MOST_STOPS = 10_000


class Watcher:
    """`snapshot` gives the file for the weights after an update."""

    def __init__(
        self,
        network: Network,
        tests: PathLike | Sequence[PathLike],
        every: int | None,
        snapshot: Callable[[int], Path] | None = None,
        force: bool = False,
    ) -> None:
        if every is not None:
            require_range("--every", every, 1, limits.UPDATES)
        elif snapshot:
            raise UsageError("--snapshots needs --every, the updates from one to the next")
        self._every = every
        self._snapshot = snapshot
        self._force = force
        self._sets = read_sets(network, tests)  # now, so that a fault costs no training
        if len({each.name for each in self._sets} | set(network.corpus.sets)) < len(self._sets) + len(
            network.corpus.sets
        ):
            raise UsageError(
                "each test needs a file name of its own, and not that of one of the corpus's sets"
            )
        if every:
            self._sets[:0] = own_sets(network)

    def stops(self, start: Weights) -> set[int]:
        """The updates after which it looks. The snapshots' files are claimed before any is written."""
        if not self._every:
            return set()
        if start.planned > self._every * _MOST_STOPS:
            raise UsageError(f"--every {self._every} would stop more than {_MOST_STOPS:,} times")
        stops = {update for update in range(0, start.planned, self._every) if update > start.updates}
        stops.add(start.planned)
        for update in stops if self._snapshot else ():
            assert self._snapshot
            outputs.claim(self._snapshot(update), outputs.WEIGHTS, self._force)
        return stops

    def look(self, network: Network, weights: Weights, phase: str) -> list[Score]:
        so_far = replace(weights, planned=weights.updates, moments={})
        if self._snapshot:
            path = self._snapshot(weights.updates)
            outputs.write(path, outputs.WEIGHTS, encoded(path, network, so_far), self._force)
        simulator = Simulator(replace(network, weights=so_far), Conditions(threads=weights.threads))
        found = []
        for each in self._sets:
            for summary in summarised(scores(simulator, each), ["task", "set"], network):
                label = summary.pop("set")
                is_own = each.name in network.corpus.sets or label == each.name
                name = label if is_own else f"{each.name}: {label}"
                found.append(Score(weights.updates, phase, name, summary.pop("task", ""), summary))
        return found


def training_scores(network: Network) -> Table:
    """The scores of a network that was trained with `every`: a row for each stop, set and task."""
    weights = network.weights
    if weights is None or not weights.scores:
        raise NetcError(f"{network.name} has no scores with it; give what netrun.train returns with every=N")
    rows = []
    for score in weights.scores:
        row = {name: value for name, value in asdict(score).items() if value}
        rows.append({name: value for name, value in row.items() if name != "figures"} | score.figures)
    about = provenance(network, weights.overrides, seed=weights.seed, threads=weights.threads)
    return Table.of(rows, about, kind=SCORES)
