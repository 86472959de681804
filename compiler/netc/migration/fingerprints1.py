"""The fingerprints of format 1, by which weights that were stored without their network are known."""

from collections.abc import Iterable, Mapping
from itertools import islice

from msgspec.structs import astuple, replace

from netc.base.files import digest
from netc.ir import groups as rules
from netc.ir.arrays import NONE
from netc.ir.fingerprint import Fingerprint, fingerprint
from netc.ir.network import Network
from netc.ir.projections import Dense, block_name
from netc.ir.stages import Symbols
from netc.ir.weights import Weights


def upgraded(weights: Weights, network: Network) -> Weights:
    """The weights with today's fingerprint in each part that matches the network."""
    known = {parameter.name for parameter in network.parameters}
    values = network.values({name: value for name, value in weights.overrides.items() if name in known})
    then = _fingerprint(network, values)
    now = fingerprint(network, values)
    kept = {part: own for part, own in weights.fingerprint.items() if part in now and then.get(part) != own}
    return replace(weights, fingerprint=now | kept)


def _summary(items: Iterable[object]) -> str:
    return digest(*sorted(map(repr, items)))


def _fingerprint(network: Network, values: Mapping[str, float]) -> Fingerprint:
    layout = network.layout
    numbers = dict(enumerate(values.values()))
    layers = []
    spreads = []
    codings = []
    frozen = []
    recipe: list[object] = [_phases(network, values)]
    for index, (group, size) in enumerate(zip(network.groups, layout.sizes(values), strict=True)):
        rule = group.rule
        clock = layout.clocks[index]
        bias = layout.biases.get(index)
        kind = _kind(network, group)
        layers.append(
            (group.name, *kind, isinstance(clock, Symbols) and clock.reverse, size * (group.port == NONE))
        )
        dropout = numbers[rule.rate] if isinstance(rule, rules.Dropout) else None
        recipe.append((group.name, numbers.get(bias.start) if bias else None, dropout))
        if bias and bias.frozen:
            frozen.append(group.name)
        if group.port != NONE:
            alphabet, role, *flags = astuple(network.codings[group.port])[:8]
            codings.append((group.name, (astuple(alphabet)[:6], role, *flags, (), ())))
        for projection in layout.incoming[index]:
            if isinstance(projection.form, Dense):
                spreads.append((projection.form.block, numbers.get(projection.form.spread)))
            else:
                sender = network.groups[layout.source(projection)]
                spreads.append((block_name(sender.name, group.name, projection.timing), None))
    parts = [(part.name, _fingerprint(part.network, part.network.values())) for part in network.parts]
    return ({"parts": _summary([*parts, *frozen])} if parts else {}) | {
        "layers": _summary(layers),
        "wiring": _summary(name for name, _ in spreads),
        "codings": _summary(codings),
        "corpus": _corpus(network),
        "recipe": _summary([*recipe, *spreads]),
    }


def _kind(network: Network, group: rules.Group) -> tuple[str, str]:
    """An operation and an activation."""
    if isinstance(group.rule, rules.Instant):
        return "UNITS", group.rule.activation.name
    if group.is_input:
        return "INPUT", "SOFTMAX" if network.codings[group.port].softmax else "LOGISTIC"
    return group.kind.upper(), "TANH" if isinstance(group.rule, rules.LSTM) else "LINEAR"


def _phases(network: Network, values: Mapping[str, float]) -> list[tuple[object, ...]]:
    return [
        (
            phase.error,
            phase.optimiser,
            phase.schedule,
            [values.get(term, term) if isinstance(term, str) else term for term in phase.scale],
            dict(islice(phase.numbers(values)._asdict().items(), 9)),  # those that format 1 had
            *sorted(network.groups[index].name for index in phase.frozen),
        )
        for phase in network.phases
    ]


def _corpus(network: Network) -> str:
    corpus = network.corpus
    columns = [
        corpus.columns[name] for name in sorted({coding.alphabet.column for coding in network.codings})
    ]
    counts = corpus.frequency.tolist()
    return _summary(
        "\t".join([*(column[row] for column in columns), str(counts[row])]) for row in corpus.rows()
    )
