"""The command that holds a reading model against people."""

from pathlib import Path
from typing import Annotated

import typer

import netc
import netrun
from netc.base import outputs, terminal
from netc.base.errors import UsageError
from netc.base.figures import check_measure
from netc.base.results import claim_table
from netc.base.terminal import ForceOption, Format, FormatOption, OutputOption, is_input
from netrun.cli import options
from netrun.cli.options import (
    Heading,
    Latency,
    Lesions,
    NetworkArgument,
    Scheduler,
    Seed,
    Settings,
    Threads,
    names,
    overrides,
)


def evaluate(
    network: NetworkArgument = None,
    latencies: options.Latencies = None,
    nonwords: Annotated[
        list[Path] | None,
        typer.Option(callback=is_input, help="Nonwords and their readings; may be repeated."),
    ] = None,
    design: Annotated[
        Path | None,
        typer.Option(callback=is_input, help="A factorial experiment: words with condition columns."),
    ] = None,
    factors: Annotated[
        str | None, typer.Option(help="The design's factors, with commas. Default: all.")
    ] = None,
    levels: Annotated[
        str | None, typer.Option(help="Keep only these levels of a factor, with commas.")
    ] = None,
    compare: Annotated[
        list[Path] | None,
        typer.Option(callback=is_input, help="Another model's words and latencies; may be repeated."),
    ] = None,
    effects: Annotated[
        bool,
        typer.Option("--effects", help="Measure the benchmark effects on matched items from the corpus."),
    ] = False,
    report: Annotated[Path | None, typer.Option(help="Write an HTML report.")] = None,
    items: Annotated[Path | None, typer.Option(help="Write a table with a row for each item.")] = None,
    plot: options.Plot = None,
    measure: Annotated[
        str | None, typer.Option(help="What to plot: effects, benchmarks, latencies, accuracy or learning.")
    ] = None,
    size: options.Size = None,
    labels: options.Labels = None,
    word_column: Heading = None,
    latency_column: Heading = None,
    decision_column: Heading = None,
    correct_column: options.CorrectColumn = None,
    pos_column: Heading = None,
    morphemes_column: Heading = None,
    latency_unit: options.LatencyUnit = None,
    rows: options.Rows = None,
    trim: options.Trim = options.USUAL_TRIM,
    trim_sd: options.TrimSd = 0,
    half: options.Half = None,
    participants: Annotated[
        int | None, typer.Option(help="Train this many seeds, and give means and spread.")
    ] = None,
    vary: options.Differences = None,
    updates: Annotated[int | None, typer.Option(help="Shorten the participants' training to this.")] = None,
    weights: Annotated[
        list[Path] | None, typer.Option(callback=is_input, help="Weights to use; several are participants.")
    ] = None,
    latency: Latency = None,
    settings: Settings = None,
    lesions: Lesions = None,
    seed: Seed = None,
    scheduler: Scheduler = None,
    threads: Threads = None,
    output: OutputOption = None,
    force: ForceOption = False,
    form: FormatOption = Format.TABLE,
) -> None:
    """Measure a reading model's accuracy, and compare its latencies with people's."""
    varied = options.differences(vary, participants)
    within = options.trim_range(trim)
    if half is not None and latencies is None:
        raise UsageError("--half goes with --latencies")
    if (participants is not None and weights) or (
        participants is None and (updates is not None or scheduler)
    ):
        raise UsageError("--updates and --scheduler go with --participants, and --weights does not")
    from netrun.evaluation.evaluate import FINDINGS, ITEMS
    from netrun.reports.evaluation import describe
    from netrun.reports.evaluation_plots import EVALUATION_PLOT, OF_EVALUATION
    from netrun.reports.pages import REPORT

    headings = (word_column, latency_column, decision_column, correct_column, pos_column, morphemes_column)
    model, parameters = netc.load(network), overrides(settings)
    columns = netrun.Columns(*headings, within, trim_sd, latency_unit, rows, half)
    claim_table(output, FINDINGS, force)
    claim_table(items, ITEMS, force)
    outputs.claim(report, REPORT, force)
    options.needs_plot(measure, plot)
    check_measure(measure, OF_EVALUATION)
    look = options.claimed_look(plot, EVALUATION_PLOT, size, labels, force)
    with terminal.progress_bar("evaluating") as progress:
        if participants is not None:
            weights = netrun.train_participants(
                model,
                participants,
                updates=updates,
                parameters=parameters,
                vary=varied,
                threads=threads,
                scheduler=scheduler,
                progress=progress,
            )
        evaluation = netrun.evaluate(
            model,
            latencies=latencies,
            columns=columns,
            nonwords=nonwords or (),
            design=design,
            factors=names(factors),
            levels=names(levels),
            lesions=lesions or (),
            seed=seed,
            compare=compare or (),
            effects=effects,
            weights=weights or (),
            latency=latency,
            parameters=parameters,
            threads=threads,
            progress=progress,
        )
    with terminal.Delivery() as delivery:
        delivery.table(evaluation.findings, output, force, form, describe)
        with delivery.attempt():
            if items:
                evaluation.items.save(items, force=force)
        with delivery.attempt():
            if report:
                netrun.write_report(evaluation, report, force=force)
        with delivery.attempt():
            if plot:
                netrun.plot_evaluation(
                    evaluation, plot, measure=measure or ("benchmarks" if effects else None), **look
                )
