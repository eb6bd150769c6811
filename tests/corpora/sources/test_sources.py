import json
import re
import zipfile

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from ghaib.corpora import CorporaSettings, Release, Source, build_release
from ghaib.corpora.sources.registry import registry
from ghaib.errors import GhaibError
from tests.corpora.invented import BOOK, MATCH, RAIN, TEA, build, contents, pick, write_rows

ROWS = [(RAIN, "1"), (BOOK, "0"), (TEA, "0")]
RECORDS = [{"text": text, "label": int(label)} for text, label in ROWS]
BINARY = 'labels = { 1 = "harmful", 0 = "normal" }\n'


def write_workbook(path, **sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    path.parent.mkdir(parents=True, exist_ok=True)
    book.save(path)


def write_zip(path):
    with zipfile.ZipFile(path, "w") as archive:
        archive.write(write_rows(path.with_name("inner.csv"), ROWS), "corpus/posts.csv")
        archive.writestr("notes.txt", "invented")


def run(ghaib, folder, entry, name="mine", code=0):
    study = folder / "study.toml"
    study.write_text(f'[corpora]\nraw = "raw"\n[corpora.sources.{name}]\n{entry}', "utf-8")
    result = ghaib("corpora", "build", name, "--study", study, code=code)
    return result.output if code else Release.open(folder / "results/release")


FORMS = {
    "tsv": (lambda p: write_rows(p, ROWS, delimiter="\t"), ""),
    "headless.csv": (lambda p: write_rows(p, ROWS, None), "header = false\ntext = 0\nlabel = 1"),
    "untidy.csv": (
        lambda p: write_rows(
            p,
            [(), (" TEXT", "Label"), (RAIN, "1.0"), ("", ""), (BOOK, " 0 "), (f" {TEA}", "0"), ()],
            ["Our corpus"],
            delimiter=";",
        ),
        "",
    ),
    "xlsx": (lambda p: write_workbook(p, Posts=[("text", "label"), *ROWS]), ""),
    "json": (lambda p: p.write_text(json.dumps(RECORDS)), ""),
    "jsonl": (lambda p: p.write_text("\n".join(map(json.dumps, RECORDS))), ""),
    "parquet": (lambda p: pq.write_table(pa.Table.from_pylist(RECORDS), p), ""),
    "zip": (write_zip, 'member = "posts.csv"'),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_a_file_gives_the_same_release(ghaib, tmp_path, form):
    write, entry = FORMS[form]
    write(tmp_path / f"posts.{form}")
    release = run(ghaib, tmp_path, f'{BINARY}path = "posts.{form}"\n{entry}')
    plain = build(tmp_path / "plain", mine=(ROWS, {"labels": {"1": "harmful", "0": "normal"}}))
    assert contents(release.path, "*.parquet") == contents(plain.path, "*.parquet")
    assert release.manifest.sources["mine"].raw_rows == 3


def test_a_legacy_file_is_read_in_its_stated_encoding(ghaib, tmp_path):
    (tmp_path / "posts.csv").write_bytes("text,label\nآپ کا گھر,normal\n".encode("cp1256"))
    release = run(ghaib, tmp_path, 'path = "posts.csv"\nencoding = "cp1256"')
    assert pick(release.posts("mine"), "text") == ["آپ کا گھر"]


def test_a_legacy_file_with_no_encoding_names_the_key(ghaib, tmp_path):
    (tmp_path / "posts.csv").write_bytes("text,label\nآپ کا گھر,normal\n".encode("cp1256"))
    assert "`encoding`" in run(ghaib, tmp_path, 'path = "posts.csv"', code=1)


def test_plain_lines_take_one_label(ghaib, tmp_path):
    (tmp_path / "posts.txt").write_text(f"{RAIN}\n\n{TEA}, theek\n", "utf-8")
    release = run(ghaib, tmp_path, 'path = "posts.txt"\nlabel_all = "normal"')
    assert pick(release.posts("mine"), "text") == [f"{TEA}, theek", RAIN]


def test_half_an_emoji_in_json_is_dropped(ghaib, tmp_path):
    (tmp_path / "posts.json").write_text(json.dumps([{"text": TEA + "\ud83d", "label": "hate"}]))
    assert pick(run(ghaib, tmp_path, 'path = "posts.json"').posts("mine"), "text") == [TEA]


def test_splits_from_files_with_labels_in_an_answer_key(ghaib, tmp_path):
    write_rows(tmp_path / "raw/mine/a.csv", ROWS[:1])
    write_rows(tmp_path / "raw/mine/b.csv", [(7, BOOK), (8, TEA)], ("id", "text"))
    write_rows(tmp_path / "raw/mine/key.csv", [(8, 1), (7, 0)], ("id", "label"))
    test = '{ file = "b.csv", answers = { file = "key.csv", on = "id" } }'
    release = run(ghaib, tmp_path, f'{BINARY}splits = {{ train = "a.csv", test = {test} }}')
    assert set(pick(release.posts("mine"), "split", "text", "harmful")) == {
        ("train", RAIN, True),
        ("test", BOOK, False),
        ("test", TEA, True),
    }


def test_hostile_is_not_hate_and_a_different_file_is_recorded(ghaib, tmp_path):
    source = registry()["hs_ru_20"]
    write_workbook(
        tmp_path / "raw/hs_ru_20" / source.file,
        HostileNeutral=[
            ("Sentence", source.label),
            *[(RAIN, "H"), (BOOK, "h"), (TEA, "H"), (MATCH, "N ")],
        ],
        HateOffensive=[("Sentence", source.refine.label), (RAIN, "H"), (f"{BOOK} ", "O")],
    )
    release = run(ghaib, tmp_path, "", "hs_ru_20")
    columns = "text", "label", "harmful", "label_basis", "source_sublabel", "paper_label"
    assert set(pick(release.posts("hs_ru_20"), *columns)) == {
        (RAIN, "hate", True, "direct", "H", "hate"),
        (BOOK, "offensive", True, "direct", "O", "hate"),
        (TEA, None, True, "binary", None, "hate"),
        (MATCH, "normal", False, "direct", None, "normal"),
    }
    assert [file.pinned for file in release.manifest.sources["hs_ru_20"].inputs] == ["different"]


def test_hatexplain_builds_from_the_posts_of_its_official_splits(ghaib, tmp_path):
    votes = {"p": "hatespeech hatespeech normal", "q": "hatespeech offensive normal"}
    posts = {
        key: {"annotators": [{"label": v} for v in labels.split()], "post_tokens": ["nice", key]}
        for key, labels in votes.items()
    }
    folder = tmp_path / "raw/hatexplain"
    folder.mkdir(parents=True)
    (folder / "dataset.json").write_text(json.dumps(posts))
    (folder / "post_id_divisions.json").write_text('{"train": ["absent"], "val": ["p"]}')
    release = run(ghaib, tmp_path, "", "hatexplain")
    assert pick(release.posts("hatexplain"), "text", "split", "label", "control") == [
        ("nice p", "validation", "hate", True)
    ]
    assert release.manifest.sources["hatexplain"].removed == {"no_split": 1}
    (folder / "dataset.json").write_text("[1]")
    assert "not in HateXplain's format" in run(ghaib, tmp_path, "", "hatexplain", code=1)


@pytest.mark.parametrize(("rows", "strays"), [(4, 2), (100, 10), (5000, 60)])
def test_common_unknown_labels_are_an_error_that_lists_them(tmp_path, rows, strays):
    posts = [(f"post {n}", "Spam" if n < strays else "normal") for n in range(rows)]
    with pytest.raises(GhaibError, match=rf"'spam' \({strays}\)"):
        build(tmp_path, a=posts)


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ('lable = "x"', "Did you mean 'label'"),
        ('text = "txet"', "Source mine: .* has no column 'txet'. Did you mean 'text'"),
        ('labels = { 1 = "bad" }', "should be 'hate', 'offensive'"),
        ('labels = { a = "hate", A = "normal" }', "two meanings"),
        ('split_column = "label"', "has the split '0'"),
        ('file = "../posts.csv"', "give that folder as `path`"),
        ('placeholders = { USER = "someone" }', "a placeholder becomes one of .*<user>"),
        ('encoding = "urdu"', "Unknown encoding 'urdu'"),
        ('path = "gone.csv"', r"Nothing at .*gone\.csv"),
    ],
)
def test_a_wrong_entry_names_the_cause(ghaib, tmp_path, entry, message):
    write_rows(tmp_path / "raw/mine/posts.csv", ROWS)
    assert re.search(message, run(ghaib, tmp_path, entry, code=1))


