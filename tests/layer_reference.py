"""A graph of layers in plain NumPy and double precision, one word at a time, to hold the kernels against."""

import numpy as np
from scipy.special import expit, logit, softmax

from netc.data.aligning import shares_of
from netc.ir import groups as rules
from netc.ir.arrays import NONE
from netc.ir.groups import Activation
from netc.ir.parameters import calculate
from netc.ir.projections import Timing
from netc.ir.stages import Symbols

FUNCTIONS = {
    Activation.LINEAR: lambda x: x,
    Activation.TANH: np.tanh,
    Activation.LOGISTIC: expit,
    Activation.SOFTMAX: softmax,
}


def patterns(coding, word, shares=None):
    chunks = shares or coding.chunks(word)
    dense = np.zeros((len(chunks), len(coding.units)))
    for step, chunk in enumerate(chunks):
        dense[step, list(coding.pattern(chunk, step == len(chunks) - 1))] = 1
    return dense


class Pass:
    """One word's way through the layers. `coded` has each port's patterns, as [step, unit]."""

    def __init__(self, network, blocks, coded):
        self.network, self.blocks, self.coded = network, blocks, coded
        self.layout, self.values = network.layout, network.values()
        self.numbers = list(self.values.values())
        self.states, self.cells = {}, {}

    @classmethod
    def of_row(cls, network, blocks, row):
        words = [network.corpus.symbols(coding.alphabet.column, [row])[0] for coding in network.codings]
        rows = network.corpus.rows()
        shares = [
            coding.along and shares_of(coding, network.corpus, rows)[rows.index(row)]
            for coding in network.codings
        ]
        return cls(network, blocks, list(map(patterns, network.codings, words, shares)))

    def order(self, index):
        """A layer's steps, in the order in which it takes them."""
        clock = self.layout.clocks[index]
        if not isinstance(clock, Symbols):
            return range(1)
        return range(len(self.coded[clock.port]))[:: -1 if clock.reverse else 1]

    def before(self, index, step):
        order = self.order(index)
        return None if step == order[0] else step - order.step

    def activations(self, index):
        return np.array([self.state(index, step) for step in sorted(self.order(index))])

    def sent(self, projection, step):
        sender = projection.sender
        match projection.timing:
            case Timing.SAME:
                return self.state(sender, step)
            case Timing.LAST | Timing.HELD:
                return self.state(sender, self.order(sender)[-1])
            case Timing.ALL:
                return self.activations(sender)
        if (step := self.before(projection.receiver, step)) is None:
            return None
        port = self.network.groups[sender].port
        return self.state(sender, step) if port == NONE else self.coded[port][step]

    def state(self, index, step):
        if (index, step) not in self.states:
            rule = self.learned if self.network.groups[index].has_weights else self.fixed
            self.states[index, step] = rule(index, step)
        return self.states[index, step]

    def learned(self, index, step):
        net = self.blocks[self.layout.biases[index].block][0].astype(float)
        for projection in self.layout.incoming[index]:
            if (x := self.sent(projection, step)) is not None:
                net = net + x @ self.blocks[projection.form.block]
        before = self.before(index, step)
        match self.network.groups[index].rule:
            case rules.Instant(activation):
                return FUNCTIONS[activation](net)
            case rules.Leaky(activation, rate):
                old = 0 if before is None else self.state(index, before)
                return old + self.numbers[rate] * (FUNCTIONS[activation](net) - old)
        input_gate, forget_gate, candidate, output_gate = net.reshape(4, -1)
        old = 0
        if before is not None:
            self.state(index, before)
            old = self.cells[index, before]
        self.cells[index, step] = expit(forget_gate) * old + expit(input_gate) * np.tanh(candidate)
        return expit(output_gate) * np.tanh(self.cells[index, step])

    def fixed(self, index, step):
        group = self.network.groups[index]
        received = [self.sent(projection, step) for projection in self.layout.incoming[index]]
        match group.rule, received:
            case rules.Clamped(), []:
                return self.coded[group.port][step]
            case rules.Dropout(), [x]:
                return x
            case rules.Attention(), [memory, query]:
                return softmax(memory @ query / np.sqrt(len(query))) @ memory
            case rules.Radial(width, gain), [code]:
                corpus, centres = self.network.corpus, self.codes(*self.layout.senders(index))
                between = ((centres[:, None] - centres) ** 2).sum(axis=2)
                typical = np.median(np.where(between > 0, between, np.inf).min(axis=1))
                gains = calculate(gain, {**self.values, "frequency": corpus.frequency[corpus.rows()]})
                return gains * np.exp(-((code - centres) ** 2).sum(axis=1) / (self.numbers[width] * typical))
            case rules.Sum(), [nodes]:
                return nodes.sum(keepdims=True)
            case rules.Maximum(), [nodes]:
                return nodes.max(keepdims=True)
            case rules.Blend(code), [nodes]:
                return nodes @ self.codes(code) / nodes.sum()
            case rules.Mix(), [first, second, gate]:
                share = gate.clip(0, 1)
                if self.network.codings[group.port].softmax:
                    return softmax(share * np.log(first) + (1 - share) * np.log(second))
                return expit(share * logit(first) + (1 - share) * logit(second))
        raise NotImplementedError(group.rule)

    def codes(self, index):
        """A layer's activations for each training word."""
        rows = self.network.corpus.rows()
        return np.array([Pass.of_row(self.network, self.blocks, row).state(index, 0) for row in rows])


def run(network, blocks, row):
    """Each output's activations and targets for one corpus word, with the targets fed back."""
    word = Pass.of_row(network, blocks, row)
    return [
        (group.rule, word.activations(index), word.coded[group.port])
        for index, group in enumerate(network.groups)
        if group.is_output
    ]


def read(network, blocks, symbols, limit):
    """What is said for a word at each input port, whether that ended, and the pass. What is said is fed back."""
    output = network.task.reading
    port = network.groups[output].port
    coding, fed_back, said = network.codings[port], [], ()
    coded = {index: patterns(network.codings[index], word) for index, word in symbols.items()}
    word = Pass(network, blocks, coded | {port: fed_back})
    for step in range(limit):
        fed_back.append(np.zeros(len(coding.units)))
        (chunk,), (ended,) = coding.decode(
            word.state(output, step)[None], word.numbers[network.task.threshold]
        )
        fed_back[step][list(coding.pattern(chunk, False))] = 1
        said += chunk
        if ended:
            break
    return said, ended, word


def loss(outputs, squared, radius=0.0):
    total = 0.0
    for rule, y, t in outputs:
        exclusive = rule.activation == Activation.SOFTMAX
        counts = ((y * t).sum(axis=1, keepdims=True) <= 1 - radius) if exclusive else abs(y - t) >= radius
        errors = (y - t) ** 2 if squared else -t * np.log(y) - (0 if exclusive else (1 - t) * np.log1p(-y))
        total += (errors * counts).sum()
    return total
