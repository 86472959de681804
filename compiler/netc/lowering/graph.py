"""The nodes, pools and links of a network under construction."""

from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

import numpy as np
from msgspec.structs import replace

from netc.base import limits
from netc.base.diagnostics import Report, Span
from netc.base.errors import listing
from netc.checking.model import Model
from netc.checking.settings import FIXED_POOLS, level_of, role_of
from netc.ir import groups as rules
from netc.ir.arrays import NONE, Ints
from netc.ir.groups import DYNAMICS, Dynamics, Group, Role, Rule
from netc.ir.projections import ALWAYS, Links, Projection, Timing
from netc.ir.records import Origin
from netc.syntax import tree


def origin_of(span: Span) -> Origin:
    return Origin(span.file.name, span.line, span.column)


class Graph:
    """Nodes are numbered as they are made; `numbering` gives their final places, pool by pool."""

    def __init__(self, model: Model, report: Report, first_group: int) -> None:
        self.model, self.report, self.parameters = model, report, model.parameters
        self.first_group = first_group  # the layers come before the pools
        self.pools: dict[str, dict[str, int]] = {}
        self.labels: list[str] = []
        self._pools_of: list[str] = []  # by node
        self._spans: dict[str, Span] = {}  # by pool
        self.link_spans: dict[tuple[str, str], Span] = {}  # of the first statement that links two pools
        self.copies: dict[str, list[int]] = {}  # the nodes of each `node NAME * COUNT`, by its full name
        self.frequency: dict[int, float] = {}
        self.familiarity: dict[int, float] = {}
        self.preset: list[int] = []
        self.watched: dict[int, Span] = {}  # nodes to warn of, if nothing can activate them
        self._links = array("i")  # five columns; a receiver below zero is a pool
        self._factors = array("f")
        self._fans: dict[tuple[str, ...], tuple[list[tuple[int, int]], list[tuple[int, int]]]] = {}
        self._fanned = 0
        self._settings: dict[tuple[str, str], int] = {}
        self._left_out: set[int] = set()  # settings that the source does not give
        self._missing: set[str] = set()
        self._endings: dict[str, list[int]] = defaultdict(list)
        self._indexed = 0
        self.preset.append(self.node("constant", "on"))

    def node(self, pool: str, name: str) -> int:
        """The node of this name, made if need be."""
        members = self.pools.setdefault(pool, {})
        if name not in members:
            members[name] = len(self.labels)
            self.labels.append(f"{pool}.{name}")
            self._pools_of.append(pool)
        return members[name]

    def fresh_node(self, pool: str, name: str) -> int:
        """A new node, numbered if the name is taken."""
        members, candidate, number = self.pools.get(pool, {}), name, 1
        while candidate in members:
            number += 1
            candidate = f"{name}_{number}"
        return self.node(pool, candidate)

    def pool_index(self, pool: str, span: Span | None = None) -> int:
        """The group of a pool, which is made if need be. `span` is what in the source asks for it."""
        self.pools.setdefault(pool, {})
        if span:
            self._spans.setdefault(pool, span)
        return self.first_group + list(self.pools).index(pool)

    def whole(self, pool: str) -> int:
        """A receiver that stands for every node of a pool."""
        return -1 - self.pool_index(pool)

    def pool_of(self, item: int | str) -> str:
        return self._pools_of[item] if isinstance(item, int) else item

    def role_of(self, item: int | str) -> Role:
        return role_of(self.pool_of(item))

    def link(
        self,
        sender: int,
        receiver: int,
        weight: int,
        factor: float = 1,
        gate: int = NONE,
        timing: int = Timing.PREVIOUS,
    ) -> None:
        """Add a link whose weight is a parameter times `factor`. A weight of NONE adds nothing."""
        if weight != NONE:
            self._links.extend((sender, receiver, gate, weight, timing))
            self._factors.append(factor)

    def fan_out(
        self, sender: int, key: tuple[str, ...], receivers: Callable[[], Iterable[tuple[int, int]]], gate: int
    ) -> None:
        """Link to receivers, with their weights, that many senders share. They are found once for each key."""
        if key not in self._fans:
            self._fans[key] = ([pair for pair in receivers() if pair[1] != NONE], [])
        pairs, senders = self._fans[key]
        senders.append((sender, gate))
        self._fanned += len(pairs)

    def check_size(self, span: Span, more_links: int = 0) -> None:
        if len(self.labels) > limits.NODES or len(self._factors) + self._fanned + more_links > limits.LINKS:
            self.report.error(
                span, f"a network has at most {limits.NODES:,} nodes and {limits.LINKS:,} links"
            )
            self.report.stop_on_errors()

    def setting(self, level: str, name: str) -> int:
        """A setting's parameter, or NONE if it is not given and has no default."""
        if (level, name) not in self._settings:
            full = f"{level}.{name}"
            self._settings[level, name] = self.parameters.find(full)
            if full in self.parameters and self.parameters.is_default(full):
                self._left_out.add(self._settings[level, name])
        return self._settings[level, name]

    def required(self, level: str, name: str, needed_at: Span) -> int:
        weight = self.setting(level, name)
        if weight == NONE and f"{level}.{name}" not in self._missing:
            self._missing.add(f"{level}.{name}")
            pool = self.model.pools[level].name
            hint = f"give it, as in: pool {level} {{ {name} = 0.5 }}"
            self.report.error(pool.span if pool else needed_at, f"the {level} have no {name}", hint)
        return weight

    def feed_back(self, sender: int, receiver: int, level: str, factor: float = 1) -> None:
        """Link upwards into a node of `level`, if that level takes feedback."""
        timing = Timing.IF_ACTIVE if self.model.pools[level].feedback_if_active else Timing.PREVIOUS
        self.link(sender, receiver, self.setting(level, "feedback"), factor, timing=timing)

    def find_pools(self, name: str) -> list[str]:
        """A pool by its name or its last part, or all the pools of a level."""
        exact = [pool for pool in self.pools if name in (pool, level_of(pool))]
        return exact or [pool for pool in self.pools if pool.endswith(f".{name}")]

    def find(self, name: tree.Name) -> list[int] | list[str]:
        """The one node, the group or the pools that a reference stands for; nothing after an error."""
        for node, label in enumerate(self.labels[self._indexed :], self._indexed):
            parts = label.split(".")
            for start in range(len(parts)):
                self._endings[".".join(parts[start:])].append(node)
        self._indexed = len(self.labels)
        nodes, pools = self._endings.get(name.text, []), self.find_pools(name.text)
        grouped = (
            self.copies.get(full, []) for full in (name.text, *(f"{pool}.{name.text}" for pool in self.pools))
        )
        groups = [group for group in grouped if len(group) > 1]
        if len(groups) == 1 and not nodes and not pools:
            return groups[0]
        # A full name is never ambiguous.
        if pools and level_of(pools[0]) == level_of(name.text):
            return pools
        nodes = [node for node in nodes if self.labels[node] == name.text] or nodes
        if len(nodes) + len(pools) == 1:
            return nodes or pools
        if nodes or pools:
            choices = listing([*(self.labels[node] for node in nodes), *pools])
            self.report.error(name.span, f"'{name.text}' could mean several things", f"write {choices}")
        else:
            if name.text in self.model.layers:
                hint = f"let a chain speak an output, as in: first selects syllables of {name.text} through CHAIN"
                if isinstance(self.model.layers[name.text].rule, rules.Sum | rules.Maximum):
                    hint = f"use its value in an input, as in: target {{ drive NODE at 0.1 * {name.text} }}"
                self.report.error(
                    name.span, f"'{name.text}' is a layer, whose units have no names to link", hint
                )
                return []
            if (settings := self.model.pools.get(name.text)) and settings.name and settings.level is None:
                hint = "give it some with 'node', or with a link from word nodes"
                self.report.error(name.span, f"the pool '{name.text}' has no nodes", hint)
                return []
            self.report.unknown(
                name.span, "node or pool", name.text, [*self.pools, *self._endings, *self.copies]
            )
        return []

    def members(self, found: Iterable[int | str]) -> list[int]:
        return [n for item in found for n in ([item] if isinstance(item, int) else self.pools[item].values())]

    def numbering(self) -> Ints:
        final = np.empty(len(self.labels), np.int32)
        final[self.members(self.pools)] = np.arange(len(final))
        return final

    def finished_groups(self) -> list[Group]:
        """The pools, once they have all their nodes. This adds the links that their settings ask for."""
        groups = []
        for name, members in self.pools.items():
            level = level_of(name)
            declared = None if level in FIXED_POOLS else self.model.pools[level].name
            span = self._spans.get(name) or (declared.span if declared else self.model.program.start)
            groups.append(
                Group(
                    name,
                    self._rule(level),
                    self.role_of(name),
                    tuple(members),
                    family=level,
                    origin=origin_of(span),
                )
            )
            if level not in FIXED_POOLS:
                self.link(ALWAYS, self.whole(name), self.setting(level, "input"))
                sustain = self.setting(level, "sustain")
                for node in members.values():
                    self.link(node, node, sustain)
        return groups

    def _rule(self, level: str) -> Rule:
        if level == "contexts":  # a context node is a logic gate: its input, clipped to 0..1
            values = (float(name in ("decay", "ceiling")) for name in DYNAMICS)
            return rules.Linear(Dynamics(*map(self.parameters.derived, values)))
        if level in FIXED_POOLS:
            return rules.Clamped()
        settings = self.model.pools[level]
        if settings.rule == "leaky":
            rate = self.setting(level, "rate")
            numbers = (rate if name == "decay" else self.setting(level, name) for name in DYNAMICS)
            return rules.Leaky(settings.activation, rate, Dynamics(*numbers))
        dynamics = Dynamics(*(self.setting(level, name) for name in DYNAMICS))
        return rules.Linear(dynamics) if settings.rule == "linear" else rules.Interactive(dynamics)

    def located(self, projection: Projection, groups: Sequence[Group]) -> Projection:
        """A projection with the place of its first `link` statement, or else of the pool that it reaches."""
        sender, receiver = groups[projection.sender], groups[projection.receiver]
        span = self.link_spans.get((sender.name, receiver.name))
        return replace(projection, origin=origin_of(span) if span else receiver.origin)

    def finished_links(self, final: Ints) -> tuple[Links, Links]:
        """The links, and the spare ones, whose settings the source leaves at 0."""
        tables = [np.array(self._links, np.int32).reshape(-1, 5)]
        for pairs, senders in (fan for fan in self._fans.values() if fan[0]):
            table = np.full((len(senders), len(pairs), 5), Timing.PREVIOUS, np.int32)
            table[:, :, [0, 2]], table[:, :, [1, 3]] = np.array(senders)[:, None], pairs
            tables.append(table.reshape(-1, 5))
        sender, receiver, gate, parameter, timing = np.concatenate(tables).T.copy()
        factor = np.concatenate([np.array(self._factors, np.float32), np.ones(self._fanned, np.float32)])
        # Pools count down from -1, so an index from the end finds their place after the nodes.
        wholes = len(final) + np.arange(self.first_group + len(self.pools), dtype=np.int32)
        places = np.concatenate([final, wholes[::-1]])
        gate = np.where(gate == NONE, gate, final[gate])
        links = Links(final[sender], places[receiver], gate, parameter, factor, timing)
        spare = np.isin(parameter, list(self._left_out))
        return links.chosen(~spare), links.chosen(spare)
