"""A large network with stems in batched scipy.sparse, which is first shown to compute what netrun does.

The peer follows the route of a run without noise, and does no selection or counting, which favours it. It is timed on
the whole network, and on just the nodes that are noisy or that such a run reaches, which it is told beforehand.
"""

from collections import defaultdict
from functools import partial

import numpy as np
from msgspec.structs import replace
from scipy import sparse

import netc
from netc.ir.groups import DYNAMICS, Role
from netc.ir.projections import Links, Timing
from netrun.engine.conditions import Conditions
from netrun.engine.ticking import Playback
from netrun.kernels.arrays import Array
from netrun.kernels.ticks.layout import Update
from netrun.tasks.items import Request
from netrun.tasks.job import Job
from timing import runs_a_second

BATCHES = {False: (8, 32), True: (128, 512, 2048)}  # by whether the peer is pruned


class Peer:
    def __init__(self, network: netc.Network, request: Request, pruned: bool) -> None:
        job = Job(network, [request])
        noisy = job.simulator(Conditions(seed=1))
        trial = job.trials(noisy)[0]
        quiet = noisy.intact().playback(trial, 1)
        pools = noisy.playback(trial, 1).net.pools
        group_of = quiet.network.group_of
        ours = quiet.activations(range(len(group_of)))
        is_noisy = (pools["noisiness"] + pools["noise_growth"])[group_of] > 0
        kept = is_noisy | ours.any(axis=0) if pruned else np.ones_like(is_noisy)
        self.ours = ours[:, kept]
        self._group_of = group_of[kept]
        nodes = len(self._group_of)
        self._of = {name: pools[name][self._group_of, None] for name in (*DYNAMICS, "rule")}
        self._clamped = np.flatnonzero(self._of["rule"] == Update.NONE)
        self._interactive = np.flatnonzero(self._of["rule"] == Update.INTERACTIVE)
        self._noisy = np.flatnonzero(is_noisy[kept])
        self._gain = np.where(self._of["rule"] == Update.LEAKY, self._of["decay"], np.float32(1))
        self._members = sparse.csr_array((np.ones(nodes, np.float32), (self._group_of, np.arange(nodes))))
        self._inhibition = pools["inhibition"][: self._members.shape[0], None]
        # A link's receiver may be a whole pool, which counts on from the nodes. The last place is for no gate.
        has_row = np.concatenate([kept, np.ones(len(pools) + 1, bool)])
        self._row_of = np.append(np.cumsum(has_row[:-1]) - 1, -1)
        links = quiet.network.links
        links = links.chosen(has_row[links.sender] & has_row[links.receiver] & has_row[links.gate])
        ends = {end: self._row_of[getattr(links, end)] for end in ("sender", "receiver", "gate")}
        self._lay_links(replace(links, **ends), np.array(list(noisy.values.values())), nodes + len(pools))
        self._lay_selections(quiet)
        self._given = defaultdict(list)  # by step: the nodes that the trial sets
        for event in quiet.items.events:
            self._given[int(event["onset"])].append(self._row_of[event["node"]])

    def _lay_links(self, links: Links, values: Array, rows: int) -> None:
        """A matrix for each gate and timing, of just the rows that it reaches."""
        self._links = links
        self._weights = (links.factor * values[links.parameter]).astype(np.float32)
        self._rows = rows
        self._matrices = []
        for gate, timing in np.unique(np.stack([links.gate, links.timing], 1), axis=0).tolist():
            if timing != Timing.ON_SELECTION:
                own = (links.gate == gate) & (links.timing == timing)
                reached, places = np.unique(links.receiver[own], return_inverse=True)
                shape = (len(reached), len(self._group_of))
                matrix = sparse.csr_array((self._weights[own], (places, links.sender[own])), shape)
                self._matrices.append((gate, timing, reached, matrix))

    def _lay_selections(self, run: Playback) -> None:
        """By step: the links that winners fire, and the nodes that are set to 0. A syllable is, after its last sound."""
        said = set(run.count.said)
        steps = [choice.step for choice in run.choices() if choice.node in said]
        is_pulse = self._links.timing == Timing.ON_SELECTION
        self._pulses = defaultdict(list)
        self._silenced = defaultdict(list)
        ends = {}
        for step, node in zip(steps, self._row_of[list(run.count.said)], strict=False):
            self._pulses[step] += np.flatnonzero(is_pulse & (self._links.sender == node)).tolist()
            role = run.network.groups[self._group_of[node]].role
            if role == Role.SYLLABLE:
                syllable = (step, node)
            elif role == Role.PHONEME:
                self._silenced[step].append(node)
                ends[syllable] = step
        for (_, node), step in ends.items():
            self._silenced[step].append(node)

    def _net_input(self, out: Array) -> Array:
        net = np.zeros((self._rows, out.shape[1]), np.float32)
        for gate, timing, reached, matrix in self._matrices:
            if gate < 0 or out[gate].any():
                sent = matrix @ out
                if timing == Timing.IF_ACTIVE:
                    sent *= out[reached] > 0
                net[reached] += sent if gate < 0 else sent * out[gate]
        wholes = net[len(out) :][: len(self._inhibition)] - self._inhibition * (self._members @ out)
        return np.asarray(net[: len(out)] + wholes[self._group_of] + self._of["inhibition"] * out)

    def _select(self, a: Array, step: int) -> None:
        links = self._links
        for row in self._pulses[step]:
            gate = 1 if links.gate[row] < 0 else self.ours[step, links.gate[row]]
            a[links.receiver[row]] = np.clip(a[links.receiver[row]] + gate * self._weights[row], 0, 1)
        a[self._silenced[step]] = 0
        a[self._clamped] = self.ours[step + 1, self._clamped, None]

    def run(self, runs: int, seed: int | None, trace: list[Array] | None = None) -> Array:
        """Without a seed there is no noise."""
        of, noisy = self._of, self._noisy
        generator = np.random.Generator(np.random.SFC64(seed))
        a = np.repeat(self.ours[0][:, None], runs, axis=1)
        for step in range(len(self.ours) - 1):
            self._select(a, step)
            net = self._net_input(a * (a > of["threshold"]))
            held = a[self._interactive]
            net[self._interactive] *= np.where(net[self._interactive] > 0, 1 - held, held)
            a = np.clip(a * (1 - of["decay"]) + net * self._gain, 0, of["ceiling"])
            a[self._given[step + 1]] = self.ours[step + 1, self._given[step + 1], None]
            if seed is not None:
                sd = np.hypot(of["noisiness"][noisy], of["noise_growth"][noisy] * a[noisy])
                drawn = a[noisy] + sd * generator.standard_normal(sd.shape, np.float32)
                a[noisy] = np.clip(drawn, 0, of["ceiling"][noisy])
            if trace is not None:
                trace.append(a[:, 0].copy())
        return a


def peer_rate(network: netc.Network, request: Request, pruned: bool) -> float:
    peer = Peer(network, request, pruned)
    theirs: list[Array] = []
    peer.run(1, None, theirs)
    np.testing.assert_allclose(theirs, peer.ours[1:], atol=1e-4)
    sizes = BATCHES[pruned]
    return max(runs_a_second(partial(peer.run, size), size, 2 * sizes[-1], repeats=1) for size in sizes)
