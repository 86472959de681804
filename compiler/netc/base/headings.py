"""Catches misspelt headings of optional columns."""

from netc.base.errors import NetcError, nearest
from netc.base.headers import Names
from netc.base.tables import InputTable


def refuse_misspelt(table: InputTable, optional: Names) -> None:
    """Refuse an unused heading that is nearly that of an optional column which the table lacks."""
    lacking = [name for ours in optional if ours not in table.columns for name in (*optional[ours], ours)]
    for column, heading in table.headings.items():
        if column not in optional and (close := nearest(heading, lacking, cutoff=0.79)):
            raise NetcError(
                f"{table.name}: the column '{heading}' would be ignored; did you mean '{close[0]}'? "
                "If not, give it a less similar heading"
            )
