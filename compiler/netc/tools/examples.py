"""Lists the bundled models, and copies one with its imports for the user to change."""

import os
from collections.abc import Iterator
from pathlib import Path

from netc.base.diagnostics import Report
from netc.base.errors import NetcError, listing, unknown
from netc.base.files import SOURCE_SUFFIX, PathLike, read_text, write_atomically
from netc.base.results import Table
from netc.syntax import tree
from netc.syntax.loader import Loader, bundled_folder, bundled_models
from netc.syntax.program import read_program


def examples() -> Table:
    """Each bundled model, with the first line of its opening comment."""
    first_lines = {name: read_text(bundled_folder() / name).partition("\n")[0] for name in bundled_models()}
    rows = ({"name": name, "description": line.lstrip("# ")} for name, line in first_lines.items())
    return Table.of(rows, kind="examples")


def copy_example(name: str, folder: PathLike = ".") -> list[Path]:
    """Copy a model and its imports. If any would replace a different file, nothing is written."""
    model = name.removesuffix(SOURCE_SUFFIX) + SOURCE_SUFFIX
    if model not in bundled_models():
        raise NetcError(unknown("bundled model", model, bundled_models()))
    copies = {
        Path(folder) / path.relative_to(bundled_folder()): text
        for path, text in _sources(bundled_folder() / model)
    }
    taken = [str(path) for path, text in copies.items() if os.path.lexists(path) and read_text(path) != text]
    if taken:
        raise NetcError(f"nothing was copied, because it would replace your {listing(taken, 'and')}")
    for path, text in copies.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, text)
    return list(copies)


def _sources(path: Path) -> Iterator[tuple[Path, str]]:
    program = read_program(path, Loader(), Report())
    yield from ((path, file.text) for file, path in program.paths.items())
    for stand_in in program.all(tree.StandIn):
        yield from _sources(program.locate(stand_in.path, Report()) or path)
    for table in program.all(tree.Table):
        found = program.locate(table.path, Report())
        if found and found.is_relative_to(bundled_folder()):  # a bundled corpus is found from anywhere
            yield found, read_text(found)
    for part in program.all(tree.Part):
        yield from _sources(program.locate(part.path, Report()) or path)
