"""The command that scores a network on examples."""

from pathlib import Path
from typing import Annotated

import typer

import netc
import netrun
from netc.base import outputs, terminal
from netc.base.errors import UsageError
from netc.base.results import Table, claim_table
from netc.base.terminal import ForceOption, Format, FormatOption, OutputOption, is_input
from netrun.cli import options

_MOST_SHOWN = 30  # examples, on a terminal


def test(
    network: options.NetworkArgument = None,
    examples: Annotated[
        Path | None,
        typer.Option(callback=is_input, help="A table, a dictionary or a file of Lens. Default: the corpus."),
    ] = None,
    task: Annotated[
        str | None, typer.Option(help="One of the source's tasks. Default: each of them.")
    ] = None,
    by: Annotated[
        str | None,
        typer.Option(metavar="COLUMNS", help="Give means for these columns of the table, with commas."),
    ] = None,
    layer: Annotated[str | None, typer.Option(help="The layer whose activations are written.")] = None,
    activations: Annotated[
        Path | None, typer.Option(help="Write the --layer's activations to this CSV file.")
    ] = None,
    view: options.View = None,
    lesions: options.Lesions = None,
    seed: options.Seed = None,
    weights: options.WeightsFile = None,
    settings: options.Settings = None,
    threads: options.Threads = None,
    output: OutputOption = None,
    force: ForceOption = False,
    form: FormatOption = Format.TABLE,
) -> None:
    """Score a trained network: whether each example is right, its error and its latency."""
    from netrun.reports.pages import VIEW
    from netrun.tasks.testing import TEST
    from netrun.tasks.tracing import ACTIVATIONS

    if (layer is None) != (activations is None):
        raise UsageError(
            "--layer and --activations go together, as in: --layer hidden --activations hidden.csv"
        )
    model, parameters = netc.load(network), options.overrides(settings)
    claim_table(output, TEST, force)
    claim_table(activations, ACTIVATIONS, force)
    outputs.claim(view, VIEW, force)
    shared = options.Shared(
        weights=weights, parameters=parameters, lesions=lesions or [], seed=seed, threads=threads
    )
    with terminal.progress_bar("testing") as progress:
        table = netrun.test(model, examples, task=task, by=options.names(by), progress=progress, **shared)
    shared["seed"] = options.seed_of(table)
    with terminal.Delivery() as delivery:
        delivery.table(table, output, force, form, _described)
        with delivery.attempt():
            if activations and layer is not None:
                netrun.example_activations(model, layer, examples, task=task, **shared).save(
                    activations, force=force
                )
        with delivery.attempt():
            if view:
                netrun.view_examples(model, view, examples, task=task, force=force, **shared)


def _described(table: Table) -> str:
    means = options.filled(Table.of(table.summary["sets"]))
    if len(table) > _MOST_SHOWN:
        return f"{means}\n-o FILE, or --format csv, gives a row for each example.\n"
    return f"{options.filled(table)}\n{means}"
