"""Checks the tables that nodes and links are taken from, and reads them."""

import re
from collections import defaultdict

from attrs import evolve, frozen

from netc.base.diagnostics import Report
from netc.base.errors import NetcError
from netc.base.headers import heading_key
from netc.base.tables import InputTable, Records
from netc.checking.names import by_name
from netc.ir.parameters import ANY, Range
from netc.syntax import tree
from netc.syntax.loader import is_shipped
from netc.syntax.program import Program

_LETTER = re.compile(r"(.+?)([1-9][0-9]{0,2})")


@frozen
class SourceTable:
    """A table that a source names. `spelling3` is the third letter of the column `spelling`, if it is no column."""

    table: InputTable
    report: Report

    def _column(self, name: str) -> str | None:
        return next(
            (column for column in self.table.columns if heading_key(column) == heading_key(name)), None
        )

    def has(self, name: str) -> bool:
        return self._column(name) is not None

    def texts(self, name: tree.Name) -> list[str]:
        """A column's cells; none after an error."""
        if column := self._column(name.text):
            return self.table.texts(column)
        letter = _LETTER.fullmatch(name.text)
        if letter and (column := self._column(letter[1])):
            place = int(letter[2])
            return [cell[place - 1 : place] for cell in self.table.texts(column)]
        self.report.unknown(name.span, f"column of {self.table.name} called", name.text, self.table.columns)
        return []

    def labels(self, name: tree.Name) -> list[list[str]]:
        """The names of nodes in each of a column's cells; none after an error."""
        cells = [cell.split() for cell in self.texts(name)]
        if [] in cells:
            hint = "give every row a name there"
            if not self.has(name.text):
                hint = 'keep the words of one length, as in: table NAME = "FILE" with COLUMN of 4 letters'
            self.report.error(name.span, f"{self.place(cells.index([]))}: this row has no {name.text}", hint)
            return []
        return cells

    def numbers(self, name: tree.Name, bounds: Range = ANY) -> list[float]:
        """A column's numbers, which none of its rows may lack; none after an error."""
        column = self._column(name.text)
        if column is None:
            self.report.unknown(
                name.span, f"column of {self.table.name} called", name.text, self.table.columns
            )
            return []
        try:
            numbers = self.table.numbers(column)
            if None in numbers:
                raise self.table.fault(self.table.records[numbers.index(None)], column, "is not a number")
            for record, number in zip(self.table.records, numbers, strict=True):
                if fault := bounds.fault(number or 0):
                    raise self.table.fault(record, column, fault)
        except NetcError as error:
            self.report.error(name.span, str(error))
            return []
        return [number for number in numbers if number is not None]

    def place(self, row: int) -> str:
        return self.table.place(self.table.records[row])


def check_tables(program: Program, report: Report) -> dict[str, SourceTable]:
    used: dict[str, list[str]] = defaultdict(list)
    for nodes in program.all(tree.TableNodes):
        used[nodes.table.text].append(nodes.column.text)
    for link in program.all(tree.Link):
        if link.rows:
            used[link.rows.table.text] += [column.text for column in link.rows.columns]
    tables = {}
    for name, statement in by_name(report, "table", program.all(tree.Table)).items():
        if name not in used:
            report.warn(statement.name.span, f"nothing uses the table '{name}'")
        if table := _read(statement, program, report):
            tables[name] = table
    return tables


def _read(statement: tree.Table, program: Program, report: Report) -> SourceTable | None:
    try:
        path = program.locate(statement.path, report)
        if path is None:
            return None
        whole = SourceTable(program.loader.table(path, {}, {}), report)
    except NetcError as error:
        report.error(statement.path.span, str(error))
        return None
    records = list(whole.table.records)
    if statement.column and statement.letters:
        cells = whole.texts(statement.column)
        pairs = zip(records, cells, strict=False)
        records = [record for record, cell in pairs if len(cell) == statement.letters.literal]
        if cells and not records:
            report.error(statement.letters.span, f"no row of {path.name} has so many letters there")
    if not is_shipped(path):
        left_out = {"of another length": len(whole.table.records) - len(records)}
        report.tables.append(
            whole.table.account(left_out, {column: [column] for column in whole.table.columns})
        )
    return SourceTable(evolve(whole.table, records=Records.of(records, whole.table.columns)), report)
