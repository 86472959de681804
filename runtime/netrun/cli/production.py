"""The command that produces words, which is what `netrun` does when no other is named."""

from pathlib import Path
from typing import Annotated, Any

import typer

import netc
import netrun
from netc.base import outputs, terminal
from netc.base.errors import UsageError
from netc.base.figures import claim_figure
from netc.base.results import Table, claim_table
from netc.base.terminal import ForceOption, Format, FormatOption, OutputOption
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
    view: Annotated[
        Path | None, typer.Option(help="Write a page that plays the run, or a batch's slips.")
    ] = None,
    plot: Annotated[
        Path | None, typer.Option(help="Plot one run's curves, or a batch's slips: .png, .svg, .pdf.")
    ] = None,
    output: OutputOption = None,
    force: ForceOption = False,
    form: FormatOption = Format.TABLE,
) -> None:
    """Produce a word, or count its slips over many runs."""
    if target is not None and targets is not None:
        raise UsageError("give either --target or --targets")
    if run is not None and (runs != 1 or seed is None):
        raise UsageError("--run replays one run of a batch: give the batch's --seed, and leave out --runs")
    curves = plot if runs == 1 or nodes else None
    if targets and (trace or view or curves):
        raise UsageError("--trace, --view and a plot of curves need a single --target")
    if nodes and not (trace or plot):
        raise UsageError("--nodes needs --trace or --plot" + "; --view chooses its own nodes" * bool(view))
    from netrun.tasks.produce import PRODUCTION
    from netrun.tasks.slips import REFUSED
    from netrun.tasks.tracing import TRACE
    from netrun.reports.pages import VIEW
    from netrun.reports.production import describe
    from netrun.reports.production_plots import PRODUCTION_PLOT

    shared: dict[str, Any] = {"competitor": competitor, "noise": noise, "parameters": overrides(settings)}
    shared |= {"lesions": lesions or (), "pairs": pairs}
    model, first, chosen = netc.load(network), 1 if run is None else run, names(nodes)
    claim_table(output, PRODUCTION, force)
    claim_table(trace, TRACE, force)
    claim_figure(plot, PRODUCTION_PLOT, force)
    outputs.claim(view, VIEW, force)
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
    shared["seed"] = table.provenance["seed"]
    with terminal.Delivery() as delivery:
        delivery.table(table, output, force, form, describe)
        with delivery.attempt():
            if trace:
                netrun.trace(model, target or "", nodes=chosen, run=first, **shared).save(trace, force=force)
        with delivery.attempt():
            if curves:
                traced = netrun.trace(
                    model, target or "", nodes=chosen or _main_pools(model), run=first, **shared
                )
                netrun.plot_trace(traced, curves, force=force)
            elif plot:
                netrun.plot_slips(table, plot, force=force)
        with delivery.attempt():
            if view:
                netrun.view(model, target or "", view, runs=_runs_to_view(table), force=force, **shared)
    if REFUSED in table["category"]:
        raise typer.Exit(1)


def _runs_to_view(table: Table) -> list[int]:
    """The first run of each of the commonest slips, and then a right one."""
    from netrun.reports.viewer import MOST_SCENES

    slips_first = sorted(table, key=lambda row: row["is_correct"])
    return list(dict.fromkeys(row["first_run"] for row in [*slips_first[: MOST_SCENES - 1], slips_first[-1]]))


def _main_pools(network: "netc.Network") -> list[str]:
    """The stems, and the pool that is selected from first."""
    assert network.circuit
    area = next((state.area for state in network.circuit.states if state.area >= 0), 0)
    return [*["stems"] * bool(network.morphology), network.circuit.pools[area].name]
