"""Every source in tests/programs: the bad ones' diagnostics, and what the good ones say."""

import re
import shutil
import unicodedata
from pathlib import Path

import pytest

import netc
import netrun
from netc.base.diagnostics import render
from netc.ir.morphology import Morphology
from netc.tools.formatting import format_text
from network_text import described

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
    """Without noise a program `says`, `refuses` or `decides` a target, or `primes` it. Once trained, it `reads`."""
    assert netc.check(path) == []
    says, refuses, reads, decides = (promises(path, verb) for verb in ("says", "refuses", "reads", "decides"))
    assert says or reads
    if says:
        assert netrun.produce(path, list(says), noise=0)["output"] == list(says.values())
    for target in refuses:
        with pytest.raises(netc.NetcError, match="has no form"):
            netrun.produce(path, target)
    for target, promise in promises(path, "primes").items():
        prime, output = promise.split()
        assert netrun.produce(path, target, prime=prime, noise=0)["output"] == [output]
    if reads:
        trained = netrun.train(path, seed=1, threads=1, save=False)
        assert netrun.name(trained, list(reads))["pronunciation"] == list(reads.values())
    if decides:
        table = (
            netrun.decide(trained, list(decides)) if reads else netrun.decide(path, list(decides), noise=0)
        )
        assert table["decision"] == list(decides.values())


@pytest.mark.parametrize("name", sorted(path.name for path in (PROGRAMS / "good").glob("*.net")))
def test_networks(name, snapshot, monkeypatch):
    monkeypatch.chdir(PROGRAMS / "good")
    assert described(netc.compile(name)) == snapshot


@pytest.mark.parametrize("name", netc.examples()["name"])
def test_bundled_models_have_no_warnings(name):
    assert [d for d in netc.check(name) if d.level != "note"] == []


@pytest.mark.parametrize("source_form", ["NFC", "NFD"])
@pytest.mark.parametrize("target_form", ["NFC", "NFD"])
def test_unicode_forms_mix(build, source_form, target_form):
    network = build(unicodedata.normalize(source_form, '\ufeffimport "harmony.net"\r\nstem pöllä = pölä\r\n'))
    target = unicodedata.normalize(target_form, "pöllä:ine")
    assert netrun.produce(network, target, noise=0)["output"] == ["pölässä"]


@pytest.mark.parametrize(
    ("base", "ranged", "plain"),
    [
        ("respond.net", "node n[1..2], m in cues", "node n1, n2, m in cues"),
        ("respond.net", "node n[09..10] in cues", "node n09, n10 in cues"),
        (
            "respond.net",
            "node n[1..2] in cues\ntarget t { drive n[1..2] and west at 1 }",
            "node n1, n2 in cues\ntarget t { drive n1 and n2 and west at 1 }",
        ),
        (
            "zones.net",
            "form case = c[1..2], other\nvowels e[1..2] o",
            "form case = c1, c2, other\nvowels e1 e2 o",
        ),
        (
            "shared/direct.net",
            "layer h[1..2] = 3 tanh from last encoder\nlayer decoder = srn(4) from h[1..2], last encoder",
            "layer h[1..2] = 3 tanh from last encoder\nlayer decoder = srn(4) from h1, h2, last encoder",
        ),
    ],
)
def test_a_range_lengthens_a_list_that_cannot_be_repeated(build, base, ranged, plain):
    shutil.copytree(PROGRAMS / "good", ".", dirs_exist_ok=True)
    first, second = (described(build(f'import "{base}"\n{text}')) for text in (ranged, plain))
    assert first == second


@pytest.mark.parametrize(
    ("name", "word", "said", "needed"),
    [
        ("interactive_activation", "work", "work", "english/capitals.tsv"),
        ("reading_aloud", "blape", "BLEY1P", "bisyllabic.net"),
    ],
)
def test_a_copied_example_runs(command, name, word, said, needed):
    assert command(f"netc examples {name}").returncode == 0
    assert Path(needed).exists()
    assert [d for d in netc.check(f"./{name}.net") if d.level != "note"] == []
    assert command(f"netrun ./{name}.net --target {word}").stdout.strip() == said


def test_keywords_can_be_names(build):
    network = build(
        'import "harmony.net"\nstem to = to\nstem link = "nothing" as no-ti\nnode in, on in forms'
    )
    assert {"to", "link"} < {stem.name for stem in network.port(Morphology).stems}


def test_a_keyword_of_one_block_is_free_in_the_others():
    text = "chain c { wait, only, onset after 2 steps\n    start, freeze }\nvowels only task onset settle\n"
    assert format_text(text) == text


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
