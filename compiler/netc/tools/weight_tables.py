"""Weights as plain tables: one for each projection, with a row for each receiver and a column for each sender."""

import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from netc.base import outputs
from netc.base.cells import Line, readings
from netc.base.errors import NetcError, listing
from netc.base.files import PathLike, one_command
from netc.base.notices import log
from netc.base.results import Table, claim_table
from netc.builds import load
from netc.ir.arrays import NONE, Floats
from netc.ir.fingerprint import fingerprint
from netc.ir.network import Network
from netc.ir.weights import Weights
from netc.trained import encoded, find_weights, own_path

PROJECTIONS, UNITS = "projections", "units"  # kinds of result
_WEIGHT_TABLE = outputs.Kind("a table of weights")
_UNITS_FILE = "units.csv"
_SUFFIXES = (".tsv", ".csv", ".txt")
_GATES = ("input gate", "forget gate", "candidate", "output gate")


def _file_names(network: Network, values: Mapping[str, float]) -> dict[str, tuple[str, tuple[int, int]]]:
    """By block: its file's name without an ending, and its shape as senders by receivers."""
    if not network.layout.biases:
        raise NetcError(f"{network.name} has no trained layers; 'netc inspect --node' lists a pool's links")
    shapes = network.layout.blocks(network.layout.sizes(values))
    names = {block: re.sub(r"[^\w]+", "_", block.replace("->", "_to_")) for block in shapes}
    if len({name.casefold() for name in names.values()}) < len(names):
        raise NetcError(f"two projections of {network.name} would have one file; rename a layer")
    return {block: (names[block], shape) for block, shape in shapes.items()}


def projections(network: Network | PathLike | None, parameters: Mapping[str, float] | None = None) -> Table:
    """The tables that a network's weights make, and their sizes."""
    network = load(network)
    values = network.values((network.weights.overrides if network.weights else {}) | dict(parameters or {}))
    rows = (
        {"file": f"{name}.tsv", "rows": receivers, "columns": senders}
        for name, (senders, receivers) in _file_names(network, values).values()
    )
    return Table.of(rows, {"network": network.name, "source_hash": network.source_hash}, kind=PROJECTIONS)


@one_command()
def export_weights(
    network: Network | PathLike | None,
    folder: PathLike,
    *,
    weights: PathLike | None = None,
    force: bool = False,
) -> list[Path]:
    """Write a table for each projection, and one that names the units."""
    network = load(network)
    found = find_weights(network, {}, Path(weights) if weights else None).weights
    values = network.values(found.overrides)
    paths = {block: Path(folder, f"{name}.tsv") for block, (name, _) in _file_names(network, values).items()}
    try:
        Path(folder).mkdir(exist_ok=True)
    except OSError as error:
        raise NetcError(
            f"{folder}: cannot be made a folder: {(error.strerror or str(error)).lower()}"
        ) from None
    for path in paths.values():
        outputs.claim(path, _WEIGHT_TABLE, force)
    claim_table(Path(folder, _UNITS_FILE), UNITS, force)
    for block, path in paths.items():
        lines = (
            "\t".join(f"{weight:.9g}" for weight in row) + "\n" for row in found.blocks[block].T.tolist()
        )
        outputs.write(path, _WEIGHT_TABLE, "".join(lines).encode(), force)
    _units(network, values).save(Path(folder, _UNITS_FILE), force=force)
    log.info(f"wrote {len(paths)} tables of weights, and {_UNITS_FILE}, in {folder}")
    return list(paths.values())


def _units(network: Network, values: Mapping[str, float]) -> Table:
    sizes = network.layout.sizes(values)
    rows = []
    for index in sorted(network.layout.feeders(network.layout.biases)):
        group = network.groups[index]
        if group.port != NONE:
            names = network.layer_ports[group.port].units
            rows += [{"layer": group.name, "unit": unit, "name": name} for unit, name in enumerate(names, 1)]
        elif group.gates > 1:
            names = tuple(f"{gate} {unit + 1}" for gate in _GATES for unit in range(sizes[index]))
            rows += [{"layer": group.name, "unit": unit, "name": name} for unit, name in enumerate(names, 1)]
    return Table(("layer", "unit", "name"), rows, kind=UNITS)


@one_command()
def import_weights(
    network: Network | PathLike | None,
    folder: PathLike,
    output: PathLike | None = None,
    *,
    parameters: Mapping[str, float] | None = None,
    force: bool = False,
) -> Path:
    """Make a weights file from a table for each projection. By default it goes where `netrun train` puts its own."""
    network = load(network)
    overrides = (network.weights.overrides if network.weights else {}) | dict(parameters or {})
    values = network.values(overrides)
    path = Path(output) if output is not None else own_path(network)
    outputs.claim(path, outputs.WEIGHTS, force)
    names = _file_names(network, values)
    files = _found_tables(folder, [name for name, _ in names.values()])
    units = _unit_names(network)
    blocks = {
        block: _read_block(files[name], *shape, *units[block]) for block, (name, shape) in names.items()
    }
    # An example network's units are among its codings, but a coding of clusters takes some from its corpus.
    ignored = ("recipe", "corpus") if network.layout.events else ("recipe",)
    marks = {part: mark for part, mark in fingerprint(network, values).items() if part not in ignored}
    weights = Weights(blocks, marks, seed=0, threads=1, updates=0, planned=0, curve=(), overrides=overrides)
    outputs.write(path, outputs.WEIGHTS, encoded(path, network, weights), force)
    log.info(f"wrote {path}, from {len(blocks)} tables")
    return path


