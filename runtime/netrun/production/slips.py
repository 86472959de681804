"""Classifies a slip by the kinds of FinnPro's Table 1, from the spoken word's real syllables."""

from netc.ir.phonology import Phonology, Sounds

CORRECT = "correct"
INITIAL_CONSONANT = "word-initial consonant"
WHOLE_SYLLABLE = "whole initial syllable"
LATER_CONSONANT = "later consonant"
STALLED = "stalled"
OTHER = "other"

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
