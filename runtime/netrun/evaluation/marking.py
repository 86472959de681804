"""Scores a model's readings of a list of words against the readings that people gave."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import pandas as pd

from netc.base.errors import NetcError
from netc.ir.alphabet import Alphabet, Word, rewritten
from netrun.evaluation.findings import Finding, accuracy, tally
from netrun.evaluation.nonwords import Nonwords
from netrun.evaluation.subject import Subject


class Mark(NamedTuple):
    """None stands where there is no pronunciation to judge by."""

    target: str | None = None  # the commonest reading
    correct: bool | None = None  # any attested reading, after the mergers
    commonest: bool | None = None
    exact: bool | None = None  # any attested reading, without the mergers


def syllable_counts(words: pd.Series, alphabet: Alphabet) -> list[int]:
    return [sum(map(alphabet.vowel_of.__contains__, word)) for word in words]


def mark(subject: Subject, nonwords: Nonwords) -> pd.DataFrame:
    """A row for each word that can be read, with its Mark. The corpus supplies missing readings."""
    read = subject.read(list(nonwords.readings))
    marks = []
    for word, said, ended in zip(read["word"], read["said"], read["ended"], strict=True):
        if readings := nonwords.readings[word] or _corpus_readings(subject, word):
            marks.append(_judged(subject.spoken.without_stress(said), readings, subject.mergers))
        elif said and ended:
            marks.append(Mark())
        else:  # which is wrong whatever was meant
            marks.append(Mark(correct=False))
    items = pd.DataFrame(
        {
            "word": read["word"],
            "set": nonwords.name,
            "pronunciation": read["said"].map(" ".join),
            "latency": read["latency"].astype(float),
            "note": read["note"],
            "syllables": syllable_counts(read["said"], subject.spoken),
        }
    )
    return items.join(pd.DataFrame(marks, columns=Mark._fields, dtype=object))


def _corpus_readings(subject: Subject, word: str) -> list[tuple[Word, float]]:
    if word not in subject.corpus.row_of:
        return []
    (sounds,) = subject.corpus.symbols(subject.spoken.column, [subject.corpus.row_of[word]])
    return [(subject.spoken.without_stress(sounds), 0)]


def _judged(said: Word, readings: list[tuple[Word, float]], mergers: Sequence[tuple[Word, Word]]) -> Mark:
    votes: dict[Word, float] = defaultdict(float)
    for reading, percent in readings:
        votes[rewritten(reading, mergers)] += percent
    top = max(votes, key=votes.__getitem__)
    scored = rewritten(said, mergers)
    target, _ = max(readings, key=lambda reading: reading[1])
    return Mark(
        target=" ".join(target),
        correct=scored in votes,
        # Readings that tie are all the commonest; but in a table without percentages, only the first is.
        commonest=votes.get(scored) == votes[top] if votes[top] else scored == top,
        exact=any(said == reading for reading, _ in readings),
    )


def read_aloud(subject: Subject, nonwords: Nonwords) -> tuple[pd.DataFrame, list[Finding]]:
    """A row for each nonword that is not a training word, and the findings."""
    name = nonwords.name
    trained = {subject.corpus.words[row].lower() for row in subject.corpus.rows()}
    novel = {word: readings for word, readings in nonwords.readings.items() if word not in trained}
    items = mark(subject, Nonwords(name, novel))
    scored = items[items["target"].notna()]
    if scored.empty:
        cause = "none has a pronunciation; give them in a column headed 'pronunciation'"
        if items.empty:
            cause = "each is a training word or has an unknown letter"
        raise NetcError(f"{name}: no word of this set can be scored, since {cause}")
    note = "without stress, and with the source's mergers" if subject.mergers else "without stress"
    findings = [
        accuracy(name, "any attested reading", scored["correct"], note),
        accuracy(name, "the commonest reading", scored["commonest"], note),
    ]
    if subject.mergers:
        findings.append(accuracy(name, "any attested reading, without mergers", scored["exact"]))
    findings += [
        tally(name, "left out, as training words", len(nonwords.readings) - len(novel)),
        tally(name, "left out, for unknown letters", len(novel) - len(items)),
        tally(name, "not scored, for want of a pronunciation", len(items) - len(scored)),
    ]
    return items, findings
