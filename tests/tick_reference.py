"""docs/equations.md in plain NumPy, one run at a time, to hold the kernel against."""

from contextlib import suppress

import numpy as np
from scipy.special import expit

import netc
import netrun
from netc.ir.arrays import NONE
from netc.ir.groups import DYNAMICS, Activation, Clamped, Interactive, Leaky
from netc.ir.ports import Manner
from netc.ir.projections import Timing
from netc.ir.stages import Kind
from netrun.engine.conditions import Conditions
from netrun.engine.trials import Event
from netrun.tasks.items import Request, overridden
from netrun.tasks.job import Job
from netrun.tasks.replay import Replay


def splitmix(key, counter):
    x = np.atleast_1d(np.uint64(key)) + (np.atleast_1d(counter).astype(np.uint64) + 1) * 0x9E3779B97F4A7C15
    x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9
    x = (x ^ x >> 27) * 0x94D049BB133111EB
    return x ^ x >> 31


def box_muller(length, angle):
    radius = np.sqrt(-2 * np.log((length & 0x7FFFFFFF | 1) / 2**31)) * np.where(angle & 1, -1, 1)
    turn = angle.view(np.int32) / 2**31 * np.pi / 2
    return radius * np.cos(turn), radius * np.sin(turn)


def noise(key, run, step, nodes):
    mixed = splitmix(key, run) ^ splitmix(splitmix(0, step), np.arange(0, nodes, 2))
    a = mixed.astype(np.uint32) * 0x21F0AAAD
    a ^= a >> 16
    b = (a + (mixed >> 32).astype(np.uint32)) * 0x735A2D97
    b ^= b >> 15
    return np.column_stack(box_muller(b, (a ^ b) * 0x2C1B3C6D)).ravel()[:nodes]


class OutOfTime(Exception):
    pass


