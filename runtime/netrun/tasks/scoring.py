"""Marks each example of a set: whether it was right, its error and its latency."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from statistics import fmean

import numpy as np

from netc.base.errors import NetcError, unknown
from netc.base.notices import Progress, no_progress
from netc.base.results import Row
from netc.ir.alphabet import Word
from netc.ir.arrays import Floats
from netc.ir.groups import Activation
from netc.ir.network import CRITERION, Network
from netc.ir.parameters import calculate, written
from netc.ir.slots import Slotted
from netc.ir.task import Use
from netc.ir.vectors import Tokens
from netrun.engine.events import usual_use
from netrun.engine.presenting import Presented
from netrun.engine.simulator import Simulator
from netrun.engine.trials import Showing, Trial
from netrun.kernels.arrays import Array
from netrun.tasks.reading import Reading
from netrun.tasks.rows import require_latencies
from netrun.tasks.sets import ExampleSet


def chosen_uses(network: Network, task: str | None) -> Sequence[Use]:
    """One of the source's tasks, or all of them."""
    uses = {use.name: use for use in network.task.uses}
    if task is not None and task not in uses:
        raise NetcError(unknown("task", task, uses) if uses else f"{network.name} declares no tasks")
    return [uses[task]] if task is not None else list(uses.values()) or [usual_use(network)]


def scores(
    simulator: Simulator, examples: ExampleSet, task: str | None = None, progress: Progress = no_progress
) -> list[Row]:
    """A row for each example in each task. `correct` is None where there is no target."""
    rows = []
    for use in chosen_uses(simulator.network, task):
        if examples.examples:
            marks = _of_events(simulator, examples, use, presented(simulator, examples, use, (), progress))
        else:
            marks = _of_words(simulator, examples, progress)
        about = {"task": use.name} if use.name else {}
        for name, label, mark in zip(examples.names, examples.labels, marks, strict=True):
            rows.append({"example": name, "set": label, **about, **mark})
    return rows


def presented(
    simulator: Simulator,
    examples: ExampleSet,
    use: Use,
    probes: Collection[int],
    progress: Progress = no_progress,
) -> Presented:
    assert examples.examples
    for group in (simulator.network.groups[index] for index in use.given):
        if group.name not in examples.examples.inputs:
            raise NetcError(
                f"{examples.name} gives '{group.name}' no inputs, and the task '{use.name}' clamps it"
            )
    return simulator.presenter.present(
        examples.examples, examples.rows, examples.names, use, probes, progress
    )


def _against(said: Word, accepted: Sequence[Word]) -> Row:
    """By the nearest of the words that are listed."""
    from rapidfuzz.distance import Levenshtein

    if not accepted:
        return {"output": " ".join(said)}
    edits = [0] if said == accepted[0] else [Levenshtein.distance(said, word) for word in accepted]
    intended = accepted[edits.index(min(edits))]
    return {
        "correct": said == intended,
        "output": " ".join(said),
        "intended": " ".join(intended),
        "edits": min(edits),
        "length": len(intended),
    }


def _of_words(simulator: Simulator, examples: ExampleSet, progress: Progress) -> list[Row]:
    network = simulator.network
    task = Reading(network)
    places = [place for place in range(len(examples.names)) if place not in examples.problems]
    trials = []
    for place in places:
        symbols = {port: examples.cells[place][network.codings[port].alphabet.column] for port in task.ports}
        trials.append(Trial((examples.names[place], ""), target=Showing(symbols)))
    responses = simulator.run(trials, progress=progress) if trials else None
    outcomes = {
        p: own[0] for p, own in zip(places, responses.outcomes if responses else (), strict=True) if own
    }
    require_latencies(simulator, list(outcomes.values()))
    accepted = examples.accepted.get(task.output.alphabet.column)
    rows = []
    for place in range(len(examples.names)):
        outcome = outcomes.get(place)
        row = _against(
            outcome.said if outcome else (), list(map(task.as_taught, accepted[place] if accepted else ()))
        )
        row |= {"error": row.get("edits"), "latency": outcome and outcome.latency}
        rows.append(row | ({"problem": examples.problems[place]} if place in examples.problems else {}))
    return rows


