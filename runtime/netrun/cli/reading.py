"""The commands that read words."""

from pathlib import Path
from typing import Annotated

import typer

import netc
import netrun
from netc.base import outputs, terminal
from netc.base.errors import UsageError
from netc.base.results import claim_table
from netc.base.terminal import ForceOption, Format, FormatOption, OutputOption, is_input
from netrun.cli import options
from netrun.cli.options import (
    Latency,
    Lesions,
    RequiredNetwork,
    Seed,
    Settings,
    Threads,
    WeightsFile,
    overrides,
)

WordArguments = Annotated[list[str] | None, typer.Argument(metavar="WORD...", show_default=False)]
WordFile = Annotated[
    Path | None,
    typer.Option("--words", callback=is_input, help="A list of words, or a table with a 'word' column."),
]


def wanted_words(words: list[str] | None, file: Path | None) -> list[str] | Path:
    if bool(words) == (file is not None):
        raise UsageError("give either some words or --words FILE")
    return file or words or []


def name(
    network: RequiredNetwork,
    words: WordArguments = None,
    file: WordFile = None,
    prime: options.Prime = None,
    soa: options.Soa = None,
    runs: options.Runs = 1,
    each_run: options.EachRun = False,
    noise: options.Noise = None,
    layer: Annotated[
        str | None, typer.Option(help="The layer or pool whose activations are written.")
    ] = None,
    activations: Annotated[
        Path | None, typer.Option(help="Write the --layer's activations to this CSV file.")
    ] = None,
    view: options.View = None,
    latency: Latency = None,
    lesions: Lesions = None,
    seed: Seed = None,
    weights: WeightsFile = None,
    settings: Settings = None,
    threads: Threads = None,
    output: OutputOption = None,
    force: ForceOption = False,
    form: FormatOption = Format.TABLE,
) -> None:
    """Read words aloud, with a latency for each."""
    from netc.ir.task import NAMING
    from netrun.engine.conditions import with_noise
    from netrun.reports.pages import VIEW
    from netrun.tasks.items import overridden, words_from
    from netrun.tasks.rows import EACH_RUN
    from netrun.tasks.tracing import ACTIVATIONS

    wanted, parameters = wanted_words(words, file), overrides(settings)
    if (layer is None) != (activations is None):
        raise UsageError("--layer and --activations go together, as in: --layer plan --activations plan.csv")
    model = netc.load(network)
    claim_table(output, EACH_RUN if each_run else NAMING, force)
    claim_table(activations, ACTIVATIONS, force)
    outputs.claim(view, VIEW, force)
    stimuli = overridden(words_from(wanted), prime=prime, soa=soa)
    shared = options.Shared(
        weights=weights,
        parameters=with_noise(parameters, noise),
        lesions=lesions or [],
        seed=seed,
        threads=threads,
    )
    with terminal.progress_bar("naming") as progress:
        table = netrun.name(
            model, stimuli, runs=runs, each_run=each_run, latency=latency, progress=progress, **shared
        )
    shared["seed"] = options.seed_of(table)
    with terminal.Delivery() as delivery:
        delivery.table(table, output, force, form, options.filled)
        with delivery.attempt():
            if activations and layer is not None:
                netrun.activations(model, stimuli, layer, **shared).save(activations, force=force)
        with delivery.attempt():
            if view:
                netrun.view_reading(model, stimuli, view, force=force, **shared)
    if any(table["problem"]):
        raise typer.Exit(1)


def decide(
    network: RequiredNetwork,
    words: WordArguments = None,
    file: WordFile = None,
    prime: options.Prime = None,
    soa: options.Soa = None,
    runs: options.Runs = 1,
    each_run: options.EachRun = False,
    noise: options.Noise = None,
    view: options.View = None,
    weights: WeightsFile = None,
    settings: Settings = None,
    lesions: Lesions = None,
    seed: Seed = None,
    threads: Threads = None,
    output: OutputOption = None,
    force: ForceOption = False,
    form: FormatOption = Format.TABLE,
) -> None:
    """Call each string a word or a nonword, with a latency."""
    from netc.ir.task import DECISION
    from netrun.engine.conditions import with_noise
    from netrun.reports.pages import VIEW
    from netrun.tasks.items import overridden, words_from
    from netrun.tasks.rows import EACH_RUN

    wanted, parameters = wanted_words(words, file), with_noise(overrides(settings), noise)
    model = netc.load(network)
    claim_table(output, EACH_RUN if each_run else DECISION, force)
    outputs.claim(view, VIEW, force)
    stimuli = overridden(words_from(wanted), prime=prime, soa=soa)
    shared = options.Shared(
        weights=weights, parameters=parameters, lesions=lesions or [], seed=seed, threads=threads
    )
    with terminal.progress_bar("deciding") as progress:
        table = netrun.decide(model, stimuli, runs=runs, each_run=each_run, progress=progress, **shared)
    shared["seed"] = options.seed_of(table)
    with terminal.Delivery() as delivery:
        delivery.table(table, output, force, form, options.filled)
        with delivery.attempt():
            if view:
                netrun.view_reading(model, stimuli, view, decide=True, force=force, **shared)
    if any(table["problem"]):
        raise typer.Exit(1)
