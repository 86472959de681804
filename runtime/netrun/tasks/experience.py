"""What a network met in training, so that a reading of something else can say so."""

from collections.abc import Sequence

from netc.base.errors import listing
from netc.ir.alphabet import Word
from netc.ir.coding import Coding
from netc.ir.corpus import Corpus


class Experience:
    """The training words, as one input or output codes them."""

    def __init__(self, coding: Coding, corpus: Corpus) -> None:
        self._coding = coding
        cells = corpus.columns[coding.alphabet.column]
        self._cells = [cells[row] for row in corpus.rows()]  # symbols with spaces between
        self._longest = 1 + max(cell.count(" ") for cell in self._cells)
        self._symbols = set(coding.spoken(tuple(set(" ".join(self._cells).split()))))
        # The most so far: words are looked at only until one is as long as what is being read.
        self._most_steps = 0
        self._unseen = iter(self._cells)
        self._most_vowels = 0
        self._uncounted = iter(self._cells)

    def lacks(self, word: Word) -> list[str]:
        """A remark for each way in which a word goes beyond them."""
        coding = self._coding
        remarks = []
        if len(word) > self._longest:
            remarks.append(f"it has {len(word)} symbols, and no training word has more than {self._longest}")
        elif coding.clusters and not self._has_steps(steps := len(coding.chunks(word))):
            remarks.append(f"it has {steps} clusters, and no training word has more than {self._most_steps}")
        if new := set(coding.spoken(word)) - self._symbols:
            remarks.append(f"no training word has {listing(sorted(new))}")
        if bigrams := coding.unseen(word):
            remarks.append(f"no training word has the bigram {listing(bigrams)}")
        return remarks

    def lacks_syllables(self, word: Word) -> list[str]:
        """A remark if a word has more vowels than any of them."""
        count = self._vowels(word)
        while self._most_vowels < count and (cell := next(self._uncounted, None)):
            self._most_vowels = max(self._most_vowels, self._vowels(cell.split(" ")))
        if count <= self._most_vowels:
            return []
        return [
            f"the corpus gives it {count} syllables, and no training word has more than {self._most_vowels}"
        ]

    def _vowels(self, word: Sequence[str]) -> int:
        return sum(symbol in self._coding.alphabet.vowel_of for symbol in word)

    def _has_steps(self, steps: int) -> bool:
        while self._most_steps < steps and (cell := next(self._unseen, None)):
            self._most_steps = max(self._most_steps, len(self._coding.chunks(tuple(cell.split(" ")))))
        return self._most_steps >= steps
