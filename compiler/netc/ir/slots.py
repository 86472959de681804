"""Codings that show a whole word at once, with its symbols in slots."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from msgspec.structs import replace

from netc.base.errors import listing
from netc.ir.alphabet import Word, rewritten
from netc.ir.arrays import Floats, require
from netc.ir.coding import Coding
from netc.ir.phonology import Syllable
from netc.ir.vectors import Features, nearest_rows

PARTS: tuple[str, ...] = Syllable._fields


class Slotted(Coding, frozen=True, dict=True):
    def check(self) -> None:
        self.alphabet.check()
        require(self.units == self._fixed_units != (), "a coding has the wrong units")

    def fitted(self, words: Sequence[Word]) -> "Slotted":
        return replace(self, units=self._fixed_units)

    def fault(self, word: Word) -> str:
        """Why some of a word would be lost; empty if none would."""
        raise NotImplementedError

    def vectors(self, words: Sequence[Word]) -> Floats:
        """As [word, unit]."""
        raise NotImplementedError

    def words(self, activations: Floats) -> list[Word]:
        """The word that each row stands for."""
        raise NotImplementedError

    def round_trip(self, words: list[Word]) -> list[Word]:
        return self.words(self.vectors(words))


class Positions(Slotted, frozen=True, dict=True):
    """A slot for each symbol: from the left or, with three counts, outwards from the first run of vowels."""

    counts: tuple[int, ...] = ()  # of all slots; or of the onset's, the nucleus's and the coda's
    features: Features | None = None

    def check(self) -> None:
        require(len(self.counts) in (1, len(PARTS)) and min(self.counts) >= 0, "a coding has bad slots")
        super().check()
        if self.features:
            self.features.check()
            require(set(self.features.symbols) == set(self._plain), "some symbols have no features")

    @property
    def _plain(self) -> Word:
        return (*self.alphabet.vowels, *self.alphabet.consonants)

    @cached_property
    def _symbols(self) -> dict[str, int]:
        """Each one's row in the table, whose first row is an empty slot."""
        symbols = self.features.symbols if self.features else self._plain
        return {symbol: row for row, symbol in enumerate(symbols, 1)}

    @cached_property
    def _table(self) -> Floats:
        rows = self.features.table if self.features else np.eye(len(self._plain), dtype=np.float32)
        return np.concatenate([np.zeros_like(rows[:1]), rows])

    @property
    def _fixed_units(self) -> tuple[str, ...]:
        parts = PARTS if len(self.counts) > 1 else ("slot",)
        slots = (
            f"{part}{n + 1}" for part, count in zip(parts, self.counts, strict=True) for n in range(count)
        )
        names = self.features.names if self.features else self._plain
        return tuple(f"{slot}.{name}" for slot in slots for name in names)

    def _parts(self, word: Word) -> Sequence[Word]:
        word = self.spoken(word)
        if len(self.counts) == 1:
            return [word]
        is_vowel = [symbol in self.alphabet.vowel_of for symbol in word]
        start = [*is_vowel, True].index(True)
        stop = [*is_vowel, False].index(False, start)
        return word[:start], word[start:stop], word[stop:]

    def fault(self, word: Word) -> str:
        places = [f" in its {part}" for part in PARTS] if len(self.counts) > 1 else [""]
        for part, count, place in zip(self._parts(word), self.counts, places, strict=True):
            if len(part) > count:
                return f"it has {len(part)} symbols{place}, and the slots hold {count}"
        return ""

    def vectors(self, words: Sequence[Word]) -> Floats:
        rows = np.zeros((len(words), sum(self.counts)), int)
        for slots, word in zip(rows, words, strict=True):
            first = 0
            for number, (part, count) in enumerate(zip(self._parts(word), self.counts, strict=True)):
                filled = [self._symbols[symbol] for symbol in part[:count]]
                is_onset = number == 0 and len(self.counts) > 1
                start = first + count - len(filled) if is_onset else first
                slots[start : start + len(filled)] = filled
                first += count
        return np.reshape(self._table[rows], (len(words), len(self.units)))

    def words(self, activations: Floats) -> list[Word]:
        symbols = ["", *self._symbols]
        rows = nearest_rows(self._table, activations.reshape(-1, self._table.shape[1]))
        by_word = np.reshape(rows, (len(activations), sum(self.counts))).tolist()
        return [tuple(symbols[row] for row in slots if row) for slots in by_word]


