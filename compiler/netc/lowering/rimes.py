"""Rimes, whose feedback wakes the words that rhyme with a stem. Those neighbours then support their own sounds."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from itertools import dropwhile

from netc.checking.frames import Framed
from netc.checking.words import Allomorph
from netc.lowering.graph import Graph

_Rime = tuple[tuple[tuple[str, str], ...], ...]  # for each syllable: its slots, and their sounds


def add_rimes(graph: Graph, morphs: Mapping[int, Allomorph]) -> None:
    """A rime is all of a stem's morph but its first onset. `morphs` is by node."""
    rimes = graph.model.pools.get("rimes")
    if not rimes or rimes.level is None:
        return
    rhyming: dict[_Rime, dict[int, Allomorph]] = defaultdict(dict)
    for node, morph in morphs.items():
        if morph.syllables:
            rhyming[_rime(graph, morph.syllables)][node] = morph
    for rime, members in rhyming.items():
        _add_rime(graph, "".join(sound for syllable in rime for _, sound in syllable), members)


def _rime(graph: Graph, syllables: tuple[Framed, ...]) -> _Rime:
    nuclei = graph.model.words.phonology.nuclei
    first, *later = (syllable.slots for syllable in syllables)
    return (tuple(dropwhile(lambda slot: slot[1] not in nuclei, first)), *later)


def _add_rime(graph: Graph, name: str, morphs: Mapping[int, Allomorph]) -> None:
    """The neighbours that have a sound share its support, or a rime of many words would drown the others."""
    rime = graph.fresh_node("rimes", name or "nothing")
    sharers = Counter(slot for morph in morphs.values() for slot in morph.syllables[0].slots)
    for node, morph in morphs.items():
        first = morph.syllables[0]
        neighbour = graph.fresh_node("neighbours", morph.morph.spelling)
        graph.link(node, rime, graph.required("rimes", "weight", morph.at.span))
        graph.link(rime, neighbour, graph.required("neighbours", "feedback", morph.at.span))
        support = graph.required("neighbours", "support", morph.at.span)
        control = graph.node("controls", first.position)
        for slot, symbol in first.slots:
            for sound in graph.model.words.phonology.archiphonemes.get(symbol, (symbol,)):
                phoneme = graph.node(f"phonemes.{slot}", sound)
                graph.link(neighbour, phoneme, support, 1 / sharers[slot, symbol], control)
