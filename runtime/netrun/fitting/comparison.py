"""Compares the accounts of each patient, and of all together, by AIC and BIC."""

from collections.abc import Sequence

import numpy as np

from netc.base.results import Row, Table, carried
from netrun.fitting.findings import Finding
from netrun.fitting.observations import Observation
from netrun.fitting.rivals import Rival

COMPARISON = "comparison of fits"  # the kind of result
DECISIVE = 2  # the least lead in AIC or BIC that is taken to choose a model

_FIGURES = (
    *("model", "best", "free_values", "rmsd", "log_likelihood", "log_likelihood_noise"),
    *("aic", "bic", "aic_weight", "bic_weight"),
    *("total_aic", "total_bic", "total_aic_weight", "total_bic_weight"),
)


def _with_weights(criteria: Sequence[Row]) -> list[Row]:
    """A weight is a rival's share of the support, which halves with each 1.39 of its criterion."""
    rows = [dict(each) for each in criteria]
    for name in ("aic", "bic"):
        values = np.array([row[name] for row in rows])
        support = np.exp((values.min() - values) / 2)
        for row, weight in zip(rows, (support / support.sum()).tolist(), strict=True):
            row[f"{name}_weight"] = weight
    return rows


def compared(
    label: str,
    groups: Sequence[tuple[str, Sequence[Observation]]],
    rivals: Sequence[Rival],
    findings: Sequence[Sequence[Finding]],
    about: Row,
) -> Table:
    """A row for each patient and rival. `findings` are by rival, for the groups that have rows to fit."""
    sums = [{name: sum(each.criteria()[name] for each in own) for name in ("aic", "bic")} for own in findings]
    totals = [{f"total_{name}": value for name, value in row.items()} for row in _with_weights(sums)]
    values = dict.fromkeys(str(coordinate) for own in findings for each in own for coordinate in each.values)
    figures = [
        *_FIGURES,
        *(name + end for name in values for end in ("", "_low", "_high")),
        "flags",
        "problem",
    ]
    trailing = [rival.model.provenance(**about) for rival in rivals]
    taken = [*figures, *trailing[0]]
    inputs = _constant_columns(label, groups)
    by_case = zip(*findings, strict=True)
    rows = []
    for name, own in groups:
        given = carried({label: name} | {column: own[0].request.columns[column] for column in inputs}, taken)
        given["problem"] = "; ".join(f"{row.request.place}: {row.problem}" for row in own if row.problem)
        if all(row.problem for row in own):
            rows.append(given | {"model": ""})
            continue
        found = next(by_case)
        weights = _with_weights([finding.criteria() for finding in found])
        best = min(weights, key=lambda row: float(row["aic"]))
        for rival, finding, weight, total, tail in zip(rivals, found, weights, totals, trailing, strict=True):
            rows.append(
                given
                | {"model": rival.name, "best": weight is best}
                | _figures(finding)
                | weight
                | total
                | tail
            )
    first, *others = carried(dict.fromkeys([label, *inputs], ""), taken)
    summary = {"models": [rival.name for rival in rivals], "free": list(values)}
    return Table((first, *figures, *others, *trailing[0]), rows, summary=summary, kind=COMPARISON)


def _constant_columns(label: str, groups: Sequence[tuple[str, Sequence[Observation]]]) -> list[str]:
    """Those of the input that have one value for each patient."""
    return [
        column
        for column in groups[0][1][0].request.columns
        if column != label
        and all(len({row.request.columns[column] for row in own}) == 1 for _, own in groups)
    ]


def _figures(finding: Finding) -> Row:
    row: Row = {
        "free_values": len(finding.values),
        "rmsd": float(np.sqrt(np.square(finding.rmsds).mean())),
        "log_likelihood": float(finding.log_likelihoods.sum()),
        "log_likelihood_noise": finding.whole_noise,
        "flags": finding.flags(finding.values, is_poor=bool(finding.is_poor.any())),
    }
    for coordinate, value in finding.values.items():
        row |= value.cells(str(coordinate), with_interval=True)
    return row
