"""Writes a result table as an Excel workbook."""

import io
import math
from collections.abc import Iterable, Sequence

from netc.base.errors import NetcError

_MOST_ROWS, _MOST_COLUMNS, _MOST_CHARACTERS = 1_048_576, 16_384, 32_767  # Excel's limits
_EXACT_BELOW = 10**15  # a spreadsheet keeps 15 digits, and a seed can have more


def workbook(header: Sequence[str], rows: Iterable[Sequence[object]]) -> bytes:
    """One sheet. Text is written as text, so no cell becomes a formula, a link or a date."""
    from xlsxwriter import Workbook

    if len(header) > _MOST_COLUMNS:
        raise NetcError(f"a workbook has at most {_MOST_COLUMNS:,} columns")
    buffer = io.BytesIO()
    with Workbook(buffer, {"in_memory": True}) as book:
        sheet = book.add_worksheet("results")
        sheet.freeze_panes(1, 0)
        for row, cells in enumerate([header, *rows]):
            if row == _MOST_ROWS:
                raise NetcError(f"a workbook has at most {_MOST_ROWS:,} rows")
            for column, cell in enumerate(cells):
                if isinstance(cell, bool):
                    sheet.write_boolean(row, column, cell)
                elif isinstance(cell, float):
                    if math.isfinite(cell):
                        sheet.write_number(row, column, cell)
                elif isinstance(cell, int) and abs(cell) < _EXACT_BELOW:
                    sheet.write_number(row, column, cell)
                elif cell not in (None, ""):
                    if len(str(cell)) > _MOST_CHARACTERS:
                        raise NetcError(f"a workbook's cell has at most {_MOST_CHARACTERS:,} characters")
                    sheet.write_string(row, column, str(cell))
    return buffer.getvalue()
