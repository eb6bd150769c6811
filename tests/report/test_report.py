import io
import os
import shutil
import subprocess

import numpy as np
import pytest
from lxml import html
from PIL import Image

from ghaib.printing import Table
from ghaib.reading import read_table
from ghaib.report import ReportSettings, write_report
from ghaib.report.published import published
from ghaib.report.write import _latex
from ghaib.stats import Statistics
from tests.report.invented import ODD_MODEL, ODD_POST, results_folder
from tests.stats.invented import table, write_results

QUESTIONS = ["literature", "consistency", "resources", "significance"]


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    return results_folder(tmp_path_factory.mktemp("results"))


@pytest.fixture(scope="module")
def report(results, tmp_path_factory):
    earlier = results_folder(tmp_path_factory.mktemp("earlier"), earlier=True)
    return write_report(results, ReportSettings(previous=earlier, examples=200), title="A <b>")


@pytest.fixture(scope="module")
def page(report):
    return html.fromstring(report.read_bytes())


def test_the_page_opens_with_changes_and_has_every_counterpart(page):
    assert page.xpath("//section/@id") == ["changes", *QUESTIONS]
    expected = [f"Table {n}" for n in range(1, 10)] + [f"Figure {n}" for n in range(2, 8)]
    assert {f"cf. {name}" for name in expected} <= set(page.xpath("//*[@class='tag']/text()"))


def test_the_page_needs_nothing_else_and_its_links_lead_to_files(report, page):
    assert all(source.startswith("data:") for source in page.xpath("//@src"))
    links = [link for link in page.xpath("//@href") if not link.startswith("#")]
    written = {file.relative_to(report.parent).as_posix() for file in report.parent.glob("*/*")}
    assert sorted(links) == sorted(written)


def test_the_rates_are_those_of_the_statistics_with_their_signature(results, report):
    statistics = Statistics.load(results / "stats.json")
    rates = read_table(report.parent / "tables" / "rates.csv")
    assert rates["Instability (%)"][:3] == [f"{100 * m.instability:.1f}" for m in statistics.models]
    assert set(rates["Signature"]) == {statistics.full_signature}
    figure = (report.parent / "figures" / "rates_by_model.png").read_bytes()
    assert Image.open(io.BytesIO(figure)).info["Subject"] == statistics.full_signature
    assert b"/Type3" not in (report.parent / "figures" / "rates_by_model.pdf").read_bytes()


def test_no_figure_is_cut_off_at_its_edges(report):
    figures = sorted(report.parent.glob("figures/*.png"))
    assert len(figures) == 10
    for path in figures:
        with Image.open(path) as image:
            pixels = np.asarray(image.convert("L"))
        assert min(pixels[[0, -1]].min(), pixels[:, [0, -1]].min()) == 255, path.name


def test_published_figures_stand_apart(page):
    holders = page.xpath("//details[.//td='GPT-4o']")
    assert holders and all("published" in holder.classes for holder in holders)


def test_posts_are_hidden_escaped_masked_and_right_to_left(page):
    assert not page.xpath("//script | //b | //details[@open]//*[@class='post']")
    assert page.findtext(".//h1") == "A <b>"
    assert ODD_MODEL in page.xpath("//td/text()")
    posts = page.xpath("//details//*[@class='post']")
    assert len(posts) == len(page.xpath("//*[@class='post']"))
    odd = next(post for post in posts if "<script>" in post.text)
    assert "@someone" in ODD_POST and odd.text.startswith("<user>")
    assert (odd.get("dir"), odd.get("lang")) == ("rtl", "ur")
    assert {post.get("dir") for post in posts if post.text.isascii()} == {"ltr"}


def test_every_latex_table_compiles(report, tmp_path):
    if not shutil.which("pdflatex") and not os.environ.get("GHAIB_TEST_STRICT"):
        pytest.skip("pdflatex is not installed")
    tables = [path.read_text("ascii") for path in sorted(report.parent.glob("tables/*.tex"))]
    preamble = r"\documentclass{article}\usepackage[T1]{fontenc}\usepackage{booktabs,graphicx}"
    body = "\\clearpage\n".join(tables)
    (tmp_path / "all.tex").write_text(f"{preamble}\\begin{{document}}\n{body}\\end{{document}}")
    command = ["pdflatex", "-draftmode", "-halt-on-error", "-interaction=nonstopmode", "all.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert len(tables) > 25
    assert done.returncode == 0, done.stdout[-1500:]
    assert "Float too large" not in done.stdout


def test_a_long_latex_table_is_continued():
    latex = _latex(Table("Long", ["n"], [[f"row {n}."] for n in range(80)]))
    assert latex.count("(continued)") == 2
    assert all(latex.count(f"row {n}.") == 1 for n in range(80))


def test_missing_stages_are_named_with_their_commands(ghaib, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "study.toml").write_text('title = "Mine"\nout = "found"\n')
    assert "ghaib run" in ghaib("report", code=1).stderr
    (tmp_path / "found").mkdir()
    ghaib("report")
    text = (tmp_path / "found" / "report" / "report.html").read_text("utf-8")
    for expected in ("<h1>Mine", "ghaib audit run", "ghaib corpora build", "ghaib experiment run"):
        assert expected in text


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "rows",
    [
        ["m d 1 - normal normal"],
        ["a d 1 hate harmful normal", "b d 1 hate hate hate", "c d 1 hate harmful -"],
        ["m d 1 - error error", "n d 1 - error error"],
        ["a d 1 - hate hate", "b e 2 - normal hate", "c d 1 - refused hate"],
    ],
)
def test_a_bare_table_with_little_in_it(ghaib, tmp_path, rows):
    results = write_results(tmp_path / "mine.csv", table(*rows))
    ghaib("report", "--run", results, "--out", tmp_path / "out")
    text = html.fromstring((tmp_path / "out" / "report.html").read_bytes()).text_content()
    assert "not defined" in text
    assert not {"nan", "None", "nan%", "%"} & set(text.split())


def test_a_report_in_another_language_names_urdu_only_in_the_credit(ghaib, tmp_path):
    rows = table("a d 1 hate normal hate", "b d 1 hate normal normal")
    results = write_results(tmp_path / "mine.csv", rows | {"text": ["आज मौसम अच्छा है"] * 2})
    ghaib("report", "--run", results, "--language", "Hindi", "--out", tmp_path / "out")
    page = html.fromstring((tmp_path / "out" / "report.html").read_bytes())
    text = page.find("body").text_content()
    assert "Missed-in-Hindi" in text
    assert "Urdu" not in text.replace(published()["source"], "")


def test_a_folder_of_someone_else_is_left_alone(ghaib, results, tmp_path):
    (tmp_path / "thesis.tex").write_text("mine")
    assert "did not write" in ghaib("report", results, "--out", tmp_path, code=1).stderr
    assert "--run" in ghaib("report", results / "run", code=1).stderr
    assert "no earlier results" in ghaib("report", results, "--previous", tmp_path, code=1).stderr
