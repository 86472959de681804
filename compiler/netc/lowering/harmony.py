"""Vowel-harmony nodes: switched by each vowel that is said, and felt in the suffixes."""

from collections.abc import Mapping

from netc.checking.frames import Framed
from netc.ir.phonology import HarmonyDimension
from netc.ir.projections import Timing
from netc.lowering.graph import Graph
from netc.syntax import tree


def add_harmony(graph: Graph, syllables: Mapping[Framed, int]) -> None:
    """Each dimension has a pool. The first is `harmony`, and the others are named after their first nodes."""
    for number, dimension in enumerate(graph.model.words.phonology.dimensions):
        pool = f"harmony.{dimension.harmonies[0].name}" if number else "harmony"
        _add_dimension(graph, pool, dimension, syllables)


def _add_dimension(
    graph: Graph, pool: str, dimension: HarmonyDimension, syllables: Mapping[Framed, int]
) -> None:
    words = graph.model.words
    nodes = [graph.node(pool, harmony.name) for harmony in dimension.harmonies]
    span = graph.model.program.all(tree.Harmony)[0].name.span
    weight = graph.required("harmony", "weight", span)
    influence = graph.required("harmony", "influence", span)
    graph.preset.append(nodes[0])
    vowels = [
        (node, sound)
        for phonemes in graph.find_pools("phonemes")
        for sound, node in graph.pools[phonemes].items()
        if sound in dimension.harmony_of
    ]
    marked = [
        (node, mark)
        for framed, node in syllables.items()
        for mark in framed.marks
        if mark in dimension.harmony_of
    ]
    suffix_controls = [
        graph.node("controls", control.name.text)
        for slot in words.slots[words.stem_place :]
        for control in graph.model.chains.positions[slot.name.text]
    ]
    for node, harmony in zip(nodes, dimension.harmonies, strict=True):
        for switch, sound in [*vowels, *marked]:
            graph.link(
                switch, node, weight, 1 if sound in harmony.members else -1, timing=Timing.ON_SELECTION
            )
        for vowel in (vowel for vowel, sound in vowels if dimension.clashes(sound, harmony)):
            for control in suffix_controls:
                graph.link(node, vowel, influence, -1, gate=control)
