"""The command that runs a published study again."""

from pathlib import Path
from typing import Annotated

import typer

import netrun
from netc.base import terminal
from netc.base.terminal import Format, FormatOption
from netrun.cli.options import Seed, Threads


def replicate(
    study: Annotated[str, typer.Argument(help="finnpro, sibley or dell")],
    runs: Annotated[int | None, typer.Option(help="Runs of each condition. Default: 100,000.")] = None,
    latencies: Annotated[
        Path | None, typer.Option(help="For sibley: your English Lexicon Project table.")
    ] = None,
    nonwords: Annotated[Path | None, typer.Option(help="For sibley: nonwords with their readings.")] = None,
    whammies: Annotated[Path | None, typer.Option(help="For sibley: the whammy nonwords.")] = None,
    seed: Seed = None,
    threads: Threads = None,
    form: FormatOption = Format.TABLE,
) -> None:
    """Print our figures beside a paper's."""
    from netrun.reports import replication

    with terminal.progress_bar("replicating") as progress:
        table = netrun.replicate(
            study,
            runs=runs,
            latencies=latencies,
            nonwords=nonwords,
            whammies=whammies,
            seed=seed,
            threads=threads,
            progress=progress,
        )
    terminal.show(table, form, getattr(replication, study))
