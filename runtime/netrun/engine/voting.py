"""Lets several outputs read each word by themselves, and takes the reading that most of them give."""

from collections import Counter
from collections.abc import Collection, Mapping

from netc.base.notices import Progress, no_progress
from netc.ir.task import MEASURES
from netrun.engine.damage import Damage
from netrun.engine.responses import Readings
from netrun.engine.unrolling import Symbols, Unroller
from netrun.kernels.arrays import Array


class Voters:
    """The first breaks ties, and is the one whose layers can be watched."""

    def __init__(self, damage: Damage, values: Mapping[str, float], threads: int) -> None:
        self._unrollers = [
            Unroller(damage, values, threads, reading=each) for each in damage.network.task.voters
        ]

    def read(
        self,
        symbols: Symbols,
        probes: Collection[int] = (),
        run: int = 1,
        progress: Progress = no_progress,
        asked: Mapping[int, Array] | None = None,
    ) -> Readings:
        """A word's measures are those of the first voter that gave its reading."""
        first, *others = self._unrollers
        chosen = first.read(symbols, probes, run, progress, asked)
        voters = [chosen, *(other.read(symbols, (), run, progress) for other in others)]
        for word, readings in enumerate(zip(*(voter.said for voter in voters), strict=True)):
            ((said, _),) = Counter(readings).most_common(1)
            winner = voters[readings.index(said)]
            chosen.said[word] = said
            chosen.ended[word] = winner.ended[word]
            for name in MEASURES:
                chosen.measures[name][word] = winner.measures[name][word]
        return chosen
