"""The task of a network whose targets are declared one by one, or are typed a letter to a pool."""

from collections.abc import Iterator

from netc.base.errors import NetcError, normal, unknown
from netc.ir.network import Network
from netc.ir.ports import Manner, Pattern, Patterns, Slots
from netc.ir.stages import Kind
from netc.ir.task import CORRECT, NONWORD, OTHER, STALLED
from netrun.engine.responses import Outcome
from netrun.tasks.items import Input, Item, Request
from netrun.tasks.task import Task, refuse_competitor

BLANK = "_"  # in a typed string


class Responding(Task):
    def __init__(self, network: Network) -> None:
        super().__init__(network)
        patterns = network.port(Patterns) or Patterns(())
        self._targets = {target.name: target for target in patterns.targets}
        self._sole_target = patterns.sole_target
        self._primes = self._targets | {prime.name: prime for prime in patterns.primes}
        self._slots = (network.port(Slots) or Slots(())).groups
        areas = [area for state in network.ticks.states if state.kind == Kind.SAY for area in state.areas]
        areas += network.ticks.race
        self._says_no = network.decides
        nodes = (node for area in areas if area.response != NONWORD for node in network.nodes_of(area.group))
        self._words = {network.names[node]: float(network.frequency[node]) for node in nodes}
        categories = [
            name for target in patterns.targets for name in (*target.responses.values(), target.otherwise)
        ]
        if self._slots:
            categories += [CORRECT, NONWORD, OTHER] if self._says_no else [CORRECT, OTHER]
        self.categories = tuple(dict.fromkeys([*categories, STALLED]))

    def item(self, request: Request) -> Item:
        refuse_competitor(request)
        name = normal(request.target).strip() or self._sole_target
        if target := self._targets.get(name):
            intended, right = next(iter(target.responses.items()), ("", target.otherwise))
            return Item(name, (intended,), list(_inputs(target)), right=right)
        if not self._slots:
            raise NetcError(unknown("target", name, self._targets))
        letters, nodes = self._typed(name)
        is_nonword = self._says_no and letters not in self._words and BLANK not in letters
        return Item(
            letters, (letters,), [Input(node) for node in nodes], right=NONWORD if is_nonword else CORRECT
        )

    def prime(self, text: str, target: Item) -> Item:
        name = normal(text).strip()
        if name in self._primes:
            return Item(name, inputs=list(_inputs(self._primes[name])))
        if not self._slots:
            raise NetcError(unknown("prime", name, self._primes))
        letters, nodes = self._typed(name)
        return Item(letters, inputs=[Input(node, manner=Manner.CLAMP) for node in nodes])

    def _typed(self, text: str) -> tuple[str, list[int]]:
        """A string as the pools spell it, and its letters' nodes."""
        if len(text) != len(self._slots):
            raise NetcError(f"'{text}' must have {len(self._slots)} letters; write {BLANK} for a blank")
        letters = ""
        nodes = []
        for typed, index in zip(text, self._slots, strict=True):
            group = self._network.groups[index]
            letter = typed if typed in group.labels else typed.lower()
            if letter in group.labels:
                nodes.append(self._network.first_node[index] + group.labels.index(letter))
            elif letter != BLANK:
                raise NetcError(f"'{text}' has '{typed}', which is not a node of {group.name}")
            letters += letter
        return letters, nodes

    def vocabulary(self) -> dict[str, float]:
        typed = {
            word: count
            for word, count in self._words.items()
            if self._slots and len(word) == len(self._slots)
        }
        declared = (
            name
            for name, target in self._targets.items()
            if not target.is_task
            if not self._network.decides or next(iter(target.responses), "") in self._words
        )
        return typed | {name: self._words.get(name, 0.0) for name in declared}

    def category(self, item: Item, outcome: Outcome) -> str:
        said = "".join(outcome.said)
        if target := self._targets.get(item.name):
            return target.responses.get(said, target.otherwise)
        if outcome.decision == NONWORD:
            return NONWORD
        return CORRECT if said == item.name else OTHER


def _inputs(pattern: Pattern) -> Iterator[Input]:
    for given in pattern.inputs:
        for node in given.nodes:
            yield Input(
                node, given.level, given.manner, cue=given.cue, onset=given.onset, duration=given.duration
            )
