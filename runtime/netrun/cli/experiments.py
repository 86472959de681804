"""The commands that sweep a grid and fit parameters."""

from pathlib import Path
from typing import Annotated

import typer

import netrun
from netc.base import terminal
from netc.base.errors import UsageError
from netc.base.figures import check_plot
from netc.base.files import check_output
from netc.base.terminal import Format, FormatOption
from netrun.cli import options
from netrun.cli.options import number, overrides


def sweep(
    vary: Annotated[
        list[str], typer.Option(metavar="NAME=START:STOP:COUNT", help="Or NAME=A,B,C; may be repeated.")
    ],
    network: options.NetworkArgument = None,
    target: Annotated[
        list[str] | None, typer.Option(help="What a localist network produces; may be repeated.")
    ] = None,
    targets: options.Targets = None,
    competitor: options.Competitor = None,
    runs: Annotated[
        int | None, typer.Option(help="Runs of each target at each point. Default: 1,000.")
    ] = None,
    pairs: options.Pairs = False,
    words: Annotated[
        list[Path] | None, typer.Option(help="What a network of layers reads. Default: its corpus.")
    ] = None,
    updates: Annotated[
        int | None, typer.Option(help="Train anew at each point, for this many updates.")
    ] = None,
    lesions: options.Lesions = None,
    seed: options.Seed = None,
    noise: options.Noise = None,
    settings: options.Settings = None,
    plot: options.Plot = None,
    output: Annotated[
        Path | None, typer.Option("-o", "--output", help="Also write the table to this CSV file.")
    ] = None,
    scheduler: options.Scheduler = None,
    threads: options.Threads = None,
    form: FormatOption = Format.TABLE,
) -> None:
    """Run a network at every point of a grid of parameters, lesions and seeds."""
    from netrun.experiments.grid import read_axis
    from netrun.reports.experiments import describe_sweep, plot_sweep

    axes = dict(map(read_axis, vary))
    if len(axes) < len(vary) or (target and targets):
        raise UsageError("--vary names each thing once, and --target does not go with --targets")
    if plot:
        check_plot(plot)
    if output:
        check_output(output, targets, *words or ())
    with terminal.progress_bar("sweeping") as progress:
        table = netrun.sweep(
            network,
            axes,
            target=targets or (target[0] if target and len(target) == 1 else target),
            competitor=competitor,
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
        )
    if output:
        table.save(output)
    terminal.show(table, form, describe_sweep)
    if plot:
        plot_sweep(table, plot)
    if any(row.get("problem") for row in table):
        raise typer.Exit(1)


def fit(
    network: options.RequiredNetwork,
    table: Annotated[
        Path, typer.Argument(help="Counts or proportions, with a column for each response category.")
    ],
    target: Annotated[
        list[str] | None, typer.Option(help="If the network has several, and the table no such column.")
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
    runs: Annotated[int, typer.Option(help="Runs for each set of values that is tried.")] = 8000,
    pairs: options.Pairs = False,
    seed: options.Seed = None,
    settings: options.Settings = None,
    plot: options.Plot = None,
    scheduler: options.Scheduler = None,
    threads: options.Threads = None,
    form: FormatOption = Format.TABLE,
) -> None:
    """Find the parameter values that best explain each row of responses."""
    from netrun.reports.experiments import describe_fit, plot_fit

    ranges = {}
    for text in free or ():
        name, _, ends = text.partition("=")
        if ends.count(":") != 1:
            raise UsageError(f"--free {text}: write NAME=LOW:HIGH, as in noise=0:0.05")
        low, high = (number(end, f"--free {text}") for end in ends.split(":"))
        ranges[name.strip()] = (low, high)
    if plot:
        check_plot(plot)
    with terminal.progress_bar("fitting") as progress:
        result = netrun.fit(
            network,
            table,
            target=options.single(target, "--target", "for several, give the table a target column") or "",
            competitor=competitor or "",
            free=ranges,
            criterion=criterion,
            joint=joint,
            trials=trials,
            runs=runs,
            pairs=pairs,
            seed=seed,
            parameters=overrides(settings),
            threads=threads,
            scheduler=scheduler,
            progress=progress,
        )
    terminal.show(result, form, describe_fit)
    if plot:
        plot_fit(result, plot)
    if any(result["problem"]):
        raise typer.Exit(1)
