"""The task of a network with layers: to read a word at their inputs."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

from attrs import evolve

from netc.base.errors import NetcError
from netc.base.results import Row
from netc.ir.alphabet import Word
from netc.ir.coding import Coding
from netc.ir.network import Network
from netc.ir.phonology import Phonology
from netc.ir.slots import Slotted
from netc.ir.task import CORRECT, OTHER
from netrun.engine.responses import Outcome
from netrun.engine.simulator import Simulator
from netrun.engine.trials import Showing
from netrun.engine.unrolling import WORD_END, read_ports
from netrun.tasks import slips
from netrun.tasks.alignment import Alignment, Spoken
from netrun.tasks.experience import Experience
from netrun.tasks.items import Item, Request
from netrun.tasks.task import Task, refuse_competitor


def require_words(network: Network) -> None:
    inputs = read_ports(network)
    ports = [network.layer_ports[port] for port in (*inputs, network.groups[network.task.reading].port)]
    if not inputs or not all(isinstance(port, Coding) for port in ports):
        raise NetcError(
            f"{network.name} has patterns that are no words; score it with: netrun test {network.name}.net"
        )


class Reading(Task):
    def __init__(self, network: Network) -> None:
        super().__init__(network)
        require_words(network)
        self.slip_columns = ("kind", "unit") if network.task.slips else ()
        self.categories = slips.categories(network.task.slips)
        self.output = network.codings[network.groups[network.task.reading].port]
        self.ports = read_ports(network)
        self._corpus = network.corpus
        self._phonology = network.port(Phonology)

    def item(self, request: Request) -> Item:
        refuse_competitor(request)
        text = request.target
        remarks: list[str] = []
        symbols = {port: self._symbols(port, text, remarks) for port in self.ports}
        row = self._corpus.row_of.get(text.lower())
        if row is not None and self._corpus.set_of[row]:  # it was not trained on
            (due,) = self._corpus.symbols(self.output.alphabet.column, [row])
            remarks += self._output_experience.lacks_syllables(due)
        return Item("".join(symbols[self.ports[0]]), symbols=symbols, note="; ".join(dict.fromkeys(remarks)))

    def prime(self, text: str, target: Item) -> Item:
        return self.item(Request(text))

    def corpus_items(self, rows: list[int]) -> list[Item]:
        """Rows of the corpus as they are, each intended as it was taught."""
        corpus, codings = self._corpus, self._network.codings
        inputs = zip(
            *(corpus.symbols(codings[port].alphabet.column, rows) for port in self.ports), strict=True
        )
        return [
            Item(corpus.words[row], intended, symbols=dict(zip(self.ports, words, strict=True)))
            for row, intended, words in zip(rows, self.taught(rows), inputs, strict=True)
        ]

    def taught(self, rows: list[int]) -> list[Word]:
        """What the output should be for some rows of the corpus."""
        return list(map(self.as_taught, self._corpus.symbols(self.output.alphabet.column, rows)))

    def as_taught(self, word: Word) -> Word:
        word = self.output.spoken(word)
        return (*word[1:], WORD_END) if self.output.ahead else word

    def with_intentions(self, items: Sequence[Item], simulator: Simulator) -> Sequence[Item]:
        """What the intact layers read, unless the corpus has the word and gives it otherwise."""
        if all(item.intended is not None for item in items):
            return items
        readings = simulator.intact().read([Showing(item.symbols or {}) for item in items]).said
        settled = []
        for item, reading in zip(items, readings, strict=True):
            taught = self.pronunciations(item)
            settled.append(evolve(item, intended=taught[0] if taught and reading not in taught else reading))
        return settled

    def pronunciations(self, item: Item) -> list[Word]:
        """All that the corpus gives for its input."""
        assert item.symbols
        return self.taught(self._rows_by_input.get(" ".join(item.symbols[self.ports[0]]), []))

    def vocabulary(self) -> dict[str, float]:
        return {self._corpus.words[row]: float(self._corpus.frequency[row]) for row in self._corpus.rows()}

    def category(self, item: Item, outcome: Outcome) -> str:
        if outcome.said == item.intended or outcome.said in self.pronunciations(item):
            return CORRECT
        if not self._phonology:
            return OTHER
        return self._slipped(item, outcome.said).category(self._network.task.slips)

    def details(self, item: Item, outcome: Outcome) -> Row:
        details = self._slipped(item, outcome.said).details() if self._phonology else {}
        return details | {"real_word": " ".join(outcome.said) in self._outputs}

    def _slipped(self, item: Item, said: Word) -> slips.Slipped:
        assert self._phonology
        alignment = Alignment(self._phonology, [Spoken((), item.intended or ())])
        return slips.Slipped(alignment, [Spoken((), said)])

    def _symbols(self, port: int, text: str, remarks: list[str]) -> Word:
        alphabet, corpus = self._network.codings[port].alphabet, self._corpus
        if alphabet.column != "spelling" and text in corpus.row_of:
            (word,) = corpus.symbols(alphabet.column, [corpus.row_of[text]])
            if "".join(word) != text:
                remarks.append(f"given the corpus's {alphabet.column}, {' '.join(word)}")
        else:
            word = alphabet.read(text)
            if 1 < len(text.split()) < len(word) and not alphabet.by_letter:
                remarks.append("read as one word, without its spaces")
        if isinstance(coding := self._network.codings[port], Slotted) and (fault := coding.fault(word)):
            raise NetcError(f"'{text}' does not fit: {fault}")
        remarks += self._experience[port].lacks(word)
        return word

    @cached_property
    def _rows_by_input(self) -> dict[str, list[int]]:
        rows = defaultdict(list)
        for row, cell in enumerate(
            self._corpus.columns[self._network.codings[self.ports[0]].alphabet.column]
        ):
            rows[cell].append(row)
        return rows

    @cached_property
    def _outputs(self) -> set[str]:
        return set(map(" ".join, self.taught(list(range(len(self._corpus.words))))))

    @cached_property
    def _output_experience(self) -> Experience:
        return Experience(self.output, self._corpus)

    @cached_property
    def _experience(self) -> dict[int, Experience]:
        return {port: Experience(self._network.codings[port], self._corpus) for port in self.ports}
