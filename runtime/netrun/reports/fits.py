"""Fits, comparisons and recoveries as tables in the terminal."""

from netc.base.results import Row, Table
from netc.base.terminal import aligned
from netrun.fitting.comparison import COMPARISON, DECISIVE
from netrun.fitting.recovery import EACH_PATIENT, UNDECIDED
from netrun.reports.production import percent


def describe_fit(table: Table) -> str:
    if table.kind == COMPARISON:
        return _describe_comparison(table)
    free, label = table.summary["free"], table.columns[0]
    tasks = table.summary.get("tasks")
    is_timed = "predicted_latency" in table.columns
    header = [label, "task", *free, "rmsd", "log likelihood", "latency", "predicted", "non-naming", "flags"]
    lines = []
    for row, task in zip(table, tasks or [None] * len(table), strict=True):
        if row.get("problem"):
            lines.append([row[label], task, *[None] * (len(header) - 3), row["problem"]])
            continue
        figures = [
            f"{row['rmsd']:.3f}",
            _likelihood(row),
            row.get("observed_latency"),
            row.get("predicted_latency"),
        ]
        values = [_value(row, name) for name in free]
        lines.append([row[label], task, *values, *figures, percent(row["non_naming_share"]), row["flags"]])
    is_shown = [True, bool(tasks), *[True] * (len(free) + 2), is_timed, is_timed, True, True]
    header, *lines = (
        [cell for cell, shown in zip(line, is_shown, strict=True) if shown] for line in (header, *lines)
    )
    return aligned(header, lines)


def _value(row: Row, name: str) -> str:
    interval = f" [{row[f'{name}_low']:.4f}, {row[f'{name}_high']:.4f}]" if f"{name}_low" in row else ""
    return f"{row[name]:.4f}{interval}"


def _likelihood(row: Row) -> str:
    return f"{row['log_likelihood']:.2f} ± {row['log_likelihood_noise']:.2f}"


def _criteria(row: Row, prefix: str) -> list[str]:
    return [f"{row[prefix + name]:.2f}" for name in ("aic", "aic_weight", "bic", "bic_weight")]


def _describe_comparison(table: Table) -> str:
    label = table.columns[0]
    criteria = ["AIC", "weight", "BIC", "weight"]
    lines = [
        [row[label], row["model"], _likelihood(row), *_criteria(row, ""), row["problem"] or row["flags"]]
        if row["model"]
        else [row[label], *[None] * 6, row["problem"]]
        for row in table
    ]
    sums = []
    for model in table.summary["models"]:
        if own := [row for row in table if row["model"] == model]:
            sums.append(
                [model, f"{sum(row['best'] for row in own)} of {len(own)}", *_criteria(own[0], "total_")]
            )
    return (
        aligned([label, "model", "log likelihood", *criteria, "flags"], lines)
        + "\nIn sum. A lower AIC or BIC is better; -o FILE also gives each model's values.\n\n"
        + aligned(["model", "lowest AIC", *criteria], sums)
    )


def describe_recovery(table: Table) -> str:
    if table.kind == EACH_PATIENT:
        lines = [
            [
                row["model"],
                row["patient"],
                row["parameter"],
                f"{row['truth']:.4f}",
                _value(row, "estimate"),
                row["flag"],
            ]
            for row in table
        ]
        return aligned(["model", "patient", "parameter", "truth", "estimate", "flag"], lines)
    shares = ("coverage", "unconstrained", "not_converged")
    lines = [
        [
            *(row[name] for name in ("model", "parameter", "patients")),
            *(f"{row[name]:.2g}" for name in ("bias", "rms_error")),
            None if row["correlation"] is None else f"{row['correlation']:.2f}",
            *(percent(row[name]) for name in shares),
        ]
        for row in table
    ]
    header = ["model", "parameter", "patients", "bias", "RMS error", "correlation", "coverage"]
    text = aligned([*header, "unconstrained", "not converged"], lines)
    models = table.summary["models"]
    if len(models) == 1:
        return text
    columns = [*(f"chose_{model}" for model in models), UNDECIDED]
    columns += ["best_is_true", "distinct", "best_is_true_if_distinct"]
    by_model = {row["model"]: [percent(row[name]) for name in columns] for row in table}
    return (
        f"{text}\nWhich model led by {DECISIVE} or more in AIC. "
        "A patient is distinct if no other model can mimic their true values.\n\n"
        + aligned(
            ["made by", *models, UNDECIDED, "true one lowest", "distinct", "lowest if distinct"],
            [[m, *own] for m, own in by_model.items()],
        )
    )


def describe_latency_fit(table: Table) -> str:
    (row,) = table
    cells = [[name, f"{value:.4g}" if isinstance(value, float) else value] for name, value in row.items()]
    return aligned(["name", "value"], [[name, str(value)] for name, value in cells if value != ""])
