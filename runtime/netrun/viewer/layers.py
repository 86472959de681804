"""The layers' part of a scene: a strip for each, what the output read, and where it was least sure."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from netc.base.errors import listing
from netc.ir.arrays import Floats
from netc.ir.groups import Dropout
from netc.ir.names import find_groups
from netc.ir.network import Network
from netc.ir.stages import Once, Symbols
from netc.ir.task import SETTLING
from netrun.engine.simulator import Simulator
from netrun.kernels.arrays import Array
from netrun.tasks.replay import unit_names, watchable_layers
from netrun.viewer.causes import damage
from netrun.viewer.runs import Run
from netrun.viewer.scene import Axis, Node, Note, Pool, Scene, Selection, Sound, Strip, figures

_MOST_UNITS = 640
_LEADERS = 12  # of a layer's named units, which can be plotted
_FAINT = 0.05


def shown_layers(network: Network) -> list[int]:
    return [
        index for index in watchable_layers(network) if not isinstance(network.groups[index].rule, Dropout)
    ]


def _strip(simulator: Simulator, index: int, start: int, activations: Floats) -> Strip:
    network = simulator.network
    group, clock = network.groups[index], network.layout.clocks[index]
    size = activations.shape[1]
    units = unit_names(network, index, size)[:_MOST_UNITS] if group.port >= 0 else None
    role = "input" if group.is_input else "output" if group.port >= 0 else f"{size:,} hidden units"
    if size == 1 and group.port < 0:
        role = "one unit"
    if isinstance(clock, Symbols) and clock.reverse:
        role += ", from right to left"
    lesions = [
        lesion for lesion in simulator.conditions.lesions if index in find_groups(network, lesion.receiver)
    ]
    frames = np.nan_to_num(activations[:, :_MOST_UNITS]).astype(float).clip(-999, 999).round(2).tolist()
    return Strip(group.name, role, start, units, frames, group.port < 0, "; ".join(map(damage, lesions)))


def add_sequences(scene: Scene, run: Run) -> Iterator[Note]:
    """The moments are the input's steps, then one for the layers that run once, then the output's steps."""
    network, activations = run.job.network, run.replay.layers
    inputs = {
        network.groups[i].port: len(steps) for i, steps in activations.items() if network.groups[i].is_input
    }
    scene.moments += [f"input step {step + 1}" for step in range(max(inputs.values()))]
    once = len(scene.moments)
    if any(isinstance(network.layout.clocks[index], Once) for index in activations):
        scene.moments.append("the whole word")
    starts = {}
    for index, steps in activations.items():
        clock = network.layout.clocks[index]
        starts[index] = once
        if isinstance(clock, Symbols):
            starts[index] = 0 if clock.port in inputs else len(scene.moments)
        scene.layers.append(_strip(run.simulator, index, starts[index], steps))
    output = network.task.reading
    coding = network.codings[network.groups[output].port]
    threshold = list(run.simulator.values.values())[network.task.threshold]
    chunks, ends = coding.decode(activations[output], threshold)
    start = starts[output]
    scene.moments += [f"output step {step + 1}" for step in range(start + len(chunks) - len(scene.moments))]
    if run.replay.pools:
        return
    scene.sounds = [Sound(start + step, sound) for step, chunk in enumerate(chunks) for sound in chunk]
    units = unit_names(network, output, activations[output].shape[1])
    leads = []
    for step, (chunk, levels) in enumerate(zip(chunks, activations[output], strict=False)):
        weakest, rival = _closest(levels, coding.pattern(chunk, bool(ends[step])))
        ours, theirs = figures(levels[weakest], levels[rival])
        said = " ".join(chunk) or "the end"
        scene.selections.append(
            Selection(start + step, said, f"{units[weakest]} ({ours})", f"{units[rival]} ({theirs})")
        )
        leads.append(levels[weakest] - levels[rival])
    if leads:
        least = scene.selections[int(np.argmin(leads))]
        yield Note(
            f"It was least sure at {scene.moments[least.moment]}, where it gave {least.place}: "
            f"the weakest unit of that was {least.winner}, and the strongest other unit {least.rival}.",
            least.moment,
        )


def _closest(levels: Array, pattern: Sequence[int]) -> tuple[int, int]:
    """The weakest unit of the pattern that was read out, and the strongest of the others."""
    order = np.argsort(-levels, kind="stable").tolist()
    own = [unit for unit in order if unit in pattern] or order[:1]
    return own[-1], next((unit for unit in order if unit not in own), own[-1])


def add_ticks(
    scene: Scene, simulator: Simulator, activations: Mapping[int, Floats], moments: Sequence[str]
) -> None:
    """Layers that step together. The leading units of those with names are drawn as nodes."""
    network, presenter = simulator.network, simulator.presenter
    scene.moments += moments
    scene.axis = Axis("time" if presenter.settles else "event", 0, 1 / presenter.ticks, 1 / presenter.ticks)
    for index, steps in activations.items():
        strip = _strip(simulator, index, 0, steps)
        scene.layers.append(strip)
        if strip.units:
            units = unit_names(network, index, steps.shape[1])
            # A unit that only fades from where it started took no part.
            peaks = steps[len(steps) // 4 if presenter.settles else 0 :].max(axis=0)
            leaders = sorted(
                unit for unit in np.argsort(-peaks, kind="stable")[:_LEADERS] if peaks[unit] > _FAINT
            )
            nodes = [
                Node(f"{strip.name}.{units[u]}", units[u], steps[:, u].astype(float).round(4).tolist())
                for u in leaders
            ]
            scene.rows.append([Pool(strip.name, nodes, len(units), strip.damage)])


def settling_notes(scene: Scene, run: Run) -> Iterator[Note]:
    network, presenter = run.job.network, run.simulator.presenter
    output = network.task.reading
    steps = run.replay.layers[output]
    words = [" ".join(word) for word in presenter.words(output, steps)]
    add_ticks(
        scene,
        run.simulator,
        run.replay.layers,
        [f"time {(step + 1) / presenter.ticks:g}" for step in range(len(steps))],
    )
    steady = max((step + 1 for step, word in enumerate(words) if word != words[-1]), default=0)
    scene.sounds = [Sound(steady, sound) for sound in words[-1].split()]
    earlier = list(
        dict.fromkeys(word for word in words[len(words) // 8 : steady] if word and word != words[-1])
    )
    text = f"The output has stood for {words[-1] or 'nothing'} since {scene.moments[steady]}"
    text += f"; on the way it stood for {listing(earlier[-3:], 'and')}." if earlier else "."
    if SETTLING in run.simulator.latency and not run.outcome.stalled:
        text += f" It came to rest at time {run.outcome.latency:g}."
    name = network.groups[output].name
    drawn = [node for (pool,) in scene.rows if pool.caption == name for node in pool.nodes]
    on = sorted((node for node in drawn if node.values[-1] >= 0.5), key=lambda node: sum(node.values))
    off = sorted((node for node in drawn if node.values[-1] < 0.5), key=lambda node: -sum(node.values))
    if on:
        text += f" The slowest unit to come on was {on[0].text}" + (
            f", and the strongest to lose was {off[0].text}." if off else "."
        )
    yield Note(text, steady, [node.label for node in (*on[:1], *off[:1], *on[1:5])])


def experience_note(run: Run) -> Note:
    """Whether the network was taught the word, which is the first thing that explains a reading."""
    corpus = run.job.network.corpus
    word = run.job.requests[run.place].target
    row = corpus.row_of.get(word.lower())
    upshot = "" if run.job.decides else ", so it reads by what it has learned from other words"
    if row is None:
        text = f"{word} is not in its corpus{upshot}."
    elif corpus.set_of[row]:
        text = f"{word} was withheld from training{upshot}."
    else:
        frequencies = corpus.frequency[corpus.rows()]
        rarer = min(0.99, (frequencies < corpus.frequency[row]).mean())
        text = f"{word} is one of its {len(frequencies):,} training words" + (
            f", and commoner than {rarer:.0%} of them." if np.ptp(frequencies) else "."
        )
    return Note(f"{text} Note: {run.item.note}." if run.item.note else text)
