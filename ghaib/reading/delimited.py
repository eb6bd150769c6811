"""CSV, TSV and their kin: which separator a file uses, and how it quotes."""

import csv
import io
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any, NamedTuple

from ghaib.errors import GhaibError
from ghaib.files import MAX_FILE_BYTES
from ghaib.reading.columns import Columns
from ghaib.reading.rows import HEAD_ROWS, find_header, to_columns, width
from ghaib.reading.stray_quotes import check_joined_rows

ONE_COLUMN = "\N{INFORMATION SEPARATOR ONE}"
"""The separator of a file that has none, so that its commas stay in the text."""

_SEPARATORS = (",", "\t", ";", "|")


class Layout(NamedTuple):
    """How well a file's first rows read as a table under one separator. More is better."""

    named: bool
    several: bool
    even: float
    expected: bool
    columns: int
    separator: str
    rows_above: int


def find_layout(head: str, need: Sequence[str], header: bool, tabs: bool) -> Layout:
    """The layout under which the first rows are most like a table with the needed columns."""

    def layout(separator: str) -> Layout:
        rows: list[list[str]] = []
        with suppress(csv.Error):
            rows.extend(islice(filter(width, _rows(head, separator, strict=False)), HEAD_ROWS))
        found, start = find_header(rows, need)
        body = rows[start:] if header else rows
        columns = len(body[0]) if body else 0
        even = sum(len(row) == columns for row in body) / max(len(body), 1)
        named = found and bool(need)
        several = columns > 1 and (named or even > 0.6)
        return Layout(named, several, even, tabs == (separator == "\t"), columns, separator, start)

    best = max(map(layout, _SEPARATORS), key=lambda fit: fit[:5])
    return best if best.several else best._replace(separator=ONE_COLUMN)


def first_row(text: str, separator: str) -> list[str]:
    return [name.strip() for name in next(_rows(text, separator, strict=False))]


def read_delimited(
    text: str, origin: str, need: Sequence[str], header: bool, separator: str
) -> Columns:
    rows = _rows(text, separator, strict=True)
    spanning: list[list[str]] = []

    def watched() -> Iterator[list[str]]:
        line = 0
        for row in rows:
            if rows.line_num > line + 1:
                spanning.append(row)
            line = rows.line_num
            yield row

    # Many TSV writers never quote, so a quote may be part of a post.
    unquoted = separator == "\t" and '"' in text
    try:
        if not (unquoted and _quotes_join_whole_rows(text)):
            table = to_columns(watched(), origin, need, header)
            check_joined_rows(table, separator, spanning)
            return table
    except csv.Error:
        if not unquoted:
            raise GhaibError(
                f"{origin} has a stray or unclosed quote at or before line {rows.line_num}. Put "
                'the whole cell in quotes and double those inside it ("").',
                origin,
            ) from None
    return to_columns(_rows(text, separator, strict=True, quoted=False), origin, need, header)


def _quotes_join_whole_rows(text: str) -> bool:
    """Whether quotes span several lines, each of which is a full row when they are ignored."""
    lines = list(_rows(text, "\t", strict=True, quoted=False))
    rows, first, joined = _rows(text, "\t", strict=True), 0, False
    for row in rows:
        if len(spanned := [line for line in lines[first : rows.line_num] if line]) > 1:
            if any(len(line) != len(row) or width(line) < 2 for line in spanned):
                return False
            joined = True
        first = rows.line_num
    return joined


def _rows(text: str, separator: str, *, strict: bool, quoted: bool = True) -> Any:
    csv.field_size_limit(MAX_FILE_BYTES - 1)
    return csv.reader(
        io.TextIOWrapper(io.BytesIO(text.encode("utf-8")), encoding="utf-8", newline=""),
        delimiter=separator,
        strict=strict,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
    )
