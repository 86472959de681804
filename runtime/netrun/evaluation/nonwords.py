"""Reads lists of nonwords, with the readings that people gave."""

import os
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from pathlib import Path

from attrs import frozen

from netc.base.errors import NetcError, UsageError
from netc.base.files import PathLike
from netc.base.tables import InputTable, Record, read_table
from netc.ir.alphabet import Alphabet, Word
from netrun.tasks.items import WORD_HEADINGS, refuse_primes

PRONUNCIATION = {"pronunciation": ("phonemes", "reading", "ipa", "transcription", "pron", "phonology")}
_OPTIONAL = {**PRONUNCIATION, "set": (), "percent": ("count", "share", "proportion")}


@frozen
class Nonwords:
    name: str
    readings: dict[str, list[tuple[Word, float]]]  # each with how common it is; none, if the table gives none


def names_for(paths: Sequence[PathLike], taken: Collection[str] = ()) -> list[str]:
    """A name for each file's set: the file's own, or its whole path where that would be another's too."""
    for index, path in enumerate(paths):
        if any(os.path.realpath(path) == os.path.realpath(other) for other in paths[:index]):
            raise UsageError(f"{path} is given twice")
    uses = Counter([*(Path(path).stem for path in paths), *taken])
    return [
        Path(path).stem if uses[Path(path).stem] == 1 else _unused(os.fspath(path), taken) for path in paths
    ]


def _unused(name: str, taken: Collection[str]) -> str:
    return f"./{name}" if name in taken else name


def read_word_sets(
    paths: Sequence[PathLike], alphabet: Alphabet, taken: Collection[str] = ()
) -> list[Nonwords]:
    """A set for each file or, in one with a `set` column, for each value. None has a name that is `taken`."""
    names = names_for(paths, taken)
    files = [_read_sets(path, alphabet) for path in paths]
    uses = Counter([*taken, *names, *(label for sets in files for label in sets)])
    found = []
    for name, sets in zip(names, files, strict=True):
        for label, readings in sets.items():
            if not label:
                found.append(Nonwords(name, readings))
            else:
                found.append(Nonwords(label if uses[label] == 1 else f"{name}: {label}", readings))
    return found


def _read_sets(path: PathLike, alphabet: Alphabet) -> dict[str, dict[str, list[tuple[Word, float]]]]:
    table = read_table(path, {"word": WORD_HEADINGS}, _OPTIONAL, or_list=True)
    refuse_primes(table)
    shares = table.numbers("percent") if "percent" in table.columns else [None] * len(table.records)
    sets: dict[str, dict[str, list[tuple[Word, float]]]] = defaultdict(dict)
    repeats = 0
    for record, percent in zip(table.records, shares, strict=True):
        words, word = sets[record.cells.get("set", "")], record.cells["word"].lower()
        said = pronunciation_in(table, record, alphabet)
        repeats += word in words and not said
        readings = words.setdefault(word, [])
        if said:
            readings.append((said, percent or 0))
    table.announce({"repeating a word": repeats})
    return sets


def pronunciation_in(table: InputTable, record: Record, alphabet: Alphabet) -> Word:
    """A row's pronunciation without stress; empty if it has none."""
    if not record.cells.get("pronunciation"):
        return ()
    try:
        return alphabet.without_stress(alphabet.read(record.cells["pronunciation"]))
    except NetcError as error:
        raise NetcError(f"{table.place(record)}: {error}") from None
