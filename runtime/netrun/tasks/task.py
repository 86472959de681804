"""What every task can do. There is one for each kind of port that a target can enter by, and lexical decision."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence

from netc.base.errors import NetcError
from netc.base.results import Row
from netc.ir.network import Network
from netc.ir.task import STALLED
from netrun.engine.responses import Outcome
from netrun.engine.simulator import Simulator
from netrun.tasks.items import NO_COMPETITOR, Item, Request


class Task(ABC):
    categories: tuple[str, ...]
    slip_columns: tuple[str, ...] = ()  # what its details add to those of every result
    morph_categories: tuple[str, ...] = ()  # that only wrong morphs can have
    phrase_categories: tuple[str, ...] = ()  # that only a phrase can have

    def __init__(self, network: Network) -> None:
        self._network = network

    def all_categories(self, *, phrases: bool) -> tuple[str, ...]:
        """The right one first, and those of last resort last."""
        right, *others = self.categories
        of_phrases = self.phrase_categories if phrases else ()
        named = others[: others.index(STALLED)] if self.morph_categories else ()
        return tuple(dict.fromkeys([right, *of_phrases, *named, *self.morph_categories, *others]))

    @abstractmethod
    def item(self, request: Request) -> Item:
        """A target, without its prime. Raises a NetcError if the network cannot take it."""

    @abstractmethod
    def prime(self, text: str, target: Item) -> Item: ...

    @abstractmethod
    def category(self, item: Item, outcome: Outcome) -> str:
        """Of a run that did not stall."""

    @abstractmethod
    def vocabulary(self) -> dict[str, float]:
        """The targets that the network knows as words, with their frequencies."""

    def details(self, item: Item, outcome: Outcome) -> Row:
        """More about an output that is not the intended one."""
        return {}

    def is_answer(self, item: Item, outcome: Outcome) -> bool:
        """Whether an outcome of the right category is a response to the target."""
        return True

    def take_responses(self, outcomes: Sequence[Outcome], values: Mapping[str, float]) -> None:  # noqa: B027
        """Make each outcome's output and latency those of this task, if they are not already."""

    def with_intentions(self, items: Sequence[Item], simulator: Simulator) -> Sequence[Item]:
        """The items, each with what it should give."""
        return items


def refuse_competitor(request: Request) -> None:
    if request.competitor.casefold() not in ("", NO_COMPETITOR):
        raise NetcError("only a network with stems takes a competitor")
