"""Turns what the layers made of some words into inputs that are held on the pools."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from netc.base.errors import NetcError
from netc.ir.arrays import NONE
from netc.ir.network import Network
from netc.ir.parameters import calculate, written
from netc.ir.ports import Manner
from netc.ir.projections import Projection, Stepped, Strongest
from netrun.engine.damage import Damage
from netrun.engine.responses import Readings
from netrun.engine.trials import FOREVER, Showing, Trials
from netrun.kernels.arrays import Array
from netrun.kernels.ticks.layout import EVENT

_LEAST_PROBABILITY = 1e-30


class _Held(NamedTuple):
    words: Array  # for each event, the place of its word among those that were read
    events: Array  # EVENT


def with_held(
    damage: Damage, values: Mapping[str, float], trials: Trials, targets: Readings, primes: Readings
) -> Trials:
    """The trials with their held events. `primes` has a reading for each trial that has a prime."""
    parts = [*_measured_inputs(damage.network, values, targets)]
    parts += _drives(damage, values, targets, [trial.target for trial in trials if trial.target])
    primed = np.flatnonzero([trial.prime is not None for trial in trials])
    if len(primed):
        shown = [trial.prime for trial in trials if trial.prime]
        parts += [_Held(primed[part.words], part.events) for part in _drives(damage, values, primes, shown)]
    if not parts:
        return trials
    owners = np.concatenate([part.words for part in parts])
    events = np.concatenate([part.events for part in parts])[np.argsort(owners, kind="stable")]
    edges = pairwise([0, *np.cumsum(np.bincount(owners, minlength=len(trials))).tolist()])
    return [
        trial._replace(held=events[start:stop]) for trial, (start, stop) in zip(trials, edges, strict=True)
    ]


def _drives(
    damage: Damage, values: Mapping[str, float], readings: Readings, shown: Sequence[Showing]
) -> Iterator[_Held]:
    """From word nodes and from the steps of an output, for as long as each word is shown."""
    network, numbers = damage.network, list(values.values())
    onsets, durations, strengths = np.array([showing[1:] for showing in shown]).T
    for words, rows, levels in _levels(network, numbers, readings):
        events = np.zeros(len(words), EVENT)
        events["node"] = rows
        events["manner"] = Manner.DRIVE
        events["cue"] = NONE
        events["onset"] = onsets[words]
        events["duration"] = durations[words]
        events["level"] = levels * strengths[words] * damage.drive[rows]
        acts = events["level"] != 0
        yield _Held(words[acts], events[acts])


def _levels(
    network: Network, numbers: list[float], readings: Readings
) -> Iterator[tuple[Array, Array, Array]]:
    """For each drive: its word, its node or whole pool, and its level."""
    outputs = readings.activations[network.task.reading]
    lengths = np.array(list(map(len, outputs)))
    every_step = np.concatenate(outputs)
    for projection in network.projections:
        match projection.form:
            case Strongest(weight):
                units, activations = readings.candidates[projection.sender]
                words = np.arange(len(units))
                yield _flat(
                    words, network.first_node[projection.receiver] + units, numbers[weight] * activations
                )
            case Stepped(step):
                words = np.flatnonzero(lengths > step)
                probabilities = every_step[(np.cumsum(lengths) - lengths)[words] + step]
                yield _flat(words, *_of_step(network, numbers, projection, probabilities))


def _flat(words: Array, rows: Array, levels: Array) -> tuple[Array, Array, Array]:
    return np.repeat(words, rows.shape[1]), rows.ravel(), levels.ravel()


def _of_step(
    network: Network, numbers: list[float], projection: Projection, probabilities: Array
) -> tuple[Array, Array]:
    """Rows and levels as [word, place]: the strongest units' nodes, and then the whole pool."""
    form = projection.form
    assert isinstance(form, Stepped)
    logs = np.log(probabilities.astype(float).clip(_LEAST_PROBABILITY)) / numbers[form.temperature]
    shares = np.exp(logs - logs.max(axis=1, keepdims=True))
    shares /= shares.sum(axis=1, keepdims=True)
    units = np.argsort(-probabilities, axis=1, kind="stable")[:, : int(numbers[form.count])]
    shares = np.take_along_axis(shares, units, axis=1)
    whole = np.full((len(units), 1), len(network.names) + projection.receiver)
    rows = np.hstack([network.first_node[projection.receiver] + units, whole])
    return rows, np.hstack([numbers[form.evidence] * shares, numbers[form.confidence] * shares[:, :1]])


def _measured_inputs(network: Network, values: Mapping[str, float], readings: Readings) -> Iterator[_Held]:
    """Those that the source gives every target."""
    numbers, words = list(values.values()), np.arange(len(readings.said))
    for given in network.task.inputs:
        levels = np.broadcast_to(calculate(given.measured, {**values, **readings.measures}), len(words))
        if not np.isfinite(levels).all():
            raise NetcError(
                f"{network.name}: the input {written(given.measured)} must be a number for every word"
            )
        events = np.zeros((len(words), len(given.nodes)), EVENT)
        events["node"] = given.nodes
        events["manner"] = given.manner
        events["cue"] = given.cue
        events["onset"] = 0 if given.onset == NONE else numbers[given.onset]
        events["duration"] = FOREVER if given.duration == NONE else numbers[given.duration]
        events["level"] = levels[:, None]
        yield _Held(np.repeat(words, len(given.nodes)), events.ravel())
