"""The sequence encoder in PyTorch, for timing beside netrun. Nothing else in the project uses PyTorch.

An update includes drawing its batch from a corpus that is coded beforehand, as netrun's does. Each peer says which
of its weights is which of our blocks, so that `check` can show that the two have the same gradient.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import nn
from torch.nn import functional
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from netrun.kernels.unrolled.layout import Objective
from netrun.learning.updates import Updater


class Batch(NamedTuple):
    inputs: Any  # [step, sample, unit], padded
    input_lengths: Any
    targets: Any
    target_lengths: Any


class Peer(NamedTuple):
    model: nn.Module
    prepare: Callable[[Batch, Any], Any]  # a batch, from the corpus and the words that were drawn
    loss: Callable[[Any], Any]  # of a prepared batch
    wiring: dict[str, Any]  # the model's parameters, by the names of the blocks that each holds side by side


def coded_corpus(updater: Updater) -> Batch:
    words, parts = updater.words, []
    for index, coding in enumerate(updater.packing.network.codings):
        lengths = words.length[index]
        dense = np.zeros((lengths.max(), len(lengths), len(coding.units) + 1), np.float32)
        for step in range(lengths.max()):
            (samples,) = np.nonzero(lengths > step)
            dense[step, samples[:, None], words.units[words.first[index, samples] + step]] = 1
        parts += [torch.from_numpy(dense[:, :, :-1].copy()), torch.from_numpy(lengths)]
    return Batch(*parts)


def padded(corpus: Batch, drawn: Any) -> Batch:
    inputs, targets = corpus.input_lengths[drawn], corpus.target_lengths[drawn]
    return Batch(
        corpus.inputs[: inputs.max(), drawn], inputs, corpus.targets[: targets.max(), drawn], targets
    )


def packed(patterns: Any, lengths: Any, drawn: Any) -> tuple[Any, list[int], Any]:
    """The rows of each step in turn with the longest words first, their counts, and that order."""
    lengths, order = lengths[drawn].sort(descending=True)
    present = torch.arange(lengths[0])[:, None] < lengths
    steps, samples = present.nonzero(as_tuple=True)
    rows = patterns.flatten(0, 1).index_select(0, steps * patterns.shape[1] + drawn[order][samples])
    return rows, present.sum(1).tolist(), order


def _linear(receiver: str, senders: str, layer: nn.Linear) -> dict[str, Any]:
    return {f"{senders}->{receiver}": layer.weight, f"bias->{receiver}": layer.bias}


def _recurrent(receiver: str, senders: str, layer: nn.Module, suffix: str = "_l0") -> dict[str, Any]:
    nn.init.zeros_(getattr(layer, f"bias_hh{suffix}"))  # PyTorch has two biases where we have one
    return {
        f"{senders}->{receiver}": getattr(layer, f"weight_ih{suffix}"),
        f"previous.{receiver}->{receiver}": getattr(layer, f"weight_hh{suffix}"),
        f"bias->{receiver}": getattr(layer, f"bias_ih{suffix}"),
    }


def padded_rnn(sizes: list[int]) -> Peer:
    letters, hidden, plan, _, phonemes = sizes
    model = nn.ModuleList(
        [nn.RNN(letters, hidden), nn.Linear(hidden, plan), nn.RNN(plan, hidden), nn.Linear(hidden, phonemes)]
    )

    def prepare(corpus: Batch, drawn: Any) -> Any:
        batch = padded(corpus, drawn)
        return batch, (torch.arange(len(batch.targets))[:, None] < batch.target_lengths)[:, :, None].float()

    def loss(prepared: Any) -> Any:
        batch, mask = prepared
        states = model[0](batch.inputs)[0][batch.input_lengths - 1, torch.arange(len(batch.input_lengths))]
        decoded = model[2](model[1](states).tanh().expand(len(batch.targets), -1, -1))[0]
        return functional.binary_cross_entropy_with_logits(
            model[3](decoded), batch.targets, mask, reduction="sum"
        )

    wiring = _recurrent("encoder", "letters", model[0]) | _linear("plan", "last.encoder", model[1])
    wiring |= _recurrent("decoder", "plan", model[2]) | _linear("phonemes", "decoder", model[3])
    return Peer(model, prepare, loss, wiring)


def packed_by_hand(sizes: list[int]) -> Peer:
    """No padding, no context product at the first step, and the plan projected once."""
    letters, hidden, plan, _, phonemes = sizes
    model = nn.ModuleList(
        [
            *(nn.Linear(letters, hidden), nn.Linear(hidden, hidden, bias=False), nn.Linear(hidden, plan)),
            *(nn.Linear(plan, hidden), nn.Linear(hidden, hidden, bias=False), nn.Linear(hidden, phonemes)),
        ]
    )
    read, encode, to_plan, from_plan, decode, say = model

    def prepare(corpus: Batch, drawn: Any) -> Any:
        inputs, counts, order = packed(corpus.inputs, corpus.input_lengths, drawn)
        drawn = drawn[order]
        targets, target_counts, order = packed(corpus.targets, corpus.target_lengths, drawn)
        finals = torch.tensor([0, *counts]).cumsum(0)[corpus.input_lengths[drawn] - 1] + torch.arange(
            len(drawn)
        )
        return inputs, counts, finals[order], targets, target_counts

    def recur(drives: Any, context: nn.Linear) -> Any:
        states = [drives[0].tanh()]
        for drive in drives[1:]:
            states.append(torch.addmm(drive, states[-1][: len(drive)], context.weight.T).tanh_())
        return torch.cat(states)

    def loss(prepared: Any) -> Any:
        inputs, input_counts, finals, targets, target_counts = prepared
        drive = from_plan(
            to_plan(recur(read(inputs).split(input_counts), encode).index_select(0, finals)).tanh_()
        )
        decoded = recur([drive[:count] for count in target_counts], decode)
        return functional.binary_cross_entropy_with_logits(say(decoded), targets, reduction="sum")

    wiring = _linear("encoder", "letters", read) | _linear("plan", "last.encoder", to_plan)
    wiring |= _linear("decoder", "plan", from_plan) | _linear("phonemes", "decoder", say)
    wiring |= {"previous.encoder->encoder": encode.weight, "previous.decoder->decoder": decode.weight}
    return Peer(model, prepare, loss, wiring)


def check(make: Callable[[list[int]], Peer], updater: Updater) -> None:
    """With the peer's weights and no dropout, netrun must find the peer's gradient for some hundred words."""
    peer, shapes = make(updater.packing.sizes), updater.packing.shapes
    corpus = coded_corpus(updater)
    drawn = np.arange(0, len(corpus.input_lengths), len(corpus.input_lengths) // 100)
    peer.model.eval()
    peer.loss(peer.prepare(corpus, torch.from_numpy(drawn))).backward()
    weights, gradients = {}, {}
    for label, parameter in peer.wiring.items():
        senders, receiver = label.split("->")
        names = [f"{sender}->{receiver}" for sender in senders.split()]
        cuts = np.cumsum([shapes[name][0] for name in names])[:-1]
        for blocks, values in ((weights, parameter.detach()), (gradients, parameter.grad)):
            blocks.update(zip(names, np.split(values.reshape(len(values), -1).numpy().T, cuts), strict=True))
    updater.load(weights)
    updater.learner.gradients[:] = 0
    scales = np.ones(len(corpus.input_lengths), np.float32)
    updater.add_gradient(drawn, np.ones_like(drawn), scales, Objective(True, False, 0.0, 0))
    for name, ours in updater.packing.unpack(updater.learner.gradients.sum(axis=0)).items():
        np.testing.assert_allclose(ours, gradients[name], atol=1e-3 * abs(ours).max(), err_msg=name)


def trainer(
    peer: Callable[[list[int]], Peer],
    updater: Updater,
    samples: int,
    updates: int,
    optimiser: Callable[..., Any],
    beforehand: bool = False,
) -> Callable[[], None]:
    """A function that does some updates, on the same batches each time."""
    (model, prepare, loss, _), corpus = peer(updater.packing.sizes), coded_corpus(updater)
    stepper = optimiser(model.parameters())
    generator = torch.Generator()

    def batch(update: int) -> Any:
        generator.manual_seed(update)
        return prepare(corpus, torch.randint(len(corpus.input_lengths), (samples,), generator=generator))

    ready = [batch(update) for update in range(updates)] if beforehand else []

    def train() -> None:
        for update in range(updates):
            stepper.zero_grad()
            loss(ready[update] if beforehand else batch(update)).backward()
            stepper.step()

    return train


def _mirrored(counts: Any) -> Any:
    """The order of packed rows in which each word is read backwards."""
    present = torch.arange(counts[0]) < counts[:, None]
    steps, samples = present.nonzero(as_tuple=True)
    return (counts.cumsum(0) - counts)[present.sum(0)[samples] - 1 - steps] + samples


def gated_reader(sizes: list[int]) -> Peer:
    """reader.net with PyTorch's own LSTM: fused over whole sequences, except where attention feeds back."""
    letters, phonemes, hidden, wide = sizes[0], sizes[-1], 128, 192
    both, whole = nn.LSTM(letters, hidden, bidirectional=True), nn.LSTM(2 * hidden + letters, hidden)
    see = nn.Linear(3 * hidden + letters, hidden)
    decoder, ask = nn.LSTMCell(phonemes + hidden + hidden, wide), nn.Linear(wide, hidden)
    choose, say = nn.Linear(wide + hidden, wide), nn.Linear(wide, phonemes)
    drop = nn.Dropout(0.35)
    model = nn.ModuleList([both, whole, see, decoder, ask, choose, say, drop])

    def prepare(corpus: Batch, drawn: Any) -> Any:
        batch = padded(corpus, drawn[corpus.target_lengths[drawn].argsort(descending=True)])
        return batch, (torch.arange(len(batch.targets))[:, None] < batch.target_lengths).sum(1).tolist()

    def loss(prepared: Any) -> Any:
        batch, counts = prepared
        inputs = pack_padded_sequence(batch.inputs, batch.input_lengths, enforce_sorted=False)
        first = torch.cat([drop(both(inputs)[0].data), inputs.data], 1)
        mirror = _mirrored(inputs.batch_sizes)
        second, (last, _) = whole(inputs._replace(data=first.index_select(0, mirror)))
        seen = see(torch.cat([first, drop(second.data.index_select(0, mirror))], 1)).tanh()
        seen = pad_packed_sequence(inputs._replace(data=seen), batch_first=True)[0]
        absent = (torch.arange(seen.shape[1]) >= batch.input_lengths[:, None])[:, None]
        focus, said, state, rows = torch.zeros(counts[0], hidden), torch.zeros(counts[0], phonemes), None, []
        for step, n in enumerate(counts):
            state = decoder(
                torch.cat([said[:n], focus[:n], last[0, :n]], 1), state and (state[0][:n], state[1][:n])
            )
            shown, said = drop(state[0]), batch.targets[step, :n]
            focus = functional.scaled_dot_product_attention(
                ask(shown)[:, None], seen[:n], seen[:n], ~absent[:n]
            )[:, 0]
            rows.append((torch.cat([shown, focus], 1), said))
        states, targets = map(torch.cat, zip(*rows, strict=True))
        return functional.cross_entropy(say(drop(choose(states).tanh())), targets, reduction="sum")

    wiring = _recurrent("rightward", "letters", both) | _recurrent("leftward", "letters", both, "_l0_reverse")
    wiring |= _recurrent("whole", "rightward leftward letters", whole)
    wiring |= _linear("seen", "rightward leftward letters whole", see)
    wiring |= _recurrent("decoder", "previous.phonemes previous.focus last.whole", decoder, "")
    wiring |= _linear("query", "decoder", ask) | _linear("choice", "decoder focus", choose)
    return Peer(model, prepare, loss, wiring | _linear("phonemes", "choice", say))
