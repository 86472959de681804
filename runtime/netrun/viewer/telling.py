"""Makes a run's scene: a verdict, the notes that explain it, and all that is drawn."""

from rapidfuzz.distance import Levenshtein

from netc.ir.task import CORRECT, OTHER
from netrun.tasks.reading import Reading
from netrun.viewer.causes import cause_notes, prime_note, response, written
from netrun.viewer.drawing import MOST_STEPS, add_network
from netrun.viewer.layers import add_sequences, experience_note, settling_notes
from netrun.viewer.mistakes import mistakes
from netrun.viewer.routes import likeness_notes, routes_of
from netrun.viewer.runs import Run
from netrun.viewer.scene import Axis, Note, Scene
from netrun.viewer.selections import response_notes, slip_notes, stall_note, table_of_selections, timing
from netrun.viewer.words import add_sounds, harmony_notes


def scene_of(run: Run, key: str, title: str) -> Scene:
    """The first note that has a moment is where the scene opens."""
    network = run.job.network
    scene = Scene(key, title, is_wrong=not run.is_right, separator=" " if network.layout.layers else "")
    of_layers = []
    if network.layout.layers:
        of_layers = list(settling_notes(scene, run) if network.layout.events else add_sequences(scene, run))
    route = ""
    if run.replay.pools:
        route = _add_pools(scene, run)
    else:
        scene.notes = [*likeness_notes(run), *([] if run.job.decides else of_layers), *cause_notes(run)]
        _mark_sounds(scene, run)
    if network.layout.layers and not route:
        scene.notes.insert(0, experience_note(run))
    scene.verdict = _verdict(run, route)
    return scene


def _add_pools(scene: Scene, run: Run) -> str:
    """Gives the route by which it read, if there are two."""
    steps = run.steps[: MOST_STEPS + 1]
    scene.axis = Axis("step", len(scene.moments), steps.start)
    scene.zero = len(scene.moments) - steps.start
    scene.moments += [f"step {step}" for step in steps]
    found = mistakes(run)
    routes = routes_of(scene, run)
    scene.notes += slip_notes(scene, run, found)
    if run.outcome.stalled:
        scene.notes.append(stall_note(scene, run))
    if routes and not run.job.decides:
        scene.notes += routes.notes
    scene.notes += harmony_notes(scene, run)
    if not found and (run.job.decides or not routes):
        scene.notes += response_notes(scene, run)
    if routes and run.job.decides:
        scene.notes += routes.notes
    scene.notes += [*prime_note(scene, run), *cause_notes(run)]
    if len(steps) < len(run.steps):
        scene.notes.append(Note(f"Only the first {MOST_STEPS} of its {len(run.steps):,} steps are drawn."))
    scene.selections = table_of_selections(scene, run, found)
    if not (run.job.decides and run.network.ticks.race):
        add_sounds(scene, run)
    add_network(scene, run)
    return routes.name if routes else ""


def _mark_sounds(scene: Scene, run: Run) -> None:
    if run.job.decides:
        scene.sounds = []
    for edit in Levenshtein.editops([sound.text for sound in scene.sounds], run.item.intended or ()):
        if edit.tag != "insert":
            scene.sounds[edit.src_pos].is_wrong = not run.is_right


def _verdict(run: Run, route: str) -> str:
    given = run.job.requests[run.place].target or run.item.name
    when = f" {timing(run)}" if run.replay.pools and timing(run) else ""
    if run.job.decides:
        if not run.outcome.decision:
            return f"Made no decision about {given}."
        return f"Called {given} {response(run)}{when}, which is {'right' if run.is_right else 'wrong'}."
    kind = "" if run.category in (OTHER, CORRECT) else f" ({run.category})"
    intended = written(run, run.item.intended)
    if isinstance(run.job.task, Reading) and run.job.task.output.ahead:
        return f"At each step of {given}, it predicted {response(run)}; what came next was {intended}."
    if isinstance(run.job.task, Reading):
        opening = (
            f"Read by {route}: {given} is {response(run)}" if route else f"Read {given} as {response(run)}"
        )
        if run.is_right:
            return f"{opening}{', starting' + when if when else ''}."
        return f"{opening}, instead of {intended}{kind}."
    if run.is_right:
        is_race = len(run.contests) == 1
        return (
            f"Responded {response(run)}{when}, which is right."
            if is_race
            else f"Said {response(run)}, as intended."
        )
    return f"Said {response(run)} instead of {intended}{kind}."
