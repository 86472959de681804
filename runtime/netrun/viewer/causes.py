"""Says what noise, a lesion, a prime or a changed parameter did to a run, by running it again without each."""

from collections.abc import Iterator

from netc.base.errors import listing
from netrun.engine.lesions import Lesion
from netrun.engine.trials import FOREVER
from netrun.tasks.job import spelled
from netrun.tasks.reading import Reading
from netrun.tasks.timing import prime_showing
from netrun.viewer.runs import Run
from netrun.viewer.scene import Note, Scene
from netrun.viewer.selections import timing

_DAMAGE = {
    "remove_links": "{:.0%} of the links removed",
    "remove_units": "{:.0%} of the units removed",
    "scale_weights": "weights {:.0%} weaker",
    "weight_noise": "noise of {:g} on the weights",
    "activation_noise": "added noise of {:g}",
}


def response(run: Run) -> str:
    if run.job.decides:
        return f"a {run.outcome.decision}" if run.outcome.decision else "nothing"
    return written(run, run.outcome.said) or "nothing"


def written(run: Run, word: tuple[str, ...] | None) -> str:
    return " ".join(word or ()) if isinstance(run.job.task, Reading) else spelled(word)


def damage(lesion: Lesion) -> str:
    return _DAMAGE[lesion.method].format(lesion.severity)


def cause_notes(run: Run) -> Iterator[Note]:
    lesions = run.simulator.conditions.lesions
    if lesions:
        hurt = listing([f"{lesion.place} ({damage(lesion)})" for lesion in lesions], "and")
        same = response(run.intact) == response(run)
        after = " too" if same else ""
        yield Note(
            f"The lesion is in {hurt}. Intact and without noise, the network gives {response(run.intact)}{after}."
        )
    if run.is_right:
        return
    if run.calm is not run:
        if run.calm.is_right:
            yield Note(f"Noise caused this: without it, the network gives {response(run.calm)}.")
            return
        yield Note(f"Noise is not the only cause: without it, the network gives {response(run.calm)}.")
    if not run.intact.is_right and run.replay.pools:
        yield Note(_deeper_cause(run))


def _deeper_cause(run: Run) -> str:
    if run.item.prime and run.unprimed.is_right:
        return "The prime causes an error even without noise."
    if run.plain.is_right:
        changed = [
            f"{name} = {value:g}"
            for name, value in run.simulator.conditions.parameters.items()
            if name != "noise"
        ]
        return f"With {listing(changed, 'and')}, the network errs even without noise. With its own values it is right."
    return "The network gets this wrong even without noise, as its source stands."


def prime_note(scene: Scene, run: Run) -> Iterator[Note]:
    """It also shades the time of the prime on the scene's axis."""
    if not run.item.prime:
        return
    shown = prime_showing(run.item, run.simulator.values)
    end = min(shown.onset + shown.duration, run.steps[-1])
    scene.axis.prime = (shown.onset, end)
    lasting = "onwards" if shown.duration == FOREVER else f"to step {shown.onset + shown.duration}"
    text = f"The prime {run.item.prime.name} is on from step {shown.onset} {lasting}; the target comes at step 0."
    primed, unprimed = run.calm, run.unprimed
    opening = " Without noise, the" if primed is not run else " The"
    if response(primed) != response(unprimed):
        text += f"{opening} network gives {response(primed)} with it, and {response(unprimed)} without it."
    elif timing(primed) == timing(unprimed):
        text += f"{opening} response is the same without it."
    elif timing(primed) and timing(unprimed):
        text += f"{opening} response comes {timing(primed)} with it, and {timing(unprimed)} without it."
    name = run.item.prime.name
    nodes = [node for node, own in enumerate(run.network.names) if own in (name, run.item.name)]
    peaks = run.activations(nodes).max(axis=0) if nodes else []
    leaders = [node for _, node in sorted(zip(peaks, nodes, strict=True), reverse=True)]
    yield Note(text, scene.zero + max(0, min(end, run.steps[-1])), run.labels(*leaders[:4]))
