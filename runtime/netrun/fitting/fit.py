"""`netrun.fit`: the values of a network's free parameters that best explain observed responses."""

from collections.abc import Iterator, Mapping, Sequence

from netc.base.errors import NetcError, UsageError
from netc.base.files import PathLike
from netc.base.notices import Progress, no_progress
from netc.base.results import Row, Table, carried
from netrun.fitting.comparison import compared
from netrun.fitting.estimating import Workers
from netrun.fitting.findings import Finding
from netrun.fitting.grouping import grouped, heading_of, with_targets, with_tasks_from
from netrun.fitting.model import LATENCY, SHARES, Model, Ranges, Setup, model_of
from netrun.fitting.observations import Observation, Observed, read_observations
from netrun.fitting.rivals import Networks, chosen_criterion, loaded, rivals_of
from netrun.provenance import chosen_seed
from netrun.tasks.job import task_of
from netrun.threads import thread_count

FIT = "fit"  # the kind of result


def fit(
    network: Networks,
    table: PathLike,
    *,
    target: str = "",
    competitor: str = "",
    free: Ranges | None = None,
    criterion: str | None = None,
    joint: bool = False,
    by: str | None = None,
    separate: Sequence[str] = (),
    separate_by: str | None = None,
    or_shared: bool = False,
    lesions: Sequence[str] = (),
    trials: int | None = None,
    numbers: str | None = None,
    columns: Mapping[str, str] | None = None,
    runs: int = 8000,
    pairs: bool = False,
    seed: int | None = None,
    parameters: Mapping[str, float] | None = None,
    threads: int | None = None,
    scheduler: str | None = None,
    progress: Progress = no_progress,
) -> Table:
    """Fit each row of a table; or the rows with the same cell in the column `by`; or, if `joint`, all rows at once.

    `free` replaces the parameters that the source declares free. Those in `separate` have a value for each task, or
    for each cell of the column `separate_by`. With a list of networks, or with `or_shared`, the result compares them.
    `trials` is how many the proportions are of. Where the table is unclear, `numbers` is counts, proportions or
    percentages, and `columns` says what some headings count as: a category, non_naming, latency, latency_sd or ignore.
    """
    separate, lesions = as_list(separate), as_list(lesions)
    if separate and not (by or joint):
        raise UsageError("--separate needs several rows for a patient; give --by COLUMN, or --joint")
    if separate_by and not separate:
        raise UsageError("--separate-by goes with --separate")
    how = Observed(trials, numbers, columns or {})
    networks = loaded(network)
    compares = len(networks) > 1 or or_shared
    criterion = chosen_criterion(
        criterion, "a comparison" if compares else "a fit to latencies" if how.is_timed else ""
    )
    setup = Setup(free, dict(parameters or {}), lesions, runs, chosen_seed(seed), pairs)
    labels = [name for each in networks for name in (*each.values(), *setup.ranges_of(each))]
    labels += filter(None, [by, separate_by])
    categories, rows, table_hash = read_observations(table, task_of(networks[0]), how, labels)
    rows = with_targets(rows, networks, target, competitor)
    if separate_by:
        rows = with_tasks_from(rows, separate_by)
    groups = grouped(rows, by, joint=joint)
    requests = [row.request for row in rows if not row.problem]
    models = [model_of(each, setup, requests, categories, is_timed=how.is_timed) for each in networks]
    rivals = rivals_of(models, separate, or_shared=or_shared)
    cases = [usable for _, own in groups if (usable := [row for row in own if not row.problem])]
    if separate and all(len({row.task for row in own}) == 1 for own in cases):
        raise NetcError(f"{table}: no patient has rows of two tasks, so --separate would change nothing")
    if compares and (unknown := [row for own in cases for row in own if not row.responses]):
        raise NetcError(
            f"{unknown[0].request.place}: a comparison needs counts; give --trials N, or a column 'trials'"
        )
    workers = Workers(thread_count(threads), scheduler, progress)
    findings = [rival.fit(cases, criterion, workers) for rival in rivals]
    about: Row = {
        "criterion": criterion,
        "joint": joint,
        "by": by or "",
        "separate": " ".join(separate) + (f" by {separate_by}" if separate_by else ""),
        "read_as": how.described(target=target, competitor=competitor),
        "table_hash": table_hash,
    }
    if compares:
        label = heading_of(rows, by) if by else next(iter(rows[0].request.columns))
        return compared(label, groups, rivals, findings, about)
    return _table(models[0], rows, cases, findings[0], models[0].provenance(**about))


def as_list(names: str | Sequence[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


def _table(
    model: Model,
    rows: Sequence[Observation],
    cases: Sequence[Sequence[Observation]],
    findings: Sequence[Finding],
    about: Row,
) -> Table:
    """A row for each of the input's."""
    fitted: dict[Observation, Row] = {}
    for own, finding in zip(cases, findings, strict=True):
        fitted |= zip(own, _figures(model, own, finding), strict=True)
    measures = [*model.categories, "latency"] if model.is_timed else model.categories
    figures = [
        *model.ranges,
        *("rmsd", "log_likelihood", "aic", "bic"),
        *(f"{name}_{end}" for name in model.ranges for end in ("low", "high")),
        *("rmsd_noise", "log_likelihood_noise", "responses", "non_naming_share"),
        *(f"{kind}_{name}" for kind in ("observed", "predicted") for name in measures),
        *("flags", "problem"),
    ]
    taken = [*figures, *about]
    results = [
        carried(row.request.columns, taken) | fitted.get(row, {"problem": row.problem}) for row in rows
    ]
    first, *others = carried(rows[0].request.columns, taken)
    summary = {"free": list(model.ranges), "categories": list(model.categories)}
    if len(cases) < len(fitted):
        summary["tasks"] = [row.task or "" for row in rows]
    return Table((first, *figures, *others), results, about, summary, FIT)


def _figures(model: Model, rows: Sequence[Observation], finding: Finding) -> Iterator[Row]:
    for index, row in enumerate(rows):
        own = [coordinate for coordinate in finding.values if coordinate.task in ("", row.task)]
        figures = finding.criteria()
        for coordinate in own:
            figures |= finding.values[coordinate].cells(
                coordinate.parameter, with_interval=bool(finding.responses)
            )
        figures |= {
            "rmsd": float(finding.rmsds[index]),
            "rmsd_noise": float(finding.rmsd_noise[index]),
            "log_likelihood": float(finding.log_likelihoods[index]),
            "log_likelihood_noise": float(finding.log_likelihood_noise[index]),
            "responses": row.responses and float(row.responses),
            "non_naming_share": float(row.dropped),
            "flags": finding.flags(own, is_poor=finding.is_poor[index]),
        }
        prediction = finding.predictions[index]
        for kind, shares in (("observed", row.shares), ("predicted", prediction[SHARES])):
            named = zip(model.categories, shares.tolist(), strict=True)
            figures |= {f"{kind}_{name}": round(share, 8) for name, share in named}
        if row.latency:
            figures |= {"observed_latency": row.latency.mean, "predicted_latency": float(prediction[LATENCY])}
        yield figures
