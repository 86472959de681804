"""Draws pairs of consonant-vowel-consonant words, in a design that crosses four things that make onsets slip."""

import random
from collections import Counter
from itertools import product
from typing import NamedTuple

from netc.base.errors import NetcError
from netc.ir.morphology import Morphology
from netc.ir.network import Network
from netc.ir.phonology import Sounds

_BANDS = 20  # of frequency, with as many words in each
_SHARED = 2  # features, of place, manner and voice, that make two onsets similar
_MOST_DRAWS = 5_000_000


class Cell(NamedTuple):
    makes_words: bool  # an exchange of the onsets gives two words, rather than none
    is_similar: bool
    repeats_vowel: bool
    is_rare: bool  # both words are in the rarer half, rather than neither


class Pair(NamedTuple):
    text: str
    cell: Cell


class _Word(NamedTuple):
    name: str
    sounds: Sounds
    band: int


class _Lexicon:
    def __init__(self, network: Network) -> None:
        morphology = network.port(Morphology)
        assert morphology
        phonology = morphology.phonology
        stems = sorted(morphology.stems, key=lambda stem: network.frequency[stem.node])
        said = {stem.name: sum(morphology.spell(stem, 0) or (), ()) for stem in stems}
        simple = [
            name for name, sounds in said.items() if [s in phonology.vowels for s in sounds] == [0, 1, 0]
        ]
        self.words = [
            _Word(name, said[name], _BANDS * rank // len(simple)) for rank, name in enumerate(simple)
        ]
        self._known = set(said.values())
        self._features = {
            sound: {name for name, members in phonology.features.items() if sound in members}
            for sound in phonology.consonants
        }

    def cell(self, first: _Word, second: _Word) -> Cell | None:
        """None if the words share a consonant, or fall between two cells."""
        ours, theirs = first.sounds, second.sounds
        if not {ours[0], ours[2]}.isdisjoint((theirs[0], theirs[2])):
            return None
        are_words = {theirs[:1] + ours[1:] in self._known, ours[:1] + theirs[1:] in self._known}
        are_rare = {word.band < _BANDS / 2 for word in (first, second)}
        if len(are_words) > 1 or len(are_rare) > 1:
            return None
        is_similar = len(self._features[ours[0]] & self._features[theirs[0]]) >= _SHARED
        return Cell(are_words.pop(), is_similar, ours[1] == theirs[1], are_rare.pop())


def drawn_pairs(network: Network, each: int, seed: int) -> list[Pair]:
    """So many in each cell. Common words make more words, so each pair that does has a match in frequency that does not."""
    lexicon = _Lexicon(network)
    generator = random.Random(seed)
    waiting: dict[tuple[Cell, int, int], Pair] = {}
    missing = Counter({Cell(*levels): each for levels in product((False, True), repeat=len(Cell._fields))})
    pairs: list[Pair] = []
    for _ in range(_MOST_DRAWS):
        first, second = generator.choices(lexicon.words, k=2)
        cell = lexicon.cell(first, second)
        if cell is None or not missing[cell]:
            continue
        pair = Pair(f"{first.name} {second.name}", cell)
        match = waiting.pop((cell._replace(makes_words=not cell.makes_words), first.band, second.band), None)
        if match is None:
            waiting[cell, first.band, second.band] = pair
            continue
        pairs += [pair, match]
        missing.subtract([cell, match.cell])
        if not missing.total():
            return pairs
    raise NetcError(f"{network.name} has too few words of a consonant, a vowel and a consonant")
