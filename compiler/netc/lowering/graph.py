"""The nodes, pools and links of a network under construction."""

from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable

import numpy as np

from netc.base import limits
from netc.base.diagnostics import Report, Span
from netc.base.errors import listing
from netc.checking.model import Model
from netc.ir.arrays import NONE, Ints, ints
from netc.ir.circuit import ALWAYS, DYNAMICS, Links, Pool, Reach, Rule
from netc.syntax import tree

# The pools that have no settings. A context node is a logic gate: its input, clipped to 0..1.
_FIXED_RULES = {"constant": Rule.CLAMPED, "controls": Rule.CLAMPED, "contexts": Rule.LINEAR}
_FIXED_ONES = ("decay", "ceiling")


def level_of(pool: str) -> str:
    """The name under which a pool's settings are given: `phonemes` for `phonemes.onset`."""
    return pool.partition(".")[0]


class Graph:
    """Nodes are numbered as they are made; `numbering` gives their final places, pool by pool."""

    def __init__(self, model: Model, report: Report) -> None:
        self.model, self.report, self.parameters = model, report, model.parameters
        self.pools: dict[str, dict[str, int]] = {}
        self.labels: list[str] = []
        self.groups: dict[str, list[int]] = {}  # the nodes of each `node NAME * COUNT`, by its full name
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
        return members[name]

    def fresh_node(self, pool: str, name: str) -> int:
        """A new node, numbered if the name is taken."""
        members, candidate, number = self.pools.get(pool, {}), name, 1
        while candidate in members:
            number += 1
            candidate = f"{name}_{number}"
        return self.node(pool, candidate)

    def pool_index(self, pool: str) -> int:
        self.pools.setdefault(pool, {})
        return list(self.pools).index(pool)

    def whole(self, pool: str) -> int:
        """A receiver that stands for every node of a pool."""
        return -1 - self.pool_index(pool)

    def link(
        self,
        sender: int,
        receiver: int,
        weight: int,
        factor: float = 1,
        gate: int = NONE,
        reach: int = Reach.ALWAYS,
    ) -> None:
        """Add a link whose weight is a parameter times `factor`. A weight of NONE adds nothing."""
        if weight != NONE:
            self._links.extend((sender, receiver, gate, weight, reach))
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
            self._settings[level, name] = self.parameters.index(full) if full in self.parameters else NONE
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

    def feed_back(self, sender: int, receiver: int, level: str) -> None:
        """Link upwards into a node of `level`, if that level takes feedback."""
        reach = Reach.IF_ACTIVE if self.model.pools[level].feedback_if_active else Reach.ALWAYS
        self.link(sender, receiver, self.setting(level, "feedback"), reach=reach)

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
            self.groups.get(full, []) for full in (name.text, *(f"{pool}.{name.text}" for pool in self.pools))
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
            self.report.unknown(
                name.span, "node or pool", name.text, [*self.pools, *self._endings, *self.groups]
            )
        return []

    def members(self, found: Iterable[int | str]) -> list[int]:
        return [n for item in found for n in ([item] if isinstance(item, int) else self.pools[item].values())]

    def numbering(self) -> Ints:
        final = np.empty(len(self.labels), np.int32)
        final[self.members(self.pools)] = np.arange(len(final))
        return final

    def finished_pools(self) -> tuple[Pool, ...]:
        """The pools, once they have all their nodes. This adds the links that their settings ask for."""
        pools: list[Pool] = []
        for name, members in self.pools.items():
            level, start = level_of(name), pools[-1].stop if pools else 0
            if level in _FIXED_RULES:
                rule = _FIXED_RULES[level]
                dynamics = tuple(
                    self.parameters.derived(float(setting in _FIXED_ONES)) for setting in DYNAMICS
                )
            else:
                rule = self.model.pools[level].rule
                dynamics = tuple(self.setting(level, setting) for setting in DYNAMICS)
                self.link(ALWAYS, self.whole(name), self.setting(level, "input"))
                sustain = self.setting(level, "sustain")
                for node in members.values():
                    self.link(node, node, sustain)
            pools.append(Pool(name, start, start + len(members), rule, dynamics))
        return tuple(pools)

    def finished_links(self, final: Ints) -> tuple[Links, Links]:
        """The links, and the spare ones, whose settings the source leaves at 0."""
        tables = [np.array(self._links, np.int32).reshape(-1, 5)]
        for pairs, senders in (fan for fan in self._fans.values() if fan[0]):
            table = np.full((len(senders), len(pairs), 5), Reach.ALWAYS, np.int32)
            table[:, :, [0, 2]], table[:, :, [1, 3]] = np.array(senders)[:, None], pairs
            tables.append(table.reshape(-1, 5))
        sender, receiver, gate, parameter, reach = np.concatenate(tables).T.copy()
        factor = np.concatenate([np.array(self._factors, np.float32), np.ones(self._fanned, np.float32)])
        # Pools count down from -1, so an index from the end finds their place after the nodes.
        places = np.concatenate([final, ints(range(len(final) + len(self.pools) - 1, len(final) - 1, -1))])
        gate = np.where(gate == NONE, gate, final[gate])
        links = Links(final[sender], places[receiver], gate, parameter, factor, reach)
        spare = np.isin(parameter, list(self._left_out))
        return links.chosen(~spare), links.chosen(spare)
