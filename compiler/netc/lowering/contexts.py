"""Form and class nodes, and the context nodes that work out `when` conditions from them."""

from collections.abc import Sequence
from typing import NamedTuple

from netc.checking.conditions import Conditions
from netc.ir.arrays import NONE
from netc.ir.projections import ALWAYS
from netc.lowering.graph import Graph

# A gate's input rises from 0 to 1 over the middle half of its range, so it cleans up noisy tags.
_GAIN = 2


class _Signal(NamedTuple):
    node: int
    sign: int  # -1: the condition holds while the node is off
    name: str

    def negated(self) -> "_Signal":
        return _Signal(self.node, -self.sign, self.name[4:] if self.sign < 0 else f"not {self.name}")


class Contexts:
    def __init__(self, graph: Graph, conditions: Conditions) -> None:
        self._graph, self._conditions = graph, conditions
        self.tag_nodes = [
            [
                graph.node(f"{'classes' if d.kind == 'class' else 'forms'}.{d.name.text}", tag.text)
                for tag in d.tags
            ]
            for d in conditions.dimensions
        ]
        self.delays: dict[int, int] = {}  # steps from the tags to each context node
        self._signals: dict[int, _Signal] = {}
        self._gates: dict[tuple[str, tuple[_Signal, ...]], _Signal] = {}
        self._choices: dict[tuple[int, ...], list[int]] = {}

    def choose(self, rivals: tuple[int, ...]) -> list[int]:
        """For each of some conditions, a node that is on when it is the first of them to hold."""
        if rivals not in self._choices:
            earlier: list[_Signal] = []
            self._choices[rivals] = nodes = []
            for condition in rivals:
                own = [] if condition == NONE else [self._signal(condition)]
                signals = [*own, *(signal.negated() for signal in earlier)]
                if not signals:
                    nodes.append(ALWAYS)
                elif len(signals) == 1 and signals[0].sign > 0:
                    nodes.append(signals[0].node)
                else:
                    nodes.append(self._gate("and", signals).node)
                earlier += own
        return self._choices[rivals]

    def _signal(self, index: int) -> _Signal:
        if index not in self._signals:
            condition = self._conditions.table[index]
            if condition.operator == "tag":
                dimension, value = condition.operands
                name = self._conditions.dimensions[dimension].tags[value].text
                signal = _Signal(self.tag_nodes[dimension][value], 1, name)
            elif condition.operator == "not":
                signal = self._signal(condition.operands[0]).negated()
            else:
                operands = [self._signal(operand) for operand in condition.operands]
                signal = self._gate(condition.operator, operands, self._conditions.names.get(index))
            self._signals[index] = signal
        return self._signals[index]

    def _gate(self, operator: str, inputs: Sequence[_Signal], name: str | None = None) -> _Signal:
        key = (operator, tuple(inputs))
        if key not in self._gates:
            graph, unit = self._graph, self._graph.parameters.derived(1.0)
            words = f" {operator} ".join(signal.name for signal in inputs)
            words = words if len(words) <= 40 else f"{words[:37]}…"
            node = graph.fresh_node("contexts", name or words)
            for signal in inputs:
                graph.link(signal.node, node, unit, _GAIN * signal.sign)
            # With a negated input counted as 1 - x, `or` needs one true input and `and` needs them all.
            negated = sum(signal.sign < 0 for signal in inputs)
            offset = negated - (len(inputs) - 1 if operator == "and" else 0)
            graph.link(ALWAYS, node, unit, _GAIN * (offset - 0.5) + 0.5)
            self.delays[node] = 1 + max(self.delays.get(signal.node, 0) for signal in inputs)
            self._gates[key] = _Signal(node, 1, name or f"({words})")
        return self._gates[key]
