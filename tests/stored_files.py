"""The files of format 1, opened as they would be without their sources."""

from pathlib import Path
from unittest import mock

import netc

STORED = Path(__file__).parent / "stored"


def stored_network(name):
    # With its bundled source in sight, a compiled file would be rebuilt, and written again.
    with mock.patch("netc.builds.bundled_folder", lambda: Path("nowhere")):
        return netc.load(STORED / name)
