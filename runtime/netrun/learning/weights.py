"""Matches weights to a source by what they depend on, and finds and keeps their files."""

import os
from collections.abc import Mapping
from importlib.resources import files
from pathlib import Path

from attrs import astuple, evolve

from netc.base.errors import NetcError, listing
from netc.base.files import WEIGHTS_SUFFIX, digest
from netc.base.notices import log
from netc.ir import storage
from netc.ir.arrays import NONE, Floats
from netc.ir.network import TRAINED, Network, Part, Trained
from netc.ir.weights import Weights
from netrun.learning.machine import layers_of


def fingerprint(network: Network, values: Mapping[str, float]) -> dict[str, str]:
    """A hash of each thing that trained weights depend on. Comments, layout and order play no part."""
    return _declared(network, values) | _connections(network)


def _connections(network: Network) -> dict[str, str]:
    """What the names of the weights do not show: a sender that `replace` changed, and attention's two roles."""
    spec = layers_of(network)
    wires = (
        f"{spec.block_name(layer, source)} {spec.layers[spec.sender(source)].name} {source.via.name}"
        for layer in spec.layers
        for source in layer.sources
    )
    return {"connections": digest(*sorted(wires))}


def _declared(network: Network, values: Mapping[str, float]) -> dict[str, str]:
    spec, numbers = layers_of(network), list(values.values())
    corpus, sizes = spec.corpus, spec.sizes(numbers)

    def value(parameter: int) -> float | None:
        return None if parameter == NONE else numbers[parameter]

    def summary(items: object) -> str:
        return digest(*sorted(map(repr, items)))  # type: ignore[call-overload]

    layers = list(zip(spec.layers, sizes, strict=True))
    rows = corpus.rows()
    columns = [corpus.columns[name] for name in sorted({coding.alphabet.column for coding in spec.codings})]
    used = {layer.name: spec.codings[layer.coding] for layer in spec.layers if layer.coding != NONE}
    phases = [
        (
            p.error,
            p.optimiser,
            p.schedule,
            [values.get(t, t) if isinstance(t, str) else t for t in p.scale],
            p.numbers(values),
            *sorted(spec.layers[index].name for index in p.frozen),
        )
        for p in spec.phases
    ]
    parts = [(part.name, _declared(part.network, part.network.values())) for part in network.parts]
    frozen = [layer.name for layer in spec.layers if layer.frozen]
    return ({"parts": summary([*parts, *frozen])} if parts else {}) | {
        "layers": summary(
            (
                layer.name,
                layer.operation.name,
                layer.activation.name,
                layer.reverse,
                size * (layer.coding == NONE),
            )
            for layer, size in layers
        ),
        "wiring": summary(
            spec.block_name(layer, source) for layer in spec.layers for source in layer.sources
        ),
        "codings": summary(
            (name, astuple(evolve(coding, units=(), groups=()))) for name, coding in used.items()
        ),
        "corpus": summary(
            "\t".join([*(c[row] for c in columns), count])
            for row, count in zip(rows, map(str, corpus.frequency[rows].tolist()), strict=True)
        ),
        "recipe": summary(
            [
                phases,
                *((layer.name, value(layer.bias), value(layer.dropout)) for layer in spec.layers),
                *(
                    (spec.block_name(layer, s), value(s.spread))
                    for layer in spec.layers
                    for s in layer.sources
                ),
            ]
        ),
    }


def differences(weights: Weights, wanted: Mapping[str, str]) -> str:
    changed = [part for part, own in weights.fingerprint.items() if wanted.get(part) != own]
    if "wiring" in changed or "layers" in changed:  # which says it already
        changed = [part for part in changed if part != "connections"]
    return listing(changed, "and")


def own_path(network: Network) -> Path:
    """Beside the source; for a bundled model, in the working folder."""
    return Path(network.folder, network.name + WEIGHTS_SUFFIX)


def _shipped_folder() -> Path:
    return Path(str(files("netc.networks"))).resolve()


def read_weights(path: Path) -> Weights:
    """A file's own network says what its weights were connected to, even if its fingerprint does not."""
    trained = storage.load(path, TRAINED, Trained)
    if trained.network is None or trained.network.layers is None:
        return trained.weights
    return evolve(trained.weights, fingerprint=trained.weights.fingerprint | _connections(trained.network))


