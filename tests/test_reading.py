import csv
import gzip
import io
import json
import tracemalloc
import zipfile
from unittest import mock

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ghaib import GhaibError
from ghaib.files import MAX_FILE_BYTES
from ghaib.printing import write_csv
from ghaib.reading import read_table

# Invented posts.
TEXTS = ["آج موسم اچھا ہے", 'tea, "hot"; please\nand cake', "NA", "nan"]
LABELS = ["0", "1", "NONE", "1"]
ROWS = [["text", "label"], *map(list, zip(TEXTS, LABELS, strict=True))]
RECORDS = [dict(zip(ROWS[0], row, strict=True)) for row in ROWS[1:]]


def delimited(rows=ROWS, encoding="utf-8", **dialect):
    buffer = io.StringIO()
    csv.writer(buffer, **dialect).writerows(rows)
    return buffer.getvalue().encode(encoding)


def workbook(*sheets):
    book, buffer = openpyxl.Workbook(), io.BytesIO()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append([float(cell) if cell.isdigit() else cell for cell in row])
    book.save(buffer)
    return buffer.getvalue()


def zipped(**members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def parquet(records=RECORDS):
    buffer = io.BytesIO()
    pq.write_table(pa.Table.from_pylist(records), buffer)
    return buffer.getvalue()


UNTIDY = [["My posts", ""], [], [" TEXT", "Label "], ROWS[1], ["", ""], *ROWS[2:], []]
FORMS = {
    "commas": delimited(lineterminator="\n"),
    "semicolons": delimited(delimiter=";"),
    "stated separator": b"sep=;\r\n" + delimited(delimiter=";"),
    "byte-order mark": delimited(encoding="utf-8-sig"),
    "Excel's Unicode text": delimited(encoding="utf-16", delimiter="\t"),
    "title and empty rows": delimited(UNTIDY),
    "workbook": workbook([["Notes"]], UNTIDY),
    "zip": zipped(posts=delimited()),
    "zipped workbook": zipped(posts=workbook(ROWS)),
    "parquet": parquet(),
    "json": json.dumps(RECORDS).encode(),
    "wrapped json": json.dumps({"version": 1, "data": RECORDS}).encode(),
    "json columns": json.dumps({"text": TEXTS, "label": LABELS}).encode(),
    "pandas' default json": pd.DataFrame(RECORDS).to_json().encode(),
    "pandas' split json": pd.DataFrame(RECORDS).to_json(orient="split").encode(),
    "binary parquet": parquet([r | {"text": r["text"].encode()} for r in RECORDS]),
    "json lines": "\n\n".join(map(json.dumps, RECORDS)).encode(),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("name", ["posts.csv", "پوسٹس.txt", "posts.xlsx"])
def test_every_form_gives_the_same_table(tmp_path, form, name):
    (tmp_path / name).write_bytes(FORMS[form])
    table = read_table(tmp_path / name, ["text", "label"])
    assert (table.text("text"), table["label"]) == (TEXTS, LABELS)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ("text,label\nسلام,0\n".encode("cp1256"), "not UTF-8"),
        (b"text,label\n?? ???? ??? ??,0\n", "garbled"),
        (delimited().decode("latin-1").encode(), "garbled"),
        (b"txet,label\nhello,0\n", "Did you mean 'txet'"),
        (b"text,label\nhello, there,0\n", "row 1 has 3 cells"),
        (b'text,label\n"hello,0\nbye,1\n', "unclosed quote"),
        (b"text,Text,label\na,b,0\n", "two columns"),
        (b"", "empty"),
        (b'[{"text": "a", "label"', "not a readable JSON"),
        (workbook(ROWS, ROWS), "several sheets"),
        (workbook(ROWS)[:500], "not a readable zip"),
        (parquet()[:-9], "not a readable Parquet"),
        (b"text,label\n\"['three', 'saved', 'tokens']\",0\n", "holds lists or records"),
        (b"text,label\nb'\\xd8\\xa2\\xd8\\xac',0\n", "bytes as Python prints them"),
        (gzip.compress(b"text,label\nhello,0\n"), "gzip"),
        (b'[{"text": ["two", "tokens"], "label": 0}]', "holds lists or records"),
        (parquet([{"text": ["two", "tokens"], "label": 0}]), "holds lists or records"),
        ("text,label\nनमस्ते जी,0\n".encode().decode("latin-1").encode(), "garbled"),
        (zipped(a=b"", b=b""), "Name one as the member: a, b"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_ambiguous_or_broken_is_named(tmp_path, data, cause):
    (tmp_path / "posts.csv").write_bytes(data)
    with pytest.raises(GhaibError, match=cause):
        read_table(tmp_path / "posts.csv", ["text", "label"]).text("text")


def test_a_file_past_the_limit_is_not_read(tmp_path):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(MAX_FILE_BYTES + 1)
    with pytest.raises(GhaibError, match="over the limit"):
        read_table(tmp_path / "huge.csv")


def test_files_without_a_table_header(tmp_path):
    (tmp_path / "a.txt").write_bytes(b'one, two\r\n\r\n"three\r\n')
    assert read_table(tmp_path / "a.txt")["text"] == ["one, two", '"three']
    (tmp_path / "b.csv").write_bytes(b'text\none, two\n"three; four"\n')
    assert read_table(tmp_path / "b.csv", ["text"])["text"] == ["one, two", "three; four"]
    (tmp_path / "c.tsv").write_bytes(b'"one" and, two\t1\nthree\t0\n')
    assert read_table(tmp_path / "c.tsv", header=False)[0] == ['"one" and, two', "three"]


@pytest.mark.parametrize(
    "lines",
    [
        ["aaj mausam, acha hai", "kal bazar, jana hai", "text", "chai pi lo yaar"],
        ["aaj mausam acha hai", "text, please", "chai pi lo yaar"],
        ['["Breaking"] aaj mausam acha hai', "kal bazar jana hai"],
    ],
)
def test_a_post_in_plain_lines_is_not_taken_for_a_header_or_json(tmp_path, lines):
    (tmp_path / "posts.txt").write_text("\n".join(lines))
    assert read_table(tmp_path / "posts.txt", ["text"]).text("text") == lines


def test_quotes_in_a_tsv_do_not_swallow_rows(tmp_path):
    (tmp_path / "a.tsv").write_text('text\tlabel\n"one\t0\ntwo\t1\nthree"\t0\nfour\t0\n')
    assert read_table(tmp_path / "a.tsv", ["text"])["text"] == ['"one', "two", 'three"', "four"]


@pytest.mark.parametrize("large_above", [0, 1000], ids=["large", "small"])
@pytest.mark.parametrize(
    "content",
    [
        'text,label\n"one,0\ntwo,1\nthree",0\nfour,0\n',
        'text;label\r\n"one;hate\r\n\r\nthree";normal\r\n"four; five";normal\r\n',
        'id,text\n1,zero\n2,"one\n3,two\n4,three"\n',
        'user,text,label\nali,"one,NOT\nsara,two,HOF\nzed,three",NOT\n',
        'text,label\nzero,0\n"one,0\ntwo,1\nthree,1"\n',
        'text,label\n"one,0\nwell, two,1\nthree,1\nfour",0\n',
        'text\tlabel\n"a real\npost"\t1\n"one\t0\ntwo\t1\nthree"\t0\n',
    ],
)
def test_stray_quotes_that_join_rows_are_named(tmp_path, monkeypatch, content, large_above):
    monkeypatch.setattr("ghaib.reading.table._LARGE_BYTES", large_above)
    (tmp_path / "a.csv").write_bytes(content.encode())
    with pytest.raises(GhaibError, match=r"stray quotes that join \d rows .* starts 'one"):
        read_table(tmp_path / "a.csv", ["text"])


@pytest.mark.parametrize(
    ("names", "post"),
    [
        (["text", "label"], "Hello, friend\nsee you"),
        (["text", "label"], "chai,biscuit\nroti,daal\nbas"),
        (["text", "label"], "It costs 5,000\nor so"),
        (["text", "label"], "Goals, 2\nnot bad"),
        (["id", "text"], "It costs\n5,000 rupees"),
    ],
)
def test_a_post_whose_lines_each_hold_a_comma_is_one_post(tmp_path, names, post):
    posts = [post, *(f"post {number}" for number in range(20))]
    rows = [{"id": at, "text": text, "label": at % 2} for at, text in enumerate(posts)]
    write_csv(tmp_path / "a.csv", names, [[row[name] for name in names] for row in rows])
    assert read_table(tmp_path / "a.csv", ["text"])["text"] == posts


def test_a_legacy_file_is_read_in_its_stated_encoding(tmp_path):
    (tmp_path / "a.csv").write_bytes("text,label\nسلام,0\n".encode("cp1256"))
    assert read_table(tmp_path / "a.csv", ["text"], encoding="cp1256")["text"] == ["سلام"]
    with pytest.raises(GhaibError, match="Unknown encoding 'urdu'"):
        read_table(tmp_path / "a.csv", encoding="urdu")


def test_a_stray_cell_is_refused_before_its_sheet_fills_memory(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["Z1048576"] = "text", "x"
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(GhaibError, match="row 1,048,576 and column Z"):
        read_table(tmp_path / "a.xlsx")


def test_parquet_is_measured_as_it_unpacks(tmp_path):
    column = pa.DictionaryArray.from_arrays([0] * 130_000, ["x" * 20_000])  # 2.6 GB
    pq.write_table(pa.table({"text": column}), tmp_path / "a.parquet", store_schema=False)
    with pytest.raises(GhaibError, match="over the limit"):
        read_table(tmp_path / "a.parquet")


def test_json_lines_with_a_new_key_on_each_row_take_memory_by_their_size(tmp_path):
    rows = (json.dumps({"text": "a", f"key{row}": 1}) for row in range(5000))
    (tmp_path / "a.jsonl").write_text("\n".join(rows))
    tracemalloc.start()
    texts = read_table(tmp_path / "a.jsonl", ["text"]).text("text")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert texts == ["a"] * 5000
    assert peak < 20e6  # a cell for every row and key would take 200 MB


def test_a_terminal_escape_in_a_header_is_spelled_out(tmp_path):
    (tmp_path / "a.csv").write_text("\x1b[2Jpost,label\nhello,0\n")
    with pytest.raises(GhaibError, match=r"\\x1b\[2Jpost"):
        read_table(tmp_path / "a.csv", ["text"])


@given(st.lists(st.text(st.sampled_from("'@=- a1"), max_size=4), min_size=1, max_size=5))
def test_our_own_csv_is_read_back_without_its_guard(tmp_path_factory, cells):
    path = tmp_path_factory.getbasetemp() / "guarded.csv"
    write_csv(path, ["model", "id"], [[cell, "x"] for cell in cells])
    table = read_table(path, ["model"])
    values, codes = table.coded("model")
    assert table["model"] == [values[code] for code in codes] == cells


@given(st.text(st.sampled_from('ab ,,""\n\rا'), max_size=24), st.sampled_from(["", "x,y\n"]))
def test_a_large_file_is_read_as_a_small_one_is(tmp_path_factory, body, more):
    path = tmp_path_factory.getbasetemp() / "large.csv"
    path.write_bytes(f"text,label\n{more}{body}".encode("utf-8-sig"))

    def read():
        try:
            table = read_table(path, ["text", "label"])
        except GhaibError as error:
            return str(error)
        values, codes = table.coded("text")
        return table["text"], table["label"], table.empty_rows, values, codes.tolist()

    small = read()
    with mock.patch("ghaib.reading.table._LARGE_BYTES", 0):
        assert read() == small


CELLS = st.text(st.sampled_from('ab ,;|\t\n\r"اب'), max_size=8)


@given(st.lists(CELLS, min_size=1, max_size=6), st.sampled_from(",;\t|"))
def test_what_a_csv_writer_wrote_comes_back(tmp_path_factory, texts, separator):
    path = tmp_path_factory.getbasetemp() / "written.csv"
    path.write_bytes(delimited([ROWS[0], *([t, "1"] for t in texts)], delimiter=separator))
    assert read_table(path, ["text", "label"])["text"] == texts


@pytest.mark.parametrize("first", ['{"wah"} kya baat', "[{ yaar"])
def test_a_first_post_that_opens_like_json_is_a_post(tmp_path, first):
    (tmp_path / "posts.txt").write_text(f"{first}\nchai lo\n", "utf-8")
    assert read_table(tmp_path / "posts.txt", ["text"])["text"] == [first, "chai lo"]


def test_a_value_repeated_inside_lists_counts_towards_the_limit(tmp_path):
    # A megabyte, stored once for 3,000 rows, unpacks to 3 GB.
    values = pa.DictionaryArray.from_arrays([0] * 3000, ["a" * 1_000_000])
    lists = pa.ListArray.from_arrays(range(3001), values)
    pq.write_table(pa.table({"tags": lists}), tmp_path / "a.parquet", store_schema=False)
    with pytest.raises(GhaibError, match="unpacked"):
        read_table(tmp_path / "a.parquet")
