"""The command that trains a network."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

import netc
import netrun
from netc.base import terminal
from netc.base.errors import UsageError
from netc.base.figures import check_measure
from netc.base.notices import log
from netc.base.results import Table
from netc.base.terminal import Format, FormatOption, is_input
from netrun.cli import options


def train(
    network: options.NetworkArgument = None,
    output: Annotated[
        Path | None,
        typer.Option("-o", "--output", help="The weights' file. Default: NAME.weights beside the source."),
    ] = None,
    corpus: Annotated[
        Path | None,
        typer.Option(
            callback=is_input, help="Learn this table, dictionary or file of Lens, and not the source's."
        ),
    ] = None,
    seed: options.Seed = None,
    updates: Annotated[
        int | None, typer.Option(help="Shorten or lengthen the recipe to this many updates.")
    ] = None,
    start: Annotated[
        Path | None, typer.Option("--from", callback=is_input, help="Go on from these trained weights.")
    ] = None,
    lesions: Annotated[
        list[str] | None,
        typer.Option(
            "--lesion", metavar="PLACE:METHOD:SEVERITY", help="Damage the trained weights, and go on."
        ),
    ] = None,
    tests: Annotated[
        list[Path] | None,
        typer.Option("--test", callback=is_input, help="More examples to score; may be repeated."),
    ] = None,
    every: Annotated[
        int | None, typer.Option(metavar="UPDATES", help="Score every set this often, into NAME.scores.csv.")
    ] = None,
    snapshots: Annotated[bool, typer.Option("--snapshots", help="Keep the weights at each scoring.")] = False,
    participants: Annotated[
        int | None, typer.Option(help="Train this many learners, with the seeds 1, 2 and so on.")
    ] = None,
    vary: options.Differences = None,
    plot: options.Plot = None,
    measure: Annotated[
        str | None, typer.Option(help="Plot only loss or accuracy; with --every, any column of the scores.")
    ] = None,
    size: options.Size = None,
    labels: options.Labels = None,
    resume: Annotated[bool, typer.Option("--resume", help="Go on from the checkpoint.")] = False,
    force: Annotated[bool, typer.Option("--force", help="Replace weights that are there already.")] = False,
    settings: options.Settings = None,
    threads: options.Threads = None,
    form: FormatOption = Format.TABLE,
) -> None:
    """Train a network by the recipe in its source, and show its accuracy."""
    parameters, varied = options.overrides(settings), options.differences(vary, participants)
    if participants is not None:
        if output or seed is not None or start or lesions or every or snapshots or resume or force or plot:
            raise UsageError(
                "--participants takes only --vary, --set, --updates, --corpus, --test and --threads"
            )
        model = netc.with_corpus(network, corpus) if corpus else netc.load(network)
        with terminal.progress_bar("training") as progress:
            paths = netrun.train_participants(
                model,
                participants,
                updates=updates,
                parameters=parameters,
                vary=varied,
                threads=threads,
                progress=progress,
            )
        terminal.show(_of_participants(model, paths, tests or (), threads), form)
        return
    from netrun.reports.learning_plots import LEARNING_PLOT, OF_LEARNING

    options.needs_plot(measure, plot)
    if not every:
        check_measure(measure, OF_LEARNING)
    look = options.claimed_look(plot, LEARNING_PLOT, size, labels, force)
    with terminal.progress_bar("training") as progress:
        trained = netrun.train(
            network,
            output,
            seed=seed,
            updates=updates,
            parameters=parameters,
            corpus=corpus,
            start=start,
            lesions=lesions or (),
            tests=tests or (),
            every=every,
            snapshots=snapshots,
            threads=threads,
            resume=resume,
            force=force,
            progress=progress,
        )
    accuracy = netrun.accuracy(trained, tests=tests or (), threads=threads)
    terminal.show(accuracy, form)
    if not any(
        row.get("correct") or row.get("event_accuracy") for row in accuracy if row["set"] == "training"
    ):
        log.warning("no training word is right; try more updates, or another rate")
    if plot:
        course = netrun.training_scores(trained) if every else netrun.learning_curve(trained)
        netrun.plot_learning(course, plot, measure=measure, **look)


def _of_participants(
    model: netc.Network, paths: Sequence[Path], tests: Sequence[Path], threads: int | None
) -> Table:
    rows = []
    for number, path in enumerate(paths, 1):
        table = netrun.accuracy(model, tests=tests, weights=path, threads=threads)
        rows += [{"participant": number, "overrides": table.provenance["overrides"], **row} for row in table]
    return Table.of(
        rows,
        {name: table.provenance[name] for name in ("network", "version", "source_hash")},
        kind=table.kind,
    )
