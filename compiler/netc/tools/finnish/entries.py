"""Reads a table of words: the user's own, or Kotus's word list as it is downloaded."""

import re
from collections import Counter
from functools import cache

from attrs import define

from netc.base.errors import NetcError
from netc.base.files import PathLike
from netc.base.headings import refuse_misspelt
from netc.base.tables import InputTable, Record, read_table

CLASS_HEADINGS = ("class", "taivutustiedot", "inflection")
_REQUIRED = {
    "lemma": ("lemma", "hakusana", "word", "noun", "sana"),
    "class": CLASS_HEADINGS,
}
_OPTIONAL = {
    "gradation": ("gradation", "astevaihtelu"),
    "frequency": ("frequency", "freq", "count"),
    "head": ("head", "last part"),
    "number": ("number",),
    "homonym": ("homonymia",),
    "word_class": ("sanaluokka",),
}
_INFLECTION = re.compile(r"\(?(\d+)(?:[.,]0)?\s*[*-]?\s*(\()?([A-M])?\)*", re.IGNORECASE)
_PLURAL_CLASS = re.compile(r",?\s*\(?mon\.\s*(\d{1,3})\)?")  # Kotus's `8, (mon.7)`
_TYPOGRAPHY = str.maketrans("‑‐–’", "---'")

NOUN, ADJECTIVE, NUMERAL, VERB = "substantive", "adjective", "numeral", "verb"
_VERB_CLASSES = range(52, 79)
# In the order in which they count for a word that has several.
_WORD_CLASSES = {
    NOUN: ("substantiivi", "noun", "substantive"),
    NUMERAL: ("numeraali", "järjestysluku", "numeral"),
    ADJECTIVE: ("adjektiivi", "adjective"),
    "pronoun": ("pronomini", "pronoun"),
    VERB: ("verbi", "verb"),
    "particle": (
        *("adverbi", "adverb", "interjektio", "interjection", "partikkeli", "particle"),
        *("postpositio", "postposition", "prepositio", "preposition", "kieltoverbi"),
        *("konjunktio", "alistuskonjunktio", "rinnastuskonjunktio", "conjunction"),
    ),
}


@define(eq=False)
class Entry:
    place: str
    lemma: str
    number: int | None = None  # Kotus's class; None for a compound that goes as its last part
    gradation: str = ""
    second_gradation: str | None = None  # of its second stem, where gradation is optional
    plural_number: int | None = None  # the class of its plural, if that differs
    also_compound: bool = False  # it has class 50 or 51 after a class of its own
    frequency: float | None = None
    head: str = ""
    plural_only: bool | None = None  # None if the table does not say
    homonym: str = ""
    word_class: str = ""  # empty if the table does not say
    problem: str = ""
    name: str = ""  # of its stem

    @property
    def declines(self) -> bool:
        """Whether its word class may be one that the network has forms for."""
        return self.word_class in ("", NOUN, ADJECTIVE, NUMERAL)

    @property
    def goes_as_its_parts(self) -> bool:
        return self.number in (None, 50, 51)

    @property
    def inflection(self) -> tuple[int | None, str]:
        return self.number, self.gradation


def read_words(path: PathLike) -> InputTable:
    table = read_table(path, _REQUIRED, _OPTIONAL)
    refuse_misspelt(table, _OPTIONAL)
    return table


def read_entries(path: PathLike) -> list[Entry]:
    return entries_of(read_words(path))


def entries_of(table: InputTable) -> list[Entry]:
    frequencies = table.numbers("frequency") if "frequency" in table.columns else [None] * len(table.records)
    return [
        _entry(table, record, frequency) for record, frequency in zip(table.records, frequencies, strict=True)
    ]


def _entry(table: InputTable, record: Record, frequency: float | None) -> Entry:
    cells = {name: "" if cell in ("-", "NA") else cell for name, cell in record.cells.items()}
    entry = Entry(table.place(record), cells["lemma"].translate(_TYPOGRAPHY), frequency=frequency)
    entry.head = cells.get("head", "").translate(_TYPOGRAPHY).lower()
    entry.homonym = cells.get("homonym", "")
    try:
        entry.word_class = _word_class(cells.get("word_class", ""))
        _set_inflection(entry, cells["class"], cells.get("gradation", ""))
        if not entry.word_class and entry.number in _VERB_CLASSES:
            entry.word_class = VERB
        said = cells.get("number", "").casefold()
        if said not in ("", "sg", "pl"):
            raise NetcError(f"its number is '{cells['number']}'; write pl for a plural-only noun, or else sg")
        entry.plural_only = said == "pl" if said else None
        if frequency is not None and not 0 <= frequency <= 1e12:
            raise NetcError("its frequency must be from 0 to 1e12")
    except NetcError as error:
        entry.problem = str(error)
    return entry


@cache
def _word_class(cell: str) -> str:
    given = set(re.findall(r"\w+", cell.casefold()))
    if not given:
        return ""
    for ours, names in _WORD_CLASSES.items():
        if given.intersection(names):
            return ours
    raise NetcError(f"'{cell}' is not a word class, such as noun, adjective or numeral")


def _set_inflection(entry: Entry, classes: str, gradations: str) -> None:
    """The first of the classes given, as `5*A, 7` or as `5/7` and `A/-`. Of 51 and 50, it is 50."""
    if not classes:
        return
    if plural := _PLURAL_CLASS.search(classes):
        entry.plural_number = int(plural[1])
    choices = [choice.strip() for choice in re.split(r"/|,(?!0$)", _PLURAL_CLASS.sub("", classes))]
    found = _INFLECTION.fullmatch(choices[0])
    if not found:
        raise NetcError(f"'{classes}' is not an inflection class, such as 9 or 9*A")
    number, bracket, own_letter = found.groups("")
    first, *others = re.split("[/,]", gradations)
    letter = _letter(first)
    if letter and own_letter and letter != own_letter.upper():
        raise NetcError(f"its class says gradation {own_letter}, but its gradation is {letter}")
    entry.number = int(number[:6])
    if entry.number == 51 and "50" in choices:
        entry.number = 50
    entry.also_compound = "50" in choices[1:] or "51" in choices[1:]
    entry.gradation = letter or own_letter.upper()
    if others and len(choices) == 1 and _letter(others[0]) != entry.gradation:
        entry.second_gradation = _letter(others[0])
    elif entry.gradation and "(" in bracket + first:
        entry.second_gradation = ""
        if entry.number == 48:  # there the stem that is like the lemma is the usual one: viiveen, viipeen
            entry.gradation, entry.second_gradation = "", entry.gradation


def _letter(gradation: str) -> str:
    letter = gradation.strip("*()- ").upper()
    if not re.fullmatch("[A-M]?", letter):
        raise NetcError(f"'{gradation}' is not a gradation from A to M")
    return letter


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
