"""Reads a target, `linnu+ssa+si` or `lintu:ine.sg.2sg`, as a stem node and form nodes."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import islice
from typing import TypeVar

from attrs import frozen

from netc.base import limits
from netc.base.errors import NetcError, listing, nearest, normal, suggest, unknown
from netc.ir.morphology import ABSENT, Morphology, Slot, Stem
from netc.ir.phonology import Sounds

T = TypeVar("T")
_Rivals = list[tuple[str, int]]  # blurred morphs, and the cells in which each is used


@frozen
class Form:
    stem: Stem
    cell: int
    name: str  # as lemma and form, however it was asked for
    morphs: tuple[Sounds, ...]  # as they should be said: one for the stem and one for each suffix slot

    @property
    def sounds(self) -> Sounds:
        return tuple(sound for morph in self.morphs for sound in morph)


class Forms:
    def __init__(self, morphology: Morphology) -> None:
        self._morphology = morphology
        self._paradigm = morphology.paradigm
        self._phonology = morphology.phonology
        self._stems = {stem.name: stem for stem in morphology.stems}
        self._cells: dict[str, int] = {}
        self._names: dict[int, str] = {}
        self._known_rivals: dict[tuple[str | int, tuple[int, ...]], _Rivals] = {}

    def read(self, text: str) -> Form:
        written = normal(text).strip()
        if not written or len(written) > 4 * limits.WORD_LENGTH:
            raise NetcError("a target is a row of morphs (linnu+ssa) or a lemma and its form (lintu:ine.sg)")
        if not self._morphology.forms and written.casefold() in self._by_lemma:
            return self._checked(self.stem(written), 0)
        if ":" in written:
            lemma, _, tags = written.rpartition(":")
            return self._checked(self.stem(lemma), self._cell(tags, written))
        return self._from_morphs([morph.strip() for morph in written.split("+")], written)

    def stem(self, name: str) -> Stem:
        name = normal(name).strip()
        if name in self._stems:
            return self._stems[name]
        found = self._by_lemma.get(name.casefold(), [])
        if len(found) > 1:
            raise NetcError(f"'{name}' could be the stem {listing(stem.name for stem in found)}")
        if not found:
            raise NetcError(unknown("stem", name, self._stems))
        return found[0]

    def form(self, stem: Stem, cell: int) -> Form | None:
        """A stem in one form, if it has that form."""
        morphs = self._morphology.spell(stem, cell)
        if morphs is None:
            return None
        if cell not in self._names:
            self._names[cell] = self._paradigm.name(cell)
        return Form(stem, cell, f"{stem.name}:{self._names[cell]}", tuple(morphs))

    def all_forms(self, stem: Stem) -> Iterator[Form]:
        for cell in self._paradigm.members(self._paradigm.allowed(stem.classes)):
            if target := self.form(stem, cell):
                yield target

    def _rivals(self, owner: Stem | Slot, stem: Stem) -> _Rivals:
        key = (owner.name if isinstance(owner, Slot) else owner.node, stem.classes)
        if key not in self._known_rivals:
            shares = zip(owner.morphs, self._paradigm.shares(owner.morphs, stem.classes), strict=True)
            self._known_rivals[key] = [
                (self._blurred(morph.spelling), cells) for morph, cells in shares if cells
            ]
        return self._known_rivals[key]

    def _checked(self, stem: Stem, cell: int) -> Form:
        target = self.form(stem, cell)
        if target is None:
            name = self._paradigm.name(cell)
            hint = suggest(
                name, [form.name.rpartition(":")[2] for form in islice(self.all_forms(stem), 2000)]
            )
            raise NetcError(f"{stem.name} has no form {name}" + (f"; {hint}" if hint else ""))
        return target

    def _cell(self, tags: str, written: str) -> int:
        if tags not in self._cells:
            forms = self._morphology.forms
            values: dict[int, int] = {}
            for tag in filter(None, map(str.strip, tags.split("."))):
                homes = [i for i, form in enumerate(forms) if tag in form.tags]
                if not homes and any(tag.casefold() in form.tags for form in forms):
                    tag = tag.casefold()
                    homes = [i for i, form in enumerate(forms) if tag in form.tags]
                if not homes:
                    raise NetcError(
                        unknown("form tag", tag, [t for form in forms for t in form.tags if t != ABSENT])
                    )
                home = next((index for index in homes if index not in values), None)
                if home is None:
                    raise NetcError(f"'{written}' gives more than one {forms[homes[-1]].name}")
                values[home] = forms[home].tags.index(tag)
            for index, form in enumerate(forms):
                if (
                    index not in values
                    and form.kind == "form"
                    and len(form.tags) > 1
                    and ABSENT not in form.tags
                ):
                    raise NetcError(
                        f"'{written}' lacks a {form.name}; choose from {listing(form.tags, most=20)}"
                    )
                values.setdefault(index, form.tags.index(ABSENT) if ABSENT in form.tags else 0)
            self._cells[tags] = self._paradigm.cell([values[index] for index in range(len(forms))])
        return self._cells[tags]

    @cached_property
    def _by_lemma(self) -> dict[str, list[Stem]]:
        """Stems by their names in any letter case, and without the number that tells homonyms apart."""
        index = defaultdict(list)
        for stem in self._morphology.stems:
            for key in {stem.name.casefold(), stem.name.casefold().rstrip("0123456789")}:
                index[key].append(stem)
        return index

    @cached_property
    def _by_morph(self) -> dict[str, list[Stem]]:
        index = defaultdict(list)
        for stem in self._morphology.stems:
            for key in {self._blurred(morph.spelling) for morph in stem.morphs}:
                index[key].append(stem)
        return index

    @cached_property
    def _blur(self) -> dict[str, str]:
        same = dict.fromkeys(self._phonology.marks, "")
        for symbol, vowels in self._phonology.archiphonemes.items():
            same |= dict.fromkeys([symbol, *vowels], vowels[0])
        return same

    def _blurred(self, spelling: str) -> str:
        """A spelling without the differences that harmony makes."""
        sounds = self._phonology.segment(spelling)
        return "".join(map(self._blur.get, sounds, sounds))

    def _from_morphs(self, parts: list[str], written: str) -> Form:
        found = self._spelled(parts) or self._spelled([part.casefold() for part in parts])
        if len(found) > 1:
            raise NetcError(f"'{written}' is ambiguous; write {listing(target.name for target in found)}")
        if not found and not self._morphology.forms and len(parts) == 1:
            raise NetcError(unknown("stem", written, self._stems))
        if not found:
            raise NetcError(f"'{written}' is not a form in this network; {self._hint(parts)}")
        return found[0]

    def _spelled(self, parts: list[str]) -> list[Form]:
        """The targets that these morphs spell. One that only adds a variant or an optional tag to another is left out."""
        forms = self._morphology.forms
        found: dict[tuple[object, ...], Form] = {}
        for target in self._candidates("+".join(map(self._blurred, parts)) + "+", "+"):
            if ["".join(morph) for morph in target.morphs if morph] == parts:
                pairs = zip(forms, self._paradigm.values(target.cell), strict=True)
                found.setdefault(
                    (target.stem.name, *(form.tags[value] for form, value in pairs if form.kind == "form")),
                    target,
                )
        return [
            target
            for tags, target in found.items()
            if not any(
                other != tags and all(a in (b, ABSENT) for a, b in zip(other, tags, strict=True))
                for other in found
            )
        ]

    def is_word(self, sounds: Sounds) -> bool:
        """Whether some form of some stem is said like this."""
        text = "".join(sounds)
        return any("".join(target.sounds) == text for target in self._candidates(self._blurred(text), ""))

    def _candidates(self, text: str, joint: str) -> Iterator[Form]:
        """The targets whose morphs, each followed by `joint`, make this blurred text."""
        starts = range(len(text) if self._morphology.stem_place else 1)
        pieces = (text[start:stop] for start in starts for stop in range(start + 1, len(text) + 1))
        for stem in dict.fromkeys(stem for piece in pieces for stem in self._by_morph.get(piece, ())):
            slots = [self._rivals(owner, stem) for owner in self._morphology.owners(stem)]
            for cell in islice(
                self._paradigm.members(self._matching(text, joint, slots, self._paradigm.everything)), 1000
            ):
                if target := self.form(stem, cell):
                    yield target

    def _matching(self, text: str, joint: str, slots: Sequence[_Rivals], within: int) -> int:
        """The cells, among those `within`, in which the slots spell the text."""
        if not slots:
            return 0 if text else within
        cells = 0
        for spelling, share in slots[0]:
            start = spelling and spelling + joint
            if text.startswith(start) and (left := within & share):
                cells |= self._matching(text[len(start) :], joint, slots[1:], left)
        return cells

    def _hint(self, parts: list[str]) -> str:
        """The nearest rows of morphs, among the forms of the nearest stems."""
        close = [row(target) for target in self._candidates("+".join(map(self._blurred, parts)) + "+", "+")]
        if not close:
            keys = nearest(self._blurred(parts[0]), list(self._by_morph), cutoff=0.4)
            stems = [
                *self._by_lemma.get(parts[0].casefold(), []),
                *(s for key in keys for s in self._by_morph[key]),
            ]
            rows = [
                row(t)
                for stem in (stems or self._morphology.stems)[:3]
                for t in islice(self.all_forms(stem), 3000)
            ]
            return suggest("+".join(parts), rows)
        return f"did you mean {listing(dict.fromkeys(close))}?"


def row(target: Form) -> str:
    return "+".join("".join(morph) for morph in target.morphs if morph)


def each_word(read: Callable[[str], T], text: str) -> list[T]:
    """Spaces and commas divide words, unless the text is one word as it stands: a stem's name may have a space."""
    try:
        return [read(text)]
    except NetcError:
        words = re.sub(r"\s*([+:.])\s*", r"\1", text).replace(",", " ").split()
        if len(words) < 2:
            raise
    return list(map(read, words))
