"""One step of a dense projection between localist pools: as listed links, and as a matrix product.

Activations lie as [node, lane], with a run in each lane. The product has the weights on its left, and the
senders' outputs on its right. It is timed over every sender, and over just those that are active in some lane.
"""

import numpy as np

from netrun.kernels.arrays import aligned, record
from netrun.kernels.jit import kernel
from netrun.kernels.lanes import WIDTH, fma, lane_bits, load, store, where
from netrun.kernels.unrolled.matrix import Left, Result, Right, multiply
from timing import best_time, report

LINK = record([("other", "u4"), ("gate", "i4"), ("weight", "f4")])
THRESHOLD = np.float32(0.1)


@kernel
def push(steps, activation, net_input, links, first_link, asleep):
    """The loop of `send`, with its tests for a gate and for a sleeping receiver."""
    for _ in range(steps):
        for node in range(len(activation)):
            a = load(activation, node * WIDTH)
            if not lane_bits(a > THRESHOLD):
                continue
            out = where(a > THRESHOLD, a, 0.0)
            for number in range(first_link[node], first_link[node + 1]):
                link = links[np.uint64(number)]
                sent = out if link.gate < 0 else out * load(activation, np.uint32(link.gate) * WIDTH)
                if asleep[link.other] and lane_bits(sent > 0.0):
                    asleep[link.other] = 0
                row = link.other * WIDTH
                store(net_input, row, fma(sent, link.weight, load(net_input, row)))


@kernel
def product(steps, activation, net_input, weights, rows, places, outputs, columns, skips):
    """The senders' outputs are gathered first; with `skips`, only the active ones'."""
    for _ in range(steps):
        count = 0
        for node in range(len(activation)):
            a = load(activation, node * WIDTH)
            if not skips or lane_bits(a > THRESHOLD):
                store(outputs, count * WIDTH, where(a > THRESHOLD, a, 0.0))
                columns[count] = node
                count += 1
        multiply(
            Result(net_input, places, 0, True),
            Left(weights, rows, columns[:count]),
            Right(outputs, 0, WIDTH, 0, 1),
        )


def compare(size, share):
    chance = np.random.default_rng(1)
    weights = chance.normal(0, size**-0.5, (size, size)).astype(np.float32)  # [receiver, sender]
    activation, net_input, outputs = (aligned((size, WIDTH)) for _ in range(3))
    active = chance.permutation(size)[: round(share * size)]
    activation[active] = chance.random((len(active), WIDTH))
    nodes = np.arange(size)

    links = np.zeros(size * size, LINK)
    links["other"], links["gate"], links["weight"] = np.tile(nodes, size), -1, weights.T.ravel()
    listed = (links, np.arange(size + 1, dtype=np.uint32) * size, np.zeros(size, np.uint8))
    dense = (weights.ravel(), nodes * size, nodes * WIDTH, outputs, np.zeros_like(nodes))
    ways = (
        lambda steps: push(steps, activation, net_input, *listed),
        lambda steps: product(steps, activation, net_input, *dense, False),
        lambda steps: product(steps, activation, net_input, *dense, True),
    )

    expected = weights.astype(float) @ np.where(activation > THRESHOLD, activation, 0)
    steps, sums, times = 20_000_000 // size**2, [], []
    for way in ways:
        net_input[:] = 0
        way(1)
        np.testing.assert_allclose(net_input, expected, atol=1e-5)
        sums.append(net_input.copy())
        times.append(best_time(lambda way=way: way(steps), repeats=5) / steps)
    return [
        f"{size}x{size}",
        f"{share:.0%}",
        *(f"{1e6 * seconds:.1f}" for seconds in times),
        f"{times[0] / times[2]:.1f}",
        "yes" if all(np.array_equal(sums[0], other) for other in sums[1:]) else "no",
    ]


if __name__ == "__main__":
    report(
        f"Microseconds a step for {WIDTH} runs, on one thread",
        ["projection", "active", "links", "product", "product of active", "links / that", "same bits"],
        [compare(size, share) for size in (100, 400, 1000) for share in (1, 0.1)],
    )
