"""The options that choose the papers, and the audit that they ask for."""

from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ghaib.console import PATH, confirm, note, option_group, progress_bars, study_option

if TYPE_CHECKING:
    from ghaib.audit import Audit, AuditSettings
    from ghaib.audit.evidence.languages import LanguageEntry

selection_options = option_group(
    click.option(
        "--anthology",
        metavar="DIR_OR_GIT_URL",
        help="A checkout, its data folder or a git URL.  [default: the official repository]",
    ),
    click.option("--rev", help="Pin a commit (all 40 digits), tag or branch."),
    click.option("--update", is_flag=True, help="Fetch again rather than use the cached copy."),
    click.option("--venue", metavar="woah|all|SLUG", help="Which venue.  [default: woah]"),
    click.option("--years", help="Such as 2017-2025, 2024 or 2020-.  [default: all]"),
    click.option("--topic", help="Only papers on a topic: harm, or one from --rules."),
    click.option("--keyword", "keywords", multiple=True, help="A topic word. May be repeated."),
    click.option("--rules", type=PATH, help="A TOML file of your own aliases, traps and topics."),
    click.option("--overrides", type=PATH, help="A table of paper, language and level."),
    click.option(
        "--full-text", is_flag=True, default=None, help="Download and read the papers' PDFs too."
    ),
    click.option(
        "--papers", type=PATH, metavar="DIR", help="Read your own ID.pdf or ID.txt files instead."
    ),
    click.option("--mirror", metavar="URL", help="Download from here, not from aclanthology.org."),
    click.option("--yes", "-y", is_flag=True, help="Accept a large download without being asked."),
    study_option,
)


def read_settings(study: Path | None, options: dict[str, Any]) -> "AuditSettings":
    from ghaib.audit import AuditSettings
    from ghaib.study import Study

    return Study.load(study).section("audit", AuditSettings, **options)


def note_varieties(found: "dict[str, LanguageEntry]") -> list[str]:
    """Say, and return, which of the names that were asked for stand for a whole language."""
    notes = [
        f"{name} counts as {language.name}, so the result covers all of {language.name}."
        for name, language in found.items()
        if name.casefold() not in (language.code, language.name.casefold())
    ]
    for line in notes:
        note(line)
    return notes


def audit_with_progress(
    settings: "AuditSettings", update: bool, yes: bool, *, citations: bool = True
) -> "Audit":
    """Run an audit with progress bars, and say on stderr what the tables do not."""
    from ghaib.audit import open_snapshot, run_audit

    bars = ExitStack()
    draw = bars.enter_context(progress_bars())

    def progress(step: str, done: int, total: int | None, detail: str = "") -> None:
        draw(step, done, total, detail)

    def approve(count: int, site: str) -> bool:
        nonlocal draw
        bars.close()  # or they would hide the question
        note(f"The full texts need {count:,} PDFs from {site}, two at a time.")
        accepted = yes or confirm("Download them?")
        draw = bars.enter_context(progress_bars())
        return accepted

    with bars:
        snapshot = open_snapshot(settings.anthology, settings.rev, update=update, progress=progress)
        result = run_audit(
            settings, snapshot=snapshot, progress=progress, approve=approve, citations=citations
        )
    if age := snapshot.age():
        note(age)
    for line in result.unused():
        note(line)
    return result
