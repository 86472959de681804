"""Works out the symbols of a corpus's column, where no source declares them."""

import unicodedata
from collections.abc import Sequence

from netc.data.corpora import SPELLING
from netc.data.transcriptions import is_arpabet, is_vowel, pieces_of
from netc.ir.alphabet import Alphabet, letters_of

_ARPABET_STRESSES = ("0", "2", "1")
_VOWEL_LETTERS = frozenset("aeiouyæøœıəɛɔ" + "аеиоуыэюяіє" + "αεηιουω")  # Latin, Cyrillic and Greek


def found_symbols(column: str, cells: Sequence[str]) -> Alphabet:
    if column == SPELLING:
        letters = sorted({letter for cell in cells for letter in letters_of(cell)})
        vowels = tuple(filter(_is_vowel_letter, letters))
        return Alphabet(column, vowels, _others(letters, vowels), (), (), False, by_letter=True)
    is_spaced = sum(len(cell.split()) > 1 for cell in cells) > len(cells) / 2
    sounds = sorted({sound for cell in cells for sound in (cell.split() if is_spaced else pieces_of(cell))})
    if is_spaced and all(map(is_arpabet, sounds)):
        plain = sorted({sound.rstrip("012") for sound in sounds})
        vowels = tuple(sound for sound in plain if sound[0] in "AEIOU")
        stresses = _ARPABET_STRESSES if plain != sounds else ()
        return Alphabet(column, vowels, _others(plain, vowels), (), stresses, False)
    vowels = tuple(filter(is_vowel, sounds))
    return Alphabet(column, vowels, _others(sounds, vowels), (), (), False)


def _is_vowel_letter(letter: str) -> bool:
    return letter in _VOWEL_LETTERS or "JUNGSEONG" in unicodedata.name(letter, "")


def _others(symbols: Sequence[str], vowels: Sequence[str]) -> tuple[str, ...]:
    return tuple(symbol for symbol in symbols if symbol not in vowels)


def described(alphabet: Alphabet) -> str:
    rows = {"vowels": alphabet.vowels, "others": alphabet.consonants, "stress": alphabet.stresses}
    shown = (f"{kind} {' '.join(map(_on_a_base, symbols))}" for kind, symbols in rows.items() if symbols)
    return f"symbols of the {alphabet.column}: {'; '.join(shown)}"


def _on_a_base(symbol: str) -> str:
    return f"◌{symbol}" if unicodedata.combining(symbol[0]) else symbol
