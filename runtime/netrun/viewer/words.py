"""What was said, a sound at a time: which sounds were wrong, which morph each is of, and how harmony chose a vowel."""

from collections.abc import Iterator, Sequence

import numpy as np
from rapidfuzz.distance import Levenshtein

from netc.base.errors import listing
from netc.ir.groups import Role
from netc.ir.morphology import Morphology
from netc.ir.stages import Kind
from netc.ir.task import STEM
from netrun.engine.trials import BETWEEN_WORDS
from netrun.viewer.runs import Contest, Run
from netrun.viewer.scene import Morph, Note, Scene, Sound


def add_sounds(scene: Scene, run: Run) -> None:
    assert run.replay.pools
    states, names = run.network.ticks.states, run.network.names
    spoken = [
        choice
        for choice in run.replay.pools.choices()
        if choice.state >= 0
        and states[choice.state].kind == Kind.SAY
        and choice.node != states[choice.state].stop
    ]
    said = [names[choice.node] for choice in spoken]
    intended: Sequence[str] = run.item.intended or ()
    if len(intended) == 1 and len(said) > 1:  # a response that is declared as one string
        intended = _cut_like(intended[0], said)
    morph_of = _add_morphs(scene, run)
    for edit in Levenshtein.opcodes(said, intended):
        for place in range(edit.src_start, edit.src_end):
            due = min(edit.dest_start + place - edit.src_start, edit.dest_end - 1)
            morph = morph_of[max(0, due)] if morph_of else None
            text = " " if said[place] == BETWEEN_WORDS else said[place]
            scene.sounds.append(
                Sound(scene.zero + spoken[place].step, text, edit.tag != "equal" and not run.is_right, morph)
            )


def _cut_like(text: str, sounds: Sequence[str]) -> list[str]:
    pieces = []
    while text:
        pieces.append(
            max((sound for sound in sounds if sound and text.startswith(sound)), key=len, default=text[0])
        )
        text = text.removeprefix(pieces[-1])
    return pieces


def _add_morphs(scene: Scene, run: Run) -> list[int | None]:
    """Gives the morph of each intended sound."""
    morphology = run.job.network.port(Morphology)
    if not morphology:
        return []
    slots = [slot.name for slot in morphology.slots]
    slots.insert(morphology.stem_place, STEM)
    morph_of: list[int | None] = []
    for word, form in enumerate(run.item.forms):
        morph_of += [None] if word else []
        spellings = map("".join, morphology.written(form.stem, form.cell) or ())
        for slot, spelling, sounds in zip(slots, spellings, form.morphs, strict=True):
            if sounds:
                morph_of += [len(scene.morphs)] * len(sounds)
                pool = f"morphemes.{slot}.word{word + 1}" if word else f"morphemes.{slot}"
                scene.morphs.append(Morph(spelling, slot, f"{pool}.{spelling}"))
    return morph_of


def harmony_notes(scene: Scene, run: Run) -> Iterator[Note]:
    """One for each vowel that its syllable left open."""
    for contest in run.contests:
        if contest.kind != Kind.SAY or not contest.parent:
            continue
        offered = np.intersect1d(run.excited_by(contest.parent.winner), contest.contenders).tolist()
        if contest.winner not in offered or len(offered) < 2:
            continue
        losers = [node for node in offered if node != contest.winner]
        harmonies = _holding_back(run, losers, contest.step)
        if not harmonies:
            continue
        names = run.network.names
        reasons = [f"{names[node]} was on {_since(run, node, contest)}" for node in harmonies]
        yield Note(
            f"Harmony chose {names[contest.winner]} in {names[contest.parent.winner]}, at step {contest.step}: "
            f"{listing(reasons, 'and')}, and held back {listing([names[node] for node in losers], 'and')}.",
            scene.zero + contest.step,
            run.labels(contest.winner, *losers, *harmonies),
        )


def _holding_back(run: Run, vowels: Sequence[int], step: int) -> list[int]:
    """The harmony nodes that are on, and inhibit some of these."""
    senders = {int(node) for vowel in vowels for node in run.senders(vowel).nodes}
    harmonies = sorted(node for node in senders if run.role_of(node) == Role.HARMONY)
    levels = run.levels(harmonies, step - 1).tolist() if harmonies else []
    return [node for node, level in zip(harmonies, levels, strict=True) if level > 0.5 * max(levels) > 0]


def _since(run: Run, harmony: int, contest: Contest) -> str:
    switches = run.senders(harmony, on_selection=True)
    on = switches.nodes[switches.weights > 0]
    word = contest.place[:-3]
    earlier = [
        each
        for each in run.contests
        if each.step < contest.step and each.winner in on and each.place[: len(word)] == word
    ]
    if not earlier:
        return "from the start"
    return f"since {run.network.names[earlier[-1].winner]} was said at step {earlier[-1].step}"
