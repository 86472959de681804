"""The command that holds a reading model against people."""

from pathlib import Path
from typing import Annotated

import typer

import netc
import netrun
from netc.base import outputs, terminal
from netc.base.errors import UsageError
from netc.base.results import claim_table
from netc.base.terminal import ForceOption, Format, FormatOption, OutputOption, is_input
from netrun.cli.options import (
    Latency,
    Lesions,
    NetworkArgument,
    Scheduler,
    Seed,
    Settings,
    Threads,
    names,
    number,
    overrides,
)

Heading = Annotated[
    str | None, typer.Option(metavar="HEADING", help="In the latency table, if it is not the usual one.")
]


def evaluate(
    network: NetworkArgument = None,
    latencies: Annotated[
        Path | None,
        typer.Option(
            callback=is_input, help="People's latencies: the ELP's, or any table of words or trials."
        ),
    ] = None,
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
    word_column: Heading = None,
    latency_column: Heading = None,
    decision_column: Heading = None,
    correct_column: Annotated[
        str | None, typer.Option(metavar="HEADING", help="The same; or 'none', to use every row.")
    ] = None,
    pos_column: Heading = None,
    morphemes_column: Heading = None,
    latency_unit: Annotated[
        str | None,
        typer.Option(metavar="UNIT", help="ms, s, log10 or ln (of ms), or other, if the table is unclear."),
    ] = None,
    rows: Annotated[
        str | None, typer.Option(metavar="KIND", help="trials or means, if the latency table is unclear.")
    ] = None,
    trim: Annotated[
        str, typer.Option(metavar="LOW:HIGH", help="Keep the trials within these ms.")
    ] = "200:3000",
    trim_sd: Annotated[
        float, typer.Option(help="Also drop trials this many SDs from their word's mean.")
    ] = 0,
    participants: Annotated[
        int | None, typer.Option(help="Train this many seeds, and give means and spread.")
    ] = None,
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
    if trim.count(":") != 1:
        raise UsageError("--trim takes LOW:HIGH, as in 200:3000")
    if (participants is not None and weights) or (
        participants is None and (updates is not None or scheduler)
    ):
        raise UsageError("--updates and --scheduler go with --participants, and --weights does not")
    from netrun.evaluation.evaluate import FINDINGS, ITEMS
    from netrun.reports.evaluation import describe
    from netrun.reports.pages import REPORT

    low, high = (number(part, "--trim") for part in trim.split(":"))
    headings = (word_column, latency_column, decision_column, correct_column, pos_column, morphemes_column)
    model, parameters = netc.load(network), overrides(settings)
    columns = netrun.Columns(*headings, (low, high), trim_sd, latency_unit, rows)
    claim_table(output, FINDINGS, force)
    claim_table(items, ITEMS, force)
    outputs.claim(report, REPORT, force)
    with terminal.progress_bar("evaluating") as progress:
        if participants is not None:
            weights = netrun.train_participants(
                model,
                participants,
                updates=updates,
                parameters=parameters,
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
