"""The benchmark effects of reading, on matched items. Each is worked out so that people's is above 0."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import pandas as pd
from attrs import evolve

from netrun.evaluation.findings import AGREES, OPPOSITE, Finding, finding
from netrun.evaluation.regularity import EXCEPTION, REGULAR
from netrun.evaluation.statistics import Estimate, difference, mean
from netrun.evaluation.stimuli import matched
from netrun.evaluation.subject import Subject

_MOST_PAIRS = 500
_FEWEST_PAIRS = 10
_EARLY = 2  # the last position that counts as an early irregularity


class Contrast(NamedTuple):
    """People are slower on the first item of each pair."""

    task: str
    name: str
    note: str
    pairs: pd.DataFrame
    larger: pd.Series | None = None  # of an interaction: the pairs in which that difference is larger


def contrasts(items: pd.DataFrame, tasks: tuple[str, ...]) -> Iterator[Contrast]:
    words = items[items["is_word"]]
    nonwords = items[~items["is_word"]]
    plain = nonwords[~nonwords["is_homophone"]]
    alike = ["length", "first_sound"]

    def pairs(first: pd.DataFrame, second: pd.DataFrame, same: list[str], *near: str) -> pd.DataFrame:
        return matched(first, second, same, near, _MOST_PAIRS)

    def of_first(chosen: pd.DataFrame, column: str) -> pd.Series:
        return pd.Series(items.loc[chosen["first"], column].to_numpy(float))

    rare, common = _thirds(words, "log_frequency")
    frequency = pairs(rare, common, alike, "neighbours")
    lexicality = pairs(plain, words, alike, "neighbours")
    exceptions, regular = (words[words["regularity"] == kind] for kind in (EXCEPTION, REGULAR))
    regularity = pairs(exceptions, regular, alike, "log_frequency", "neighbours")
    counts = of_first(regularity, "log_frequency")
    lengths = of_first(lexicality, "length")
    is_early = of_first(regularity, "position") <= _EARLY
    lonely, crowded = _thirds(words, "neighbours")
    neighbourhood = pairs(lonely, crowded, alike, "log_frequency")
    homophony = pairs(plain, nonwords[nonwords["is_homophone"]], alike, "neighbours")
    yield Contrast("naming", "frequency", "rare words less common ones", frequency)
    yield Contrast("naming", "lexicality", "nonwords less words", lexicality)
    yield Contrast("naming", "regularity", "exceptions less regular words", regularity)
    yield Contrast(
        "naming",
        "frequency by regularity",
        "that cost, in rare words less common ones",
        regularity,
        counts < counts.median(),
    )
    yield Contrast(
        "naming", "position of irregularity", "that cost, if early less if late", regularity, is_early
    )
    yield Contrast(
        "naming",
        "length by lexicality",
        "nonwords' cost, if long less if short",
        lexicality,
        lengths > lengths.median(),
    )
    yield Contrast("naming", "neighbourhood", "words with few neighbours less those with many", neighbourhood)
    yield Contrast(
        "naming", "pseudohomophone advantage", "nonwords less those that sound like words", homophony
    )
    if "decision" in tasks:
        few, many = _thirds(nonwords, "neighbours")
        short, long = _thirds(nonwords, "length")
        yield Contrast("decision", "frequency", "rare words less common ones", frequency)
        yield Contrast(
            "decision", "lexicality", '"no" less "yes"', pairs(nonwords, words, ["length"], "neighbours")
        )
        yield Contrast(
            "decision", "nonword length", "long nonwords less short ones", pairs(long, short, ["neighbours"])
        )
        yield Contrast(
            "decision",
            "nonword nearness",
            "nonwords with many neighbours less those with few",
            pairs(many, few, ["length"]),
        )


def _thirds(items: pd.DataFrame, column: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The lowest third and the highest. They share no value, so both are empty if it hardly varies."""
    values = items[column].astype(float)
    low, high = values.quantile([1 / 3, 2 / 3])
    if low == high:
        return items[values < low], items[values > high]
    return items[values <= low], items[values >= high]


def effect_findings(
    subject: Subject, items: pd.DataFrame, planned: list[Contrast]
) -> tuple[list[pd.DataFrame], list[Finding]]:
    """The items of each contrast, and its effect over the pairs whose items were both right."""
    used = items.loc[pd.concat([contrast.pairs for contrast in planned]).stack().unique()]
    read = subject.read(used["word"].tolist(), decisions="decision" in subject.tasks)
    used = used.join(read.set_index("word"), on="word", how="inner")
    times = {"naming": used["latency"]}
    right = {"naming": used["said"].map(subject.spoken.without_stress) == used["sounds"]}
    if "decision" in subject.tasks:
        times["decision"] = used["decision_latency"]
        right["decision"] = (used["called_word"] == used["is_word"]) & used["decision_latency"].notna()
    frames = []
    findings = []
    for task, name, note, pairs, larger in planned:
        counted = times[task].where(right[task])
        gaps = counted.reindex(pairs["first"]).to_numpy(float) - counted.reindex(pairs["second"]).to_numpy(
            float
        )
        estimate = _estimate(pd.Series(gaps), larger)
        findings.append(
            evolve(finding("benchmarks", task, name, estimate, note=note), verdict=_verdict(estimate))
        )
        if larger is None:
            long = pairs.rename_axis("pair").melt(var_name="member", value_name="label", ignore_index=False)
            shown = used[["word", "length", "neighbours", "log_frequency"]].assign(
                latency=times[task], correct=right[task]
            )
            rows = long.reset_index().join(shown, on="label", how="inner").drop(columns="label")
            frames.append(rows.assign(set=f"{task}: {name}", pair=rows["pair"] + 1))
    return frames, findings


def _estimate(gaps: pd.Series, larger: pd.Series | None) -> Estimate:
    groups = [gaps.dropna()] if larger is None else [gaps[larger].dropna(), gaps[~larger].dropna()]
    if min(map(len, groups)) < _FEWEST_PAIRS:
        return Estimate(math.nan, n=sum(map(len, groups)))
    if larger is None:
        return mean(groups[0].to_numpy())
    if all(group.nunique() == 1 for group in groups):  # as where every latency is the same
        gap = float(groups[0].mean() - groups[1].mean())
        return Estimate(gap, gap, gap, sum(map(len, groups)))
    return difference(*(group.to_numpy() for group in groups))


def _verdict(estimate: Estimate) -> str:
    if estimate.low is None or estimate.high is None:
        return "too few items"
    return AGREES if estimate.low > 0 else OPPOSITE if estimate.high < 0 else "no effect"
