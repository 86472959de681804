"""How a word becomes a sequence of patterns over units, and how activations become a word again."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import combinations
from typing import Literal

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from netc.ir.alphabet import Alphabet, Word
from netc.ir.arrays import Floats, require
from netc.ir.records import Variant
from netc.ir.vectors import nearest_rows

END = "<end>"
STRESS_UNITS = ("<stress1>", "<stress2>")
_EDGE = "#"  # of a word, in the name of an open bigram

Chunk = Word  # the symbols of one step


def _name_of(share: Chunk) -> str:
    return "+".join(share) or "<silent>"


class Coding(Variant, frozen=True, dict=True):
    alphabet: Alphabet
    role: Literal["input", "output"]
    clusters: bool = False  # a step is vowels and the consonants after them, rather than one symbol
    bigrams: bool = False
    stress: bool = False
    end: bool = False
    softmax: bool = False  # one unit is on at a time, so a stressed vowel is a unit and the end is a step
    ahead: bool = False  # each step's target is the next symbol
    units: tuple[str, ...] = ()
    groups: tuple[Word, ...] = ()  # the consonant groups, or the shares, that decoding chooses among
    longest: int = 0  # the steps of the longest training word
    whole: bool = False  # a word is one step: its open bigrams, and its first and last symbols
    along: str = ""  # the column of the input that it steps with, saying each symbol's share of the word

    @property
    def follows_input(self) -> bool:
        return self.ahead or bool(self.along)

    def check(self) -> None:
        self.alphabet.check()
        if self.along:
            require(
                self.softmax and self.units == tuple(map(_name_of, self.groups)) != (),
                "a coding has the wrong units",
            )
            return
        require(
            self.units[: len(self._fixed_units)] == self._fixed_units != (), "a coding has the wrong units"
        )
        require(self.groups or not self.clusters, "a coding has no consonant groups")

    @property
    def _fixed_units(self) -> tuple[str, ...]:
        alphabet = self.alphabet
        if self.whole:
            symbols = [_EDGE, *self._places]
            pairs = (f"{a}+{b}" for a in symbols for b in symbols)
            return (*pairs, *(f"{end}:{symbol}" for end in ("first", "last") for symbol in symbols))
        units = [END] if self.end else []
        if self.stress and self.softmax:
            units += [alphabet.stressed(vowel, level) for vowel in alphabet.vowels for level in range(3)]
        elif self.stress:
            units += [*STRESS_UNITS, *alphabet.vowels]
        else:
            units += alphabet.vowels
        return (*units, *alphabet.consonants)

    def fitted(self, words: Sequence[Word]) -> "Coding":
        """This coding with its units: the declared symbols, and the bigrams of the training words."""
        chunks = {chunk for word in words for chunk in self.chunks(word)} if self.clusters else set()
        extra = {name for chunk in chunks for name in self._names(chunk)}.difference(self._fixed_units)
        groups = {
            tuple(symbol for symbol in chunk if symbol not in self.alphabet.vowel_of) for chunk in chunks
        }
        units = (*self._fixed_units, *sorted(extra))
        return replace(self, units=units, groups=tuple(sorted({(), *groups}))).with_longest(words)

    def with_shares(self, shares: Iterable[Word]) -> "Coding":
        """A coding that goes along an input, with a unit for each share that a training word's symbol has."""
        groups = tuple(sorted(set(shares)))
        return replace(self, units=tuple(map(_name_of, groups)), groups=groups)

    def with_longest(self, words: Sequence[Word]) -> "Coding":
        """Only an output needs to know."""
        if self.role == "input":
            return self
        candidates = words if self.clusters else [max(words, key=len)]
        return replace(self, longest=max(len(self.chunks(word)) for word in candidates))

    def bare(self) -> "Coding":
        """This coding as a source declares it, before a corpus gives it units."""
        return replace(self, units=(), groups=(), longest=0)

    def unit_of(self, symbol: str) -> int:
        """The unit that stands for a symbol of what this coding keeps."""
        return self._index[symbol if self.softmax else self.alphabet.without_stress((symbol,))[0]]

    def spoken(self, word: Word) -> Word:
        """What of a word this coding keeps."""
        return word if self.stress or not self.alphabet.stresses else self.alphabet.without_stress(word)

    def chunks(self, word: Word) -> list[Chunk]:
        """A word's steps. An input cluster takes a whole run of vowels, and an output cluster only one."""
        word, vowels = self.spoken(word), self.alphabet.vowel_of
        if self.whole:
            return [word]
        if not self.clusters:
            steps: list[Chunk] = [(symbol,) for symbol in (word[1:] if self.ahead else word)]
            return [*steps, ()] if self.ahead or (self.softmax and self.end) else steps
        runs = self.role == "input"
        cuts = [i for i in range(1, len(word)) if word[i] in vowels and not (runs and word[i - 1] in vowels)]
        return [word[start:stop] for start, stop in zip([0, *cuts], [*cuts, len(word)], strict=True)]

    def _names(self, chunk: Chunk) -> Iterator[str]:
        vowels = self.alphabet.vowel_of
        if self.softmax:
            yield from [_name_of(chunk)] if self.along else chunk
            return
        plain = self.alphabet.without_stress(chunk)
        yield from plain
        yield from STRESS_UNITS[: max((vowels[symbol][1] for symbol in chunk if symbol in vowels), default=0)]
        if self.bigrams:
            yield from (f"{a}+{b}" for a, b in combinations(plain, 2) if (a in vowels) == (b in vowels))

    @cached_property
    def _index(self) -> dict[str, int]:
        return {name: index for index, name in enumerate(self.units)}

    @cached_property
    def _patterns(self) -> dict[tuple[Chunk, bool], tuple[int, ...]]:
        return {}

    def pattern(self, chunk: Chunk, last: bool) -> tuple[int, ...]:
        """The units that are on. A cluster's bigram that has no unit is left out."""
        if self.whole:
            return self._open_bigrams(chunk)
        if (chunk, last) not in self._patterns:
            names = {*self._names(chunk), END} if last else set(self._names(chunk))
            self._patterns[chunk, last] = tuple(
                sorted(self._index[name] for name in names if name in self._index)
            )
        return self._patterns[chunk, last]

    @cached_property
    def _places(self) -> dict[str, int]:
        """Of the symbols, after the edge of a word."""
        symbols = (*self.alphabet.vowels, *self.alphabet.consonants)
        return {symbol: place for place, symbol in enumerate(symbols, 1)}

    def _open_bigrams(self, word: Word) -> tuple[int, ...]:
        """Pairs with at most one symbol between them, the edges included. One that comes twice is listed twice."""
        count = 1 + len(self._places)
        places = [0, *map(self._places.__getitem__, word), 0]
        pairs = [a * count + b for gap in (1, 2) for a, b in zip(places, places[gap:], strict=False)]
        return (*pairs, count * count + places[1], count * (count + 1) + places[-2])

    @cached_property
    def most_on(self) -> int:
        """The most units that the pattern of a decoded step can have."""
        return 1 + len(STRESS_UNITS) + max(len(self.pattern(group, False)) for group in (*self.groups, ()))

    def unseen(self, word: Word) -> list[str]:
        """The word's bigrams that no training word had."""
        if not self.bigrams:
            return []
        found: list[str] = []
        for chunk in self.chunks(word):
            if chunk not in self._unseen:
                self._unseen[chunk] = [name for name in self._names(chunk) if name not in self._index]
            found += self._unseen[chunk]
        return list(dict.fromkeys(found))

    @cached_property
    def _unseen(self) -> dict[Chunk, list[str]]:
        return {}

    @cached_property
    def _group_vectors(self) -> Floats:
        vectors = np.zeros((len(self.groups), len(self.units)), np.float32)
        for row, group in enumerate(self.groups):
            vectors[row, list(self.pattern(group, False))] = 1
        return vectors

    def decode(self, activations: Floats, threshold: float) -> tuple[list[Chunk], NDArray[np.bool_]]:
        """For each row of [word, unit]: the step's symbols, and whether the word ends there.

        A cluster has a vowel if one reaches the threshold.
        """
        alphabet = self.alphabet
        if self.along:
            return [self.groups[unit] for unit in activations.argmax(axis=1).tolist()], np.zeros(
                len(activations), bool
            )
        if self.softmax:
            best = activations.argmax(axis=1)
            return [() if self.units[unit] == END else (self.units[unit],) for unit in best.tolist()], (
                best == 0
            ) & self.end
        ended = (activations[:, 0] > 0.5) & self.end
        first = self.end + len(STRESS_UNITS) * self.stress
        levels = (activations[:, self.end : first] > 0.5).sum(axis=1).tolist()
        rivals = (
            activations[:, first : first + len(alphabet.vowels)] if self.clusters else activations[:, first:]
        )
        symbols = [self.units[first + unit] for unit in rivals.argmax(axis=1).tolist()]
        if self.stress:
            symbols = [
                alphabet.stressed(s, level) if s in alphabet.vowel_of else s
                for s, level in zip(symbols, levels, strict=True)
            ]
        if not self.clusters:
            return [
                (symbol,) if not (self.ahead and end) else ()
                for symbol, end in zip(symbols, ended, strict=True)
            ], ended
        nearest = nearest_rows(self._group_vectors, np.sqrt(activations))
        voiced = (rivals.max(axis=1) >= threshold).tolist()
        return [
            (s, *self.groups[g]) if said else self.groups[g]
            for s, said, g in zip(symbols, voiced, nearest, strict=True)
        ], ended

    def round_trip(self, words: list[Word]) -> list[Word]:
        """The words as they are decoded from their own perfect patterns."""
        steps = [self.chunks(word) for word in words]
        distinct = list({chunk for chunks in steps for chunk in chunks})
        perfect = np.zeros((len(distinct), len(self.units)), np.float32)
        for row, chunk in enumerate(distinct):
            perfect[row, list(self.pattern(chunk, not chunk))] = 1
        decoded = dict(zip(distinct, self.decode(perfect, 0.5)[0], strict=True))
        return [tuple(symbol for chunk in chunks for symbol in decoded[chunk]) for chunks in steps]
