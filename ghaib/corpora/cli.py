"""`ghaib corpora`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from ghaib.console import (
    PATH,
    Format,
    format_option,
    language_option,
    note,
    progress_bars,
    protocol_option,
    show,
    study_option,
)
from ghaib.corpora.hub.cli import card, publish, restore
from ghaib.corpora.overlap.cli import overlap

if TYPE_CHECKING:
    from ghaib.corpora.release import Release
    from ghaib.corpora.sources.registry import CorporaSettings
    from ghaib.study import Protocol, Study

_OVERLAP_ROWS = 10
_SHOWN = ("funnel", "labels", "splits", "conflicts", "leakage", "overlap")

sources_argument = click.argument("sources", nargs=-1, metavar="[SOURCE]...")
raw_option = click.option(
    "--raw",
    type=PATH,
    metavar="DIR",
    help="The folder that holds a folder for each source. By default it is in the cache.",
)


@click.group(commands=[overlap, card, publish, restore])
def corpora() -> None:
    """Build, check and publish de-duplicated corpora.

    \b
    Example:
      ghaib corpora fetch hateinsights ruhsold
      ghaib corpora build hateinsights ruhsold --out release
    """


@corpora.command("list")
@raw_option
@study_option
@format_option
def list_sources(raw: Path | None, study: Path | None, style: Format) -> None:
    """List the sources. JSON gives each one's whole entry.

    \b
    Example:
      ghaib corpora list --format json
    """
    from ghaib.corpora.sources.listing import registry_table

    settings = _settings(study, raw=raw)[1]
    entries = [
        {"name": name, **source.model_dump(mode="json"), "basis": source.label_basis}
        for name, source in settings.known().items()
    ]
    show(style, entries, [registry_table(settings)])


@corpora.command()
@sources_argument
@raw_option
@study_option
def fetch(sources: tuple[str, ...], raw: Path | None, study: Path | None) -> None:
    """Download raw files from their authors, and say how to get the rest.

    With no SOURCE, it takes those of the default build. It never replaces a file.

    \b
    Example:
      ghaib corpora fetch hateinsights ruhsold --raw raw
    """
    from ghaib.corpora.sources.fetch import fetch_sources
    from ghaib.corpora.sources.locations import missing_sources

    settings = _settings(study, include=sources, raw=raw)[1]
    with progress_bars() as progress:
        files = fetch_sources(settings, progress=progress)
    for file in files:
        if file.status in ("downloaded", "present"):
            click.echo(f"{file.source}: {file.status}: {file.path}")
        elif file.status == "different":
            note(f"{file.source}: {file.path} is not the pinned file, and is left as it is.")
    failed = [file for file in files if file.status == "failed"]
    for name, how in missing_sources(settings.chosen(), settings.raw).items():
        if all(file.source != name for file in failed):
            note(f"{name}: {how}")
    if failed:
        raise click.ClickException("\n".join(f"{f.source}: {f.problem}" for f in failed))


@corpora.command()
@sources_argument
@raw_option
@click.option(
    "--out", type=PATH, metavar="RELEASE", help="The folder to write. A study has its own."
)
@click.option("--threshold", type=float, help="The ratio that makes a near copy.  [default: 90]")
@language_option
@protocol_option
@study_option
@format_option
def build(
    sources: tuple[str, ...],
    raw: Path | None,
    out: Path | None,
    threshold: float | None,
    language: str | None,
    protocol: "Protocol | None",
    study: Path | None,
    style: Format,
) -> None:
    """Build a release in which every raw row is kept, or removed with a reason.

    With no SOURCE, it builds those of your study file and, in Urdu, the published study's six.

    \b
    Example:
      ghaib corpora build --raw raw --out release
    """
    from dataclasses import replace

    from ghaib.corpora.build.builder import build_release
    from ghaib.corpora.summary import release_tables

    if not (out or study):
        raise click.UsageError("Give the folder to write, as in --out release.")
    loaded, settings = _settings(
        study, include=sources, raw=raw, threshold=threshold, language=language
    )
    with progress_bars() as progress:
        release = build_release(
            settings,
            out or loaded.out / "release",
            protocol=protocol or loaded.protocol,
            progress=progress,
            inputs=[study],
        )
    tables = release_tables(release.manifest)
    shared = tables["overlap"]
    if style == "table" and len(shared.rows) > _OVERLAP_ROWS:
        rest = f"{len(shared.rows) - _OVERLAP_ROWS} smaller overlaps are in manifest.json."
        tables["overlap"] = replace(shared, rows=shared.rows[:_OVERLAP_ROWS], note=rest)
    shown = [tables[name] for name in _SHOWN if tables[name].rows]
    signed = shown[:1] + [replace(table, signature="") for table in shown[1:]]
    show(style, release.manifest.model_dump(mode="json"), signed)
    _remarks(release)


def _settings(path: Path | None, **options: object) -> "tuple[Study, CorporaSettings]":
    from ghaib.corpora.sources.registry import CorporaSettings
    from ghaib.study import Study

    study = Study.load(path)
    return study, study.section("corpora", CorporaSettings, **options)


def _remarks(release: "Release") -> None:
    for name, source in release.manifest.sources.items():
        for file in source.inputs:
            if file.pinned == "different":
                note(f"{name}: {file.name} is not the pinned file, and is recorded as different.")
        if not source.entry.control and source.entry.language != release.manifest.language:
            note(
                f"{name} is in {source.entry.language_name}, so it is not in the benchmark or the "
                f"combined set, which are in {release.manifest.language_name}."
            )
        if strays := source.removed.get("unknown_label"):
            note(f"{name}: rows removed for a missing or unknown label: {strays:,}.")
    if (groups := release.manifest.groups) and groups.left_out:
        note(
            f"Left out of the benchmark: {groups.left_out:,} posts that a template chains to test "
            "posts. They are in the test split of the combined set."
        )
    if not release.manifest.publishable:
        note("This release keeps raw text and repeats, as the paper did. It cannot be published.")
    note(f"Wrote {release.path}. Its removed.parquet has each removed row and the reason.")
