"""People's latencies, as experiment programs and statistics packages write them."""

import re
from pathlib import Path

import pytest

from netc import NetcError
from netrun.evaluation.people import Columns, read_people

TRIALS = [(1, "cat", 500, 1), (2, "cat", 700, 1), (3, "cat", 900, 0), (1, "dog", 1250, 1)]


def export(head, row, encoding="utf-8"):
    rows = (
        row.format(n=n, who=who, word=word, ms=ms, s=ms / 1000, ok=ok, truth=str(bool(ok)).lower())
        for n, (who, word, ms, ok) in enumerate(TRIALS, 1)
    )
    return (head + "".join(rows)).encode(encoding)


EXPORTS = {
    "E-Prime": export(
        "C:\\a.emrg\r\nSubject\tWord\tStim.ACC\tStim.RT\tCue.ACC\r\n",
        "{who}\t{word}\t{ok}\t{ms}\t0\r\n",
        "utf-16",
    ),
    "PsychoPy": export(
        "\ufeffword,corrAns,key.corr,key.rt,participant,\n,,,,1,\n", "{word},y,{ok},{s},{who},\n"
    ),
    "jsPsych": export(
        '"rt","stimulus","correct"\n"2310","<p>Hello,\nyou</p>",""\n',
        '"null","+",""\n"{ms}","{word}","{truth}"\n',
    ),
    "SPSS": export("\ufeffsubject;item;rt;correct\r\n", "{who},00;{word};{ms},00;{ok},00\r\n"),
    "R with row names": export(
        '"subject"\t"item"\t"rt"\t"correct"\n', '"{n}"\t{who}\t"{word}"\t{ms}\t{ok}\n'
    ),
    "R with spaces": export("subject item rt correct\n", "{who} {word} {ms} {ok}\n"),
}


def means(content, **columns):
    Path("t.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_people("t.csv", Columns(**columns)).latencies["naming"]


@pytest.mark.parametrize("program", EXPORTS)
def test_an_export_reads_as_it_is(program, caplog):
    caplog.set_level("INFO", "netc")
    assert means(EXPORTS[program]) == {"cat": 600, "dog": 1250}
    rows, used, left_out, reasons = re.search(
        r"(\d+) rows: (\d+) used, (\d+) left out \((.*)\)", caplog.text
    ).groups()
    assert int(used) == 3 == int(rows) - int(left_out)
    assert sum(int(reason.split()[0]) for reason in reasons.split(", ")) == int(left_out)
    assert "1 incorrect" in reasons


OTHERS = "".join(f"{word},500\n" for word in "bcdefg")


@pytest.mark.parametrize(
    ("text", "columns", "expected"),
    [
        ("word,rt,error\na,500,0\na,900,1", {}, {"a": 500}),
        ("word,rt,Err\na,500,\na,900,1", {"correct": "err"}, {"a": 500}),
        ("word,rt,correct\nCAT,500,1\ncat,700,1", {}, {"cat": 600}),
        ("word,rt,correct\na,500,1\nb,700,0", {}, {"a": 500}),
        ("word,rt,correct\na,500,1\na,700,0", {"correct": "none"}, {"a": 600}),
        ("word,rt,errors\na,500.5,1\nb,700,0", {}, {"a": 500.5, "b": 700}),
        ("word,rt,accuracy\na,500,0.9\nb,700,1", {}, {"a": 500, "b": 700}),
        ("word,rt,error\na,500,1\nb,700,0", {"rows": "means"}, {"a": 500, "b": 700}),
        ("word,rt,error\na,500,1\nb,700,0", {"rows": "trials"}, {"b": 700}),
        ("word,rt\na,-999\nb,0\nc,600", {}, {"c": 600}),
        ("word,rt\na,-0.5\nb,0\nc,1.2\nd,-999", {}, {"a": -0.5, "b": 0, "c": 1.2}),
        ("word,rt\na,2.7\nb,2.9", {}, {"a": 2.7, "b": 2.9}),
        ("word,rt\na,3\na,2.47712125", {"unit": "log10"}, {"a": 650}),
        ("word,rt\na,6.90775528\na,1", {"unit": "ln"}, {"a": 1000}),
        ("word,rt\na,2.5\na,2.7", {"unit": "s"}, {"a": 2600}),
        ("word,rt\na,-0.5\na,0.7", {"unit": "other"}, {"a": 0.1}),
        ("word,rt\na,3500\nb,500", {"trim": (200, 4000)}, {"a": 3500, "b": 500}),
        ("word,rt\nb,9000\n" + OTHERS, {"rows": "trials"}, dict.fromkeys("bcdefg", 500)),
    ],
)
def test_only_usable_latencies_are_kept(text, columns, expected):
    assert means(text, **columns) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("sana,rt\na,500", "--word-column"),
        ("Word,aika\na,500", "no column is headed 'latency'.*--latency-column"),
        ("word,a.RT,b.RT\na,500,600", "--latency-column.* a.RT or b.RT"),
        ("word,rt,latency\na,500,600", "--latency-column"),
        ("word,rt\na,9999\n" + OTHERS, "t.csv:2: '9999'"),
        ("word,rt\na,1.034\n" + OTHERS, "t.csv:2: '1.034'"),
        ("word,rt\na,99\nb,2.7\nc,2.8", "t.csv:2: '99'"),
        ("word,rt\na,2.7\na,2.9", "--latency-unit"),
        ("word,rt\na,6.2\na,6.4", "--latency-unit"),
        ("word,rt\na,-0.5\na,0.7", "--latency-unit"),
        ("word,rt\nb,6.1\n" + OTHERS.replace("500", "6.3"), "--rows"),
        ("word,rt\nb,9000\n" + OTHERS, "--rows"),
        ("word,rt,error\na,500,1\nb,700,0", "--rows"),
        ("word,rt,resp_acc\na,500,1\na,700,0", "resp_acc may say.*--correct-column"),
        ("word,rt,acc,error\na,500,1,0\na,700,0,1", "--correct-column"),
        ("word,rt,correct\na,500,1\na,700,2", "t.csv:3: '2'"),
        ("word,rt,correct\na,500,0\na,700,0", "no row has a naming latency"),
    ],
)
def test_what_could_be_taken_two_ways_is_refused(text, message):
    with pytest.raises(NetcError, match=message):
        means(text)
