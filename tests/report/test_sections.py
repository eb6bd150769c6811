"""The sentences follow the results."""

import pytest

from ghaib.errors import GhaibError
from ghaib.report import ReportSettings
from ghaib.report.blocks import ExamplePosts, Exhibit, Findings, Notice
from ghaib.report.inputs import gather
from ghaib.report.published import published
from ghaib.report.write import build_sections
from ghaib.stats import StatsSettings, analyse
from tests.report.invented import results_folder
from tests.stats.invented import invented_results, table, write_results, write_run


def blocks(folder, kind, **settings):
    sections = build_sections(gather(folder), ReportSettings(**settings))
    return [block for section in sections for block in section.blocks if isinstance(block, kind)]


def said(folder, **settings):
    return "\n".join(s for block in blocks(folder, Findings, **settings) for s in block.sentences)


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    return results_folder(tmp_path_factory.mktemp("results"))


@pytest.mark.parametrize(("missed", "lower", "higher"), [((5, 40, 6), 2, 0), ((40, 5, 41), 0, 2)])
def test_sentences_about_models(tmp_path, missed, lower, higher):
    rows = [
        f"{model} d {i} hate normal {'hate' if i < n else 'normal'}"
        for model, n in zip("abc", missed, strict=True)
        for i in range(100)
    ]
    write_run(tmp_path / "run", table(*rows))
    text = said(tmp_path)
    low, median, high = sorted(missed)
    names = ["abc"[missed.index(n)] for n in (low, high)]
    assert (
        f"from {low}.0% ({names[0]}) to {high}.0% ({names[1]}), with a median of {median}.0%"
        in text
    )
    assert "significant for 2 of 3 pairs" in text
    assert "None is detected for a against c." in text
    assert f"lower in {lower} of 2 pairs, and higher in {higher}." in text
    assert "100 (100.0%) came out Normal" in text


def test_a_rate_that_is_only_noise_says_so_in_the_headline(tmp_path):
    moves = {
        "normal hate normal": 8,
        "hate normal hate": 7,
        "normal normal hate": 8,
        "hate hate hate": 77,
    }
    rows = [row for row, n in moves.items() for _ in range(n)]
    write_results(
        tmp_path / "run" / "results.csv", table(*rows, columns="original translated repeat")
    )
    figure, words = build_sections(gather(tmp_path), ReportSettings())[1].headline
    assert figure == "8.0%"
    assert "8.0% between two askings" in words and "no more than noise" in words


def test_other_prompts_are_pointed_out(tmp_path):
    for name in ("old", "new"):
        write_run(tmp_path / name / "run", invented_results(20), signature=f"prompts:{name}")
    notices = blocks(tmp_path / "new", Notice, previous=tmp_path / "old")
    assert "The prompts differ." in notices[0].text


def test_sentences_about_papers_and_corpora(results):
    text = said(results)
    assert "2024-2025, Urdu is named in the title or abstract of 1," in text
    assert "keeps 5 of the 6 raw rows in 2 corpora" in text
    assert "The largest overlap is 1 text" in text


def test_what_changed(results, tmp_path):
    text = said(results, previous=results_folder(tmp_path, earlier=True))
    for expected in (
        "The audit has 3 papers, against 2 before.",
        "A first dedicated paper for Urdu.",
        "Corpora added: second.",
        "Models added: invented-3.",
    ):
        assert expected in text
    assert said(results, previous=results).count("the same") >= 3


def test_examples_can_be_left_out_and_a_review_put_in(results, tmp_path):
    assert blocks(results, ExamplePosts) and not blocks(results, ExamplePosts, examples=0)
    (tmp_path / "sheet.csv").write_text("id,verdict\n1,normal\n")
    assert "review" in [e.name for e in blocks(results, Exhibit, reviews=[tmp_path / "sheet.csv"])]


def test_statistics_of_other_results_are_never_shown_as_the_runs(tmp_path):
    run = write_run(tmp_path / "run", invented_results(50))
    stale = analyse(invented_results(40), StatsSettings(correction="holm"))
    stale.save(tmp_path / "stats.json")
    inputs = gather(tmp_path)
    assert inputs.statistics == analyse(run, StatsSettings(correction="holm"))
    assert inputs.notices
    assert gather(tmp_path, stats=tmp_path / "stats.json").source is None
    with pytest.raises(GhaibError, match="was not computed from"):
        gather(None, run=run, stats=tmp_path / "stats.json")


def test_a_run_on_another_release_is_pointed_out(results, tmp_path):
    run = write_run(tmp_path, invented_results(10), corpus={"signature": "data:other"})
    assert "another release" in gather(None, release=results / "release", run=run).notices[0]


def test_the_published_figures_agree_with_each_other():
    tables = published()["tables"]
    *models, median, _ = tables["rates"]["rows"]
    *datasets, total = tables["samples"]["rows"]
    assert sum(row[1] for row in models) == sum(row[2] for row in datasets) == total[2]
    for column, name in ((2, "median_instability"), (3, "median_missed_in_urdu")):
        middle = sorted(float(row[column]) for row in models)[2]
        assert middle == float(median[column]) == pytest.approx(100 * published()[name])
