"""Putting the sections together, and writing the page and its files."""

import base64
from dataclasses import replace
from pathlib import Path
from unicodedata import bidirectional

from jinja2 import Environment, PackageLoader, StrictUndefined

from ghaib import __version__
from ghaib.errors import GhaibError
from ghaib.files import StrPath, write_file
from ghaib.outputs import staged_folder
from ghaib.printing import Table, render, write_csv
from ghaib.progress import Progress, silent
from ghaib.report.blocks import Block, Chart, Exhibit, Section
from ghaib.report.figures.style import files
from ghaib.report.inputs import Inputs, gather
from ghaib.report.published import published
from ghaib.report.sections.changes import changes
from ghaib.report.sections.consistency import consistency
from ghaib.report.sections.literature import literature
from ghaib.report.sections.resources import resources
from ghaib.report.sections.significance import significance
from ghaib.report.settings import ReportSettings
from ghaib.stats import StatsSettings, stats_tables, summarise_review

PAGE = "report.html"

_ROWS_A_PAGE = 36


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
    """
    if results is None and not (audit or release or run or stats):
        raise GhaibError("There is nothing to report. Give a results folder, or a stage's output.")
    inputs = gather(results, audit, release, run, stats, stats_settings)
    title = title or f"Missed-in-{inputs.language_name}"
    sections = build_sections(inputs, settings or ReportSettings())
    blocks = [block for section in sections for block in section.blocks]
    charts = [block for block in blocks if isinstance(block, Chart)]
    folder = Path(out) if out else Path(results or "") / "report"
    with staged_folder(folder, "report") as stage:
        images = {}
        for done, chart in enumerate(charts):
            progress("Drawing figures", done, len(charts))
            drawn = files(chart.draw, chart.title, chart.signature)
            for suffix, content in drawn.items():
                write_file(stage / "figures" / f"{chart.name}.{suffix}", content)
            images[chart.name] = base64.b64encode(drawn["png"]).decode("ascii")
        for block in blocks:
            if isinstance(block, Exhibit):
                _write_table(block, stage / "tables")
        write_file(stage / PAGE, _page(title, inputs, sections, images))
    return folder / PAGE


def build_sections(inputs: Inputs, settings: ReportSettings) -> list[Section]:
    tables = stats_tables(inputs.statistics) if inputs.statistics else {}
    reviews = [summarise_review(sheet) for sheet in settings.reviews]
    sections = [
        *([changes(_earlier(settings.previous), inputs)] if settings.previous else []),
        literature(inputs.audit, inputs.language),
        consistency(inputs, tables, settings.examples),
        resources(inputs, reviews, settings.examples),
        significance(inputs.statistics, tables),
    ]
    # The paper's figures are no yardstick for another language.
    with_paper = inputs.language in (None, "ur")

    def shown(block: Block) -> bool:
        if not isinstance(block, Exhibit):
            return True
        return bool(block.table.rows) and (with_paper or not block.published)

    return [replace(section, blocks=list(filter(shown, section.blocks))) for section in sections]


def _earlier(folder: Path) -> Inputs:
    earlier = gather(folder) if folder.is_dir() else Inputs()
    if not (earlier.audit or earlier.manifest or earlier.statistics):
        raise GhaibError(
            f"{folder} holds no earlier results. As `previous`, give the folder that has "
            "audit.json, release/ or stats.json.",
            folder,
        )
    return earlier


def _write_table(exhibit: Exhibit, folder: Path) -> None:
    whole = exhibit.whole or exhibit.table
    rows = ([*row, exhibit.signature] for row in whole.rows)
    write_csv(folder / f"{exhibit.name}.csv", [*whole.columns, "Signature"], rows)
    write_file(folder / f"{exhibit.name}.md", render(exhibit.signed(), "markdown"))
    write_file(folder / f"{exhibit.name}.tex", _latex(exhibit.signed()))


def _latex(table: Table) -> str:
    """A long table in parts, since LaTeX lets a float run off the foot of the page."""
    starts = range(0, len(table.rows), _ROWS_A_PAGE)
    parts = (
        replace(
            table,
            title=table.title + (" (continued)" if start else ""),
            name=table.name and table.name + (f"-{start}" if start else ""),
            rows=table.rows[start : start + _ROWS_A_PAGE],
        )
        for start in starts
    )
    return "\n".join(render(part, "latex") for part in parts)


def _is_right_to_left(text: str) -> bool:
    """Whether a post runs right to left. Its first letter cannot tell: it may be a mask's."""
    words = [word for word in text.split() if not word.startswith("<")]
    leftwards = sum(any(bidirectional(c) in ("R", "AL") for c in word) for word in words)
    return 3 * leftwards >= max(len(words), 1)


def _page(title: str, inputs: Inputs, sections: list[Section], images: dict[str, str]) -> str:
    environment = Environment(
        loader=PackageLoader("ghaib.report", "page"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.tests["right_to_left"] = _is_right_to_left
    return environment.get_template(PAGE).render(
        title=title,
        inputs=inputs,
        sections=sections,
        images=images,
        paper=published()["source"],
        version=__version__,
    )
