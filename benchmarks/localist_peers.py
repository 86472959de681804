"""A localist network's dynamics in JAX, NumPy and scipy.sparse, for timing beside netrun.

The peers have the same nodes, links, steps and noisy nodes. They do no selection, routing or counting,
and they ignore gates, all of which favours them.
"""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from threadpoolctl import threadpool_limits

import netc
from netc.ir.projections import Timing
from netrun.engine.conditions import Conditions
from netrun.kernels.ticks.layout import Update
from netrun.tasks.items import Request
from netrun.tasks.job import Job
from timing import CORES, best_time


class Dynamics(NamedTuple):
    """Per-node columns, with the noisy nodes first."""

    weights: Any  # [receiver, sender]
    pooled: Any  # [pool, sender]: what each sender gives a whole pool; None if it is folded into the weights
    pool_of: Any
    decay: Any
    threshold: Any
    noise: Any  # of the noisy nodes only
    growth: float  # of the noise with activation; only Dell's linear model has it
    start: Any
    steps: int


def dynamics(network: Any, request: Request, dense: bool) -> Dynamics:
    job = Job(netc.load(network), [request])
    simulator = job.simulator(Conditions(seed=1))
    values = simulator.values
    playback = simulator.playback(job.trials(simulator)[0], 1)
    pools = playback.net.pools
    links = playback.network.links
    pool_of = playback.network.group_of
    nodes = len(pool_of)
    weight = (
        links.factor
        * np.array(list(values.values()))[links.parameter]
        * (links.timing != Timing.ON_SELECTION)
    )
    matrix = sparse.csr_array((weight, (links.receiver, links.sender)), (nodes + len(pools), nodes))
    inhibition, noise = pools["inhibition"][pool_of], pools["noisiness"][pool_of]
    members = sparse.csr_array((np.ones(nodes), (pool_of, np.arange(nodes))), (len(pools), nodes))
    weights, pooled = (
        matrix[:nodes] + sparse.diags_array(inhibition),
        sparse.csr_array(matrix[nodes:] - members * inhibition),
    )
    start = np.zeros(nodes)
    start[playback.items.events["node"]] = playback.items.events["level"]
    order = np.argsort(noise == 0, kind="stable")
    if dense:
        weights = (weights + members.T @ pooled).toarray()

    def column(values: Any) -> Any:
        return values[order, None].astype(np.float32)

    return Dynamics(
        weights[order][:, order].astype(np.float32),
        None if dense else pooled[:, order].astype(np.float32),
        pool_of[order],
        column(pools["decay"][pool_of]),
        column(pools["threshold"][pool_of]),
        column(noise)[: np.count_nonzero(noise)],
        float(pools["noise_growth"][pools["rule"] == Update.LINEAR].max(initial=0)),
        column(start),
        playback.count.steps,
    )


def step(xp: Any, d: Dynamics, a: Any, z: Any) -> Any:
    out = xp.where(a > d.threshold, a, 0)
    net = d.weights @ out
    if d.pooled is not None:
        net = net + (d.pooled @ out)[d.pool_of]
    if d.growth:
        a = a * (1 - d.decay) + net
        noisy = a[: len(z)] + z * xp.sqrt(d.noise**2 + (d.growth * xp.maximum(a[: len(z)], 0)) ** 2)
    else:
        a = xp.clip(a * (1 - d.decay) + net * xp.where(net > 0, 1 - a, a), 0, 1)
        noisy = a[: len(z)] + z * d.noise * xp.where(z > 0, 1 - a[: len(z)], a[: len(z)])
    return xp.concatenate([noisy, a[len(z) :]])


def numpy_batch(d: Dynamics, runs: int) -> Callable[[int], object]:
    def simulate(seed: int) -> object:
        random, a = np.random.Generator(np.random.SFC64(seed)), np.repeat(d.start, runs, axis=1)
        for _ in range(d.steps):
            a = step(np, d, a, random.standard_normal((len(d.noise), runs), np.float32))
        return a

    return simulate


def jax_batch(d: Dynamics, runs: int, generator: str = "threefry2x32") -> Callable[[int], object]:
    import jax
    import jax.numpy as jnp
    from jax.experimental.sparse import BCSR

    if d.pooled is not None:
        d = d._replace(weights=BCSR.from_scipy_sparse(d.weights), pooled=BCSR.from_scipy_sparse(d.pooled))

    @jax.jit
    def simulate(key: Any) -> Any:
        def advance(a: Any, key: Any) -> tuple[Any, None]:
            return step(jnp, d, a, jax.random.normal(key, (len(d.noise), runs))), None

        return jax.lax.scan(advance, jnp.repeat(d.start, runs, axis=1), jax.random.split(key, d.steps))[0]

    return lambda seed: simulate(jax.random.key(seed, impl=generator)).block_until_ready()


def runs_a_second(batch: Callable[[int], object], runs: int, total: int, repeats: int = 2) -> float:
    """With one caller, or one for each core, whichever is quicker."""
    calls = max(CORES, total // runs)

    def work(threads: int) -> None:
        with ThreadPoolExecutor(threads) as pool, threadpool_limits(1 if threads > 1 else None):
            list(pool.map(batch, range(calls)))

    return max(calls * runs / best_time(partial(work, threads), repeats) for threads in {1, CORES})
