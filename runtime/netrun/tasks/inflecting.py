"""The task of a network with stems: to say a form of one, or a phrase of several."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

from netc.base import limits
from netc.base.errors import NetcError
from netc.base.results import Row
from netc.ir.alphabet import Word
from netc.ir.morphology import Morphology, Stem
from netc.ir.network import Network
from netc.ir.ports import Manner
from netc.ir.task import CORRECT
from netrun.engine.responses import Outcome, Selection
from netrun.engine.trials import BETWEEN_WORDS
from netrun.tasks import slips
from netrun.tasks.alignment import Alignment, Spoken
from netrun.tasks.competitors import Competitors, Contest
from netrun.tasks.forms import Form, Forms, each_word
from netrun.tasks.items import NO_COMPETITOR, Input, Item, Request, Rival
from netrun.tasks.morphs import Morphs, Uttered
from netrun.tasks.task import Task


class Inflecting(Task):
    slip_columns = ("kind", "unit", "morphs")

    def __init__(self, network: Network, morphology: Morphology) -> None:
        super().__init__(network)
        self.categories = slips.categories(network.task.slips)
        self.morph_categories = slips.morph_categories([slot.name for slot in morphology.slots])
        self.phrase_categories = slips.OF_PHRASES if network.ticks.phrasing else ()
        self.forms = Forms(morphology)
        self._morphology = morphology
        self._competitors = Competitors(network, morphology, self.forms)
        self._morphs = Morphs(network, morphology)
        # An item's outputs come together, and each is asked about more than once.
        self._context = lru_cache(1)(self._context_of)
        self._slipped = lru_cache(1)(self._classified)

    def item(self, request: Request) -> Item:
        forms = each_word(self.forms.read, request.target)
        contest = Contest()
        if len(forms) == 1:
            contest = self._competitors.read(request.competitor, forms[0])
        else:
            self._check_phrase(forms, request)
        inputs = [
            given._replace(word=word) if word else given
            for word, form in enumerate(forms)
            for given in self._competitors.inputs(form, contest)
        ]
        return Item(
            " ".join(form.name for form in forms),
            tuple(sound for form in forms for sound in (BETWEEN_WORDS, *form.sounds))[1:],
            inputs,
            forms=tuple(forms),
            competitor=contest.name,
            rivals=tuple(contest.rivals),
            stems=frozenset(
                [*(form.stem.node for form in forms), *(rival.stem.node for rival in contest.rivals)]
            ),
        )

    def _check_phrase(self, forms: Sequence[Form], request: Request) -> None:
        if len(forms) > limits.PHRASE:
            raise NetcError(f"a phrase has at most {limits.PHRASE} words, and this has {len(forms)}")
        if not self._network.ticks.phrasing:
            raise NetcError(f"{self._network.name} says one word at a time, since its source has no 'phrase'")
        if request.competitor.casefold() not in ("", NO_COMPETITOR):
            raise NetcError("a phrase takes no competitor, since its words compete with each other")

    def prime(self, text: str, target: Item) -> Item:
        """A stem, or any form of one, drives its node. The words of a longer prime take the target's places in turn."""
        stems = each_word(self._stem, text)
        if len(stems) % target.words:
            raise NetcError(
                f"a prime has a word for each of the phrase's {target.words}, once or several times over, "
                f"but this has {len(stems)}"
            )
        inputs = [
            Input(stem.node, manner=Manner.DRIVE, delay=self._network.ticks.lead, word=number % target.words)
            for number, stem in enumerate(stems)
        ]
        rivals = tuple(Rival(stem.name, stem, target.forms[0].cell) for stem in stems)
        name = " ".join(stem.name for stem in stems)
        return Item(name, inputs=inputs, rivals=rivals, stems=frozenset(stem.node for stem in stems))

    def _stem(self, text: str) -> Stem:
        return self.forms.read(text).stem if "+" in text or ":" in text else self.forms.stem(text)

    def vocabulary(self) -> dict[str, float]:
        """Each stem in its first form."""
        firsts = (next(self.forms.all_forms(stem), None) for stem in self._morphology.stems)
        return {form.name: float(self._network.frequency[form.stem.node]) for form in firsts if form}

    def category(self, item: Item, outcome: Outcome) -> str:
        assert item.intended is not None
        if "".join(outcome.said) == "".join(item.intended):
            return CORRECT
        slipped, _ = self._slipped(item, outcome.said, outcome.selected)
        return slipped.category(self._network.task.slips)

    def details(self, item: Item, outcome: Outcome) -> Row:
        slipped, morphs = self._slipped(item, outcome.said, outcome.selected)
        pairs = zip(item.forms, (word.sounds for word in slipped.said), strict=True)
        wrong = [(form, said) for form, said in pairs if "".join(said) != "".join(form.sounds)]
        harmonies = [self._keeps_harmony(form, said) for form, said in wrong]
        return slipped.details() | {
            "morphs": morphs,
            "real_word": all(self.forms.is_word(said) for _, said in wrong),
            "keeps_harmony": None if None in harmonies else all(harmonies),
        }

    def _keeps_harmony(self, form: Form, said: Word) -> bool | None:
        phonology = self._morphology.phonology
        written = self._morphology.written(form.stem, form.cell) if phonology.harmonies else None
        return phonology.keeps_harmony(written, said) if written else None

    def _context_of(self, item: Item) -> tuple[Alignment, tuple[Form, ...]]:
        """With the forms of a word's competitors or, if it has none, of its primes."""
        of_prime = item.prime.rivals if item.prime and item.words == 1 else ()
        rivals = self._competitors.forms_of(item.rivals or of_prime)
        intended, others = (list(map(self._divided, forms)) for forms in (item.forms, rivals))
        return Alignment(self._morphology.phonology, intended, others), rivals

    def _divided(self, form: Form) -> Spoken:
        length = sum(map(len, form.morphs[: self._morphology.stem_place]))
        return Spoken(form.sounds[:length], form.sounds[length:])

    def _classified(self, item: Item, said: Word, selected: Sequence[Selection]) -> tuple[slips.Slipped, str]:
        """With the morphs that were selected, if some of them are wrong."""
        alignment, rivals = self._context(item)
        words = _words_said(said, selected)
        spoken = [self._morphs.divided(*word) for word in words]
        rows = [self._morphs.selected(form, word[1]) for form, word in zip(item.forms, words, strict=True)]
        known = [row for row in rows if row is not None]
        of_morphs = self._morphs.errors(item.forms, known, rivals) if len(known) == len(rows) else []
        slipped = slips.Slipped(alignment, spoken, of_morphs)
        return slipped, " ".join("+".join(filter(None, row)) for row in known) if slipped.of_morphs else ""


def _words_said(said: Word, selected: Sequence[Selection]) -> list[tuple[Word, list[Uttered]]]:
    """Each word's sounds, and its syllables."""
    gaps = [place for place, sound in enumerate(said) if sound == BETWEEN_WORDS]
    words = []
    for gap, end in pairwise([-1, *gaps, len(said)]):
        own = [selection for selection in selected if gap < selection.after <= end]
        stops = [*(selection.after for selection in own[1:]), end]
        syllables = [
            Uttered(each.node, said[each.after : stop]) for each, stop in zip(own, stops, strict=False)
        ]
        words.append((said[gap + 1 : end], syllables))
    return words
