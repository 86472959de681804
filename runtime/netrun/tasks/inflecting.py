"""The task of a network with stems: to say a form of one."""

from netc.base.errors import NetcError
from netc.base.results import Row
from netc.ir.alphabet import Word
from netc.ir.arrays import NONE
from netc.ir.morphology import Morphology
from netc.ir.network import Network
from netc.ir.ports import Manner
from netc.ir.task import CORRECT
from netrun.engine.responses import Outcome
from netrun.tasks import slips
from netrun.tasks.forms import Forms
from netrun.tasks.items import NO_COMPETITOR, Input, Item, Request
from netrun.tasks.task import Task


class Inflecting(Task):
    def __init__(self, network: Network, morphology: Morphology) -> None:
        super().__init__(network)
        self.categories = slips.categories(network.task.slips)
        self.forms = Forms(morphology)
        self._morphology = morphology
        self._lead = network.ticks.lead
        names = [parameter.name for parameter in network.parameters]
        self._target_level = names.index("target")
        self._competitor_level = names.index("competitor")
        self._tags: dict[int, list[Input]] = {}  # by cell

    def item(self, request: Request) -> Item:
        morphology = self._morphology
        form = self.forms.read(request.target)
        if form.cell not in self._tags:
            pairs = zip(morphology.forms, morphology.paradigm.values(form.cell), strict=True)
            self._tags[form.cell] = [Input(dimension.first_node + value) for dimension, value in pairs]
        stem = form.stem
        tags = self._tags[form.cell]
        name = request.competitor
        if name.casefold() == NO_COMPETITOR or (not name and stem.competitor == NONE):
            inputs = [*tags, Input(stem.node, delay=self._lead)]
            return Item(form.name, form.sounds, inputs, form=form, stems=frozenset([stem.node]))
        rival = self.forms.stem(name) if name else morphology.stems[stem.competitor]
        if rival is stem:
            raise NetcError(f"{rival.name} cannot compete with itself; '--competitor none' runs it alone")
        inputs = [
            *tags,
            Input(stem.node, self._target_level, delay=self._lead),
            Input(rival.node, self._competitor_level, delay=self._lead),
        ]
        stems = frozenset([stem.node, rival.node])
        return Item(form.name, form.sounds, inputs, form=form, competitor=rival.name, stems=stems)

    def prime(self, text: str) -> Item:
        """A stem, or any form of one, drives its node."""
        stem = self.forms.read(text).stem if "+" in text or ":" in text else self.forms.stem(text)
        inputs = [Input(stem.node, manner=Manner.DRIVE, delay=self._lead)]
        return Item(stem.name, inputs=inputs, stems=frozenset([stem.node]))

    def vocabulary(self) -> dict[str, float]:
        """Each stem in its first form."""
        firsts = (next(self.forms.all_forms(stem), None) for stem in self._morphology.stems)
        return {form.name: float(self._network.frequency[form.stem.node]) for form in firsts if form}

    def category(self, item: Item, outcome: Outcome) -> str:
        assert item.intended is not None
        if "".join(outcome.said) == "".join(item.intended):
            return CORRECT
        phonology, kinds = self._morphology.phonology, self._network.task.slips
        return slips.classify(phonology, kinds, item.intended, outcome.said, self._rival(item))

    def details(self, item: Item, said: Word) -> Row:
        assert item.form
        phonology = self._morphology.phonology
        slots, source = slips.locate(phonology, item.form.sounds, said, self._rival(item))
        written = self._morphology.written(item.form.stem, item.form.cell)
        return {
            "slots": slots,
            "source": source,
            "real_word": self.forms.is_word(said),
            "keeps_harmony": phonology.keeps_harmony(written, said)
            if written and phonology.harmonies
            else None,
        }

    def _rival(self, item: Item) -> Word:
        """What the competitor, or else the prime, would be in the target's form, or else in any."""
        assert item.form
        name = item.competitor or (item.prime.name if item.prime else "")
        if not name:
            return ()
        stem = self.forms.stem(name)
        rival = self.forms.form(stem, item.form.cell) or next(self.forms.all_forms(stem), None)
        return rival.sounds if rival else ()
