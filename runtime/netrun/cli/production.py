"""The command that produces words, which is what `netrun` does when no other is named."""

from pathlib import Path
from typing import Annotated, TypedDict

import typer

import netc
import netrun
from netc.base import outputs, terminal
from netc.base.errors import UsageError
from netc.base.results import Table, claim_table
from netc.base.terminal import ForceOption, Format, FormatOption, OutputOption
from netrun.cli import options
from netrun.cli.options import Lesions, NetworkArgument, Seed, Settings, Threads, names, overrides


class _Shared(TypedDict):
    """The options of a batch that its traces and views must have too."""

    competitor: str | None
    prime: str | None
    soa: int | None
    seed: int | None
    noise: float | None
    parameters: dict[str, float]
    lesions: list[str]
    weights: Path | None
    pairs: bool


def produce(
    network: NetworkArgument = None,
    target: Annotated[
        str | None, typer.Option(help="A word, morphs (linnu+ssa), or a lemma and form (lintu:ine.sg).")
    ] = None,
    targets: options.Targets = None,
    competitor: options.Competitor = None,
    prime: options.Prime = None,
    soa: options.Soa = None,
    runs: options.Runs = 1,
    each_run: options.EachRun = False,
    by: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="Pool the targets that share a value in this column.")
    ] = None,
    run: Annotated[
        int | None, typer.Option(help="Replay this one run of a batch; give its seed too.")
    ] = None,
    seed: Seed = None,
    noise: options.Noise = None,
    settings: Settings = None,
    lesions: Lesions = None,
    weights: options.WeightsFile = None,
    pairs: options.Pairs = False,
    threads: Threads = None,
    trace: Annotated[Path | None, typer.Option(help="Write one run's activations to this CSV file.")] = None,
    nodes: Annotated[
        str | None, typer.Option(help="Nodes, pools or layers to trace, with commas. Default: all.")
    ] = None,
    view: Annotated[
        Path | None, typer.Option(help="Write a page that plays the run, or a batch's slips.")
    ] = None,
    plot: Annotated[
        Path | None, typer.Option(help="Plot one run's curves, or a batch's slips: .png, .svg, .pdf.")
    ] = None,
    measure: Annotated[
        str | None, typer.Option(help="Of a batch, plot only this category, or latency.")
    ] = None,
    size: options.Size = None,
    labels: options.Labels = None,
    output: OutputOption = None,
    force: ForceOption = False,
    form: FormatOption = Format.TABLE,
) -> None:
    """Produce a word, or count its slips over many runs."""
    if target is not None and targets is not None:
        raise UsageError("give either --target or --targets")
    if run is not None and (runs != 1 or seed is None):
        raise UsageError("--run replays one run of a batch: give the batch's --seed, and leave out --runs")
    curves = plot if (runs == 1 and not by) or nodes else None
    if targets and (trace or view or curves):
        raise UsageError("--trace, --view and a plot of curves need a single --target")
    if nodes and not (trace or plot):
        raise UsageError(
            "--nodes needs --trace or --plot" + ("; --view chooses its own nodes" if view else "")
        )
    if by and (each_run or not targets):
        raise UsageError("--by pools the rows of a table; give --targets, and leave out --each-run")
    if measure and (curves or not plot):
        raise UsageError("--measure goes with the --plot of a batch")
    if each_run and plot and not curves:
        raise UsageError("a plot of slips is drawn from their counts; leave out --each-run")
    from netc.ir.ports import Patterns
    from netrun.reports.pages import VIEW
    from netrun.reports.production import describe, describe_conditions
    from netrun.reports.production_plots import PRODUCTION_PLOT
    from netrun.tasks.contrasts import CONDITIONS, column_called
    from netrun.tasks.items import targets_from
    from netrun.tasks.produce import PRODUCTION
    from netrun.tasks.rows import EACH_RUN, OF_ITEMS, REFUSED
    from netrun.tasks.tracing import TRACE, layers_among

    shared = _Shared(
        competitor=competitor,
        prime=prime,
        soa=soa,
        seed=seed,
        noise=noise,
        parameters=overrides(settings),
        lesions=lesions or [],
        weights=weights,
        pairs=pairs,
    )
    model = netc.load(network)
    first = 1 if run is None else run
    chosen = names(nodes)
    claim_table(output, CONDITIONS if by else EACH_RUN if each_run else PRODUCTION, force)
    claim_table(trace, TRACE, force)
    look = options.claimed_look(plot, PRODUCTION_PLOT, size, labels, force)
    outputs.claim(view, VIEW, force)
    patterns = model.port(Patterns)
    if target is None and targets is None and not (patterns and patterns.sole_target):
        raise UsageError("give --target or --targets, as in: netrun lintu_metso.net --target linnu+ssa")
    layers_among(model, chosen, " " in (target or ""))  # a wrong name should not wait for the whole batch
    wanted = targets_from(targets) if targets else target or ""
    if by and not isinstance(wanted, str):
        column_called(by, [*OF_ITEMS, *(heading for request in wanted[:1] for heading in request.columns)])
    with terminal.progress_bar("producing") as progress:
        table = netrun.produce(
            model,
            wanted,
            runs=runs,
            first_run=first,
            each_run=each_run,
            threads=threads,
            progress=progress,
            **shared,
        )
    shared["seed"] = options.seed_of(table)
    shown = netrun.by_condition(table, by) if by else table
    with terminal.Delivery() as delivery:
        delivery.table(
            shown,
            output,
            force,
            form,
            describe_conditions if by else options.filled if each_run else describe,
        )
        with delivery.attempt():
            if trace:
                netrun.trace(model, target or "", nodes=chosen, run=first, **shared).save(trace, force=force)
        with delivery.attempt():
            if curves:
                traced = netrun.trace(
                    model, target or "", nodes=chosen or _main_pools(model), run=first, **shared
                )
                netrun.plot_trace(traced, curves, **look)
            elif plot:
                netrun.plot_slips(shown, plot, measure=measure, **look)
        with delivery.attempt():
            if view:
                netrun.view(model, target or "", view, runs=_runs_to_view(table), force=force, **shared)
    if REFUSED in table["category"]:
        raise typer.Exit(1)


def _runs_to_view(table: Table) -> list[int]:
    """The first run of each of the commonest slips, and then a right one."""
    from netrun.viewer.pages import MOST_SCENES

    slips_first = sorted(table, key=lambda row: row["is_correct"])
    return list(
        dict.fromkeys(
            row.get("first_run") or row["run"] for row in [*slips_first[: MOST_SCENES - 1], slips_first[-1]]
        )
    )


def _main_pools(network: "netc.Network") -> list[str]:
    """The stems or words, and the pools that race or are selected from first; or else the output."""
    from netc.ir.groups import Role
    from netc.ir.names import word_pools

    stems = [index for index, group in enumerate(network.groups) if group.role == Role.STEM]
    areas = next((state.areas for state in network.ticks.states if state.areas), ())
    groups = [*stems, *word_pools(network), *(area.group for area in (*areas, *network.ticks.race))]
    return [network.groups[index].name for index in groups or [network.task.reading]]
