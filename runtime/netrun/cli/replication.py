"""The command that runs a published study again."""

from typing import Annotated

import typer

import netrun
from netc.base import terminal
from netc.base.terminal import Format, FormatOption
from netrun.cli.options import Seed, Threads


def replicate(
    study: Annotated[str, typer.Argument(help="finnpro")],
    runs: Annotated[int, typer.Option(help="Runs of each condition.")] = 100_000,
    seed: Seed = None,
    threads: Threads = None,
    form: FormatOption = Format.TABLE,
) -> None:
    """Print our figures beside a paper's."""
    from netrun.reports import replication

    with terminal.progress_bar("replicating") as progress:
        table = netrun.replicate(study, runs=runs, seed=seed, threads=threads, progress=progress)
    terminal.show(table, form, getattr(replication, study))
