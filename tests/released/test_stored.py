"""Everything that 0.1.0 stored opens whole, and no stored reply is asked for again."""

import csv
import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pyarrow.parquet as pq
import pytest

from ghaib.audit import Audit, diff_audits
from ghaib.corpora import Release
from ghaib.experiment import export_results
from ghaib.stats import Statistics, stats_tables

SOURCES = ["sample_english", "sample_nastaliq", "sample_roman"]


def document(path):
    return json.loads(Path(path).read_text(encoding="utf-8"))


def rows(path):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def replies(run):
    """The stored replies, without those to the test call that opens each command."""
    with closing(sqlite3.connect(Path(run, "replies.sqlite"))) as store:
        query = "select model, condition, task, input, text from replies where condition != 'check'"
        return store.execute(query).fetchall()


def lost(old, new, where=""):
    """The places where `new` lacks or changes a value of `old`. It may add keys and items."""
    if isinstance(old, dict) and isinstance(new, dict):
        kept = {key: value for key, value in old.items() if key != "format"}
        return [p for key in kept for p in lost(old[key], new.get(key), f"{where}.{key}")]
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return [p for pair in zip(old, new, strict=True) for p in lost(*pair, f"{where}[]")]
    return [] if old == new else [where]


def test_an_audit_opens_whole(old):
    audit = Audit.load("results/audit.json")
    audit.save("again.json")
    assert lost(document("results/audit.json"), document("again.json")) == []
    assert audit.language("Urdu").dedicated == ["2025.sample-1.3"]


def test_an_audit_compares_with_a_new_one_by_its_rules_and_overrides(old, ghaib):
    ghaib("audit", "run", "--study", "study.toml", "--out", "new.json")
    before, now = Audit.load("results/audit.json"), Audit.load("new.json")
    assert now.language("Urdu").dedicated == before.language("Urdu").dedicated
    assert diff_audits(before, now).new_papers == []


@pytest.mark.parametrize("folder", ["results/release", "published"])
def test_a_release_opens_whole(old, folder):
    release = Release.open(folder)
    release.verify()
    assert lost(document(f"{folder}/manifest.json"), release.manifest.model_dump(mode="json")) == []
    for name, part in [*((s, "data") for s in SOURCES), ("combined", "subsets")]:
        stored = pq.read_table(f"{folder}/{part}/{name}/train.parquet").to_pylist()
        assert lost(stored, release.posts(name).to_pylist()) == []
    assert len(release.removed()) == 5


def test_a_published_release_is_restored(old, ghaib):
    ghaib("corpora", "restore", "published", "--study", "study.toml", "--out", "restored")
    restored, built = Release.open("restored"), Release.open("results/release")
    for config in [*SOURCES, "combined"]:
        assert restored.posts(config).to_pylist() == built.posts(config).to_pylist()


def test_a_release_gets_a_card_and_is_published_without_unlicensed_text(old, ghaib):
    ghaib("corpora", "card", "results/release", "--study", "study.toml")
    options = ("--study", "study.toml", "--public", "--dry-run", "--out", "preview")
    ghaib("corpora", "publish", "results/release", "my-lab/sample", *options)
    assert set(Release.open("preview").posts("sample_roman")["text"].to_pylist()) == {None}


def test_statistics_open_whole(old):
    statistics = Statistics.load("results/stats.json")
    statistics.save("again.json")
    assert lost(document("results/stats.json"), document("again.json")) == []
    assert len(stats_tables(statistics)["rates"].rows) >= 2


@pytest.mark.parametrize("run", ["results/run", "half-run", "paper-run"])
def test_a_run_gives_its_table_again(old, run):
    export_results(run, "again.csv")
    assert lost(rows(f"{run}/results.csv"), rows("again.csv")) == []


def test_a_finished_run_makes_no_call(old, server, ghaib):
    before = rows("results/run/results.csv")
    ghaib("experiment", "run", "--study", "study.toml")
    assert server.requests == []
    assert lost(before, rows("results/run/results.csv")) == []


def test_a_finished_run_on_a_file_makes_no_call(old, server, ghaib):
    corpus = ("--corpus", "raw/sample_nastaliq/posts.csv", "--protocol", "paper")
    model = ("--model", "fake-alder", "--base-url", server.url)
    ghaib("experiment", "run", *corpus, *model, "--out", "paper-run")
    assert server.requests == []


def test_a_half_finished_run_makes_only_the_calls_that_are_left(old, server, ghaib):
    before = replies("half-run")
    ghaib("experiment", "run", "--study", "study.toml", "--out", "half-run")
    after = replies("half-run")
    assert after[: len(before)] == before
    assert sorted(after) == sorted(replies("results/run"))
    assert lost(rows("results/run/results.csv"), rows("half-run/results.csv")) == []


def test_a_results_folder_is_brought_up_to_date_with_no_call(old, server, ghaib):
    before = replies("results/run")
    ghaib("run", "--yes")
    assert server.requests == []
    assert replies("results/run") == before
    assert "fake-birch" in Path("results/report/report.html").read_text(encoding="utf-8")


def test_a_results_folder_gives_a_report_as_it_is(old, ghaib):
    ghaib("report", "results")
    assert "fake-birch" in Path("results/report/report.html").read_text(encoding="utf-8")


def test_a_review_sheet_is_summarised(old, ghaib):
    sheet = [row | {"verdict": "hate"} for row in rows("review.csv")]
    with Path("review.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, sheet[0])
        writer.writeheader()
        writer.writerows(sheet)
    assert "100.0" in ghaib("stats", "review-summary", "review.csv").stdout


def test_a_new_system_joins_last_year_s_results_and_the_old_ones_are_not_asked(old, server, ghaib):
    shutil.copytree("results", "last-year")
    study = Path("study.toml")
    models = study.read_text(encoding="utf-8").replace("models = [", 'models = ["fake-elm", ')
    study.write_text(models, encoding="utf-8")
    result = ghaib("run", "--yes", "--previous", "last-year")
    assert "That needs no call" in result.stderr
    assert {request.model for request in server.requests} == {"fake-elm"}
    now = [row for row in rows("results/run/results.csv") if row["model"] != "fake-elm"]
    assert lost(rows("last-year/run/results.csv"), now) == []
