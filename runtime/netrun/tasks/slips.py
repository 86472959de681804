"""Classifies a slip by the kinds that its network declares, from the spoken word's real syllables."""

from collections.abc import Sequence

from netc.ir.arrays import NONE
from netc.ir.phonology import Phonology, Sounds, Syllable
from netc.ir.task import CORRECT, OTHER, STALLED, Change, Slip


def categories(kinds: Sequence[Slip]) -> tuple[str, ...]:
    return (CORRECT, *(kind.name for kind in kinds), STALLED, OTHER)


def classify(
    phonology: Phonology, kinds: Sequence[Slip], intended: Sounds, said: Sounds, rival: Sounds = ()
) -> str:
    """The kind of a wrong output that did not stall. `rival` is the competitor's word."""
    wanted, got, other = (phonology.syllabify(word) for word in (intended, said, rival))
    if len(wanted) != len(got):
        return OTHER
    changes = {
        Change(part, index)
        for index, (right, wrong) in enumerate(zip(wanted, got, strict=True))
        for part in range(len(Syllable._fields))
        if right[part] != wrong[part]
    }
    syllables = {change.syllable for change in changes}
    in_any_one = {Change(change.part, NONE) for change in changes} if len(syllables) == 1 else None
    is_rivals = all(other[index : index + 1] == [got[index]] for index in syllables)
    for kind in kinds:
        fits = any(set(listed) in (changes, in_any_one) for listed in kind.alternatives)
        if fits and (is_rivals or not kind.from_competitor):
            return kind.name
    return OTHER


def locate(phonology: Phonology, intended: Sounds, said: Sounds, rival: Sounds) -> tuple[str, str]:
    """The slots that changed, such as `onset1 coda2`, and where their new sounds are likely to have come from."""
    wanted, got, other = (phonology.syllabify(word) for word in (intended, said, rival))
    if len(wanted) != len(got):
        return "syllable count", "competitor" if got[:1] == other[:1] != wanted[:1] else "unclear"
    slots, sources = [], []
    for index, (right, wrong) in enumerate(zip(wanted, got, strict=True)):
        for part, name in enumerate(Syllable._fields):
            if right[part] == wrong[part]:
                continue
            new = set(wrong[part]).difference(right[part]) or set(wrong[part])
            places = {
                "competitor": other[index : index + 1],
                "anticipation": wanted[index + 1 :],
                "perseveration": wanted[:index],
            }
            found = [
                source for source, syllables in places.items() if any(new <= set(s[part]) for s in syllables)
            ]
            if set(wrong[part]) < set(right[part]) or (
                len(wrong[part]) < len(right[part]) and new <= set(right[part])
            ):
                found = [
                    "competitor"
                    if other[index : index + 1] and other[index][part] == wrong[part]
                    else "omission"
                ]
            slots.append(f"{name}{index + 1}")
            sources.append(found[0] if found else "competitor" if new <= set(rival) else "outside")
    return " ".join(slots), " ".join(dict.fromkeys(sources))
