"""What trained weights depend on. A fingerprint changes if and only if training would, up to its random draws.

Each hash is of plain JSON that is spelled out here, so that no record's layout has a part in it.
"""

from collections.abc import Container, Iterable, Mapping

import msgspec
import numpy as np

from netc.base.errors import listing
from netc.base.files import digest
from netc.ir import groups as rules
from netc.ir.arrays import NONE, ints
from netc.ir.coding import Coding
from netc.ir.examples import Shown
from netc.ir.network import CARRY, DURATION, GRACE, TICKS, USE_SETTINGS, Network
from netc.ir.parameters import Formula
from netc.ir.ports import LayerPort
from netc.ir.projections import Dense
from netc.ir.recipe import Phase
from netc.ir.slots import Slotted
from netc.ir.stages import Symbols
from netc.ir.vectors import Vectors

Fingerprint = dict[str, str]  # a hash for each thing that a message can name

_IF_USED = ("noise", "margin", "ticks", "sample", "all", "only")  # stored hashes have no part for these


def fingerprint(network: Network, values: Mapping[str, float]) -> Fingerprint:
    layout = network.layout
    numbers = list(values.values())
    sizes = layout.sizes(values)
    # Read-outs have no weights, and count only where a layer with weights receives them.
    groups = sorted(layout.feeders(layout.biases))
    codings = {
        network.groups[index].name: network.layer_ports[network.groups[index].port]
        for index in groups
        if network.groups[index].port != NONE
    }
    dropouts = {
        group.name: numbers[group.rule.rate]
        for group in network.groups
        if isinstance(group.rule, rules.Dropout)
    }
    recipe = [
        [_phase(network, phase, values) for phase in network.phases],
        {name: _number(value) for name, value in layout.initial_weights(values).items()},
        {name: rate for name, rate in dropouts.items() if rate},
    ]
    if layout.events:
        recipe.append(_presentation(network, values))
    found = {
        "layers": _hash(
            _layer(network, index, sizes[index], numbers)
            for index in groups
            if network.groups[index].name not in dropouts
        ),
        "wiring": _hash(wire for index in groups for wire in _wires(network, index)),
        "codings": _hash([name, _coding(coding)] for name, coding in codings.items()),
        "corpus": _examples(network) if layout.events else _corpus(network, codings.values()),
        "recipe": _hash([recipe]),
    }
    if network.parts:
        found["parts"] = _hash([p.name, fingerprint(p.network, p.network.values())] for p in network.parts)
    return found


def differences(theirs: Fingerprint, ours: Fingerprint) -> str:
    changed = [part for part in theirs | ours if theirs.get(part) != ours.get(part)]
    if "layers" in changed or "wiring" in changed:  # these set the first weights, which count as the recipe
        changed = [part for part in changed if part != "recipe"]
    return listing(changed, "and")


def _hash(items: Iterable[object]) -> str:
    """Of the items in any order."""
    return digest(*sorted(msgspec.json.encode(item, order="sorted") for item in items))


def _number(value: float) -> str:
    return f"{value:.12g}"  # the last digits of a formula's value differ between machines


def _layer(network: Network, index: int, size: int, numbers: list[float]) -> list[object]:
    group = network.groups[index]
    clock = network.layout.clocks[index]
    described: list[object] = [group.name, group.kind, isinstance(clock, Symbols) and clock.reverse]
    if group.port == NONE:  # a port's units follow from its coding and the corpus
        described.append(size)
    if isinstance(group.rule, rules.Leaky):
        described += [group.rule.activation.name, _number(numbers[group.rule.rate])]
    if isinstance(rule := group.rule, rules.Settling):
        start = "" if rule.start == NONE else _number(numbers[rule.start])
        described += [rule.of_inputs, _number(numbers[rule.time_constant]), start]
    return described


def _wires(network: Network, index: int) -> Iterable[list[str]]:
    layout = network.layout
    if isinstance(network.groups[index].rule, rules.Dropout):
        return
    for projection in layout.incoming[index]:
        block = projection.form.block if isinstance(projection.form, Dense) else ""
        sender = network.groups[layout.source(projection)]
        yield [sender.name, network.groups[index].name, projection.timing.name, block]


def _coding(coding: LayerPort) -> list[object]:
    if isinstance(coding, Slotted | Vectors):  # what they make of the corpus is among its examples
        return list(coding.units)
    alphabet = coding.alphabet
    symbols = [alphabet.column, alphabet.vowels, alphabet.consonants]
    if alphabet.by_letter:
        symbols.append("by letter")
    if coding.along:
        symbols.append(f"along {coding.along}")
    if coding.whole:
        return [*symbols, "open_bigrams"]
    return [
        *symbols,
        coding.clusters,
        coding.bigrams,
        coding.stress,
        coding.end,
        coding.softmax,
        coding.ahead,
    ]


