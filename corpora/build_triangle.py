"""Writes triangle.tsv: monosyllables of english.tsv, crossed by frequency and regularity, with random meanings.

Regularity is judged by the rules that most of the monosyllables follow. Half of each cell is early, at random.
"""

import csv
import random
from pathlib import Path

import netc
from netrun.evaluation.regularity import EXCEPTION, REGULAR, Monosyllable, Rules, split

HERE = Path(__file__).parent
BANDS = {"common": (60, 600), "rare": (1, 10)}  # occurrences in a million words
WORDS = {REGULAR: 200, EXCEPTION: 40}  # in each band
FEATURES = 50
CATEGORIES = 10
SHARED, OWN = 3, 4  # a word's features: from its category's five, and from all


def monosyllables() -> list[tuple[str, str, float, str]]:
    """Each with its pronunciation, frequency and regularity. Homophones could not be understood, so are left out."""
    network = netc.load("plaut")
    corpus, rows = network.corpus, network.corpus.rows()
    written, spoken = (coding.alphabet for coding in network.codings)
    sounds = [spoken.without_stress(word) for word in corpus.symbols(spoken.column, rows)]
    words = {}
    for row, letters, said in zip(rows, corpus.symbols(written.column, rows), sounds, strict=True):
        parts = (split(letters, written), split(said, spoken))
        if parts[0] and parts[1] and sounds.count(said) == 1:
            words[row] = Monosyllable(parts[0], parts[1])
    rules = Rules(list(words.values()), written)
    cells = corpus.columns[spoken.column]
    return [
        (corpus.words[r], cells[r], float(corpus.frequency[r]), rules.judge(word)[0])
        for r, word in words.items()
    ]


def meaning(generator: random.Random) -> list[int]:
    size = FEATURES // CATEGORIES
    first = generator.randrange(CATEGORIES) * size
    on = {*generator.sample(range(first, first + size), SHARED), *generator.sample(range(FEATURES), OWN)}
    return [int(feature in on) for feature in range(FEATURES)]


def main() -> None:
    generator = random.Random(2004)
    words = monosyllables()
    rows = []
    for band, (low, high) in BANDS.items():
        for regularity, count in WORDS.items():
            cell = [word for word in words if low <= word[2] <= high and word[3] == regularity]
            for number, (word, said, frequency, _) in enumerate(generator.sample(cell, count)):
                late = number % 2
                age = ("early", "late")[late]
                rows.append(
                    [word, said, f"{frequency:.3g}", band, regularity, age, late, *meaning(generator)]
                )
    header = ["word", "pronunciation", "frequency", "band", "regularity", "split", "late"]
    with open(HERE / "triangle.tsv", "w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, delimiter="\t", lineterminator="\n")
        writer.writerows([[*header, *(f"meaning{n + 1}" for n in range(FEATURES))], *sorted(rows)])


if __name__ == "__main__":
    main()
