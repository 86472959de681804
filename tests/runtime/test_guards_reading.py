"""Mistakes with reading models that must not pass silently or destroy a file."""

from pathlib import Path

import pytest

import netrun
from netc.base.errors import NetcError
from netrun.evaluation.people import Columns, read_people


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("name model.net Katze --layer plan --activations german.tsv", "will not write over"),
        ("name model.net Katze --view german.tsv", "will not write over"),
        ("evaluate model.net --items german.tsv", "will not write over"),
        ("evaluate model.net --report o.x --items ./o.x", "two results"),
        ("evaluate model.net --items o.xlsx", "workbooks cannot be written"),
    ],
)
def test_harmful_outputs_are_refused(german, command, line, message):
    german()
    result = command(f"netrun {line}")
    assert result.returncode
    assert message in result.stderr


def test_shortened_participants_do_not_pass_for_full_ones(german):
    network = german()
    paths = netrun.train_participants(network, 1, updates=3, threads=1)
    assert netrun.train_participants(network, 1, updates=3, threads=1) == paths
    with pytest.raises(NetcError, match="was trained for 3 updates"):
        netrun.train_participants(network, 1, threads=1)
    with pytest.raises(NetcError, match="leave out --set"):
        netrun.name(network, ["Katze"], weights=paths[0], parameters={"plan.size": 7})


@pytest.mark.parametrize(
    ("text", "columns", "means"),
    [
        ("word,rt,error\na,500,0\na,900,1", Columns(), {"a": 500}),
        ("word,rt,Err\na,500,\na,900,1", Columns(correct="err"), {"a": 500}),
        ("word,rt\na,-999\nb,0\nc,600", Columns(), {"c": 600}),
        ("word,rt\na,-0.5\nb,0\nc,1.2\nd,-999", Columns(), {"a": -0.5, "b": 0, "c": 1.2}),
        (
            "word,rt\na,9000\n" + "".join(f"{w},500\n" for w in "abcdef"),
            Columns(),
            dict.fromkeys("abcdef", 500),
        ),
    ],
)
def test_only_usable_latencies_are_kept(text, columns, means):
    Path("t.csv").write_text(text)
    assert read_people("t.csv", columns).latencies["naming"] == means


def test_a_missing_word_column_names_its_option():
    Path("t.csv").write_text("sana,rt\na,500")
    with pytest.raises(NetcError, match="--word-column"):
        read_people("t.csv", Columns())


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


def test_trials_in_any_letter_case_are_of_one_word():
    Path("trials.csv").write_text("word,rt,correct\nCAT,500,1\ncat,700,1\n")
    assert read_people("trials.csv", Columns()).latencies == {"naming": {"cat": 600}}
