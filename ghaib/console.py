"""What every command shares: data to stdout, notes and progress to stderr, common options."""

import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import click

from ghaib.errors import printable
from ghaib.progress import Progress

if TYPE_CHECKING:
    from ghaib.printing import Table

Format = Literal["table", "json", "csv", "markdown", "latex"]

_LOG_EVERY_SECONDS = 30

PATH = click.Path(path_type=Path)

format_option = click.option(
    "--format",
    "style",
    type=click.Choice(["table", "json", "csv", "markdown", "latex"], case_sensitive=False),
    default="table",
    show_default=True,
    help="How to print the result.",
)
study_option = click.option(
    "--study", type=PATH, metavar="STUDY.toml", help="Take settings from a study file."
)
language_option = click.option(
    "--language", metavar="NAME", help="The posts' language, as a name or a code.  [default: Urdu]"
)
protocol_option = click.option(
    "--protocol",
    type=click.Choice(["default", "paper"], case_sensitive=False),
    help="'paper' follows the published method wherever it is known.",
)


def option_group(*options: Callable[[Any], Any]) -> Callable[[Any], Any]:
    """One decorator for options that several commands take."""

    def decorate(command: Any) -> Any:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def note(message: str) -> None:
    click.echo(printable(message), err=True)


def confirm(question: str) -> bool:
    """Ask for a yes. With nobody there to answer, it is a no."""
    try:
        return click.confirm(printable(question), err=True)
    except click.Abort as stop:
        if isinstance(stop.__context__, KeyboardInterrupt):
            raise
        note("")
        return False


def show(style: Format, document: object, tables: "Sequence[Table]") -> None:
    """Print `document` as JSON, or else the tables. CSV holds the first table only."""
    from ghaib.files import to_json
    from ghaib.printing import render

    if style == "json":
        text = to_json(document)
    else:
        text = "\n".join(render(table, style) for table in tables[: 1 if style == "csv" else None])
    # Data for a program is UTF-8 whatever the console's code page; a table is for the console.
    click.echo(text if style == "table" else text.encode("utf-8"), nl=False)


@contextmanager
def progress_bars() -> Iterator[Progress]:
    """A `Progress` that draws bars on a terminal, and elsewhere logs slow steps now and then."""
    if not sys.stderr.isatty():
        yield _progress_log()
        return
    from rich import progress as rich
    from rich.console import Console

    columns = (
        rich.TextColumn("{task.description}", markup=False),
        rich.BarColumn(bar_width=20),
        rich.TaskProgressColumn(),
        rich.TimeRemainingColumn(),
        rich.TextColumn("{task.fields[detail]}", markup=False),
    )
    tasks: dict[str, rich.TaskID] = {}
    bars = rich.Progress(*columns, console=Console(stderr=True), transient=True)

    def update(step: str, done: int, total: int | None, detail: str = "") -> None:
        if step not in tasks:
            bars.start()  # not sooner, or the bars would hide a question to the user
            tasks[step] = bars.add_task(step, total=total, detail=detail)
        bars.update(tasks[step], completed=done, total=total, detail=detail)

    try:
        yield update
    finally:
        if tasks:
            bars.stop()


@contextmanager
def resumable_progress() -> Iterator[Progress]:
    """`progress_bars` for a command that stores its replies, and says so on Ctrl-C."""
    try:
        with progress_bars() as progress:
            yield progress
    except KeyboardInterrupt:
        note("Interrupted. Every reply so far is stored, and the same command resumes.")
        raise SystemExit(130) from None


def _progress_log() -> Progress:
    logged: dict[str, float] = {}

    def update(step: str, done: int, total: int | None, detail: str = "") -> None:
        now = time.monotonic()
        if now - logged.setdefault(step, now) > _LOG_EVERY_SECONDS:
            logged[step] = now
            count = f"{done:,} of {total:,}" if total else f"{done:,}"
            note(", ".join(filter(None, (f"{step}: {count}", detail))))

    return update
