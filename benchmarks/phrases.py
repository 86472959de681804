"""Two-word phrases in english.net, beside a batched scipy.sparse peer that is first shown to compute the same."""

from functools import partial

import netc
import netrun
from netrun.tasks.items import Request
from sparse_peer import peer_rate
from timing import best_time, report, run_command

PHRASES = ("darn bore", "public opinion")


def compared(network: netc.Network, phrase: str) -> list[object]:
    whole, rate = (peer_rate(network, Request(phrase), pruned) for pruned in (False, True))
    row: list[object] = [phrase, f"{whole:,.0f}", f"{rate:,.0f}"]
    for runs in (10_000, 200_000):
        by_api = runs / best_time(partial(netrun.produce, network, phrase, runs=runs, seed=1), 1)
        by_command = runs / run_command("netrun", "english.net", "--target", phrase, "--runs", runs)[0]
        row += [f"{ours:,.0f} ({ours / rate:.0f}x)" for ours in (by_api, by_command)]
    return row


def main() -> None:
    network = netc.load("english")
    header = [
        "phrase",
        "scipy.sparse",
        "pruned",
        "API, 10,000",
        "command, 10,000",
        "API, 200,000",
        "command, 200,000",
    ]
    report("Noisy runs a second", header, [compared(network, phrase) for phrase in PHRASES])


if __name__ == "__main__":
    main()
