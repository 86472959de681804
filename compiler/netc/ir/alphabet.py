"""The symbols that one column of a corpus is written in."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cached_property

from netc.base import limits
from netc.base.errors import NetcError, normal
from netc.ir.arrays import require
from netc.ir.records import Record

Word = tuple[str, ...]  # symbols; a vowel carries its stress mark, as in AH0
SPACE = "␣"  # a space within a spelling, as a symbol


def rewritten(word: Word, rules: Sequence[tuple[Word, Word]]) -> Word:
    """A word with some sequences replaced by others: from the left, the longest first."""
    result: Word = ()
    while word and rules:
        fitting = (rule for rule in rules if word[: len(rule[0])] == rule[0])
        old, new = max(fitting, key=lambda rule: len(rule[0]), default=(word[:1], word[:1]))
        result += new
        word = word[len(old) :]
    return result + word


def letters_of(text: str) -> Word:
    """In lower case, with accents apart, and a syllable of Hangul as its letters."""
    return tuple(SPACE.join(unicodedata.normalize("NFD", text.lower()).split()))


class Alphabet(Record, frozen=True, dict=True):
    column: str
    vowels: tuple[str, ...]
    consonants: tuple[str, ...]
    marks: tuple[str, ...]  # are left out when a word is read
    stresses: tuple[str, ...]  # the marks that turn on none, one and two stress units; or no marks
    stress_before: bool  # whether a mark stands somewhere before its vowel, as in IPA, or right after it
    by_letter: bool = False  # whether its symbols are those of `letters_of`

    def check(self) -> None:
        require(
            len(self.stresses) in (0, 3) and all(self.vowels + self.consonants + self.marks), "bad symbols"
        )

    def stressed(self, vowel: str, level: int) -> str:
        mark = self.stresses[level] if self.stresses else ""
        return mark + vowel if self.stress_before else vowel + mark

    @cached_property
    def vowel_of(self) -> dict[str, tuple[str, int]]:
        """Each way to write a vowel, with its plain form and level of stress."""
        levels = range(len(self.stresses))
        written = {self.stressed(vowel, level): (vowel, level) for vowel in self.vowels for level in levels}
        return {vowel: (vowel, 0) for vowel in self.vowels} | written

    @cached_property
    def _whole(self) -> frozenset[str]:
        return frozenset(self.stressed(*self.vowel_of[vowel]) for vowel in self.vowel_of) | set(
            self.consonants
        )

    @cached_property
    def _pieces(self) -> frozenset[str]:
        return frozenset([*self.vowels, *self.consonants, *self.marks, *filter(None, self.stresses)])

    @cached_property
    def _piece(self) -> re.Pattern[str]:
        longer = sorted((piece for piece in self._pieces if len(piece) > 1), key=len, reverse=True)
        return re.compile("|".join([*map(re.escape, longer), r"\S"]))

    def read(self, text: str) -> Word:
        """A word's symbols, written with or without spaces, and in either letter case if that is clear."""
        spaced = text.split()
        if len(text) > 10 * limits.WORD_LENGTH:
            raise NetcError(f"'{text[:20]}...' is longer than the limit of {limits.WORD_LENGTH} symbols")
        word = letters_of(text) if self.by_letter else tuple(spaced)
        if not self._whole.issuperset(word):
            pieces = None if self.by_letter else self._pieces_of(text)
            if pieces is None:
                odd = self.strangers(text)[0]
                raise NetcError(f"'{text}' has '{odd}', which is not among the {self.column} symbols")
            word = self._joined(text, pieces)
        if not word:
            raise NetcError(f"the {self.column} is empty")
        if len(word) > limits.WORD_LENGTH:
            raise NetcError(f"'{text[:20]}...' is longer than the limit of {limits.WORD_LENGTH} symbols")
        return word

    def _pieces_of(self, text: str) -> list[str] | None:
        readings = (self._piece.findall(normal(change(text))) for change in (str, str.lower, str.upper))
        return next((pieces for pieces in readings if self._pieces.issuperset(pieces)), None)

    def strangers(self, text: str) -> list[str]:
        """What keeps a word from being read."""
        if self.by_letter:
            return [letter for letter in letters_of(text) if letter not in self._whole]
        if self._pieces_of(text) is not None:
            return []
        if len(spaced := text.split()) > 1 and (odd := [s for s in spaced if self._pieces_of(s) is None]):
            return odd
        pieces = self._piece.findall(normal(text))
        strange = [p for p in pieces if not self._pieces.intersection([p, p.lower(), p.upper()])]
        return strange or [piece for piece in pieces if piece not in self._pieces]

    def _joined(self, text: str, pieces: list[str]) -> Word:
        if self._whole.issuperset(pieces):
            return tuple(pieces)
        word: list[str] = []
        level = 0
        for previous, piece in zip(["", *pieces], pieces, strict=False):
            if piece in self.vowels:
                word.append(self.stressed(piece, level))
                level = 0
            elif piece in self.consonants:
                word.append(piece)
            elif piece in self.stresses and self.stress_before:
                level = self.stresses.index(piece)
            elif piece in self.stresses:
                if previous not in self.vowels:
                    raise NetcError(f"in '{text}', the stress mark '{piece}' does not follow a vowel")
                word[-1] = self.stressed(previous, self.stresses.index(piece))
        return tuple(word)

    def without_stress(self, word: Word) -> Word:
        return tuple(self.vowel_of[symbol][0] if symbol in self.vowel_of else symbol for symbol in word)
