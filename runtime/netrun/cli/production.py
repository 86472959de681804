"""The command that produces words, which is what `netrun` does when no other is named."""

from pathlib import Path
from typing import Annotated, Any

import typer

import netc
import netrun
from netc.base import terminal
from netc.base.errors import UsageError
from netc.base.files import check_output
from netc.base.terminal import Format, FormatOption
from netrun.cli import options
from netrun.cli.options import Lesions, NetworkArgument, Seed, Settings, Threads, names, overrides


def produce(
    network: NetworkArgument = None,
    target: Annotated[
        str | None, typer.Option(help="Morphs (linnu+ssa) or a lemma and form (lintu:ine.sg).")
    ] = None,
    targets: options.Targets = None,
    competitor: options.Competitor = None,
    runs: Annotated[int, typer.Option(help="Runs of each target.")] = 1,
    run: Annotated[
        int | None, typer.Option(help="Replay this one run of a batch; give its seed too.")
    ] = None,
    seed: Seed = None,
    noise: options.Noise = None,
    settings: Settings = None,
    lesions: Lesions = None,
    pairs: options.Pairs = False,
    threads: Threads = None,
    trace: Annotated[Path | None, typer.Option(help="Write one run's activations to this CSV file.")] = None,
    nodes: Annotated[
        str | None, typer.Option(help="Nodes or pools to trace, with commas. Default: all.")
    ] = None,
    form: FormatOption = Format.TABLE,
) -> None:
    """Produce a word, or count its slips over many runs."""
    if target is not None and targets is not None:
        raise UsageError("give either --target or --targets")
    if run is not None and (runs != 1 or seed is None):
        raise UsageError("--run replays one run of a batch: give the batch's --seed, and leave out --runs")
    if (trace and targets) or (nodes and not trace):
        raise UsageError("--nodes needs --trace, and --trace needs a single --target")
    if trace:
        check_output(trace)
    from netrun.production.slips import REFUSED
    from netrun.reports.production import describe

    shared: dict[str, Any] = {"competitor": competitor, "noise": noise, "parameters": overrides(settings)}
    shared |= {"lesions": lesions or (), "pairs": pairs}
    model, first, chosen = netc.load(network), 1 if run is None else run, names(nodes)
    if target is None and targets is None and model.circuit and len(model.trials.targets) != 1:
        raise UsageError("give --target or --targets, as in: netrun lintu_metso.net --target linnu+ssa")
    if model.circuit:
        for name in chosen:  # a wrong name should not wait for the whole batch
            model.circuit.find(name)
    with terminal.progress_bar("producing") as progress:
        table = netrun.produce(
            model,
            targets or target or "",
            runs=runs,
            first_run=first,
            seed=seed,
            threads=threads,
            progress=progress,
            **shared,
        )
    if trace:
        netrun.trace(
            model, target or "", nodes=chosen, run=first, seed=table.provenance["seed"], **shared
        ).save(trace)
    terminal.show(table, form, describe)
    if REFUSED in table["category"]:
        raise typer.Exit(1)
