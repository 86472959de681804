"""`netrun.accuracy`: how a network reads the sets of its own corpus."""

import netc
from netc.base.errors import NetcError
from netc.base.files import PathLike
from netc.base.results import Table
from netc.ir.network import Network
from netrun.engine.conditions import Conditions
from netrun.engine.responses import Responses
from netrun.engine.simulator import Simulator
from netrun.engine.trials import Showing, Trial
from netrun.tasks.reading import Reading


def read_rows(simulator: Simulator, rows: list[int]) -> tuple[Responses, list[bool]]:
    """One run of some rows of the corpus, and whether each was said as it was taught."""
    items = Reading(simulator.network).corpus_items(rows)
    responses = simulator.run([Trial((item.name, ""), target=Showing(item.symbols or {})) for item in items])
    pairs = zip(items, responses.outcomes, strict=True)
    return responses, [bool(outcomes) and outcomes[0].said == item.intended for item, outcomes in pairs]


def accuracy(
    network: Network | PathLike | None, *, weights: PathLike | None = None, threads: int | None = None
) -> Table:
    """The share of each of the corpus's sets that is said exactly right."""
    simulator = Simulator(netc.load(network), Conditions(weights=weights, threads=threads))
    corpus = simulator.network.corpus
    if not corpus.words:
        raise NetcError(
            f"{simulator.network.name} has no corpus; netrun.evaluate scores the words that it knows"
        )
    table = []
    for name in corpus.sets:
        if rows := corpus.distinct_rows(name):
            correct = sum(read_rows(simulator, rows)[1])
            table.append(
                {"set": name, "words": len(rows), "correct": correct, "accuracy": correct / len(rows)}
            )
    return Table.of(table, simulator.provenance(), kind="accuracy")
