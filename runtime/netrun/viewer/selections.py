"""Says what the pools selected: the slips and their causes or, in a right run, how the response came about."""

from collections.abc import Iterator, Sequence

import numpy as np

from netc.base.errors import listing
from netc.ir.arrays import NONE
from netc.ir.groups import Role
from netc.ir.stages import Kind
from netc.ir.task import DECISION, NAMING
from netrun.viewer.mistakes import Mistake
from netrun.viewer.runs import Contest, Run
from netrun.viewer.scene import Note, Scene, Selection, figures

_KINDS_OF_NODE = {
    Role.SYLLABLE: "the syllable",
    Role.STEM_MORPH: "the morph",
    Role.AFFIX: "the suffix",
    Role.STEM: "the stem",
    Role.OVERDUE: "the overdue sound",
    Role.PLAN: "the plan for",
}


def slip_notes(scene: Scene, run: Run, found: Sequence[Mistake]) -> Iterator[Note]:
    for contest, due, is_against_leader, support in found:
        rival = run.node_of.get(due)
        if rival is None or rival not in contest.contenders:
            text = f"{_opening(run, contest)} won, since the lesion has removed {due.rpartition('.')[2]}"
        else:
            text = f"{_opening(run, contest)} {_won_over(run, contest, rival)}"
        if contest.kind == Kind.JUNCTION:
            text += _turning(run, contest)
        text += ", against the wrong selection before it." if is_against_leader else "."
        if support:
            origin = f", of {_named(run, support[-1])}" if len(support) > 1 else ""
            text += f" Its strongest support came from {_named(run, support[0])}{origin}."
        nodes = [*run.labels(contest.winner), due, *run.labels(*support[-1:])]
        yield Note(text + _without_noise(run, contest, due), scene.zero + contest.step, nodes, is_fault=True)


def _turning(run: Run, contest: Contest) -> str:
    """What a valve's win meant."""
    states, index = run.network.ticks.states, contest.place[-2]
    destination = next(route.destination for route in states[index].routes if route.valve == contest.winner)
    if states[index + 1].node == NONE:
        return ""
    return f", so {run.network.names[states[index + 1].node]} was {'used' if destination == index + 1 else 'left out'}"


def _opening(run: Run, contest: Contest) -> str:
    return f"At step {contest.step}, {run.network.names[contest.winner]}"


def _won_over(run: Run, contest: Contest, rival: int) -> str:
    ours, theirs = figures(contest.level(contest.winner), contest.level(rival))
    margin = f"{ours} against {theirs}" if ours != theirs else f"a tie at {ours}, which goes to the first"
    pool = run.pool_of(contest.winner)
    return (
        f"won over {run.network.names[rival]}"
        + (f" among the {pool}" if pool == run.pool_of(rival) else "")
        + f" ({margin})"
    )


def _named(run: Run, node: int) -> str:
    name = run.network.names[node]
    kind = _KINDS_OF_NODE.get(run.role_of(node))
    return f"{kind} {name.rpartition('.')[2]}" if kind else f"{name} in the {run.pool_of(node)}"


def _without_noise(run: Run, contest: Contest, due: str) -> str:
    calm = run.calm
    same = next((each for each in calm.contests if each.place == contest.place), None)
    if calm is run or same is None or calm.labels(same.winner) != [due]:
        return ""
    loser = calm.node_of.get(run.network.labels[contest.winner])
    if loser not in same.contenders.tolist():
        return ""
    theirs, ours = figures(same.level(same.winner), same.level(int(loser or 0)))
    return f" Without noise, {calm.network.names[same.winner]} wins there, by {theirs} to {ours}."


def stall_note(scene: Scene, run: Run) -> Note:
    last = run.steps[-1]
    states = [state for state in run.network.ticks.states if state.node != NONE]
    levels = run.levels([state.node for state in states], last)
    waiting = [
        run.network.names[state.node] for state, level in zip(states, levels, strict=True) if level > 0
    ]
    place = (
        f"at the control node {waiting[-1]}"
        if waiting
        else "for a valve to open, or a node to pass its criterion"
    )
    return Note(
        f"It was still waiting {place} when the run ended, at step {last}.", scene.zero + last, is_fault=True
    )


def response_notes(scene: Scene, run: Run) -> Iterator[Note]:
    """For a run without a wrong selection."""
    selections = [contest for contest in run.contests if contest.kind != Kind.JUNCTION]
    if not selections:
        return
    first = selections[0]
    if (
        len(set(run.network.group_of[first.contenders].tolist())) > 1
        or first.kind is None
        or len(selections) == 1
    ):
        yield _race_note(scene, run, first)
        return
    rivals = {contest: rival for contest in selections if (rival := run.runner_up(contest)) is not None}
    if not rivals:
        return
    closest = min(rivals, key=lambda contest: _lead(contest, rivals[contest]))
    opening = next(contest for contest in rivals)
    if opening is not closest and opening.kind == Kind.SELECT and run.role_of(opening.winner) == Role.PLAIN:
        text = f"{_opening(run, opening)} {_won_over(run, opening, rivals[opening])}."
        yield Note(text, scene.zero + opening.step, run.labels(opening.winner, rivals[opening]))
    text = f"The closest call was at step {closest.step}, when {run.network.names[closest.winner]} "
    yield Note(
        f"{text}{_won_over(run, closest, rivals[closest])}.",
        scene.zero + closest.step,
        run.labels(closest.winner, rivals[closest]),
    )


def _lead(contest: Contest, rival: int) -> float:
    return 1 - contest.level(rival) / max(abs(contest.level(contest.winner)), 1e-9)


def _race_note(scene: Scene, run: Run, contest: Contest) -> Note:
    group_of = run.network.group_of
    criterion = run.criteria.get(int(group_of[contest.winner]))
    text = _opening(run, contest) + (
        " won" if criterion is None else f" was the first to pass its criterion of {criterion:g}"
    )
    others = contest.contenders[contest.contenders != contest.winner]
    leaders = [contest.strongest(others[group_of[others] == group]) for group in np.unique(group_of[others])]
    behind = [
        f"{run.network.names[node]} was at {figures(contest.level(node))[0]}"
        for node in leaders
        if node is not None
    ]
    text += f". By then, {listing(behind, 'and')}." if behind else "."
    return Note(text, scene.zero + contest.step, run.labels(contest.winner, *leaders))


def timing(run: Run) -> str:
    """When the response came, or nothing if none did."""
    latency = run.outcome.latency
    if latency is None:
        return ""
    task = DECISION if run.job.decides else NAMING
    return f"after {latency:.0f} ms" if task in run.job.network.task.lines else f"at step {latency:g}"


def table_of_selections(scene: Scene, run: Run, found: Sequence[Mistake]) -> list[Selection]:
    wrong = {mistake.contest for mistake in found}
    rows = []
    for contest in run.contests:
        if contest.kind != Kind.JUNCTION or contest in wrong:
            nodes = [node for node in (contest.winner, run.runner_up(contest)) if node is not None]
            levels = figures(*map(contest.level, nodes))
            winner, *rival = (
                f"{run.network.names[node]} ({level})" for node, level in zip(nodes, levels, strict=True)
            )
            moment, place = scene.zero + contest.step, run.pool_of(contest.winner)
            rows.append(
                Selection(moment, place, winner, "".join(rival), run.labels(*nodes), contest in wrong)
            )
    return rows
