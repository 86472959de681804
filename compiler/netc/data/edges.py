"""The layers at the edge of a network, which its examples give patterns to."""

from typing import NamedTuple

import numpy as np

from netc.ir.arrays import Floats
from netc.ir.groups import Activation
from netc.ir.network import Network
from netc.ir.ports import LayerPort
from netc.ir.vectors import Vectors

_LOWEST = {Activation.LOGISTIC: 0, Activation.SOFTMAX: 0, Activation.TANH: -1}


class Edge(NamedTuple):
    name: str
    port: LayerPort
    activation: Activation | None  # None for an input

    @property
    def is_output(self) -> bool:
        return self.activation is not None

    @property
    def takes_input(self) -> bool:
        return not self.is_output or (isinstance(self.port, Vectors) and self.port.clamped)

    @property
    def size(self) -> int:
        return len(self.port.units)

    def fault(self, targets: Floats) -> str:
        """Why its units could never reach some targets; empty if they can."""
        if self.activation not in _LOWEST:
            return ""
        low = _LOWEST[self.activation]
        beyond = targets[(targets < low) | (targets > 1)]
        if len(beyond):
            return f"the units of '{self.name}' go from {low} to 1, and a target is {beyond[0]:g}; add: with linear"
        is_whole = (abs(targets.sum(axis=-1) - 1) <= 0.01) | np.isnan(targets).all(axis=-1)
        if self.activation == Activation.SOFTMAX and not is_whole.all():
            return f"'{self.name}' has softmax, so its targets must add up to 1, or all be left out"
        return ""


def edges_of(network: Network) -> list[Edge]:
    groups = (network.groups[index] for index in network.task.ported)
    return [Edge(g.name, network.layer_ports[g.port], getattr(g.rule, "activation", None)) for g in groups]
