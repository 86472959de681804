"""A small localist network's dynamics in JAX, NumPy and plain numba, for timing beside netrun.

The peers have the same nodes, links, steps and noisy nodes. They do no selection, routing or counting, which favours
them. To check one, it is stepped without noise, with the effects of netrun's selections put in between the steps.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numba
import numpy as np
from scipy import sparse

import netc
from netc.ir.arrays import NONE
from netc.ir.projections import Timing
from netrun.engine.conditions import Conditions
from netrun.engine.ticking import Playback
from netrun.kernels.ticks.layout import Update
from netrun.tasks.items import Request
from netrun.tasks.job import Job

Batch = Callable[[int], Any]  # from a seed to the last activations, as [node, run]


class Gated(NamedTuple):
    """Links whose signal is multiplied by a third node's."""

    senders: Any
    gates: Any
    weights: Any  # [receiver, link]


class Dynamics(NamedTuple):
    """Per-node columns, with the noisy nodes first."""

    weights: Any  # [receiver, sender]
    if_active: Any  # the same for the links that reach only active nodes; None if there are none
    gated: Gated
    decay: Any
    threshold: Any
    noise: Any  # of the noisy nodes only
    growth: float  # of the noise with activation
    is_linear: bool
    start: Any
    steps: int
    before: Any  # [step, node]: netrun's activations without noise, before each step's selections
    after: Any  # and after them

    def without_noise(self) -> "Dynamics":
        return self._replace(noise=self.noise[:0])


def dynamics(network: Any, request: Request) -> Dynamics:
    job = Job(netc.load(network), [request])
    simulator = job.simulator(Conditions(seed=1))
    trial = job.trials(simulator)[0]
    quiet = simulator.intact().playback(trial, 1)
    pools = simulator.playback(trial, 1).net.pools
    links, pool_of = quiet.network.links, quiet.network.group_of
    nodes = len(pool_of)
    weight = links.factor * np.array(list(simulator.values.values()))[links.parameter]
    members = np.eye(len(pools))[pool_of]  # [node, pool]
    inhibition, noise = pools["inhibition"][pool_of], pools["noisiness"][pool_of]
    order = np.argsort(noise == 0, kind="stable")
    place_of, is_gated = np.argsort(order), links.gate != NONE
    gated = links.chosen(is_gated)
    reach = np.eye(nodes)[:, place_of[gated.receiver]] * weight[is_gated]

    def matrix(timing: Timing) -> Any:
        own = weight * (links.timing == timing) * ~is_gated
        rows = sparse.csr_array((own, (links.receiver, links.sender)), (nodes + len(pools), nodes)).toarray()
        return (rows[:nodes] + members @ rows[nodes:])[order][:, order].astype(np.float32)

    def column(values: Any) -> Any:
        return values[order, None].astype(np.float32)

    lateral = (members @ members.T - np.eye(nodes)) * inhibition
    if_active = matrix(Timing.IF_ACTIVE)
    before = quiet.activations(range(nodes))
    return Dynamics(
        matrix(Timing.PREVIOUS) - lateral[order][:, order].astype(np.float32),
        if_active if if_active.any() else None,
        Gated(place_of[gated.sender], place_of[gated.gate], reach.astype(np.float32)),
        column(pools["decay"][pool_of]),
        column(pools["threshold"][pool_of]),
        column(noise)[: np.count_nonzero(noise)],
        float(pools["noise_growth"].max()),
        not (pools["rule"] == Update.INTERACTIVE).any(),
        column(before[0]),
        quiet.count.steps,
        before[:, order],
        _after_selections(quiet, before)[:, order],
    )


def _after_selections(run: Playback, before: Any) -> Any:
    """A winner is boosted or silenced: at once or, if its control node passes through a chain, when that ends."""
    after = before.copy()
    is_clamped = run.net.pools["rule"][run.network.group_of] == Update.NONE
    after[:-1, is_clamped] = before[1:, is_clamped]
    for step, index, winner in run.choices():
        state, boost = run.network.ticks.states[index], run.net.states["boost"][index]
        if state.areas and boost > -np.inf:
            after[step, winner] += boost
        elif state.areas and state.lower == NONE:
            after[step, winner] = 0
        elif state.areas:
            still_on = int(before[step + 1 :, state.node].cumprod().sum())
            after[step + still_on, winner] = 0
    return after


def check(d: Dynamics, batch: Callable[[Dynamics, int], Batch]) -> None:
    """Every step of the peer, from netrun's activations, must come to netrun's next ones."""
    is_updated = (d.before[1:] != d.after[:-1]).any(axis=0) | (d.decay[:, 0] > 0)
    one_step = d.without_noise()._replace(start=d.after[:-1].T.copy(), steps=1)
    theirs = np.asarray(batch(one_step, d.steps)(0)).T
    np.testing.assert_allclose(theirs[:, is_updated], d.before[1:, is_updated], rtol=1e-4, atol=1e-6)