def encoded(path: Path, network: Network, weights: Weights) -> bytes:
    """The network goes into the file too, except among the bundled models, whose sources are always there."""
    shipped = path.resolve().parent == _shipped_folder()
    return storage.encoded(
        TRAINED, Trained(weights, None if shipped else evolve(network, weights=None, folder=""))
    )


def _untrained(network: Network) -> NetcError:
    return NetcError(f"{network.name} has not been trained; run: netrun train {network.name}.net")


def find_weights(
    network: Network, overrides: Mapping[str, float], path: Path | None = None
) -> tuple[Weights, str]:
    """The network's weights and where they came from: those given, else the user's, else the shipped ones."""
    chosen = path is not None
    if path is None and network.weights:
        weights, origin = network.weights, f"{network.name}, as given"
    elif path is None and network.parts and not layers_of(network).learners():
        blocks, origin = part_blocks(network)
        return Weights(blocks, fingerprint(network, network.values(overrides)), 0, 1, 0, 0, ()), origin
    else:
        shipped = _shipped_folder() / own_path(network).name
        path = path or next((place for place in (own_path(network), shipped) if os.path.exists(place)), None)
        if path is None:
            raise _untrained(network)
        weights, origin = read_weights(path), f"<bundled>/{path.name}" if path == shipped else str(path)
        log.info(f"using the weights in {origin}")
    # Values that were set for the training hold again, unless this command sets others.
    known = {parameter.name for parameter in network.parameters}
    trained_with = {name: value for name, value in weights.overrides.items() if name in known}
    if changed := differences(weights, fingerprint(network, network.values({**trained_with, **overrides}))):
        force = " --force" * (not origin.startswith("<bundled>"))
        if not force and "corpus" in changed:  # the user's own model, which shares a bundled one's name
            raise _untrained(network)
        advice = f"undo that, or run: netrun train {network.name}.net{force}"
        if overrides and not differences(weights, fingerprint(network, network.values(trained_with))):
            advice = "leave out --set, or train with the same --set and -o FILE, and give --weights FILE"
        elif chosen:
            advice = "use the source that they were trained from, or move them away and train others"
        raise NetcError(
            f"{origin}: these weights do not match {network.name}, because its {changed} changed; {advice}"
        )
    if weights.updates < weights.planned:
        log.warning(
            f"{origin}: this training stopped after {weights.updates:,} of {weights.planned:,} updates"
        )
    return weights, origin


def with_weights(network: Network, overrides: Mapping[str, float], *, own: bool = True) -> Network:
    """The network holding its weights or, without `own`, just its parts', so that it needs no files."""
    if own:
        return evolve(network, weights=find_weights(network, overrides)[0])
    return evolve(
        network,
        parts=tuple(evolve(p, network=with_weights(part_network(network, p), {})) for p in network.parts),
    )


def has_weights(network: Network) -> bool:
    """Shipped weights count only if they match, since a user's model may share a bundled one's name."""
    if network.weights or os.path.exists(own_path(network)):
        return True
    shipped = _shipped_folder() / own_path(network).name
    return shipped.exists() and not differences(read_weights(shipped), fingerprint(network, network.values()))


def part_network(network: Network, part: Part) -> Network:
    return evolve(part.network, folder=os.path.join(network.folder, part.folder))


def part_blocks(network: Network) -> tuple[dict[str, Floats], str]:
    """The weights that a network takes from its parts, and where they came from."""
    found = {part.name: find_weights(part_network(network, part), {}) for part in network.parts}
    blocks = {
        f"{part}:{name}": block
        for part, (weights, _) in found.items()
        for name, block in weights.blocks.items()
    }
    return blocks, " ".join(origin for _, origin in found.values())


def starting_blocks(network: Network) -> dict[str, Floats]:
    """The trained weights that a training goes on from: the network's own if it holds some, else its parts'."""
    return network.weights.blocks if network.weights else part_blocks(network)[0]


def identity(blocks: Mapping[str, Floats]) -> str:
    return digest(*(blocks[name].tobytes() for name in sorted(blocks))) if blocks else ""
