"""Reads compiled networks, weights and checkpoints of every released format, and checks them."""

from pathlib import Path

from msgspec.structs import replace

from netc.base import outputs
from netc.ir import storage
from netc.ir.fingerprint import fingerprint
from netc.ir.network import Build, Network, Trained
from netc.ir.validation import validate


def read_build(path: Path) -> Build:
    with storage.opened(path, outputs.COMPILED.name) as contents:
        if contents.format == 1:
            from netc.migration import networks1, records1

            old = contents.decoded(records1.Build)
            build = Build(
                networks1.upgraded(old.network), old.source, old.bundled, old.compiler, old.warnings
            )
        else:
            build = contents.decoded(Build)
        validate(build.network)
    return build


def read_trained(path: Path, meant_for: Network | None = None) -> Trained:
    """`meant_for` is the network that they are wanted for. It is needed if an old file has none of its own."""
    with storage.opened(path, outputs.WEIGHTS.name) as contents:
        trained = _of_format_1(contents, meant_for) if contents.format == 1 else contents.decoded(Trained)
        trained.weights.check()
        if trained.network:
            validate(trained.network)
    return trained


def _of_format_1(contents: storage.Contents, meant_for: Network | None) -> Trained:
    from netc.migration import fingerprints1, networks1, records1

    old = contents.decoded(records1.Trained)
    if old.network is None:
        return Trained(fingerprints1.upgraded(old.weights, meant_for) if meant_for else old.weights, None)
    network = networks1.upgraded(old.network)
    validate(network)
    trained_from = fingerprint(network, network.values(old.weights.overrides))
    return Trained(replace(old.weights, fingerprint=trained_from), network)