def step(xp: Any, d: Dynamics, a: Any, z: Any) -> Any:
    out = xp.where(a > d.threshold, a, 0)
    net = d.weights @ out
    if d.if_active is not None:
        net = net + xp.where(out > 0, d.if_active @ out, 0)
    if len(d.gated.gates):
        net = net + d.gated.weights @ (out[d.gated.senders] * out[d.gated.gates])
    if d.is_linear:
        a = a * (1 - d.decay) + net
        noisy = a[: len(z)] + z * xp.sqrt(d.noise**2 + (d.growth * xp.maximum(a[: len(z)], 0)) ** 2)
    else:
        a = xp.clip(a * (1 - d.decay) + net * xp.where(net > 0, 1 - a, a), 0, 1)
        noisy = a[: len(z)] + z * d.noise * xp.where(z > 0, 1 - a[: len(z)], a[: len(z)])
    return xp.concatenate([noisy, a[len(z) :]]) if len(z) else a


def _starts(d: Dynamics, runs: int) -> Any:
    return np.ascontiguousarray(np.broadcast_to(d.start, (len(d.start), runs)))


def numpy_batch(d: Dynamics, runs: int) -> Batch:
    starts = _starts(d, runs)

    def simulate(seed: int) -> Any:
        random, a = np.random.Generator(np.random.SFC64(seed)), starts
        for _ in range(d.steps):
            a = step(np, d, a, random.standard_normal((len(d.noise), runs), np.float32))
        return a

    return simulate


def jax_batch(d: Dynamics, runs: int, generator: str) -> Batch:
    import jax
    import jax.numpy as jnp

    @jax.jit
    def simulate(key: Any, starts: Any) -> Any:
        def advance(a: Any, key: Any) -> tuple[Any, None]:
            return step(jnp, d, a, jax.random.normal(key, (len(d.noise), runs))), None

        return jax.lax.scan(advance, starts, jax.random.split(key, d.steps))[0]

    # An argument, or without noise all would be worked out in compiling.
    starts = jnp.asarray(_starts(d, runs))
    return lambda seed: simulate(jax.random.key(seed, impl=generator), starts).block_until_ready()


def _listed(weights: Any) -> tuple[Any, Any, Any]:
    rows, columns = np.nonzero(weights)
    return rows.astype(np.uint32), columns.astype(np.uint32), weights[rows, columns]


def numba_batch(d: Dynamics, runs: int) -> Batch:
    """A run at a time along listed links, as a modeller would write it."""
    plain = _listed(d.weights)
    if_active = _listed(0 * d.weights if d.if_active is None else d.if_active)
    receivers, which, weights = _listed(d.gated.weights)
    gated = (receivers, d.gated.senders[which], weights, d.gated.gates[which])
    columns = (d.decay[:, 0], d.threshold[:, 0], d.noise[:, 0], np.float32(d.growth))
    starts = _starts(d, runs).T.copy()

    def simulate(seed: int) -> Any:
        random = np.random.Generator(np.random.SFC64(seed))
        return _loop(starts.copy(), plain, if_active, gated, *columns, d.is_linear, d.steps, random).T

    return simulate


@numba.njit(nogil=True, fastmath=True)
def _loop(
    runs: Any,
    plain: Any,
    if_active: Any,
    gated: Any,
    decay: Any,
    threshold: Any,
    noise: Any,
    growth: Any,
    is_linear: bool,
    steps: int,
    random: Any,
) -> Any:
    zero, one = np.float32(0), np.float32(1)
    out, net = np.empty_like(decay), np.empty_like(decay)
    for a in runs:
        for _ in range(steps):
            for node in range(len(a)):
                out[node] = a[node] if a[node] > threshold[node] else zero
                net[node] = zero
            for link in range(len(plain[2])):
                net[plain[0][link]] += plain[2][link] * out[plain[1][link]]
            for link in range(len(if_active[2])):
                if out[if_active[0][link]] > 0:
                    net[if_active[0][link]] += if_active[2][link] * out[if_active[1][link]]
            for link in range(len(gated[2])):
                net[gated[0][link]] += gated[2][link] * out[gated[1][link]] * out[gated[3][link]]
            for node in range(len(a)):
                if is_linear:
                    a[node] = a[node] * (one - decay[node]) + net[node]
                else:
                    room = one - a[node] if net[node] > 0 else a[node]
                    a[node] = min(max(a[node] * (one - decay[node]) + net[node] * room, zero), one)
            for node in range(len(noise)):
                z = random.standard_normal(dtype=np.float32)
                if is_linear:
                    grown = growth * max(a[node], zero)
                    a[node] += z * np.sqrt(noise[node] * noise[node] + grown * grown)
                else:
                    a[node] += z * noise[node] * (one - a[node] if z > 0 else a[node])
    return runs