def _found_tables(folder: PathLike, names: list[str]) -> dict[str, Path]:
    if not os.path.isdir(folder):
        raise NetcError(f"{folder}: there is no such folder")
    wanted = {name.casefold(): name for name in names}
    files: dict[str, Path] = {}
    for path in sorted(Path(folder).iterdir()):
        name = wanted.get(path.stem.casefold())
        if path.suffix.lower() not in _SUFFIXES or path.name.startswith("."):
            continue
        if name is None and "_to_" in path.stem.casefold():
            raise NetcError(
                f"{path}: the network has no such projection; it has {listing(names, 'and', most=30)}"
            )
        if name is not None and files.setdefault(name, path) != path:
            raise NetcError(f"{folder}: both {files[name].name} and {path.name} are there; remove one")
    if lacking := [f"{name}.tsv" for name in names if name not in files]:
        raise NetcError(f"{folder}: lacks {listing(lacking, 'and')}; 'netc weights NETWORK' lists the tables")
    return files


def _unit_names(network: Network) -> dict[str, tuple[Sequence[str], Sequence[str]]]:
    """By block: those of its senders and of its receivers, where they have any."""

    def named(index: int) -> Sequence[str]:
        port = network.groups[index].port
        return network.layer_ports[port].units if port != NONE else ()

    layout = network.layout
    found: dict[str, tuple[Sequence[str], Sequence[str]]] = {}
    for index, bias in layout.biases.items():
        found[bias.block] = ((), named(index))
        found |= {dense.block: (named(layout.source(p)), named(index)) for p, dense in layout.dense(index)}
    return found


def _read_block(
    path: Path, senders: int, receivers: int, of_senders: Sequence[str], of_receivers: Sequence[str]
) -> Floats:
    """The shape is known, so a header, or a column of names, is told by being one too many."""
    lines = _cut(path)
    if len(lines) == receivers + 1 and not all(map(_is_number, lines[0].cells)):
        header, *lines = lines
        _require_order(path, header.cells[-senders:], of_senders, "columns")
        if all(len(line.cells) == senders + 1 for line in lines):
            _require_order(path, [line.cells[0] for line in lines], of_receivers, "rows")
            lines = [Line(line.number, line.cells[1:]) for line in lines]
    if senders == 1 and len(lines) == 1:  # a bias, as one row
        lines = [Line(lines[0].number, [cell]) for cell in lines[0].cells]
    need = f"{receivers} rows, one for each receiver, of {senders} numbers"
    if len(lines) != receivers:
        advice = "; transpose it" if len(lines) == senders else ""
        raise NetcError(f"{path}: has {len(lines)} rows, and needs {need}{advice}")
    block = np.zeros((receivers, senders), np.float32)
    for row, line in zip(block, lines, strict=True):
        if len(line.cells) != senders:
            raise NetcError(f"{path}:{line.number}: has {len(line.cells)} cells, and the table needs {need}")
        for cell in line.cells:
            if not _is_number(cell):
                raise NetcError(
                    f"{path}:{line.number}: '{cell[:30]}' is no weight; write numbers as in -0.25"
                )
        row[:] = list(map(float, line.cells))
    return np.ascontiguousarray(block.T)


def _require_order(path: Path, given: Sequence[str], units: Sequence[str], what: str) -> None:
    """Names that are the units' own must stand in their places. Any others, such as V1, say nothing."""
    places = {unit.casefold(): place for place, unit in enumerate(units) if not unit.isdigit()}
    for place, name in enumerate(given):
        if places.get(name.casefold(), place) != place and name not in units[place : place + 1]:
            raise NetcError(f"{path}: '{name}' is out of place; the {what} go {listing(units, 'and')}")


def _cut(path: Path) -> list[Line]:
    """At the first kind of separator that parts some cells. Between semicolons, a comma is a decimal sign."""
    lines: list[Line] = []
    for reading in readings(path):
        decimal = "," if reading.separator == ";" else "."
        cells = ((line.number, line.cells[: line.reach]) for line in reading.lines if line.filled)
        lines = [Line(number, [cell.replace(decimal, ".") for cell in own]) for number, own in cells]
        if any(line.reach > 1 for line in lines):
            break
    return lines


def _is_number(cell: str) -> bool:
    try:
        return abs(float(cell)) < 1e30
    except ValueError:
        return False
