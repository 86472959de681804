"""How long jobs speak to their caller: notices through `logging`, progress through a callback."""

import logging
from collections.abc import Callable

log = logging.getLogger("netc")

Progress = Callable[[int, int, str], None]  # done, total, a few words on the state of the job


def no_progress(done: int, total: int, status: str) -> None:
    """The callback for callers who are not watching."""
