"""The task of a network with stems: to say a form of one."""

import re

from netc.base import limits
from netc.base.errors import NetcError
from netc.base.results import Row
from netc.ir.alphabet import Word
from netc.ir.arrays import NONE
from netc.ir.morphology import Morphology
from netc.ir.network import Network
from netc.ir.ports import Manner
from netc.ir.task import CORRECT
from netrun.engine.responses import Outcome
from netrun.engine.trials import BETWEEN_WORDS
from netrun.tasks import exchanges, slips
from netrun.tasks.forms import Form, Forms
from netrun.tasks.items import NO_COMPETITOR, Input, Item, Request
from netrun.tasks.task import Task


class Inflecting(Task):
    def __init__(self, network: Network, morphology: Morphology) -> None:
        super().__init__(network)
        self.categories = slips.categories(network.task.slips)
        self.phrase_categories = exchanges.KINDS if network.ticks.phrasing else ()
        self.forms = Forms(morphology)
        self._morphology = morphology
        self._lead = network.ticks.lead
        names = [parameter.name for parameter in network.parameters]
        self._target_level = names.index("target")
        self._competitor_level = names.index("competitor")
        self._tags: dict[int, list[Input]] = {}  # by cell

    def item(self, request: Request) -> Item:
        forms = self._words_of(request.target)
        if len(forms) > 1:
            return self._phrase(forms, request)
        morphology = self._morphology
        (form,) = forms
        stem = form.stem
        tags = self._tag_inputs(form.cell)
        name = request.competitor
        if name.casefold() == NO_COMPETITOR or (not name and stem.competitor == NONE):
            inputs = [*tags, Input(stem.node, delay=self._lead)]
            return Item(form.name, form.sounds, inputs, forms=(form,), stems=frozenset([stem.node]))
        rival = self.forms.stem(name) if name else morphology.stems[stem.competitor]
        if rival is stem:
            raise NetcError(f"{rival.name} cannot compete with itself; '--competitor none' runs it alone")
        inputs = [
            *tags,
            Input(stem.node, self._target_level, delay=self._lead),
            Input(rival.node, self._competitor_level, delay=self._lead),
        ]
        stems = frozenset([stem.node, rival.node])
        return Item(form.name, form.sounds, inputs, forms=(form,), competitor=rival.name, stems=stems)

    def _words_of(self, text: str) -> list[Form]:
        """A text is a phrase only if it is no one word, since a stem's name may have a space."""
        try:
            return [self.forms.read(text)]
        except NetcError:
            words = re.sub(r"\s*([+:.])\s*", r"\1", text).split()
            if len(words) < 2:
                raise
        if len(words) > limits.PHRASE:
            raise NetcError(f"a phrase has at most {limits.PHRASE} words, and this has {len(words)}")
        found = list(map(self.forms.read, words))
        if not self._network.ticks.phrasing:
            raise NetcError(f"{self._network.name} says one word at a time, since its source has no 'phrase'")
        return found

    def _tag_inputs(self, cell: int) -> list[Input]:
        if cell not in self._tags:
            pairs = zip(self._morphology.forms, self._morphology.paradigm.values(cell), strict=True)
            self._tags[cell] = [Input(dimension.first_node + value) for dimension, value in pairs]
        return self._tags[cell]

    def _phrase(self, forms: list[Form], request: Request) -> Item:
        if request.competitor.casefold() not in ("", NO_COMPETITOR):
            raise NetcError("a phrase takes no competitor, since its words compete with each other")
        if request.prime:
            raise NetcError("a phrase takes no prime")
        inputs = [
            given._replace(word=word)
            for word, form in enumerate(forms)
            for given in (*self._tag_inputs(form.cell), Input(form.stem.node, delay=self._lead))
        ]
        intended = tuple(sound for form in forms for sound in (BETWEEN_WORDS, *form.sounds))[1:]
        name = " ".join(form.name for form in forms)
        stems = frozenset(form.stem.node for form in forms)
        return Item(name, intended, inputs, forms=tuple(forms), stems=stems)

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
        if item.words > 1:
            return self._in_phrase(item, outcome.said).kind
        phonology, kinds = self._morphology.phonology, self._network.task.slips
        return slips.classify(phonology, kinds, item.intended, outcome.said, self._rival(item))

    def details(self, item: Item, said: Word) -> Row:
        if item.words > 1:
            return self._phrase_details(item, said)
        (form,) = item.forms
        phonology = self._morphology.phonology
        slots, source = slips.locate(phonology, form.sounds, said, self._rival(item))
        return {
            "slots": slots,
            "source": source,
            "real_word": self.forms.is_word(said),
            "keeps_harmony": self._keeps_harmony(form, said),
        }

    def _keeps_harmony(self, form: Form, said: Word) -> bool | None:
        phonology = self._morphology.phonology
        written = self._morphology.written(form.stem, form.cell)
        return phonology.keeps_harmony(written, said) if written and phonology.harmonies else None

    def _in_phrase(self, item: Item, said: Word) -> exchanges.Slip:
        return exchanges.classify(self._morphology.phonology, item.forms, exchanges.split(said))

    def _phrase_details(self, item: Item, said: Word) -> Row:
        slip = self._in_phrase(item, said)
        pairs = zip(item.forms, exchanges.split(said), strict=True)
        wrong = [(form, word) for form, word in pairs if "".join(word) != "".join(form.sounds)]
        harmonies = [self._keeps_harmony(form, word) for form, word in wrong]
        return {
            "slots": slip.slots,
            "source": slip.source,
            "unit": slip.unit,
            "real_word": all(self.forms.is_word(word) for _, word in wrong),
            "keeps_harmony": None if None in harmonies else all(harmonies),
        }

    def _rival(self, item: Item) -> Word:
        """What the competitor, or else the prime, would be in the target's form, or else in any."""
        name = item.competitor or (item.prime.name if item.prime else "")
        if not name:
            return ()
        stem = self.forms.stem(name)
        rival = self.forms.form(stem, item.forms[0].cell) or next(self.forms.all_forms(stem), None)
        return rival.sounds if rival else ()
