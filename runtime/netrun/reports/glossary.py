"""The terms of an evaluation, in plain words. A section of the report defines those that it uses."""

from collections.abc import Iterable

_NAMES = {
    "orthographic_n": "orthographic N",
    "phonological_n": "phonological N",
    "old20": "OLD20",
    "pld20": "PLD20",
}

_TERMS = {
    "training": "The words that the model learned from.",
    "withheld": "Words that it never saw, which show how it generalises.",
    "validation": "Other words that it never saw. They may have guided the choice of its settings.",
    "any attested reading": "Right if any person read the nonword so.",
    "the commonest reading": "Right only if it is how most people read it.",
    "R²": "The share of the differences between words' latencies that is explained, from 0 to 1.",
    "with onset": "With the word's first sound as a further predictor, since microphones detect some sounds sooner.",
    "monomorphemic": "Words without affixes, which are no compounds.",
    "regression": "A yardstick that knows only a word's log frequency, length and OLD20.",
    "weights": "A regression with a weight for each fitted value of the model: fitted once, or refitted to each set.",
    "paper's measure": "The latency that Sibley, Kello and Seidenberg used: how far the output is from certain.",
    "log frequency": "The logarithm of how often a word occurs.",
    "orthographic N": "The number of words that differ by one letter.",
    "phonological N": "The number of words that differ by one sound.",
    "OLD20": "The mean number of letters to change to reach the 20 nearest words. It is high for a word unlike any other.",
    "PLD20": "The same for sounds.",
    "onset consistency": "Of the words that begin with these consonant letters, the share that begin with these sounds.",
    "rime consistency": "Of the words that end in these letters from the vowel on, the share that rhyme with this one.",
    "levenshtein consistency": "OLD20 divided by PLD20.",
    "stress typicality": "Of the words of its class and length, the share that are stressed on this syllable.",
    " x ": "An interaction: what the product of two variables explains once both are in.",
    "exceptions": "Words that break the usual rules of spelling, as pint does.",
    "Welch's test": "A t test that lets the two groups differ in spread.",
}


def term(measure: str) -> str:
    return " ".join(_NAMES.get(word, word.replace("_", " ")) for word in measure.split(" "))


def defined(texts: Iterable[str]) -> dict[str, str]:
    whole = "\n".join(texts)
    return {name.strip(): meaning for name, meaning in _TERMS.items() if name in whole}
