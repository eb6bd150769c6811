"""`ghaib stats review-sheet` and `review-summary`."""

from pathlib import Path

import click

from ghaib.console import (
    PATH,
    Format,
    format_option,
    note,
    show,
    study_option,
)
from ghaib.stats.cli.options import headline_option, source_argument


@click.command("review-sheet")
@source_argument
@click.option("--out", type=PATH, metavar="SHEET.csv", required=True, help="A new file.")
@click.option("--translations", is_flag=True, help="Export translations, for a bilingual reader.")
@click.option("--size", type=int, default=200, show_default=True, help="Translations to sample.")
@headline_option
@study_option
def review_sheet(
    source: Path, out: Path, translations: bool, size: int, headline: str | None, study: Path | None
) -> None:
    """Export the posts that are gold Hate but Normal for every model, or translations.

    \b
    Example:
      ghaib stats review-sheet results/run --out review.csv
      ghaib stats review-sheet results/run --translations --out translations.csv
    """
    from ghaib.stats import StatsSettings, write_review_sheet, write_translation_sheet
    from ghaib.study import Study

    settings = Study.load(study).section("stats", StatsSettings, headline=headline)
    if translations:
        rows = write_translation_sheet(source, out, settings, size=size)
        what, verdicts = "translations", "right, wrong"
    else:
        rows = write_review_sheet(source, out)
        what, verdicts = "posts", "hate, offensive, normal"
    note(
        f"Wrote {out} ({what}: {rows:,}). Fill in `verdict` with {verdicts} or unsure, then run: "
        f"ghaib stats review-summary {out}"
    )


@click.command("review-summary")
@click.argument("sheets", metavar="SHEET...", type=PATH, nargs=-1, required=True)
@format_option
def review_summary(sheets: tuple[Path, ...], style: Format) -> None:
    """Count the verdicts of filled-in review sheets.

    \b
    Example:
      ghaib stats review-summary review.csv
    """
    from dataclasses import asdict

    from ghaib.stats import review_tables, summarise_review

    reviews = [summarise_review(sheet) for sheet in sheets]
    show(style, {"sheets": list(map(asdict, reviews))}, review_tables(reviews))
