"""A graph of layers in plain NumPy and double precision, one word at a time, to hold the kernels against."""

from functools import cache

import numpy as np
from netc.ir.layers import ONCE, Activation, Operation, Via
from scipy.special import expit, softmax

FUNCTIONS = {
    Activation.LINEAR: lambda x: x,
    Activation.TANH: np.tanh,
    Activation.LOGISTIC: expit,
    Activation.SOFTMAX: softmax,
}


def patterns(coding, word):
    chunks = coding.chunks(word)
    dense = np.zeros((len(chunks), len(coding.units)))
    for step, chunk in enumerate(chunks):
        dense[step, list(coding.pattern(chunk, step == len(chunks) - 1))] = 1
    return dense


def run(spec, blocks, row, mask=lambda layer, step: 1):
    """Each output's activations and targets for one corpus word, as [step, unit]."""
    coded = [
        patterns(coding, spec.corpus.symbols(coding.alphabet.column, [row])[0]) for coding in spec.codings
    ]

    def steps(layer):
        return 1 if layer.clock == ONCE else len(coded[layer.clock])

    def before(layer, step):
        step += 1 if layer.reverse else -1
        return step if 0 <= step < steps(layer) else None

    def sent(layer, source, step):
        sender = spec.layers[source.layer]
        if source.via == Via.PREVIOUS:
            if (step := before(layer, step)) is None:
                return None
            return coded[sender.coding][step] if sender.coding >= 0 else state(source.layer, step)[0]
        last = 0 if sender.reverse else steps(sender) - 1
        return state(source.layer, step if source.via == Via.SAME else last)[0]

    @cache
    def state(index, step):
        """The activations, and an LSTM's cell."""
        layer = spec.layers[index]
        if layer.operation == Operation.INPUT:
            return coded[layer.coding][step], None
        if layer.operation == Operation.DROPOUT:
            return sent(layer, layer.sources[0], step) * mask(index, step), None
        if layer.operation == Operation.ATTENTION:
            attended = layer.sources[0].layer
            memory = np.array([state(attended, s)[0] for s in range(steps(spec.layers[attended]))])
            return softmax(
                memory @ sent(layer, layer.sources[1], step) / np.sqrt(memory.shape[1])
            ) @ memory, None
        net = blocks[spec.block_name(layer, None)][0]
        for source in layer.sources:
            if (x := sent(layer, source, step)) is not None:
                net = net + x @ blocks[spec.block_name(layer, source)]
        if layer.operation == Operation.UNITS:
            return FUNCTIONS[layer.activation](net), None
        admit, keep, candidate, release = net.reshape(4, -1)
        old = 0 if before(layer, step) is None else state(index, before(layer, step))[1]
        cell = expit(keep) * old + expit(admit) * np.tanh(candidate)
        return expit(release) * np.tanh(cell), cell

    return [
        (layer, np.array([state(index, step)[0] for step in range(steps(layer))]), coded[layer.coding])
        for index, layer in enumerate(spec.layers)
        if layer.is_output
    ]


def loss(outputs, squared, radius=0.0):
    total = 0.0
    for layer, y, t in outputs:
        exclusive = layer.activation == Activation.SOFTMAX
        counts = ((y * t).sum(axis=1, keepdims=True) <= 1 - radius) if exclusive else abs(y - t) >= radius
        errors = (y - t) ** 2 if squared else -t * np.log(y) - (0 if exclusive else (1 - t) * np.log1p(-y))
        total += (errors * counts).sum()
    return total
