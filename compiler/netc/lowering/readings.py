"""The pools that follow what the layers read: a node for each word, and a pool for each step of an output."""

from collections.abc import Iterator

from netc.base.diagnostics import Span
from netc.checking.chains import END
from netc.checking.words import familiarities
from netc.ir import coding as codings
from netc.ir.groups import Radial
from netc.ir.network import Network
from netc.ir.projections import Projection, Stepped, Strongest, Timing
from netc.lowering.graph import Graph, origin_of
from netc.syntax import tree

CORPUS = "corpus"  # as the table of a link, it joins each word to its sounds


class ReadPools:
    """`network` has just the layers."""

    def __init__(self, graph: Graph, network: Network) -> None:
        self._graph = graph
        self._network = network
        self._layers = {group.name: index for index, group in enumerate(network.groups)}
        self._of_words: dict[str, tree.Link] = {}  # by pool
        self._spoken: set[str] = set()  # those of them that are linked to their sounds
        sounds = graph.model.chains.sounds
        self._controls = sounds.controls if sounds else []
        self._of_sounds = [f"phonemes.{control.name.text}" for control in self._controls]
        for pool, control in zip(self._of_sounds, self._controls, strict=True):
            self._add_sounds(pool, control.name.span)
        for link in filter(self.is_from_word_nodes, graph.model.program.all(tree.Link)):
            self._add_words(link)

    @property
    def _coding(self) -> codings.Coding:
        return self._network.codings[self._network.groups[self._network.task.reading].port]

    def _add_sounds(self, pool: str, span: Span) -> None:
        if END in self._coding.units:
            self._graph.report.error(
                span, f"'{END}' names the end of a word here, so no sound can be called so"
            )
            self._graph.report.stop_on_errors()
        for unit in self._coding.units:
            self._graph.node(pool, END if unit == codings.END else unit)

    def is_from_word_nodes(self, link: tree.Link) -> bool:
        layer = self._graph.model.layers.get(link.senders[0].text)
        return layer is not None and isinstance(layer.rule, Radial)

    def _add_words(self, link: tree.Link) -> None:
        graph, corpus = self._graph, self._network.corpus
        pool = link.receivers[0]
        is_plain = link.arrow.text == "->" and not (link.rows or link.back or link.timing or link.gate)
        if len(link.senders) + len(link.receivers) > 2 or not is_plain:
            hint = f"write: link {link.senders[0].text} -> POOL weight 0.1"
            graph.report.error(link.arrow.span, "word nodes drive one pool, by a plain link", hint)
        elif pool.text not in graph.model.pools:
            declared = [name for name, settings in graph.model.pools.items() if settings.name]
            graph.report.unknown(pool.span, "pool", pool.text, declared)
        elif pool.text in self._of_words:
            title = (
                f"'{pool.text}' is driven by word nodes already, at {self._of_words[pool.text].arrow.span}"
            )
            graph.report.error(
                link.arrow.span, title, "remove one link; a weight that is a parameter can be restated"
            )
        elif pool.text in graph.pools or self._has_own_nodes(pool.text):
            title = f"'{pool.text}' gets a node for each word, so it can have no others"
            graph.report.error(pool.span, title, "declare another pool for this link")
        else:
            rows = corpus.rows()
            nodes = [graph.fresh_node(pool.text, corpus.words[row]) for row in rows]
            counts = corpus.frequency[rows].tolist()
            graph.frequency |= zip(nodes, counts, strict=True)
            graph.familiarity |= zip(nodes, familiarities(counts), strict=True)
            graph.check_size(pool.span)
            self._of_words[pool.text] = link
            return
        graph.report.stop_on_errors()  # a whole pool is missing

    def _has_own_nodes(self, pool: str) -> bool:
        statements = self._graph.model.program.statements
        return any(isinstance(s, tree.Nodes | tree.TableNodes) and s.pool.text == pool for s in statements)

    def is_by_corpus(self, link: tree.Link) -> bool:
        return link.rows is not None and link.rows.table.text == CORPUS not in self._graph.model.tables

    def pronunciations(
        self, link: tree.Link, senders: list[int | str], receivers: list[int | str]
    ) -> Iterator[tuple[int, list[int]]]:
        """Each word's node, and the nodes of its sounds and of its end."""
        graph, corpus = self._graph, self._network.corpus
        assert link.rows
        words = next((pool for pool in self._of_words if senders == [pool]), None)
        if not words or not self._of_sounds or receivers != self._of_sounds or link.rows.columns:
            title = "the corpus links a pool that word nodes drive to the sounds of an output"
            graph.report.error(
                link.rows.table.span, title, "write: link WORDS -> phonemes with corpus weight 1"
            )
            return
        self._spoken.add(words)
        pools = [graph.pools[pool] for pool in self._of_sounds]
        spoken = map(self._coding.spoken, corpus.symbols(self._coding.alphabet.column, corpus.rows()))
        for (word, node), sounds in zip(graph.pools[words].items(), spoken, strict=True):
            if len(sounds) >= len(pools):
                title = (
                    f"'{word}' has {len(sounds)} sounds and an end, but the chain has room for {len(pools)}"
                )
                graph.report.error(self._controls[0].name.span, title, "add control nodes")
                return
            yield node, [pool[sound] for pool, sound in zip(pools, (*sounds, END), strict=False)]

    def warn_of_unspoken_words(self) -> None:
        """A link between the whole pools reaches every sound alike."""
        for pool in self._of_words.keys() - self._spoken:
            span = self._graph.link_spans.get((pool, self._of_sounds[0])) if self._of_sounds else None
            if span:
                title = "this joins every word to every sound, so no word drives its own"
                self._graph.report.warn(span, title, "write 'with corpus' before the weight")

    def projections(self) -> Iterator[Projection]:
        graph = self._graph
        for pool, link in self._of_words.items():
            layer = link.senders[0].text
            count = graph.parameters.find(f"{layer}.strongest")
            if count < 0:
                graph.report.error(link.senders[0].span, "the word nodes of a part cannot drive a pool")
            strongest = Strongest(graph.parameters.index_of(link.weight), count)
            origin = origin_of(link.arrow.span)
            yield Projection(self._layers[layer], graph.pool_index(pool), strongest, Timing.HELD, origin)
        for step, (pool, control) in enumerate(zip(self._of_sounds, self._controls, strict=True)):
            settings = (
                graph.setting("phonemes", name) for name in ("confidence", "temperature", "strongest")
            )
            stepped = Stepped(step, graph.required("phonemes", "evidence", control.name.span), *settings)
            origin = origin_of(control.name.span)
            yield Projection(self._network.task.reading, graph.pool_index(pool), stepped, Timing.HELD, origin)
