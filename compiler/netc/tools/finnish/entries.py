"""Reads a table of nouns: the user's own, or Kotus's word list as it is downloaded."""

import re
from collections import Counter

from attrs import define

from netc.base.errors import NetcError
from netc.base.files import PathLike
from netc.base.headings import refuse_misspelt
from netc.base.tables import InputTable, Record, read_table

_REQUIRED = {
    "lemma": ("lemma", "hakusana", "word", "noun", "sana"),
    "class": ("class", "taivutustiedot", "inflection"),
}
_OPTIONAL = {
    "gradation": ("gradation", "astevaihtelu"),
    "frequency": ("frequency", "freq", "count"),
    "head": ("head", "last part"),
    "number": ("number",),
    "homonym": ("homonymia",),
    "word_class": ("sanaluokka",),
}
_INFLECTION = re.compile(r"\(?(\d+)(?:[.,]0)?\s*[*-]?\s*\(?([A-M])?\)*", re.IGNORECASE)
_TYPOGRAPHY = str.maketrans("‑‐–’", "---'")


@define(eq=False)
class Entry:
    place: str
    lemma: str
    number: int | None = None  # Kotus's class; None for a compound that goes as its last part
    gradation: str = ""
    frequency: float | None = None
    head: str = ""
    plural_only: bool | None = None  # None if the table does not say
    homonym: str = ""
    is_noun: bool = True  # other words help to take compounds apart
    problem: str = ""
    name: str = ""  # of its stem


def read_entries(path: PathLike) -> list[Entry]:
    table = read_table(path, _REQUIRED, _OPTIONAL)
    refuse_misspelt(table, _OPTIONAL)
    frequencies = table.numbers("frequency") if "frequency" in table.columns else [None] * len(table.records)
    return [
        _entry(table, record, frequency) for record, frequency in zip(table.records, frequencies, strict=True)
    ]


def _entry(table: InputTable, record: Record, frequency: float | None) -> Entry:
    cells = {name: "" if cell in ("-", "NA") else cell for name, cell in record.cells.items()}
    entry = Entry(table.place(record), cells["lemma"].translate(_TYPOGRAPHY), frequency=frequency)
    entry.head = cells.get("head", "").translate(_TYPOGRAPHY).lower()
    entry.homonym, entry.is_noun = (
        cells.get("homonym", ""),
        "substantiivi" in cells.get("word_class", "substantiivi"),
    )
    try:
        entry.number, entry.gradation = _inflection(cells["class"], cells.get("gradation", ""))
        said = cells.get("number", "").casefold()
        if said not in ("", "sg", "pl"):
            raise NetcError(f"its number is '{cells['number']}'; write pl for a plural-only noun, or else sg")
        entry.plural_only = said == "pl" if said else None
        if frequency is not None and not 0 <= frequency <= 1e12:
            raise NetcError("its frequency must be from 0 to 1e12")
    except NetcError as error:
        entry.problem = str(error)
    return entry


def _inflection(classes: str, gradations: str) -> tuple[int | None, str]:
    """The first of the classes given, as `5*A, 7` or as `5/7` and `A/-`. Of 51 and 50, it is 50."""
    if not classes:
        return None, ""
    choices = [choice.strip() for choice in re.split(r"/|,(?!0$)", classes)]
    found = _INFLECTION.fullmatch(choices[0])
    if not found:
        raise NetcError(f"'{classes}' is not an inflection class, such as 9 or 9*A")
    letter = re.split("[/,]", gradations)[0].strip("*()- ").upper()
    if not re.fullmatch("[A-M]?", letter):
        raise NetcError(f"'{gradations}' is not a gradation from A to M")
    if letter and found[2] and letter != found[2].upper():
        raise NetcError(f"its class says gradation {found[2]}, but its gradation is {letter}")
    number = int(found[1][:6])
    return 50 if number == 51 and "50" in choices else number, letter or (found[2] or "").upper()


def name_stems(entries: list[Entry]) -> None:
    """Homonyms are numbered: as Kotus numbers them, or else in order."""
    uses, seen = Counter(entry.lemma for entry in entries), Counter[str]()
    taken = {entry.lemma for entry in entries if uses[entry.lemma] == 1}
    for entry in entries:
        entry.name = entry.lemma
        if uses[entry.lemma] > 1:
            entry.name += entry.homonym
            while entry.name == entry.lemma or entry.name in taken:
                seen[entry.lemma] += 1
                entry.name = f"{entry.lemma}{seen[entry.lemma]}"
            taken.add(entry.name)
