"""Milliseconds for an update of plaut.net, beside batched PyTorch that is first shown to give the same gradient.

The peer is handed our batches, in which a word that was drawn twice is computed once. It multiplies the input once
for all ticks, joins the two projections from the phonemes, and uses the fused optimiser.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from torch.nn import functional

import netc
from netc.ir.arrays import Floats
from netrun.kernels.unrolled.layout import Objective
from netrun.learning.sampling import Drawn, Sampler
from netrun.learning.updates import Updater, initial_blocks
from timing import CORES, best_time, report

BATCHES = (256, 4096)
UPDATES, RATE = 30, 1e-4


class Peer:
    def __init__(
        self, network: netc.Network, values: Mapping[str, float], blocks: Mapping[str, Floats]
    ) -> None:
        examples = network.corpus.examples
        assert examples
        events = np.array(network.corpus.rows(), np.int32)
        margin = values["coarse.margin"]
        self._inputs = torch.from_numpy(examples.inputs["graphemes"].at(events))
        self._targets = torch.from_numpy(examples.targets["phonemes"].at(events)) * (1 - 2 * margin) + margin
        self._ticks = int(values["coarse.ticks"])
        self.weights = {name: torch.tensor(block, requires_grad=True) for name, block in blocks.items()}
        self._optimiser = torch.optim.AdamW(self.weights.values(), RATE, fused=True)

    def loss(self, drawn: Drawn) -> Any:
        w, rate = self.weights, 1 / self._ticks
        words = torch.from_numpy(drawn.courses)
        hidden_units, phoneme_units = w["hidden->phonemes"].shape
        from_phonemes = torch.cat([w["phonemes->hidden"], w["phonemes->phonemes"]], 1)
        held = torch.addmm(w["bias->hidden"], self._inputs[words], w["graphemes->hidden"])
        x = torch.zeros(len(words), hidden_units)
        y = torch.zeros(len(words), phoneme_units)
        scored = []
        for tick in range(2 * self._ticks):
            back, around = (y.sigmoid() @ from_phonemes).split([hidden_units, phoneme_units], 1)
            y = y.lerp(torch.addmm(w["bias->phonemes"] + around, x.sigmoid(), w["hidden->phonemes"]), rate)
            x = x.lerp(held + back, rate)
            if tick >= self._ticks:
                scored.append(y)
        targets = self._targets[words].expand(len(scored), -1, -1)
        counts = torch.from_numpy(drawn.counts).float()[:, None] * rate
        return functional.binary_cross_entropy_with_logits(
            torch.stack(scored), targets, counts, reduction="sum"
        )

    def update(self, drawn: Drawn) -> None:
        self._optimiser.zero_grad()
        self.loss(drawn).backward()
        self._optimiser.step()


def compared(network: netc.Network, batch: int) -> list[object]:
    values, phase = network.values({"coarse.batch": batch}), network.phases[0]
    blocks = initial_blocks(network, values, 1)
    peer = Peer(network, values, blocks)
    with Updater(network, values, 1, CORES) as updater:
        sampler = Sampler(network, values, phase, updater.rows)
        batches = [sampler.draw(key, batch) for key in range(UPDATES)]
        objective = Objective(True, False, 0.0, 0, values["coarse.margin"])
        updater.add_gradient(*batches[0], sampler.scales, objective)
        peer.loss(batches[0]).backward()
        for name, ours in updater.packing.unpack(updater.learner.gradients.sum(axis=0)).items():
            np.testing.assert_allclose(ours, peer.weights[name].grad, atol=1e-4 * abs(ours).max())
        ours = best_time(lambda: [updater.update(phase, number, 1, RATE) for number in range(UPDATES)], 8)
    times = []
    for threads in {1, CORES}:
        torch.set_num_threads(threads)
        times.append(best_time(lambda: list(map(peer.update, batches)), 8))
    return [
        batch,
        f"{1000 * ours / UPDATES:.2f}",
        f"{1000 * min(times) / UPDATES:.2f}",
        f"{min(times) / ours:.1f}x",
    ]


def main() -> None:
    network = netc.load("plaut")
    rows = [compared(network, batch) for batch in BATCHES]
    report("plaut.net, 10 ticks", ["samples", "netrun, ms", "PyTorch, ms", "netrun is faster by"], rows)


if __name__ == "__main__":
    main()
