"""The items of a production job: targets with their competitors, from the call or from a table."""

import os
from collections.abc import Sequence

from attrs import Factory, frozen

from netc.base.files import PathLike
from netc.base.headings import refuse_misspelt
from netc.base.tables import read_table
from netrun.production.slips import CORRECT
from netrun.production.targets import Target

NO_COMPETITOR = "none"


@frozen
class Request:
    """An item as the user wrote it."""

    target: str
    competitor: str = ""  # empty: the source's
    place: str = ""  # file and line
    columns: dict[str, str] = Factory(dict)  # the rest of its row


@frozen(eq=False)
class Item:
    """An item as the network takes it."""

    name: str  # the same however the target was written
    intended: str
    starts: list[tuple[int, int, str]]  # node, step, and the parameter that it starts at, or "" for 1
    competitor: str = ""
    stem_nodes: tuple[int, ...] = ()
    target: Target | None = None
    right: str = CORRECT  # the category of its right response
    repeat: int = 0  # how often the job has had the same item before

    @property
    def stream(self) -> tuple[str, ...]:
        """What names its noise. A repeat draws its own, since its runs are counted as new ones."""
        if self.repeat:
            return self.name, self.competitor, f"repeat {self.repeat}"
        return self.name, self.competitor


def read_requests(path: PathLike) -> list[Request]:
    optional = {"competitor": ["competitors"]}
    table = read_table(path, {"target": ["targets"]}, optional, or_list=True)
    refuse_misspelt(table, optional)
    table.announce()
    return [
        Request(
            r.cells["target"],
            r.cells.get("competitor", ""),
            table.place(r),
            table.others(r, ("target", "competitor")),
        )
        for r in table.records
    ]


def requests_from(targets: str | os.PathLike[str] | Sequence[str | Request]) -> list[Request]:
    """One target, a list of them, or the path of a table (as a Path, since a str is a target)."""
    if isinstance(targets, os.PathLike):
        return read_requests(targets)
    listed = [targets] if isinstance(targets, str) else targets
    return [Request(target) if isinstance(target, str) else target for target in listed]
