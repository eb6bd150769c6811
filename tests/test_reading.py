import csv
import io
import json
import zipfile

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ghaib import GhaibError
from ghaib.files import MAX_FILE_BYTES
from ghaib.labels import fold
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


def parquet():
    buffer = io.BytesIO()
    pq.write_table(pa.Table.from_pylist(RECORDS), buffer)
    return buffer.getvalue()


UNTIDY = [["My posts", ""], [], [" TEXT", "Label "], ROWS[1], ["", ""], *ROWS[2:], []]
FORMS = {
    "commas": delimited(lineterminator="\n"),
    "semicolons": delimited(delimiter=";"),
    "fenced": b"```csv\n" + delimited() + b"```\n",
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


CELLS = st.text(st.sampled_from('ab ,;|\t\n\r"اب'), max_size=8)


@given(st.lists(CELLS, min_size=1, max_size=6), st.sampled_from(",;\t|"))
def test_what_a_csv_writer_wrote_comes_back(tmp_path_factory, texts, separator):
    path = tmp_path_factory.getbasetemp() / "written.csv"
    path.write_bytes(delimited([ROWS[0], *([t, "1"] for t in texts)], delimiter=separator))
    assert read_table(path, ["text", "label"])["text"] == texts


def test_fold():
    assert fold("\N{EXTENDED ARABIC-INDIC DIGIT ONE}") == "1"
    assert [fold(label) for label in (" Hate ", "1.0", "1,0", "1.5")] == ["hate", "1", "1", "1.5"]
