"""Finds the weights that match a network, and keeps their files."""

import os
from collections.abc import Mapping
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from netc.base import outputs
from netc.base.errors import NetcError
from netc.base.files import WEIGHTS_SUFFIX, digest
from netc.base.notices import log
from netc.ir import storage
from netc.ir.arrays import Floats
from netc.ir.fingerprint import differences, fingerprint
from netc.ir.network import Network, Part, Trained
from netc.ir.weights import Weights
from netc.stored import read_trained


class Found(NamedTuple):
    weights: Weights
    origin: str


def own_path(network: Network) -> Path:
    """Beside the source; for a bundled model, in the working folder."""
    return Path(network.folder, network.name + WEIGHTS_SUFFIX)


def _shipped_folder() -> Path:
    return Path(str(files("netc.networks"))).resolve()


def changes_since(weights: Weights, network: Network, overrides: Mapping[str, float]) -> str:
    """What the weights depend on that has changed. Values that were set for their training hold again."""
    known = {parameter.name for parameter in network.parameters}
    trained_with = {name: value for name, value in weights.overrides.items() if name in known}
    present = fingerprint(network, network.values({**trained_with, **overrides}))
    if weights.are_imported:  # they owe nothing to the recipe
        present = {part: present.get(part, "") for part in weights.fingerprint}
    return differences(weights.fingerprint, present)


def encoded(path: Path, network: Network, weights: Weights) -> bytes:
    """The network goes into the file too, except among the bundled models, whose sources are always there."""
    shipped = path.resolve().parent == _shipped_folder()
    return storage.encoded(
        outputs.WEIGHTS.name, Trained(weights, None if shipped else replace(network, weights=None, folder=""))
    )


class UntrainedError(NetcError):
    pass


def _untrained(network: Network, whole: Network | None = None) -> UntrainedError:
    return UntrainedError(
        f"{network.name} has not been trained; run: netrun train {(whole or network).name}.net"
    )


def find_weights(network: Network, overrides: Mapping[str, float], path: Path | None = None) -> Found:
    """The network's weights and where they came from: those given, else the user's, else the shipped ones."""
    chosen = path is not None
    is_shipped = False
    if path is None and network.weights:
        weights, origin = network.weights, f"{network.name}, as given"
    elif path is None and network.parts and not network.layout.learners():
        blocks, origin = part_blocks(network)
        return Found(Weights(blocks, fingerprint(network, network.values(overrides)), 0, 1, 0, 0, ()), origin)
    else:
        shipped = _shipped_folder() / own_path(network).name
        path = path or next((place for place in (own_path(network), shipped) if os.path.exists(place)), None)
        if path is None:
            raise _untrained(network)
        weights = read_trained(path, network).weights
        is_shipped = path == shipped
        origin = f"<bundled>/{path.name}" if is_shipped else str(path)
        log.info(f"using the weights in {origin}")
    if changed := changes_since(weights, network, overrides):
        force = "" if is_shipped else " --force"
        if is_shipped and "corpus" in changed:  # the user's own model, which shares a bundled one's name
            raise _untrained(network)
        advice = f"undo that, or run: netrun train {network.name}.net{force}"
        if overrides and not changes_since(weights, network, {}):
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
    return Found(weights, origin)


def with_weights(network: Network, overrides: Mapping[str, float], *, own: bool = True) -> Network:
    """The network holding its weights or, without `own`, just its parts', so that it needs no files."""
    if own:
        return replace(network, weights=find_weights(network, overrides)[0])
    return replace(
        network,
        parts=tuple(replace(p, network=with_weights(part_network(network, p), {})) for p in network.parts),
    )


def has_weights(network: Network) -> bool:
    """Shipped weights count only if they match, since a user's model may share a bundled one's name."""
    if network.weights or os.path.exists(own_path(network)):
        return True
    shipped = _shipped_folder() / own_path(network).name
    return shipped.exists() and not changes_since(read_trained(shipped, network).weights, network, {})


def part_network(network: Network, part: Part) -> Network:
    return replace(part.network, folder=os.path.join(network.folder, part.folder))


def part_blocks(network: Network) -> tuple[dict[str, Floats], str]:
    """The weights that a network takes from its parts, and where they came from."""
    found = {}
    for part in network.parts:
        try:
            found[part.name] = find_weights(part_network(network, part), {})
        except UntrainedError:  # the part's source may lie in another folder, and training the whole finds it
            raise _untrained(part.network, network) from None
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
