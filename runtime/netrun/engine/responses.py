"""All that comes out of a network."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from attrs import Factory, define

from netc.ir.alphabet import Word
from netc.ir.arrays import Floats
from netrun.kernels.arrays import Array


class Selection(NamedTuple):
    node: int  # a syllable of the whole network
    after: int  # sounds that had been said


@define
class Outcome:
    """The runs of one trial that gave the same output at the same time."""

    said: Word
    stalled: bool  # it did not come to an end by itself
    latency: float | None
    count: int
    steps: int  # of all these runs together
    first_run: int
    decision: str = ""  # word or nonword, if the network decides
    decision_latency: float | None = None
    decided_at: int | None = None  # the step at which a race beside the chains was won
    selected: tuple[Selection, ...] = ()
    numbers: Array | None = None  # of its runs, if they are kept apart and are several


class Candidates(NamedTuple):
    """Some word nodes, as [word, place]."""

    units: Array
    activations: Array


@define
class Readings:
    """What the layers made of each word."""

    said: list[Word]
    ended: Array
    measures: dict[str, Array]
    activations: dict[int, list[Floats]] = Factory(dict)  # by probed group; each is [step, unit]
    candidates: dict[int, Candidates] = Factory(dict)  # by group of word nodes that drives a pool


@define
class Responses:
    outcomes: list[list[Outcome]]  # by trial
    readings: Readings | None = None  # of the targets, in the first run
    problems: dict[int, str] = Factory(dict)  # why a trial has no outcomes


def merged(outcomes: Iterable[Outcome]) -> list[Outcome]:
    """With those that are alike counted together."""
    found: dict[object, Outcome] = {}
    for new in outcomes:
        known = found.setdefault(
            (new.said, new.selected, new.stalled, new.latency, new.decision, new.decision_latency), new
        )
        if known is not new:
            known.count += new.count
            known.steps += new.steps
            known.first_run = min(known.first_run, new.first_run)
    return list(found.values())


def joined(parts: Iterable[Candidates]) -> Candidates:
    return Candidates(*map(np.concatenate, zip(*parts, strict=True)))
