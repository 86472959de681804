"""Says which word nodes a string matched and, where two routes lead to its sounds, how much each gave."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from netc.base.errors import listing
from netc.ir.groups import Blend, Maximum, Radial
from netc.ir.names import word_pools
from netc.ir.ports import Manner
from netc.ir.projections import Stepped
from netc.ir.stages import Kind
from netrun.kernels.arrays import Array
from netrun.viewer.runs import Contest, Run
from netrun.viewer.scene import Note, Scene, figures

_LEADERS = 3
_SLIGHT = 0.2  # a route's share


class Routes(NamedTuple):
    name: str  # as in "read by ..."
    notes: list[Note]


def routes_of(scene: Scene, run: Run) -> Routes | None:
    """A route's share is its part of the input that favoured the very sounds that were said, until each was."""
    network = run.network
    pools = word_pools(network)
    if not pools or not any(isinstance(projection.form, Stepped) for projection in network.projections):
        return None
    assert run.replay.pools
    events = run.replay.pools.items.events
    events = events[(events["manner"] == Manner.DRIVE) & (events["node"] < len(network.names))]
    words = np.unique(events["node"][np.isin(network.group_of[events["node"]], pools)]).astype(int)
    threshold = float(run.replay.pools.net.pools["threshold"][pools[0]])
    trace = run.activations(words)
    notes = [_matched(scene, run, words, trace, threshold)]
    sounds = [contest for contest in run.contests if contest.kind == Kind.SAY]
    if not sounds:
        return Routes("", notes)
    sent = np.where(trace > threshold, trace, 0)
    lexical = sum(_from_words(run, contest, words, sent) for contest in sounds)
    direct = sum(_from_reading(contest, events) for contest in sounds)
    share = lexical / (lexical + direct) if lexical + direct else 0
    (alone,) = run.simulator.read([run.job.trials(run.simulator)[run.place].target], run=run.number).said
    text = f"The lexical route gave {share:.0%} of the input that chose these sounds, and the direct route {1 - share:.0%}. "
    is_overruled = alone != run.outcome.said and lexical > 0
    text += f"Alone, the direct route reads it {'the same' if alone == run.outcome.said else 'as ' + ' '.join(alone)}."
    notes.append(Note(text))
    if is_overruled or share > 0.5:
        return Routes("the lexical route", notes)
    return Routes("the direct route" if share < _SLIGHT else "both routes", notes)


def _matched(scene: Scene, run: Run, words: Array, trace: Array, threshold: float) -> Note:
    peaks = trace.max(axis=0)
    leaders = np.argsort(-peaks, kind="stable")[:_LEADERS]
    if not len(leaders):
        return Note("No word node was reached.")
    names = [run.network.names[words[place]] for place in leaders]
    labels = run.labels(*words[leaders].tolist())
    moment = scene.zero + run.steps.start
    if peaks[leaders[0]] <= threshold:
        peak, bar = figures(peaks[leaders[0]], threshold)
        text = f"No word node matched well enough to act: the nearest, {names[0]}, rose to {peak}, and needed {bar}."
        return Note(text, moment + int(trace[:, leaders[0]].argmax()), labels)
    passed = int((trace[:, leaders[0]] > threshold).argmax())
    text = f"The word node {names[0]} matched, and passed its threshold of {threshold:g} at step {run.steps[passed]}."
    if others := [name for name, peak in zip(names[1:], peaks[leaders[1:]], strict=True) if peak > threshold]:
        text += f" So did {listing(others, 'and')}."
    return Note(text, moment + passed, labels)


def _from_words(run: Run, contest: Contest, words: Array, sent: Array) -> float:
    senders, weights = run.senders(contest.winner)
    own = np.isin(senders, words)
    totals = sent[: contest.step - run.steps.start].sum(axis=0)
    return float(totals[np.searchsorted(words, senders[own])] @ weights[own])


def _from_reading(contest: Contest, events: Array) -> float:
    own = events[events["node"] == contest.winner]
    return float(own["level"] @ (contest.step - own["onset"]).clip(0, own["duration"]))


def likeness_notes(run: Run) -> Iterator[Note]:
    """For word nodes that are read out by layers, and drive no pool."""
    network = run.job.network
    showing = run.job.trials(run.simulator)[run.place].target
    wanted = Maximum if run.job.decides else Blend
    for reader, group in enumerate(network.groups):
        if not isinstance(group.rule, wanted) or run.replay.pools:
            continue
        (index,) = network.layout.senders(reader)
        assert isinstance(network.groups[index].rule, Radial)
        rows = network.corpus.rows()
        asked = {index: np.arange(len(rows))[None]}
        ((units,), (levels,)) = run.simulator.read([showing], run=run.number, asked=asked).candidates[index]
        leaders = np.argsort(-levels, kind="stable")[:_LEADERS]
        words = [network.corpus.words[rows[unit]] for unit in units[leaders]]
        if wanted is Blend and levels.sum():
            parts = [
                f"{word} ({level / levels.sum():.0%})"
                for word, level in zip(words, levels[leaders], strict=True)
            ]
            yield Note(
                f"It is read as a blend of the words that it looks like: mostly {listing(parts, 'and')}."
            )
        else:
            parts = [f"{word} ({level:.2f})" for word, level in zip(words, levels[leaders], strict=True)]
            yield Note(
                f"The word nodes that it is most like are {listing(parts, 'and')}, where 1 is the word itself."
            )
