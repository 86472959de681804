"""The command that sweeps a grid."""

from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

import netc
import netrun
from netc.base import terminal
from netc.base.errors import UsageError
from netc.base.results import Table, claim_table
from netc.base.terminal import ForceOption, Format, FormatOption, OutputOption, is_input
from netrun.cli import options
from netrun.cli.options import overrides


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
    decide: Annotated[bool, typer.Option("--decide", help="Make lexical decisions on the targets.")] = False,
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
    size: options.Size = None,
    labels: options.Labels = None,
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
    look = options.claimed_look(plot, SWEEP_PLOT, size, labels, force)
    if measure:
        check_measure(model, measure, decide=decide)
    if plot:
        plotted_numbers({name: values[0] for name, values in axes.items()})

    bar = ExitStack()

    def deliver(table: Table) -> None:
        bar.close()
        with terminal.Delivery() as delivery:
            delivery.table(table, output, force, form, partial(describe_sweep, measure=measure))
            with delivery.attempt():
                if plot:
                    plot_sweep(table, plot, measure=measure, **look)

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
            decide=decide,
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
