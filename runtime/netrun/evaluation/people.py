"""Reads people's latencies: one row a word, as in the English Lexicon Project, or one row a trial."""

from collections import Counter, defaultdict
from functools import cached_property

import numpy as np
from attrs import Factory, frozen

from netc.base.errors import NetcError, UsageError
from netc.base.files import PathLike
from netc.base.tables import InputTable, MissingColumnError, heading_key, read_table
from netrun.learning.naming import WORD_HEADINGS

_NAMING = (
    "latency",
    "I_NMG_Mean_RT",
    "naming rt",
    "naming latency",
    "rt",
    "mean rt",
    "rt ms",
    "reaction time",
    "response time",
)
_DECISION = ("I_Mean_RT", "decision rt", "decision latency", "lexical decision rt", "ldt rt")
_TRUTH = dict.fromkeys(["1", "1.0", "1,0", "true", "t", "yes", "y", "correct", "tosi"], True)
_TRUTH |= dict.fromkeys(
    ["0", "0.0", "0,0", "false", "f", "no", "n", "incorrect", "wrong", "error", "epätosi"], False
)
_ERRORS = ("error", "errors", "err", "incorrect")  # headings under which 1 means wrong
_VERDICTS = ("correct", "incorrect", "wrong", "error")  # cells that mean the same under any heading
_OPTIONS = {"word": "--word-column", "naming": "--latency-column"}
_LARGEST_Z = 10
_SECONDS_BELOW = 20  # a median under this is in seconds
CHECKED = {
    "orthographic_n": ("Ortho_N",),
    "phonological_n": ("Phono_N",),
    "old20": ("OLD",),
    "pld20": ("PLD",),
}


@frozen
class Columns:
    """The headings of a latency table, where they are not the usual ones, and how its trials are trimmed."""

    word: str | None = None
    latency: str | None = None
    decision: str | None = None
    correct: str | None = None
    part_of_speech: str | None = None
    morphemes: str | None = None
    trim: tuple[float, float] = (200, 3000)  # ms
    trim_sd: float = 0  # from the word's mean; 0 for none


@frozen
class People:
    name: str
    latencies: dict[str, dict[str, float]]  # by task, then by word
    facts: dict[str, dict[str, float | str]] = Factory(dict)  # by column, then by word
    counts: dict[str, int] = Factory(dict)  # of rows read and dropped
    words: tuple[str, ...] = ()

    @cached_property
    def _by_lower_case(self) -> dict[str, str]:
        # Where a table has both March and march, the corpus's word is the one in lower case.
        return {word.lower(): word for word in sorted(self.words, key=str.islower)}

    def spelling_of(self, word: str) -> str | None:
        return self._by_lower_case.get(word.lower())

    def column(
        self, values: dict[str, float] | dict[str, float | str], words: list[str]
    ) -> list[float | str | None]:
        return [values.get(self.spelling_of(word) or "") for word in words]


def read_people(
    path: PathLike, columns: Columns, tasks: tuple[str, ...] = ("naming",), *, of_model: bool = False
) -> People:
    """With `of_model`, the latencies are another model's, on any scale, under the usual headings."""
    if not 0 <= columns.trim[0] < columns.trim[1] or not columns.trim_sd >= 0:
        raise UsageError(
            "trimming needs LOW:HIGH in ms with LOW below HIGH, and a number of SDs that is 0 or more"
        )
    usual = {
        "word": (columns.word, WORD_HEADINGS),
        "naming": (columns.latency, _NAMING),
        "decision": (columns.decision, _DECISION),
        "correct": (columns.correct, ("correct", "accuracy", "acc", *_ERRORS)),
        "part_of_speech": (columns.part_of_speech, ("POS", "part of speech")),
        "morphemes": (columns.morphemes, ("NMorph", "morphemes")),
    }
    needed = {"word", "decision" if columns.decision and not columns.latency else "naming"}
    required = {
        name: [given] if given else headings
        for name, (given, headings) in usual.items()
        if given or name in needed
    }
    optional = {name: headings for name, (_, headings) in usual.items() if name not in required}
    try:
        table = read_table(path, required, {**optional, **CHECKED})
    except MissingColumnError as error:
        if of_model or error.column not in _OPTIONS:
            raise
        raise NetcError(f"{error} ({_OPTIONS[error.column]} HEADING names the column to use)") from None
    words = [record.cells["word"] for record in table.records]
    counts = Counter({"rows": len(words)})
    # Among means, a column of accuracies holds shares, and says nothing of any one trial.
    judged = len(set(words)) <= 0.8 * len(words) or ("correct" in table.columns and _holds_verdicts(table))
    if judged:  # trials of CAT and cat are of one word
        words = [word.lower() for word in words]
    # Z-scores and a model's units cannot be trimmed in ms, so a few words given twice are just averaged.
    scores = of_model or any(_are_z_scores(table.numbers(task)) for task in tasks if task in table.columns)
    trials = judged or (len(set(words)) < len(words) and not scores)
    right = _correct(table) if judged and "correct" in table.columns else [True] * len(words)
    latencies = {
        task: _means(words, table.numbers(task), right, columns if trials else None, task, counts, of_model)
        for task in tasks
        if task in table.columns
    }
    facts: dict[str, dict[str, float | str]] = {}
    for name in ("morphemes", *CHECKED):
        if name in table.columns:
            facts[name] = {
                word: value
                for word, value in zip(words, table.numbers(name), strict=True)
                if value is not None
            }
    if "part_of_speech" in table.columns:  # of several, the first, as the ELP lists the commonest first
        tags = (record.cells["part_of_speech"].split("|")[0] for record in table.records)
        facts["part_of_speech"] = {
            word: tag for word, tag in zip(words, tags, strict=True) if tag not in ("", "#", "NA")
        }
    return People(table.name, latencies, facts, dict(counts), tuple(dict.fromkeys(words)))


