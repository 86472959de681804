import csv
from pathlib import Path

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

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
        "C:\\exp\\naming.emrg\r\nWord\tRT\r\nnull\t1200.5\r\nkylä\tNULL\r\n".encode("utf-16"),
        '"word"\t"rt"\n"1"\t"null"\t1200.5\n"2"\t"kylä"\tNA\n',
        '"word" "rt"\n"a" "null" 1200.5\n"b" "kylä" NA\n',
        '"word","rt"\n"1","null",1200.5\n"2","kylä",NA\n',
        "word   rt\nnull 1200.5\nkylä     NA\n",
        ",word,rt\n0,null,1200.5\n1,kylä,\n",
        "#,word,rt\n#1,null,[1200.5]\n# left out\n# 2,kylä,[]\n",
        "sep=;\nReport;;\n;;\nword;rt;note\nnull;1200,5;\nkylä;;\n",
        'word\tsampa\trt\nnull\t"nVl\t1200.5\nkylä\t"kyl{\t\n',
        'word\tnote\trt\nnull\t"\t1200.5\nkylä\t"\t\n',
        'note,word,rt\n"two,\nlines",null,1200.5\n,kylä,\n',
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


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("cat\nword\ndog\n", ["cat", "word", "dog"]),
        ("string\ncat\n", ["string", "cat"]),
        ("ice cream\nhot dog\nitem\nword\n", ["ice cream", "hot dog", "item", "word"]),
        ("ice cream\nword\ncat", ["ice cream", "word", "cat"]),
        ("Word\nice cream\nhot dog\n", ["ice cream", "hot dog"]),
        ("My list\n\nword\ncat\n", ["cat"]),
        ("# mine, 2026\ncat,\n\n#tag,\n", ["cat", "#tag"]),
        ("word kind\ncat real\nblick made\n", ["cat", "blick"]),
        ("item,kind\nhouse,word\nhoose,nonword\n", ["house", "hoose"]),
    ],
)
def test_a_list_loses_no_line(text, words):
    Path("t.txt").write_text(text)
    assert read_table("t.txt", {"word": ["item", "string"]}, or_list=True).texts("word") == words


def test_two_headings_for_one_role_are_refused_unless_one_is_its_name():
    Path("t.csv").write_text("item,stimulus\n1,cat\n")
    with pytest.raises(NetcError, match="'item' and 'stimulus'"):
        read_table("t.csv", {"word": ["item", "stimulus"]})
    assert read_table("t.csv", {"word": ["item"]}, chosen={"word": "stimulus"}).texts("word") == ["cat"]
    assert read("latency,word,rt\n1,cat,2").numbers("rt") == [2]


def test_the_account_of_a_table():
    table = read("Title\nWord,Latency\ncat,1\n\n# later\nWord,Latency\ndog,2\nhen,3\n\n")
    assert table.account({"too slow": 1}) == (
        "read t.csv: header on line 2; Word -> word, Latency -> rt; 6 rows: 2 used, 4 left out "
        "(1 empty, 1 commented out, 1 repeating the header, 1 too slow)"
    )


CELLS = st.sampled_from(["word", "rt", "item", "#1", "# x", "a b", 'say "a"', "a,b", "a;b", "1", "NA", "ä"])


@given(
    st.lists(st.lists(CELLS, min_size=3, max_size=3), min_size=1, max_size=6),
    st.sampled_from(",;\t"),
    st.booleans(),
)
def test_every_full_row_is_read_whatever_it_holds(rows, separator, titled):
    with open("t.csv", "w", newline="", encoding="utf-8") as file:
        file.write("Results of the study\n" if titled else "")
        csv.writer(file, delimiter=separator).writerows([["id", "word", "note"], *rows])
    table = read_table("t.csv", {"word": ["item"]})
    assert [list(record.cells.values()) for record in table.records] == rows


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("word\nkylä".encode("cp1252"), "t.csv:2: this is not UTF-8"),
        ("word\ncat".encode("utf-16-le"), "not UTF-8"),
        ("target,kind\nhouse,word\nhoose,nonword", "t.csv:1: no column is headed 'word'.* target and kind"),
        ("word;rt\ncat;540\ndog;1.034", "t.csv:3: .* could be 1034 or 1.034"),
        ("word,rt\ncat,5 40", "'5 40' in the column 'rt' is not a number"),
        ('word,note,rt\ncat,",1\ndog,",2', "t.csv:2: a quote"),
        ("id,word,rt\n1,cat,500,5\n2,dog,600,5", "t.csv:2: this row has 4 cells"),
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
