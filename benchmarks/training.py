"""Milliseconds for a float32 update of the sequence encoders, beside PyTorch; and naming a long list."""

import itertools
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import torch

import netc
import netrun
from layer_peers import gated_reader, packed_by_hand, padded_rnn, trainer
from netrun.learning.updates import Updater
from timing import CORES, best_time, report, run_command

UPDATES, RATE = 20, 5e-7


def blas_peak() -> float:
    """Float32 operations a second, on one large matrix product."""
    square = np.ones((3000, 3000), np.float32)
    return 2 * 3000**3 / best_time(lambda: square @ square)


def netrun_update(updater: Updater) -> float:
    phase, numbers = updater.machine.spec.phases[-1], itertools.count()
    return (
        best_time(lambda: [updater.update(phase, next(numbers), 1, RATE) for _ in range(UPDATES)], 5)
        / UPDATES
    )


def operations(updater: Updater, samples: int) -> float:
    """In the dense products of an update, if every sample were computed in full and without padding."""
    machine, steps, total = updater.machine, updater.words.length.mean(axis=1), 0.0
    for layer, size in zip(machine.spec.layers, machine.sizes, strict=True):
        for source in layer.sources:
            if machine.spec.layers[source.layer].coding < 0:
                rows = {"SAME": steps[layer.clock], "PREVIOUS": steps[layer.clock] - 1}.get(
                    source.via.name, 1
                )
                total += 6 * samples * rows * size * machine.sizes[source.layer]
    return total


def main() -> None:
    peak, sgd = blas_peak(), partial(torch.optim.SGD, lr=RATE)
    for name in ("monosyllabic_paper", "bisyllabic_paper"):
        network = netc.load(name)
        with Updater(network, network.values(), 1, CORES) as updater:
            ours = netrun_update(updater)
        times = {"netrun": ours}
        for label, peer, beforehand in (
            ("PyTorch, packed by hand", packed_by_hand, False),
            ("the same, with batches made beforehand", packed_by_hand, True),
            ("PyTorch, padded nn.RNN", padded_rnn, False),
        ):
            times[label] = best_time(trainer(peer, updater, 1000, UPDATES, sgd, beforehand), 5) / UPDATES
        work = operations(updater, 1000)
        rows = [
            (label, f"{1000 * t:.1f}", f"{t / ours:.2f}x", f"{work / t / peak:.0%}")
            for label, t in times.items()
        ]
        header = ["", "ms an update", "netrun is faster by", f"share of BLAS's {peak / 1e9:.0f} GFLOP/s"]
        report(f"{name}.net, 1,000 samples", header, rows)

    network = netc.load("reader")
    with Updater(network, network.values(), 1, CORES) as updater:
        ours = netrun_update(updater)
    theirs = (
        best_time(trainer(gated_reader, updater, 128, UPDATES, partial(torch.optim.AdamW, fused=True)), 5)
        / UPDATES
    )
    rows = [
        (label, f"{1000 * t:.1f}", f"{t / ours:.2f}x")
        for label, t in (("netrun", ours), ("PyTorch, nn.LSTM, packed", theirs))
    ]
    report("reader.net, 128 samples", header[:3], rows)

    words = list(netc.load("bisyllabic").layers.corpus.words)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "words.txt").write_text("\n".join(words), encoding="utf-8")
        command = (
            "netrun",
            "name",
            "bisyllabic.net",
            "--words",
            Path(folder, "words.txt"),
            "--format",
            "csv",
        )
        rows = [
            ("netrun.name", best_time(lambda: netrun.name("bisyllabic", words)), None),
            ("netrun name", *min(run_command(*command) for _ in range(3))),
        ]
    report(f"Naming {len(words):,} words with bisyllabic.net", ["", "seconds", "peak MB"], rows)


if __name__ == "__main__":
    main()
