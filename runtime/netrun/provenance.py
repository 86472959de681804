"""What a result needs to carry for someone to get it again."""

import secrets
from collections.abc import Mapping
from importlib.resources import files
from pathlib import Path

import netc
from netc.base.errors import require_range
from netc.base.notices import log
from netc.base.results import Row
from netc.base.version import VERSION
from netc.ir.network import Network


def chosen_seed(seed: int | None, *, matters: bool = True) -> int:
    """The seed given, or a new one, which is reported if anything random depends on it."""
    if seed is not None:
        require_range("the seed", seed, 0, 2**63 - 1)
        return seed
    if not matters:
        return 0
    drawn = secrets.randbelow(10**9)
    log.info(f"seed {drawn} (give --seed {drawn} to get the same results again)")
    return drawn


def provenance(network: Network, overrides: Mapping[str, float] | None = None, **more: object) -> Row:
    changed = " ".join(f"{name}={value:.12g}" for name, value in (overrides or {}).items())
    return {
        "network": network.name,
        "version": VERSION,
        "source_hash": network.source_hash,
        **more,
        "overrides": changed,
    }


def bundled(name: str) -> Network:
    """A model as it was shipped, whatever files of that name lie in the working folder."""
    return netc.load(Path(str(files("netc.networks"))).resolve() / f"{name}.net")
