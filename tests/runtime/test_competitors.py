"""Competitors that are other forms, several words, or a word's neighbours."""

import pytest

import netc
import netrun


@pytest.fixture(scope="module")
def english():
    return netc.load("english")


def counts(network, target, competitor, **options):
    table = netrun.produce(network, target, competitor=competitor, seed=1, **options)
    return {row["output"]: row["count"] for row in table}


def test_several_words_compete_at_once(english):
    assert {"bæt", "hæt"} < set(counts(english, "cat", "bat, hat", runs=500))


def test_words_joined_by_or_take_turns(english):
    def onsets(competitor):
        table = netrun.produce(english, "cat", competitor=competitor, runs=600, seed=1, each_run=True)
        return [(row["run"] % 2, row["output"]) for row in table if row["output"] in ("bæt", "mæt")]

    assert set(onsets("bat or mat")) == {(1, "bæt"), (0, "mæt")}


def test_a_run_of_turns_can_be_replayed_alone(english):
    batch = netrun.produce(english, "cat", competitor="neighbours", runs=300, seed=1)
    for row in batch.rows[:6]:
        alone = counts(english, "cat", "neighbours", first_run=row["first_run"])
        assert alone == {row["output"]: 1}


def test_neighbours_differ_in_one_sound(english):
    names = netrun.produce(english, "cat", competitor="neighbours", noise=0)["competitor"][0].split(" or ")
    assert {"at", "bat", "cats", "kit", "scat"} < set(names)
    assert not {"cat", "dog", "bats"} & set(names)


@pytest.mark.parametrize(
    ("competitor", "message"),
    [
        ("lintu:ine.sg", "cannot compete with itself"),
        ("metso, metso", "given twice"),
        ("metso or metsoo", "metsoo"),
        ("metso " * 13, "at most 12 words"),
    ],
)
def test_refusals(competitor, message):
    with pytest.raises(netc.NetcError, match=message):
        netrun.produce("finnish", "lintu:ine.sg", competitor=competitor)
