"""Stems, forms and morphs: what a target may be, and which nodes it switches on."""

import math
import operator
from collections.abc import Iterator, Sequence
from functools import cached_property, reduce
from typing import Literal

from netc.base import limits
from netc.ir.arrays import NONE, require, require_indices
from netc.ir.phonology import Phonology, Sounds
from netc.ir.records import Record, Variant

ABSENT = "none"  # the tag that a target need not name


class Dimension(Record, frozen=True):
    """Tags of which exactly one holds. A target gives forms and variants; a stem has classes."""

    name: str
    kind: Literal["form", "variant", "class"]
    tags: tuple[str, ...]
    first_node: int


class Condition(Record, frozen=True):
    """A tag (dimension, value), or a combination of earlier conditions."""

    operator: Literal["tag", "not", "and", "or"]
    operands: tuple[int, ...]


class Morph(Record, frozen=True):
    spelling: str  # empty for an empty suffix
    condition: int  # NONE for the one that is used otherwise


class Stem(Record, frozen=True):
    name: str
    node: int
    classes: tuple[int, ...]  # a value for each class dimension
    morphs: tuple[Morph, ...]  # the first whose condition holds is used
    competitor: int = NONE  # stem


class Slot(Record, frozen=True):
    """A place for a suffix."""

    name: str
    morphs: tuple[Morph, ...]


class Morphology(Variant, frozen=True, eq=False, dict=True):
    phonology: Phonology
    dimensions: tuple[Dimension, ...]  # forms and variants, then classes
    conditions: tuple[Condition, ...]
    forbidden: tuple[int, ...]  # conditions
    stems: tuple[Stem, ...]
    slots: tuple[Slot, ...]  # in spoken order
    stem_place: int  # how many of the slots come before the stem

    @cached_property
    def forms(self) -> tuple[Dimension, ...]:
        return tuple(dimension for dimension in self.dimensions if dimension.kind != "class")

    @cached_property
    def paradigm(self) -> "Paradigm":
        return Paradigm(self)

    def owners(self, stem: Stem) -> list[Stem | Slot]:
        """What supplies each morph of a word, in spoken order."""
        return [*self.slots[: self.stem_place], stem, *self.slots[self.stem_place :]]

    @cached_property
    def _chosen(self) -> dict[tuple[tuple[int, ...], int], list[Sounds | None]]:
        return {}

    def spell(self, stem: Stem, cell: int) -> list[Sounds] | None:
        """The morphs of a stem's form, as they should be said; None if it has no such form."""
        morphs = self.written(stem, cell)
        return None if morphs is None else self.phonology.pronounce(morphs)

    def written(self, stem: Stem, cell: int) -> list[Sounds] | None:
        """The same as the source writes them, with marks and archiphonemes."""

        def chosen(owner: Stem | Slot) -> Sounds | None:
            rivals = zip(owner.morphs, self.paradigm.shares(owner.morphs, stem.classes), strict=True)
            return next(
                (self.phonology.segment(morph.spelling) for morph, cells in rivals if cells & bit), None
            )

        bit = 1 << cell
        if (stem.classes, cell) not in self._chosen:
            self._chosen[stem.classes, cell] = [chosen(slot) for slot in self.slots]
        row = self._chosen[stem.classes, cell].copy()
        row.insert(self.stem_place, chosen(stem))
        morphs = [morph for morph in row if morph is not None]
        return morphs if len(morphs) == len(row) else None

    def check(self, nodes: int) -> None:
        require(self.dimensions[: len(self.forms)] == self.forms, "the dimensions are out of order")
        require(math.prod(len(form.tags) for form in self.forms) <= limits.FORMS, "there are too many forms")
        require(0 <= self.stem_place <= len(self.slots), "a bad word shape")
        self.phonology.check()
        for dimension in self.dimensions:
            require(
                0 <= dimension.first_node < dimension.first_node + len(dimension.tags) <= nodes, "bad tags"
            )
        for index, condition in enumerate(self.conditions):
            if condition.operator == "tag":
                dimension_index, value = condition.operands
                require_indices("dimensions", dimension_index, len(self.dimensions))
                require_indices("tags", value, len(self.dimensions[dimension_index].tags))
            else:
                require(condition.operands, "a condition is empty")
                require_indices("conditions", condition.operands, index)
        owners: list[Stem | Slot] = [*self.stems, *self.slots]
        used = [morph.condition for owner in owners for morph in owner.morphs]
        require_indices("conditions", used, len(self.conditions), optional=True)
        require_indices("conditions", self.forbidden, len(self.conditions))
        require_indices("stems", [stem.node for stem in self.stems], nodes)
        require_indices(
            "competitors", [stem.competitor for stem in self.stems], len(self.stems), optional=True
        )
        sizes = [len(dimension.tags) for dimension in self.dimensions[len(self.forms) :]]
        for classes in {stem.classes for stem in self.stems}:
            require(all(0 <= value < size for value, size in zip(classes, sizes, strict=True)), "bad classes")


