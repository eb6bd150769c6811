"""Rows that two stray quotes have joined into one cell, in a file that is still valid CSV."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import cache

from ghaib.errors import GhaibError
from ghaib.labels import our_word
from ghaib.reading.columns import Columns

_BREAK = re.compile(r"[\r\n]+")
_DIGIT = re.compile(r"\d")
_SAMPLE = 5000
_FEW_ROWS = 10
"""In a table up to this long, even labels may all differ, as ids do."""


def check_joined_rows(table: Columns, separator: str, rows: Iterable[Sequence[str]]) -> None:
    """Refuse a table if one of `rows`, those that span lines, reads as several without its quotes.

    A post's lines can hold separators by chance, so their number is not enough. One of the cells
    that they mark off must also be like the others of its column.
    """
    columns = len(table.names)
    likeness = cache(lambda column: _likeness(table.coded(column)[0], len(table)))
    for row in rows:
        lines = [line.split(separator) for line in _BREAK.split(separator.join(row))]
        if 4 * sum(len(line) == columns for line in lines) < 3 * len(lines):
            continue
        at = next(column for column, cell in enumerate(row) if _BREAK.search(cell))
        enclosed = (
            (column, value)
            for number, line in enumerate(lines, 1)
            if len(line) == columns
            for column, value in enumerate(line)
            if (column < at and number > 1) or (column > at and number < len(lines))
        )
        if any(likeness(column)(value) for column, value in enclosed):
            raise GhaibError(
                f"{table.origin} seems to have stray quotes that join {len(lines):,} rows into the "
                f"cell that starts {row[at][:30]!r}. If they are rows, remove the quotes at the "
                "cell's two ends. If it is one post, save the table as .xlsx.",
                table.origin,
            )


def _likeness(values: Sequence[str], rows: int) -> Callable[[str], bool]:
    """A test for a label, or for a value that differs from one of these only in its digits."""
    sample = [*values[:_SAMPLE], *values[:: len(values) // _SAMPLE + 1]]
    shapes = {_DIGIT.sub("0", value) for value in sample if value.strip()}
    taken = set(values) if len(values) == rows > _FEW_ROWS else ()
    labels = all(our_word(value) is not None for value in sample)

    def is_like(value: str) -> bool:
        label = labels and value.isalpha() and bool(our_word(value))
        return label or (_DIGIT.sub("0", value) in shapes and value not in taken)

    return is_like
