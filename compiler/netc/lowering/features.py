"""Distinctive features, through which a phoneme excites those that are like it."""

from netc.lowering.graph import Graph
from netc.syntax import tree


def add_features(graph: Graph) -> None:
    """Each pool of phonemes has features of its own, so an onset excites no coda."""
    features = graph.model.words.phonology.features
    if not features:
        return
    span = graph.model.program.span_of(tree.Feature)
    for pool in graph.find_pools("phonemes"):
        phonemes = graph.pools[pool]
        slot = pool.partition(".")[2]
        for name, sounds in features.items():
            for phoneme in (phonemes[sound] for sound in sounds if sound in phonemes):
                feature = graph.node(f"features.{slot}", name)
                graph.link(phoneme, feature, graph.required("features", "weight", span))
                graph.link(feature, phoneme, graph.required("features", "feedback", span))
