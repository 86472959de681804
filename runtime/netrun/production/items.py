"""The items of a production job: targets with their competitors, from the call or from a table."""

import os
from collections.abc import Mapping, Sequence

from attrs import Factory, frozen

from netc.base.errors import NetcError
from netc.base.files import PathLike
from netc.base.results import Row
from netc.base.tables import read_table
from netc.ir.arrays import NONE
from netc.ir.morphology import Stem
from netc.ir.network import Network
from netc.ir.phonology import Sounds
from netrun.kernels.noise import stream_key
from netrun.production import slips
from netrun.production.batches import Trial
from netrun.production.targets import Target, Targets

NO_COMPETITOR = "none"


@frozen
class Request:
    """An item as the user wrote it."""

    target: str
    competitor: str = ""  # empty: the source's
    place: str = ""  # file and line
    columns: dict[str, str] = Factory(dict)  # the rest of its row


@frozen
class Item:
    target: Target
    competitor: Stem | None

    @property
    def stem_nodes(self) -> list[int]:
        return [stem.node for stem in (self.target.stem, self.competitor) if stem]


def read_requests(path: PathLike) -> list[Request]:
    table = read_table(
        path, {"target": ["target", "targets"]}, {"competitor": ["competitor", "competitors"]}, or_list=True
    )
    return [
        Request(
            r.cells["target"],
            r.cells.get("competitor", ""),
            table.place(r),
            table.others(r, ("target", "competitor")),
        )
        for r in table.records
    ]


def requests_from(targets: str | os.PathLike[str] | Sequence[str | Request]) -> list[Request]:
    """One target, a list of them, or the path of a table (as a Path, since a str is a target)."""
    if isinstance(targets, os.PathLike):
        return read_requests(targets)
    listed = [targets] if isinstance(targets, str) else targets
    return [Request(target) if isinstance(target, str) else target for target in listed]


class Lexicon:
    """Turns requests into items, and items into the activations that start a run."""

    def __init__(self, network: Network) -> None:
        if network.morphology is None or network.circuit is None:
            raise NetcError(f"{network.name} has no stems, so there is no word for it to produce")
        self.morphology, self.circuit = network.morphology, network.circuit
        self.targets = Targets(self.morphology)
        self._starts: dict[int, list[tuple[int, int, float]]] = {}

    def item(self, request: Request, competitor: str | None) -> Item:
        target, name = self.targets.read(request.target), competitor or request.competitor
        if name.casefold() == NO_COMPETITOR or (not name and target.stem.competitor == NONE):
            return Item(target, None)
        rival = self.targets.stem(name) if name else self.morphology.stems[target.stem.competitor]
        if rival is target.stem:
            raise NetcError(f"{rival.name} cannot compete with itself; '--competitor none' runs it alone")
        return Item(target, rival)

    def describe(self, item: Item, said: Sounds, stalled: bool) -> Row:
        """An output's category and, for a slip, where it went wrong and what it became."""
        intended, phonology = item.target.sounds, self.morphology.phonology
        if stalled or said == intended:
            return {"category": slips.STALLED if stalled else slips.CORRECT}
        rival = self._rival_word(item)
        slots, source = slips.locate(phonology, intended, said, rival)
        return {
            "category": slips.classify(phonology, intended, said, rival),
            "slots": slots,
            "source": source,
            "real_word": self.targets.is_word(said),
            "keeps_harmony": phonology.switches(said) <= phonology.switches(intended)
            if phonology.harmonies
            else None,
        }

    def _rival_word(self, item: Item) -> Sounds:
        """What the competitor would be in the target's form, or else in its first form."""
        if item.competitor is None:
            return ()
        rival = self.targets.form(item.competitor, item.target.cell) or next(
            self.targets.all_forms(item.competitor), None
        )
        return rival.sounds if rival else ()

    def trial(self, item: Item, values: Mapping[str, float], seed: int) -> Trial:
        cell, lead = item.target.cell, self.morphology.lead
        if cell not in self._starts:
            forms = zip(self.morphology.forms, self.morphology.paradigm.values(cell), strict=True)
            nodes = [*self.circuit.preset, *(form.first_node + value for form, value in forms)]
            self._starts[cell] = [(node, 0, 1.0) for node in nodes]
        stems = [(item.target.stem.node, lead, values["target"] if item.competitor else 1.0)]
        if item.competitor:
            stems.append((item.competitor.node, lead, values["competitor"]))
        key = stream_key(seed, "noise", item.target.name, item.competitor.name if item.competitor else "")
        return Trial(key, self._starts[cell] + stems)