def _corpus(network: Network, ports: Iterable[LayerPort]) -> str:
    codings = [port for port in ports if isinstance(port, Coding)]
    corpus = network.corpus
    rows = corpus.rows()
    columns: dict[str, list[str]] = {}
    for coding in sorted(
        codings, key=lambda coding: coding.stress
    ):  # one that keeps stress has the last word
        name = coding.alphabet.column
        if coding.stress or not coding.alphabet.stresses:
            columns[name] = [corpus.columns[name][row] for row in rows]
        else:
            columns[name] = [" ".join(coding.spoken(word)) for word in corpus.symbols(name, rows)]
    cells = [columns[name] for name in sorted(columns)]
    cells += _drawn_by(network)
    return digest("\n".join(sorted(map("\t".join, zip(*cells, strict=True)))))


def _drawn_by(network: Network) -> list[list[str]]:
    """The training rows' cells in the columns that the recipe uses."""
    corpus = network.corpus
    rows = corpus.rows()
    used = {term for phase in network.phases for term in phase.scale + phase.sample}
    numbers = corpus.variables(rows)
    cells = [list(map(str, numbers[name].tolist())) for name in sorted(numbers) if name in used]
    return [*cells, list(map(corpus.label, rows))] if any(phase.splits for phase in network.phases) else cells


def _examples(network: Network) -> str:
    """In their order, which decides what is drawn and carried."""
    corpus, examples = network.corpus, network.corpus.examples
    if not examples:
        return ""
    counts = np.diff(examples.first_event)
    events = np.flatnonzero(np.repeat(corpus.set_of == 0, counts)).astype(np.int32)
    parts = [counts[corpus.rows()].tobytes(), np.nan_to_num(examples.times[events], nan=-1).tobytes()]
    for side in (examples.inputs, examples.targets):
        for layer, shown in sorted(side.items()):
            # Patterns are numbered as the training rows first have them, so that other rows have no part in it.
            numbers: dict[int, int] = {}
            order = [numbers.setdefault(number, len(numbers)) for number in shown.of_event[events].tolist()]
            patterns = np.nan_to_num(
                Shown(shown.patterns, ints(numbers)).at(ints(range(len(numbers)))), nan=np.inf
            )
            parts += [layer.encode(), ints(order).tobytes(), patterns.tobytes()]
    return digest(*parts, *map("\t".join, _drawn_by(network)))


def _presentation(network: Network, values: Mapping[str, float]) -> dict[str, object]:
    """How examples are shown in training. A phase's ticks are with its other numbers."""
    names = [
        CARRY,
        DURATION,
        GRACE,
        *(f"{use.name}.{name}" for use in network.task.uses for name in USE_SETTINGS),
    ]
    layers = {
        use.name: [
            [network.groups[index].name for index in side] for side in (use.given, use.wanted, use.silent)
        ]
        for use in network.task.uses
    }
    return {**layers, **{name: _number(values[name]) for name in names if name in values}}


def _phase(network: Network, phase: Phase, values: Mapping[str, float]) -> dict[str, object]:
    numbers = phase.numbers(values)
    numbers = numbers._replace(ticks=numbers.ticks or values.get(TICKS, 0))
    described: dict[str, object] = {name: _number(value) for name, value in numbers._asdict().items()}
    if phase.optimiser == "sgd":
        del described["momentum"]
    if numbers.rate != numbers.final_rate:
        described["schedule"] = phase.schedule
    columns = network.corpus.variables([])
    described |= {
        "error": phase.error,
        "optimiser": phase.optimiser,
        "scale": _formula(phase.scale, values, columns),
        "learners": sorted(network.groups[index].name for index in network.layout.learners(phase)),
        "sample": _formula(phase.sample, values, columns),
        "all": phase.takes_all,
        "only": sorted(phase.splits + phase.uses),
    }
    unused = {name for name in _IF_USED if described[name] in ("0", [], False)}
    return {name: value for name, value in described.items() if name not in unused}


def _formula(formula: Formula, values: Mapping[str, float], columns: Container[str]) -> list[str]:
    terms = (values.get(t, t) if isinstance(t, str) and t not in columns else t for t in formula)
    return [term if isinstance(term, str) else _number(term) for term in terms]