def _of_events(simulator: Simulator, examples: ExampleSet, use: Use, found: Presented) -> list[Row]:
    network = simulator.network
    assert examples.examples
    counts = np.diff(examples.examples.first_event)[list(examples.rows)]
    latencies = np.broadcast_to(
        calculate(simulator.latency, {**simulator.values, **found.measures}), len(counts)
    )
    if not np.isfinite(latencies[found.ended]).all():
        raise NetcError(
            f"{network.name}: the latency {written(simulator.latency)} gives no number for some examples"
        )
    outputs = [index for index in network.task.ported if index in use.wanted]
    marks = {output: _of_output(simulator, examples, output, found, counts) for output in outputs}
    has_several = sum(group.is_output for group in network.groups) > 1
    rows = []
    for place, (latency, ended) in enumerate(zip(latencies.tolist(), found.ended.tolist(), strict=True)):
        own = {network.groups[output].name: marks[output][place] for output in outputs}
        judged = [mark for mark in own.values() if "correct" in mark]
        row = marks[outputs[-1]][place] | {"latency": latency if ended else None}
        if judged:
            row = row | {
                "correct": all(m["correct"] for m in judged),
                "error": sum(m["error"] for m in judged),
            }
        for name, mark in own.items() if has_several else ():
            row = row | {f"{name}_correct": mark.get("correct"), f"{name}_error": mark.get("error")}
        if place in examples.problems:  # it ran without its word
            kept = {key: row[key] for key in ("intended", "length") if key in row}
            row = {"correct": False} if judged else {}
            row |= kept | {"edits": kept.get("length"), "latency": None, "problem": examples.problems[place]}
        rows.append(row)
    return rows


def _of_output(
    simulator: Simulator, examples: ExampleSet, output: int, found: Presented, counts: Array
) -> list[Row]:
    assert examples.examples
    group = simulator.network.groups[output]
    port = simulator.network.layer_ports[group.port]
    responses = found.responses[output]
    shown = examples.examples.targets.get(group.name)
    targets = shown.at(found.events) if shown else np.full_like(responses, np.nan)
    has_target = ~np.isnan(targets).all(axis=1)
    is_right = has_target & _are_near(
        responses, targets, getattr(group.rule, "activation", None), simulator.values[CRITERION]
    )
    starts = np.cumsum(counts) - counts
    lasts = starts + counts - 1
    words: list[Row] = [{}] * len(counts)
    if isinstance(port, Tokens):
        tokens = port.tokens(responses)
        is_right = has_target & (np.array(tokens) == np.array(port.tokens(np.nan_to_num(targets))))
        words = [
            {"output": " ".join(tokens[start : last + 1])} for start, last in zip(starts, lasts, strict=True)
        ]
    elif isinstance(port, Slotted):
        listed = examples.accepted.get(port.alphabet.column, [[]] * len(counts))
        pairs = zip(port.words(responses[lasts]), listed, strict=True)
        words = [_against(said, list(map(port.spoken, accepted))) for said, accepted in pairs]
    scored, right = (np.add.reduceat(flags.astype(int), starts).tolist() for flags in (has_target, is_right))
    rows = []
    for place, error in enumerate(found.errors[output].tolist()):
        row: Row = {"correct": right[place] == scored[place], "error": error} if scored[place] else {}
        if counts.max() > 1:
            row |= {"events": scored[place], "events_correct": right[place]}
        rows.append(row | words[place])
    return rows


def _are_near(responses: Floats, targets: Floats, activation: Activation | None, criterion: float) -> Array:
    """With softmax, the strongest unit must have the highest target."""
    if activation == Activation.SOFTMAX:
        return np.asarray(targets[np.arange(len(targets)), responses.argmax(axis=1)] == targets.max(axis=1))
    return np.asarray(~(abs(responses - targets) >= criterion).any(axis=1))


def summarised(rows: Iterable[Row], keys: Sequence[str], network: Network) -> list[Row]:
    """A row for each combination of some columns. Its latency is that of the examples that were not wrong."""
    outputs = [group.name for group in network.groups if group.is_output]
    groups = defaultdict(list)
    for row in rows:
        groups[tuple((key, row[key]) for key in keys if key in row)].append(row)
    summaries = []
    for key, own in groups.items():
        summary: Row = dict(key)
        if judged := [row for row in own if row.get("correct") is not None]:
            correct = sum(row["correct"] for row in judged)
            summary |= {"examples": len(judged), "correct": correct, "accuracy": correct / len(judged)}
            errors = [row["error"] for row in judged if "error" in row]
            summary["error"] = fmean(errors) if errors else None
        else:
            summary["examples"] = len(own)
        times = [
            row["latency"] for row in own if row.get("correct") is not False and row["latency"] is not None
        ]
        summary["latency"] = fmean(times) if times else None
        for rate, part, whole in (
            ("phoneme_error_rate", "edits", "length"),
            ("event_accuracy", "events_correct", "events"),
        ):
            if total := sum(row.get(whole, 0) for row in own):
                summary[rate] = sum(row.get(part) or 0 for row in own) / total
        for output in outputs if len(outputs) > 1 else ():
            if marks := [row[f"{output}_correct"] for row in own if row.get(f"{output}_correct") is not None]:
                summary[f"{output}_accuracy"] = fmean(marks)
        summaries.append(summary)
    splits = {split: place for place, split in enumerate(network.corpus.splits)}  # in the source's order
    return sorted(summaries, key=lambda summary: splits.get(summary.get("set", ""), len(splits)))
