"""Fits the weights of dual_route.net's latencies on half of the words, and tests the source's on the other half.

    python benchmarks/read_outs.py ELP.csv

A word's half is decided by a hash of its spelling.
"""

import sys

import numpy as np

import netrun
from netc.base.files import digest
from netrun.evaluation.latencies import YARDSTICK
from netrun.evaluation.statistics import explained
from timing import report

TERMS = {
    "-log(activation)": lambda items: -np.log(items["activation"]),
    "-log(familiarity)": lambda items: -np.log(items["familiarity"]),
    "direct.phonemes.entropy": lambda items: items["direct.phonemes.entropy"],
    "log(activation) * direct.phonemes.entropy": lambda items: (
        np.log(items["activation"]) * items["direct.phonemes.entropy"]
    ),
    "steps": lambda items: items["steps"],
    "steps * steps": lambda items: items["steps"] ** 2,
}


def main(latencies: str) -> None:
    table = netrun.evaluate("dual_route.net", latencies=latencies).items
    items = {name: np.array(table[name]) for name in table.columns}
    fitting = np.array([int(digest(word), 16) % 2 == 0 for word in items["word"]])
    syllables = items["syllables"].clip(1, 4)
    groups = {
        "all": syllables > 0,
        **{f"{count}{'+' * (count == 4)} syllables": syllables == count for count in (1, 2, 3, 4)},
    }
    for task, own in (("naming", "latency"), ("decision", "decision_latency")):
        human = items[f"people_{task}"]
        known, terms = (
            np.isfinite(human),
            np.column_stack([np.ones(len(human)), *(term(items) for term in TERMS.values())]),
        )
        weights = np.linalg.lstsq(terms[known & fitting], human[known & fitting], rcond=None)[0]
        print(
            f"{task}, fitted on {(known & fitting).sum():,} words:",
            *(f"{w:+.2f} * {name}" for w, name in zip(weights, ["1", *TERMS], strict=True)),
        )
        rows = []
        for name, members in groups.items():
            chosen = members & known & ~fitting
            predictors = ([items[own][chosen]], [items[variable][chosen] for variable in YARDSTICK])
            rows.append(
                [name, f"{chosen.sum():,}", *(f"{explained(human[chosen], x).value:.3f}" for x in predictors)]
            )
        report(
            f"{task}: R² on the other half",
            ["words", "n", "the source's latency", "frequency, length and OLD20"],
            rows,
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
