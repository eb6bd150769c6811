"""Putting the sections together, and writing the page and its files."""

import base64
from collections.abc import Sequence
from pathlib import Path

from ghaib import __version__
from ghaib.files import StrPath, write_file
from ghaib.outputs import check_folder, staged_folder
from ghaib.progress import Progress, silent
from ghaib.report.blocks import Chart, Exhibit, Section, has_content, unfolded
from ghaib.report.figures.style import figure_files
from ghaib.report.inputs import Inputs, gather
from ghaib.report.locations import locate, locate_earlier
from ghaib.report.posts import PRIVATE_PAGE, private_page
from ghaib.report.published import published
from ghaib.report.sections.changes import changes
from ghaib.report.sections.consistency import consistency
from ghaib.report.sections.leaderboard import leaderboard
from ghaib.report.sections.literature import literature
from ghaib.report.sections.resources import resources
from ghaib.report.sections.significance import significance
from ghaib.report.settings import ReportSettings
from ghaib.report.table_files import write_table
from ghaib.report.templates import render_page
from ghaib.stats import Review, StatsSettings, check_sheet_is_of, summarise_review

PAGE = "report.html"


def write_report(
    results: StrPath | None = None,
    settings: ReportSettings | None = None,
    *,
    out: StrPath | None = None,
    audit: StrPath | None = None,
    release: StrPath | None = None,
    run: StrPath | None = None,
    stats: StrPath | None = None,
    title: str | None = None,
    stats_settings: StatsSettings | None = None,
    progress: Progress = silent,
) -> Path:
    """Write report.html, tables/ and figures/ into `out`, and return the page's path.

    `results` is a study's results folder. `audit`, `release`, `run` (a run folder or a results
    table) and `stats` take the place of its files. `out` defaults to `report` inside `results`.
    `stats_settings` serve a run that has no statistics yet, and name the study's language.
    No file holds a post, except PRIVATE-posts.html if `settings.examples` asks for it.
    """
    settings = settings or ReportSettings()
    files = locate(results, audit=audit, release=release, run=run, stats=stats)
    earlier = locate_earlier(settings.previous) if settings.previous else None
    folder = Path(out) if out else Path(results or "") / "report"
    read = [*files.paths, *settings.reviews, *(earlier.paths if earlier else ())]
    check_folder(folder, "report", inputs=read)
    with staged_folder(folder, "report") as stage:
        inputs = gather(files, stats_settings)
        if inputs.source and inputs.statistics:
            for sheet in settings.reviews:
                check_sheet_is_of(sheet, inputs.source, inputs.statistics)
        reviews = [summarise_review(sheet) for sheet in settings.reviews]
        sections = build_sections(inputs, reviews, gather(earlier) if earlier else None)
        page = render_page(
            PAGE,
            title=title or f"Missed-in-{inputs.language.name}",
            language=inputs.language.name,
            sections=sections,
            images=_write_files(sections, stage, progress),
            has_content=has_content,
            paper=published(),
            version=__version__,
        )
        write_file(stage / PAGE, page)
        if posts := private_page(inputs, settings.examples):
            write_file(stage / PRIVATE_PAGE, posts)
    return folder / PAGE


def build_sections(
    inputs: Inputs, reviews: Sequence[Review] = (), earlier: Inputs | None = None
) -> list[Section]:
    return [
        *([changes(earlier, inputs)] if earlier else []),
        literature(inputs),
        consistency(inputs, [review for review in reviews if review.error_rate]),
        resources(inputs, [review for review in reviews if not review.error_rate]),
        significance(inputs),
        *([leaderboard(inputs.leaderboard)] if inputs.leaderboard else []),
    ]


def _write_files(sections: list[Section], folder: Path, progress: Progress) -> dict[str, str]:
    """Write each table and figure, and return each figure's PNG in base 64."""
    blocks = [block for section in sections for block in unfolded(section.blocks)]
    for block in blocks:
        if isinstance(block, Exhibit):
            write_table(block, folder / "tables")
    charts = [block for block in blocks if isinstance(block, Chart)]
    images = {}
    for done, chart in enumerate(charts):
        progress("Drawing figures", done, len(charts))
        drawn = figure_files(chart.draw, chart.title, chart.signature)
        for suffix, content in drawn.items():
            write_file(folder / "figures" / f"{chart.name}.{suffix}", content)
        images[chart.name] = base64.b64encode(drawn["png"]).decode("ascii")
    return images
