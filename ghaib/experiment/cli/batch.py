"""`ghaib experiment requests` and `ghaib experiment import`."""

from pathlib import Path
from typing import Any

import click

from ghaib.console import PATH, Format, format_option, note, progress_bars, show
from ghaib.experiment.cli.options import (
    confirmed_arguments,
    fail_if_unfinished,
    run_options,
    yes_option,
)


@click.command()
@run_options
@click.option("--to", type=PATH, required=True, metavar="DIR", help="The folder for the files.")
@click.option("--max-lines", type=int, metavar="N", help="Calls in a file.  [default: 50000]")
@click.option("--max-bytes", type=int, metavar="N", help="A file's size.  [default: 100000000]")
@click.option(
    "--discount",
    type=float,
    metavar="SHARE",
    help="What a batch takes off the price.  [default: 0.5 at OpenAI, 0.25 at Groq, else 0]",
)
@yes_option
def requests(style: Format, yes: bool, to: Path, **options: Any) -> None:
    """Write the calls that can be made now as batch files. It needs no key and calls no server.

    Submit the files, import their results, and repeat until it writes none.

    \b
    Example:
      ghaib experiment requests --corpus release --model gpt-6-luna --out run --to requests
    """
    from ghaib.experiment.batch.requests import write_requests

    own = {name: options.pop(name) for name in ("max_lines", "max_bytes", "discount")}
    arguments = confirmed_arguments(options, yes)
    with progress_bars() as progress:
        written = write_requests(**arguments, **own, to=to, progress=progress)
    show(style, written.document(), written.tables())
    for remark in written.notes:
        note(remark)
    if written.files:
        once = ", without --ask-again" if options["ask_again"] else ""
        note(
            f"Next: submit these files from {to} to the batch service, or to `vllm run-batch`. "
            f"Give the results to `ghaib experiment import {arguments['out']} FILE...`, and run "
            f"this command again{once}."
        )
    fail_if_unfinished(written.problems, options)
    if not written.files:
        note(f"No request is left to write. Results: {arguments['out'] / 'results.csv'}")


@click.command("import")
@click.argument("folder", metavar="RUN", type=PATH)
@click.argument("files", metavar="FILE...", type=PATH, nargs=-1, required=True)
@click.option(
    "--served-as",
    multiple=True,
    metavar="NAME",
    help="Accept this name in replies as the model's. Repeatable.",
)
@format_option
def import_(
    folder: Path, files: tuple[Path, ...], served_as: tuple[str, ...], style: Format
) -> None:
    """Store the results of batch jobs. Give their output and error files, in any order.

    It exits with status 1 if some replies came from another model.

    \b
    Example:
      ghaib experiment import run output.jsonl errors.jsonl
    """
    from ghaib.experiment.batch.results import import_results

    imported = import_results(folder, files, served_as=served_as)
    show(style, imported.document(), imported.tables())
    for remark in imported.notes:
        note(remark)
    if imported.problems:
        reasons = "".join(f"\n  {name}: {why}" for name, why in imported.problems.items())
        raise click.ClickException(
            f"Replies that were left out: {imported.other_model:,}. Any others are stored.{reasons}"
        )
    if imported.status.complete:
        note(f"The run is complete. Results: {folder / 'results.csv'}")
    else:
        note(
            "Next: import any other job of this round. Then run `ghaib experiment requests` "
            "again, for the calls that are left."
        )
