"""`netc.lexicon`: a network's source from a table of words. Its columns say which writer it is for."""

from pathlib import Path

from netc.base.errors import NetcError, UsageError
from netc.base.files import SOURCE_SUFFIX, PathLike, one_command
from netc.base.headers import ColumnError
from netc.base.results import Table
from netc.base.tables import read_table
from netc.tools.finnish.entries import CLASS_HEADINGS
from netc.tools.finnish.lexicon import finnish_lexicon
from netc.tools.pronounced.lexicon import SOUND_HEADINGS, pronounced_lexicon


@one_command()
def lexicon(table: PathLike, output: PathLike, *, compounds: bool = True, force: bool = False) -> Table:
    """Write `.net` source for a table of words and pronunciations, or of Finnish words and their classes.

    The result lists the rows left out, repeated or in doubt. Its summary counts every row.
    """
    if Path(output).suffix != SOURCE_SUFFIX:
        raise NetcError(f"{output}: a source's name ends in {SOURCE_SUFFIX}")
    if not _has_pronunciations(table):
        try:
            return finnish_lexicon(table, output, compounds, force)
        except ColumnError as error:
            if error.role != "class":
                raise
            raise NetcError(
                f"{error}. For another language than Finnish, head a column 'pronunciation'"
            ) from None
    if not compounds:
        raise UsageError("only a table of Finnish words and classes has compounds to leave out")
    return pronounced_lexicon(table, output, force)


def _has_pronunciations(path: PathLike) -> bool:
    """And no inflection classes."""
    try:
        return (
            "class"
            not in read_table(path, {"pronunciation": SOUND_HEADINGS}, {"class": CLASS_HEADINGS}).columns
        )
    except ColumnError:
        return False
