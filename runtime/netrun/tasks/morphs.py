"""Which morphs a run selected and said, and how they differ from the intended ones."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from netc.ir.arrays import NONE
from netc.ir.groups import Role
from netc.ir.morphology import Morph, Morphology, Slot, Stem
from netc.ir.names import with_role
from netc.ir.network import Network
from netc.ir.phonology import Sounds
from netc.ir.task import STEM
from netrun.kernels.arrays import Array
from netrun.tasks.alignment import Error, Place, Spoken, nearest
from netrun.tasks.forms import Form

Row = tuple[str, ...]  # a word's morphs as the source spells them, one for each slot


class Uttered(NamedTuple):
    """A syllable that was selected, and the sounds that were then said."""

    node: int
    sounds: Sounds


class MorphError(NamedTuple):
    error: Error  # the "sounds" of its places are whole morphs
    is_allomorph: bool  # of the right morpheme


class _Neighbours:
    """The nodes that some links join to each node."""

    def __init__(self, ours: Array, theirs: Array) -> None:
        order = np.argsort(ours, kind="stable")
        self._ours = ours[order]
        self._theirs = theirs[order]
        self._known: dict[int, frozenset[int]] = {}

    def __getitem__(self, node: int) -> frozenset[int]:
        if node not in self._known:
            start, stop = self._ours.searchsorted(np.array([node, node + 1], self._ours.dtype))
            self._known[node] = frozenset(self._theirs[start:stop].tolist())
        return self._known[node]


class Morphs:
    def __init__(self, network: Network, morphology: Morphology) -> None:
        self._network = network
        self._morphology = morphology
        self._slot_names = [slot.name for slot in morphology.slots]
        self._slot_names.insert(morphology.stem_place, STEM)
        roles = [group.role for group in network.groups]
        groups = [index for index, role in enumerate(roles) if role == Role.AFFIX][: len(morphology.slots)]
        groups.insert(morphology.stem_place, roles.index(Role.STEM_MORPH))
        self._slot_of_group = {group: slot for slot, group in enumerate(groups)}

    def _joined(self, senders: Sequence[Role], receiver: Role) -> tuple[Array, Array]:
        network, links = self._network, self._network.links
        reaches = np.append(with_role(network, receiver), np.zeros(len(network.groups), bool))
        rows = with_role(network, *senders)[links.sender] & reaches[links.receiver]
        return links.sender[rows], links.receiver[rows]

    @cached_property
    def _syllables_of(self) -> _Neighbours:
        return _Neighbours(*self._joined((Role.STEM_MORPH, Role.AFFIX), Role.SYLLABLE))

    @cached_property
    def _morphs_of(self) -> _Neighbours:
        return _Neighbours(*reversed(self._joined((Role.STEM_MORPH, Role.AFFIX), Role.SYLLABLE)))

    @cached_property
    def _phonemes_of(self) -> _Neighbours:
        return _Neighbours(*self._joined((Role.SYLLABLE,), Role.PHONEME))

    def _slot_of(self, syllable: int) -> int:
        morph = next(iter(self._morphs_of[syllable]), None)
        return NONE if morph is None else self._slot_of_group.get(int(self._network.group_of[morph]), NONE)

    def divided(self, said: Sounds, syllables: Sequence[Uttered]) -> Spoken:
        """What was said, cut where its stem began."""
        slots = range(self._morphology.stem_place)
        length = sum(len(each.sounds) for each in syllables if slots and self._slot_of(each.node) in slots)
        return Spoken(said[:length], said[length:])

    def written(self, form: Form) -> Row:
        return tuple(map("".join, self._morphology.written(form.stem, form.cell) or ()))

    def selected(self, form: Form, syllables: Sequence[Uttered]) -> Row | None:
        """None if some syllables make no morph, or their sounds slipped."""
        if not all(map(self._was_said, syllables)):
            return None
        by_slot = defaultdict(set)
        for syllable in syllables:
            by_slot[self._slot_of(syllable.node)].add(syllable.node)
        if NONE in by_slot or self._morphology.stem_place not in by_slot:
            return None
        row = []
        for slot, intended in enumerate(self.written(form)):
            spellings = self._spellings(by_slot[slot])
            if not spellings:
                return None
            row.append(intended if intended in spellings else spellings[0])
        return tuple(row)

    def _was_said(self, syllable: Uttered) -> bool:
        phonemes = self._phonemes_of[syllable.node]
        slots = {int(self._network.group_of[node]) for node in phonemes}
        names = {self._network.names[node] for node in phonemes}
        return len(syllable.sounds) == len(slots) and names.issuperset(syllable.sounds)

    def _spellings(self, syllables: set[int]) -> list[str]:
        """Of the morphs that have just these syllables."""
        if not syllables:
            return [""]
        morphs = frozenset.intersection(*(self._morphs_of[syllable] for syllable in syllables))
        return [self._network.names[node] for node in sorted(morphs) if self._syllables_of[node] == syllables]

    def errors(self, forms: Sequence[Form], rows: Sequence[Row], rivals: Sequence[Form]) -> list[MorphError]:
        """An allomorph that only goes along with another error in its word is not counted."""
        context = dict(enumerate(forms)) | {-1 - number: rival for number, rival in enumerate(rivals)}
        errors: list[MorphError] = []
        for word, row in enumerate(rows):
            own = list(self._errors_in(word, row, context))
            errors += [error for error in own if not error.is_allomorph] or own
        return errors

    def _errors_in(self, word: int, row: Row, context: dict[int, Form]) -> Iterator[MorphError]:
        form = context[word]
        owners = self._morphology.owners(form.stem)
        for slot, (owner, intended, said) in enumerate(zip(owners, self.written(form), row, strict=True)):
            if said == intended:
                continue
            place = self._place(word, slot, intended)
            sources = [
                self._place(other, slot, self.written(theirs)[slot])
                for other, theirs in context.items()
                if other != word and (said or other < 0) and said in self._offered(theirs, slot)
            ]
            is_allomorph = self._is_allomorph(form, owner, intended, said)
            source = nearest(sources, place) if sources and not is_allomorph else None
            yield MorphError(Error(place, (said,) if said else (), source), is_allomorph)

    def _place(self, word: int, slot: int, spelling: str) -> Place:
        return Place(word, self._slot_names[slot], slot, None, (spelling,) if spelling else ())

    def _offered(self, form: Form, slot: int) -> list[str]:
        """A stem that moves may take another of its shapes."""
        if slot == self._morphology.stem_place:
            return [morph.spelling for morph in form.stem.morphs]
        return [self.written(form)[slot]]

    def _is_allomorph(self, form: Form, owner: Stem | Slot, intended: str, said: str) -> bool:
        """For an affix: whether it marks the same thing elsewhere, as in another class or before another suffix."""
        rivals = [morph for morph in owner.morphs if morph.spelling == said]
        if isinstance(owner, Stem):
            return bool(rivals)
        return bool(intended and said) and any(self._could_serve(morph, owner, form) for morph in rivals)

    def _could_serve(self, morph: Morph, slot: Slot, form: Form) -> bool:
        marked = self._marked[slot.name]
        values = {
            d: value for d, value in enumerate(self._morphology.paradigm.values(form.cell)) if d in marked
        }
        known: dict[int, bool | None] = {}
        if morph.condition != NONE:
            return self._holds(morph.condition, values, known) is not False
        return not any(self._holds(m.condition, values, known) for m in slot.morphs if m.condition != NONE)

    @cached_property
    def _marked(self) -> dict[str, set[int]]:
        """By slot: the forms that it marks, which are those that the most of its morphs depend on."""
        morphology = self._morphology
        forms_in: list[set[int]] = []  # by condition; its parts come before it
        for condition in morphology.conditions:
            if condition.operator != "tag":
                forms_in.append({form for part in condition.operands for form in forms_in[part]})
            elif morphology.dimensions[condition.operands[0]].kind == "form":
                forms_in.append({condition.operands[0]})
            else:
                forms_in.append(set())
        marked = {}
        for slot in morphology.slots:
            uses = Counter(form for m in slot.morphs if m.condition != NONE for form in forms_in[m.condition])
            marked[slot.name] = {form for form, count in uses.items() if count == max(uses.values())}
        return marked

    def _holds(self, index: int, values: Mapping[int, int], known: dict[int, bool | None]) -> bool | None:
        """Whether a condition holds of some tags. None if that depends on others."""
        if index not in known:
            condition = self._morphology.conditions[index]
            if condition.operator == "tag":
                dimension, value = condition.operands
                known[index] = values[dimension] == value if dimension in values else None
            else:
                parts = [self._holds(operand, values, known) for operand in condition.operands]
                known[index] = _combined(condition.operator, parts)
        return known[index]


def _combined(operator: str, parts: Sequence[bool | None]) -> bool | None:
    if operator == "not":
        return None if parts[0] is None else not parts[0]
    decisive = operator == "or"
    if decisive in parts:
        return decisive
    return None if None in parts else not decisive
