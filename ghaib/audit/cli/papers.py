"""`ghaib audit papers`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, get_args

import click

from ghaib.audit.cli.options import (
    audit_with_progress,
    note_varieties,
    read_settings,
    selection_options,
)
from ghaib.console import PATH, Format, note, show

if TYPE_CHECKING:
    from ghaib.audit import PaperList
    from ghaib.audit.listing import Only


@click.command()
@click.argument("saved", metavar="[AUDIT.json]", type=PATH, required=False)
@click.option("--language", "names", multiple=True, help="Such as urdu or ur. May be repeated.")
@click.option("--dedicated", is_flag=True, help="Only the papers dedicated to it.")
@click.option("--studied", is_flag=True, help="Only the papers that use data in it.")
@click.option("--no-language", is_flag=True, help="The papers that state no language.")
@click.option("--multilingual", is_flag=True, help='Those of them that say "multilingual".')
@click.option("--unread", is_flag=True, help="The papers whose full text could not be read.")
@selection_options
@click.option(
    "--format",
    "style",
    type=click.Choice([*get_args(Format), "bibtex"], case_sensitive=False),
    default="table",
    show_default=True,
    help="How to print the result.",
)
@click.option("--out", type=PATH, help="Write the list to a new .csv or .bib file instead.")
def papers(
    saved: Path | None,
    names: tuple[str, ...],
    style: "Format | Literal['bibtex']",
    study: Path | None,
    update: bool,
    yes: bool,
    out: Path | None,
    **options: Any,
) -> None:
    """List papers by language, with the evidence.

    Reads a saved audit if one is given, and otherwise runs one.

    \b
    Example:
      ghaib audit papers --language urdu --venue all --topic harm --format bibtex
      ghaib audit papers audit-2025.json --no-language --out to-check.csv
    """
    from ghaib.audit import Audit, find_language, list_papers
    from ghaib.audit.listing import Only
    from ghaib.outputs import check_file, never

    only = _only([name for name in get_args(Only) if options.pop(name)], names)
    if saved and any(value for name, value in options.items() if name != "rules"):
        raise click.UsageError("A saved audit has its papers chosen. Drop it or the options.")
    settings = read_settings(study, options)
    if out:
        inputs = (saved, study, settings.rules, settings.overrides)
        check_file(out, "a list of papers", never, suffixes=(".csv", ".bib"), inputs=inputs)
    found = {name: find_language(name, settings.rules) for name in names}
    wanted = {language.code: language.name for language in found.values()}
    result = Audit.load(saved) if saved else audit_with_progress(settings, update, yes)
    listed = list_papers(result, list(wanted), only, ", ".join(wanted.values()))
    notes = note_varieties(found)
    if out:
        _save_list(listed, out, style)
    elif style == "json":
        show(style, _list_document(listed, wanted, notes), [])
    elif style == "bibtex":
        from ghaib.audit import to_bibtex

        click.echo(to_bibtex(listed).encode(), nl=False)
    elif style == "table":
        click.echo(listed.text(languages=len(wanted) != 1))
    else:
        show(style, None, [listed.sheet() if style == "csv" else listed.table()])


def _only(flags: "list[Only]", names: tuple[str, ...]) -> "Only | None":
    if flags == ["no_language", "multilingual"]:
        flags = ["multilingual"]
    given = [f"--{flag.replace('_', '-')}" for flag in flags]
    if names and not {"dedicated", "studied"} & set(flags):
        given.append("--language")
    if len(given) > 1:
        raise click.UsageError(f"Give only one of {' and '.join(given)}.")
    return flags[0] if flags else None


def _save_list(listed: "PaperList", out: Path, style: str) -> None:
    from ghaib.audit import to_bibtex
    from ghaib.files import write_file
    from ghaib.printing import write_csv

    if out.suffix.casefold() == ".bib" or (style == "bibtex" and not out.suffix):
        write_file(out, to_bibtex(listed))
    else:
        sheet = listed.sheet()
        write_csv(out, sheet.columns, sheet.rows)
    note(f"Wrote {out}. Papers: {len(listed.papers):,}.")


def _list_document(listed: "PaperList", wanted: dict[str, str], notes: list[str]) -> object:
    code, name = next(iter(wanted.items())) if len(wanted) == 1 else (None, None)
    return {
        "code": code,
        "name": name,
        "languages": wanted,
        "notes": notes,
        "papers": listed.records(),
        "signature": listed.audit.provenance.signature,
    }
