"""Dell's two-step model against the predictions that Dell, Lawler, Harris & Gordon (2004) published."""

import numpy as np

from netc.base.notices import Progress, no_progress
from netc.base.results import Table
from netrun.tasks.produce import produce
from netrun.provenance import bundled, chosen_seed

CATEGORIES = ("correct", "semantic", "formal", "mixed", "unrelated", "nonword")

# From their Table 2: a patient's weights s and p, and the model's proportions, which leave room for non-naming responses.
PUBLISHED = {
    "AK2": (0.064, 0.074, (0.84, 0.01, 0.00, 0.01, 0.00, 0.00)),
    "JR1": (0.025, 0.044, (0.46, 0.02, 0.01, 0.01, 0.00, 0.00)),
    "S16": (0.021, 0.032, (0.66, 0.06, 0.03, 0.02, 0.02, 0.01)),
    "S21": (0.024, 0.021, (0.61, 0.05, 0.04, 0.01, 0.01, 0.09)),
    "GB": (0.017, 0.021, (0.40, 0.07, 0.06, 0.02, 0.04, 0.10)),
    "VP": (0.008, 0.028, (0.28, 0.11, 0.14, 0.02, 0.14, 0.04)),
    "AS1": (0.005, 0.018, (0.15, 0.09, 0.14, 0.02, 0.15, 0.19)),
}
NOTES = (
    "The weights and predictions are those of Dell, Lawler, Harris & Gordon (2004), Table 2, from a second-hand "
    "transcription, renormalised over the six categories. Nothing in dell.net was fitted to them.",
)


def replicate(
    runs: int = 100_000, seed: int | None = None, threads: int | None = None, progress: Progress = no_progress
) -> Table:
    """A row for each patient and category."""
    network, seed, rows = bundled("dell"), chosen_seed(seed), []
    for done, (patient, (s, p, proportions)) in enumerate(PUBLISHED.items()):
        progress(done, len(PUBLISHED), patient)
        table = produce(network, runs=runs, seed=seed, parameters={"s": s, "p": p}, threads=threads)
        ours = np.array(
            [sum(row["rate"] for row in table if row["category"] == category) for category in CATEGORIES]
        )
        theirs = np.array(proportions) / sum(proportions)
        shared = {
            "patient": patient,
            "s": s,
            "p": p,
            "rmsd": float(np.sqrt(((ours - theirs) ** 2).mean())),
            "runs": runs,
        }
        for category, mine, published in zip(CATEGORIES, ours.tolist(), theirs.tolist(), strict=True):
            rows.append(
                shared | {"category": category, "ours": mine, "published": published} | table.provenance
            )
    return Table.of(rows, summary={"notes": NOTES})
