"""Writes networks/english.net from english.tsv: its 5,000 commonest words, and all of its monosyllables."""

import csv
import tempfile
from pathlib import Path

import netc

HERE = Path(__file__).parent
COMMONEST = 5000


def main(output: Path = HERE.parent / "networks" / "english.net") -> None:
    with open(HERE / "english.tsv", encoding="utf-8", newline="") as file:
        header, *rows = csv.reader(file, delimiter="\t")
    commonest = {row[0] for row in sorted(rows, key=lambda row: -float(row[2]))[:COMMONEST]}
    chosen = [row for row in rows if row[0] in commonest or row[3] == "monosyllable"]
    with tempfile.TemporaryDirectory() as folder:
        table = Path(folder, "english.tsv")
        table.write_text("".join("\t".join(row) + "\n" for row in [header, *chosen]), encoding="utf-8")
        netc.lexicon(table, output, force=True)


if __name__ == "__main__":
    main()
