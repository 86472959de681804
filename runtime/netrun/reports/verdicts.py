"""What an evaluation comes to: whether each effect agrees with people's, and a few sentences on the whole."""

from collections.abc import Iterator

import pandas as pd

from netc.base.errors import listing
from netc.ir.corpus import TRAINING
from netrun.evaluation.findings import AGREES, MODEL, OPPOSITE, PEOPLE
from netrun.reports.glossary import term
from netrun.reports.production import percent

UNCLEAR = "too small to tell"

_SIGNIFICANT = 0.05
# The direction in studies of naming, for when no table of people's latencies is given
_USUAL_SIGNS = {
    **dict.fromkeys(
        ("log_frequency", "orthographic_n", "phonological_n", "onset_consistency", "rime_consistency"), -1
    ),
    **dict.fromkeys(("length", "syllables", "old20", "pld20"), 1),
}


def agreements(effects: pd.DataFrame) -> pd.Series:
    """For each row of the model's effects. A sign counts only where the effect is significant."""
    is_clear = ~(effects["p"].astype(float) >= _SIGNIFICANT)
    signs = effects["value"].astype(float).where(is_clear, 0)
    keys = pd.MultiIndex.from_frame(effects[["set", "measure"]])
    is_people = (effects["source"] == PEOPLE).to_numpy()
    theirs = effects["measure"].map(_USUAL_SIGNS).to_numpy(float)
    if is_people.any():
        theirs = signs[is_people].set_axis(keys[is_people]).reindex(keys).to_numpy()
    product = (signs * theirs).where(effects["source"] == MODEL)
    return product.map(
        lambda value: AGREES if value > 0 else OPPOSITE if value < 0 else UNCLEAR if value == 0 else ""
    )


def summary(findings: pd.DataFrame, network: str) -> Iterator[str]:
    findings = findings[findings["value"].notna()]
    sections = dict(list(findings.groupby("section")))
    yield _on_accuracy(sections["accuracy"], network)
    for section, task in (("naming", "naming"), ("decision", "lexical decision")):
        if section in sections:
            yield from _on_variance(sections[section], task)
    if "effects" in sections:
        effects = sections["effects"]
        own = effects.assign(verdict=agreements(effects))[effects["set"] == effects["set"].iloc[-1]]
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
        kind = "training words" if row.set == TRAINING else f"items of the set “{row.set}”"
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
