"""The commands that sweep a grid and fit parameters."""

from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

import netc
import netrun
from netc.base import terminal
from netc.base.errors import UsageError
from netc.base.figures import claim_figure
from netc.base.results import Table, claim_table
from netc.base.terminal import ForceOption, Format, FormatOption, OutputOption, is_input
from netrun.cli import options
from netrun.cli.options import number, overrides


def sweep(
    vary: Annotated[
        list[str], typer.Option(metavar="NAME=START:STOP:COUNT", help="Or NAME=A,B,C; may be repeated.")
    ],
    network: options.NetworkArgument = None,
    target: Annotated[list[str] | None, typer.Option(help="What is produced; may be repeated.")] = None,
    targets: options.Targets = None,
    competitor: options.Competitor = None,
    prime: options.Prime = None,
    soa: options.Soa = None,
    runs: Annotated[
        int | None, typer.Option(help="Runs of each target at each point. Default: 1,000.")
    ] = None,
    pairs: options.Pairs = False,
    words: Annotated[
        list[Path] | None,
        typer.Option(callback=is_input, help="Words with their readings, to score. Default: the corpus."),
    ] = None,
    updates: Annotated[
        int | None, typer.Option(help="Train anew at each point, for this many updates.")
    ] = None,
    lesions: options.Lesions = None,
    seed: options.Seed = None,
    noise: options.Noise = None,
    settings: options.Settings = None,
    plot: options.Plot = None,
    measure: Annotated[
        str | None,
        typer.Option(
            help="What to show and plot: latency, latency_sd, latency_q50, steps, a category... Default: the shares."
        ),
    ] = None,
    scheduler: options.Scheduler = None,
    threads: options.Threads = None,
    output: OutputOption = None,
    force: ForceOption = False,
    form: FormatOption = Format.TABLE,
) -> None:
    """Run a network at every point of a grid of parameters, lesions and seeds."""
    from netrun.experiments.grid import read_axis
    from netrun.experiments.sweep import SWEEP
    from netrun.reports.sweeps import SWEEP_PLOT, check_measure, describe_sweep, plot_sweep, plotted_numbers

    axes = dict(map(read_axis, vary))
    if len(axes) < len(vary) or (target and targets):
        raise UsageError("--vary names each thing once, and --target does not go with --targets")
    model = netc.load(network)
    claim_table(output, SWEEP, force)
    claim_figure(plot, SWEEP_PLOT, force)
    if measure:
        check_measure(model, measure)
    if plot:
        plotted_numbers({name: values[0] for name, values in axes.items()})

    bar = ExitStack()

    def deliver(table: Table) -> None:
        bar.close()
        with terminal.Delivery() as delivery:
            delivery.table(table, output, force, form, partial(describe_sweep, measure=measure))
            with delivery.attempt():
                if plot:
                    plot_sweep(table, plot, measure=measure, force=force)

    with bar:
        progress = bar.enter_context(terminal.progress_bar("sweeping"))
        table = netrun.sweep(
            model,
            axes,
            target=targets or (target[0] if target and len(target) == 1 else target),
            competitor=competitor,
            prime=prime,
            soa=soa,
            runs=runs,
            pairs=pairs,
            words=words or (),
            updates=updates,
            seed=seed,
            noise=noise,
            parameters=overrides(settings),
            lesions=lesions or (),
            threads=threads,
            scheduler=scheduler,
            progress=progress,
            deliver=deliver,
        )
    if any(row.get("problem") for row in table):
        raise typer.Exit(1)


def fit(
    network: options.RequiredNetwork,
    table: Annotated[
        Path,
        typer.Argument(
            callback=is_input, help="Counts or proportions, with a column for each response category."
        ),
    ],
    target: Annotated[
        str | None, typer.Option(help="If the network has several, and the table no such column.")
    ] = None,
    competitor: options.Competitor = None,
    free: Annotated[
        list[str] | None, typer.Option(metavar="NAME=LOW:HIGH", help="Fit these, and not the source's.")
    ] = None,
    criterion: Annotated[str, typer.Option(help="rmsd or likelihood.")] = "rmsd",
    joint: Annotated[bool, typer.Option("--joint", help="Fit one set of values to all the rows.")] = False,
    trials: Annotated[
        int | None, typer.Option(help="How many trials the proportions are of, for intervals.")
    ] = None,
    numbers: Annotated[
        str | None,
        typer.Option(metavar="KIND", help="counts, proportions or percentages, if the table is unclear."),
    ] = None,
    columns: Annotated[
        list[str] | None,
        typer.Option(
            "--column", metavar="HEADING=CATEGORY", help="Or =non_naming, or =ignore; may be repeated."
        ),
    ] = None,
    runs: Annotated[int, typer.Option(help="Runs for each set of values that is tried.")] = 8000,
    pairs: options.Pairs = False,
    seed: options.Seed = None,
    settings: options.Settings = None,
    plot: options.Plot = None,
    scheduler: options.Scheduler = None,
    threads: options.Threads = None,
    output: OutputOption = None,
    force: ForceOption = False,
    form: FormatOption = Format.TABLE,
) -> None:
    """Find the parameter values that best explain each row of responses."""
    from netrun.experiments.fit import FIT
    from netrun.reports.fits import FIT_PLOT, describe_fit, plot_fit

    ranges = {}
    for text in free or ():
        name, _, ends = text.partition("=")
        if ends.count(":") != 1:
            raise UsageError(f"--free {text}: write NAME=LOW:HIGH, as in noise=0:0.05")
        low, high = (number(end, f"--free {text}") for end in ends.split(":"))
        if name.strip() in ranges:
            raise UsageError(f"--free gives {name.strip()} twice")
        ranges[name.strip()] = (low, high)
    meanings = {}
    for text in columns or ():
        heading, equals, category = (part.strip() for part in text.rpartition("="))
        if not equals or heading in meanings:
            raise UsageError(
                f"--column {text}: write HEADING=CATEGORY once for each, as in neologism=nonword"
            )
        meanings[heading] = category
    model = netc.load(network)
    claim_table(output, FIT, force)
    claim_figure(plot, FIT_PLOT, force)
    with terminal.progress_bar("fitting") as progress:
        result = netrun.fit(
            model,
            table,
            target=target or "",
            competitor=competitor or "",
            free=ranges,
            criterion=criterion,
            joint=joint,
            trials=trials,
            numbers=numbers,
            columns=meanings,
            runs=runs,
            pairs=pairs,
            seed=seed,
            parameters=overrides(settings),
            threads=threads,
            scheduler=scheduler,
            progress=progress,
        )
    with terminal.Delivery() as delivery:
        delivery.table(result, output, force, form, describe_fit)
        with delivery.attempt():
            if plot:
                plot_fit(result, plot, force=force)
    if any(result["problem"]):
        raise typer.Exit(1)
