"""Finds a compound's last part among the listed words."""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from attrs import evolve

from netc.base.errors import NetcError
from netc.tools.finnish.declensions import decline, is_back
from netc.tools.finnish.entries import Entry

COMPOUND_CLASSES = (None, 50, 51)
_LOANS_AND_DERIVATIVES = (5, 6, 38, 39, 40)  # classes whose words often end in another by chance


class Split(NamedTuple):
    modifier: str  # empty for a simple word
    head: Entry
    doubt: str = ""


class Splitter:
    def __init__(self, entries: Iterable[Entry]) -> None:
        self._words: dict[str, list[Entry]] = defaultdict(list)  # that have a class of their own
        self._plurals: dict[str, list[Entry]] = defaultdict(list)
        self._modifiers: set[str] = set()  # the forms that a first part is likely to have
        for entry in sorted(entries, key=lambda entry: not entry.is_noun):
            word = entry.lemma.lower().strip("-")
            self._modifiers.add(word)
            if (
                entry.number not in COMPOUND_CLASSES
                and entry.number
                and entry.number < 50
                and not entry.problem
            ):
                self._words[word].append(evolve(entry, lemma=word))
                with suppress(NetcError):
                    morphs = decline(word, entry.number, entry.gradation).morphs
                    self._modifiers |= {morphs["weak"] + "n", morphs.get("consonant", word)}
                    self._plurals[morphs["weak"] + "t"].append(
                        evolve(entry, lemma=morphs["weak"] + "t", plural_only=True)
                    )

    def listed(self, word: str) -> list[Entry]:
        return self._words.get(word) or self._plurals.get(word, [])

    def split(self, entry: Entry) -> Split:
        word = entry.lemma.lower()
        if entry.head and not word.endswith(entry.head):
            raise NetcError(f"it does not end in its last part, '{entry.head}'")
        if entry.number not in COMPOUND_CLASSES:
            head = entry.head or word.replace(" ", "-").rpartition("-")[2]
            return (
                self._hidden(entry, word)
                if head == word
                else Split(word.removesuffix(head), evolve(entry, lemma=head))
            )
        cuts = [len(word) - len(entry.head)] if entry.head else range(1, len(word) - 1)
        # A last part may be a compound itself, whose own last part then decides.
        cuts = [cut for cut in cuts if self.listed(word[cut:])] or [
            c for c in range(cuts[0] if cuts else 1, len(word) - 1) if self.listed(word[c:])
        ]
        if not cuts:
            part = f"its last part, '{entry.head}', is not listed" if entry.head else "no listed noun ends it"
            raise NetcError(f"it has no class of its own, and {part}")
        nouns = [cut for cut in cuts if self.listed(word[cut:])[0].is_noun] or cuts
        cut = next((cut for cut in [*nouns, *cuts] if self._is_modifier(word[:cut])), nouns[0])
        heads, doubts = self.listed(word[cut:]), []
        if cut != nouns[0]:
            doubts.append(f"the longer {word[nouns[0] :]} would leave an unknown first part")
        elif not entry.head and not self._is_modifier(word[:cut]):
            doubts.append("its first part is not listed")
        if len({(head.number, head.gradation) for head in heads if head.is_noun == heads[0].is_noun}) > 1:
            doubts.append(
                f"{word[cut:]} has several classes, and {heads[0].number}{heads[0].gradation} was used"
            )
        return Split(word[:cut], heads[0], "; ".join(doubts))

    def _is_modifier(self, start: str) -> bool:
        """Whether this ends in a hyphen, or is one or two listed words."""
        if start.endswith(("-", " ")) or start in self._modifiers:
            return True
        return any(
            start[:cut].rstrip("-") in self._modifiers and start[cut:] in self._modifiers
            for cut in range(3, len(start) - 2)
        )

    def _hidden(self, entry: Entry, word: str) -> Split:
        """A word with a class of its own can be a compound too, which matters if it changes the harmony."""
        whole, doubt = evolve(entry, lemma=word), ""
        for cut in range(2, len(word) - 2):
            start, end = word[:cut], word[cut:]
            if not any(
                (head.number, head.gradation) == (entry.number, entry.gradation)
                for head in self._words.get(end, [])
            ):
                continue
            matters, listed = is_back(word) != is_back(end), start in self._modifiers
            often_simple = entry.number in _LOANS_AND_DERIVATIVES
            # Short parts match by chance more often, so they are followed only where the harmony is at stake.
            if listed and not often_simple and min(len(start), len(end)) >= (3 if matters else 4):
                taken = "it is taken as a compound, which makes it front" * matters
                return Split(start, evolve(entry, lemma=end), taken)
            if matters and (listed or not often_simple):
                doubt = doubt or f"if it is a compound of {end}, it is front: give {end} as its head"
        return Split("", whole, doubt)
