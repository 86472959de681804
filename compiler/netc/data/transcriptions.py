"""Cuts transcriptions, in IPA or ARPAbet, into the sounds of IPA."""

import re
import unicodedata
from collections.abc import Callable, Sequence

from netc.base.errors import NetcError, normal
from netc.ir.phonology import Sounds

_VOWELS = frozenset("iyɨʉɯuɪʏʊeøɘɵɤoəɚɛœɜɝɞʌɔæɐaɶɑɒᵻᵿ")
_SYLLABIC, _NON_SYLLABIC = "\u0329\u030d", "\u032f\u0311"
_SILENT = re.compile(r"[ˈˌ'.‿/\[\]]")  # stress, syllable breaks and the brackets round a transcription
_MARKS = r"[\u02b0-\u035b\u035d-\u0360\u0362-\u036f\u1dc0-\u1dff\u207f:]*"
_LETTER = rf"[a-z\u00df-\u02af\u1d00-\u1d7f\u1e00-\u1effβθχⱱ]{_MARKS}"
_SOUND = re.compile(rf"{_LETTER}(?:[\u0361\u035c]{_LETTER})*")  # a tie bar joins two letters
_MOST_LETTERS = 3  # in one sound

_ARPABET = dict(
    pair.split("=")
    for pair in (
        *("AA=ɑ", "AE=æ", "AH=ʌ", "AH0=ə", "AO=ɔ", "AW=aʊ", "AY=aɪ", "EH=ɛ", "ER=ɝ", "ER0=ɚ", "EY=eɪ"),
        *("IH=ɪ", "IY=i", "OW=oʊ", "OY=ɔɪ", "UH=ʊ", "UW=u"),
        *("B=b", "CH=tʃ", "D=d", "DH=ð", "F=f", "G=ɡ", "HH=h", "JH=dʒ", "K=k", "L=l", "M=m", "N=n"),
        *("NG=ŋ", "P=p", "R=ɹ", "S=s", "SH=ʃ", "T=t", "TH=θ", "V=v", "W=w", "Y=j", "Z=z", "ZH=ʒ"),
    )
)


def is_vowel(sound: str) -> bool:
    """Whether it can be a syllable's nucleus."""
    letters = _SOUND.findall(unicodedata.normalize("NFD", sound))
    return any(
        (letter[0] in _VOWELS and set(letter).isdisjoint(_NON_SYLLABIC))
        or not set(letter).isdisjoint(_SYLLABIC)
        for letter in letters
    )


def pieces_of(text: str) -> list[str]:
    """The sounds of IPA without spaces, and every other sign by itself."""
    return re.findall(rf"{_SOUND.pattern}|\S", normal(text))


def notation_of(cells: Sequence[str]) -> tuple[str, Callable[[str], Sounds]]:
    """How most of a column is written, and the reader for that. It raises a NetcError for a cell that is not."""
    filled = [cell.split() for cell in cells if cell]
    if sum(all(map(is_arpabet, symbols)) for symbols in filled) > len(filled) / 2:
        return "ARPAbet", _from_arpabet
    if sum(len(symbols) > 1 for symbols in filled) > len(filled) / 2:
        return "IPA, with spaces between the sounds", _from_spaced
    return "IPA, where each letter is a sound unless a tie bar joins it to the next", _from_unspaced


def is_arpabet(symbol: str) -> bool:
    return symbol.rstrip("012") in _ARPABET


def _from_arpabet(cell: str) -> Sounds:
    for symbol in cell.split():
        if not is_arpabet(symbol):
            raise NetcError(f"'{symbol}' is not ARPAbet, as the other rows are")
    return tuple(_ARPABET.get(symbol) or _ARPABET[symbol.rstrip("012")] for symbol in cell.split())


def _from_spaced(cell: str) -> Sounds:
    sounds = tuple(normal(_SILENT.sub("", cell)).split())
    for sound in sounds:
        if len(_from_unspaced(sound)) > _MOST_LETTERS:
            raise NetcError(f"'{sound}' is too long for one sound; the other rows have spaces between theirs")
    return sounds


def _from_unspaced(cell: str) -> Sounds:
    text = normal(_SILENT.sub("", cell))
    strays = _SOUND.sub("", text) or "".join(filter(str.isupper, text))
    if strays:
        raise NetcError(f"'{strays[0]}' is no sound of IPA")
    return tuple(_SOUND.findall(text))
