"""From rows of cells to columns: finding the header, and leaving out titles and empty rows."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from ghaib.errors import GhaibError
from ghaib.labels import fold
from ghaib.reading.columns import Columns

HEAD_ROWS = 50
"""The header is looked for in this many rows."""

_BATCH_ROWS = 256
_FEW = 1000
"""A column with fewer values than this holds each once, which saves memory and later hashing."""


def width(row: Sequence[str]) -> int:
    """The number of cells up to the last that holds text."""
    return next((i for i in range(len(row), 0, -1) if row[i - 1].strip()), 0)


def find_header(rows: Sequence[Sequence[str]], need: Sequence[str]) -> tuple[bool, int]:
    """Whether a row has the needed names, and that row or else the first of the usual width."""
    wanted = set(map(fold, need))
    found = [len(wanted.intersection(map(fold, row))) for row in rows]
    if any(found):
        return max(found) == len(wanted), found.index(max(found))
    widths = list(map(width, rows))
    usual = max(Counter(filter(None, widths)).items(), key=lambda w: w[::-1], default=(0, 0))[0]
    return not wanted, next((i for i, cells in enumerate(widths) if cells >= usual), 0)


def to_columns(
    rows: Iterable[list[str]], origin: str, need: Sequence[str], header: bool
) -> Columns:
    empty = 0

    def with_text() -> Iterator[list[str]]:
        nonlocal empty
        for row in rows:
            if "".join(row).strip():
                yield row
            else:
                empty += 1

    filled = with_text()
    head = list(islice(filled, HEAD_ROWS))
    if not head:
        raise GhaibError(f"{origin} is empty. Give a file with data.", origin)
    if header:
        start = find_header(head, need)[1]
        names, head = [name.strip() for name in head[start]], head[start + 1 :]
    else:
        names = [str(position) for position in range(width(head[find_header(head, ())[1]]))]
    columns: list[list[str]] = [[] for _ in names]
    for name in need:  # a missing column explains more than the uneven rows that follow from it
        Columns(origin, names, columns).position(name)
    filled = chain(head, filled)
    seen: list[dict[str, str]] = [{} for _ in names]
    while batch := list(islice(filled, _BATCH_ROWS)):
        if set(map(len, batch)) != {len(names)}:
            numbered = enumerate(batch, len(columns[0]) + 1)
            batch = [_fitted(row, len(names), origin, number) for number, row in numbered]
        for column, known, cells in zip(columns, seen, zip(*batch, strict=True), strict=True):
            column.extend(map(known.setdefault, cells, cells) if len(known) < _FEW else cells)
    return Columns(origin, names, columns, empty)


def _fitted(row: list[str], columns: int, origin: str, number: int) -> list[str]:
    if width(row) > columns:
        raise GhaibError(
            f"{origin}: data row {number} has {width(row)} cells, but the table has {columns} "
            "columns. Put quotes around a cell that holds the separator.",
            origin,
        )
    return row[:columns] + [""] * (columns - len(row))
