"""From a table of nouns to their forms, as the network says them."""

from pathlib import Path

import pytest

import netc
import netrun

NOUNS = """\
lemma,class,gradation,head
pöytä,10,F,
aasi,5,,
laki,5,D,
laki,7,D,
omena,11,,
käsi,27,,
kynsi,28,J,
meri,24,,
lehti,7,F,
sanomalehti,,,
vapaa-aika,9,D,
vaaka,9,D,
reikä,10,D,
hammas,41,H,
kerroin,33,K,
sakset,7,,
häät,18,,
aurinkolasit,,,
lasi,5,,
kala,9,,
laatikko,4,A,
nainen,38,,
pop,5,B,
curry,1,,
parfait,22,,
amatööri,5,,
nuori,26,,
mies,42,,
nuorimies,51,,
isoäiti,50,,äiti
äiti,5,F,
"""

FORMS = {
    "pöytä:ine.pl.2sg.kin": "pöydissäsikin",
    "pöytä:nom.pl.1pl.ko.han": "pöytämmeköhän",
    "pöytä:tra.sg.3": "pöydäkseen",
    "pöytä:ill.sg.3.kaan": "pöytäänsäkään",
    "aasi:com.pl": "aaseineen",
    "aasi:com.pl.1sg": "aaseineni",
    "aase+i+ne+en": "aaseineen",
    "aasi:gen.pl": "aasien",
    "laki1:gen.sg": "lain",
    "laki2:gen.sg": "laen",
    "omena:gen.pl": "omenien",
    "omeno+i+den": "omenoiden",
    "omeno+i+tten": "omenoitten",
    "omena+in": "omenain",
    "omeno+i+ssa": "omenoissa",
    "käsi:par.sg.3": "kättään",
    "kät+ten": "kätten",
    "kynsi:ade.sg": "kynnellä",
    "meri:par.sg": "merta",
    "meri:ine.sg": "meressä",
    "sanomalehti:ine.sg": "sanomalehdessä",
    "vapaa-aika:ade.pl": "vapaa-ajoilla",
    "vaaka:gen.sg": "vaa'an",
    "reikä:ine.pl": "rei'issä",
    "hammas:ill.pl": "hampaisiin",
    "kerroin:gen.sg": "kertoimen",
    "sakset:par.pl": "saksia",
    "häät:ill.pl.pa.s": "häihinpäs",
    "aurinkolasit:ine.pl": "aurinkolaseissa",
    "kala:par.sg.3": "kalaansa",
    "kala+ssa+nsa": "kalassansa",
    "laatikko:gen.pl": "laatikkojen",
    "laatiko+i+ta": "laatikoita",
    "nainen:gen.pl.2pl": "naistenne",
    "pop:par.sg": "poppia",
    "curry:ine.sg": "curryssa",
    "parfait:ill.sg": "parfait'hen",
    "amatööri:par.sg": "amatööriä",
    "nuorimies:all.pl": "nuorillemiehille",
    "isoäiti:ade.sg": "isoäidillä",
}


@pytest.fixture(scope="module")
def network(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lexicon")
    (folder / "nouns.csv").write_text(NOUNS, encoding="utf-8")
    assert {row["status"] for row in netc.lexicon(folder / "nouns.csv", folder / "nouns.net")} <= {"doubtful"}
    assert netc.check(folder / "nouns.net") == []
    return netc.compile(folder / "nouns.net")


def test_the_network_says_each_form(network):
    table = netrun.produce(network, list(FORMS), noise=0)
    assert dict(zip(table["target"], table["output"], strict=True)) == FORMS
    assert set(table["category"]) == {"correct"}


@pytest.mark.parametrize(
    ("target", "message"),
    [
        ("laki:gen.sg", "laki1 or laki2"),
        ("kala+si", "kala:nom.sg.2sg, kala:gen.sg.2sg or kala:nom.pl.2sg"),
        ("sakset:nom.sg", "has no form nom.sg"),
        ("kala:gen.pl.ten", "has no form"),
        ("kala:ine", "lacks a number"),
        ("pöytä+ssä", "pöydä+ssä"),
    ],
)
def test_targets_that_are_refused(network, target, message):
    with pytest.raises(netc.NetcError, match=message.replace("+", r"\+")):
        netrun.produce(network, target)


def test_no_node_holds_a_whole_inflected_word(network):
    assert not {"pöydissä", "pöydän", "aasien", "kalaa"} & set(network.names)


def test_rows_that_cannot_be_handled_are_listed(command):
    Path("list.tsv").write_text(
        "Hakusana\tHomonymia\tSanaluokka\tTaivutustiedot\n"
        "kuusi\t1\tsubstantiivi\t24\nkuusi\t2\tnumeraali\t27\njuosta\t\tverbi\t70\njoulukuusi\t\tsubstantiivi\t\n"
        "DNA\t\tsubstantiivi\t18\nxyzzy\t\tsubstantiivi\t\ntalo\t\tsubstantiivi\t38\nkatu\t\tsubstantiivi\t1*A\n"
        "qwekuusi\t\tsubstantiivi\t\njoulu\t\tsubstantiivi\t1\n",
        encoding="utf-8",
    )
    rows = [
        line.split(",")[:3]
        for line in command("netc lexicon list.tsv -o mine.net --format csv").stdout.splitlines()
    ]
    assert rows[1:] == [
        *(
            [f"list.tsv:{line}", lemma, "left out"]
            for line, lemma in enumerate(["DNA", "xyzzy", "talo", "katu"], 6)
        ),
        ["list.tsv:10", "qwekuusi", "doubtful"],
    ]
    assert command("netrun mine.net --target joulukuusi:par.sg --noise 0").stdout == "joulukuusta\n"
    assert "--force" in command("netc lexicon list.tsv -o mine.net").stderr


def test_frequency_can_set_resting_levels_and_weights(build):
    source = 'import "finnish/nouns.net"\nstem talo (valo, o) frequency 99 = talo\nstem palo (valo, o) frequency 9 = palo\n'
    network = build(
        source
        + "pool stems { frequency_rest = 0.1 }\npool morphemes { weight = 0.5, frequency_weight = 0.2 }"
    )
    assert netrun.trace(network, "talo:nom.sg", nodes=["stems"], noise=0)["activation"][:2] == pytest.approx(
        [1, 0.05]
    )
    links = netc.inspect(network, "stems.palo")
    assert sum(row["weight"] for row in links if row["receiver"] == "morphemes.stem.palo") == pytest.approx(
        0.6
    )
