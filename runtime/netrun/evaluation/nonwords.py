"""Scores a model's readings of nonwords against the readings that people gave."""

import os
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from attrs import frozen

from netc.base.errors import NetcError, UsageError
from netc.base.files import PathLike
from netc.base.results import Row
from netc.base.tables import InputTable, Record, read_table
from netc.ir.alphabet import Alphabet, Word
from netrun.evaluation.findings import finding, share, tally
from netrun.learning.model import Model
from netrun.tasks.naming import WORD_HEADINGS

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


def merged(word: Word, mergers: Sequence[tuple[Word, Word]]) -> Word:
    """A word with the source's `score` rules applied from the left, the longest first."""
    result: Word = ()
    while word:
        fitting = (rule for rule in mergers if word[: len(rule[0])] == rule[0])
        written, scored = max(fitting, key=lambda rule: len(rule[0]), default=(word[:1], word[:1]))
        result, word = result + scored, word[len(written) :]
    return result


def read_aloud(model: Model, nonwords: Nonwords) -> tuple[list[Row], list[Row]]:
    """A row for each nonword that is not a training word, and the findings."""
    corpus = model.spec.corpus
    trained = {corpus.words[row].lower() for row in corpus.rows()}
    words = [word for word in nonwords.readings if word not in trained]
    items, unreadable = mark(model, nonwords, words)
    if not any("target" in item for item in items):
        cause = "none has a pronunciation; give them in a column headed 'pronunciation'"
        if not items:
            cause = "each is a training word or has an unknown letter"
        raise NetcError(f"{nonwords.name}: no word of this set can be scored, since {cause}")
    return items, list(
        _findings(nonwords, items, len(nonwords.readings) - len(words), unreadable, bool(model.spec.mergers))
    )


def mark(model: Model, nonwords: Nonwords, words: list[str]) -> tuple[list[Row], int]:
    """A row for each word that can be read, and a count of the others. The corpus supplies missing readings."""
    corpus, alphabet, mergers = model.spec.corpus, model.reader.coding.alphabet, model.spec.mergers
    response = model.respond(words)
    items = []
    for place, said, ended, latency in zip(
        response.read,
        response.readings.said,
        response.readings.ended,
        model.latencies(response.readings),
        strict=True,
    ):
        item: Row = {
            "word": words[place],
            "set": nonwords.name,
            "pronunciation": " ".join(said),
            "latency": float(latency),
            "note": response.notes.get(place, ""),
        }
        item["syllables"] = sum(symbol in alphabet.vowel_of for symbol in said)
        readings, row = nonwords.readings[words[place]], corpus.row_of.get(words[place])
        if not readings and row is not None:
            readings = [(alphabet.without_stress(corpus.symbols(alphabet.column, [row])[0]), 0)]
        if readings:
            plain, votes = alphabet.without_stress(said), defaultdict[Word, float](float)
            for reading, percent in readings:
                votes[merged(reading, mergers)] += percent
            top = max(votes, key=votes.__getitem__)
            item |= {
                "target": " ".join(max(readings, key=lambda r: r[1])[0]),
                "correct": merged(plain, mergers) in votes,
            }
            item["commonest"] = (
                votes.get(merged(plain, mergers)) == votes[top]
                if votes[top]
                else merged(plain, mergers) == top
            )
            item["exact"] = any(plain == reading for reading, _ in readings)
        elif not said or not ended:  # which is wrong whatever was meant
            item["correct"] = False
        items.append(item)
    return items, len(response.problems)


def _findings(
    nonwords: Nonwords, items: list[Row], trained: int, unreadable: int, merges: bool
) -> Iterator[Row]:
    note = "without stress" + ", and with the source's mergers" * merges
    unscored = sum("target" not in item for item in items)
    if items := [item for item in items if "target" in item]:
        yield finding(
            "accuracy",
            nonwords.name,
            "any attested reading",
            share([item["correct"] for item in items]),
            note=note,
        )
        yield finding(
            "accuracy",
            nonwords.name,
            "the commonest reading",
            share([item["commonest"] for item in items]),
            note=note,
        )
        if merges:
            yield finding(
                "accuracy",
                nonwords.name,
                "any attested reading, without mergers",
                share([item["exact"] for item in items]),
            )
    yield tally(nonwords.name, "left out, as training words", trained)
    yield tally(nonwords.name, "left out, for unknown letters", unreadable)
    yield tally(nonwords.name, "not scored, for want of a pronunciation", unscored)
