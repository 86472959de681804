"""What trained weights depend on. A fingerprint changes if and only if training would, up to its random draws.

Each hash is of plain JSON that is spelled out here, so that no record's layout has a part in it.
"""

from collections.abc import Iterable, Mapping

import msgspec

from netc.base.errors import listing
from netc.base.files import digest
from netc.ir import groups as rules
from netc.ir.arrays import NONE
from netc.ir.coding import Coding
from netc.ir.network import Network
from netc.ir.projections import Dense
from netc.ir.recipe import Phase
from netc.ir.stages import Symbols

Fingerprint = dict[str, str]  # a hash for each thing that a message can name


def fingerprint(network: Network, values: Mapping[str, float]) -> Fingerprint:
    layout = network.layout
    numbers = list(values.values())
    sizes = layout.sizes(values)
    # Read-outs have no weights, and count only where a layer with weights receives them.
    groups = sorted(layout.feeders(layout.biases))
    codings = {
        network.groups[index].name: network.codings[network.groups[index].port]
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
    found = {
        "layers": _hash(
            _layer(network, index, sizes[index], numbers)
            for index in groups
            if network.groups[index].name not in dropouts
        ),
        "wiring": _hash(wire for index in groups for wire in _wires(network, index)),
        "codings": _hash([name, _coding(coding)] for name, coding in codings.items()),
        "corpus": _corpus(network, codings.values()),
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
    return described


def _wires(network: Network, index: int) -> Iterable[list[str]]:
    layout = network.layout
    if isinstance(network.groups[index].rule, rules.Dropout):
        return
    for projection in layout.incoming[index]:
        block = projection.form.block if isinstance(projection.form, Dense) else ""
        sender = network.groups[layout.source(projection)]
        yield [sender.name, network.groups[index].name, projection.timing.name, block]


def _coding(coding: Coding) -> list[object]:
    alphabet = coding.alphabet
    symbols = [alphabet.column, alphabet.vowels, alphabet.consonants]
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


def _corpus(network: Network, codings: Iterable[Coding]) -> str:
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
    if any("frequency" in phase.scale for phase in network.phases):
        cells.append(list(map(str, corpus.frequency[rows].tolist())))
    return digest("\n".join(sorted(map("\t".join, zip(*cells, strict=True)))))


def _phase(network: Network, phase: Phase, values: Mapping[str, float]) -> dict[str, object]:
    numbers = phase.numbers(values)
    described: dict[str, object] = {name: _number(value) for name, value in numbers._asdict().items()}
    if phase.optimiser == "sgd":
        del described["momentum"]
    if numbers.rate != numbers.final_rate:
        described["schedule"] = phase.schedule
    scale = (
        values.get(term, term) if isinstance(term, str) and term != "frequency" else term
        for term in phase.scale
    )
    return described | {
        "error": phase.error,
        "optimiser": phase.optimiser,
        "scale": [term if isinstance(term, str) else _number(term) for term in scale],
        "learners": sorted(network.groups[index].name for index in network.layout.learners(phase)),
    }
