"""`--view`: a page on which runs of any network can be played step by step."""

from collections.abc import Mapping, Sequence

import msgspec

import netc
from netc.base.errors import NetcError, listing
from netc.base.files import PathLike, one_command
from netc.ir.network import Network
from netrun.engine.conditions import Conditions, with_noise
from netrun.engine.lesions import Lesion
from netrun.engine.simulator import Simulator
from netrun.reports.pages import VIEW, write_page
from netrun.tasks.items import Wanted, overridden, targets_from, words_from
from netrun.tasks.job import Job
from netrun.tasks.testing import sets_of
from netrun.viewer.causes import response
from netrun.viewer.examples import example_scenes
from netrun.viewer.layers import shown_layers
from netrun.viewer.runs import Run
from netrun.viewer.scene import Scene
from netrun.viewer.telling import scene_of

MOST_SCENES = 12
_MOST_NAMED = 15  # of the words that are left out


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
    simulator = job.simulator(conditions)
    played = (Run(job, simulator, 0, number, shown_layers(job.network)) for number in runs)
    scenes = [
        scene_of(run, str(run.number), f"run {run.number:,}: {response(run)} ({run.category})")
        for run in played
    ]
    _write(path, force, title, simulator, scenes, "")


@one_command()
def view_reading(
    network: Network | PathLike | None,
    words: Wanted,
    path: PathLike,
    *,
    decide: bool = False,
    weights: PathLike | None = None,
    noise: float | None = None,
    parameters: Mapping[str, float] | None = None,
    lesions: Sequence[str | Lesion] = (),
    seed: int | None = None,
    threads: int | None = None,
    force: bool = False,
) -> None:
    """Write a page for the first run of each of the first few words, as they are named or, with `decide`, judged."""
    parameters = with_noise(parameters, noise)
    conditions = Conditions(
        parameters=parameters, lesions=lesions, seed=seed, weights=weights, threads=threads
    )
    requests = words_from(words)
    job = Job(netc.load(network), requests[:MOST_SCENES], strict=False, decide=decide)
    if not job.items:
        raise NetcError(f"{path}: no word could be read, so there is nothing to show")
    simulator = job.simulator(conditions)
    scenes = []
    for place in job.items:
        request = requests[place]
        title = f"{request.target}, after {request.prime}" if request.prime else request.target
        scenes.append(
            scene_of(Run(job, simulator, place, 1, shown_layers(job.network)), str(place + 1), title)
        )
    refused = "".join(
        f"{requests[place].target} is left out: {problem}. " for place, problem in job.problems.items()
    )
    left_out = refused + _past_the_last([request.target for request in requests])
    _write(path, force, f"{job.network.name} {'decides' if decide else 'reads'}", simulator, scenes, left_out)


@one_command()
def view_examples(
    network: Network | PathLike | None,
    path: PathLike,
    examples: PathLike | None = None,
    *,
    task: str | None = None,
    weights: PathLike | None = None,
    parameters: Mapping[str, float] | None = None,
    lesions: Sequence[str | Lesion] = (),
    seed: int | None = None,
    threads: int | None = None,
    force: bool = False,
) -> None:
    """Write a page for the first few examples of a file, or else of the network's corpus."""
    network = netc.load(network)
    first = sets_of(network, examples)[0]
    if not first.examples:
        options = {
            "weights": weights,
            "parameters": parameters,
            "lesions": lesions,
            "seed": seed,
            "threads": threads,
        }
        view_reading(network, first.names, path, force=force, **options)  # type: ignore[arg-type]
        return
    conditions = Conditions(
        parameters=with_noise(parameters), lesions=lesions, seed=seed, weights=weights, threads=threads
    )
    simulator = Simulator(network, conditions)
    scenes = list(example_scenes(simulator, first, task, MOST_SCENES))
    _write(path, force, f"{network.name}: {first.name}", simulator, scenes, _past_the_last(first.names))


def _past_the_last(names: Sequence[str]) -> str:
    left_out = [f"“{name}”" if " " in name else name for name in names[MOST_SCENES:]]
    if not left_out:
        return ""
    return f"A page shows the first {MOST_SCENES}, so it leaves out {listing(left_out, 'and', _MOST_NAMED)}."


def _write(
    path: PathLike, force: bool, title: str, simulator: Simulator, scenes: list[Scene], left_out: str
) -> None:
    about = simulator.provenance()
    write_page(
        path, VIEW, force, title=title, about=about, scenes=msgspec.to_builtins(scenes), left_out=left_out
    )
