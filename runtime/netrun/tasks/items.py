"""Items, as a user writes them and as a network takes them."""

import os
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from attrs import Factory, evolve, frozen

from netc.base.errors import UsageError, normal
from netc.base.headings import refuse_misspelt
from netc.base.tables import read_table
from netc.ir.alphabet import Word
from netc.ir.arrays import NONE
from netc.ir.ports import Manner
from netc.ir.task import CORRECT
from netrun.tasks.forms import Form

NO_COMPETITOR = "none"

_PRIMING = {"prime": ["primes"], "soa": ["soas"]}
WORD_HEADINGS = ("spelling", "words", "item", "stimulus", "nonword", "string", "orthography", "target")


@frozen
class Request:
    target: str
    competitor: str = ""  # empty: the source's
    place: str = ""  # file and line
    columns: dict[str, str] = Factory(dict)  # the rest of its row
    prime: str = ""
    soa: float | None = None  # None: the source's


Wanted = str | os.PathLike[str] | Sequence[str | Request]  # one, a list, or a table's Path


class Input(NamedTuple):
    """An event whose numbers are still parameters."""

    node: int
    level: int = NONE  # NONE for 1
    manner: Manner = Manner.SET
    delay: int = 0  # steps, on top of its onset
    cue: int = NONE
    onset: int = NONE
    duration: int = NONE


@frozen(eq=False)
class Item:
    name: str  # the same however it was written
    intended: Word | None = None  # None until a network that reads has been asked
    inputs: Sequence[Input] = ()
    symbols: Mapping[int, Word] | None = None  # by input port
    note: str = ""
    right: str = CORRECT  # the category of its right response
    form: Form | None = None
    competitor: str = ""
    stems: frozenset[int] = frozenset()  # nodes
    prime: "Item | None" = None
    soa: int | None = None


def targets_from(wanted: Wanted) -> list[Request]:
    return _requests(wanted, "target", ["targets"], {"competitor": ["competitors"], **_PRIMING})


def words_from(wanted: Wanted) -> list[Request]:
    return _requests(wanted, "word", WORD_HEADINGS, _PRIMING)


def _requests(
    wanted: Wanted, column: str, aliases: Sequence[str], optional: dict[str, list[str]]
) -> list[Request]:
    if not isinstance(wanted, os.PathLike):
        listed = [wanted] if isinstance(wanted, str) else wanted
        return [Request(normal(each)) if isinstance(each, str) else each for each in listed]
    table = read_table(wanted, {column: aliases}, optional, or_list=True)
    refuse_misspelt(table, optional)
    table.announce()
    soas = table.numbers("soa") if "soa" in table.columns else [None] * len(table.records)
    return [
        Request(
            record.cells[column],
            record.cells.get("competitor", "") if "competitor" in optional else "",
            table.place(record),
            table.others(record, (column, *optional)),
            record.cells.get("prime", ""),
            soa,
        )
        for record, soa in zip(table.records, soas, strict=True)
    ]


def overridden(
    requests: list[Request],
    *,
    competitor: str | None = None,
    prime: str | None = None,
    soa: int | None = None,
) -> list[Request]:
    """An option holds for every item, whatever its row says."""
    if competitor:
        requests = [evolve(request, competitor=competitor) for request in requests]
    if prime:
        requests = [evolve(request, prime=prime) for request in requests]
    if soa is not None:
        if not any(request.prime for request in requests):
            raise UsageError("an SOA needs a prime; give --prime, or a column of that name")
        requests = [evolve(request, soa=soa) for request in requests]
    return requests
