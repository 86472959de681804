"""The task of lexical decision. It takes its items as the network's usual task does, and reads another response."""

import math
from collections.abc import Mapping, Sequence

from attrs import evolve

from netc.base.errors import NetcError
from netc.ir.network import Network
from netc.ir.task import NONWORD, STALLED, WORD
from netrun.engine.responses import Outcome
from netrun.tasks import latencies
from netrun.tasks.items import Item, Request
from netrun.tasks.task import Task


class Deciding(Task):
    categories = (WORD, NONWORD, STALLED)

    def __init__(self, network: Network, usual: Task) -> None:
        if not network.decides:
            raise NetcError(
                f"{network.name} makes no lexical decisions: its source has no 'decide', and no 'respond nonword'; "
                "try dual_route.net or interactive_activation.net"
            )
        super().__init__(network)
        self._usual = usual
        self._known = {word.lower() for word in usual.vocabulary()}

    def item(self, request: Request) -> Item:
        item = self._usual.item(request)
        right = WORD if item.name.lower() in self._known else NONWORD
        return evolve(item, intended=(right,), right=right)

    def prime(self, text: str, target: Item) -> Item:
        return self._usual.prime(text, target)

    def vocabulary(self) -> dict[str, float]:
        return self._usual.vocabulary()

    def category(self, item: Item, outcome: Outcome) -> str:
        return outcome.decision

    def is_answer(self, item: Item, outcome: Outcome) -> bool:
        return not answers_prime(item, outcome)

    def take_responses(self, outcomes: Sequence[Outcome], values: Mapping[str, float]) -> None:
        require_decisions(self._network, outcomes)
        for outcome in outcomes:
            outcome.latency = outcome.decision_latency
            outcome.stalled = not outcome.decision
            if self._network.ticks.race:  # what the chains made of the string meanwhile is beside the point
                outcome.said = (outcome.decision,) if outcome.decision else ()
                last = values["limit"] if outcome.decided_at is None else outcome.decided_at
                outcome.steps = outcome.count * int(last)


def answers_prime(item: Item, outcome: Outcome) -> bool:
    """Whether the node that responded is the prime's, as when a long prime is recognised before the target comes."""
    is_a_node = outcome.decided_at is None
    return is_a_node and item.prime is not None and "".join(outcome.said) == item.prime.name != item.name


def require_decisions(network: Network, outcomes: Sequence[Outcome]) -> None:
    if network.task.decision:
        evidence = [None if outcome.decision else math.nan for outcome in outcomes]
        latencies.require_numbers(f"{network.name}: the decision's evidence", outcomes, evidence)
        times = [outcome.decision_latency for outcome in outcomes]
        latencies.require_numbers(f"{network.name}: the decision's latency", outcomes, times)
