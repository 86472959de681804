"""What a training starts from: random weights, trained ones that may have been lesioned, or a checkpoint."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from netc.base.errors import NetcError, UsageError
from netc.base.files import PathLike
from netc.base.notices import log
from netc.ir.fingerprint import differences, fingerprint
from netc.ir.network import Network
from netc.ir.weights import Weights
from netc.stored import read_trained
from netc.trained import changes_since, find_weights, identity, starting_blocks
from netrun.engine.conditions import Conditions
from netrun.engine.damage import Damage
from netrun.engine.lesions import Lesion
from netrun.learning.schedule import Schedule
from netrun.provenance import chosen_seed
from netrun.threads import thread_count

_SHAPE = ("layers", "wiring", "codings")  # what a fingerprint says of the weights themselves


class Asked(NamedTuple):
    """None for what is left to the default, or to the checkpoint."""

    seed: int | None
    updates: int | None
    threads: int | None


def going_on_from(network: Network, path: PathLike, overrides: Mapping[str, float]) -> Network:
    """The network holding another's weights. Its corpus and its recipe may differ."""
    trained = read_trained(Path(path), network)
    known = {parameter.name for parameter in network.parameters if parameter.used}
    kept = {name: value for name, value in trained.weights.overrides.items() if name in known}
    ours = fingerprint(network, network.values(kept | dict(overrides)))
    changed = differences(
        *({part: each[part] for part in _SHAPE} for each in (trained.weights.fingerprint, ours))
    )
    if not changed and trained.network and _units(trained.network) != _units(network):
        changed = "units"
    if changed:
        raise NetcError(
            f"{path}: {network.name} cannot go on from these weights, because its {changed} differ"
        )
    return replace(network, weights=replace(trained.weights, overrides=kept))


def _units(network: Network) -> set[tuple[str, ...]]:
    return {port.units for port in network.layer_ports}


def lesioned(
    network: Network, lesions: Sequence[str | Lesion], seed: int, overrides: Mapping[str, float]
) -> Network:
    """The network holding its trained weights after a lesion. What that removes stays removed."""
    weights = network.weights or find_weights(network, overrides).weights
    parsed = Conditions(lesions=lesions).lesions
    damage = Damage(network, weights.blocks, parsed, seed)
    if damage.noise.any() or damage.of_radial or damage.network is not network or not damage.kept.all():
        raise NetcError(
            "only a lesion of layers' weights or units lasts through training; for noise, set train.noise"
        )
    plastic = dict(weights.plastic)
    for name, gone in damage.gone.items():
        plastic[name] = np.where(gone, np.float32(0), plastic.get(name, np.float32(1)))
    blocks = {
        name: np.where(weights.plastic[name] > 0, block, weights.blocks[name])
        if name in weights.plastic
        else block
        for name, block in damage.blocks.items()
    }
    history = " ".join(filter(None, [weights.lesions, *map(str, parsed)]))
    return replace(network, weights=replace(weights, blocks=blocks, plastic=plastic, lesions=history))


def fresh_start(network: Network, asked: Asked, overrides: dict[str, float]) -> Weights:
    """The record of a training that has made no update yet."""
    earlier = network.weights
    if earlier:
        log.info(f"going on from weights whose last training had {earlier.updates:,} updates")
        overrides = earlier.overrides | overrides
    values = network.values(overrides)
    return Weights(
        blocks={},
        fingerprint=fingerprint(network, values),
        seed=chosen_seed(asked.seed),
        threads=thread_count(asked.threads),
        updates=0,
        planned=Schedule(network.phases, values, asked.updates).total,
        curve=(),
        overrides=overrides,
        started_from=identity(starting_blocks(network)),
        lesions=earlier.lesions if earlier else "",
        plastic=earlier.plastic if earlier else {},
    )


def resumed(network: Network, checkpoint: Path, asked: Asked, overrides: dict[str, float]) -> Weights:
    start = read_trained(checkpoint, network).weights
    if changed := changes_since(start, network, overrides):
        raise NetcError(
            f"{checkpoint}: cannot be resumed, because the {changed} changed; --force starts again"
        )
    for option, given, recorded in zip(
        Asked._fields, asked, (start.seed, start.planned, start.threads), strict=True
    ):
        if given not in (None, recorded):
            raise UsageError(f"{checkpoint}: was started with --{option} {recorded}, and goes on with that")
    log.info(f"resuming after update {start.updates:,}, with seed {start.seed} and {start.threads} threads")
    return start
