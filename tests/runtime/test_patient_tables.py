"""Tables of responses: no patient and no response is lost."""

from pathlib import Path

import pytest

import netc
from netc import NetcError
from netrun.fitting.observations import Observed, read_observations
from netrun.tasks.job import task_of


def read(text, **how):
    Path("t.csv").write_text(text, encoding="utf-8")
    return read_observations("t.csv", task_of(netc.load("dell")), Observed(**how), ["s"])[1]


def test_a_full_row_is_a_patient_whatever_it_starts_with():
    assert [o.responses for o in read("id,correct,semantic\n#1,8,1\n# 2,7,1\nP3,6,1\n# the end")] == [9, 8, 7]


@pytest.mark.parametrize(
    ("text", "how", "responses", "dropped"),
    [
        ("id,description,correct,semantic\nA,Wernicke,60,20", {}, 80, 0),
        ("id,description,correct,semantic\nA,40,60,20", {}, 80, 1 / 3),
        ("patient,correct,semantic,true_s,ll\n17,60,20,0.02,-17", {}, 80, 0),
        ("id,correct,semantic,age,trials\nA,60,20,67,80", {}, 80, 0),
        ("id,correct,semantic,session\nA,.75,.25,1", {"trials": 40}, 40, 0),
        ("id,correct,semantic,s\nA,.6,.2,.02", {"trials": 100}, 80, 0.2),
        ("id,correct,nonword,odd one\nA,60,20,40", {"columns": {"odd one": "nonword"}}, 120, 0),
        ("id,correct,nonword,odd one\nA,60,20,40", {"columns": {"Odd one": "non_naming"}}, 80, 1 / 3),
        ("id,correct,nonword,odd one\nA,60,20,40", {"columns": {"odd one": "ignore"}}, 80, 0),
        ("id,oikein,nonword\nA,60,20", {"columns": {"oikein": "correct"}}, 80, 0),
        ("id,correct,semantic\nA,70,30", {"numbers": "counts"}, 100, 0),
        ("id,correct,semantic\nA,70,30", {"numbers": "percentages"}, None, 0),
        ("id,correct,semantic\nA,70,30", {"trials": 100}, 100, 0),
        ("id,correct,semantic\nA,70,30", {"trials": 175}, 175, 0),
        ("id,correct,semantic\nA,70,30", {"trials": 200, "numbers": "counts"}, 100, 0.5),
    ],
)
def test_every_response_is_accounted_for(text, how, responses, dropped):
    (patient,) = read(text, **how)
    assert (patient.responses, patient.dropped) == (pytest.approx(responses), pytest.approx(dropped))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,correct,semantic,abstruse neologism\nA,80,10,50", '--column "abstruse neologism=CATEGORY"'),
        ("id,correct,semantic,jargon\nA,.5,.2,.3\nB,.8,.2,0", "'jargon' matches no category"),
        ("id,correct,semantic\nA,7,3\nB,5,1\nSum,12,4", "t.csv:4: this row is the total"),
        ("jargon,correct,semantic\n50,80,10", "'jargon' matches no category"),
        ("id,correct,semantic\nA,70,30\nB,50,49", "--numbers counts or --numbers percentages"),
        ("id,correct,semantic,trials\nA,70,30,175", "--numbers"),
        ("id,correct,semantic\nA,1,0\nA,0,1", "--numbers counts or --numbers proportions"),
        ("id,correct,semantic\nA,70,30\nB,.7,.3", r"t\.csv:3: this row has proportions"),
    ],
)
def test_an_unclear_table_is_refused_with_the_option_that_settles_it(text, message):
    with pytest.raises(NetcError, match=message):
        read(text)


def test_the_options_reach_the_reader(command):
    Path("t.csv").write_text("id,correct,semantic,jargon\nA,70,20,10\n")
    result = command("netrun fit dell t.csv --runs 100 --seed 1 --column jargon=nonword --numbers counts")
    assert "jargon -> nonword; read as counts; 1 row: 1 used" in result.stderr
