"""`ghaib stats analyse`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from ghaib.console import (
    PATH,
    Format,
    format_option,
    language_option,
    note,
    protocol_option,
    show,
    study_option,
)
from ghaib.stats.cli.options import headline_option, share, source_argument

if TYPE_CHECKING:
    from ghaib.stats import Statistics
    from ghaib.study import Protocol


@click.command()
@source_argument
@format_option
@click.option("--table", "names", metavar="NAME", multiple=True, help="Print this table, or `all`.")
@click.option("--out", type=PATH, metavar="STATS.json", help="Also save everything as JSON.")
@headline_option
@click.option(
    "--exclude",
    type=PATH,
    metavar="SHEET",
    multiple=True,
    help="Leave out the rows whose translation this review sheet calls wrong.",
)
@click.option(
    "--correction",
    type=click.Choice(["bonferroni", "holm"], case_sensitive=False),
    help="The correction over models, and over their pairs.  [default: bonferroni]",
)
@click.option("--alpha", type=share, help="The significance level.  [default: 0.05]")
@click.option("--resamples", type=int, help="For the intervals of F1.  [default: 10000]")
@click.option("--seed", type=int, help="The seed of the resamples.  [default: the run's, or 0]")
@protocol_option
@language_option
@study_option
def analyse(
    source: Path,
    style: Format,
    names: tuple[str, ...],
    out: Path | None,
    seed: int | None,
    protocol: "Protocol | None",
    study: Path | None,
    **options: object,
) -> None:
    """Print the finding and the main tables of a run folder or a results table.

    A table has the columns model, dataset, id, gold, original and translated.

    \b
    Example:
      ghaib stats results.csv --table pairs_instability --format latex
    """
    from ghaib import stats as api
    from ghaib.stats.reading.source import source_files
    from ghaib.study import Study

    plan = Study.load(study)
    settings = plan.section("stats", api.StatsSettings, **options)
    if out:
        api.check_statistics_file(out, [*source_files(source), study, *settings.exclude])
    loaded = api.load_results(source)
    if options["language"]:
        loaded.run.check_language(settings.stated_language())
    statistics = api.analyse(
        loaded,
        settings,
        protocol=protocol or (plan.protocol if study else None),
        seed=plan.seed if study and seed is None else seed,
    )
    if out:
        statistics.save(out)
    for message in statistics.notes:
        note(message)
    _print(statistics, style, names)


def _print(statistics: "Statistics", style: Format, names: tuple[str, ...]) -> None:
    """The terminal gets the short answer. The other formats go into documents, and get it all."""
    import shutil
    from dataclasses import replace
    from textwrap import fill

    from ghaib.errors import unknown
    from ghaib.printing import escape_markdown
    from ghaib.stats import stats_tables, verdict
    from ghaib.stats.tables.index import main_tables

    tables = stats_tables(statistics)
    for name in names:
        if name not in (*tables, "all"):
            raise unknown("table for these results", name, tables)
    brief = style == "table" and not names
    wanted = main_tables(statistics, tables) if brief else [*names] or ["all"]
    chosen = [tables[name] for name in (tables if "all" in wanted else wanted)]
    if style == "table":
        chosen[:-1] = [replace(table, signature="") for table in chosen[:-1]]
    width = min(shutil.get_terminal_size((100, 24)).columns, 100)
    finding = verdict(statistics)
    if style == "markdown" and not names:
        click.echo(f"{escape_markdown(finding.sentence)}\n".encode())
    if brief:
        for part in filter(None, (finding.figures, finding.conclusion)):
            click.echo(fill(part, width, break_on_hyphens=False))
        click.echo()
    show(style, statistics.to_dict(), chosen)
    if brief:
        others = ", ".join(name for name in tables if name not in wanted)
        click.echo("\n" + fill(f"More tables, with --table NAME or --table all: {others}.", width))
