"""What the two commands share: exit statuses, notices, progress bars and printed tables."""

import atexit
import gc
import logging
import os
import sys
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from netc.base.diagnostics import CompileError
from netc.base.errors import NetcError, UsageError, visible
from netc.base.files import note_input, one_command
from netc.base.notices import Progress, log, no_progress
from netc.base.results import Table
from netc.base.version import VERSION


class Format(StrEnum):
    TABLE = "table"
    CSV = "csv"
    JSON = "json"


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"netc {VERSION}")
        raise typer.Exit


FormatOption = Annotated[Format, typer.Option("--format", case_sensitive=False, help="How to print results.")]
OutputOption = Annotated[
    Path | None,
    typer.Option("-o", "--output", help="Also write the results here: CSV, or a workbook for .xlsx."),
]
ForceOption = Annotated[
    bool, typer.Option("--force", help="Replace files that netc did not write as the same kind of result.")
]
VersionOption = Annotated[
    bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
]


def is_input(value: Any) -> Any:
    """The callback of an option that names files to read, so that a clash with an output shows at once."""
    for path in value if isinstance(value, list | tuple) else [value]:
        if path is not None:
            note_input(path)
    return value


class Command(TyperCommand):
    """Refuses a second value for an option that takes one, of which click would silently keep the last."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        _, _, given = self.make_parser(ctx).parse_args(args=list(args))
        for option, times in Counter(given).items():
            if times > 1 and not (
                option.multiple or getattr(option, "is_flag", False) or ctx.resilient_parsing
            ):
                raise UsageError(f"{option.opts[-1]} is given {times} times, but takes one value")
        return super().parse_args(ctx, args)


def application(summary: str) -> typer.Typer:
    app = typer.Typer(
        help=summary,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    )

    @app.callback()
    def options(version: VersionOption = False) -> None:
        pass

    return app


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        # Looked up each time, because a progress bar stands in for standard error while it runs.
        print(visible(record.getMessage()), file=sys.stderr)


def run(app: typer.Typer, name: str, arguments: Sequence[str]) -> None:
    """Run a command, turning faults into messages and exit statuses."""
    for stream, errors in ((sys.stdout, "replace"), (sys.stderr, "backslashreplace")):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(encoding="utf-8", errors=errors)
    # Importing numba and reading a lexicon make many lasting objects, which the collector would scan again and again.
    gc.set_threshold(1_000_000)
    atexit.register(gc.freeze)
    handler = _Notices()
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    try:
        try:
            with one_command():
                app(list(arguments), prog_name=name)
        finally:
            sys.stdout.flush()
    except NetcError as error:
        print(visible(str(error) if isinstance(error, CompileError) else f"error: {error}"), file=sys.stderr)
        sys.exit(2 if isinstance(error, UsageError) else 1)
    except MemoryError:
        sys.exit("error: this job needs more memory than the machine has")
    except OSError as error:
        # Python flushes standard output again as it exits, which would fail again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        place = error.filename or "standard output"
        sys.exit(1 if isinstance(error, BrokenPipeError) else f"error: {place}: {error.strerror}")
    finally:
        log.removeHandler(handler)
        log.setLevel(logging.NOTSET)


@contextmanager
def progress_bar(title: str) -> Iterator[Progress]:
    """A callback that draws a bar on standard error, if a person is watching."""
    if not sys.stderr.isatty():
        yield no_progress
        return
    from rich import progress
    from rich.console import Console

    columns = (
        progress.TextColumn(title, markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TextColumn("{task.description}", markup=False),
        progress.TimeRemainingColumn(),
    )
    with progress.Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("", total=None)
        yield lambda done, total, status: bar.update(task, completed=done, total=total, description=status)


def aligned(header: Sequence[str], rows: Sequence[Sequence[Any]]) -> str:
    """Columns for people to read. Nothing is wrapped or cut, however narrow the terminal."""
    from rich.cells import cell_len

    def text(value: Any) -> str:
        return "" if value is None else f"{value:.4g}" if isinstance(value, float) else visible(str(value))

    def is_number(value: Any) -> bool:
        return text(value).lstrip("+-<")[:1] in "0123456789"

    cells = [[text(value) for value in row] for row in (header, *rows)]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    right = [all(is_number(row[index]) for row in rows) for index in range(len(header))]
    cells.insert(1, ["-" * width for width in widths])

    def padded(cell: str, index: int) -> str:
        space = " " * (widths[index] - cell_len(cell))
        return space + cell if right[index] else cell + space

    return "".join("  ".join(map(padded, row, range(len(row)))).rstrip() + "\n" for row in cells)


def plain(table: Table) -> str:
    return aligned(table.columns, [[row.get(name) for name in table.columns] for row in table])


def show(table: Table, form: Format, for_people: Callable[[Table], str] = plain) -> None:
    if form == Format.CSV:
        sys.stdout.writelines(table.csv_parts())
    else:
        sys.stdout.write(
            table.to_json() if form == Format.JSON else visible(for_people(table))
        )  # JSON escapes its own


class Delivery:
    """Hands over a command's results. One that cannot be saved or printed costs the others nothing."""

    def __init__(self) -> None:
        self._failures: list[NetcError | OSError] = []

    def __enter__(self) -> "Delivery":
        return self

    def __exit__(self, interruption: object, *_: object) -> None:
        if self._failures and interruption is None:
            for failure in self._failures[:-1]:
                log.error(f"error: {failure}")
            raise self._failures[-1]

    @contextmanager
    def attempt(self) -> Iterator[None]:
        try:
            yield
        except (NetcError, OSError) as failure:
            self._failures.append(failure)

    def table(
        self,
        table: Table,
        output: Path | None,
        force: bool,
        form: Format,
        for_people: Callable[[Table], str] = plain,
    ) -> None:
        """Save the main result, if that was asked for, and print it."""
        if output:
            with self.attempt():
                table.save(output, force=force)
        with self.attempt():
            show(table, form, for_people)
            sys.stdout.flush()
