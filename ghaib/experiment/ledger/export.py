"""A copy of a run's table, for another reader or for sharing."""

from dataclasses import replace
from pathlib import Path
from typing import get_args

from ghaib.errors import GhaibError, unknown
from ghaib.experiment.ledger.folder import RESULTS, STORE, SUMMARY
from ghaib.experiment.ledger.results import count_rows, results_table
from ghaib.experiment.ledger.state import state_of
from ghaib.experiment.ledger.status import read_run
from ghaib.experiment.settings import Parser
from ghaib.files import StrPath
from ghaib.outputs import check_file, remember, unedited
from ghaib.printing import write_csv


def export_results(
    run: StrPath,
    out: StrPath,
    *,
    parser: Parser | None = None,
    raw: bool = False,
    text: bool = True,
) -> int:
    """Write the table of a finished, partial or running run as CSV, and return its rows' count.

    `parser` reads the stored replies another way, with no new call. `raw` adds the replies.
    Without `text`, the table holds no post and no translation.
    """
    if parser not in (None, *get_args(Parser)):
        raise unknown("parser", str(parser), get_args(Parser))
    if raw and not text:
        raise GhaibError("Replies can quote their posts. Give --raw or --no-text, and not both.")
    folder = Path(run)
    design, replies, *_ = read_run(folder)
    own = [folder / STORE, folder / RESULTS, folder / SUMMARY, *folder.glob("results.e*.csv")]
    inputs = [*own, design.corpus]
    check_file(out, "a results table", unedited("results"), suffixes=[".csv"], inputs=inputs)
    state = state_of(replace(design, parser=parser or design.parser), replies)
    write_csv(out, *results_table(state, text=text, raw=raw))
    remember(out, "results")
    return count_rows(state)
