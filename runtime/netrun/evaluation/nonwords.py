"""Scores a model's readings of nonwords against the readings that people gave."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from attrs import frozen

from netc.base.errors import NetcError
from netc.base.files import PathLike
from netc.base.results import Row
from netc.base.tables import read_table
from netc.ir.alphabet import Alphabet, Word
from netrun.evaluation.findings import finding, share, tally
from netrun.learning.model import Model
from netrun.learning.naming import WORD_HEADINGS

_OPTIONAL = {
    "set": ("set",),
    "pronunciation": ("pronunciation", "phonemes", "reading", "ipa", "transcription"),
    "percent": ("percent", "count", "share", "proportion"),
}


@frozen
class Nonwords:
    name: str
    readings: dict[str, list[tuple[Word, float]]]  # each with how common it is; none, if the table gives none


def read_word_sets(path: PathLike, alphabet: Alphabet) -> list[Nonwords]:
    """A list of words, named after its file; or several, if it has a `set` column."""
    table = read_table(path, {"word": WORD_HEADINGS}, _OPTIONAL, or_list=True)
    shares = table.numbers("percent") if "percent" in table.columns else [None] * len(table.records)
    sets: dict[str, dict[str, list[tuple[Word, float]]]] = defaultdict(dict)
    for record, percent in zip(table.records, shares, strict=True):
        known = sets[record.cells.get("set") or Path(path).stem].setdefault(record.cells["word"].lower(), [])
        if record.cells.get("pronunciation"):
            try:
                known.append(
                    (alphabet.without_stress(alphabet.read(record.cells["pronunciation"])), percent or 0)
                )
            except NetcError as error:
                raise NetcError(f"{table.place(record)}: {error}") from None
    return [Nonwords(name, readings) for name, readings in sets.items()]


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
    return items, list(
        _findings(nonwords, items, len(nonwords.readings) - len(words), unreadable, bool(model.spec.mergers))
    )


def mark(model: Model, nonwords: Nonwords, words: list[str]) -> tuple[list[Row], int]:
    """A row for each word that can be read, and a count of the others. The corpus supplies missing readings."""
    corpus, alphabet, mergers = model.spec.corpus, model.reader.coding.alphabet, model.spec.mergers
    response = model.respond(words)
    items = []
    for place, said, latency in zip(
        response.read, response.readings.said, model.latencies(response.readings), strict=True
    ):
        item: Row = {
            "word": words[place],
            "set": nonwords.name,
            "pronunciation": " ".join(said),
            "latency": float(latency),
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
        items.append(item)
    return items, len(response.problems)


def _findings(
    nonwords: Nonwords, items: list[Row], trained: int, unreadable: int, merges: bool
) -> Iterator[Row]:
    note = "without stress" + ", and with the source's mergers" * merges
    if items := [item for item in items if "correct" in item]:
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
