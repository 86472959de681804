"""A network's records as text that is short enough to review. Numbers are shown by value, and links are summed up."""

from collections import Counter

import numpy as np

from netc.ir.arrays import NONE
from netc.ir.coding import Coding
from netc.ir.groups import DYNAMICS, Blend, Dropout, Leaky, Radial, Role
from netc.ir.morphology import Morphology
from netc.ir.parameters import written
from netc.ir.phonology import Phonology
from netc.ir.ports import Patterns, Slots
from netc.ir.projections import Bias, Dense, Listed, Planned, Pooled, Stepped, Strongest
from netc.ir.stages import Kind, Symbols, Ticks

USUAL = dict.fromkeys(DYNAMICS, 0) | {"ceiling": 1, "noisiness": 1}


def described(network):
    text = NetworkText(network)
    sections = {
        "groups": map(text.group, range(len(network.groups))),
        "projections": text.projections(),
        "stages": (line for stage in network.stages for line in text.stage(stage)),
        "ports": (line for port in network.ports for line in text.port(port)),
        "task": text.task(),
        "training": text.training(),
    }
    listed = {title: "".join(f"\n  {line}" for line in lines) for title, lines in sections.items()}
    return "\n".join(title + lines for title, lines in listed.items() if lines)


def some(items, most=6):
    items = list(items)
    return " ".join(items if len(items) <= most else [*items[: most - 2], f"+{len(items) - most + 2}"])


def quoted(label):
    return f'"{label}"' if " " in label else label


def joined(*parts):
    return ", ".join(part for part in parts if part)


def named(member):
    return member.name.lower().replace("_", " ")


