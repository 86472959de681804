"""What competes with a target: another stem, another form, several of these, or the stem's neighbours."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from typing import NamedTuple

from netc.base import limits
from netc.base.errors import NetcError
from netc.ir.arrays import NONE
from netc.ir.morphology import Morphology
from netc.ir.network import RIVAL_FORM, Network
from netc.ir.phonology import Sounds
from netrun.tasks.forms import Form, Forms, each_word
from netrun.tasks.items import NO_COMPETITOR, Input, Rival

NEIGHBOURS = ("neighbours", "neighbors")


class Contest(NamedTuple):
    rivals: Sequence[Rival] = ()
    in_turn: bool = False  # whether each run has only one of them

    @property
    def name(self) -> str:
        return (" or " if self.in_turn else ", ").join(rival.name for rival in self.rivals)


class Competitors:
    def __init__(self, network: Network, morphology: Morphology, forms: Forms) -> None:
        self._morphology = morphology
        self._forms = forms
        self._lead = network.ticks.lead
        names = [parameter.name for parameter in network.parameters]
        self._target = names.index("target")
        self._rival_stem = names.index("competitor")
        self._rival_tag = names.index(RIVAL_FORM) if RIVAL_FORM in names else self._rival_stem
        self._tags: dict[int, list[Input]] = {}  # by cell

    def read(self, text: str, target: Form) -> Contest:
        """No text means the source's competitor."""
        if text.casefold() == NO_COMPETITOR or (not text and target.stem.competitor == NONE):
            return Contest()
        if not text:
            stem = self._morphology.stems[target.stem.competitor]
            return Contest([Rival(stem.name, stem, target.cell)])
        if text.casefold() in NEIGHBOURS:  # a stem of this name is written with a colon after it
            return Contest(self._neighbours(target), in_turn=True)
        alternatives = text.split(" or ")
        if len(alternatives) > 1:
            return Contest(self._checked([self._rival(each, target) for each in alternatives], target), True)
        rivals = each_word(partial(self._rival, target=target), text)
        if len(rivals) > limits.PHRASE:
            raise NetcError(f"at most {limits.PHRASE} words can compete at once, and these are {len(rivals)}")
        return Contest(self._checked(rivals, target))

    def _checked(self, rivals: list[Rival], target: Form) -> list[Rival]:
        for name, count in Counter(rival.name for rival in rivals).items():
            if count > 1:
                raise NetcError(f"the competitor {name} is given twice")
        for rival in rivals:
            if rival.stem is target.stem and rival.cell == target.cell:
                raise NetcError(f"{rival.name} cannot compete with itself; '--competitor none' runs it alone")
        return rivals

    def _rival(self, text: str, target: Form) -> Rival:
        if "+" in text or ":" in text:
            form = self._forms.read(text)
            return Rival(form.stem.name if form.cell == target.cell else form.name, form.stem, form.cell)
        stem = self._forms.stem(text)
        return Rival(stem.name, stem, target.cell)

    @cached_property
    def _lemmas(self) -> list[Sounds]:
        """By stem: the sounds of its last morph, which is the one without a condition."""
        phonology = self._morphology.phonology
        spellings = (phonology.segment(stem.morphs[-1].spelling) for stem in self._morphology.stems)
        return [tuple(sound for sound in sounds if sound not in phonology.marks) for sounds in spellings]

    def _neighbours(self, target: Form) -> list[Rival]:
        """The stems with one sound changed, added or left out."""
        from rapidfuzz.distance import Levenshtein
        from rapidfuzz.process import extract_iter

        stems = self._morphology.stems
        own = next(sounds for stem, sounds in zip(stems, self._lemmas, strict=True) if stem is target.stem)
        near = extract_iter(own, self._lemmas, scorer=Levenshtein.distance, score_cutoff=1)
        found = [stems[number] for _, distance, number in near if distance]
        return [Rival(stem.name, stem, target.cell) for stem in found if self._forms.form(stem, target.cell)]

    def forms_of(self, rivals: Sequence[Rival]) -> tuple[Form, ...]:
        """Each in its own form or, if it lacks that, in any."""
        forms = self._forms
        found = (
            forms.form(rival.stem, rival.cell) or next(forms.all_forms(rival.stem), None) for rival in rivals
        )
        return tuple(form for form in found if form)

    def inputs(self, target: Form, contest: Contest) -> list[Input]:
        if not contest.in_turn or not contest.rivals:
            return self._inputs(target, contest.rivals)
        return [
            given._replace(turn=turn, turns=len(contest.rivals))
            for turn, rival in enumerate(contest.rivals)
            for given in self._inputs(target, [rival])
        ]

    def _inputs(self, target: Form, rivals: Sequence[Rival]) -> list[Input]:
        """A stem or a tag that nothing competes with starts at 1."""
        tags = self._tags_of(target.cell)
        if any(rival.cell != target.cell for rival in rivals):
            tags = list(self._contested_tags(target, rivals))
        nodes = dict.fromkeys(rival.stem.node for rival in rivals if rival.stem is not target.stem)
        return [
            *tags,
            Input(target.stem.node, self._target if nodes else NONE, delay=self._lead),
            *(Input(node, self._rival_stem, delay=self._lead) for node in nodes),
        ]

    def _contested_tags(self, target: Form, rivals: Sequence[Rival]) -> Iterator[Input]:
        cells = (target.cell, *(rival.cell for rival in rivals))
        for own, *others in zip(*map(self._tags_of, cells), strict=True):
            tags = [tag for tag in dict.fromkeys(others) if tag != own]
            yield own._replace(level=self._target) if tags else own
            yield from (tag._replace(level=self._rival_tag) for tag in tags)

    def _tags_of(self, cell: int) -> list[Input]:
        if cell not in self._tags:
            pairs = zip(self._morphology.forms, self._morphology.paradigm.values(cell), strict=True)
            self._tags[cell] = [Input(dimension.first_node + value) for dimension, value in pairs]
        return self._tags[cell]
