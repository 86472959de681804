"""Reads people's latencies: one row a word, as in the English Lexicon Project, or one row a trial."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np
import pandas as pd
from attrs import Factory, frozen

from netc.base.errors import NetcError
from netc.base.files import PathLike, digest
from netc.base.tables import InputTable, read_table
from netrun.evaluation.latency_tables import CHECKED, Columns, LatencyTable, read_latency_table
from netrun.evaluation.units import Scale, scale_of
from netrun.tasks.items import WORD_HEADINGS


@frozen
class People:
    name: str
    latencies: dict[str, dict[str, float]]  # by task, then by word
    facts: dict[str, dict[str, float | str]] = Factory(dict)  # by column, then by word
    counts: dict[str, int] = Factory(dict)  # of rows read and dropped
    words: tuple[str, ...] = ()
    in_ms: frozenset[str] = frozenset()  # tasks

    @cached_property
    def _spellings(self) -> dict[str, str]:
        return _by_lower_case(self.words)

    def latencies_of(self, words: pd.Series) -> pd.DataFrame:
        """A column for each task, with NaN for the words that the table lacks."""
        return self._joined(words, self.latencies)

    def facts_of(self, words: pd.Series) -> pd.DataFrame:
        return self._joined(words, self.facts)

    def _joined(self, words: pd.Series, columns: Mapping[str, Mapping[str, object]]) -> pd.DataFrame:
        spellings = words.map(str.lower).map(self._spellings)
        return pd.DataFrame({name: spellings.map(values) for name, values in columns.items()}, words.index)


def _by_lower_case(words: Sequence[str]) -> dict[str, str]:
    """Where a table has both March and march, the corpus's word is the one in lower case."""
    return {word.lower(): word for word in sorted(dict.fromkeys(words), key=str.islower)}


def half_of(word: str) -> int:
    """1 or 2, by a hash of its spelling, so that a word is in the same half of every table."""
    return 1 + int(digest(word.lower()), 16) % 2


def read_people(path: PathLike, columns: Columns, tasks: Sequence[str] = ("naming",)) -> People:
    """Each word's mean latency in each of the tasks that the table has."""
    found = read_latency_table(path, columns)
    table = found.table
    latencies = {}
    counts = Counter({"rows": len(table.records)})
    in_ms = set()
    for task in tasks:
        if task in found.tasks:
            column = found.tasks[task]
            scale = scale_of(table, column, table.numbers(column), columns, found.are_trials)
            latencies[task] = _means(found, task, scale, columns, counts)
            if scale.in_ms:
                in_ms.add(task)
    if not latencies:
        raise NetcError(
            f"{table.name}: it has only lexical decision times, and this model makes no decisions"
        )
    return People(
        table.name,
        latencies,
        _facts(table, found.words),
        dict(counts),
        tuple(dict.fromkeys(found.words)),
        frozenset(in_ms),
    )


def read_rival(path: PathLike) -> People:
    """Another model's latencies, which may be on any scale. A word that is given twice is averaged."""
    table = read_table(path, {"word": WORD_HEADINGS, "latency": ("rt",)})
    times = defaultdict(list)
    for word, time in zip(table.texts("word"), table.numbers("latency"), strict=True):
        if word and time is not None:
            times[word].append(time)
    table.announce({"without a word or a latency": len(table.records) - sum(map(len, times.values()))})
    return People(
        table.name, {"naming": {word: float(np.mean(own)) for word, own in times.items()}}, words=tuple(times)
    )


def _facts(table: InputTable, words: list[str]) -> dict[str, dict[str, float | str]]:
    facts: dict[str, dict[str, float | str]] = {}
    for name in ("morphemes", *CHECKED):
        if name in table.columns:
            pairs = zip(words, table.numbers(name), strict=True)
            facts[name] = {word: value for word, value in pairs if value is not None}
    if "part_of_speech" in table.columns:  # of several, the first, as the ELP lists the commonest first
        tags = (cell.split("|")[0] for cell in table.texts("part_of_speech"))
        facts["part_of_speech"] = {
            word: tag for word, tag in zip(words, tags, strict=True) if tag not in ("", "#", "NA")
        }
    return facts


def _means(
    found: LatencyTable, task: str, scale: Scale, columns: Columns, counts: Counter[str]
) -> dict[str, float]:
    """Every row is either used or counted under one reason."""
    table, column = found.table, found.tasks[task]
    times = table.numbers(column)
    low, high = columns.trim
    preferred = _by_lower_case(found.words)
    kept: dict[str, list[float]] = defaultdict(list)
    left_out: Counter[str] = Counter()
    halves = {word: half_of(word) for word in preferred.values()} if columns.half else {}
    for row, (word, time, correct) in enumerate(zip(found.words, times, found.verdicts, strict=True)):
        value = scale.value(time)
        if not word:
            left_out["without a word"] += 1
        elif preferred[word.lower()] != word:
            left_out["also listed in another letter case"] += 1
        elif columns.half != halves.get(word):
            left_out["in the other half"] += 1
        elif value is None:
            left_out["without a latency"] += 1
        elif correct is None:
            left_out["marked neither right nor wrong"] += 1
        elif not correct:
            left_out["incorrect"] += 1
        elif scale.low <= value <= scale.high:
            kept[word].append(value)
        elif found.are_trials and scale.in_ms:
            left_out[f"outside {low:g}-{high:g} ms"] += 1
        else:
            raise table.fault(table.records[row], column, _implausible(scale))
    if found.are_trials and columns.trim_sd:
        left_out[f"beyond {columns.trim_sd:g} SD of their word's mean"] = _trim(kept, columns.trim_sd)
    roles = {role: [role] for role in table.roles if role not in ("naming", "decision", "correct")}
    roles[task] = [column]
    if found.accuracy:
        roles["correct"] = [found.accuracy]
    how = f"a row is {'a trial' if found.are_trials else 'the mean of a word'}, {scale.name}"
    table.announce(left_out, roles, how)
    if not any(kept.values()):
        raise NetcError(f"{table.name}: no row has a {task} latency that can be used")
    for reason, count in (+left_out).items():
        counts[_tallied(task, reason, found.are_trials)] = count
    if found.are_trials:
        within = f" within {low:g}-{high:g} ms" if scale.in_ms else ""
        counts[f"correct {task} trials{within}, averaged by word"] = sum(map(len, kept.values()))
    return {word: sum(own) / len(own) for word, own in kept.items() if own}


def _implausible(scale: Scale) -> str:
    if scale.in_ms:
        return (
            f"is no mean latency of {scale.low:g}-{scale.high:g} ms; "
            "correct it, leave the cell empty if it is missing, or widen the range with --trim"
        )
    return "is far from all the other latencies; correct it, or leave the cell empty if it is missing"


def _tallied(task: str, reason: str, are_trials: bool) -> str:
    """A reason for leaving rows out, as the findings word it."""
    if reason == "without a latency":
        return f"rows without a {task} latency"
    if reason == "incorrect":
        return f"{task} trials dropped as incorrect"
    return f"{task} {'trials' if are_trials else 'rows'} {reason}"


def _trim(trials: dict[str, list[float]], sds: float) -> int:
    """Drop the trials that lie far from their word's mean, and count them."""
    dropped = 0
    for word, times in trials.items():
        if len(times) > 2:
            mean, sd = np.mean(times), np.std(times, ddof=1)
            trials[word] = [time for time in times if abs(time - mean) <= sds * sd]
            dropped += len(times) - len(trials[word])
    return dropped
