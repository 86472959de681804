"""The command that runs a published study again."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

import netrun
from netc.base import terminal
from netc.base.errors import listing
from netc.base.results import claim_table
from netc.base.terminal import ForceOption, Format, FormatOption, OutputOption, is_input
from netrun.cli.options import Seed, Threads
from netrun.experiments.published import read_study, studies


def replicate(
    study: Annotated[str, typer.Argument(help=listing(studies()))],
    runs: Annotated[
        int | None, typer.Option(help="Runs of each condition (100,000) or, for slips, of each phrase (128).")
    ] = None,
    latencies: Annotated[
        Path | None, typer.Option(callback=is_input, help="For reading: your English Lexicon Project table.")
    ] = None,
    nonwords: Annotated[
        Path | None, typer.Option(callback=is_input, help="For reading: nonwords with their readings.")
    ] = None,
    whammies: Annotated[
        Path | None, typer.Option(callback=is_input, help="For reading: the whammy nonwords.")
    ] = None,
    seed: Seed = None,
    threads: Threads = None,
    output: OutputOption = None,
    force: ForceOption = False,
    form: FormatOption = Format.TABLE,
) -> None:
    """Print our figures beside a paper's."""
    from netrun.experiments.replication import kind_of
    from netrun.reports.replication import describe

    paper = read_study(study)
    claim_table(output, kind_of(study), force)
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
    with terminal.Delivery() as delivery:
        delivery.table(table, output, force, form, partial(describe, paper))
