"""`ghaib audit`."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from ghaib.audit.cli.options import (
    audit_with_progress,
    note_varieties,
    read_settings,
    selection_options,
)
from ghaib.audit.cli.papers import papers
from ghaib.console import PATH, Format, format_option, show

_TOP = 20


@click.group(commands=[papers])
def audit() -> None:
    """Count the languages that papers in the ACL Anthology name."""


@audit.command()
@selection_options
@format_option
@click.option("--language", "languages", multiple=True, help="Lead with it, even with no paper.")
@click.option("--out", type=PATH, help="Save the audit as .json, or its first table as .csv.")
def run(
    style: Format, study: Path | None, update: bool, yes: bool, out: Path | None, **options: Any
) -> None:
    """Count papers by language, and set the counts against speakers.

    \b
    Example:
      ghaib audit run --years 2017-2025 --out audit-2025.json
      ghaib audit run --venue all --topic harm --language urdu
      ghaib audit run --years 2017-2025 --full-text
    """
    from ghaib.audit import audit_tables, find_language, finding, is_saved_audit
    from ghaib.audit.tables import covered
    from ghaib.outputs import check_file, remember, unedited
    from ghaib.printing import escape_markdown, write_csv

    settings = read_settings(study, options)
    as_csv = bool(out and out.suffix.casefold() == ".csv")
    if out:
        earlier = unedited("coverage") if as_csv else is_saved_audit
        inputs = (study, settings.rules, settings.overrides)
        check_file(out, "an audit", earlier, suffixes=(".json", ".csv"), inputs=inputs)
    as_json = style == "json" or bool(out and not as_csv)
    result = audit_with_progress(settings, update, yes, citations=as_json)
    note_varieties({name: find_language(name, settings.rules) for name in settings.languages})
    if out and as_csv:
        table = audit_tables(result)["coverage"]
        write_csv(out, table.columns, table.rows)
        remember(out, "coverage")
    elif out:
        result.save(out)
    if style == "json":
        click.echo(result.to_json(), nl=False)
        return
    if style == "table":
        click.echo("\n".join(finding(result)) + "\n")
    elif style == "markdown":
        click.echo(f"{escape_markdown(' '.join(finding(result)))}\n".encode())
    cut = style != "csv" and len(covered(result)) > 3 * _TOP
    first, *others = audit_tables(result, _TOP if cut else None).values()
    if style in ("table", "markdown"):  # read together, so one signature serves
        others = [replace(table, signature="") for table in others]
    show(style, None, [first, *others])


@audit.command()
@click.argument("old", metavar="OLD.json", type=PATH)
@click.argument("new", metavar="NEW.json", type=PATH)
@format_option
def diff(old: Path, new: Path, style: Format) -> None:
    """Say what is new since a saved audit.

    \b
    Example:
      ghaib audit diff audit-2025.json audit-2026.json
    """
    from msgspec import to_builtins

    from ghaib.audit import Audit, diff_audits, diff_tables

    changes = diff_audits(Audit.load(old), Audit.load(new))
    tables = diff_tables(changes)
    if style == "csv" and "changed_counts" in tables:
        tables = {"changed_counts": tables["changed_counts"]}
    show(style, to_builtins(changes), list(tables.values()))