def test_a_first_post_is_not_lost_as_a_header(ghaib, tmp_path):
    write_rows(tmp_path / "raw/mine/posts.csv", ROWS, None)
    assert "header = false" in run(ghaib, tmp_path, f"{BINARY}text = 0\nlabel = 1", code=1)


def test_a_source_with_no_rows_is_refused(ghaib, tmp_path):
    write_rows(tmp_path / "raw/mine/posts.csv", [])
    assert "has no posts" in run(ghaib, tmp_path, "", code=1)


def test_a_folder_of_several_files_is_not_guessed_at(ghaib, tmp_path):
    for name in ("posts.csv", "more.csv"):
        write_rows(tmp_path / "raw/mine" / name, ROWS)
    assert "several files: more.csv, posts.csv" in run(ghaib, tmp_path, "", code=1)


@pytest.mark.parametrize("name", ["combined", "benchmark", "nul"])
def test_a_reserved_name_is_refused(ghaib, tmp_path, name):
    assert "reserved" in run(ghaib, tmp_path, "", name, code=1)


def test_a_build_names_every_missing_source_at_once(ghaib, tmp_path):
    out = tmp_path / "release"
    output = ghaib("corpora", "build", "--raw", tmp_path, "--out", out, code=1).output
    assert re.findall(r"^  (\w+): ", output, re.MULTILINE) == list(registry())[:6]
    assert f'ghaib corpora fetch hateinsights --raw "{tmp_path}"' in output
    assert "Kaggle login" in output
    assert not out.exists()


