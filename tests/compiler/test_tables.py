from pathlib import Path

import openpyxl
import pytest

from netc import NetcError, Table
from netc.base.tables import read_table


def read(content, **options):
    Path("t.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_table("t.csv", {"word": []}, {"rt": ["latency"]}, **options)


@pytest.mark.parametrize(
    "text",
    [
        "word,rt\nnull,1200.5\nkylä,NA\n",
        "\ufeffWord;RT\r\nnull;1200,5\r\n;\r\nkylä;\r\n",
        'My data, 2026\n\n WORD \tLatency\t\nnull\t"1,200.50"\t\nkyla\u0308\t#\t\n',
        "rt|word\n1 200,5|null\n|kylä",
        "# a comment\nword;rt\nnull;1.200,5\nword;rt\nkylä\n",
    ],
)
def test_one_table_however_it_was_saved(text):
    table = read(text)
    assert [record.cells["word"] for record in table.records] == ["null", "kylä"]
    assert table.numbers("rt") == [1200.5, None]


def test_a_workbook():
    book = openpyxl.Workbook()
    for row in (["Title"], [], ["Word", "RT"], [True, 500], ["nan", 1.25]):
        book.active.append(row)
    book.save("t.xlsx")
    table = read_table("t.xlsx", {"word": [], "rt": []})
    assert [(r.line, r.cells["word"]) for r in table.records] == [(4, "true"), (5, "nan")]
    assert table.numbers("rt") == [500, 1.25]


def test_two_sheets_that_could_be_the_table():
    book = openpyxl.Workbook()
    for sheet in (book.active, book.create_sheet()):
        sheet.append(["word", "rt"])
        sheet.append(["cat", 500])
    book.save("t.xlsx")
    with pytest.raises(NetcError, match="2 of its sheets"):
        read_table("t.xlsx", {"word": [], "rt": []})


def test_a_list_keeps_the_word_word():
    assert [r.cells["word"] for r in read("cat\nword\ndog\n", or_list=True).records] == ["cat", "word", "dog"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("word\nkylä".encode("cp1252"), "t.csv:2: this is not UTF-8"),
        ("word\ncat".encode("utf-16"), "not UTF-8"),
        ("", "empty"),
        ("wrod,rt\ncat,1", "no column is headed 'word'; is it 'wrod'"),
        ("word,rt\ncat,1,5", "t.csv:2: this row has 3 cells"),
        ("word,Word,rt\na,b,1", "two columns"),
        ('word,rt\n"cat,1\ndog,2\n', "quote"),
        ("word;rt\ncat;1,234", "could be 1234 or 1.234"),
        ("word;rt\ncat;1,5\ndog;2.5", "t.csv:3: .* decimal point"),
        ("word,rt\ncat,slow", "t.csv:2: 'slow' in the column 'rt' is not a number"),
    ],
)
def test_a_doubtful_table_is_refused(content, message):
    with pytest.raises(NetcError, match=message):
        read(content).numbers("rt")


def test_cells_cannot_act_as_formulas():
    table = Table.of([{"a": "=1+1", "b": "@x", "c": "-1.5", "d": -2, "e": "-cmd"}], {"seed": 7})
    assert table.to_csv() == "a,b,c,d,e,seed\n'=1+1,'@x,-1.5,-2,'-cmd,7\n"
