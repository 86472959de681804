"""The rows of an evaluation: one tidy table of estimates."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from attrs import evolve, frozen

from netrun.evaluation.statistics import Estimate
from netrun.intervals import wilson

MODEL = "model"
PEOPLE = "people"
AGREES, OPPOSITE, UNCLEAR = "as in people", "opposite to people", "too small to tell"  # verdicts

SECTIONS = {
    "accuracy": "Accuracy",
    "items": "Items",
    "naming": "Variance in naming latencies explained (R²)",
    "decision": "Variance in lexical decision latencies explained (R²)",
    "effects": "Effects on naming latency (R², with the effect's sign)",
    "benchmarks": "Benchmark effects on matched pairs (the model's latency; people's effects are all above 0)",
    "checks": "Our variables against the table's (r)",
    "lexicality": "Words against nonwords (the model's latency)",
    "cells": "Cell means (the model's latency)",
    "tests": "Analysis of variance over items (F)",
}

_IDENTITY = ("section", "set", "measure", "source")
COLUMNS = (*_IDENTITY, "value", "low", "high", "n", "p", "note", "verdict")
COLUMNS_OVER_SEEDS = (*COLUMNS, "sd", "seeds")


@frozen
class Finding:
    section: str
    set: str
    measure: str
    source: str  # whose figure it is; empty for a count of items
    value: float
    low: float | None
    high: float | None
    n: int | None
    p: float | None
    note: str
    verdict: str = ""
    sd: float = 0.0  # over the seeds
    seeds: int = 1


def finding(
    section: str, subset: str, measure: str, estimate: Estimate, source: str = MODEL, note: str = ""
) -> Finding:
    return Finding(section, subset, measure, source, *estimate, note)


def accuracy(subset: str, measure: str, marks: pd.Series, note: str = "") -> Finding:
    """The share of the marks that are true."""
    right = int(marks.sum())
    estimate = Estimate(right / len(marks), *wilson(right, len(marks)), len(marks))
    return finding("accuracy", subset, measure, estimate, note=note)


def tally(subset: str, what: str, count: int, note: str = "") -> Finding:
    return finding("items", subset, what, Estimate(int(count)), "", note)


def averaged(findings: Sequence[Finding]) -> list[Finding]:
    """Several seeds' findings as their mean, with the SD, and the lowest and highest as `low` and `high`."""
    frame = pd.DataFrame({name: [getattr(one, name) for one in findings] for name in (*_IDENTITY, "value")})
    means = []
    for _, seeds in frame.groupby(list(_IDENTITY), sort=False):
        first = evolve(findings[seeds.index[0]], seeds=len(seeds))
        if len({findings[index].verdict for index in seeds.index}) > 1:
            first = evolve(first, verdict="differs by seed")
        values = seeds["value"].to_numpy(float)  # pandas would skip a seed that has no estimate
        if len(values) == 1 or np.ptp(values) == 0:  # as for people, who are the same for every seed
            means.append(first)
        else:
            means.append(
                evolve(
                    first,
                    value=float(values.mean()),
                    low=float(values.min()),
                    high=float(values.max()),
                    sd=float(values.std(ddof=1)),
                    p=None,
                )
            )
    return means
