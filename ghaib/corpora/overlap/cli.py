"""The `ghaib corpora overlap` command."""

from pathlib import Path

import click

from ghaib import console
from ghaib.errors import GhaibError

_OVERLAP_FOUND = 3


@click.command()
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@click.option("--text-column", "text", multiple=True, metavar="C", help="The column of posts.")
@click.option("--label-column", "label", multiple=True, metavar="C", help="[default: label]")
@click.option("--id-column", "id", multiple=True, metavar="C", help="[default: id]")
@click.option("--sheet", multiple=True, metavar="NAME", help="The sheet of a workbook.")
@click.option("--member", multiple=True, metavar="NAME", help="The file inside a zip.")
@click.option("--no-header", is_flag=True, help="The first row is a post. Columns count from 0.")
@click.option("--threshold", default=90.0, help="The lowest ratio that matches.  [default: 90]")
@click.option("--exhaustive", is_flag=True, help="Score every pair, in quadratic time.")
@click.option("--no-cross-script", is_flag=True, help="Do not match a post with its romanisation.")
@click.option("--between", is_flag=True, help="Ignore copies within one file.")
@click.option("--fail-on-overlap", is_flag=True, help=f"Exit with {_OVERLAP_FOUND} on any match.")
@click.option("--out", type=console.PATH, metavar="PAIRS.csv", help="Write the pairs here.")
@click.option("--with-text", is_flag=True, help="Add both posts, masked, to the pairs.")
@console.language_option
@console.study_option
@console.format_option
def overlap(
    files: tuple[str, ...],
    no_header: bool,
    threshold: float,
    exhaustive: bool,
    no_cross_script: bool,
    between: bool,
    fail_on_overlap: bool,
    out: Path | None,
    with_text: bool,
    language: str | None,
    study: Path | None,
    style: console.Format,
    **places: tuple[str, ...],
) -> None:
    """Find posts that occur twice, within and between files, also across scripts.

    A FILE is a table of posts or a release folder. Give a column, sheet or member once for all
    files, or once for each in order. Or add it to one path, as ::text=C, ::label=C, ::id=C,
    ::sheet=NAME, ::member=NAME or ::header=no.

    \b
    Example:
      ghaib corpora overlap train.csv test.csv --between --fail-on-overlap
      ghaib corpora overlap release "mine.xlsx::sheet=Posts::text=Urdu" --out pairs.csv
    """
    from ghaib.corpora.overlap import PostFile, check_pairs_file, overlap_of_files
    from ghaib.study import Study
    from ghaib.text import load_profile

    for name, values in places.items():
        if len(values) not in (0, 1, len(files)):
            option = f"--{name}" if name in ("sheet", "member") else f"--{name}-column"
            raise GhaibError(
                f"{option} is given {len(values)} times for {len(files)} files. Give it once for "
                "all of them, or once for each."
            )
    inputs = [
        PostFile.parse(
            file,
            header=not no_header,
            **{name: values[i % len(values)] or None for name, values in places.items() if values},
        )
        for i, file in enumerate(files)
    ]
    if out:
        check_pairs_file(out, [study, *(file.path for file in inputs)])
    settings = Study.load(study)
    language = language or settings.language
    profile = load_profile(language, settings.profiles) if language or settings.profiles else None

    with console.progress_bars() as progress:
        found = overlap_of_files(
            inputs,
            language=profile,
            threshold=threshold,
            exhaustive=exhaustive,
            cross_script=not no_cross_script,
            within=not between,
            progress=progress,
        )
    if out:
        found.write_pairs(out, text=with_text)
        console.note(f"Pairs written to {out}: {len(found.pairs):,}.")
    console.show(style, found.document(), found.tables())
    if fail_on_overlap and found.cells:
        console.note("Overlap found." + ("" if out else " List the pairs with --out PAIRS.csv."))
        click.get_current_context().exit(_OVERLAP_FOUND)
