"""Ports are the only places where symbols meet units."""

from enum import IntEnum

from netc.ir.arrays import NONE
from netc.ir.coding import Coding
from netc.ir.morphology import Morphology
from netc.ir.parameters import Formula
from netc.ir.phonology import Phonology
from netc.ir.records import Record, Variant
from netc.ir.slots import Parts, Positions
from netc.ir.vectors import Columns, Tokens, Vectors


class Manner(IntEnum):
    """How an input acts on a node."""

    SET = 0  # its activation, once
    CLAMP = 1  # its activation, for a while; then it is back at rest
    DRIVE = 2  # its net input, for a while


class TimedInput(Record, frozen=True):
    """Its numbers are parameters."""

    nodes: tuple[int, ...]
    level: int
    manner: Manner = Manner.SET
    cue: int = NONE  # the state whose first arrival its onset counts from; NONE for the start
    onset: int = NONE  # NONE for at once
    duration: int = NONE  # NONE for as long as the target or prime is shown
    measured: Formula = ()  # in place of a level of NONE: a formula of what the layers made of the target


class Pattern(Record, frozen=True):
    name: str
    inputs: tuple[TimedInput, ...]
    responses: dict[str, str] = {}  # noqa: RUF012  # the category of each listed output; the first is intended
    otherwise: str = ""
    is_task: bool = (
        False  # a trial of another kind than naming: it is no word, and is run only when asked for
    )


class Patterns(Variant, frozen=True, eq=False):
    """Targets and primes that are declared one by one."""

    targets: tuple[Pattern, ...]
    primes: tuple[Pattern, ...] = ()

    @property
    def tasks(self) -> list[str]:
        return [target.name for target in self.targets if target.is_task]

    @property
    def sole_target(self) -> str:
        """That which needs no naming, or nothing if there are several."""
        names = [target.name for target in self.targets if not target.is_task]
        return names[0] if len(names) == 1 else ""


class Slots(Variant, frozen=True):
    """Any typed string: each letter sets its node in the group for its position."""

    groups: tuple[int, ...]


LayerPort = Coding | Vectors
Port = Coding | Positions | Parts | Vectors | Columns | Tokens | Morphology | Phonology | Patterns | Slots
