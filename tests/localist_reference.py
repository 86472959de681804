"""docs/equations.md in plain NumPy, one run at a time, to hold the kernel against."""

import numpy as np
from netc.ir.circuit import DYNAMICS, Kind, Reach, Rule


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


class Run:
    def __init__(self, network, values, trial, run):
        self.circuit, self.trial, self.run, self.values = network.circuit, trial, run, values
        self.numbers = np.array(list(values.values()))
        pools, pool_of = self.circuit.pools, self.circuit.pool_of
        for index, name in enumerate(DYNAMICS):
            setattr(self, name, self.numbers[[pool.dynamics[index] for pool in pools]][pool_of])
        self.rest += self.frequency_rest * self.circuit.familiarity
        self.rule = np.array([pool.rule for pool in pools])[pool_of]
        self.weight = self.circuit.links.factor * self.numbers[self.circuit.links.parameter]
        self.a, self.history, self.said = self.rest.copy(), [], []
        self.switch_on()
        for _ in range((network.morphology.lead if network.morphology else 0) + int(values["delay"])):
            self.step()
        self.walk(0)

    def switch_on(self):
        for node, step, activation in self.trial.starts:
            if step == len(self.history):
                self.a[node] = activation
        self.history.append(self.a.copy())

    def out(self):
        return np.where(self.a > self.threshold, self.a, 0)

    def moved(self, base, change, a):
        room = np.where(change > 0, self.ceiling - a, a - self.floor)
        return np.clip(base + change * np.where(self.rule == Rule.LINEAR, 1, room), self.floor, self.ceiling)

    def gates(self):
        return np.append(self.out(), 1)[self.circuit.links.gate]

    def step(self):
        links, pool_of, a, out = self.circuit.links, self.circuit.pool_of, self.a, self.out()
        receptive = np.append(out, np.zeros(len(self.circuit.pools)))[links.receiver] > 0
        carries = (links.reach == Reach.ALWAYS) | ((links.reach == Reach.IF_ACTIVE) & receptive)
        sent = self.weight * out[links.sender] * self.gates() * carries
        received = np.bincount(links.receiver, sent, len(a) + len(self.circuit.pools))
        rivals = np.bincount(pool_of, out)[pool_of] - out
        net = received[: len(a)] + received[len(a) + pool_of] - self.inhibition * rivals
        new = self.moved(a - self.decay * (a - self.rest), net, a)
        z = noise(self.trial.key, self.run, len(self.history), len(a))
        new = self.moved(
            new, z * np.hypot(self.values["noise"] * self.noisiness, self.noise_growth * new.clip(0)), new
        )
        self.a = np.where(self.rule == Rule.CLAMPED, a, new)
        self.switch_on()

    def winner(self, area):
        pool = self.circuit.pools[area]
        return pool.start + self.a[pool.start : pool.stop].argmax()

    def walk(self, index):
        links = self.circuit.links
        while (state := self.circuit.states[index]).kind != Kind.END:
            if state.kind == Kind.JUNCTION:
                while not any(openings := [self.out()[route.valve] for route in state.routes]):
                    self.step()
                index = state.routes[np.argmax(openings)].destination
                continue
            self.a[state.node] = 1
            for _ in range(0 if state.kind == Kind.ZONE else int(self.numbers[state.duration])):
                self.step()
            if state.area >= 0:
                while (
                    state.criterion >= 0 and self.a[self.winner(state.area)] <= self.numbers[state.criterion]
                ):
                    self.step()
                winner = self.winner(state.area)
                self.said += [winner] * (state.kind == Kind.SAY)
                pulsed = (links.reach == Reach.ON_SELECTION) & (links.sender == winner)
                np.add.at(self.a, links.receiver[pulsed], (self.weight * self.gates())[pulsed])
                self.a = np.clip(self.a, self.floor, self.ceiling)
            if state.lower >= 0:
                self.walk(state.lower)
            if state.boost >= 0:
                self.a[winner] += self.numbers[state.boost]
            elif state.area >= 0:
                self.a[self.winner(state.area) if state.lower >= 0 else winner] = 0
            self.a[state.node] = 0
            index = state.next