class Paradigm:
    """Every combination of form tags is a numbered cell, and a set of cells is the bits of an integer."""

    def __init__(self, morphology: Morphology) -> None:
        self._morphology = morphology
        self._sizes = [len(form.tags) for form in morphology.forms]
        self._strides = [math.prod(self._sizes[:index]) for index in range(len(self._sizes))]
        self._count = math.prod(self._sizes)
        self.everything = (1 << self._count) - 1
        self._by_class: list[bool] = []  # whether a condition asks about the stem's classes
        for condition in morphology.conditions:
            if condition.operator == "tag":
                self._by_class.append(condition.operands[0] >= len(self._sizes))
            else:
                self._by_class.append(any(self._by_class[operand] for operand in condition.operands))
        self._known: dict[tuple[int, tuple[int, ...]], int] = {}
        self._shares: dict[tuple[tuple[int, ...], tuple[int, ...]], list[int]] = {}
        self._sets: dict[int, int] = {}

    def cell(self, values: Sequence[int]) -> int:
        return sum(value * stride for value, stride in zip(values, self._strides, strict=True))

    def values(self, cell: int) -> tuple[int, ...]:
        return tuple(cell // stride % size for stride, size in zip(self._strides, self._sizes, strict=True))

    @staticmethod
    def members(cells: int) -> Iterator[int]:
        while cells:
            yield (cells & -cells).bit_length() - 1
            cells &= cells - 1

    def tagged(self, dimension: int, value: int) -> int:
        stride = self._strides[dimension]
        cells, width = ((1 << stride) - 1) << (value * stride), stride * self._sizes[dimension]
        while width < self._count:
            cells |= cells << width
            width *= 2
        return cells & self.everything

    def where(self, index: int, classes: tuple[int, ...]) -> int:
        """The cells in which a condition holds, for a stem of these classes."""
        if index == NONE:
            return self.everything
        key = (index, classes if self._by_class[index] else ())
        if key not in self._known:
            cells = self._work_out(self._morphology.conditions[index], classes)
            self._known[key] = self._kept(cells)
        return self._known[key]

    def _work_out(self, condition: Condition, classes: tuple[int, ...]) -> int:
        if condition.operator == "tag":
            dimension, value = condition.operands
            if dimension < len(self._sizes):
                return self.tagged(dimension, value)
            return self.everything if classes[dimension - len(self._sizes)] == value else 0
        parts = [self.where(operand, classes) for operand in condition.operands]
        if condition.operator == "not":
            return self.everything ^ parts[0] if parts[0] else self.everything
        # A class is all cells or none, and is dealt with here without touching a long integer.
        decisive, neutral = (self.everything, 0) if condition.operator == "or" else (0, self.everything)
        if any(part is decisive for part in parts):
            return decisive
        return reduce(
            operator.or_ if condition.operator == "or" else operator.and_,
            [p for p in parts if p is not neutral] or [neutral],
        )

    def allowed(self, classes: tuple[int, ...]) -> int:
        if (NONE, classes) not in self._known:
            ruled_out = reduce(
                operator.or_, (self.where(index, classes) for index in self._morphology.forbidden), 0
            )
            self._known[NONE, classes] = self._kept(self.everything ^ ruled_out)
        return self._known[NONE, classes]

    def _kept(self, cells: int) -> int:
        """Classes mostly agree, so equal sets are kept once."""
        return self._sets.setdefault(cells, cells) if cells and cells is not self.everything else cells

    def shares(self, morphs: Sequence[Morph], classes: tuple[int, ...]) -> list[int]:
        """The cells in which each of some rival morphs is the one used."""
        key = (tuple(morph.condition for morph in morphs), classes)
        if key not in self._shares:
            left, self._shares[key] = self.allowed(classes), []
            for morph in morphs:
                cells = left & self.where(morph.condition, classes)
                self._shares[key].append(self._kept(cells))
                left = left ^ cells if cells else left
        return self._shares[key]

    def name(self, cell: int) -> str:
        """A cell's tags as a target writes them, such as `ine.sg.2sg`."""
        pairs = zip(self._morphology.forms, self.values(cell), strict=True)
        tags = [form.tags[value] for form, value in pairs if value or form.kind == "form"]
        return ".".join(tag for tag in tags if tag != ABSENT)
