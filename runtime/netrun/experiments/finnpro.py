"""Table 1 of Tikkala, Eikmeyer, Laine & Niemi's FinnPro paper, run again."""

from collections import Counter
from collections.abc import Iterator

from netc.base.notices import Progress, no_progress
from netc.base.results import Row, Table
from netrun.intervals import wilson
from netrun.production import slips
from netrun.tasks.produce import produce
from netrun.provenance import bundled, chosen_seed

# The paper's counts among the first 100 errors of each condition (one row sums to 99), in this order:
KINDS = (*slips.KINDS[:6], slips.OTHER)
TABLE_1 = {
    ("lintu_mikro", "linnu+ssa"): (96, 2, 0, 0, 1, 0, 1),
    ("lintu_mikro", "mikro+ssa"): (97, 1, 0, 0, 1, 0, 1),
    ("lintu_metso", "linnu+ssa"): (92, 2, 2, 2, 0, 0, 2),
    ("lintu_metso", "metso+ssa"): (92, 0, 6, 0, 0, 2, 0),
    ("lintu_mikro", "linnu+ssa+si"): (95, 1, 0, 0, 1, 0, 2),
    ("lintu_mikro", "mikro+ssa+si"): (94, 3, 0, 0, 2, 0, 1),
    ("lintu_metso", "linnu+ssa+si"): (86, 1, 5, 5, 0, 1, 2),
    ("lintu_metso", "metso+ssa+si"): (86, 2, 5, 4, 0, 2, 1),
}

NOTES = (
    "The paper reports 10.4% to 16.3% errors in 1,000 runs of each condition.",
    "Its corpus of 255 Finnish phonological slips has 21 onset exchanges and no coda exchanges in "
    "word-initial syllables, and 10 consonant exchanges in later syllables.",
    "The paper gives no weights. Ours were fitted to this table, so the agreement is a fit, not a prediction.",
)


def replicate(
    runs: int = 100_000, seed: int | None = None, threads: int | None = None, progress: Progress = no_progress
) -> Table:
    """A row for each condition and kind of slip, with our share of the errors beside the paper's count."""
    seed, rows = chosen_seed(seed), list[Row]()
    networks = {name: bundled(name) for name in dict.fromkeys(name for name, _ in TABLE_1)}
    for done, ((name, target), counts) in enumerate(TABLE_1.items()):
        progress(done, len(TABLE_1), target)
        table = produce(networks[name], target, runs=runs, seed=seed, threads=threads)
        rows += [
            {"pair": name, "target": target} | row | table.provenance for row in _rows(table, runs, counts)
        ]
    return Table.of(rows, summary={"notes": NOTES})


def _rows(table: Table, runs: int, counts: tuple[int, ...]) -> Iterator[Row]:
    from scipy.stats import binomtest

    ours: Counter[str] = Counter()
    for row in table:
        if row["category"] != slips.CORRECT:  # the paper has no kinds for later syllables and stalls
            ours[row["category"] if row["category"] in KINDS else slips.OTHER] += row["count"]
    errors = ours.total()
    for kind, published in zip(KINDS, counts, strict=True):
        low, high = wilson(ours[kind], errors) if errors else (None, None)
        exact = binomtest(published, 100).proportion_ci()
        yield {
            "category": kind,
            "count": ours[kind],
            "share": ours[kind] / errors if errors else None,
            "share_low": low,
            "share_high": high,
            "paper_count": published,
            "paper_low": float(exact.low),
            "paper_high": float(exact.high),
            "error_rate": errors / runs,
            "runs": runs,
        }
