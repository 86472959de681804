"""`netrun.replicate`: a published result, run again with the bundled models."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np

import netrun
from netc.base.errors import NetcError, UsageError
from netc.base.files import PathLike
from netc.base.notices import Progress, no_progress
from netc.base.results import Row, Table
from netrun.experiments.published import (
    Condition,
    ErrorCounts,
    Findings,
    Proportions,
    Reference,
    SlipEffects,
    read_study,
)
from netrun.experiments.slip_effects import slip_effects
from netrun.intervals import wilson
from netrun.provenance import bundled, chosen_seed


def kind_of(study: str) -> str:
    return f"replication of {study}"


def replicate(
    study: str, *, threads: int | None = None, progress: Progress = no_progress, **options: Any
) -> Table:
    """Our figures beside the paper's.

    A study of production takes `runs` and `seed`. One of reading takes `latencies`, and the lists that its file names.
    """
    paper = read_study(study)
    given = {name: value for name, value in options.items() if value is not None}
    allowed = ["latencies", *paper.lists] if isinstance(paper, Findings) else ["runs", "seed"]
    for name in given:
        if name not in allowed:
            raise UsageError(f"the option '{name}' plays no part in {study}")
    rows: Iterable[Row]
    if isinstance(paper, Findings):
        rows = _evaluated(paper, given, threads, progress)
    elif isinstance(paper, SlipEffects):
        rows = slip_effects(
            paper, given.get("runs", paper.runs), chosen_seed(given.get("seed")), threads, progress
        )
    else:
        rows = _produced(paper, given, threads, progress)
    return Table.of(rows, summary={"notes": tuple(paper.notes)}, kind=kind_of(study))


def _produced(
    study: Proportions | ErrorCounts, options: Mapping[str, int], threads: int | None, progress: Progress
) -> Iterator[Row]:
    """A row for each condition and category."""
    runs = options.get("runs", study.runs)
    seed = chosen_seed(options.get("seed"))
    networks = {name: bundled(name) for name in {condition.network for condition in study.conditions}}
    for done, condition in enumerate(study.conditions):
        progress(done, len(study.conditions), condition.target or condition.name)
        table = netrun.produce(
            networks[condition.network],
            condition.target,
            runs=runs,
            seed=seed,
            parameters=condition.parameters,
            threads=threads,
        )
        labels: Row = {study.label: condition.name, **condition.parameters}
        if condition.target:
            labels["target"] = condition.target
        if isinstance(study, Proportions):
            rows = _proportions(study, condition, table, runs)
        else:
            rows = _error_counts(study, condition, table, runs)
        yield from (labels | row | table.provenance for row in rows)


def _proportions(study: Proportions, condition: Condition, table: Table, runs: int) -> Iterator[Row]:
    names = [category.name for category in study.categories]
    ours = np.array([sum(row["rate"] for row in table if row["category"] == name) for name in names])
    theirs = np.array(condition.published) / sum(condition.published)
    rmsd = float(np.sqrt(((ours - theirs) ** 2).mean()))
    for name, our, published in zip(names, ours.tolist(), theirs.tolist(), strict=True):
        yield {"rmsd": rmsd, "runs": runs, "category": name, "ours": our, "published": published}


def _error_counts(study: ErrorCounts, condition: Condition, table: Table, runs: int) -> Iterator[Row]:
    from scipy.stats import binomtest  # slow to import

    names = [category.name for category in study.categories]
    ours: Counter[str] = Counter()
    for row in table:
        if not row["is_correct"]:
            ours[row["category"] if row["category"] in names else study.remainder] += row["count"]
    errors = ours.total()
    for name, published in zip(names, condition.published, strict=True):
        low, high = wilson(ours[name], errors) if errors else (None, None)
        exact = binomtest(published, study.errors_counted).proportion_ci()
        yield {
            "category": name,
            "count": ours[name],
            "share": ours[name] / errors if errors else None,
            "share_low": low,
            "share_high": high,
            "paper_count": published,
            "paper_low": float(exact.low),
            "paper_high": float(exact.high),
            "error_rate": errors / runs,
            "runs": runs,
        }


def _evaluated(
    study: Findings, files: Mapping[str, PathLike], threads: int | None, progress: Progress
) -> Iterator[Row]:
    """A row for each network and figure, in percent or percentage points."""
    lists = {name: files[name] for name in study.lists if name in files}
    for done, network in enumerate(study.networks):
        progress(done, len(study.networks), network)
        findings = netrun.evaluate(
            bundled(network), latencies=files.get("latencies"), nonwords=list(lists.values()), threads=threads
        ).findings
        percents = _percents(findings, lists)
        for figure in study.figures:
            if network in (figure.networks or study.networks):
                value = percents.get(figure.finding)
                less = percents.get(figure.less) if figure.less else 0.0
                yield {
                    "model": network,
                    "figure": figure.name,
                    "ours": None if value is None or less is None else value - less,
                    "paper": figure.published.get(network),
                    **findings.provenance,
                }


def _percents(findings: Table, lists: Mapping[str, PathLike]) -> dict[Reference, float]:
    own = [row for row in findings if row["source"] == "model"]
    percents = {Reference(row["section"], row["set"], row["measure"]): 100 * row["value"] for row in own}
    attested = [100 * row["value"] for row in own if row["measure"] == "any attested reading"]
    if len(attested) != len(lists):
        raise NetcError(
            f"{' or '.join(map(str, lists.values()))}: its 'set' column makes several sets, "
            "but a list gives one figure here; remove the column, or keep one set"
        )
    return percents | {Reference(list=name): value for name, value in zip(lists, attested, strict=True)}