class Run:
    """`history` is [step, node] from `first_step`. `said` are nodes, and `latency` is the step of the first."""

    def __init__(self, network, values, events, key, run):
        self.network, self.values, self.events, self.key, self.run = network, values, events, key, run
        self.numbers = np.array(list(values.values()))
        for name in DYNAMICS:
            setattr(self, name, self.by_node(lambda group, name=name: self.setting(group, name)))
        self.rest += self.frequency_rest * network.familiarity
        self.is_clamped = self.by_node(lambda group: isinstance(group.rule, Clamped))
        self.is_interactive = self.by_node(lambda group: isinstance(group.rule, Interactive))
        self.is_leaky = self.by_node(lambda group: isinstance(group.rule, Leaky))
        leaky = [group for group in network.groups if isinstance(group.rule, Leaky)]
        self.rate = self.by_node(lambda group: self.numbers[group.rule.rate] if group in leaky else 0)
        self.is_logistic = self.by_node(lambda g: g in leaky and g.rule.activation == Activation.LOGISTIC)
        self.weight = network.links.factor * self.numbers[network.links.parameter]

        self.now = self.first_step = min([0, *(event.onset for event in events)])
        self.cues = {NONE: 0}  # the step at which each state was first reached
        self.a, self.history, self.said = self.rest.copy(), [], []
        self.latency, self.stalled = None, True
        self.impose(events)
        self.history.append(self.a.copy())
        with suppress(OutOfTime):
            while self.now < network.ticks.lead + values["delay"]:
                self.step()
            self.walk(0)
            self.stalled = False

    def by_node(self, of_group):
        return np.array([of_group(group) for group in self.network.groups])[self.network.group_of]

    def setting(self, group, name):
        return self.numbers[getattr(group.dynamics, name)] if group.dynamics else float(name == "ceiling")

    def age(self, event):
        return self.now - self.cues.get(event.cue, np.inf) - event.onset

    def is_on(self, event):
        return 0 <= self.age(event) < (1 if event.manner == Manner.SET else event.duration)

    def impose(self, events):
        """A node whose clamp has ended goes back to rest, unless something else sets it."""
        for event in events:
            if event.manner == Manner.CLAMP and self.age(event) == event.duration:
                self.a[event.node] = self.rest[event.node]
        for event in events:
            if event.manner != Manner.DRIVE and self.is_on(event):
                self.a[event.node] = np.clip(event.level, self.floor[event.node], self.ceiling[event.node])

    def out(self):
        return np.where(self.a > self.threshold, self.a, 0)

    def moved(self, base, change, a):
        room = np.where(change > 0, self.ceiling - a, a - self.floor)
        return base + change * np.where(self.is_interactive, room, 1)

    def gates(self):
        return np.append(self.out(), 1)[self.network.links.gate]

    def net_input(self):
        links, group_of, out = self.network.links, self.network.group_of, self.out()
        nodes, groups = len(out), len(self.network.groups)
        receptive = np.append(out, np.zeros(groups))[links.receiver] > 0
        carries = (links.timing == Timing.PREVIOUS) | ((links.timing == Timing.IF_ACTIVE) & receptive)
        sent = self.weight * out[links.sender] * self.gates() * carries
        received = np.bincount(links.receiver, sent, nodes + groups)
        rivals = np.bincount(group_of, out)[group_of] - out
        net = received[:nodes] + received[nodes + group_of] - self.inhibition * rivals
        for event in self.events:
            if event.manner == Manner.DRIVE and self.is_on(event):
                net[event.node] += event.level
        return net

    def step(self):
        if self.now == self.values["limit"]:
            raise OutOfTime
        self.impose([e for e in self.events if e.cue != NONE and self.cues.get(e.cue) == self.now])
        a, net = self.a, self.net_input()
        self.now += 1
        leaked = a + self.rate * (np.where(self.is_logistic, expit(net), net) - a)
        new = np.where(self.is_leaky, leaked, self.moved(a - self.decay * (a - self.rest), net, a))
        new = new.clip(self.floor, self.ceiling)
        if self.values["noise"]:
            sd = np.hypot(self.values["noise"] * self.noisiness, self.noise_growth * new.clip(0))
            new = self.moved(new, sd * noise(self.key, self.run, self.now, len(a)), new)
        self.a = np.where(self.is_clamped, a, new.clip(self.floor, self.ceiling))
        self.impose(self.events)
        self.history.append(self.a.copy())

    def winner(self, state):
        """Of each area's most active node, the one furthest past its criterion; None if none is past."""
        margins = {}
        for area in state.areas:
            nodes = self.network.nodes_of(area.group)
            leader = nodes.start + self.a[nodes].argmax()
            criterion = self.floor[leader] if area.criterion == NONE else self.numbers[area.criterion]
            margins[leader] = self.a[leader] - criterion
        best = max(margins, key=margins.get)
        return best if margins[best] > 0 else None

    def wait(self, steps):
        for _ in range(int(steps)):
            self.step()

    def select(self, state):
        links = self.network.links
        while (winner := self.winner(state)) is None:
            self.wait(max(1, self.numbers[state.duration]))
        if state.kind == Kind.SAY:
            self.latency = self.latency if self.said else self.now
            self.said.append(winner)
        pulsed = (links.timing == Timing.ON_SELECTION) & (links.sender == winner)
        np.add.at(self.a, links.receiver[pulsed], (self.weight * self.gates())[pulsed])
        if state.boost != NONE:
            self.a[winner] += self.numbers[state.boost]
        elif state.lower == NONE:
            self.a[winner] = 0
        self.a = np.clip(self.a, self.floor, self.ceiling)

    def walk(self, index):
        while (state := self.network.ticks.states[index]).kind != Kind.END:
            if state.kind == Kind.JUNCTION:
                while not any(openings := [self.out()[route.valve] for route in state.routes]):
                    self.step()
                index = state.routes[np.argmax(openings)].destination
                continue
            self.a[state.node] = 1
            self.cues.setdefault(index, self.now)
            self.wait(0 if state.kind == Kind.ZONE else self.numbers[state.duration])
            if state.areas:
                self.select(state)
            if state.lower != NONE:
                self.walk(state.lower)
                if state.areas and state.boost == NONE and (winner := self.winner(state)) is not None:
                    self.a[winner] = 0
            self.a[state.node] = 0
            index = state.next


def assert_follows_the_equations(network, target, *, run=1, events=None, seed=3, parameters=None, **item):
    """Compares a trace and a response with the reference's, and returns that. By default it has the run's own events."""
    job = Job(netc.load(network), overridden([Request(target)], **item))
    simulator = job.simulator(Conditions(parameters=parameters or {}, seed=seed))
    played = Replay(job, simulator, 0, run).pools
    if events is None:
        events = [Event(*(row[name].item() for name in Event._fields)) for row in played.items.events]
    expected = Run(played.network, simulator.values, events, played.items.keys[0], played.items.first_run)

    options = {"seed": seed, "parameters": parameters, **item}
    trace = netrun.trace(job.network, target, run=run, **options)
    assert (trace["step"][0], trace["step"][-1]) == (expected.first_step, expected.now)
    traced = np.reshape(trace["activation"], np.shape(expected.history))
    np.testing.assert_allclose(traced, expected.history, atol=2e-3, rtol=1e-3)
    (row,) = netrun.produce(job.network, target, first_run=run, **options)
    assert row["output"] == "".join(played.network.names[node] for node in expected.said)
    assert (row.get("latency"), row["steps"]) == (expected.latency, expected.now)
    assert (row["category"] == "stalled") == expected.stalled
    return expected
