"""What a unit does with its net input, in either kernel."""

from netc.ir.groups import Activation
from netrun.kernels.functions import logistic, tanh
from netrun.kernels.jit import inline
from netrun.kernels.lanes import Lanes, fma


@inline
def activated(net_input: Lanes, activation: int) -> Lanes:
    if activation == Activation.TANH.value:
        return tanh(net_input)
    if activation == Activation.LOGISTIC.value:
        return logistic(net_input)
    return net_input


@inline
def through_slope(error: Lanes, value: Lanes, activation: int) -> Lanes:
    """The error of a net input, from that of the value that `activated` gave."""
    if activation == Activation.TANH.value:
        return error * (1.0 - value * value)
    if activation == Activation.LOGISTIC.value:
        return error * (value * (1.0 - value))
    return error


@inline
def leaked(old: Lanes, goal: Lanes, rate: float) -> Lanes:
    """The leaky rule: a share of the way from the old activation to the activated net input."""
    return fma(goal - old, rate, old)
