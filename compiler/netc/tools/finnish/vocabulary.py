"""The parts that compounds can be made of, as a table's words show them."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from enum import IntEnum

from attrs import evolve

from netc.base.errors import NetcError
from netc.tools.finnish.declensions import Stems
from netc.tools.finnish.entries import NOUN, VERB, Entry
from netc.tools.finnish.harmony import is_back
from netc.tools.finnish.paradigms import stems_of
from netc.tools.finnish.shapes import (
    can_be_joint,
    could_be_word,
    is_combining_form,
    is_derived_first_part,
    looks_like_first_part,
)

_DICTIONARY = 10_000  # words with a class; few first parts are missing from a table of this size
_USES_TO_LEARN = 3  # compounds that must share an unlisted first part, for it to count as a word


class Evidence(IntEnum):
    """How sure it is that some letters are a first part; the surest comes first."""

    LISTED = 0  # a listed word, in a form that compounds use
    BUILT = 1  # two such words, a rarer form of one, or the start of several compounds
    SHAPED = 2  # not listed, but it ends as first parts do
    POSSIBLE = 3
    IMPOSSIBLE = 4


class Vocabulary:
    def __init__(self, entries: Iterable[Entry]) -> None:
        self._words: dict[str, list[Entry]] = defaultdict(list)  # that have a class of their own
        self._plurals: dict[str, list[Entry]] = defaultdict(list)
        self._first_parts: set[str] = set()
        self._rare_first_parts: set[str] = set()
        self._bases: dict[str, Entry] = {}  # of the adjectives in -inen and -llinen that could be derived
        self.prefixes: set[str] = set()  # listed as first parts only: anti-, euro-
        self.first_part_uses = Counter[str]()
        self.last_part_uses = Counter[str]()  # in compounds without a class
        self.classed_uses = Counter[str]()  # as what follows a listed first part in words with a class
        self.learned_uses = Counter[str]()  # the same, where that first part ends as Greek ones do
        self.compounds: set[str] = set()  # that have no class of their own
        for entry in entries:
            self._add(entry)
            if entry.declines and entry.goes_as_its_parts:
                self.compounds.add(entry.lemma.lower())
        self._count_uses()
        self._count_classed_uses()

    @property
    def is_dictionary(self) -> bool:
        return len(self._words) >= _DICTIONARY

    def listed(self, word: str) -> list[Entry]:
        """The words with a class of their own that are spelled so, or else those whose plural is."""
        return self._words.get(word) or self._plurals.get(word, [])

    def words(self) -> Iterator[Entry]:
        return (word for homonyms in self._words.values() for word in homonyms)

    def base_of(self, adjective: str) -> Entry | None:
        """The listed word from which -inen or -llinen would make this one."""
        return self._bases.get(adjective)

    def evidence(self, start: str) -> Evidence:
        if not start or start.endswith(("-", " ")):
            return Evidence.LISTED
        start = re.split("[- ]", start)[-1]
        if start in self._first_parts:
            return Evidence.LISTED
        if start in self._rare_first_parts or is_derived_first_part(start) or self._is_two_words(start):
            return Evidence.BUILT
        if looks_like_first_part(start):
            return Evidence.SHAPED
        return Evidence.POSSIBLE if could_be_word(start) else Evidence.IMPOSSIBLE

    def _is_two_words(self, start: str) -> bool:
        return any(
            self._is_part(start[cut:]) and self._is_part(start[:cut]) for cut in range(2, len(start) - 1)
        )

    def _is_part(self, letters: str) -> bool:
        """Short rare forms match by chance too often to be built on."""
        return letters in self._first_parts or (len(letters) >= 5 and letters in self._rare_first_parts)

    def _add(self, entry: Entry) -> None:
        word = entry.lemma.lower().strip("-")
        if entry.word_class == VERB:
            if entry.number in range(
                52, 62
            ):  # its stem is its lemma but for the last letter: kitu-, kaatuma-
                self._rare_first_parts.update([word[:-1], f"{word[:-1]}m{word[-1:]}"])
            return
        if entry.lemma.endswith("-"):
            self._first_parts.add(word)
            self.prefixes.add(word)
            return
        if entry.lemma.isupper():
            return  # an abbreviation, which joins other words with a hyphen
        if len(word) >= 4 or could_be_word(word) or entry.number == 5:
            is_nominal = entry.declines and entry.number != 99
            (self._first_parts if is_nominal else self._rare_first_parts).add(word)
        if entry.problem or entry.number not in range(1, 50):
            return
        entry = evolve(entry, lemma=word)
        if entry.declines:
            self._words[word].append(entry)
        with suppress(NetcError):
            self._add_forms(entry, stems_of(entry))

    def _add_forms(self, entry: Entry, stems: Stems) -> None:
        morphs = stems.morphs
        self._first_parts.add(morphs["weak"] + "n")
        if entry.number == 38:
            self._first_parts.add(morphs["consonant"])
        self._rare_first_parts.update(_rare_forms(stems))
        if not entry.declines:
            return
        if not stems.plural_only:
            plural = morphs["weak"] + "t"
            head = plural[len(entry.lemma) - len(entry.head) :] if entry.head else ""
            self._plurals[plural].append(evolve(entry, lemma=plural, head=head, plural_only=True))
        if entry.word_class in ("", NOUN):
            self._bases.setdefault(morphs["weak"] + "llinen", entry)
            self._bases.setdefault(morphs.get("short", morphs["plural"]) + "inen", entry)
            if entry.number == 48:
                self._bases.setdefault(morphs["plural"] + "llinen", entry)

    def _count_uses(self) -> None:
        """Compounds that can be cut in one way only show which parts are in use."""
        unlisted = defaultdict(set)
        for word in self.compounds:
            cuts = [
                cut for cut in range(2, len(word) - 1) if self.listed(word[cut:]) and can_be_joint(word, cut)
            ]
            sure = [cut for cut in cuts if word[:cut] in self._first_parts]
            if len(sure) == 1:
                self.first_part_uses[word[: sure[0]]] += 1
                self.last_part_uses[word[sure[0] :]] += 1
            elif not sure:
                for cut in cuts:
                    unlisted[word[:cut]].add(word[cut:])
        for start, ends in unlisted.items():
            if len(ends) >= _USES_TO_LEARN and (len(start) >= 4 or could_be_word(start)):
                self._rare_first_parts.add(start)

    def _count_classed_uses(self) -> None:
        for word in self._words:
            for cut in range(3, len(word) - 3):
                if word[:cut] in self._first_parts:
                    self.classed_uses[word[cut:]] += 1
                    if is_combining_form(word[:cut]):
                        self.learned_uses[word[cut:]] += 1


def _rare_forms(stems: Stems) -> Iterator[str]:
    """Other forms that start compounds: pien-, lasten-, kansain-, intensiivi-, maahan-, kotona-, maasta-."""
    morphs = stems.morphs
    a = "a" if is_back(morphs["lemma"]) else "ä"
    yield morphs["lemma"]  # the singular of a plural-only noun
    if "consonant" in morphs:
        yield morphs["consonant"] + "ten"
    if stems.declension in ("pieni", "uni"):
        yield morphs["consonant"]
    yield morphs.get("short", morphs["plural"]) + "ien"
    yield morphs["plural"] + "jen"
    if morphs["inflected"].endswith(("a", "ä")):
        yield morphs["inflected"] + "in"
    if morphs["lemma"].endswith("inen") and len(morphs["lemma"]) > 8:
        yield morphs["lemma"].removesuffix("nen")
    yield morphs["weak_plural"] + "iden"
    joint = "h" if stems.declension in ("maa", "suo") else ""
    yield f"{morphs['inflected']}{joint}{stems.vowel}n"
    for ending in (f"ss{a}", f"st{a}", f"ll{a}", "lle"):
        yield morphs["weak"] + ending
