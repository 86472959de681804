"""Size, speed and correctness of Finnish networks, from 100 nouns to all of Kotus's list.

python benchmarks/lexicon.py KOTUS.tsv
"""

import random
import sys
import tempfile
from collections import Counter
from pathlib import Path

import netc
import netrun
from netc.ir.morphology import Morphology
from netrun.tasks.items import Request
from sparse_peer import peer_rate
from timing import best_time, report, run_command

CASES = ["nom", "gen", "par", "ine", "ela", "ill", "ade", "abl", "all", "ess", "tra", "abe"]
FORMS = [*(f"{case}.{number}" for number in ("sg", "pl") for case in CASES), "ins.pl", "com.pl"]


def every_form(network: netc.Network) -> list[str]:
    """A plural-only noun, the last of the classes, has no singular."""
    return [
        f"{stem.name}:{form}"
        for stem in network.port(Morphology).stems
        for form in FORMS[len(CASES) * stem.classes[-1] :]
    ]


def contests(network: netc.Network, count: int) -> list[Request]:
    chance, names = random.Random(1), [stem.name for stem in network.port(Morphology).stems]
    pairs = ((target, chance.choice(names)) for target in chance.choices(every_form(network), k=2 * count))
    return [Request(target, rival) for target, rival in pairs if not target.startswith(f"{rival}:")][:count]


def measure(source: Path, peers: bool) -> list[object]:
    seconds, megabytes = run_command("netc", "compile", source, "-o", source.with_suffix(".netc"))
    network = netc.load(source.with_suffix(".netc"))
    counts, targets = netc.inspect(network).summary, [request.target for request in contests(network, 20_000)]
    calm = len(targets) / best_time(lambda: netrun.produce(network, targets, noise=0), 0)
    request, runs = contests(network, 1)[0], 50_000
    noisy = runs / best_time(
        lambda: netrun.produce(network, request.target, competitor=request.competitor, runs=runs, seed=1), 1
    )
    row = [f"{counts[name]:,}" for name in ("stems", "nodes", "links")] + [
        seconds,
        megabytes,
        f"{calm:,.0f}",
        f"{noisy:,.0f}",
    ]
    if not peers:
        return [*row, None, None]
    rate = peer_rate(network, request, pruned=False)
    return [*row, f"{rate:,.0f}", f"{noisy / rate:,.0f}x"]


def behaviour(network: netc.Network) -> None:
    targets = every_form(network)
    wrong = sum(
        kind != "correct"
        for i in range(0, len(targets), 50_000)
        for kind in netrun.produce(network, targets[i : i + 50_000], noise=0)["category"]
    )
    contested = netrun.produce(network, contests(network, 20_000), noise=0)["category"].count("correct")
    print(
        f"without noise: {wrong} of {len(targets):,} forms are wrong; with a competitor, {contested:,} of 20,000 are right\n"
    )
    rows = []
    for noise, influence in ((0.005, 0.3), (0.01, 0.3), (0.02, 0.3), (0.03, 0.3), (0.05, 0.3), (0.01, 0)):
        table = netrun.produce(
            network, contests(network, 512), noise=noise, seed=1, parameters={"harmony.influence": influence}
        )
        # Every item counts, also one that fails without noise, as many do without harmony nodes.
        wrong = [row for row in table if not row["is_correct"]]
        errors = Counter(row["category"] for row in wrong)
        commonest = [f"{kind} ({count / errors.total():.0%})" for kind, count in errors.most_common(1)]
        slips = [row for row in wrong if row["category"] != "stalled"]
        harmonic = f"{sum(bool(row['keeps_harmony']) for row in slips) / max(1, len(slips)):.0%}"
        rows.append(
            [
                noise,
                "on" if influence else "off",
                f"{errors.total() / len(table):.1%}",
                harmonic,
                *(commonest or [""]),
            ]
        )
    report(
        "512 random pairs",
        ["noise", "harmony nodes", "errors", "slips that keep harmony", "commonest slip"],
        rows,
    )


def main(kotus: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        whole = Path(folder, "all.net")
        netc.lexicon(kotus, whole, compounds=False)
        stems = [line for line in whole.read_text(encoding="utf-8").splitlines() if line.startswith("stem")]
        rows = []
        for size in (100, 1000, 10_000):
            source = Path(folder, f"{size}.net")
            source.write_text(
                "\n".join(['import "finnish/nouns.net"', *random.Random(size).sample(stems, size)]),
                encoding="utf-8",
            )
            rows.append(measure(source, peers=size > 100))
        rows.append(measure(whole, peers=False))
        header = [
            "nouns",
            "nodes",
            "links",
            "compile s",
            "MB",
            "forms/s",
            "noisy runs/s",
            "scipy.sparse",
            "netrun is faster by",
        ]
        report("Finnish lexicons", header, rows)
        behaviour(netc.load(whole.with_suffix(".netc")))


if __name__ == "__main__":
    main(*sys.argv[1:])
