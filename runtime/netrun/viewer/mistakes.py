"""A run's wrong selections. One that only follows from an earlier one is not counted."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from netc.ir.groups import Role
from netc.ir.stages import Kind
from netrun.viewer.runs import Contest, Run

_MORPHS = (Role.STEM_MORPH, Role.AFFIX)
# Where a node's support can come from
_ABOVE = {
    Role.PHONEME: (Role.SYLLABLE, Role.PLAN, Role.PLAIN, Role.OVERDUE),
    Role.VALVE: (Role.SYLLABLE, Role.PLAN, *_MORPHS),
    Role.SYLLABLE: _MORPHS,
    Role.STEM_MORPH: (Role.STEM,),
    Role.PLAIN: (Role.PLAIN,),
}
_FAINT = 0.005


class Mistake(NamedTuple):
    contest: Contest
    due: str  # the full name of the node that should have won, which a lesion may have removed
    is_against_leader: bool  # whether it is wrong only by the standard of an earlier wrong selection
    support: list[int]  # the winner's strongest sender, that one's, and so on


def mistakes(run: Run) -> list[Mistake]:
    """Against the nearest run that is right. There are none if the network cannot get the item right at all."""
    if run.is_right:
        return []
    right = run.intact if run.intact.is_right else run.plain
    return list(_against(run, right)) if right.is_right else []


def _against(run: Run, right: Run) -> Iterator[Mistake]:
    due_at = {contest.place: right.network.labels[contest.winner] for contest in right.contests}
    astray: list[Contest] = []  # the selections that differ from the right run's, whatever the cause
    morphs = set()
    for contest in run.contests:
        due = _due(run, contest, due_at.get(contest.place), astray)
        if run.labels(contest.winner) != [due_at.get(contest.place)]:
            astray.append(contest)
        if due is None or run.labels(contest.winner) == [due]:
            continue
        support = _support(run, contest.winner, run.node_of.get(due), contest.step)
        if run.role_of(contest.winner) == Role.SYLLABLE and support:
            if (contest.place[:-2], support[0]) in morphs:
                continue  # the next syllable of the same wrong morph
            morphs.add((contest.place[:-2], support[0]))
        yield Mistake(contest, due, due != due_at.get(contest.place), support)


def _due(run: Run, contest: Contest, usual: str | None, astray: Sequence[Contest]) -> str | None:
    """What should have won, given what was selected before. None if nothing can be said against the winner."""
    leaders = [each for each in astray if each.kind == Kind.SELECT and _governs(each, contest)]
    if leaders:
        own = np.intersect1d(run.excited_by(leaders[-1].winner), contest.contenders)
        if len(own):
            return None if contest.winner in own else run.labels(contest.strongest(own))[0]
        if contest.parent in leaders:
            return None
    if astray and contest.parent and usual in run.node_of:
        offered = run.excited_by(contest.parent.winner)
        if contest.winner in offered and run.node_of[str(usual)] in offered:
            return None  # harmony has followed an earlier slip
    return usual


def _governs(earlier: Contest, later: Contest) -> bool:
    """A selection governs the chain that it passes through, and the rest of its own."""
    return earlier is later.parent or earlier.place[:-2] == later.place[:-2]


def _support(run: Run, node: int, rival: int | None, step: int) -> list[int]:
    senders, weights = run.senders(node)
    role = run.role_of(node)
    kept = (weights > 0) & np.array([run.role_of(each) in _ABOVE.get(role, ()) for each in senders], bool)
    if rival is not None and role != Role.PLAIN:
        kept &= ~np.isin(senders, run.senders(rival).nodes) | (role == Role.VALVE)
    if role == Role.PLAIN:  # feedback from the sounds is no explanation of a word
        kept &= ~np.isin(
            senders, [n for each in run.contests if each.kind == Kind.SAY for n in each.contenders]
        )
    if not kept.any():
        return []
    # Where there is no ceiling, noise alone can make any sender the strongest.
    source = run.calm if role == Role.PLAIN else run
    levels = source.levels(senders[kept], min(step - 1, source.steps[-1]))
    best = (levels * weights[kept]).argmax()
    if levels[best] < _FAINT:
        return []
    sender = int(senders[kept][best])
    return [sender, *([] if run.role_of(sender) == Role.PLAIN else _support(run, sender, None, step))]
