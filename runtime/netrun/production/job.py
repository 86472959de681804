"""A production job: a network, its parameter values and its items, checked and ready to run."""

from collections.abc import Mapping, Sequence

from attrs import frozen

import netc
from netc.base.errors import NetcError, UsageError
from netc.base.files import PathLike
from netc.ir.network import Network
from netrun.production.batches import Trial
from netrun.production.binding import Binder
from netrun.production.items import Item, Lexicon, Request
from netrun.provenance import chosen_seed


@frozen
class Job:
    network: Network
    lexicon: Lexicon
    overrides: dict[str, float]
    values: dict[str, float]
    binder: Binder
    seed: int
    items: list[Item | NetcError]  # for each request: what it means, or why it is refused

    @property
    def calm_values(self) -> dict[str, float]:
        """The same values, without noise."""
        return self.values | {"noise": 0.0}

    def trial(self, item: Item) -> Trial:
        return self.lexicon.trial(item, self.values, self.seed)


def prepare(
    network: Network | PathLike | None,
    requests: Sequence[Request],
    competitor: str | None,
    seed: int | None,
    noise: float | None,
    parameters: Mapping[str, float] | None,
    *,
    strict: bool,
) -> Job:
    """With `strict`, an item that is refused raises its error."""
    overrides = dict(parameters or {})
    if noise is not None and overrides.setdefault("noise", noise) is not noise:
        raise UsageError("the noise is given twice")
    network = netc.load(network)
    lexicon, values = Lexicon(network), network.values(overrides)
    items: list[Item | NetcError] = []
    for request in requests:
        try:
            items.append(lexicon.item(request, competitor))
        except NetcError as error:
            if strict:
                raise
            items.append(error)
    contested = any(isinstance(item, Item) and item.competitor for item in items)
    for name in ("target", "competitor"):
        if name in overrides and not contested:
            raise NetcError(
                f"setting '{name}' would change nothing: without a competitor, the target starts at 1"
            )
    if contested and values["competitor"] == 0 and "competitor" not in overrides:
        raise NetcError(
            "the competitor would start at 0; give its activation, as in: run { competitor = 0.45 }"
        )
    for name in overrides:
        if name.endswith(".noisiness") and values["noise"] == 0:
            raise NetcError(f"setting '{name}' would change nothing: the noise is 0")
    return Job(
        network,
        lexicon,
        overrides,
        values,
        Binder(network),
        chosen_seed(seed, matters=values["noise"] > 0),
        items,
    )
