"""The accounts that a fit tries: each is a model, and a choice of the parameters that differ between tasks."""

from collections.abc import Sequence
from typing import NamedTuple

import netc
from netc.base import limits
from netc.base.errors import NetcError, UsageError, listing, unknown
from netc.base.files import PathLike
from netc.ir.network import Network
from netrun.fitting.cases import Case, case_of
from netrun.fitting.estimating import Workers, fit_cases
from netrun.fitting.evidence import CRITERIA, LIKELIHOOD, RMSD
from netrun.fitting.findings import Finding
from netrun.fitting.model import Model
from netrun.fitting.observations import Observation
from netrun.tasks.job import task_of

Networks = Network | PathLike | None | Sequence[Network | PathLike]


class Rival(NamedTuple):
    name: str
    model: Model
    separate: Sequence[str]

    def case(self, rows: Sequence[Observation], criterion: str) -> Case:
        case = case_of(rows, self.model.ranges, self.separate, criterion)
        if len(case.coordinates) > limits.FREE_PARAMETERS:
            raise NetcError(
                f"{rows[0].request.place}: its tasks would have {len(case.coordinates)} values in all, "
                f"and a fit takes up to {limits.FREE_PARAMETERS}"
            )
        return case

    def fit(self, groups: Sequence[Sequence[Observation]], criterion: str, workers: Workers) -> list[Finding]:
        return fit_cases(self.model, [self.case(rows, criterion) for rows in groups], workers)


def loaded(given: Networks) -> list[Network]:
    """Networks that can be compared: they have the same kinds of response, and different names."""
    listed = given if isinstance(given, Sequence) and not isinstance(given, str) else [given]
    if not listed:
        raise UsageError("give a network to fit")
    first, *others = networks = [netc.load(each) for each in listed]
    names = [network.name for network in networks]
    for other in others:
        if names.count(other.name) > 1:
            raise UsageError(
                f"two of the networks are called {other.name}; give each once, under a name of its own"
            )
        if unshared := set(task_of(first).categories) ^ set(task_of(other).categories):
            raise NetcError(
                f"{first.name} and {other.name} cannot be compared, "
                f"since only one has responses called {listing(sorted(unshared))}"
            )
    return networks


def rivals_of(models: Sequence[Model], separate: Sequence[str], *, or_shared: bool) -> list[Rival]:
    """A model that has none of the `separate` parameters free is tried as it is."""
    free = {name for model in models for name in model.ranges}
    for name in separate:
        if name not in free:
            raise UsageError(unknown("free parameter", name, free))
    if or_shared and not separate:
        raise UsageError("--or-shared goes with --separate")
    rivals = []
    for model in models:
        own = [name for name in model.ranges if name in separate]
        if or_shared or not own:
            rivals.append(Rival(model.network.name, model, ()))
        if own:
            rivals.append(Rival(f"{model.network.name} with separate {listing(own, 'and')}", model, own))
    return rivals


def chosen_criterion(asked: str | None, need: str) -> str:
    """`need` is what, if anything, can only be done by likelihood."""
    if asked not in (None, *CRITERIA):
        raise UsageError(unknown("criterion", str(asked), CRITERIA))
    if need and asked == RMSD:
        raise UsageError(f"{need} needs the likelihood; leave out --criterion rmsd")
    return asked or (LIKELIHOOD if need else RMSD)
