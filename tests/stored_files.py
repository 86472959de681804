"""The files of format 1, and what is asked of them. `stored/results.json` holds the answers of netc 0.1.0."""

import shutil
from pathlib import Path
from unittest import mock

import netc
import netrun

STORED = Path(__file__).parent / "stored"

TARGETS = {
    "naming.netc": ["cat"],
    "typed.netc": ["at", "_n", "i_"],
    "prefixed.netc": ["ma:pl.ine", "tä:pl.ine", "tä:sg.nom"],
}
WORDS = ["at", "tait", "mati", "mat", "imma"]


def stored_network(name):
    """As it would be opened without its source."""
    # With its bundled source in sight, a compiled file would be rebuilt, and written again.
    with mock.patch("netc.builds.bundled_folder", lambda: Path("nowhere")):
        return netc.load(STORED / name)


def copy_here(*patterns):
    for pattern in patterns:
        for path in STORED.glob(pattern):
            shutil.copy(path, ".")


def slips(network, targets):
    table = netrun.produce(network, targets, runs=500, seed=1)
    return {
        f"{row['target']} {row['output']}": [row["category"], row["count"], row["first_run"], row["steps"]]
        for row in table
    }


def readings(network):
    return {row["word"]: [row["pronunciation"], row["latency"]] for row in netrun.name(network, WORDS)}


def decisions(network):
    return {row["word"]: [row["decision"], row["latency"]] for row in netrun.decide(network, WORDS)}
