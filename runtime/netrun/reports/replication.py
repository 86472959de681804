"""Our figures beside a paper's, for the terminal."""

import math
from textwrap import fill

from netc.base.results import Row, Table
from netc.base.terminal import aligned
from netrun.experiments.published import Column, Production, Study


def _cell(row: Row, column: Column) -> str:
    value = row[column.name]
    if isinstance(value, str):
        return value
    if value is None or math.isnan(value):
        return ""
    return format(value * column.scale, column.format)


def describe(study: Study, table: Table) -> str:
    layout = study.layout
    header = [column.heading or column.name for column in layout.columns]
    lines = [[_cell(row, column) for column in layout.columns] for row in table]
    if isinstance(study, Production) and layout.ours and layout.published:
        # A condition's rows, one for each category, make one line.
        width = len(study.categories)
        header += [category.heading or category.name for category in study.categories]
        pairs = [f"{_cell(row, layout.ours)} ({_cell(row, layout.published)})" for row in table]
        lines = [lines[start] + pairs[start : start + width] for start in range(0, len(table), width)]
    title = layout.title.format_map(table.rows[0]) + "\n\n" if layout.title else ""
    return title + aligned(header, lines) + "".join(f"\n{fill(note, 100)}" for note in study.notes) + "\n"
