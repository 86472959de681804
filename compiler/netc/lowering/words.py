"""The selection network: stems, morphemes, syllables and phonemes, and the links between them."""

from attrs import frozen

from netc.checking.frames import Framed
from netc.checking.words import Allomorph, Entry, familiarities
from netc.ir.arrays import NONE, Ints
from netc.ir.morphology import Dimension, Morphology, Slot, Stem
from netc.ir.projections import ALWAYS
from netc.ir.task import STEM
from netc.lowering.chains import vote
from netc.lowering.contexts import Contexts
from netc.lowering.graph import Graph
from netc.syntax import tree


@frozen
class _Position:
    control: tree.Control
    weight: int  # of the links down from a morph


class SelectionNetwork:
    """Morphs and syllables are shared wherever they are the same, so size grows with stems plus suffixes."""

    def __init__(self, graph: Graph) -> None:
        self._graph, self._words = graph, graph.model.words
        self._contexts = Contexts(graph, self._words.conditions)
        self._morphs: dict[tuple[str, str, tuple[Framed, ...]], int] = {}
        self._positions: dict[str, _Position] = {}
        self._familiarity: dict[int, float] = {}  # by a stem's morph
        self.syllables: dict[Framed, int] = {}
        self.stem_morphs: dict[int, Allomorph] = {}  # by node
        self.lead = 0  # steps that the forms need to pick a stem's morph
        stems = self._words.stems
        for stem, familiarity in zip(stems, familiarities([stem.frequency for stem in stems]), strict=True):
            self._add_stem(stem, familiarity)
            graph.check_size(stem.name.span)
        self._add_frequencies()
        for slot in self._words.slots:
            graph.check_size(slot.name.span, more_links=len(slot.allomorphs) ** 2)
            for allomorph, context in self._rivals(slot):
                weight = graph.required("morphemes", "weight", slot.name.span)
                graph.link(context, self._morph(slot.name.text, allomorph), weight)

    def _rivals(self, entry: Entry, classes: tuple[int, ...] | None = None) -> list[tuple[Allomorph, int]]:
        """Each morph with the node that picks it. A stem's own classes are known, and need no nodes."""
        rivals, conditions = [], []
        for allomorph in entry.allomorphs:
            condition = allomorph.morph.condition
            left = condition if classes is None else self._words.conditions.given(condition, classes)
            if left is not False:
                rivals.append(allomorph)
                conditions.append(NONE if left is True else left)
            if left is True:
                break
        return list(zip(rivals, self._contexts.choose(tuple(conditions)), strict=True))

    def _add_stem(self, stem: Entry, familiarity: float) -> None:
        graph, span = self._graph, stem.name.span
        node = graph.node("stems", stem.name.text)
        graph.frequency[node] = stem.frequency
        graph.familiarity[node] = familiarity
        morphs = {}
        for allomorph, context in self._rivals(stem, stem.classes):
            morph = morphs[allomorph.morph.spelling, allomorph.syllables] = self._morph(STEM, allomorph)
            self.stem_morphs[morph] = allomorph
            self._familiarity[morph] = max(familiarity, self._familiarity.get(morph, 0))
            gate = NONE if context == ALWAYS else context
            graph.link(node, morph, graph.required("morphemes", "weight", span), gate=gate)
            graph.link(node, morph, graph.setting("morphemes", "frequency_weight"), familiarity, gate)
            self.lead = max(self.lead, self._contexts.delays.get(context, 0))
        for morph in morphs.values():
            graph.feed_back(morph, node, "stems")
        class_nodes = self._contexts.tag_nodes[len(self._contexts.tag_nodes) - len(stem.classes) :]
        for nodes, value in zip(class_nodes, stem.classes, strict=True):
            graph.link(node, nodes[value], graph.required("classes", "weight", span))

    def _add_frequencies(self) -> None:
        """Homophones share a morph, so a rare one has the frequency of the commonest."""
        weight = self._graph.setting("syllables", "frequency_weight")
        if weight == NONE:
            return
        for morph, allomorph in self.stem_morphs.items():
            for framed in allomorph.syllables:
                self._graph.link(morph, self.syllables[framed], weight, self._familiarity[morph])

    def _morph(self, slot: str, allomorph: Allomorph) -> int:
        key = (slot, allomorph.morph.spelling, allomorph.syllables)
        if key not in self._morphs:
            graph = self._graph
            node = self._morphs[key] = graph.fresh_node(
                f"morphemes.{slot}", allomorph.morph.spelling or "nothing"
            )
            controls = graph.model.chains.positions.get(slot, [])
            vote(graph, node, controls, tuple(framed.position for framed in allomorph.syllables))
            for framed in allomorph.syllables:
                position = self._position(controls, framed.position, allomorph.at)
                syllable = self._syllable(framed, position.control)
                graph.link(node, syllable, position.weight)
                graph.feed_back(syllable, node, "morphemes")
        return self._morphs[key]

    def _position(self, controls: list[tree.Control], name: str, needed_at: tree.Name) -> _Position:
        if name not in self._positions:
            rank = [control.name.text for control in controls].index(name)
            weight = self._graph.required("syllables", "weight", needed_at.span)
            everywhere = [c.name.text for slot in self._graph.model.chains.positions.values() for c in slot]
            if weight != NONE and (steps := everywhere.index(name)):
                formula = ("syllables.weight", "syllables.gradient", float(steps), "^", "*")
                weight = self._graph.parameters.derived(*formula)
            self._positions[name] = _Position(controls[rank], weight)
        return self._positions[name]

    def _syllable(self, framed: Framed, position: tree.Control) -> int:
        if framed not in self.syllables:
            graph = self._graph
            node = self.syllables[framed] = graph.fresh_node(f"syllables.{framed.position}", framed.name)
            assert position.through
            lower = graph.model.chains.chains[position.through.text].controls
            control = graph.node("controls", framed.position)
            vote(graph, node, lower, tuple(slot for slot, _ in framed.slots), gate=control)
            gate = control if graph.model.pools["syllables"].gated else NONE
            share = 1 / max(1, len(framed.slots)) if graph.model.pools["syllables"].averaged else 1
            for slot, symbol in framed.slots:
                for sound in self._words.phonology.archiphonemes.get(symbol, (symbol,)):
                    phoneme = graph.node(f"phonemes.{slot}", sound)
                    graph.link(
                        node, phoneme, graph.required("phonemes", "weight", position.name.span), gate=gate
                    )
                    graph.feed_back(phoneme, node, "syllables", share)
        return self.syllables[framed]

    def morphology(self, final: Ints) -> Morphology:
        words, nodes = self._words, self._graph.pools["stems"]
        numbers = {stem.name.text: number for number, stem in enumerate(words.stems)}
        dimensions = (
            Dimension(d.name.text, d.kind, tuple(tag.text for tag in d.tags), int(final[tags[0]]))
            for d, tags in zip(words.conditions.dimensions, self._contexts.tag_nodes, strict=True)
        )
        stems = (
            Stem(
                name,
                int(final[nodes[name]]),
                stem.classes,
                stem.morphs,
                numbers.get(words.competitors.get(name, ""), NONE),
            )
            for name, stem in zip(numbers, words.stems, strict=True)
        )
        return Morphology(
            words.phonology,
            tuple(dimensions),
            tuple(words.conditions.table),
            words.forbidden,
            tuple(stems),
            tuple(Slot(slot.name.text, slot.morphs) for slot in words.slots),
            words.stem_place,
        )
