"""The spelling-to-sound rules of a corpus's monosyllables: which words break them, and what nonwords they allow."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import NamedTuple

from netc.ir.alphabet import Alphabet, Word
from netc.ir.phonology import Syllable

REGULAR, EXCEPTION, INCONSISTENT = "regular", "exception", "inconsistent"


class Monosyllable(NamedTuple):
    letters: Syllable  # the first run of vowel letters is the nucleus, and all after it the coda
    sounds: Syllable


def split(word: Word, alphabet: Alphabet) -> Syllable | None:
    """None if it has no vowel."""
    is_vowel = [symbol in alphabet.vowel_of for symbol in word]
    if True not in is_vowel:
        return None
    start = is_vowel.index(True)
    stop = [*is_vowel, False].index(False, start)
    return Syllable(word[:start], word[start:stop], word[stop:])


class _Rule:
    """The commonest sounds of one part of a syllable, given some of the spelling."""

    def __init__(
        self, words: Sequence[Monosyllable], part: int, context: Callable[[Syllable], Hashable]
    ) -> None:
        self._context = context
        self._counts: dict[Hashable, Counter[Word]] = defaultdict(Counter)
        for word in words:
            self._counts[context(word.letters)][word.sounds[part]] += 1

    def usual(self, letters: Syllable) -> Word | None:
        """None unless most words, and at least two, agree."""
        counts = self._counts.get(self._context(letters))
        if not counts:
            return None
        ((sounds, count),) = counts.most_common(1)
        return sounds if count >= 2 and count > counts.total() / 2 else None


class Rules:
    """Each part has a narrow rule, which sees only its own letters, and a wide one, which sees its neighbours too."""

    def __init__(self, words: Sequence[Monosyllable], written: Alphabet) -> None:
        def vowel_with_marker(letters: Syllable) -> Hashable:  # as the e of "mate" marks its a
            return letters.nucleus, any(letter in written.vowel_of for letter in letters.coda)

        def body(letters: Syllable) -> Hashable:
            return letters.nucleus, letters.coda

        self._words = words
        self._narrow = [
            _Rule(words, 0, lambda letters: letters.onset),
            _Rule(words, 1, vowel_with_marker),
            _Rule(words, 2, lambda letters: letters.coda),
        ]
        self._wide = [
            _Rule(words, 0, lambda letters: (letters.onset, letters.nucleus[0])),
            _Rule(words, 1, body),
            _Rule(words, 2, body),
        ]

    def judge(self, word: Monosyllable) -> tuple[str, int | None]:
        """An exception breaks a narrow rule where no wide one excuses it. The number is of that sound, from 1."""
        kind = REGULAR
        before = 0
        for sounds, narrow, wide in zip(word.sounds, self._narrow, self._wide, strict=True):
            by_letters = narrow.usual(word.letters)
            in_context = wide.usual(word.letters)
            if by_letters is not None and sounds not in (by_letters, in_context):
                alike = next(
                    (i for i, pair in enumerate(zip(sounds, by_letters, strict=False)) if len(set(pair)) > 1),
                    None,
                )
                return EXCEPTION, before + (min(len(sounds), len(by_letters)) if alike is None else alike) + 1
            if sounds != by_letters or in_context not in (None, sounds):
                kind = INCONSISTENT
            before += len(sounds)
        return kind, None

    def combinations(self) -> Iterator[tuple[Word, Word]]:
        """The spelling and sounds of each onset with each body, where the rules agree on how it is said."""
        onsets = sorted({word.letters.onset for word in self._words})
        for nucleus, coda in sorted({word.letters[1:] for word in self._words}):
            for onset in onsets:
                letters = Syllable(onset, nucleus, coda)
                wide = [rule.usual(letters) for rule in self._wide]
                if None not in wide and wide == [rule.usual(letters) for rule in self._narrow]:
                    yield letters.sounds, tuple(sound for part in wide for sound in part or ())
