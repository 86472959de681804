"""Input to production, fits and the Finnish lexicon that is easy to get slightly wrong."""

from pathlib import Path

import pytest

import netc
import netrun

SPANISH = """
import "finnpro/lexicon.net"
vowels a e i o
consonants l n s
form number = sg, pl
class ending = vowel, consonant
stem nino = {stem}
suffix plural = {suffix}, nothing
chain word {{
    first selects syllables of stem through syllable
    second selects syllables of stem through syllable
    optional last selects syllables of plural through syllable
}}
chain syllable {{
    optional onset says consonants
    optional nucleus says vowels
    optional coda says consonants
}}
"""


def table(text):
    Path("t.csv").write_text(text, encoding="utf-8")
    return Path("t.csv")


def test_misspelt_optional_headings_are_refused():
    with pytest.raises(netc.NetcError, match="did you mean 'gradation'"):
        netc.lexicon(table("lemma,class,gradaton\nlintu,1,J\n"), "n.net")
    with pytest.raises(netc.NetcError, match="did you mean 'competitor'"):
        netrun.produce("lintu_metso", table("target,competitior\nlinnu+ssa,metso\n"))


def test_a_refused_target_has_an_empty_output():
    assert [row["output"] for row in netrun.produce("lintu_metso", ["zzz"], noise=0)] == [""]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("lintu_metso.net --target linnu+ssa --target metso+ssa", "--target is given 2 times"),
        ("fit dell.net t.csv --target a --target b", "--target is given 2 times"),
        ("dell.net --competitor dog --competitor rat", "--competitor is given 2 times"),
        ("dell.net -o a.csv --output b.csv", "is given 2 times"),
        ("fit dell.net t.csv --free s=0:1 --free s=0:2", "gives s twice"),
        ("fit dell.net t.csv --free s=0.5:0.1", "0.5 is above 0.1"),
        ("lintu_metso.net --target linnu+ssa --view v.html --nodes stems", "--view chooses its own nodes"),
    ],
)
def test_wrong_calls_name_their_cause(command, line, message):
    result = command(f"netrun {line}")
    assert result.returncode == 2
    assert message in result.stderr


@pytest.mark.parametrize(
    ("stem", "suffix", "warning"),
    [
        ("nino", "s when pl, es when pl and consonant", "'es' is never used"),
        ("nino as ni-na", "s when pl", "change a sound of 'nino'"),
        ("nino as ni-nos", "es when pl and consonant, s when pl", ""),
    ],
)
def test_suspect_morphs_are_warned_of(command, stem, suffix, warning):
    Path("m.net").write_text(SPANISH.format(stem=stem, suffix=suffix), encoding="utf-8")
    result = command("netc check m.net")
    said = result.stdout + result.stderr
    assert result.returncode == 0
    assert warning in said
    assert any(text in said for text in ("is never used", "change a sound")) == bool(warning)
