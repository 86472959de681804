"""The `netc` command: a thin layer over the functions of the `netc` package."""

import glob
import os
import sys
from pathlib import Path
from typing import Annotated

import typer

import netc
from netc.base import terminal
from netc.base.diagnostics import render
from netc.base.errors import UsageError
from netc.base.notices import log
from netc.base.results import Table, claim_table
from netc.base.terminal import Command, ForceOption, Format, FormatOption, OutputOption

app = terminal.application("Compile and examine connectionist models written as .net files.")

_EVENTS_SHOWN = 12

Source = Annotated[str, typer.Argument(help="A .net file, or the name of a bundled model.")]
AnyNetwork = Annotated[
    str | None,
    typer.Argument(help="A source, a bundled model or a compiled file. Default: the last compiled."),
]


@app.command(cls=Command, epilog="Example: netc compile lintu_metso.net")
def compile(
    source: Source,
    output: Annotated[Path | None, typer.Option("-o", "--output", help="Default: NAME.netc here.")] = None,
    force: ForceOption = False,
) -> None:
    """Compile a source, and make it the network that netrun uses in this folder."""
    from netc.builds import compile_here

    network, written = compile_here(source, output, force)
    counts = netc.inspect(network).summary
    log.info(f"wrote {written}: {counts['nodes']:,} nodes, {counts['links']:,} links")


@app.command(cls=Command, epilog="Example: netc check harmony.net")
def check(source: Source) -> None:
    """Show a source's errors and warnings, and write nothing."""
    diagnostics = netc.check(source)
    if any(diagnostic.level == "error" for diagnostic in diagnostics):
        raise netc.CompileError(diagnostics)
    if diagnostics:
        log.warning(render(diagnostics))
    warnings = sum(diagnostic.level == "warning" for diagnostic in diagnostics)
    print(f"no errors, {warnings or 'no'} warning{'s' * (warnings != 1)}")


@app.command(cls=Command, epilog="Example: netc inspect lintu_metso.net --node first.lin")
def inspect(
    network: AnyNetwork = None,
    node: Annotated[str | None, typer.Option(help="List the links of this node or pool.")] = None,
    output: OutputOption = None,
    force: ForceOption = False,
    form: FormatOption = Format.TABLE,
) -> None:
    """Show a network's pools, size and parameters, or how an example file of Lens is read."""
    table = netc.inspect(network, node)
    claim_table(output, table.kind, force)
    with terminal.Delivery() as delivery:
        delivery.table(table, output, force, form, _overview)


def _overview(table: Table) -> str:
    counts = dict(table.summary)
    parameters = counts.pop("parameters", {})
    parts = [", ".join(f"{count:,} {name}" for name, count in counts.items()) + "\n"] if counts else []
    if "examples" in counts and len(table) > _EVENTS_SHOWN:
        parts.append(terminal.plain(Table(table.columns, table.rows[:_EVENTS_SHOWN])))
        parts.append("-o FILE, or --format csv, gives a row for each event.\n")
    else:
        parts.append(terminal.plain(table))
    if parameters:
        parts.append(terminal.aligned(["parameter", "value"], list(parameters.items())))
    return "\n".join(parts)


@app.command(cls=Command, epilog="Example: netc weights plaut.net --export tables")
def weights(
    network: AnyNetwork = None,
    export: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Write a table for each projection.")
    ] = None,
    tables: Annotated[
        Path | None,
        typer.Option(
            "--import",
            callback=terminal.is_input,
            metavar="FOLDER",
            help="Make a weights file from such tables.",
        ),
    ] = None,
    weights: Annotated[
        Path | None,
        typer.Option(callback=terminal.is_input, help="Those to export. Default: the network's own."),
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option(
            "-o", "--output", help="The weights' file (by default NAME.weights), or that of the list."
        ),
    ] = None,
    force: ForceOption = False,
    form: FormatOption = Format.TABLE,
) -> None:
    """Export or import weights as plain tables, with a row for each receiver; or list those tables."""
    if (export and (tables or output)) or (weights and not export):
        raise UsageError("give either --export, perhaps with --weights, or --import, perhaps with -o")
    if export:
        netc.export_weights(network, export, weights=weights, force=force)
    elif tables:
        netc.import_weights(network, tables, output, force=force)
    else:
        table = netc.projections(network)
        claim_table(output, table.kind, force)
        with terminal.Delivery() as delivery:
            delivery.table(table, output, force, form)


