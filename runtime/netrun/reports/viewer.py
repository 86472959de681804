"""`--view`: a page on which runs of any network can be played step by step: first its layers, then its pools."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import msgspec
import numpy as np
from msgspec import Struct, field

import netc
from netc import pictures
from netc.base.errors import NetcError
from netc.base.files import PathLike, one_command
from netc.ir.arrays import Floats
from netc.ir.groups import Dropout, Role
from netc.ir.network import Network
from netc.ir.stages import Once, Symbols
from netrun.engine.conditions import Conditions, with_noise
from netrun.engine.lesions import Lesion
from netrun.engine.simulator import Simulator
from netrun.engine.ticking import Playback
from netrun.kernels.arrays import Array
from netrun.reports.pages import VIEW, write_page
from netrun.tasks.items import Wanted, overridden, targets_from, words_from
from netrun.tasks.job import Job, spelled
from netrun.tasks.replay import Replay, leading_nodes, watchable_layers

MOST_SCENES = 12
# These keep a page for one run under 2 MB, whatever the network.
_MOST_NODES, _MOST_STEPS, _MOST_UNITS, _MOST_LINKS = 260, 800, 640, 2500


class _Strip(Struct):
    name: str
    start: int  # moment
    units: list[str] | None
    frames: list[list[int]]  # [step, unit], in thousandths
    reverse: bool


class _Node(Struct):
    text: str
    x: float
    y: float
    width: float
    label: str
    control: bool
    stem: bool


class _Said(Struct):
    step: int  # moment
    text: str
    node: int | None = None


class _Slip(_Said):
    position: int = 0
    due: int | None = None  # the node that should have won


class _Scene(Struct):
    """What the page's scripts are given. Nodes are numbered as they are drawn."""

    title: str
    intended: str
    moments: list[str] = field(default_factory=list)
    events: list[_Said] = field(default_factory=list)
    slip: _Slip | None = None
    layers: list[_Strip] = field(default_factory=list)
    nodes: list[_Node] = field(default_factory=list)
    captions: list[pictures.Box] = field(default_factory=list)
    links: list[tuple[int, int, bool]] = field(default_factory=list)  # and whether each inhibits
    divide: float = 0
    height: float = 0
    frames: list[list[int]] = field(default_factory=list)  # [moment, node], in thousandths


class _Shown(NamedTuple):
    place: int
    run: int
    title: str  # empty for the run's number and output


@one_command()
def view(
    network: Network | PathLike | None,
    target: str,
    path: PathLike,
    *,
    runs: Sequence[int] = (1,),
    competitor: str | None = None,
    prime: str | None = None,
    soa: int | None = None,
    seed: int | None = None,
    noise: float | None = None,
    parameters: Mapping[str, float] | None = None,
    lesions: Sequence[str | Lesion] = (),
    weights: PathLike | None = None,
    pairs: bool = False,
    force: bool = False,
) -> None:
    """Write a page for some runs of one target, given by their numbers."""
    parameters = with_noise(parameters, noise)
    conditions = Conditions(parameters=parameters, lesions=lesions, seed=seed, weights=weights, pairs=pairs)
    job = Job(
        netc.load(network), overridden(targets_from(target), competitor=competitor, prime=prime, soa=soa)
    )
    item = job.items[0]
    title = f"{job.network.name}: {target or item.name}"
    if item.competitor:
        title += f", against {item.competitor}"
    if prime:
        title += f", primed by {prime}"
    _write(path, force, title, job, job.simulator(conditions), [_Shown(0, run, "") for run in runs])


@one_command()
def view_reading(
    network: Network | PathLike | None,
    words: Wanted,
    path: PathLike,
    *,
    weights: PathLike | None = None,
    noise: float | None = None,
    parameters: Mapping[str, float] | None = None,
    lesions: Sequence[str | Lesion] = (),
    seed: int | None = None,
    threads: int | None = None,
    force: bool = False,
) -> None:
    """Write a page for the first run of each of the first few words."""
    parameters = with_noise(parameters, noise)
    conditions = Conditions(
        parameters=parameters, lesions=lesions, seed=seed, weights=weights, threads=threads
    )
    job = Job(netc.load(network), words_from(words)[:MOST_SCENES], strict=False)
    if not job.items:
        raise NetcError(f"{path}: no word could be read, so there is nothing to show")
    shown = [_Shown(place, 1, job.requests[place].target) for place in job.items]
    _write(path, force, f"{job.network.name} reads", job, job.simulator(conditions), shown)


def _write(
    path: PathLike, force: bool, title: str, job: Job, simulator: Simulator, shown: Sequence[_Shown]
) -> None:
    network = job.network
    layers = [
        index for index in watchable_layers(network) if not isinstance(network.groups[index].rule, Dropout)
    ]
    scenes = []
    for place, run, heading in shown:
        replay = Replay(job, simulator, place, run, layers)
        category = job.category(replay.item, replay.outcome)
        heading = heading or f"run {run:,}: {spelled(replay.outcome.said)} ({category})"
        scene = _Scene(heading, spelled(replay.item.intended))
        if layers:
            _add_layers(scene, simulator, replay.layers)
        if replay.pools:
            _add_pools(scene, simulator, replay.pools, is_slip=category != replay.item.right)
        scenes.append(scene)
    content = {"has_layers": bool(layers), "has_pools": bool(network.names), "width": pictures.WIDTH}
    write_page(
        path,
        VIEW,
        force,
        title=title,
        about=simulator.provenance(),
        scenes=msgspec.to_builtins(scenes),
        **content,
    )


