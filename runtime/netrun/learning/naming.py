"""`netrun.name` and `netrun.decide`: responses, latencies and activations from a trained network."""

import os
from collections.abc import Mapping, Sequence

import numpy as np
from attrs import Factory, frozen

from netc.base.errors import NetcError, normal, unknown
from netc.base.files import PathLike
from netc.base.notices import Progress, log, no_progress
from netc.base.results import Row, Table, carried
from netc.base.tables import read_table
from netc.ir.layers import Operation
from netc.ir.network import Network
from netrun.learning.model import Model, Response, written
from netrun.lesions import Lesion

WORD_HEADINGS = ("spelling", "words", "item", "stimulus", "nonword", "string", "orthography", "target")
NAMING, DECISION, ACTIVATIONS = "naming", "decision", "activations"  # kinds of result


@frozen
class Stimulus:
    text: str
    place: str = ""  # file and line
    columns: dict[str, str] = Factory(dict)  # the rest of its row


Stimuli = str | os.PathLike[str] | Sequence[str | Stimulus]


def stimuli_from(words: Stimuli) -> list[Stimulus]:
    """One word, a list of them, or the path of a list or table (as a Path, since a str is a word)."""
    if isinstance(words, os.PathLike):
        table = read_table(words, {"word": WORD_HEADINGS}, or_list=True)
        table.announce()
        return [Stimulus(r.cells["word"], table.place(r), table.others(r, ["word"])) for r in table.records]
    return [
        Stimulus(normal(word)) if isinstance(word, str) else word
        for word in ([words] if isinstance(words, str) else words)
    ]


def item_rows(
    stimuli: Sequence[Stimulus], response: Response, results: Mapping[str, Sequence[object]]
) -> tuple[tuple[str, ...], list[Row]]:
    """The columns and a row for each stimulus. `results` has a value for each word that could be read."""
    columns = ("word", *results, "note", "problem")
    rows: list[Row] = [{"word": stimulus.text, **carried(stimulus.columns, columns)} for stimulus in stimuli]
    others = tuple(name for name in rows[0] if name != "word") if rows else ()
    for name, values in results.items():
        for place, value in zip(response.read, values, strict=True):
            rows[place][name] = value
    for place, note in response.notes.items():
        rows[place]["note"] = note
    for place, problem in response.problems.items():
        rows[place]["problem"] = problem
        log.warning(f"{stimuli[place].place or f'word {place + 1}'}: {problem}")
    return (*columns, *others), rows


def name(
    network: Network | PathLike | None,
    words: Stimuli,
    *,
    weights: PathLike | None = None,
    latency: str | None = None,
    parameters: Mapping[str, float] | None = None,
    lesions: Sequence[str | Lesion] = (),
    seed: int | None = None,
    threads: int | None = None,
    progress: Progress = no_progress,
) -> Table:
    """Read words aloud: a row for each. One that cannot be read gets the reason, and the rest go on."""
    stimuli, model = stimuli_from(words), Model(network, weights, parameters, latency, threads, lesions, seed)
    response = model.respond([stimulus.text for stimulus in stimuli], progress=progress)
    said = [" ".join(word) for word in response.readings.said]
    results = {"pronunciation": said, "latency": model.latencies(response.readings).tolist()}
    return Table(*item_rows(stimuli, response, results), model.provenance, kind=NAMING)


def decide(
    network: Network | PathLike | None,
    words: Stimuli,
    *,
    weights: PathLike | None = None,
    parameters: Mapping[str, float] | None = None,
    lesions: Sequence[str | Lesion] = (),
    seed: int | None = None,
    threads: int | None = None,
    progress: Progress = no_progress,
) -> Table:
    """Call each string a word or a nonword, with a latency for either answer."""
    stimuli, model = stimuli_from(words), Model(network, weights, parameters, None, threads, lesions, seed)
    response = model.respond([stimulus.text for stimulus in stimuli], progress=progress)
    is_word, latencies = model.decisions(response.readings)
    results = {"decision": np.where(is_word, "word", "nonword").tolist(), "latency": latencies.tolist()}
    measure = {"latency_measure": "; ".join(map(written, model.spec.decision[1:]))}
    return Table(*item_rows(stimuli, response, results), model.provenance | measure, kind=DECISION)


def activations(
    network: Network | PathLike | None,
    words: Stimuli,
    layer: str,
    *,
    weights: PathLike | None = None,
    parameters: Mapping[str, float] | None = None,
    lesions: Sequence[str | Lesion] = (),
    seed: int | None = None,
    threads: int | None = None,
) -> Table:
    """A layer's activations while words are read: a row for each word and step, and a column for each unit."""
    stimuli, model = stimuli_from(words), Model(network, weights, parameters, None, threads, lesions, seed)
    layers = {
        model.spec.layers[index].name: index
        for index in sorted(model.reader.runs)
        if model.spec.layers[index].operation != Operation.WORD_NODES
    }
    if layer not in layers:
        raise NetcError(unknown("layer", layer, layers))
    index, coding = layers[layer], model.spec.layers[layers[layer]].coding
    units = (
        model.spec.codings[coding].units if coding >= 0 else range(1, model.reader.machine.sizes[index] + 1)
    )
    columns = ("word", "item", "step", *(f"{layer}_{str(unit).strip('<>')}" for unit in units))
    response = model.respond([stimulus.text for stimulus in stimuli], [index])
    rows = [
        dict(zip(columns, (stimuli[place].text, place + 1, step, *values), strict=True))
        for place, steps in zip(response.read, response.readings.activations[index], strict=True)
        for step, values in enumerate(steps.tolist(), 1)
    ]
    return Table(columns, rows, model.provenance, kind=ACTIVATIONS)


def accuracy(
    network: Network | PathLike | None, *, weights: PathLike | None = None, threads: int | None = None
) -> Table:
    """The share of each of the corpus's sets that is said exactly right."""
    model = Model(network, weights, threads=threads)
    rows = []
    for name in model.spec.corpus.sets:
        if words := model.spec.corpus.distinct_rows(name):
            correct = sum(model.right(words, model.read_rows(words).said))
            rows.append(
                {"set": name, "words": len(words), "correct": correct, "accuracy": correct / len(words)}
            )
    return Table.of(rows, model.provenance, kind="accuracy")