class Parts(Slotted, frozen=True, dict=True):
    """Listed units for the onset, nucleus and coda. One is on if its symbols occur in a row within its part."""

    listed: tuple[tuple[Word, ...], ...] = ()  # by part
    rewrites: tuple[tuple[Word, Word], ...] = ()  # made before coding, and undone after decoding
    fillers: tuple[tuple[Word, ...], ...] = ()  # by part: those of the training words, the commonest first

    def check(self) -> None:
        require(len(self.listed) == len(self.fillers) == len(PARTS), "a coding has the wrong parts")
        require(all(self.fillers) and all(all(rule) for rule in self.rewrites), "a coding has an empty part")
        super().check()

    @property
    def _fixed_units(self) -> tuple[str, ...]:
        return tuple(
            f"{part}.{''.join(u)}" for part, units in zip(PARTS, self.listed, strict=True) for u in units
        )

    def fitted(self, words: Sequence[Word]) -> "Parts":
        counts = [Counter(part) for part in zip(*map(self._parts, words), strict=True)]
        fillers = tuple(tuple(filler for filler, _ in count.most_common()) for count in counts)
        return replace(self, units=self._fixed_units, fillers=fillers)

    def bare(self) -> "Parts":
        return replace(self, units=(), fillers=())

    @cached_property
    def _sets(self) -> list[frozenset[Word]]:
        return list(map(frozenset, self.listed))

    def _parts(self, word: Word) -> Syllable:
        """The nucleus is the first run of its units. What can start a word as its onset, as y can, does so."""
        word = rewritten(self.spoken(word), self.rewrites)
        onsets, nuclei, _ = self._sets
        starts = [place for place in range(len(word)) if word[place : place + 1] in nuclei] or [len(word)]
        start = starts[1] if starts[0] == 0 and word[:1] in onsets and len(starts) > 1 else starts[0]
        stop = start + 1
        while stop < len(word) and (word[stop : stop + 1] in nuclei or word[stop - 1 : stop + 1] in nuclei):
            stop += 1
        return Syllable(word[:start], word[start:stop], word[stop:])

    def _on(self, part: int, filler: Word) -> list[Word]:
        runs = {filler[start:stop] for stop in range(len(filler) + 1) for start in range(stop)}
        return [unit for unit in self.listed[part] if unit in runs]

    @cached_property
    def _known(self) -> dict[tuple[int, Word], tuple[Floats, list[str]]]:
        return {}

    def _coded(self, part: int, filler: Word) -> tuple[Floats, list[str]]:
        """A part's pattern, and its symbols that are in no unit."""
        if (part, filler) not in self._known:
            on = self._on(part, filler)
            pattern = np.array([unit in on for unit in self.listed[part]], np.float32)
            self._known[part, filler] = pattern, [s for s in filler if not any(s in unit for unit in on)]
        return self._known[part, filler]

    def fault(self, word: Word) -> str:
        for part, filler in enumerate(self._parts(word)):
            if lost := self._coded(part, filler)[1]:
                return f"the {PARTS[part]} has no unit for {listing(lost, 'and')}"
        return ""

    def vectors(self, words: Sequence[Word]) -> Floats:
        patterns = [self._coded(*part)[0] for word in words for part in enumerate(self._parts(word))]
        flat: Floats = np.concatenate([np.zeros(0, np.float32), *patterns])
        return flat.reshape(len(words), len(self.units))

    def words(self, activations: Floats) -> list[Word]:
        """Each part is the training words' whose pattern is nearest. Of several with one pattern, the commonest."""
        ends = np.cumsum([len(units) for units in self.listed])
        found = []
        for part, own in enumerate(np.split(activations, ends[:-1], axis=1)):
            distinct = {self._coded(part, f)[0].tobytes(): f for f in reversed(self.fillers[part])}
            fillers = list(distinct.values())
            table = np.array([self._coded(part, filler)[0] for filler in fillers])
            found.append([fillers[row] for row in nearest_rows(table, own)])
        undone = [(coded, written) for written, coded in self.rewrites]
        return [
            rewritten(onset + nucleus + coda, undone) for onset, nucleus, coda in zip(*found, strict=True)
        ]