def _thousandths(activations: Array) -> list[list[int]]:
    return np.nan_to_num(1000 * activations).clip(-999_999, 999_999).round().astype(int).tolist()  # type: ignore[no-any-return]


def _add_layers(scene: _Scene, simulator: Simulator, activations: Mapping[int, Array]) -> None:
    """The moments are the input's steps, then one for the layers that run once, then the output's steps."""
    network = simulator.network
    if network.layout.events:
        _add_ticks(scene, simulator, activations)
        return
    inputs = {
        network.groups[index].port: len(activations[index])
        for index in activations
        if network.groups[index].is_input
    }
    scene.moments += [f"input step {step + 1}" for step in range(max(inputs.values()))]
    once = len(scene.moments)
    if any(isinstance(network.layout.clocks[index], Once) for index in activations):
        scene.moments.append("the whole word")
    starts = {}
    for index, steps in activations.items():
        group, clock = network.groups[index], network.layout.clocks[index]
        starts[index] = once
        if isinstance(clock, Symbols):
            starts[index] = 0 if clock.port in inputs else len(scene.moments)
        units = list(network.codings[group.port].units[:_MOST_UNITS]) if group.port >= 0 else None
        frames = _thousandths(steps[:, :_MOST_UNITS])
        scene.layers.append(
            _Strip(group.name, starts[index], units, frames, getattr(clock, "reverse", False))
        )
    output = network.task.reading
    threshold = list(simulator.values.values())[network.task.threshold]
    chunks, _ = network.codings[network.groups[output].port].decode(activations[output], threshold)
    scene.events = [_Said(starts[output] + step, " ".join(chunk) + " ") for step, chunk in enumerate(chunks)]
    scene.moments += [
        f"output step {step + 1}" for step in range(starts[output] + len(chunks) - len(scene.moments))
    ]


def _add_ticks(scene: _Scene, simulator: Simulator, activations: Mapping[int, Floats]) -> None:
    """Layers that step together. Each moment is named with what the output then stands for."""
    network, presenter = simulator.network, simulator.presenter
    for index, steps in activations.items():
        group = network.groups[index]
        units = list(network.layer_ports[group.port].units[:_MOST_UNITS]) if group.port >= 0 else None
        scene.layers.append(_Strip(group.name, 0, units, _thousandths(steps[:, :_MOST_UNITS]), False))
    words = presenter.words(network.task.reading, activations[network.task.reading])
    scene.moments += [
        f"time {(step + 1) / presenter.ticks:g}: {' '.join(word)}" for step, word in enumerate(words)
    ]
    scene.events = [_Said(len(words) - 1, " ".join(words[-1]))]


def _add_pools(scene: _Scene, simulator: Simulator, playback: Playback, *, is_slip: bool) -> None:
    network = playback.network
    links = network.links
    numbers = list(simulator.values.values())
    laid = pictures.picture(network, set(leading_nodes(playback, _MOST_NODES)))
    place = {node: index for index, node in enumerate(laid.nodes)}
    for node, box in laid.nodes.items():
        role = network.groups[network.group_of[node]].role
        label = network.labels[node][:200]
        scene.nodes.append(
            _Node(box.text, box.x, box.y, box.width, label, role == Role.CONTROL, role == Role.STEM)
        )
    for link in pictures.drawn_links(network, laid)[:_MOST_LINKS]:
        inhibits = bool(links.factor[link] * numbers[links.parameter[link]] < 0)
        scene.links.append((place[links.sender[link]], place[links.receiver[link]], inhibits))
    scene.captions = laid.captions
    scene.divide = laid.divide
    scene.height = laid.height
    frames = _thousandths(playback.activations(list(laid.nodes))[: _MOST_STEPS + 1])
    start = len(scene.moments) - playback.steps.start  # the moment of step 0
    scene.frames = frames[:1] * len(scene.moments) + frames
    scene.moments += [f"step {step}" for step in playback.steps[: len(frames)]]
    said = playback.said
    pairs = zip(playback.times(), said, strict=True)
    scene.events = [_Said(start + step, network.names[node], place.get(node)) for step, node in pairs]
    rest = scene.intended
    for position, (event, node) in enumerate(zip(scene.events, said, strict=True)):
        if is_slip and not rest.startswith(event.text):
            rivals = (other for other in laid.nodes if network.group_of[other] == network.group_of[node])
            due = next((place[other] for other in rivals if rest.startswith(network.names[other])), None)
            scene.slip = _Slip(event.step, event.text, event.node, position, due)
            break
        rest = rest.removeprefix(event.text)
