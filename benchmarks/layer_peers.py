"""The sequence encoder in PyTorch, for timing beside netrun. Nothing else in the project uses PyTorch.

The peers get their batches ready-made: drawn, coded, sorted and packed before the clock starts.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import nn
from torch.nn import functional
from torch.nn.utils.rnn import pack_padded_sequence

from netrun.learning.updates import Updater


class Batch(NamedTuple):
    inputs: Any  # [step, sample, unit], padded
    input_lengths: Any
    targets: Any
    target_lengths: Any


def draw_batch(updater: Updater, size: int, seed: int) -> Batch:
    words, codings = updater.words, updater.machine.spec.codings
    drawn = np.random.default_rng(seed).integers(len(updater.rows), size=size)
    drawn = drawn[np.argsort(-words.length[0, drawn], kind="stable")]
    parts = []
    for index, coding in enumerate(codings):
        lengths = words.length[index, drawn]
        dense = np.zeros((lengths.max(), size, len(coding.units) + 1), np.float32)
        for step in range(lengths.max()):
            (samples,) = np.nonzero(lengths > step)
            dense[step, samples[:, None], words.units[words.first[index, drawn[samples]] + step]] = 1
        parts += [torch.from_numpy(dense[:, :, :-1].copy()), torch.from_numpy(lengths)]
    return Batch(*parts)


def padded_rnn(sizes: list[int]) -> tuple[nn.Module, Callable[[Batch], Any], Callable[[Any], Any]]:
    """The model, how to prepare a batch for it, and its loss."""
    letters, hidden, plan, _, phonemes = sizes
    model = nn.ModuleList([nn.RNN(letters, hidden), nn.Linear(hidden, plan), nn.RNN(plan, hidden), nn.Linear(hidden, phonemes)])

    def prepare(batch: Batch) -> Any:
        return batch, (torch.arange(len(batch.targets))[:, None] < batch.target_lengths)[:, :, None].float()

    def loss(prepared: Any) -> Any:
        batch, mask = prepared
        states = model[0](batch.inputs)[0][batch.input_lengths - 1, torch.arange(len(batch.input_lengths))]
        decoded = model[2](model[1](states).tanh().expand(len(batch.targets), -1, -1))[0]
        return functional.binary_cross_entropy_with_logits(model[3](decoded), batch.targets, mask, reduction="sum")

    return model, prepare, loss


def packed_by_hand(sizes: list[int]) -> tuple[nn.Module, Callable[[Batch], Any], Callable[[Any], Any]]:
    """No padding, no context product at the first step, and the plan projected once."""
    letters, hidden, plan, _, phonemes = sizes
    model = nn.ModuleList(
        [
            *(nn.Linear(letters, hidden), nn.Linear(hidden, hidden, bias=False), nn.Linear(hidden, plan)),
            *(nn.Linear(plan, hidden), nn.Linear(hidden, hidden, bias=False), nn.Linear(hidden, phonemes)),
        ]
    )
    read, encode, to_plan, from_plan, decode, say = model

    def prepare(batch: Batch) -> Any:
        inputs = pack_padded_sequence(batch.inputs, batch.input_lengths)
        targets = pack_padded_sequence(batch.targets, batch.target_lengths, enforce_sorted=False)
        starts = inputs.batch_sizes.cumsum(0) - inputs.batch_sizes
        finals = (starts[batch.input_lengths - 1] + torch.arange(len(batch.input_lengths)))[targets.sorted_indices]
        return inputs.data, inputs.batch_sizes.tolist(), finals, targets.data, targets.batch_sizes.tolist()

    def recur(drives: Any, context: nn.Linear) -> Any:
        states = [drives[0].tanh()]
        for drive in drives[1:]:
            states.append(torch.addmm(drive, states[-1][: len(drive)], context.weight.T).tanh_())
        return torch.cat(states)

    def loss(prepared: Any) -> Any:
        inputs, input_counts, finals, targets, target_counts = prepared
        drive = from_plan(to_plan(recur(read(inputs).split(input_counts), encode).index_select(0, finals)).tanh_())
        decoded = recur([drive[:count] for count in target_counts], decode)
        return functional.binary_cross_entropy_with_logits(say(decoded), targets, reduction="sum")

    return model, prepare, loss


def trainer(peer: Any, batches: list[Batch], optimiser: Callable[..., Any]) -> Callable[[], None]:
    """A function that does one update on each batch."""
    model, prepare, loss = peer
    ready, stepper = [prepare(batch) for batch in batches], optimiser(model.parameters())

    def train() -> None:
        for prepared in ready:
            stepper.zero_grad()
            loss(prepared).backward()
            stepper.step()

    return train