def _holds_verdicts(table: InputTable) -> bool:
    cells = {record.cells["correct"].casefold() for record in table.records} - {"", "na"}
    return bool(cells) and cells <= {*_TRUTH}


def _correct(table: InputTable) -> list[bool]:
    for record in table.records:
        if record.cells["correct"].casefold() not in (*_TRUTH, "", "na"):
            raise NetcError(
                f"{table.place(record)}: '{record.cells['correct']}' does not say whether the trial was correct; write 1 or 0"
            )
    inverted = heading_key(table.headings[table.columns.index("correct")]) in _ERRORS
    cells = [record.cells["correct"].casefold() for record in table.records]
    if inverted:  # errors are often the only rows that are marked
        return [_TRUTH[cell] if cell in _VERDICTS else not _TRUTH.get(cell, cell == "na") for cell in cells]
    return [_TRUTH.get(cell, False) for cell in cells]


def _are_z_scores(times: list[float | None]) -> bool:
    """Whether a column is small numbers on both sides of 0, rather than times with a code for the missing."""
    small = [time for time in times if time is not None and abs(time) < _LARGEST_Z]
    negative = [time for time in small if time < 0]
    most = 2 * len(small) > sum(time is not None for time in times)
    return most and (len(set(negative)) > 1 or any(time % 1 for time in negative))


def _means(
    words: list[str],
    times: list[float | None],
    right: list[bool],
    trimming: Columns | None,
    task: str,
    counts: Counter[str],
    any_scale: bool,
) -> dict[str, float]:
    present = [time for time in times if time is not None and time > 0]
    unit = 1000 if present and np.median(present) < _SECONDS_BELOW and trimming else 1
    lowest = -_LARGEST_Z if not trimming and _are_z_scores(times) else 0
    kept: dict[str, list[float]] = defaultdict(list)
    for word, time, correct in zip(words, times, right, strict=True):
        if time is None or (time <= lowest and (trimming or not any_scale)):
            counts[f"rows without a {task} latency"] += 1
        elif not correct:
            counts[f"{task} trials dropped as incorrect"] += 1
        elif trimming and not trimming.trim[0] <= time * unit <= trimming.trim[1]:
            counts[f"{task} trials outside {trimming.trim[0]:g}-{trimming.trim[1]:g} ms"] += 1
        else:
            kept[word].append(time * unit)
    if trimming and trimming.trim_sd:
        for word, own in kept.items():
            if len(own) > 2:
                kept[word] = [
                    time for time in own if abs(time - np.mean(own)) <= trimming.trim_sd * np.std(own, ddof=1)
                ]
                counts[f"{task} trials beyond {trimming.trim_sd:g} SD of their word's mean"] += len(
                    own
                ) - len(kept[word])
    if trimming:
        counts[
            f"correct {task} trials within {trimming.trim[0]:g}-{trimming.trim[1]:g} ms, averaged by word"
        ] = sum(map(len, kept.values()))
    return {word: sum(own) / len(own) for word, own in kept.items() if own}
