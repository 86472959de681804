"""The command that fits a network's free parameters: to responses, or to latencies."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer

import netc
import netrun
from netc.base import terminal
from netc.base.errors import UsageError, listing
from netc.base.figures import claim_figure
from netc.base.results import claim_table
from netc.base.terminal import ForceOption, Format, FormatOption, OutputOption, is_input
from netrun.cli import options
from netrun.cli.options import number, overrides

_OF_RESPONSES = (
    *("target", "competitor", "criterion", "joint", "trials", "numbers"),
    *("columns", "runs", "pairs", "plot", "scheduler"),
)
_OF_LATENCIES = (
    *("half", "by_length", "word_column", "latency_column", "decision_column"),
    *("correct_column", "latency_unit", "rows", "trim", "trim_sd"),
)


def fit(
    context: typer.Context,
    network: options.RequiredNetwork,
    table: Annotated[
        Path | None,
        typer.Argument(
            callback=is_input, help="Counts or proportions, with a column for each response category."
        ),
    ] = None,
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
    latencies: options.Latencies = None,
    half: options.Half = None,
    by_length: Annotated[
        bool, typer.Option("--by-length", help="Fit the latencies within each number of syllables too.")
    ] = False,
    word_column: options.Heading = None,
    latency_column: options.Heading = None,
    decision_column: options.Heading = None,
    correct_column: options.CorrectColumn = None,
    latency_unit: options.LatencyUnit = None,
    rows: options.Rows = None,
    trim: options.Trim = options.USUAL_TRIM,
    trim_sd: options.TrimSd = 0,
    seed: options.Seed = None,
    settings: options.Settings = None,
    plot: options.Plot = None,
    scheduler: options.Scheduler = None,
    threads: options.Threads = None,
    output: OutputOption = None,
    force: ForceOption = False,
    form: FormatOption = Format.TABLE,
) -> None:
    """Find the parameter values that best explain each row of responses, or people's latencies."""
    from netrun.experiments.fit import FIT
    from netrun.reports.fits import FIT_PLOT, describe_fit, describe_latency_fit, plot_fit

    if (table is None) == (latencies is None):
        raise UsageError("give either a table of responses, or --latencies FILE")
    ranges = _ranges(free or ())
    if latencies:
        from netrun.experiments.latency_fit import LATENCY_FIT

        _refuse(context, _OF_RESPONSES, "a table of responses")
        headings = (word_column, latency_column, decision_column, correct_column)
        how = netrun.Columns(
            *headings, trim=options.trim_range(trim), trim_sd=trim_sd, unit=latency_unit, rows=rows, half=half
        )
        model = netc.load(network)
        claim_table(output, LATENCY_FIT, force)
        with terminal.progress_bar("fitting") as progress:
            result = netrun.fit_latencies(
                model,
                latencies,
                columns=how,
                free=ranges,
                by_length=by_length,
                seed=seed,
                parameters=overrides(settings),
                threads=threads,
                progress=progress,
            )
        with terminal.Delivery() as delivery:
            delivery.table(result, output, force, form, describe_latency_fit)
        return
    assert table
    _refuse(context, _OF_LATENCIES, "--latencies")
    meanings = _meanings(columns or ())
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


def _refuse(context: typer.Context, names: Iterable[str], partner: str) -> None:
    given = [p.opts[0] for p in context.command.params if p.name in names and _is_given(context, p.name)]
    if given:
        raise UsageError(f"{listing(given, 'and')} can only go with {partner}")


def _is_given(context: typer.Context, name: str) -> bool:
    source = context.get_parameter_source(name)
    return source is not None and source.name != "DEFAULT"


def _ranges(free: Iterable[str]) -> dict[str, tuple[float, float]]:
    ranges = {}
    for text in free:
        name, _, ends = text.partition("=")
        if ends.count(":") != 1:
            raise UsageError(f"--free {text}: write NAME=LOW:HIGH, as in noise=0:0.05")
        low, high = (number(end, f"--free {text}") for end in ends.split(":"))
        if name.strip() in ranges:
            raise UsageError(f"--free gives {name.strip()} twice")
        ranges[name.strip()] = (low, high)
    return ranges


def _meanings(columns: Iterable[str]) -> dict[str, str]:
    meanings = {}
    for text in columns:
        heading, equals, category = (part.strip() for part in text.rpartition("="))
        if not equals or heading in meanings:
            raise UsageError(
                f"--column {text}: write HEADING=CATEGORY once for each, as in neologism=nonword"
            )
        meanings[heading] = category
    return meanings