@app.command(cls=Command, epilog="Example: netc examples lintu_metso")
def examples(
    name: Annotated[str | None, typer.Argument(help="The model to copy.")] = None,
    output: OutputOption = None,
    force: ForceOption = False,
    form: FormatOption = Format.TABLE,
) -> None:
    """List the bundled models, or copy one here with its imports."""
    if name is None:
        table = netc.examples()
        claim_table(output, table.kind, force)
        with terminal.Delivery() as delivery:
            delivery.table(table, output, force, form)
    elif output or force:
        raise UsageError(
            "-o and --force are for the list; a model is copied under its own name, over nothing"
        )
    else:
        log.info(f"copied {', '.join(map(str, netc.copy_example(name)))}")


@app.command(cls=Command, epilog="Example: netc lexicon my_nouns.tsv -o mine.net")
def lexicon(
    table: Annotated[
        Path,
        typer.Argument(
            callback=terminal.is_input,
            help="Columns word and pronunciation; or, for Finnish, lemma, class and gradation, or the Kotus word list.",
        ),
    ],
    output: Annotated[Path, typer.Option("-o", "--output", help="The .net source to write.")],
    compounds: Annotated[
        bool, typer.Option(help="Include compounds that have no class of their own.")
    ] = True,
    force: Annotated[
        bool, typer.Option("--force", help="Replace the source if it is there already.")
    ] = False,
    form: FormatOption = Format.TABLE,
) -> None:
    """Write a network that says a table's words, and list the rows that were left out or are in doubt."""
    listed = netc.lexicon(table, output, compounds=compounds, force=force)
    terminal.show(listed, form, lambda table: terminal.plain(table) if len(table) else "")


@app.command(cls=Command, epilog="Example: netc graph finnish.net --word pöytä -o pöytä.svg")
def graph(
    output: Annotated[Path, typer.Option("-o", "--output", help="The figure to write: .svg, .png or .pdf.")],
    network: AnyNetwork = None,
    word: Annotated[str | None, typer.Option(help="Draw only this stem's or node's part.")] = None,
    force: ForceOption = False,
) -> None:
    """Draw a network, or one word's part of it."""
    netc.graph(network, output, word, force=force)


@app.command(cls=Command, epilog="Example: netc fmt mine.net --check")
def fmt(
    sources: Annotated[list[str], typer.Argument(metavar="SOURCE...")],
    check: Annotated[
        bool, typer.Option("--check", help="Change nothing, and fail if anything would change.")
    ] = False,
) -> None:
    """Give sources the standard layout, keeping their comments and meaning."""
    changed = [
        source for pattern in sources for source in _matching(pattern) if netc.fmt(source, check=check)
    ]
    for source in changed:
        log.info(f"{source} is not in the standard layout" if check else f"laid out {source}")
    if check and changed:
        raise typer.Exit(1)


def _matching(pattern: str) -> list[str]:
    """Windows' shells leave *.net for the program to expand."""
    return [pattern] if os.path.exists(pattern) else sorted(glob.glob(pattern)) or [pattern]


@app.command(cls=Command, epilog="Example: netc lsp")
def lsp() -> None:
    """Serve an editor over standard input and output, by the Language Server Protocol."""
    try:
        from netc.tools.server import serve
    except ImportError:
        raise netc.NetcError('the language server needs its extra: pip install ".[editor]"') from None
    serve()


def main() -> None:
    terminal.run(app, "netc", sys.argv[1:])
