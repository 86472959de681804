import json
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pygments.lexers import get_lexer_by_name
from pygments.token import Comment, Error, Keyword

import netc
from netc.base.diagnostics import SourceFile
from netc.syntax.loader import bundled_folder
from netc.syntax.parser import keywords, tokens
from netc.tools.formatting import format_text

SOURCES = sorted(bundled_folder().rglob("*.net"))

MESSY = """\

#stems
stem  lintu( valo,u )=lintu,linnu as lin - nus when not( weak or   x )   #weak # grade


pool  a{decay=- 0.5*( b+ -c ),x=sqrt (2)}
 chain "a # b" {
  # inside
onset   says consonants

}
version v in 20 % of trials without a . b ,
  c
link p[1..4]<->q with t(a[1..4] ,b)weight - w back exp (1)
nodes t . a  frequency f in p[1..4]
prime  x{drive a at-1 after (n+1) steps from c for 2 steps}
"""
TIDY = """\
# stems
stem lintu (valo, u) = lintu, linnu as lin-nus when not (weak or x)  # weak # grade

pool a { decay = -0.5 * (b + -c), x = sqrt(2) }
chain "a # b" {
    # inside
    onset says consonants
}
version v in 20% of trials without a.b,
    c
link p[1..4] <-> q with t (a[1..4], b) weight -w back exp(1)
nodes t.a frequency f in p[1..4]
prime x { drive a at -1 after (n + 1) steps from c for 2 steps }
"""


def words(text):
    return [[str(token) for _, token in statement] for statement in tokens(SourceFile("", text))]


def test_the_layout(command):
    Path("m.net").write_text(MESSY)
    assert command("netc fmt m.net --check").returncode == 1
    assert Path("m.net").read_text() == MESSY
    assert command("netc fmt m.net").returncode == 0
    assert Path("m.net").read_text() == TIDY
    assert command("netc fmt m.net --check").returncode == 0


def test_a_source_with_an_error_is_left_alone(command):
    Path("m.net").write_text("stem  a = = b")
    assert "m.net:1:11" in command("netc fmt m.net").stderr
    assert Path("m.net").read_text() == "stem  a = = b"


@pytest.mark.parametrize("path", SOURCES, ids=lambda path: path.name)
def test_the_bundled_sources_are_laid_out(path):
    assert not netc.fmt(path, check=True)


@pytest.mark.parametrize(
    "path", sorted(Path(__file__).parents[1].glob("programs/good/*.net")), ids=lambda path: path.name
)
def test_the_good_programs_are_laid_out(path):
    assert not netc.fmt(path, check=True)


@given(
    st.sampled_from([path.read_text(encoding="utf-8") for path in SOURCES if path.stat().st_size < 3000]),
    st.randoms(),
)
def test_spacing_makes_no_difference(text, random):
    scattered = "\n".join(
        line
        if "#" in line or '"' in line
        else re.sub(r"^| |(?<=,)", lambda _: " " * random.randint(1, 3), line)
        for line in text.split("\n")
    )
    assert format_text(scattered) == text
    assert words(scattered) == words(text)


def test_the_highlighters_know_the_grammars_keywords():
    textmate = json.loads((Path(__file__).parents[2] / "grammar" / "net.tmLanguage.json").read_text())
    pattern = next(
        rule["match"] for rule in textmate["patterns"] if rule["name"].startswith("keyword.control")
    )
    assert re.findall("[a-z]+", pattern.replace(r"\b", "")) == keywords()
    lexer = get_lexer_by_name("netc")
    assert {kind for kind, text in lexer.get_tokens(" ".join(keywords())) if text.strip()} == {Keyword}
    kinds = {
        kind
        for kind, _ in lexer.get_tokens(TIDY + (bundled_folder() / "dell.net").read_text(encoding="utf-8"))
    }
    assert Comment.Single in kinds
    assert Error not in kinds


@pytest.mark.parametrize(
    ("arguments", "label"), [("lintu_metso", "nus"), ("finnish --word pöytä", "pöydä"), ("reader", "decoder")]
)
def test_graphs(command, arguments, label):
    assert command(f"netc graph {arguments} -o g.svg").returncode == 0
    assert label in "".join(ElementTree.parse("g.svg").getroot().itertext())


def test_a_graph_keeps_a_label_as_text(build):
    netc.graph(build('import "harmony.net"\nstem "</script>$x^$" = talo'), "g.svg")
    assert "</script>$x^$" in "".join(ElementTree.parse("g.svg").getroot().itertext())


def test_a_whole_lexicon_is_too_much_to_draw(command):
    assert "--word" in command("netc graph finnish -o g.svg").stderr


def test_a_pattern_is_expanded_where_the_shell_does_not(command):
    for name in ("a.net", "b.net"):
        Path(name).write_text(MESSY)
    assert command("netc fmt *.net").returncode == 0
    assert Path("a.net").read_text() == Path("b.net").read_text() == TIDY
