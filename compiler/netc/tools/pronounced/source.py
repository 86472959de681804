"""The source of a network that says some words: its sounds, chains and stems follow from their pronunciations."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from msgspec.structs import replace

from netc.data.transcriptions import is_vowel
from netc.ir.phonology import Phonology, Sounds
from netc.syntax.parser import quoted
from netc.tools.pronounced.chart import FEATURES, features_of

_BREAK = "."  # silent; it keeps t and ʃ, in nutshell, from being read as one sound
_RAREST_ONSET = 0.0005  # of the words; a rarer cluster comes from loans, and is split within a word


class Word(NamedTuple):
    spelling: str
    sounds: Sounds
    frequency: float | None


def source_for(words: Sequence[Word]) -> str:
    phonology = _phonology([word.sounds for word in words])
    morphs = [_morph(phonology, word.sounds) for word in words]
    sections = (
        ['import "finnpro/feedback.net"'],
        _sounds(phonology),
        _features(phonology),
        _chains(phonology, morphs),
        map(_stem, words, morphs),
    )
    return "\n".join("".join(f"{line}\n" for line in section) for section in sections)


def _phonology(words: Sequence[Sounds]) -> Phonology:
    """A later syllable starts with the longest cluster that words start with."""
    sounds = sorted({sound for word in words for sound in word})
    vowels = tuple(filter(is_vowel, sounds))
    consonants = tuple(sound for sound in sounds if sound not in vowels)
    plain = Phonology(vowels, consonants, (_BREAK,), {}, (), ())
    onsets = Counter(tuple(takewhile(consonants.__contains__, word)) for word in words)
    common = (onset for onset, count in sorted(onsets.items()) if count >= _RAREST_ONSET * len(words))
    clusters = (onset for onset in common if len(onset) > 1 and plain.segment("".join(onset)) == onset)
    return replace(plain, clusters=tuple(clusters))


def _morph(phonology: Phonology, sounds: Sounds) -> str:
    """Written so that the compiler, which takes the longest symbols, finds just these sounds."""
    text = sounds[-1]
    for sound in reversed(sounds[:-1]):
        runs_on = phonology.segment(sound + text)[0] != sound
        text = sound + _BREAK + text if runs_on else sound + text
    return text


def _row(keyword: str, names: Iterable[str]) -> str:
    return " ".join([keyword, *map(quoted, names)])


def _sounds(phonology: Phonology) -> Iterator[str]:
    rows = {
        "vowels": phonology.vowels,
        "consonants": phonology.consonants,
        "marks": phonology.marks,
        "clusters": tuple(map("".join, phonology.clusters)),
    }
    return (_row(keyword, names) for keyword, names in rows.items() if names)


def _features(phonology: Phonology) -> Iterator[str]:
    members = defaultdict(list)
    for sound in (*phonology.consonants, *phonology.vowels):
        for feature in features_of(sound):
            members[feature].append(sound)
    return (_row(f"feature {feature} =", members[feature]) for feature in FEATURES if feature in members)


def _chains(phonology: Phonology, morphs: Sequence[str]) -> Iterator[str]:
    """With room for the longest word, onset and coda."""
    words = [phonology.syllabify(phonology.segment(morph)) for morph in morphs]
    yield "chain word {"
    yield from _controls("syllable", list(map(len, words)), "selects syllables of stem through syllable")
    yield from ("}", "", "chain syllable {")
    syllables = {syllable for word in words for syllable in word}
    for part, (name, area) in enumerate(
        (("onset", "consonants"), ("nucleus", "vowels"), ("coda", "consonants"))
    ):
        sizes = [sum(sound != _BREAK for sound in syllable[part]) for syllable in syllables]
        yield from _controls(name, sizes, f"says {area}")
    yield "}"


def _controls(name: str, sizes: Sequence[int], action: str) -> Iterator[str]:
    """As many as the largest size, of which those that every size fills are required."""
    for number in range(1, max(sizes) + 1):
        optional = "" if number <= min(sizes) else "optional "
        yield f"    {optional}{name}{number} {action}"


def _stem(word: Word, morph: str) -> str:
    frequency = "" if word.frequency is None else f" frequency {word.frequency:g}"
    return f"stem {quoted(word.spelling)}{frequency} = {quoted(morph)}"
