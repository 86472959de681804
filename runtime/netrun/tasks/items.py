"""Items, as a user writes them and as a network takes them."""

import os
import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from attrs import Factory, evolve, frozen

from netc.base.errors import NetcError, UsageError, normal
from netc.base.headers import heading_key
from netc.base.headings import refuse_misspelt
from netc.base.notices import log
from netc.base.tables import InputTable, read_table
from netc.ir.alphabet import Word
from netc.ir.arrays import NONE
from netc.ir.morphology import Stem
from netc.ir.ports import Manner
from netc.ir.task import CORRECT
from netrun.tasks.forms import Form

NO_COMPETITOR = "none"

PRIMING = {"prime": ["primes", "prime word", "prime string"], "soa": ["soas", "soa steps"]}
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
    word: int = 0  # of a phrase
    turn: int = 0
    turns: int = 0


class Rival(NamedTuple):
    """A word that can intrude on a target."""

    name: str
    stem: Stem
    cell: int


@frozen(eq=False)
class Item:
    name: str  # the same however it was written
    intended: Word | None = None  # None until a network that reads has been asked
    inputs: Sequence[Input] = ()
    symbols: Mapping[int, Word] | None = None  # by input port
    note: str = ""
    right: str = CORRECT  # the category of its right response
    forms: tuple[Form, ...] = ()  # of its words
    competitor: str = ""
    rivals: tuple[Rival, ...] = ()
    stems: frozenset[int] = frozenset()  # nodes
    prime: "Item | None" = None
    soa: int | None = None

    @property
    def words(self) -> int:
        return len(self.forms) or 1


def targets_from(wanted: Wanted) -> list[Request]:
    return _requests(wanted, "target", ["targets"], {"competitor": ["competitors"], **PRIMING})


def words_from(wanted: Wanted) -> list[Request]:
    return _requests(wanted, "word", WORD_HEADINGS, PRIMING)


def _requests(
    wanted: Wanted, column: str, aliases: Sequence[str], optional: dict[str, list[str]]
) -> list[Request]:
    if not isinstance(wanted, os.PathLike):
        listed = [wanted] if isinstance(wanted, str) else wanted
        return [Request(normal(each)) if isinstance(each, str) else each for each in listed]
    table = read_table(wanted, {column: aliases}, optional, or_list=True)
    refuse_misspelt(table, optional)
    check_priming(table)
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


def check_priming(table: InputTable) -> None:
    """A column such as `soa_ms` or `prime_text` must not look as if it had been used."""
    for role in PRIMING:
        like = [
            heading for heading in table.headings.values() if role in re.split(r"[\W_]+", heading.casefold())
        ]
        if role in table.columns or not like:
            continue
        if "prime" in table.columns:
            raise NetcError(
                f"{table.name}: '{like[0]}' would be ignored; give the SOA in steps, in a column 'soa'"
            )
        log.warning(
            f"{table.name}: '{like[0]}' is only carried through; a column that acts is headed '{role}'"
        )


def refuse_primes(table: InputTable) -> None:
    """Where each word is one item, and is read once."""
    names = {heading_key(name) for name in ("prime", *PRIMING["prime"])}
    for heading in table.headings.values():
        if heading_key(heading) in names:
            raise NetcError(
                f"{table.name}: the primes in '{heading}' would be ignored here; "
                "give the table to name or decide with --words, or to sweep with --targets"
            )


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
