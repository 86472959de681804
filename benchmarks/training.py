"""Milliseconds for a float32 update of the sequence encoders, beside PyTorch; and naming a long list."""

import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from unittest import mock

import numpy as np
import torch
from threadpoolctl import threadpool_info
from torch.utils.flop_counter import FlopCounterMode

import netc
import netrun
from layer_peers import check, gated_reader, packed_by_hand, padded_rnn, trainer
from netc.ir.groups import LSTM_GATES
from netrun.kernels.unrolled.layout import Graph, Operation, Tile
from netrun.learning import updates
from netrun.learning.updates import Updater
from timing import CORES, best_time, report, run_command

UPDATES, RATE = 20, 5e-7


def blas_peak() -> float:
    """Float32 operations a second, on one large matrix product."""
    square = np.ones((3000, 3000), np.float32)
    return 2 * 3000**3 / best_time(lambda: square @ square)


def blas_kernels() -> str:
    """BLAS may choose narrower instructions than the CPU has, and a share of its speed can then pass 100%."""
    found = [library for library in threadpool_info() if library["user_api"] == "blas"]
    return ", ".join(
        f"{library['internal_api']} for {library.get('architecture', 'this CPU')}" for library in found
    )


def netrun_trainer(updater: Updater) -> Callable[[], None]:
    """A function that does some updates, on the same batches each time."""
    phase = updater.packing.network.phases[-1]

    def train() -> None:
        for number in range(UPDATES):
            updater.update(phase, number, 1, RATE)

    return train


def update_time(train: Callable[[], None]) -> float:
    return best_time(train, 5) / UPDATES


def multiply_adds(graph: Graph, tile: Tile) -> int:
    """In the dense products that a tile has just been through, without the padding to whole lanes.

    A tile makes one product for each distinct sender row, and none for a coded input, whose rows are added.
    """
    total = 0
    for layer in graph.layers:
        gates = LSTM_GATES if layer["operation"] == Operation.LSTM else 1
        for index in range(layer["first"], layer["last"]):
            sender = graph.layers[graph.projections[index]["sender"]]
            forward = int(tile.product_count[index]) * int(sender["size"] * layer["size"]) * gates
            total += forward
            if layer["takes_error"] and sender["takes_error"]:  # the transposed product
                total += forward
            if layer["learns"]:  # the weights' gradient
                total += forward
    return total


def netrun_operations(train: Callable[[], None]) -> float:
    """In the dense products of an update. The timed updates are run again, and each tile is read as it ends."""
    counts = []
    backward = updates.backward

    def counting(graph: Graph, words: object, tile: Tile, *rest: object) -> None:
        backward(graph, words, tile, *rest)
        counts.append(multiply_adds(graph, tile))

    with mock.patch.object(updates, "backward", counting):
        train()
    return 2 * sum(counts) / UPDATES


def torch_operations(train: Callable[[], None]) -> float:
    """In the dense products of an update, as PyTorch counts them: with coded inputs, and any padded steps."""
    with FlopCounterMode(display=False) as counter:
        train()
    return counter.get_total_flops() / UPDATES


def main() -> None:
    peak, sgd = blas_peak(), partial(torch.optim.SGD, lr=RATE)
    print(f"BLAS is {blas_kernels()}\n")
    for name in ("monosyllabic_paper", "bisyllabic_paper"):
        network = netc.load(name)
        with Updater(network, network.values(), 1, CORES) as updater:
            train = netrun_trainer(updater)
            ours = update_time(train)
            measured = [("netrun", ours, netrun_operations(train))]
            check(packed_by_hand, updater)
            check(padded_rnn, updater)
        for label, peer, beforehand in (
            ("PyTorch, packed by hand", packed_by_hand, False),
            ("the same, with batches made beforehand", packed_by_hand, True),
            ("PyTorch, padded nn.RNN", padded_rnn, False),
        ):
            train = trainer(peer, updater, 1000, UPDATES, sgd, beforehand)
            measured.append((label, update_time(train), torch_operations(train)))
        rows = [
            (label, f"{1000 * t:.1f}", f"{t / ours:.2f}x", f"{work / 1e9:.2f}", f"{work / t / peak:.0%}")
            for label, t, work in measured
        ]
        share = f"share of BLAS's {peak / 1e9:.0f} GFLOP/s"
        header = ["", "ms an update", "netrun is faster by", "GFLOP executed", share]
        report(f"{name}.net, 1,000 samples", header, rows)

    network = netc.load("reader")
    with Updater(network, network.values({"dropout": 0}), 1, CORES) as updater:
        check(gated_reader, updater)
    with Updater(network, network.values(), 1, CORES) as updater:
        ours = update_time(netrun_trainer(updater))
    theirs = update_time(trainer(gated_reader, updater, 128, UPDATES, partial(torch.optim.AdamW, fused=True)))
    rows = [
        (label, f"{1000 * t:.1f}", f"{t / ours:.2f}x")
        for label, t in (("netrun", ours), ("PyTorch, nn.LSTM, packed", theirs))
    ]
    report("reader.net, 128 samples", header[:3], rows)

    words = list(netc.load("bisyllabic").corpus.words)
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