def test_an_unknown_source_gets_a_suggestion(ghaib, tmp_path):
    output = ghaib("corpora", "build", "ruhsol", "--out", tmp_path, code=1).output
    assert "Did you mean 'ruhsold'" in output


def test_a_folder_of_the_users_is_not_written_into(tmp_path):
    notes = write_rows(tmp_path / "release/notes.csv", ROWS)
    with pytest.raises(GhaibError, match="did not write"):
        build(tmp_path, a=[(TEA, "normal")])
    assert list(notes.parent.iterdir()) == [notes]


def test_list(ghaib):
    entries = json.loads(ghaib("corpora", "list", "--format", "json").stdout)
    assert [entry["name"] for entry in entries] == list(registry())
    assert re.search(r"hs_ru_20 .* get by hand", ghaib("corpora", "list").stdout)


@pytest.mark.parametrize("source", registry().values(), ids=list(registry()))
def test_registry_entries_are_whole(source):
    assert all([source.title, source.citation, source.origin, source.defects, source.files])
    assert f"year = {{{source.released[:4]}}}" in source.bibtex
    assert source.bibtex.count("{") == source.bibtex.count("}")
    assert source.paper_labels.keys() == (source.labels.keys() if source.in_study else set())
    assert (source.licence == "MIT") == (source.copyright or "").startswith("Copyright (c) 20")
    for pin in source.files:
        assert pin.sha256 or pin.git_blob
        assert re.search("/[0-9a-f]{40}/", pin.url) if pin.url else source.how_to_get


@pytest.mark.parametrize(
    ("cells", "splits"), [(("Test", "dev"), ["test", "validation"]), (("A", "B"), ["train"] * 2)]
)
def test_a_column_named_split_is_used_if_it_names_splits(tmp_path, cells, splits):
    rows = [(RAIN, "hate", cells[0]), (TEA, "normal", cells[1])]
    path = write_rows(tmp_path / "posts.csv", rows, ("text", "label", "Split"))
    settings = CorporaSettings(include=["mine"], sources={"mine": Source(path=path)})
    assert pick(build_release(settings, tmp_path / "out").posts("mine"), "split") == splits


def test_a_file_given_as_a_source_is_pointed_to_the_study_file(tmp_path, ghaib):
    result = ghaib("corpora", "build", "mine.csv", "--out", tmp_path / "out", code=1)
    assert "[corpora.sources.NAME]" in result.stderr
