"""Classifies a slip by the kinds of FinnPro's Table 1, from the spoken word's real syllables."""

from netc.ir.phonology import Phonology, Sounds, Syllable

CORRECT = "correct"
INITIAL_CONSONANT = "word-initial consonant"
WHOLE_SYLLABLE = "whole initial syllable"
LATER_CONSONANT = "later consonant"
STALLED = "stalled"
OTHER = "other"
REFUSED = "refused"  # the category of an item that did not run

# By whether the first syllable's onset, nucleus and coda changed.
_FIRST_SYLLABLE = {
    (True, False, False): INITIAL_CONSONANT,
    (True, True, False): "word-initial consonant+vowel",
    (False, True, False): "initial syllable nucleus",
    (False, False, True): "initial syllable coda",
    (False, True, True): "initial syllable nucleus+coda",
}
KINDS = (
    INITIAL_CONSONANT,
    WHOLE_SYLLABLE,
    *list(_FIRST_SYLLABLE.values())[1:],
    LATER_CONSONANT,
    STALLED,
    OTHER,
)


def classify(phonology: Phonology, intended: Sounds, said: Sounds, rival: Sounds = ()) -> str:
    """The kind of an output that did not stall. `rival` is the competitor's word."""
    if said == intended:
        return CORRECT
    wanted, got = phonology.syllabify(intended), phonology.syllabify(said)
    if len(wanted) != len(got):
        return OTHER
    wrong = [index for index in range(len(got)) if wanted[index] != got[index]]
    if len(wrong) > 1:
        return OTHER
    onset, nucleus, coda = (a != b for a, b in zip(wanted[wrong[0]], got[wrong[0]], strict=True))
    if wrong[0] > 0:
        return LATER_CONSONANT if onset != coda and not nucleus else OTHER
    if onset and coda:
        return WHOLE_SYLLABLE if phonology.syllabify(rival)[:1] == got[:1] else OTHER
    return _FIRST_SYLLABLE[onset, nucleus, coda]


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
