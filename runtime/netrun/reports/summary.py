"""What an evaluation comes to, in a few sentences."""

from collections.abc import Iterator

import pandas as pd

from netc.base.errors import listing
from netc.ir.corpus import TRAINING
from netrun.evaluation.findings import AGREES, MODEL, OPPOSITE, PEOPLE
from netrun.reports.glossary import term
from netrun.reports.production import percent


def summary(findings: pd.DataFrame, network: str) -> Iterator[str]:
    findings = findings[findings["value"].notna()]
    sections = dict(list(findings.groupby("section")))
    yield _on_accuracy(sections["accuracy"], network)
    for section, task in (("naming", "naming"), ("decision", "lexical decision")):
        if section in sections:
            yield from _on_variance(sections[section], task)
    if "effects" in sections:
        effects = sections["effects"]
        own = effects[(effects["set"] == effects["set"].iloc[-1]) & (effects["source"] == MODEL)]
        standard = "these people's" if PEOPLE in set(effects["source"]) else "the usual direction in people"
        yield from _tally(
            own["verdict"], own["measure"].map(term), f"effects of a word's properties, against {standard}"
        )
    if "benchmarks" in sections:
        rows = sections["benchmarks"]
        yield from _tally(rows["verdict"], rows["measure"] + " in " + rows["set"], "benchmark effects")


def _on_accuracy(rows: pd.DataFrame, network: str) -> str:
    parts = []
    for row in rows.drop_duplicates("set").itertuples():
        errors = round(row.n * (1 - row.value))
        kind = "training words" if row.set == TRAINING else f"item{'s' * (row.n != 1)} of the set “{row.set}”"
        missed = f", with {errors:,} wrong" if errors and row.value > 0.99 else ""
        parts.append(f"{percent(row.value)} of the {row.n:,.0f} {kind}{missed}")
    return f"{network} is right on {'; '.join(parts)}."


def _on_variance(rows: pd.DataFrame, task: str) -> Iterator[str]:
    rows = rows[(rows["measure"] == "without onset") & ~rows["set"].str.contains(",")]
    own = rows[rows["set"] == rows["set"].iloc[-1]].set_index("source") if len(rows) else rows
    if {MODEL, "regression"} <= set(own.index):
        fair = own.loc[own.index.str.endswith(" weights"), "value"]
        yield (
            f"It explains {own.at[MODEL, 'value']:.1%} of the variance in people's {task} latencies, "
            f"over {own.at[MODEL, 'n']:,.0f} words that it got right. "
            f"A regression on frequency, length and neighbourhood explains {own.at['regression', 'value']:.1%}"
            + "".join(f", and one with the model's {name} {value:.1%}" for name, value in fair.items())
            + "."
        )


def _tally(verdicts: pd.Series, names: pd.Series, what: str) -> Iterator[str]:
    judged = verdicts[verdicts != ""]
    if judged.empty:
        return
    parts = [f"{(judged == AGREES).sum()} agree"]
    if opposite := names[verdicts == OPPOSITE].tolist():
        parts.append(
            f"{len(opposite)} {'goes' if len(opposite) == 1 else 'go'} the other way ({listing(opposite, 'and')})"
        )
    if rest := (~judged.isin([AGREES, OPPOSITE])).sum():
        parts.append(f"{rest} {'is' if rest == 1 else 'are'} unclear")
    yield f"Of {len(judged)} {what}, {listing(parts, 'and')}."
