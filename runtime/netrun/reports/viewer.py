"""`--view`: a page on which runs of a localist network, or a model's readings of words, can be played step by step."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from attrs import asdict

import netc
from netc.base.errors import NetcError, require_range
from netc.base.files import PathLike, one_command
from netc.base.limits import RUNS
from netc.ir import picture
from netc.ir.layers import ONCE, Operation
from netc.ir.network import Network
from netrun.kernels.arrays import Array
from netrun.learning.model import Model
from netrun.tasks.naming import Stimuli, stimuli_from
from netrun.engine.lesions import Lesion, read_lesions
from netrun.production.engine import Result
from netrun.tasks.items import Request
from netrun.tasks.job import Job, with_noise
from netrun.tasks.tracing import Replay
from netrun.provenance import chosen_seed, provenance
from netrun.reports.pages import VIEW, write_page

MOST_SCENES = 12
# These keep a page for one run under 2 MB, whatever the network.
_MOST_NODES, _MOST_STEPS, _MOST_UNITS, _MOST_LINKS = 260, 800, 640, 2500

Scene = dict[str, Any]


@one_command()
def view(
    network: Network | PathLike | None,
    target: str,
    path: PathLike,
    *,
    runs: Sequence[int] = (1,),
    competitor: str | None = None,
    seed: int | None = None,
    noise: float | None = None,
    parameters: Mapping[str, float] | None = None,
    lesions: Sequence[str | Lesion] = (),
    pairs: bool = False,
    force: bool = False,
) -> None:
    """Write a page for some runs of one target, given by their numbers."""
    overrides, damage = with_noise(parameters, noise), read_lesions(lesions)
    job = Job(netc.load(network), [Request(target)], competitor, settings=overrides, pairs=pairs)
    values = job.values(overrides)
    seed = chosen_seed(seed, matters=bool(values["noise"] or damage))
    for run in runs:
        require_range("the run number", run, 1, RUNS)
    scenes = [
        _run_scene(job, Replay.of(job, values, seed, run, damage), run, list(values.values())) for run in runs
    ]
    item = job.items[0]
    title = f"{job.network.name}: {target or item.name}" + f", against {item.competitor}" * bool(
        item.competitor
    )
    about = provenance(job.network, overrides, seed=seed, lesions=" ".join(map(str, damage)))
    write_page(path, VIEW, force, title=title, about=about, scenes=scenes, localist=True, width=picture.WIDTH)


def _thousandths(activations: Array) -> list[list[int]]:
    return np.nan_to_num(1000 * activations).clip(-999_999, 999_999).round().astype(int).tolist()  # type: ignore[no-any-return]


def _run_scene(job: Job, replay: Replay, run: int, numbers: list[float]) -> Scene:
    circuit, outcome, intended = replay.circuit, replay.outcome, job.items[0].intended
    laid, links = picture.picture(circuit, set(replay.leading(_MOST_NODES))), replay.circuit.links
    place = {node: index for index, node in enumerate(laid.nodes)}
    said = tuple(circuit.names[node] for node in outcome.said)
    category = job.category(0, Result(said, outcome.stalled, 1, outcome.steps, run))
    activations = replay.activations(list(laid.nodes))[: _MOST_STEPS + 1]
    events = [
        {"step": step, "node": place.get(node), "text": text}
        for step, node, text in zip(replay.times(), outcome.said, said, strict=True)
    ]
    wrong = next(
        (index for index in range(len(said)) if not intended.startswith("".join(said[: index + 1]))), None
    )
    slip = None
    if wrong is not None and category != job.items[0].right:
        rest, pool = intended[len("".join(said[:wrong])) :], circuit.pool_of[outcome.said[wrong]]
        due = [
            node
            for node in laid.nodes
            if circuit.pool_of[node] == pool and rest.startswith(circuit.names[node])
        ]
        slip = events[wrong] | {"position": wrong, "due": place[due[0]] if due else None}
    controls = {state.node for state in circuit.states}
    return {
        "title": f"run {run:,}: {''.join(said)} ({category})",
        "intended": intended,
        "nodes": [
            asdict(box) | {"label": circuit.labels[node][:200], "control": node in controls}
            for node, box in laid.nodes.items()
        ],
        "captions": list(map(asdict, laid.captions)),
        "links": [
            [
                place[links.sender[i]],
                place[links.receiver[i]],
                bool(links.factor[i] * numbers[links.parameter[i]] < 0),
            ]
            for i in picture.drawn_links(circuit, laid)[:_MOST_LINKS]
        ],
        "divide": laid.divide,
        "height": laid.height,
        "frames": _thousandths(activations),
        "events": events,
        "slip": slip,
    }


@one_command()
def view_reading(
    network: Network | PathLike | None,
    words: Stimuli,
    path: PathLike,
    *,
    weights: PathLike | None = None,
    parameters: Mapping[str, float] | None = None,
    lesions: Sequence[str | Lesion] = (),
    seed: int | None = None,
    threads: int | None = None,
    force: bool = False,
) -> None:
    """Write a page for the first few words: each step's input, layers and outputs."""
    model, texts = (
        Model(network, weights, parameters, None, threads, lesions, seed),
        [s.text for s in stimuli_from(words)[:MOST_SCENES]],
    )
    shown = [
        i
        for i in sorted(model.reader.runs)
        if model.spec.layers[i].operation not in (Operation.DROPOUT, Operation.WORD_NODES)
    ]
    response = model.respond(texts, shown)
    if not response.read:
        raise NetcError(f"{path}: no word could be read, so there is nothing to show")
    scenes = [
        _reading_scene(
            model, texts[place], {layer: response.readings.activations[layer][index] for layer in shown}
        )
        for index, place in enumerate(response.read)
    ]
    write_page(
        path,
        VIEW,
        force,
        title=f"{model.network.name} reads",
        about=model.provenance,
        scenes=scenes,
        localist=False,
        width=0,
    )


def _reading_scene(model: Model, text: str, activations: Mapping[int, Array]) -> Scene:
    """The moments are the input's steps, then one for the layers that run once, then the output's steps."""
    spec = model.spec
    lengths = {spec.layers[index].clock: len(steps) for index, steps in activations.items()}
    reading = max(length for clock, length in lengths.items() if clock in model.reader.inputs)
    starts = {
        clock: 0 if clock in model.reader.inputs else reading + (clock != ONCE and ONCE in lengths)
        for clock in lengths
    }
    layers = []
    for index, steps in activations.items():
        layer = spec.layers[index]
        units = list(spec.codings[layer.coding].units[:_MOST_UNITS]) if layer.coding >= 0 else None
        frames = _thousandths(steps[:, :_MOST_UNITS])
        layers.append(
            {
                "name": layer.name,
                "start": starts[layer.clock],
                "units": units,
                "frames": frames,
                "reverse": layer.reverse,
            }
        )
    chunks, _ = model.reader.coding.decode(activations[spec.spoken])
    events = [
        {"step": starts[spec.layers[spec.spoken].clock] + step, "text": " ".join(chunk) + " "}
        for step, chunk in enumerate(chunks)
    ]
    moments = [f"input step {step + 1}" for step in range(reading)] + ["the whole word"] * (ONCE in lengths)
    moments += [f"output step {step + 1}" for step in range(events[-1]["step"] + 1 - len(moments))]  # type: ignore[operator]
    return {"title": text, "layers": layers, "events": events, "moments": moments, "slip": None}
