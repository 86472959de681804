"""What a network's targets mean, and how its outputs are marked: from its stems, or from its own declarations."""

from typing import Protocol

from netc.base.errors import NetcError, normal, unknown
from netc.base.results import Row
from netc.ir.arrays import NONE
from netc.ir.circuit import Circuit
from netc.ir.morphology import Morphology
from netc.ir.network import Network
from netc.ir.phonology import Sounds
from netrun.production import slips
from netrun.production.items import NO_COMPETITOR, Item, Request
from netrun.production.targets import Targets

BLANK = "_"  # in a stimulus


class Task(Protocol):
    categories: tuple[str, ...]

    def item(self, request: Request, competitor: str | None) -> Item: ...

    def category(self, item: Item, said: Sounds) -> str: ...

    def details(self, item: Item, said: Sounds) -> Row:
        """More about an output that is not the intended one."""


def task_of(network: Network) -> Task:
    if network.circuit is None:
        raise NetcError(
            f"{network.name} is made of layers; read words with: netrun name {network.name}.net WORD"
        )
    if network.morphology:
        return Words(network.morphology, network.circuit)
    if not network.trials.targets and not network.trials.stimulus:
        raise NetcError(f"{network.name} has no stems and no targets, so there is nothing for it to produce")
    return Declared(network, network.circuit)


class Words:
    categories: tuple[str, ...] = (slips.CORRECT, *slips.KINDS)

    def __init__(self, morphology: Morphology, circuit: Circuit) -> None:
        self._morphology, self._preset, self.targets = morphology, circuit.preset, Targets(morphology)
        self._forms: dict[int, list[tuple[int, int, str]]] = {}

    def item(self, request: Request, competitor: str | None) -> Item:
        morphology, target, name = (
            self._morphology,
            self.targets.read(request.target),
            competitor or request.competitor,
        )
        if target.cell not in self._forms:
            forms = zip(morphology.forms, morphology.paradigm.values(target.cell), strict=True)
            self._forms[target.cell] = [
                (node, 0, "") for node in (*self._preset, *(f.first_node + value for f, value in forms))
            ]
        stem, starts, intended = target.stem, self._forms[target.cell], "".join(target.sounds)
        if name.casefold() == NO_COMPETITOR or (not name and stem.competitor == NONE):
            return Item(
                target.name, intended, [*starts, (stem.node, morphology.lead, "")], "", (stem.node,), target
            )
        rival = self.targets.stem(name) if name else morphology.stems[stem.competitor]
        if rival is stem:
            raise NetcError(f"{rival.name} cannot compete with itself; '--competitor none' runs it alone")
        stems = [(stem.node, morphology.lead, "target"), (rival.node, morphology.lead, "competitor")]
        return Item(target.name, intended, starts + stems, rival.name, (stem.node, rival.node), target)

    def _words(self, item: Item) -> tuple[Sounds, Sounds]:
        """The intended word, and what the competitor would be in its form, or else in any."""
        assert item.target
        if not item.competitor:
            return item.target.sounds, ()
        stem = self.targets.stem(item.competitor)
        rival = self.targets.form(stem, item.target.cell) or next(self.targets.all_forms(stem), None)
        return item.target.sounds, rival.sounds if rival else ()

    def category(self, item: Item, said: Sounds) -> str:
        if "".join(said) == item.intended:
            return slips.CORRECT
        intended, rival = self._words(item)
        return slips.classify(self._morphology.phonology, intended, said, rival)

    def details(self, item: Item, said: Sounds) -> Row:
        (intended, rival), phonology = self._words(item), self._morphology.phonology
        slots, source = slips.locate(phonology, intended, said, rival)
        assert item.target
        written = self._morphology.written(item.target.stem, item.target.cell)
        harmonic = phonology.keeps_harmony(written, said) if written and phonology.harmonies else None
        return {
            "slots": slots,
            "source": source,
            "real_word": self.targets.is_word(said),
            "keeps_harmony": harmonic,
        }


class Declared:
    def __init__(self, network: Network, circuit: Circuit) -> None:
        self._circuit, self._stimulus = circuit, [circuit.pools[index] for index in network.trials.stimulus]
        self._targets, self._parameters = {t.name: t for t in network.trials.targets}, network.parameters
        listed = [name for t in self._targets.values() for name in (*t.responses.values(), t.otherwise)]
        self.categories = tuple(
            dict.fromkeys([*listed, *[slips.CORRECT, slips.OTHER] * bool(self._stimulus), slips.STALLED])
        )

    def item(self, request: Request, competitor: str | None) -> Item:
        if (competitor or request.competitor).casefold() not in ("", NO_COMPETITOR):
            raise NetcError("only a network with stems takes a competitor")
        name, starts = normal(request.target).strip(), [(node, 0, "") for node in self._circuit.preset]
        if not name and len(self._targets) == 1:
            (name,) = self._targets
        if target := self._targets.get(name):
            starts += [(node, 0, self._parameters[level].name) for node, level in target.starts]
            intended, right = next(iter(target.responses.items()), ("", target.otherwise))
            return Item(name, intended, starts, right=right)
        if not self._stimulus:
            raise NetcError(unknown("target", name, self._targets))
        if len(name) != len(self._stimulus):
            raise NetcError(f"'{name}' must have {len(self._stimulus)} letters; write {BLANK} for a blank")
        letters = ""
        for letter, pool in zip(name, self._stimulus, strict=True):
            known = self._circuit.names[pool.start : pool.stop]
            letters += letter if letter in known else letter.lower()
            if letters[-1] not in (*known, BLANK):
                raise NetcError(f"'{name}' has '{letter}', which is not a node of {pool.name}")
            starts += [(pool.start + known.index(letters[-1]), 0, "")] if letters[-1] in known else []
        return Item(letters, letters, starts)

    def category(self, item: Item, said: Sounds) -> str:
        if target := self._targets.get(item.name):
            return target.responses.get("".join(said), target.otherwise)
        return slips.CORRECT if "".join(said) == item.intended else slips.OTHER

    def details(self, item: Item, said: Sounds) -> Row:
        return {}
