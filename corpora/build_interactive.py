"""Writes the letters and words of networks/interactive_activation.net, from english.tsv."""

import csv
from pathlib import Path

HERE = Path(__file__).parent
POSITIONS = (1, 2, 3, 4)

# A 14-segment display: the edges (top, bottom, upper and lower left and right), the two halves of the middle
# bar (west, east), the two halves of the upright (north, south), and four diagonals from the centre.
SEGMENTS = ["top", "bottom", "ul", "ll", "ur", "lr", "west", "east", "north", "south", "nw", "ne", "sw", "se"]
CAPITALS = {
    "a": "top ul ll ur lr west east",
    "b": "top bottom ur lr east north south",
    "c": "top bottom ul ll",
    "d": "top bottom ur lr north south",
    "e": "top bottom ul ll west",
    "f": "top ul ll west",
    "g": "top bottom ul ll lr east",
    "h": "ul ll ur lr west east",
    "i": "top bottom north south",
    "j": "bottom ll ur lr",
    "k": "ul ll west ne se",
    "l": "bottom ul ll",
    "m": "ul ll ur lr nw ne",
    "n": "ul ll ur lr nw se",
    "o": "top bottom ul ll ur lr",
    "p": "top ul ll ur west east",
    "q": "top bottom ul ll ur lr se",
    "r": "top ul ll ur west east se",
    "s": "top bottom ul lr west east",
    "t": "top north south",
    "u": "bottom ul ll ur lr",
    "v": "ul ll sw ne",
    "w": "ul ll ur lr sw se",
    "x": "nw ne sw se",
    "y": "south nw ne",
    "z": "top bottom ne sw",
}


def letters() -> str:
    lines = [
        "# Capitals as 14 segments, each seen as present or absent. Written by corpora/build_interactive.py."
    ]
    for n in POSITIONS:
        lines += [
            "",
            f"node {', '.join(CAPITALS)} in shown{n}",
            f"node {', '.join(CAPITALS)} in letters{n}",
            f"node {', '.join(SEGMENTS)} in features{n}",
            f"node {', '.join(f'no_{segment}' for segment in SEGMENTS)} in features{n}",
        ]
        for letter, drawn in CAPITALS.items():
            features = ", ".join(
                f"features{n}.{'' if segment in drawn.split() else 'no_'}{segment}" for segment in SEGMENTS
            )
            lines += [
                f"link shown{n}.{letter} -> {features} weight 1",
                f"link {features} -> letters{n}.{letter} weight feature_match",
            ]
    return "\n".join(lines) + "\n"


def words() -> str:
    with open(HERE / "english.tsv", encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file, delimiter="\t") if len(row["spelling"]) == len(POSITIONS)]
    lines = [
        "# The four-letter words of english.tsv, with counts per million. Written by corpora/build_interactive.py.",
        "",
    ]
    for row in rows:
        word = row["spelling"]
        spelled = ", ".join(f"letters{n}.{letter}" for n, letter in zip(POSITIONS, word, strict=True))
        lines += [
            f"node {word} frequency {row['frequency']} in words",
            f"link {spelled} <-> words.{word} weight letter_match back word_letter",
        ]
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    for name, text in (("letters", letters()), ("four_letter_words", words())):
        (HERE.parent / "networks" / "english" / f"{name}.net").write_text(text, encoding="utf-8")
