"""The rows of an evaluation: one tidy table of estimates."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np

from netc.base.results import Row
from netrun.evaluation.statistics import Estimate
from netrun.intervals import wilson

COLUMNS = ("section", "set", "measure", "source", "value", "low", "high", "n", "p", "note")
MODEL, PEOPLE = "model", "people"

SECTIONS = {
    "accuracy": "Accuracy",
    "items": "Items",
    "naming": "Variance in naming latencies explained (R²)",
    "decision": "Variance in lexical decision latencies explained (R²)",
    "effects": "Effects on naming latency (R², with the effect's sign)",
    "checks": "Our variables against the table's (r)",
    "lexicality": "Words against nonwords (the model's latency)",
    "cells": "Cell means (the model's latency)",
    "tests": "Analysis of variance over items (F)",
}


def finding(
    section: str, subset: str, measure: str, estimate: Estimate, source: str = MODEL, note: str = ""
) -> Row:
    return {
        "section": section,
        "set": subset,
        "measure": measure,
        "source": source,
        **estimate._asdict(),
        "note": note,
    }


def share(marks: Sequence[bool]) -> Estimate:
    return (
        Estimate(sum(marks) / len(marks), *wilson(sum(marks), len(marks)), len(marks))
        if len(marks)
        else Estimate(np.nan, n=0)
    )


def tally(subset: str, what: str, count: int, note: str = "") -> Row:
    return finding("items", subset, what, Estimate(int(count)), "", note)


def averaged(participants: Sequence[Sequence[Row]]) -> list[Row]:
    """Several seeds' findings as their mean, with the SD, and the lowest and highest as `low` and `high`."""
    places = {
        key: place
        for place, key in enumerate(dict.fromkeys(_key(row) for rows in participants for row in rows))
    }
    rows = []
    for _, group in groupby(
        sorted((row for rows in participants for row in rows), key=lambda row: places[_key(row)]), key=_key
    ):
        found = list(group)
        values = np.array([row["value"] for row in found], float)
        if len(values) == 1 or values.min() == values.max():  # as for people, who are the same for every seed
            rows.append(found[0] | {"sd": 0.0, "seeds": len(found)})
        else:
            spread = {
                "value": values.mean(),
                "low": values.min(),
                "high": values.max(),
                "sd": values.std(ddof=1),
            }
            rows.append(
                found[0]
                | {name: float(value) for name, value in spread.items()}
                | {"p": None, "seeds": len(found)}
            )
    return rows


def _key(row: Row) -> tuple[str, ...]:
    return tuple(row[name] for name in COLUMNS[:4])