class NetworkText:
    def __init__(self, network):
        self.network = network
        self.values = network.values()
        self.numbers = list(self.values.values())
        self.names = [group.name for group in network.groups]

    def given(self, **parameters):
        return joined(*(f"{name} {self.numbers[i]:g}" for name, i in parameters.items() if i != NONE))

    def nodes(self, nodes):
        return some(self.network.labels[node] for node in nodes)

    def place(self, origin):
        file = origin.file.replace("\\", "/").rpartition("/")[2]
        return f"@{'' if file == f'{self.network.name}.net' else f'{file}:'}{origin.line}"

    def group(self, index):
        group = self.network.groups[index]
        units = some(map(quoted, group.labels)) or self.network.layout.sizes(self.values)[index]
        details = ""
        match group.rule:
            case Leaky(activation, rate):
                details = joined(named(activation), self.given(rate=rate))
            case Dropout(rate):
                details = self.given(rate=rate)
            case Radial(width, gain):
                details = joined(self.given(width=width), f"gain {written(gain)}")
            case Blend(code):
                details = f"of {self.names[code]}"
        settings = {name: getattr(group.dynamics, name) for name in DYNAMICS} if group.dynamics else {}
        unusual = self.given(**{name: i for name, i in settings.items() if self.numbers[i] != USUAL[name]})
        role = "" if group.role == Role.PLAIN else f" ({group.role})"
        port = "" if group.port == NONE else f"port {group.port}"
        return f"{group.name} [{units}]{role}: {joined(group.kind, details, unusual, port)} {self.place(group.origin)}"

    def projections(self):
        """A sender's projections share a line."""
        lines = {}
        for projection in self.network.projections:
            sender = "bias" if projection.sender == NONE else self.names[projection.sender]
            details = joined(self.form(projection), self.timing(projection))
            entry = f"{self.names[projection.receiver]} ({details}) {self.place(projection.origin)}"
            lines.setdefault(sender, []).append(entry)
        return (f"{sender} -> {'; '.join(entries)}" for sender, entries in lines.items())

    def timing(self, projection):
        usual = "previous" if isinstance(projection.form, Listed | Pooled) else "same"
        return "" if named(projection.timing) == usual else named(projection.timing)

    def form(self, projection):
        match projection.form:
            case Listed() | Pooled():
                return self.links(projection)
            case Dense(_, spread, frozen):
                return joined("dense", self.given(within=spread), "frozen" if frozen else "")
            case Bias(_, start, frozen):
                return joined("learned", self.given(start=start), "frozen" if frozen else "")
            case Planned(syllable, slots, weight, evidence):
                sizes = "+".join(str(len(part)) for part in slots)
                return joined(
                    f"syllable {syllable}", f"slots {sizes}", self.given(weight=weight, evidence=evidence)
                )
            case Strongest(weight, count):
                return self.given(weight=weight, strongest=count)
            case Stepped(step, evidence, confidence, temperature, count):
                settings = {"evidence": evidence, "confidence": confidence, "temperature": temperature}
                return joined(f"step {step}", self.given(**settings, strongest=count))
        return type(projection.form).__name__.lower()

    def links(self, projection):
        """How many links have each weight, as in `3 x 0.5`."""
        network, links = self.network, self.network.links
        is_pooled = isinstance(projection.form, Pooled)
        receivers = (
            [len(network.names) + projection.receiver] if is_pooled else network.nodes_of(projection.receiver)
        )
        rows = links.chosen(
            (network.group_of[links.sender] == projection.sender)
            & np.isin(links.receiver, receivers)
            & (links.timing == projection.timing)
        )
        weights = Counter(f"{weight:.3g}" for weight in rows.factor * np.array(self.numbers)[rows.parameter])
        gated = int((rows.gate != NONE).sum())
        counts = (f"{count} x {weight}" for weight, count in weights.items())
        return joined("pooled" if is_pooled else "", *counts, f"{gated} gated" if gated else "")

    def stage(self, stage):
        groups = " ".join(self.names[group] for group in stage.groups)
        match stage.clock:
            case Symbols(port, reverse):
                yield f"symbols of port {port}{' reversed' if reverse else ''}: {groups}"
            case Ticks(states, preset, lead, versions, race):
                settings = ("noise", "limit", "delay", "prime.soa", "prime.duration", "prime.strength")
                run = joined(*(f"{name} {self.values[name]:g}" for name in settings))
                yield f"ticks: {len(stage.groups)} pools, {run}, lead {lead}, preset {self.nodes(preset)}"
                yield from (f"  {number} {self.state(state)}" for number, state in enumerate(states))
                if race:
                    yield f"  beside them: {joined(*map(self.area, race))}"
                for version in versions:
                    yield f"  version {version.name}: {version.share} in 1000, without [{self.nodes(version.without)}]"
            case _:
                yield f"once: {groups}"

    def state(self, state):
        if state.kind == Kind.END:
            return "end"
        if state.kind == Kind.JUNCTION:
            return "junction: " + joined(
                *(f"{self.network.names[r.valve]} -> {r.destination}" for r in state.routes)
            )
        areas = map(self.area, state.areas)
        lower = "" if state.lower == NONE else f"through {state.lower}"
        details = joined(*areas, self.given(after=state.duration, boosting=state.boost), lower)
        stop = "" if state.stop == NONE else f", or at {self.network.names[state.stop]} -> {state.exit}"
        return f"{named(state.kind)} {self.network.names[state.node]}: {details} -> {state.next}{stop}"

    def area(self, area):
        return f"in {self.names[area.group]} {self.given(above=area.criterion)} {area.response}".strip()

    def port(self, port):
        match port:
            case Coding():
                options = (
                    o
                    for o in ("clusters", "bigrams", "stress", "end", "softmax", "ahead", "whole")
                    if getattr(port, o)
                )
                yield f"{port.role} of {joined(port.alphabet.column, *options)}: {some(port.units, 12)}"
            case Phonology():
                yield "sounds: " + joined(
                    *(
                        f"{kind} {some(getattr(port, kind), 12)}"
                        for kind in ("vowels", "consonants", "marks")
                        if getattr(port, kind)
                    ),
                    *(f"{symbol} = {' or '.join(vowels)}" for symbol, vowels in port.archiphonemes.items()),
                    *(f"cluster {''.join(cluster)}" for cluster in port.clusters),
                    *(f"harmony {harmony.name} = {' '.join(harmony.members)}" for harmony in port.harmonies),
                )
            case Morphology():
                yield from self.port(port.phonology)
                yield from (f"{d.kind} {d.name}: {' '.join(d.tags)}" for d in port.dimensions)
                for kind, entries in (("stems", port.stems), ("suffixes", port.slots)):
                    spelt = (
                        f"{e.name} = {'/'.join(m.spelling or 'nothing' for m in e.morphs)}" for e in entries
                    )
                    if entries:
                        yield f"{kind}: {joined(*spelt)}"
            case Patterns(targets, primes):
                yield from (f"target {self.pattern(target)}" for target in targets)
                yield from (f"prime {self.pattern(prime)}" for prime in primes)
            case Slots(groups):
                yield f"typed into {' '.join(self.names[group] for group in groups)}"

    def pattern(self, pattern):
        inputs = (
            joined(
                f"{named(given.manner)} {self.nodes(given.nodes)}",
                self.given(at=given.level, after=given.onset, lasting=given.duration),
                "" if given.cue == NONE else f"from state {given.cue}",
            )
            for given in pattern.inputs
        )
        responses = joined(*(f"{output} is {category}" for output, category in pattern.responses.items()))
        otherwise = pattern.otherwise and f"else {pattern.otherwise}"
        return f"{pattern.name}: {'; '.join(filter(None, [*inputs, joined(responses, otherwise)]))}"

    def task(self):
        task = self.network.task
        if task.reading != NONE:
            yield f"reads {self.names[task.reading]}, {self.given(threshold=task.threshold)}"
        yield f"latency: {written(task.latency) if task.latency else 'the first output'}"
        for name, line in task.lines.items():
            yield f"{name}: {self.given(intercept=line.intercept, slope=line.slope)}"
        for given in task.inputs:
            yield f"every target: {named(given.manner)} {self.nodes(given.nodes)} at {written(given.measured)}"
        if task.decision:
            yield from (
                f"{name}: {written(getattr(task.decision, name))}" for name in ("evidence", "word", "nonword")
            )
        if any(dependency.name == "finnpro/slips.net" for dependency in self.network.dependencies):
            yield f"the {len(task.slips)} usual slips"
        else:
            yield from map(self.slip, task.slips)
        yield from (f"scores {' '.join(said)} as {' '.join(scored)}" for said, scored in task.mergers)

    def slip(self, slip):
        def part(change):
            return ("onset", "nucleus", "coda")[change.part] + (
                "" if change.syllable == NONE else str(change.syllable + 1)
            )

        ways = " or ".join(" and ".join(map(part, changes)) for changes in slip.alternatives)
        return f"slip {slip.name}: {ways}{' from competitor' if slip.from_competitor else ''}"

    def training(self):
        corpus = self.network.corpus
        if corpus.words:
            yield f"{corpus.name}: {joined(*(f'{len(corpus.rows(name))} {name}' for name in corpus.sets))}"
        for phase in self.network.phases:
            numbers = (
                f"{name} {value:g}" for name, value in phase.numbers(self.values)._asdict().items() if value
            )
            frozen = " ".join(self.names[group] for group in phase.frozen)
            scale = "" if phase.scale == (1,) else f"scale {written(phase.scale)}"
            words = (phase.error, phase.optimiser, phase.schedule)
            yield f"{phase.name}: {joined(*words, *numbers, scale, frozen and f'freezes {frozen}')}"
