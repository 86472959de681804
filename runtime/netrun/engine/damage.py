"""What lesions leave of a network."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np
from msgspec.structs import replace

from netc.base.errors import NetcError
from netc.ir.arrays import Floats
from netc.ir.groups import Activation, Clamped, Radial, Role, Settling
from netc.ir.names import find_groups
from netc.ir.network import Network
from netc.ir.projections import Dense, Stepped, Stored, Strongest
from netrun.engine.lesions import ON_UNITS, Lesion
from netrun.kernels.arrays import Array

_SILENT = -1e4  # a bias that keeps an output unit off


class Damage:
    """A lesion acts on whatever its place has: named nodes and their links, or counted units and their blocks."""

    def __init__(
        self, network: Network, blocks: Mapping[str, Floats], lesions: Sequence[Lesion] = (), seed: int = 0
    ) -> None:
        self.network = network
        self.blocks = dict(blocks)
        self.kept = np.ones(len(network.group_of), bool)  # by node
        rows = len(network.group_of) + len(network.groups)
        self.drive = np.ones(rows, np.float32)  # scales what the layers send to each
        self.noise = np.zeros(len(network.groups))  # the SD that is added
        self.of_radial: dict[int, list[Lesion]] = defaultdict(list)  # their centres are still to be found
        self.gone: dict[str, Array] = {}  # by block: the weights that have been removed
        self.seed = seed
        self.intact = blocks
        self._layout = network.layout
        for lesion in lesions:
            groups = find_groups(network, lesion.receiver)
            if pools := [group for group in groups if network.groups[group].labels]:
                self._strike_nodes(lesion, pools)
            for group in groups:
                if group in self._layout.layers:
                    self._strike_layer(lesion, group)

    @property
    def has_noisy_layers(self) -> bool:
        radial = (lesion.method for lesions in self.of_radial.values() for lesion in lesions)
        return bool(self.noise[: len(self._layout.layers)].any()) or "activation_noise" in radial

    def _strike_nodes(self, lesion: Lesion, pools: list[int]) -> None:
        network = self.network
        if lesion.method in ON_UNITS and any(
            isinstance(network.groups[pool].rule, Clamped) for pool in pools
        ):
            raise NetcError(f"{lesion.receiver} is set from outside, so only its links can be damaged")
        if lesion.method == "activation_noise":
            self.noise[pools] = np.hypot(self.noise[pools], lesion.severity)
        elif lesion.method == "remove_units":
            nodes = np.flatnonzero(np.isin(network.group_of, pools))
            self.kept[nodes[lesion.removed(self.seed, "nodes", len(nodes))]] = False
        else:
            self._strike_links(lesion, pools)

    def _strike_links(self, lesion: Lesion, pools: list[int]) -> None:
        network, links = self.network, self.network.links
        senders = find_groups(network, lesion.sender) if lesion.sender else range(len(network.groups))
        held = (p for p in network.projections if isinstance(p.form, Strongest | Stepped))
        driven = [p.receiver for p in held if p.receiver in pools and p.sender in senders]
        group_of = np.concatenate([network.group_of, np.arange(len(network.groups))])  # by row
        chosen = np.isin(group_of[links.receiver], pools) & np.isin(network.group_of[links.sender], senders)
        if not chosen.any() and network.groups[pools[0]].role == Role.PLAN:
            raise NetcError(
                f"{lesion.receiver} is driven by the reading, and has no links; lower plans.weight"
            )
        if not chosen.any() and not driven:
            origin = f"from {lesion.sender} " if lesion.sender else ""
            raise NetcError(f"no link goes {origin}into {lesion.receiver}")
        rows = np.isin(group_of, driven)
        self.drive[rows] = lesion.changed(self.drive[rows], self.seed, "drives", abs(self.drive[rows]))
        factor = links.factor.copy()
        factor[chosen] = lesion.changed(factor[chosen], self.seed, "links", abs(factor[chosen]))
        self.network = replace(network, links=replace(links, factor=factor))

    def _strike_layer(self, lesion: Lesion, index: int) -> None:
        group = self.network.groups[index]
        if isinstance(group.rule, Radial) and not lesion.sender:
            self.of_radial[index].append(lesion)
        elif lesion.method == "remove_units" and group.is_input:
            self._cut_outgoing(lesion, index)
        elif not group.has_weights:
            raise NetcError(f"{lesion.method} cannot act on {group.name}, which has no weights of its own")
        elif lesion.method == "activation_noise":
            self.noise[index] = np.hypot(self.noise[index], lesion.severity)
        elif lesion.method == "remove_units":
            self._hold_at_zero(lesion, index)
        else:
            senders = find_groups(self.network, lesion.sender) if lesion.sender else self._layout.layers
            names = [
                dense.block for p, dense in self._layout.dense(index) if self._layout.source(p) in senders
            ]
            if not names:
                raise NetcError(f"no projection goes from {lesion.sender} into {group.name}")
            for name in names:
                size = float(np.sqrt((self.intact[name] ** 2).mean()))
                self.blocks[name] = lesion.changed(self.blocks[name], self.seed, name, size)
                if lesion.method == "remove_links":
                    shape = self.blocks[name].shape
                    self._remove(name, lesion.removed(self.seed, name, math.prod(shape)).reshape(shape))

    def _remove(self, name: str, removed: Array, value: float = 0) -> None:
        self.gone[name] = self.gone.get(name, np.zeros(self.blocks[name].shape, bool)) | removed
        self.blocks[name] = np.where(removed, np.float32(value), self.blocks[name])

    def _cut_outgoing(self, lesion: Lesion, index: int) -> None:
        for projection in self.network.projections:
            if projection.sender == index and isinstance(projection.form, Stored):
                nodes = self.network.groups[projection.receiver].name
                raise NetcError(
                    f"{lesion.receiver} has no weights to {nodes} to cut; write {nodes}:remove_links"
                )
            if projection.sender == index and isinstance(projection.form, Dense):
                block = self.blocks[projection.form.block]
                removed = lesion.removed(self.seed, self.network.groups[index].name, len(block))
                self._remove(projection.form.block, removed[:, None])

    def _hold_at_zero(self, lesion: Lesion, index: int) -> None:
        group = self.network.groups[index]
        bias = self._layout.biases[index].block
        removed = lesion.removed(self.seed, group.name, self.blocks[bias].size // group.gates)
        columns = np.tile(removed, group.gates)
        is_on_at_zero = getattr(group.rule, "activation", None) in (Activation.LOGISTIC, Activation.SOFTMAX)
        self._remove(bias, columns, _SILENT if is_on_at_zero else 0)
        for _, dense in self._layout.dense(index):
            self._remove(dense.block, columns)
        if isinstance(group.rule, Settling):  # which would otherwise send while it fades from its start
            self._cut_outgoing(lesion, index)
