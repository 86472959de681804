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
from netrun.learning.naming import WORD_HEADINGS, Model

_OPTIONAL = {"pronunciation": ("pronunciation", "phonemes", "reading", "ipa", "transcription"), "percent": ("percent", "count", "share", "proportion")}


@frozen
class Nonwords:
    name: str
    readings: dict[str, list[tuple[Word, float]]]  # each with how common it is; none, if the table gives none


def read_nonwords(path: PathLike, alphabet: Alphabet) -> Nonwords:
    table = read_table(path, {"word": WORD_HEADINGS}, _OPTIONAL, or_list=True)
    shares = table.numbers("percent") if "percent" in table.columns else [None] * len(table.records)
    readings: dict[str, list[tuple[Word, float]]] = defaultdict(list)
    for record, percent in zip(table.records, shares, strict=True):
        known = readings[record.cells["word"].lower()]
        if "pronunciation" in table.columns:
            try:
                known.append((alphabet.without_stress(alphabet.read(record.cells["pronunciation"])), percent or 0))
            except NetcError as error:
                raise NetcError(f"{table.place(record)}: {error}") from None
    return Nonwords(Path(path).stem, dict(readings))


def merged(word: Word, mergers: Sequence[tuple[Word, Word]]) -> Word:
    """A word with the source's `score` rules applied from the left, the longest first."""
    result: Word = ()
    while word:
        fitting = (rule for rule in mergers if word[: len(rule[0])] == rule[0])
        written, scored = max(fitting, key=lambda rule: len(rule[0]), default=(word[:1], word[:1]))
        result, word = result + scored, word[len(written) :]
    return result


def read_aloud(model: Model, nonwords: Nonwords) -> tuple[list[Row], list[Row]]:
    """A row for each nonword that can be scored, and the findings."""
    corpus, alphabet, mergers = model.spec.corpus, model.reader.coding.alphabet, model.spec.mergers
    trained = {corpus.words[row].lower() for row in corpus.rows()}
    words = [word for word in nonwords.readings if word not in trained]
    response = model.respond(words)
    items = []
    for place, said, latency in zip(response.read, response.readings.said, model.latencies(response.readings), strict=True):
        item: Row = {"word": words[place], "set": nonwords.name, "pronunciation": " ".join(said), "latency": float(latency)}
        item["syllables"] = sum(symbol in alphabet.vowel_of for symbol in said)
        if readings := nonwords.readings[words[place]]:
            plain, votes = alphabet.without_stress(said), defaultdict[Word, float](float)
            for reading, percent in readings:
                votes[merged(reading, mergers)] += percent
            top = max(votes, key=votes.__getitem__)
            item |= {"target": " ".join(max(readings, key=lambda r: r[1])[0]), "correct": merged(plain, mergers) in votes}
            item["commonest"] = votes.get(merged(plain, mergers)) == votes[top] if votes[top] else merged(plain, mergers) == top
            item["exact"] = any(plain == reading for reading, _ in readings)
        items.append(item)
    return items, list(_findings(nonwords, items, len(nonwords.readings) - len(words), len(response.problems), bool(mergers)))


def _findings(nonwords: Nonwords, items: list[Row], trained: int, unreadable: int, merges: bool) -> Iterator[Row]:
    note = "without stress" + ", and with the source's mergers" * merges
    if items and "correct" in items[0]:
        yield finding("accuracy", nonwords.name, "any attested reading", share([item["correct"] for item in items]), note=note)
        yield finding("accuracy", nonwords.name, "the commonest reading", share([item["commonest"] for item in items]), note=note)
        if merges:
            yield finding("accuracy", nonwords.name, "any attested reading, without mergers", share([item["exact"] for item in items]))
    yield tally(nonwords.name, "left out, as training words", trained)
    yield tally(nonwords.name, "left out, for unknown letters", unreadable)
