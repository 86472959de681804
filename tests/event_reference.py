"""Layers that step with events, in plain NumPy and double precision, one example at a time."""

import numpy as np
from scipy.special import expit, logit, xlogy

from layer_reference import FUNCTIONS
from netc.ir import groups as rules
from netc.ir.arrays import NONE
from netc.ir.groups import Activation
from netc.ir.projections import Timing

INVERSES = {Activation.LINEAR: lambda a: a, Activation.TANH: np.arctanh, Activation.LOGISTIC: logit}


def pattern(shown, event):
    return None if shown is None or shown.of_event[event] == NONE else shown.patterns[shown.of_event[event]]


def ticks_of(network, row, use, ticks):
    """For each tick: its inputs and clamps, and its targets. What is carried comes first, and has no targets."""
    examples, values, rows = network.corpus.examples, network.values(), network.corpus.rows()
    place = rows.index(row)
    for each in rows[max(0, place - int(values["examples.carry"])) : place + 1]:
        for event in range(*examples.first_event[each : each + 2]):
            duration, grace, release = (
                own if own == own else values.get(f"{use.name}.{name}", values.get(f"settle.{name}", usual))
                for name, usual, own in zip(
                    ("duration", "grace", "release"),
                    (1, 0, np.inf),
                    [*examples.times[event], np.nan],
                    strict=True,
                )
            )
            for tick in range(max(1, int(duration * ticks + 1e-4))):
                names = [(index, group.name) for index, group in enumerate(network.groups)]
                held = [(i, n) for i, n in names if network.groups[i].is_input or tick + 1 <= release * ticks]
                given = {i: pattern(examples.inputs.get(n), event) for i, n in held if i in use.given}
                given |= {i: np.zeros(1) for i, _ in held if i in use.silent}
                is_scored = each == row and tick >= int(grace * ticks + 1e-4)
                yield (
                    given,
                    {
                        i: pattern(examples.targets[n], event)
                        for i, n in names
                        if i in use.wanted and is_scored
                    },
                )


def clamped(activations, given):
    return activations if given is None else np.where(np.isnan(given), activations, given)


def run(network, blocks, row, use, ticks):
    """Each tick's activations, by layer, with its targets."""
    numbers, layout = list(network.values().values()), network.layout
    sizes = layout.sizes(network.values())
    course = list(ticks_of(network, row, use, ticks))
    before, state = {}, {}
    for index, group in enumerate(network.groups):
        if isinstance(rule := group.rule, rules.Settling):
            start = 0.0 if rule.start == NONE else INVERSES[rule.activation](numbers[rule.start])
            state[index] = np.full(sizes[index], start)
            before[index] = clamped(FUNCTIONS[rule.activation](state[index]), course[0][0].get(index))
    for given, targets in course:
        now = {}
        for index, group in enumerate(network.groups):
            if group.is_input:
                now[index] = clamped(np.zeros(sizes[index]), given.get(index))
                continue
            net = blocks[layout.biases[index].block][0].astype(float)
            for projection in layout.incoming[index]:
                sent = (before if projection.timing == Timing.PREVIOUS else now).get(projection.sender)
                net = net if sent is None else net + sent @ blocks[projection.form.block]
            match group.rule:
                case rules.Instant(activation):
                    value = FUNCTIONS[activation](net)
                case rules.Settling(activation, time_constant, of_inputs):
                    rate = min(1, 1 / (ticks * numbers[time_constant]))
                    state[index] = state[index] + rate * (net - state[index])
                    value = before[index] + rate * (FUNCTIONS[activation](net) - before[index])
                    value = FUNCTIONS[activation](state[index]) if of_inputs else value
                case rules.LSTM():
                    input_gate, forget_gate, candidate, output_gate = net.reshape(4, -1)
                    state[index] = expit(forget_gate) * state.get(index, 0) + expit(input_gate) * np.tanh(
                        candidate
                    )
                    value = expit(output_gate) * np.tanh(state[index])
            now[index] = clamped(value, given.get(index))
        yield now, targets
        before = now


def error(activation, y, t, squared, margin=0.0):
    y, t = y[~np.isnan(t)], t[~np.isnan(t)].astype(float)
    if activation == Activation.SOFTMAX:
        t = t * (1 - margin) + margin / max(1, len(t))
    elif activation == Activation.LOGISTIC:
        t = t * (1 - 2 * margin) + margin
    if squared or activation in (Activation.LINEAR, Activation.TANH):
        return ((y - t) ** 2).sum()
    y = y.clip(1e-13, 1 - 1e-13)  # a clamp can be at either end
    total = xlogy(t, t) - xlogy(t, y)
    return (
        total if activation == Activation.SOFTMAX else total + xlogy(1 - t, 1 - t) - xlogy(1 - t, 1 - y)
    ).sum()


def loss(network, blocks, row, use, ticks, squared, margin=0.0):
    return sum(
        error(network.groups[index].rule.activation, now[index], target, squared, margin) / ticks
        for now, targets in run(network, blocks, row, use, ticks)
        for index, target in targets.items()
        if target is not None
    )
