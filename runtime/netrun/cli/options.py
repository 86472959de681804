"""Options that several commands share."""

from pathlib import Path
from typing import Annotated, Any, TypedDict

import typer

from netc.base import terminal
from netc.base.errors import UsageError
from netc.base.figures import claim_figure, inches
from netc.base.results import Table
from netc.base.terminal import is_input

NetworkArgument = Annotated[
    str | None,
    typer.Argument(help="A source, a bundled model or a compiled file. Default: the last compiled here."),
]
RequiredNetwork = Annotated[
    str, typer.Argument(help="A source, a bundled model, or a compiled or trained file.")
]
WeightsFile = Annotated[
    Path | None,
    typer.Option(callback=is_input, help="Default: NAME.weights beside the source, or the shipped ones."),
]
Latency = Annotated[
    str | None,
    typer.Option(help="doubt (the paper's), entropy, steps, settling or reaching. Default: the source's."),
]
Seed = Annotated[
    int | None, typer.Option(help="Makes random results repeatable. Default: drawn and reported.")
]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Send the work to this Dask scheduler.")
]
Lesions = Annotated[
    list[str] | None,
    typer.Option(
        "--lesion", metavar="PLACE:METHOD:SEVERITY", help="Damage a copy of the network; may be repeated."
    ),
]
Targets = Annotated[
    Path | None, typer.Option(callback=is_input, help="A list of targets, or a table with that column.")
]
Competitor = Annotated[
    str | None,
    typer.Option(help="A stem or a form, several of these, 'neighbours' or 'none'. Default: the source's."),
]
Prime = Annotated[str | None, typer.Option(metavar="WORD", help="A prime or distractor for every item.")]
Soa = Annotated[
    int | None,
    typer.Option(metavar="STEPS", help="How long before the target the prime comes; below 0, after it."),
]
EachRun = Annotated[bool, typer.Option("--each-run", help="Give a row for each run, with its latency.")]
Runs = Annotated[int, typer.Option(help="Runs of each item.")]
Noise = Annotated[float | None, typer.Option(help="The SD of noise. Default: the source's.")]
Pairs = Annotated[bool, typer.Option("--pairs", help="Run each item in a network of just its two stems.")]
Plot = Annotated[Path | None, typer.Option(help="Write a figure: .png, .svg or .pdf.")]
Size = Annotated[str | None, typer.Option(metavar="WxH", help="Of the figure, as in 12x8cm or 5x3in.")]
Labels = Annotated[
    list[str] | None,
    typer.Option(
        "--label", metavar="OLD=NEW", help="The figure's title, x or y, or any text in it; may be repeated."
    ),
]
View = Annotated[
    Path | None, typer.Option(help="Write a page that plays the first few items, and explains them.")
]
Threads = Annotated[int | None, typer.Option(help="Default: one for each core.")]
Settings = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="NAME=VALUE", help="Override a parameter; may be repeated."),
]

Differences = Annotated[
    list[str] | None,
    typer.Option(
        "--vary", metavar="NAME=A,B,C", help="Values that the participants take in turn; may be repeated."
    ),
]

# How to read people's latencies
Latencies = Annotated[
    Path | None,
    typer.Option(callback=is_input, help="People's latencies: the ELP's, or any table of words or trials."),
]
Heading = Annotated[
    str | None, typer.Option(metavar="HEADING", help="In the latency table, if it is not the usual one.")
]
CorrectColumn = Annotated[
    str | None, typer.Option(metavar="HEADING", help="The same; or 'none', to use every row.")
]
LatencyUnit = Annotated[
    str | None,
    typer.Option(metavar="UNIT", help="ms, s, log10 or ln (of ms), or other, if the table is unclear."),
]
Rows = Annotated[
    str | None, typer.Option(metavar="KIND", help="trials or means, if the latency table is unclear.")
]
Trim = Annotated[str, typer.Option(metavar="LOW:HIGH", help="Keep the trials within these ms.")]
TrimSd = Annotated[float, typer.Option(help="Also drop trials this many SDs from their word's mean.")]
Half = Annotated[
    int | None, typer.Option(metavar="1|2", help="Use only this half of the latency table's words.")
]
USUAL_TRIM = "200:3000"
_MOST_RUNS_SHOWN = 1000


class Shared(TypedDict):
    """The options of a result that its activations and its page must have too."""

    weights: Path | None
    parameters: dict[str, float]
    lesions: list[str]
    seed: int | None
    threads: int | None


class Look(TypedDict):
    size: str | None
    labels: dict[str, str]
    force: bool


def claimed_look(
    plot: Path | None, kind: str, size: str | None, labels: list[str] | None, force: bool
) -> Look:
    """Make sure, before the work starts, that a figure can be saved as it is asked for."""
    if (size or labels) and not plot:
        raise UsageError("--size and --label go with --plot")
    if size:
        inches(size)
    texts = {}
    for label in labels or ():
        old, equals, new = label.partition("=")
        if not equals or old in texts:
            raise UsageError(f'--label {label}: write OLD=NEW once for each, as in --label "x=Noise (SD)"')
        texts[old] = new
    claim_figure(plot, kind, force)
    return Look(size=size, labels=texts, force=force)


def needs_plot(measure: str | None, plot: Path | None) -> None:
    if measure and not plot:
        raise UsageError("--measure goes with --plot")


def trim_range(text: str) -> tuple[float, float]:
    return low_and_high(text, "--trim", USUAL_TRIM)


def low_and_high(text: str, option: str, example: str) -> tuple[float, float]:
    if text.count(":") != 1:
        raise UsageError(f"{option} takes LOW:HIGH, as in {example}")
    low, high = (number(part, option) for part in text.split(":"))
    return low, high


def filled(table: Table) -> str:
    """A table for the terminal, without its empty columns. Of very many runs, it has only the first."""
    from netrun.tasks.rows import EACH_RUN

    rows = table.rows[:_MOST_RUNS_SHOWN] if table.kind == EACH_RUN else table.rows
    columns = tuple(name for name in table.columns if any(row.get(name) not in (None, "") for row in rows))
    text = terminal.plain(Table(columns, rows))
    if len(rows) < len(table):
        text += f"\nThese are the first {len(rows):,} of {len(table):,} runs; -o FILE, or --format csv, gives them all.\n"
    return text


def seed_of(table: Table) -> int:
    """The seed that repeats a result's runs."""
    return int(table.provenance["lesion_seed" if "lesion_seed" in table.provenance else "seed"])


def names(text: str | None) -> list[str]:
    """The names in an option that takes several, with commas."""
    return [name.strip() for name in text.split(",")] if text else []


def number(text: str, option: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise UsageError(f"{option}: '{text}' is not a number; write it as in 0.5") from None


def overrides(settings: list[str] | None) -> dict[str, float]:
    values = {}
    for setting in settings or ():
        name, equals, value = (part.strip() for part in setting.partition("="))
        if not equals:
            raise UsageError(f"--set {setting}: write NAME=VALUE, as in --set noise=0.02")
        if name in values:
            raise UsageError(f"--set gives {name} twice")
        values[name] = number(value, f"--set {setting}")
    return values


def differences(texts: list[str] | None, participants: int | None) -> dict[str, Any]:
    from netrun.experiments.grid import read_axis

    axes = dict(map(read_axis, texts or ()))
    if axes and participants is None:
        raise UsageError("--vary goes with --participants")
    if len(axes) < len(texts or ()):
        raise UsageError("--vary gives one name twice")
    return axes
