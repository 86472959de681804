"""What the two commands share: exit statuses, notices, progress bars and printed tables."""

import atexit
import gc
import logging
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from enum import StrEnum
from typing import Annotated, Any

import typer

from netc.base.diagnostics import CompileError
from netc.base.errors import NetcError, UsageError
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
VersionOption = Annotated[
    bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
]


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
        print(record.getMessage(), file=sys.stderr)


def run(app: typer.Typer, name: str, arguments: Sequence[str]) -> None:
    """Run a command, turning faults into messages and exit statuses."""
    for stream, errors in ((sys.stdout, "replace"), (sys.stderr, "backslashreplace")):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(encoding="utf-8", errors=errors)
    # Importing numba and reading a lexicon make many lasting objects, which the collector would scan again and again.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    handler = _Notices()
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    try:
        try:
            app(list(arguments), prog_name=name)
        finally:
            sys.stdout.flush()
    except NetcError as error:
        print(error if isinstance(error, CompileError) else f"error: {error}", file=sys.stderr)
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
        return "" if value is None else f"{value:.4g}" if isinstance(value, float) else str(value)

    def is_number(value: Any) -> bool:
        return text(value).lstrip("+-<")[:1] in "0123456789"

    cells = [list(header), *([text(value) for value in row] for row in rows)]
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
    writers = {Format.TABLE: for_people, Format.CSV: Table.to_csv, Format.JSON: Table.to_json}
    sys.stdout.write(writers[form](table))
