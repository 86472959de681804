"""Says which task each row of responses is of, and which rows belong to one patient."""

from collections import defaultdict
from collections.abc import Sequence

from attrs import evolve

from netc.base.errors import NetcError, UsageError, unknown
from netc.ir.network import Network
from netc.ir.ports import Patterns
from netc.ir.task import NAMING
from netrun.fitting.observations import Observation
from netrun.tasks.contrasts import column_called

EVERYONE = "all"  # the one case of a joint fit


def with_targets(
    rows: Sequence[Observation], networks: Sequence[Network], target: str, competitor: str
) -> list[Observation]:
    """A row of a task that the networks declare is a trial of that task. An option holds for all the other rows."""
    declared = (name for network in networks for name in (network.port(Patterns) or Patterns(())).tasks)
    tasks = {name.casefold(): name for name in declared}
    found = []
    for row in rows:
        request = row.request
        if tasks and row.task is not None and not row.problem and row.task not in (NAMING, *tasks):
            raise NetcError(
                f"{request.place}: {unknown('task', row.task, [NAMING, *tasks])} "
                "(if the column means something else, give --column task=ignore)"
            )
        own = tasks.get(row.task or "") or target or request.target
        request = evolve(request, target=own, competitor=competitor or request.competitor)
        found.append(evolve(row, request=request, task=row.task or own or NAMING))
    return found


def with_tasks_from(rows: Sequence[Observation], column: str) -> list[Observation]:
    return [evolve(row, task=label) for row, label in zip(rows, _labels(rows, column), strict=True)]


def grouped(
    rows: Sequence[Observation], by: str | None, *, joint: bool
) -> list[tuple[str, list[Observation]]]:
    """Each case's name and rows. Without `by`, a row goes by its first cell."""
    if by and joint:
        raise UsageError("give either --by or --joint")
    if joint:
        return [(EVERYONE, list(rows))]
    if not by:
        return [(next(iter(row.request.columns.values())), [row]) for row in rows]
    groups = defaultdict(list)
    for row, label in zip(rows, _labels(rows, by), strict=True):
        groups[label].append(row)
    return list(groups.items())


def heading_of(rows: Sequence[Observation], column: str) -> str:
    return column_called(column, rows[0].request.columns, "table")


def _labels(rows: Sequence[Observation], column: str) -> list[str]:
    """Cells that were merged in a spreadsheet, or typed in two ways, must not make patients of their own."""
    heading = heading_of(rows, column)
    spellings: dict[str, str] = {}
    for row in rows:
        label = row.request.columns[heading]
        if not label:
            raise NetcError(f"{row.request.place}: the column '{heading}' is empty; fill it in every row")
        if (earlier := spellings.setdefault(label.casefold(), label)) != label:
            raise NetcError(
                f"{row.request.place}: '{label}' and '{earlier}' in the column '{heading}' differ only in letter case; "
                "make them the same, or more different"
            )
    return [row.request.columns[heading] for row in rows]
