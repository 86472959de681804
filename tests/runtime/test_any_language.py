"""A reader for any language: dictionaries as they are downloaded, symbols that are worked out, and their scoring."""

import itertools
from pathlib import Path

import pytest

import netc
import netrun
from netrun.engine.conditions import Conditions
from netrun.engine.simulator import Simulator
from netrun.engine.trials import Showing
from netrun.engine.unrolling import Unroller
from netrun.evaluation.subject import Subject
from netrun.tasks.items import Request
from netrun.tasks.reading import Reading

ONSETS = {"b": "b", "sch": "ʃ", "x": "k s", "h": ""}
BODIES = {"aat": "aː t", "at": "a t", "ön": "ø n", "ix": "i k s", "ube": "uː b ə"}
WORDS = {a + b: f"{ONSETS[a]} {BODIES[b]}".strip() for a, b in itertools.product(ONSETS, BODIES)}


def corpus(content, name="words.tsv"):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return netc.with_corpus("reader.net", name).corpus


@pytest.mark.parametrize(
    "content",
    [
        ";;; # CMUdict\n;;;\nDÉJÀ  D EY2 ZH AA1\nREAD  R EH1 D\nREAD(1)  R IY1 D\n".encode("latin-1"),
        "déjà D EY2 ZH AA1 # french\nread R EH1 D\nread(2) R IY1 D\n",
        "\ufeffdéjà\tD EY2 ZH AA1\r\nread\tR EH1 D\r\n\r\nread\tR IY1 D\r\n",
        "Word;Transcription\ndéjà;D EY2 ZH AA1\nread;R EH1 D\nread;R IY1 D\n",
    ],
)
def test_dictionaries_are_read_as_downloaded(content):
    found = corpus(content)
    assert found.words == ("déjà", "read", "read")
    assert found.columns["pronunciation"] == ("D EY2 ZH AA1", "R EH1 D", "R IY1 D")


def test_hangul_is_taken_apart_and_a_space_is_a_letter():
    found = corpus("한국\th a n ɡ u k̚\nba ba\tɓ aː ˧˧ ɓ aː ˧˧\n")
    assert [len(cell.split()) for cell in found.columns["spelling"]] == [6, 5]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("woord\tuitspraak\nkat\tk ɑ t\nman\tm ɑ n\n", "no column is headed 'spelling'"),
        ("kat\tk ɑ t\nman\nhond\tɦ ɔ n t\nzon\tz ɔ n\n", "words.tsv:2: a line of WikiPron"),
    ],
)
def test_nothing_is_guessed(content, message):
    with pytest.raises(netc.NetcError, match=message):
        corpus(content)


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    path = tmp_path_factory.mktemp("language") / "words.tsv"
    rows = [*WORDS.items(), ("bat", "b ɑ t")]
    path.write_text("".join(f"{word}\t{said}\n" for word, said in rows if word != "schön"), encoding="utf-8")
    return netrun.train(
        "reader.net", corpus=path, seed=1, updates=150, parameters={"train.batch": 16}, save=False
    )


def test_it_learns_and_generalises(trained):
    (row,) = netrun.accuracy(trained)
    assert (row["words"], row["accuracy"], row["phoneme_error_rate"]) == (19, 1, 0)
    assert netrun.name(trained, ["Schön"])["pronunciation"] == ["ʃ ø n"]


def test_any_listed_pronunciation_counts_and_edits_are_counted(trained):
    Path("test.tsv").write_text("xix\tz i z\nxix\tk s i k s\nbix\tb ɪ k\nbaq\tb a k\n", encoding="utf-8")
    table = netrun.test(trained, "test.tsv")
    assert (table["example"], table["correct"], table["error"]) == (
        ["xix", "bix", "baq"],
        [True, False, False],
        [0, 2, 3],
    )
    assert "'q'" in table["problem"][2]
    assert table.summary["sets"][0]["phoneme_error_rate"] == pytest.approx(5 / 11)


def test_the_vote_goes_to_the_majority_or_else_the_first(trained):
    simulator, task = (
        Simulator(trained, Conditions(lesions=["choice1:weight_noise:9"], seed=1)),
        Reading(trained),
    )
    items = [task.item(Request("".join(letters))) for letters in itertools.product("bxaöi", repeat=3)]
    symbols = {port: [item.symbols[port] for item in items] for port in task.ports}
    voters = [
        Unroller(simulator._damage, simulator.values, 1, reading=each).read(symbols).said
        for each in trained.task.voters
    ]
    chosen = simulator.read([Showing(item.symbols) for item in items]).said
    assert chosen == [b if b == c else a for a, b, c in zip(*voters, strict=True)] != voters[0]


def test_one_command_shows_the_symbols_and_names_its_file_after_the_corpus(command):
    Path("tiny.tsv").write_text("kat\tk ɑ t\ntak\tt ɑ k\n", encoding="utf-8")
    result = command("netrun train reader.net --corpus tiny.tsv --updates 2")
    assert (
        "symbols of the pronunciation: vowels ɑ; others k t" in result.stderr
        and "warning:" not in result.stderr
    )
    assert command("netrun name tiny.weights kat").returncode == 0


def test_a_source_restates_imported_symbols_and_strangers_are_listed_once(build):
    Path("w.csv").write_text("word,ipa\nkat,k ɑ t\ntak,t ɑ k\ntaak,t aː k\nkaak,k aː k\n", encoding="utf-8")
    source = 'import "reader.net"\ncorpus "w.csv"\nsymbols pronunciation {{ vowels {}\nconsonants k t }}\ntrain {{ scale = 1 }}'
    assert build(source.format("ɑ aː")).codings[1].alphabet.vowels == ("ɑ", "aː")
    with pytest.raises(netc.CompileError) as error:
        build(source.format("e"))
    (diagnostic,) = error.value.diagnostics
    assert diagnostic.title.endswith("not declared: ɑ ('kat', line 2) and aː ('taak', line 4)")


def test_an_evaluation_takes_any_listed_pronunciation_too(trained):
    assert Subject(Simulator(trained, Conditions())).read_set("training")["correct"].all()
