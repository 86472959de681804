"""Writes sentences.tsv: sentences of two and three words, after the little language of Elman (1990).

Its classes of nouns and verbs follow his, and the sentences are drawn by us.
"""

import random
from pathlib import Path

SENTENCES = 10_000
WORDS = {
    "human": "man woman boy girl",
    "animal": "cat dog mouse",
    "thing": "book rock car",
    "beast": "dragon monster lion",
    "fragile": "glass plate",
    "food": "cookie bread sandwich",
    "rest": "think sleep exist",
    "act": "see chase like",
    "shift": "move break",
    "sense": "smell see",
    "destroy": "break smash",
    "eat": "eat",
}
FRAMES = (
    *("human eat food", "human sense thing", "human destroy fragile", "human rest", "human act human"),
    *("human shift thing", "human shift", "animal eat food", "animal act animal", "animal shift thing"),
    *("animal shift", "thing shift", "beast destroy fragile", "beast eat human", "beast eat animal"),
    "beast eat food",
)


def main() -> None:
    generator = random.Random(1990)
    lines = ["sentence\n"]
    for _ in range(SENTENCES):
        words = [generator.choice(WORDS[kind].split()) for kind in generator.choice(FRAMES).split()]
        lines.append(f"{' '.join(words)} .\n")
    Path(__file__).with_name("sentences.tsv").write_text("".join(lines), encoding="utf-8")


if __name__ == "__main__":
    main()
