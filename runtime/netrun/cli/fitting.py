"""The commands that fit a network's free parameters, and that test such fits on simulated patients."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer

import netc
import netrun
from netc.base import terminal
from netc.base.errors import UsageError, listing
from netc.base.results import claim_table
from netc.base.terminal import ForceOption, Format, FormatOption, OutputOption, is_input
from netrun.cli import options
from netrun.cli.options import number, overrides

_OF_RESPONSES = (
    *("target", "competitor", "criterion", "joint", "trials", "numbers"),
    *("columns", "runs", "pairs", "plot", "measure", "size", "labels", "scheduler"),
    *("by", "separate", "separate_by", "or_shared", "lesions"),
)
_OF_LATENCIES = (
    *("half", "by_length", "word_column", "latency_column", "decision_column"),
    *("correct_column", "latency_unit", "rows", "trim", "trim_sd"),
)


_Free = Annotated[
    list[str] | None, typer.Option(metavar="NAME=LOW:HIGH", help="Fit these, and not the source's.")
]
_Criterion = Annotated[
    str | None,
    typer.Option(help="rmsd or likelihood. Default: rmsd, or likelihood to compare or to fit latencies."),
]
_Separate = Annotated[
    list[str] | None,
    typer.Option(metavar="NAME", help="A parameter with a value for each task; may be repeated."),
]
_OrShared = Annotated[
    bool, typer.Option("--or-shared", help="Compare --separate with one value for all the tasks.")
]
_Runs = Annotated[int, typer.Option(help="Runs for each set of values that is tried.")]


def fit(
    context: typer.Context,
    files: Annotated[
        list[str],
        typer.Argument(
            metavar="NETWORK... TABLE",
            help="A network, or several to compare; then a table with a column for each response category.",
        ),
    ],
    target: Annotated[
        str | None, typer.Option(help="If the network has several, and the table no such column.")
    ] = None,
    competitor: options.Competitor = None,
    free: _Free = None,
    criterion: _Criterion = None,
    joint: Annotated[bool, typer.Option("--joint", help="Fit one set of values to all the rows.")] = False,
    by: Annotated[
        str | None,
        typer.Option(metavar="COLUMN", help="Fit the rows of each patient in this column together."),
    ] = None,
    separate: _Separate = None,
    separate_by: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="What --separate goes by, in place of the task.")
    ] = None,
    or_shared: _OrShared = False,
    lesions: options.Lesions = None,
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
            "--column",
            metavar="HEADING=CATEGORY",
            help="Or =non_naming, =latency, =latency_sd or =ignore; may be repeated.",
        ),
    ] = None,
    runs: _Runs = 8000,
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
    measure: Annotated[
        str | None, typer.Option(help="Plot only this category or parameter; in a comparison, aic or bic.")
    ] = None,
    size: options.Size = None,
    labels: options.Labels = None,
    scheduler: options.Scheduler = None,
    threads: options.Threads = None,
    output: OutputOption = None,
    force: ForceOption = False,
    form: FormatOption = Format.TABLE,
) -> None:
    """Find the values that best explain patients' responses or people's latencies, or compare models."""
    from netrun.fitting.comparison import COMPARISON
    from netrun.fitting.fit import FIT
    from netrun.reports.fit_plots import FIT_PLOT, plot_fit
    from netrun.reports.fits import describe_fit, describe_latency_fit

    if (len(files) == 1) == (latencies is None):
        raise UsageError("give either a table of responses, or --latencies FILE")
    ranges = _ranges(free or (), "--free")
    if latencies:
        from netrun.fitting.latency_fit import LATENCY_FIT

        _refuse(context, _OF_RESPONSES, "a table of responses")
        headings = (word_column, latency_column, decision_column, correct_column)
        how = netrun.Columns(
            *headings, trim=options.trim_range(trim), trim_sd=trim_sd, unit=latency_unit, rows=rows, half=half
        )
        model = netc.load(files[0])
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
    *networks, table = files
    if table.endswith(".net"):
        raise UsageError("give the table of responses last, after the networks")
    is_input(Path(table))
    _refuse(context, _OF_LATENCIES, "--latencies")
    meanings = _meanings(columns or ())
    models = [netc.load(network) for network in networks]
    claim_table(output, COMPARISON if len(models) > 1 or or_shared else FIT, force)
    options.needs_plot(measure, plot)
    look = options.claimed_look(plot, FIT_PLOT, size, labels, force)
    with terminal.progress_bar("fitting") as progress:
        result = netrun.fit(
            models,
            table,
            target=target or "",
            competitor=competitor or "",
            free=ranges,
            criterion=criterion,
            joint=joint,
            by=by,
            separate=_names(separate),
            separate_by=separate_by,
            or_shared=or_shared,
            lesions=lesions or (),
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
                plot_fit(result, plot, measure=measure, **look)
    if any(result["problem"]):
        raise typer.Exit(1)


def recover(
    networks: Annotated[
        list[str],
        typer.Argument(
            metavar="NETWORK...", help="A network, or several to see how often they are confused."
        ),
    ],
    patients: Annotated[int, typer.Option(help="How many each network makes.")] = 100,
    trials: Annotated[int, typer.Option(help="Of each target or task, for each patient.")] = 175,
    targets: Annotated[
        list[str] | None, typer.Option("--target", help="A target or task; may be repeated.")
    ] = None,
    competitor: options.Competitor = None,
    free: _Free = None,
    draw: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=LOW:HIGH", help="Where true values come from. Default: the whole range."),
    ] = None,
    accuracy: Annotated[
        str, typer.Option(metavar="LOW:HIGH", help="Keep the patients whose values give such a share right.")
    ] = "0.05:0.99",
    criterion: _Criterion = None,
    separate: _Separate = None,
    or_shared: _OrShared = False,
    lesions: options.Lesions = None,
    each_patient: Annotated[
        bool, typer.Option("--each-patient", help="Give each patient's true and fitted values.")
    ] = False,
    runs: _Runs = 8000,
    pairs: options.Pairs = False,
    seed: options.Seed = None,
    settings: options.Settings = None,
    scheduler: options.Scheduler = None,
    threads: options.Threads = None,
    output: OutputOption = None,
    force: ForceOption = False,
    form: FormatOption = Format.TABLE,
) -> None:
    """Simulate patients, fit them, and say how well their values and their model are found again."""
    from netrun.fitting.recovery import EACH_PATIENT, RECOVERY
    from netrun.reports.fits import describe_recovery

    models = [netc.load(network) for network in networks]
    claim_table(output, EACH_PATIENT if each_patient else RECOVERY, force)
    with terminal.progress_bar("fitting") as progress:
        result = netrun.recover(
            models,
            patients=patients,
            trials=trials,
            targets=targets or (),
            competitor=competitor or "",
            free=_ranges(free or (), "--free"),
            draw=_ranges(draw or (), "--draw"),
            accuracy=options.low_and_high(accuracy, "--accuracy", "0.2:0.95"),
            criterion=criterion,
            separate=_names(separate),
            or_shared=or_shared,
            lesions=lesions or (),
            each_patient=each_patient,
            runs=runs,
            pairs=pairs,
            seed=seed,
            parameters=overrides(settings),
            threads=threads,
            scheduler=scheduler,
            progress=progress,
        )
    with terminal.Delivery() as delivery:
        delivery.table(result, output, force, form, describe_recovery)


def _names(texts: Iterable[str] | None) -> list[str]:
    return [name for text in texts or () for name in options.names(text)]


def _refuse(context: typer.Context, names: Iterable[str], partner: str) -> None:
    given = [p.opts[0] for p in context.command.params if p.name in names and _is_given(context, p.name)]
    if given:
        raise UsageError(f"{listing(given, 'and')} can only go with {partner}")


def _is_given(context: typer.Context, name: str) -> bool:
    source = context.get_parameter_source(name)
    return source is not None and source.name != "DEFAULT"


def _ranges(texts: Iterable[str], option: str) -> dict[str, tuple[float, float]]:
    ranges = {}
    for text in texts:
        name, _, ends = text.partition("=")
        if ends.count(":") != 1:
            raise UsageError(f"{option} {text}: write NAME=LOW:HIGH, as in noise=0:0.05")
        low, high = (number(end, f"{option} {text}") for end in ends.split(":"))
        if name.strip() in ranges:
            raise UsageError(f"{option} gives {name.strip()} twice")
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
