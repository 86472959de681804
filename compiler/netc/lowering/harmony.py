"""Vowel-harmony nodes: switched by each vowel that is said, and felt in the suffixes."""

from collections.abc import Mapping

from netc.checking.frames import Framed
from netc.ir.projections import Timing
from netc.lowering.graph import Graph
from netc.syntax import tree


def add_harmony(graph: Graph, syllables: Mapping[Framed, int]) -> None:
    words = graph.model.words
    harmony_of = words.phonology.harmony_of
    nodes = {harmony.name: graph.node("harmony", harmony.name) for harmony in words.phonology.harmonies}
    if not nodes:
        return
    span = graph.model.program.all(tree.Harmony)[0].name.span
    weight, influence = (
        graph.required("harmony", "weight", span),
        graph.required("harmony", "influence", span),
    )
    graph.preset.append(next(iter(nodes.values())))
    vowels = [
        (node, harmony_of[sound].name)
        for pool in graph.find_pools("phonemes")
        for sound, node in graph.pools[pool].items()
        if sound in harmony_of
    ]
    marked = [
        (node, harmony_of[m].name)
        for framed, node in syllables.items()
        for m in framed.marks
        if m in harmony_of
    ]
    suffix_controls = [
        graph.node("controls", control.name.text)
        for slot in words.slots[words.stem_place :]
        for control in graph.model.chains.positions[slot.name.text]
    ]
    for name, harmony in nodes.items():
        for switch, own in [*vowels, *marked]:
            graph.link(switch, harmony, weight, 1 if own == name else -1, timing=Timing.ON_SELECTION)
        for vowel in (vowel for vowel, own in vowels if own != name):
            for control in suffix_controls:
                graph.link(harmony, vowel, influence, -1, gate=control)
