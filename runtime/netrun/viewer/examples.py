"""Scenes for examples, whose patterns need not be words: what the outputs were after each event, and should have been."""

from collections.abc import Iterator

import numpy as np
from attrs import evolve

from netc.base.errors import listing
from netc.ir.arrays import Floats
from netrun.engine.simulator import Simulator
from netrun.tasks.replay import unit_names
from netrun.tasks.scoring import chosen_uses, presented, scores
from netrun.tasks.sets import ExampleSet
from netrun.viewer.layers import add_ticks
from netrun.viewer.scene import Note, Scene

_MOST_EVENTS = 6  # that get a note
_LEADERS = 3


def example_scenes(
    simulator: Simulator, examples: ExampleSet, task: str | None, most: int
) -> Iterator[Scene]:
    """Of the source's first task, unless one is named."""
    network, ticks = simulator.network, simulator.presenter.ticks
    assert examples.examples
    use = chosen_uses(network, task)[0]
    few = evolve(
        examples,
        **{name: getattr(examples, name)[:most] for name in ("names", "labels", "cells", "rows")},
        accepted={column: words[:most] for column, words in examples.accepted.items()},
    )
    found = presented(simulator, few, use, network.layout.layers)
    output = [index for index in network.task.ported if index in use.wanted][-1]
    name = network.groups[output].name
    units = unit_names(network, output, found.responses[output].shape[1])
    shown = examples.examples.targets.get(name)
    edges = np.cumsum([0, *np.diff(examples.examples.first_event)[list(few.rows)]])
    for place, row in enumerate(scores(simulator, few, use.name or None)):
        scene = Scene(str(place + 1), few.names[place], is_wrong=row.get("correct") is False)
        activations = {index: own[place] for index, own in found.activations.items()}
        steps = len(activations[output])
        word = "time" if simulator.presenter.settles else "event"
        add_ticks(scene, simulator, activations, [f"{word} {(step + 1) / ticks:g}" for step in range(steps)])
        result = {True: "Got “{}” right", False: "Did not match every target of “{}”", None: "Ran “{}”"}[
            row.get("correct")
        ]
        in_task = f" in the task {use.name}" if use.name else ""
        scene.verdict = result.format(few.names[place]) + (
            f"{in_task}, with an error of {row['error']:.2g}." if shown else "."
        )
        events = range(edges[place], edges[place + 1])
        for number, event in enumerate(events[:_MOST_EVENTS]):
            levels = found.responses[output][event]
            when = f"After event {number + 1}" if len(events) > 1 else "At its end"
            text = f"{when}, the strongest units of {name} were {_leaders(units, levels)}"
            if shown and (targets := np.nan_to_num(shown.at(found.events[[event]])[0])).any():
                due = [f"“{units[unit]}”" for unit in np.flatnonzero(targets >= targets.max() / 2)]
                text += f"; its target was {listing(due, 'and', 6)}"
            labels = [f"{name}.{units[unit]}" for unit in np.argsort(-levels, kind="stable")[:_LEADERS]]
            moment = number if steps == len(events) else steps - 1 if number == len(events) - 1 else None
            scene.notes.append(Note(f"{text}.", moment, labels))
        yield scene


def _leaders(units: list[str], levels: Floats) -> str:
    order = np.argsort(-levels, kind="stable")[:_LEADERS]
    return listing([f"“{units[unit]}” ({levels[unit]:.2f})" for unit in order], "and")
