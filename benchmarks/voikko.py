"""Checks one form of every stem that `netc lexicon` makes from a table against the spelling checker Voikko.

    python benchmarks/voikko.py KOTUS.tsv [FORM]

FORM is the inessive unless another is given, such as `par.pl`. The inessive shows both the harmony and the
weak stem. Needs `pip install libvoikko`, and Debian's libvoikko1 and voikko-fi.
"""

import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from libvoikko import Voikko

import netc
import netrun
from netc.ir.morphology import Morphology

CASES = {
    "nom": "nimento",
    "gen": "omanto",
    "par": "osanto",
    "ine": "sisaolento",
    "ela": "sisaeronto",
    "ill": "sisatulento",
    "ade": "ulkoolento",
    "abl": "ulkoeronto",
    "all": "ulkotulento",
    "ess": "olento",
    "tra": "tulento",
    "abe": "vajanto",
    "ins": "keinonto",
    "com": "seuranto",
}
OTHER_HARMONY = str.maketrans("aouäöy", "äöyaou")
ACCEPTED, UNKNOWN = "accepted", "Voikko does not know the lemma"
HARMONY, REJECTED = "wrong harmony", "rejected for another reason"
BATCH = 20_000


def verdict(voikko: Voikko, lemma: str, case: str, word: str) -> str:
    """Voikko joins words freely, so a form counts only if it is read as this case of this lemma."""
    bases = {a["BASEFORM"].lower() for a in voikko.analyze(lemma) if a.get("SIJAMUOTO") == CASES["nom"]}

    def accepts(form: str) -> bool:
        return any(
            a.get("SIJAMUOTO") == CASES[case] and a["BASEFORM"].lower() in {lemma.lower(), *bases}
            for a in voikko.analyze(form)
        )

    if accepts(word):
        return ACCEPTED
    if any(accepts(word[:-size] + word[-size:].translate(OTHER_HARMONY)) for size in range(1, 7)):
        return HARMONY
    return REJECTED if bases else UNKNOWN


def main(table: str, form: str = "ine.sg") -> None:
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "all.net")
        listed = netc.lexicon(table, source)
        lines = source.read_text(encoding="utf-8").splitlines()
        network = netc.compile(source)
    print(listed.summary)
    doubtful = ["  # " in line for line in lines if line.startswith("stem ")]
    case = form.partition(".")[0]
    stems = network.port(Morphology).stems
    # A plural-only noun, the last of the classes, has no singular.
    targets = [f"{stem.name}:{case}.pl" if stem.classes[-1] else f"{stem.name}:{form}" for stem in stems]
    results = [
        row
        for start in range(0, len(targets), BATCH)
        for row in netrun.produce(network, targets[start : start + BATCH], noise=0)
    ]
    voikko = Voikko("fi")
    verdicts = defaultdict(list)
    for stem, result, flagged in zip(stems, results, doubtful, strict=True):
        # A phrase's last word is the one that inflects, and Voikko takes one word at a time.
        lemma = stem.name.rstrip("0123456789").split()[-1]
        if result["category"] == "correct":
            kind = verdict(voikko, lemma, case, result["output"].split()[-1])
        else:
            kind = "the network did not say its morphs"
        verdicts[kind].append((result["output"], flagged))
    for kind, words in sorted(verdicts.items(), key=lambda item: -len(item[1])):
        print(
            f"{len(words):7,}  {kind}; {sum(flagged for _, flagged in words):,} of them flagged as doubtful"
        )
        if kind not in (ACCEPTED, UNKNOWN):
            print(" " * 8, *(f"{word} (flagged)" if flagged else word for word, flagged in words))


if __name__ == "__main__":
    main(*sys.argv[1:])
