"""A network's training set, as the kernel takes it."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from netc.data.aligning import shares_of
from netc.ir.network import TICKS, Network
from netc.ir.recipe import Phase
from netrun.engine.events import Courses, usual_use
from netrun.engine.patterns import code_words
from netrun.kernels.noise import stream_key
from netrun.kernels.unrolled.layout import Sequences


class Material(NamedTuple):
    rows: list[int]  # of the corpus
    by_ticks: dict[int, Sequences]  # phases can differ in how finely they divide time


def ticks_of(phase: Phase, values: Mapping[str, float]) -> int:
    return int(phase.numbers(values).ticks or values.get(TICKS, 1))


def material_of(network: Network, values: Mapping[str, float]) -> Material:
    corpus, codings = network.corpus, network.codings
    rows = corpus.rows()
    if corpus.examples:
        courses = Courses(network, values, corpus.examples, rows, network.task.uses or [usual_use(network)])
        keys = np.array([stream_key(0, str(place)) for place in range(len(rows))], np.uint64)
        counts = dict.fromkeys(ticks_of(phase, values) for phase in network.phases)
        return Material(rows, {ticks: courses.sequences(ticks, keys) for ticks in counts})
    # In the order of their inputs, so that words which begin alike lie side by side in a batch.
    leading = next(coding for coding in codings if coding.role == "input")
    chunks = dict(zip(rows, map(leading.chunks, corpus.symbols(leading.alphabet.column, rows)), strict=True))
    rows.sort(key=chunks.__getitem__)
    symbols = {index: corpus.symbols(coding.alphabet.column, rows) for index, coding in enumerate(codings)}
    shares = {index: shares_of(coding, corpus, rows) for index, coding in enumerate(codings) if coding.along}
    return Material(
        rows, {1: code_words(codings, symbols, [corpus.words[row] for row in rows], shares=shares)}
    )
