"""Reads a corpus: a table with headings, or a pronouncing dictionary as WikiPron and CMUdict give it."""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from pathlib import Path

from netc.base.errors import NetcError, normal
from netc.base.files import WORKBOOK_SUFFIXES, PathLike, decoded, read_bytes
from netc.base.headers import ColumnError, heading_key
from netc.base.tables import InputTable, Record, Records, read_table
from netc.data.transcriptions import is_arpabet

SPELLING, PRONUNCIATION, SPLIT = "spelling", "pronunciation", "split"
NAMES = ("example", "name", "item", "id")  # headings of a column that names examples

# Other headings that users give these columns.
HEADINGS = {
    SPELLING: ("spelling", "word", "orthography"),
    PRONUNCIATION: ("pronunciation", "phonemes", "phonology", "transcription", "ipa", "pron"),
    "frequency": ("frequency", "freq", "count"),
    SPLIT: ("split", "set"),
}
_CMUDICT_COMMENT = ";;;"
_CMUDICT_ENTRY = re.compile(r"(\S+?)(?:\([0-9]+\))?\s+([A-Z0-9 ]+?)\s*(?:#.*)?")


def read_corpus(path: PathLike, required: Collection[str], optional: Iterable[str] = ()) -> InputTable:
    """Besides these columns, it finds the usual ones."""
    is_of_words = (
        set(required) <= {SPELLING, PRONUNCIATION} and Path(path).suffix.lower() not in WORKBOOK_SUFFIXES
    )
    if is_of_words and (table := _cmudict(path, read_bytes(path))):
        return table
    others = {name: HEADINGS.get(name, ()) for name in (*HEADINGS, *optional) if name not in required}
    try:
        return read_table(path, {name: HEADINGS.get(name, ()) for name in required}, others)
    except ColumnError:
        if is_of_words and (table := _wikipron(path, decoded(path, read_bytes(path)))):
            return table
        raise


def naming_column(table: InputTable, candidates: Iterable[str]) -> str | None:
    """The one by which a row is known: its spelling, or else the first of some that the table has."""
    columns = {heading_key(column): column for column in reversed(table.columns)}
    return next((columns[key] for key in map(heading_key, (SPELLING, *candidates)) if key in columns), None)


def _entries(
    path: PathLike, form: str, rows: list[tuple[int, str, str]], skipped: Counter[str]
) -> InputTable:
    records = [
        Record(line, {SPELLING: normal(word), PRONUNCIATION: normal(said)}) for line, word, said in rows
    ]
    headings = {SPELLING: SPELLING, PRONUNCIATION: PRONUNCIATION}
    return InputTable(
        str(path), "\t", 0, headings, Records.of(records, headings), skipped, [f"entry of {form}"]
    )


def _cmudict(path: PathLike, data: bytes) -> InputTable | None:
    """Its numbered releases open with comments, and are in Latin-1."""
    has_comments = data.startswith(_CMUDICT_COMMENT.encode())
    first = _CMUDICT_ENTRY.fullmatch(data[:1000].decode("latin-1").partition("\n")[0])
    if not has_comments and not (first and all(map(is_arpabet, first[2].split()))):
        return None
    text = data.decode("latin-1") if has_comments else decoded(path, data)
    rows, skipped = [], Counter[str]()
    for number, line in enumerate(text.rstrip().split("\n"), 1):
        if not line.strip() or line.startswith(_CMUDICT_COMMENT):
            skipped["commented out" if line.strip() else "empty"] += 1
        elif entry := _CMUDICT_ENTRY.fullmatch(line.strip()):
            rows.append((number, entry[1].lower(), entry[2]))
        else:
            raise NetcError(f"{path}:{number}: a line of CMUdict is a word and its ARPAbet, and this is not")
    if not rows:
        raise NetcError(f"{path}: has no entries")
    return _entries(path, "CMUdict", rows, skipped)


def _wikipron(path: PathLike, text: str) -> InputTable | None:
    """A word, a tab, and sounds with spaces between. A first line with none between its letters would be a header."""
    lines = [(number, line.strip().split("\t")) for number, line in enumerate(text.rstrip().split("\n"), 1)]
    filled = [(number, cells) for number, cells in lines if any(cells)]
    spaced = sum(len(cells) == 2 and " " in cells[1] for _, cells in filled)
    first = filled[0][1][-1].split() if filled else []
    if spaced <= len(filled) / 2 or any(sum(map(str.isalpha, sound)) > 4 for sound in first):
        return None
    for number, cells in filled:
        if len(cells) != 2:
            raise NetcError(
                f"{path}:{number}: a line of WikiPron is a word, a tab and its sounds, and this is not"
            )
    rows = [(number, word.strip(), said.strip()) for number, (word, said) in filled]
    return _entries(path, "WikiPron", rows, Counter({"empty": len(lines) - len(filled)}))
