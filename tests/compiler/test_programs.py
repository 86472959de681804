"""Every source in tests/programs: the bad ones' diagnostics, and what the good ones say."""

import re
import unicodedata
from pathlib import Path

import pytest

import netc
import netrun
from netc.base.diagnostics import render

PROGRAMS = Path(__file__).parents[1] / "programs"


def promises(path, verb):
    return dict(re.findall(rf"^# {verb} (\S+) ?(.*)", path.read_text(encoding="utf-8"), re.MULTILINE))


@pytest.mark.parametrize("name", sorted(path.name for path in (PROGRAMS / "bad").glob("*.net")))
def test_diagnostics(name, snapshot, monkeypatch):
    monkeypatch.chdir(PROGRAMS / "bad")
    diagnostics = netc.check(name)
    assert diagnostics
    assert render(diagnostics) == snapshot


@pytest.mark.parametrize("path", sorted((PROGRAMS / "good").glob("*.net")), ids=lambda path: path.name)
def test_good_programs_say_what_they_promise(path):
    """A localist program `says` or `refuses` a target without noise. A layered one, once trained, `reads` or `decides`."""
    assert netc.check(path) == []
    says, refuses, reads, decides = (promises(path, verb) for verb in ("says", "refuses", "reads", "decides"))
    assert says or reads
    if says:
        assert netrun.produce(path, list(says), noise=0)["output"] == list(says.values())
    for target in refuses:
        with pytest.raises(netc.NetcError, match="has no form"):
            netrun.produce(path, target)
    if reads:
        trained = netrun.train(path, seed=1, threads=1, save=False)
        assert netrun.name(trained, list(reads))["pronunciation"] == list(reads.values())
    if decides:
        assert netrun.decide(trained, list(decides))["decision"] == list(decides.values())


@pytest.mark.parametrize("name", netc.examples()["name"])
def test_bundled_models_have_no_warnings(name):
    assert [d for d in netc.check(name) if d.level != "note"] == []


@pytest.mark.parametrize("source_form", ["NFC", "NFD"])
@pytest.mark.parametrize("target_form", ["NFC", "NFD"])
def test_unicode_forms_mix(build, source_form, target_form):
    network = build(unicodedata.normalize(source_form, '\ufeffimport "harmony.net"\r\nstem pöllä = pölä\r\n'))
    target = unicodedata.normalize(target_form, "pöllä:ine")
    assert netrun.produce(network, target, noise=0)["output"] == ["pölässä"]


def test_keywords_can_be_names(build):
    network = build(
        'import "harmony.net"\nstem to = to\nstem link = "nothing" as no-ti\nnode in, on in forms'
    )
    assert {"to", "link"} < {stem.name for stem in network.morphology.stems}


def test_a_file_restates_what_it_imports(build):
    network = build('import "lintu_metso.net"\nparameter decay = 0.25\nrun { noise = decay / 10 }')
    assert network.values()["syllables.decay"] == 0.25
    assert network.values({"decay": 0.5})["noise"] == 0.05


@pytest.mark.parametrize(
    "text",
    [
        "context a = " + "not " * 5000 + "b",
        "context a = " + "(b and " * 3000 + "b" + ")" * 3000,
        "".join(f"parameter p{i} = p{i + 1}\n" for i in range(3000)),
        "".join(f"context c{i + 1} = not c{i}\n" for i in range(3000)) + "form f = c0",
        "".join(f"form f{i} = a{i}, b{i}\n" for i in range(200)),
    ],
    ids=range(5),
)
def test_limits_are_errors(build, text):
    with pytest.raises(netc.CompileError):
        build(text)
