"""Writing results.csv and run.json from the store, without losing a table that was edited."""

import csv
import io
import shutil
from contextlib import suppress
from itertools import count, zip_longest
from pathlib import Path
from typing import Any

from ghaib.errors import GhaibError
from ghaib.experiment.ledger.folder import LOCK_WAIT, RESULTS, STORE, SUMMARY
from ghaib.experiment.ledger.results import results_table
from ghaib.experiment.ledger.state import RunState, state_of
from ghaib.experiment.ledger.status import RunStatus, status_of
from ghaib.experiment.ledger.store import ReplyStore, open_store
from ghaib.experiment.ledger.summary import read_summary, summary_of
from ghaib.experiment.replies import READING_VERSION
from ghaib.files import StrPath, staged_file, write_json
from ghaib.outputs import locked_folder
from ghaib.printing import write_csv
from ghaib.provenance import file_sha256


def last_summary(folder: Path) -> dict[str, Any]:
    """run.json, or nothing if it is missing or damaged: the store can give it again."""
    with suppress(GhaibError):
        return read_summary(folder)
    return {}


def table_is_current(folder: Path) -> bool:
    """Whether results.csv is as it was written, and was written under today's rules."""
    return _is_as_written(folder) and last_summary(folder)["rules"]["reading"] == READING_VERSION


def _is_as_written(folder: Path) -> bool:
    table = folder / RESULTS
    return table.is_file() and last_summary(folder).get("results_sha256") == file_sha256(table)


def write_outputs(folder: Path, state: RunState, status: RunStatus, request: str) -> str | None:
    """Write both files. If that put a table aside, return the sentence that says so."""
    table, said = folder / RESULTS, None
    with staged_file(table) as new:
        write_csv(new, *results_table(state))
        checksum = file_sha256(new)
        if table.is_file() and not _is_as_written(folder) and not _says_the_same(table, new):
            said = _put_aside(table, edited=bool(last_summary(folder).get("results_sha256")))
    write_json(folder / SUMMARY, summary_of(state, status, request, checksum))
    return said


def _says_the_same(old: Path, new: Path) -> bool:
    """Whether `new` has the cells of `old`, and at most the columns that 0.1.0 did not write."""
    texts = (path.read_bytes().decode("utf-8-sig", errors="replace") for path in (old, new))
    with suppress(csv.Error):
        before, now = (csv.reader(io.StringIO(text, newline="")) for text in texts)
        header, columns = next(before, []), next(now)
        if header in (columns, columns[: columns.index("translation") + 1]):
            return all(b and a == b[: len(header)] for a, b in zip_longest(before, now))
    return False


def _put_aside(table: Path, edited: bool) -> str:
    word = "edited" if edited else "earlier"
    names = (f"results.{word}{f'-{n}' if n > 1 else ''}.csv" for n in count(1))
    copy = next(path for path in map(table.with_name, names) if not path.exists())
    with staged_file(copy) as temporary:
        shutil.copyfile(table, temporary)
    why = (
        "has been edited since it was written"
        if edited
        else "has been edited, or was written under earlier rules"
    )
    return f"{table} {why}. It is kept as {copy.name}, and written again from the stored replies."


def restore_table(folder: Path, store: ReplyStore) -> str | None:
    """Bring the table of a locked folder in line with its store."""
    if table_is_current(folder) or (design := store.design()) is None:
        return None
    state = state_of(design, store.replies())
    status = status_of(state, store.spent(), store.stops())
    return write_outputs(folder, state, status, last_summary(folder).get("request", ""))


def refresh_results(run: StrPath) -> str | None:
    """Write a run's table again if it was edited, is missing, or was read under older rules.

    It makes no call. A table that differs is kept under another name, and the sentence that says
    so is returned.
    """
    folder = Path(run)
    if not (folder / STORE).is_file() or table_is_current(folder):
        return None
    with locked_folder(folder, LOCK_WAIT), open_store(folder / STORE) as store:
        return restore_table(folder, store) if store else None
