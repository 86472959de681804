"""finnish.net: every form without noise, and slips with it."""

import random
from collections import Counter

import pytest

import netc
import netrun
from netc.ir.morphology import Morphology
from netrun.tasks.items import Request

INITIAL_CONSONANT = "word-initial consonant"
CASES = ["nom", "gen", "par", "ine", "ela", "ill", "ade", "abl", "all", "ess", "tra", "abe"]
FORMS = [*(f"{case}.{number}" for case in CASES for number in ("sg", "pl")), "ins.pl", "com.pl"]


@pytest.fixture(scope="module")
def network():
    return netc.load("finnish")


def contests(network, count):
    chance, names = random.Random(0), [stem.name for stem in network.port(Morphology).stems]
    return [
        Request(f"{a}:{chance.choice(FORMS)}", b) for a, b in (chance.sample(names, 2) for _ in range(count))
    ]


def test_every_stem_in_every_case_and_number(network):
    assert len(network.port(Morphology).stems) >= 1000
    table = netrun.produce(
        network, [f"{stem.name}:{form}" for stem in network.port(Morphology).stems for form in FORMS], noise=0
    )
    assert set(table["category"]) == {"correct"}


def test_a_competitor_alone_makes_almost_no_errors(network):
    assert Counter(netrun.produce(network, contests(network, 3000), noise=0)["category"])["correct"] >= 2970


def test_errors_rise_smoothly_with_noise(network):
    pools = [
        netrun.produce(network, contests(network, 400), noise=sd, seed=1).summary["pooled"]
        for sd in (0.005, 0.01, 0.02, 0.03)
    ]
    rates = [1 - pooled["categories"]["correct"] / pooled["runs"] for pooled in pools]
    assert rates == sorted(rates)
    assert rates[0] < 0.1
    assert 0.05 < rates[1] < rates[3] < 0.8


def test_slips_are_mostly_initial_and_keep_harmony(network):
    def pooled(**parameters):
        return netrun.produce(network, contests(network, 1000), seed=1, parameters=parameters).summary[
            "pooled"
        ]

    normal, without = pooled(), pooled(**{"harmony.influence": 0})
    assert Counter(normal["categories"]).most_common(2)[1][0] == INITIAL_CONSONANT
    assert normal["keeping_harmony"] > 0.9 * normal["slips"]
    assert without["keeping_harmony"] < 0.6 * without["slips"]


def test_a_pair_in_its_own_network_equals_a_network_of_that_pair(network, build):
    lines = [
        line
        for line in (netc.copy_example("finnish")[0]).read_text(encoding="utf-8").splitlines()
        if line.startswith(("stem lintu ", "stem metso "))
    ]
    small = build("\n".join(['import "finnish/nouns.net"', *lines]))
    options = {"competitor": "metso", "runs": 4000, "seed": 1}
    rates = [
        netrun.produce(n, "lintu:ine.sg", pairs=pairs, **options)["rate"][0]
        for n, pairs in ((network, True), (small, False))
    ]
    assert rates[0] == pytest.approx(rates[1], abs=0.03)
    assert rates[0] < 0.99


def test_slips_say_whether_they_are_words(network):
    table = netrun.produce(network, "talo:ine.sg", competitor="valo", runs=500, seed=1)
    slip = next(row for row in table if row["output"] == "valossa")
    assert [slip[key] for key in ("slots", "source", "real_word", "keeps_harmony")] == [
        "onset1",
        "competitor",
        True,
        True,
    ]
    table = netrun.produce(network, "lintu:ine.sg", competitor="metso", runs=500, seed=1)
    assert not next(row for row in table if row["output"] == "minnussa")["real_word"]


def test_an_item_that_fails_without_noise_is_not_pooled(network):
    table = netrun.produce(
        network, ["talo:nom.sg", "talo:ine.pl.2sg.kin.ko"], runs=20, seed=1, parameters={"limit": 60}
    )
    assert [row["fails_without_noise"] for row in (table.rows[0], table.rows[-1])] == [False, True]
    assert (table.summary["pooled"]["items"], table.summary["pooled"]["runs"]) == (1, 20)
