"""What both kinds of sheet share."""

from collections.abc import Sequence
from pathlib import Path

from ghaib.errors import GhaibError
from ghaib.files import StrPath
from ghaib.outputs import check_file, never
from ghaib.reading import Columns
from ghaib.stats.reading.coding import Codes, checked, one_of


def check_sheet(out: StrPath) -> None:
    """An existing file is never replaced, since it may hold someone's verdicts."""
    if Path(out).is_file() and Path(out).stat().st_size:
        raise GhaibError(f"{out} exists, and may hold verdicts. Give a new name.", out)
    check_file(out, "a review sheet", never, suffixes=[".csv"])


def read_verdicts(sheet: Columns, verdicts: Sequence[str]) -> Codes:
    """Each row's position in `verdicts`, and one past the last where it is blank."""
    return checked(sheet, "verdict", one_of([*verdicts, ""]), verdicts)
