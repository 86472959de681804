"""Mistakes with reading models that must not pass silently or destroy a file."""

from pathlib import Path

import pytest

import netrun
from netc.base.errors import NetcError


def test_shortened_participants_do_not_pass_for_full_ones(german):
    network = german()
    paths = netrun.train_participants(network, 1, updates=3, threads=1)
    assert netrun.train_participants(network, 1, updates=3, threads=1) == paths
    with pytest.raises(NetcError, match="was trained for 3 updates"):
        netrun.train_participants(network, 1, threads=1)
    with pytest.raises(NetcError, match="leave out --set"):
        netrun.name(network, ["Katze"], weights=paths[0], parameters={"plan.size": 7})


@pytest.mark.parametrize(
    ("old", "new", "warning"),
    [
        ("Freq", "taajuus", "every word's is 1"),
        ("8;train", "8;trian", "did you mean train?"),
        ("8;train", "8;", "no split"),
        ("8;train", "8;train\nKatze;ˈkatsə;1;test", "also trained on: katze"),
    ],
)
def test_corpus_mistakes_are_warned_of(german, command, old, new, warning):
    german(more="train { scale = sqrt(frequency) }")
    corpus = Path("german.tsv")
    corpus.write_text(corpus.read_text(encoding="utf-8").replace(old, new, 1), encoding="utf-8")
    result = command("netc check model.net")
    assert warning in result.stdout + result.stderr
