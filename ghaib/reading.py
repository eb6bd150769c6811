"""Tables as people save them, read into columns of text.

The kind of a file comes from its content, the separator and the header row from the columns that
the caller needs. Cells stay text, so "NA", "NONE" and "nan" mean themselves.
"""

import csv
import io
import json
import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path, PurePosixPath
from typing import Any, Literal

from ghaib.errors import GhaibError, suggest, unknown
from ghaib.files import MAX_FILE_BYTES, StrPath, check_size, decode, read_bytes
from ghaib.labels import fold

Kind = Literal["csv", "tsv", "xlsx", "json", "jsonl", "parquet", "lines"]

_HEAD_ROWS = 50
_HEAD_CHARACTERS = 1 << 20
_BATCH_ROWS = 256
_FEW = 1000
"""A column with fewer values than this holds each once, which saves memory and later hashing."""
_ONE_COLUMN = "\N{INFORMATION SEPARATOR ONE}"
_SEPARATORS = (",", "\t", ";", "|")
_FENCE = re.compile(r"\s*```\w*\r?\n")
# What a code page leaves of Urdu: words of question marks, or each letter as two Latin ones.
_GARBLED = re.compile(r"\?{2,} \?{2,} \?{2}|(?:[\xd8-\xdb][^\x00-\x7f]){3}")


@dataclass(frozen=True)
class Columns:
    """A table's data rows, by column. A name matches in any case, a number by position from 0."""

    origin: str
    names: list[str]
    cells: list[list[str]]
    empty_rows: int = 0
    """Rows without any text, which are not data and are left out of `cells`."""

    def __len__(self) -> int:
        return len(self.cells[0]) if self.cells else 0

    def __contains__(self, name: str) -> bool:
        return fold(name) in map(fold, self.names)

    def __getitem__(self, column: str | int) -> list[str]:
        if isinstance(column, int):
            if not 0 <= column < len(self.cells):
                raise GhaibError(
                    f"{self.origin} has no column {column}: it has {len(self.cells)}, counted "
                    "from 0.",
                    column,
                )
            return self.cells[column]
        found = [i for i, name in enumerate(self.names) if fold(name) == fold(column)]
        if not found:
            names = [name[:40] for name in self.names if name]
            raise GhaibError(
                f"{self.origin} has no column {column!r}. {suggest(column, names)}", column
            )
        if len(found) > 1:
            raise GhaibError(f"{self.origin} has two columns named {column!r}. Rename one.", column)
        return self.cells[found[0]]

    def get(self, name: str) -> list[str] | None:
        return self[name] if name in self else None  # noqa: SIM401

    def text(self, column: str | int) -> list[str]:
        """A column of posts, refused if an earlier save has destroyed its non-Latin letters."""
        cells = self[column]
        sample = cells[:: max(1, len(cells) // 2000)]
        if 5 * sum(bool(_GARBLED.search(cell)) for cell in sample) > len(sample):
            raise GhaibError(
                f"The text in {self.origin} is garbled: a save in a legacy code page has turned "
                "its letters into question marks or accented Latin. Save the original again as "
                "'CSV UTF-8' or .xlsx.",
                self.origin,
            )
        return cells


def read_table(
    path: StrPath,
    need: Sequence[str] = (),
    *,
    sheet: str | None = None,
    member: str | None = None,
    header: bool = True,
    kind: Kind | None = None,
    encoding: str = "utf-8",
) -> Columns:
    """Read CSV, TSV, a workbook, JSON, JSON Lines, Parquet or plain lines, also from a zip.

    `need` names the columns that must be there. Empty rows, and rows above the header, are not
    data. Plain lines give one column, `text`. A JSON object of records gives its keys as `_key`,
    and nested JSON values stay JSON text.
    """
    data, origin = _unpack(read_bytes(path), str(path), member)
    if data.startswith(b"PAR1"):
        table = _parquet(data, origin)
    elif data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        table = _workbook(data, origin, need, sheet, header)
    else:
        text = decode(data, origin, encoding)
        del data
        table = _text(text, origin, need, header, kind)
    for name in need:
        table[name]
    return table


def _unpack(data: bytes, origin: str, member: str | None) -> tuple[bytes, str]:
    if not data.startswith(b"PK\x03\x04"):
        if member:
            raise GhaibError(f"{origin} is not a zip file, so it has no {member!r}.", member)
        return data, origin
    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
        names = [n for n in archive.namelist() if not n.endswith("/") and "__MACOSX" not in n]
        if {"[Content_Types].xml", "mimetype"} & set(names):
            check_size(f"{origin}, unpacked,", sum(i.file_size for i in archive.infolist()))
            return data, origin
        if member:
            ending = "/" + member.replace("\\", "/").casefold()
            found = [name for name in names if f"/{name.casefold()}".endswith(ending)]
            if not found:
                raise unknown(f"member of {origin}", member, names)
            names = [member] if member in found else found
        if len(names) != 1:
            raise GhaibError(
                f"{origin} holds {len(names)} files. Name one as the member: "
                f"{', '.join(names[:10])}.",
                origin,
            )
        inner = f"{origin}/{names[0]}"
        check_size(inner, archive.getinfo(names[0]).file_size)
        content = archive.read(names[0])
    except (zipfile.BadZipFile, zlib.error, RuntimeError, NotImplementedError, EOFError) as error:
        raise _unreadable(origin, "zip file or workbook", error) from None
    if inner.casefold().endswith(".zip"):
        raise GhaibError(f"{inner} is a zip inside a zip. Unpack the outer one.", inner)
    return _unpack(content, inner, None)


def _unreadable(origin: str, what: str, error: Exception) -> GhaibError:
    return GhaibError(
        f"{origin} is not a readable {what} ({error}). Download or save it again.", origin
    )


def _cell(value: object) -> str:
    if isinstance(value, str):
        return value
    if value is None or value != value:
        return ""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, dict | list):
        return json.dumps(value, ensure_ascii=False, default=str)
    return str(value)


def _parquet(data: bytes, origin: str) -> Columns:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        file = pq.ParquetFile(pa.BufferReader(data))
        groups = map(file.metadata.row_group, range(file.num_row_groups))
        check_size(f"{origin}, unpacked,", sum(group.total_byte_size for group in groups))
        table = file.read()
    except (pa.ArrowException, OSError) as error:
        raise _unreadable(origin, "Parquet file", error) from None
    return Columns(origin, table.column_names, [list(map(_cell, c.to_pylist())) for c in table])


def _workbook(
    data: bytes, origin: str, need: Sequence[str], sheet: str | None, header: bool
) -> Columns:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        names = [name for name in book.sheet_names if not sheet or fold(name) == fold(sheet)]
        if sheet and not names:
            raise unknown(f"sheet of {origin}", sheet, book.sheet_names)
        opened = (book.get_sheet_by_name(name, load_merged_cells=False) for name in names)
        sheets = {s.name: [list(map(_cell, row)) for row in s.to_python()] for s in opened}
    except CalamineError as error:
        raise _unreadable(origin, "workbook", error) from None
    filled = [name for name, rows in sheets.items() if rows] or names[:1]
    fitting = [name for name in filled if _find_header(sheets[name][:_HEAD_ROWS], need)[0]]
    if len(fitting) > 1:
        raise GhaibError(
            f"{origin} has several sheets that fit. Name one as the sheet: {', '.join(fitting)}.",
            origin,
        )
    return _from_rows(iter(sheets[(fitting or filled)[0]]), origin, need, header)


def _text(text: str, origin: str, need: Sequence[str], header: bool, kind: Kind | None) -> Columns:
    suffix = PurePosixPath(Path(origin).name).suffix.casefold()
    if fence := _FENCE.match(text):  # a table pasted from a chat or a README
        text = text[fence.end() :].rstrip().removesuffix("```")
    head = text[:_HEAD_CHARACTERS].lstrip()
    if "\0" in head:
        raise GhaibError(
            f"{origin} holds NUL bytes, so it is not text. Give CSV, xlsx, JSON or Parquet.",
            origin,
        )
    if kind != "lines" and re.match(r'\{\s*["}]|\[\s*[\[{\]"]', head):
        return _json(text, origin)
    declared = re.match(r'"?sep=(.)"?\r?\n', text)  # Excel's way to state the separator
    if declared:
        return _delimited(text[declared.end() :], origin, need, header, declared[1])
    separator, found = _separator(head, need, header, suffix == ".tsv" or kind == "tsv")
    plain = kind is None and suffix == ".txt" and separator != "\t" and not (need and found)
    if kind == "lines" or (plain and set(map(fold, need)) <= {"text"}):
        lines = (line.removesuffix("\n") for line in io.StringIO(text, newline=None))
        return Columns(origin, ["text"], [[line for line in lines if line.strip()]])
    return _delimited(text, origin, need, header, separator)


def _json(text: str, origin: str) -> Columns:
    decoder, documents = json.JSONDecoder(), []
    start = re.compile(r"\S")
    end = 0
    try:
        while found := start.search(text, end):
            document, end = decoder.raw_decode(text, found.start())
            documents.append(document)
    except (json.JSONDecodeError, RecursionError) as error:
        raise _unreadable(origin, "JSON or JSON Lines file", error) from None
    records = _records(documents[0]) if len(documents) == 1 else documents
    rows = [_record(record) for record in records]
    names = list(dict.fromkeys(chain.from_iterable(rows)))
    return Columns(origin, names, [[_cell(row.get(name)) for row in rows] for name in names])


def _record(value: Any) -> dict[str, Any]:
    if isinstance(value, list):
        return {str(position): cell for position, cell in enumerate(value)}
    return value if isinstance(value, dict) else {"text": value}


def _records(document: Any) -> list[Any]:
    if isinstance(document, list):
        return document
    values = list(document.values())
    if all(isinstance(value, dict) for value in values):
        return [{"_key": key, **value} for key, value in document.items()]
    lists = [value for value in values if isinstance(value, list)]
    if len(lists) == 1 and all(isinstance(item, dict) for item in lists[0]):
        return lists[0]
    if len(lists) == len(values) and len(set(map(len, lists))) == 1:
        return [dict(zip(document, row, strict=True)) for row in zip(*lists, strict=True)]
    return [document]


def _width(row: Sequence[str]) -> int:
    return next((i for i in range(len(row), 0, -1) if row[i - 1].strip()), 0)


def _find_header(rows: Sequence[Sequence[str]], need: Sequence[str]) -> tuple[bool, int]:
    """Whether a row has the needed names, and that row or else the first of the usual width."""
    wanted = set(map(fold, need))
    found = [len(wanted.intersection(map(fold, row))) for row in rows]
    if any(found):
        return max(found) == len(wanted), found.index(max(found))
    widths = list(map(_width, rows))
    usual = max(Counter(filter(None, widths)).items(), key=lambda w: w[::-1], default=(0, 0))[0]
    return not wanted, next((i for i, width in enumerate(widths) if width >= usual), 0)


def _separator(head: str, need: Sequence[str], header: bool, tabs: bool) -> tuple[str, bool]:
    """The separator under which the first rows are most like a table with the needed columns."""

    def fit(separator: str) -> tuple[bool, bool, float, bool, int]:
        rows: list[list[str]] = []
        with suppress(csv.Error):
            rows.extend(islice(filter(_width, _rows(head, separator, strict=False)), _HEAD_ROWS))
        found, start = _find_header(rows, need)
        body = rows[start:] if header else rows
        width = len(body[0]) if body else 0
        even = sum(len(row) == width for row in body) / max(len(body), 1)
        named = found and bool(need)
        return named, width > 1 and (named or even > 0.6), even, tabs == (separator == "\t"), width

    fits = {separator: fit(separator) for separator in _SEPARATORS}
    best = max(fits, key=fits.__getitem__)
    named, several, *_ = fits[best]
    return best if several else _ONE_COLUMN, named


def _rows(text: str, separator: str, *, strict: bool, quoted: bool = True) -> Any:
    csv.field_size_limit(MAX_FILE_BYTES - 1)
    return csv.reader(
        io.TextIOWrapper(io.BytesIO(text.encode("utf-8")), encoding="utf-8", newline=""),
        delimiter=separator,
        strict=strict,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
    )


def _delimited(
    text: str, origin: str, need: Sequence[str], header: bool, separator: str
) -> Columns:
    rows = _rows(text, separator, strict=True)
    try:
        return _from_rows(rows, origin, need, header)
    except csv.Error:
        if separator == "\t":  # many TSV writers never quote, so a quote is part of the text
            rows = _rows(text, separator, strict=True, quoted=False)
            return _from_rows(rows, origin, need, header)
        raise GhaibError(
            f"{origin} has a stray or unclosed quote at or before line {rows.line_num}. Put the "
            'whole cell in quotes and double those inside it ("").',
            origin,
        ) from None


def _from_rows(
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
    head = list(islice(filled, _HEAD_ROWS))
    if not head:
        raise GhaibError(f"{origin} is empty. Give a file with data.", origin)
    if header:
        start = _find_header(head, need)[1]
        names, head = [name.strip() for name in head[start]], head[start + 1 :]
    else:
        names = [str(position) for position in range(_width(head[_find_header(head, ())[1]]))]
    table = Columns(origin, names, [[] for _ in names])
    for name in need:
        table[name]
    filled = chain(head, filled)
    seen: list[dict[str, str]] = [{} for _ in names]
    while batch := list(islice(filled, _BATCH_ROWS)):
        if set(map(len, batch)) != {len(names)}:
            batch = [_fit(row, table, len(table) + i + 1) for i, row in enumerate(batch)]
        for column, known, cells in zip(table.cells, seen, zip(*batch, strict=True), strict=True):
            column.extend(map(known.setdefault, cells, cells) if len(known) < _FEW else cells)
    return replace(table, empty_rows=empty)


def _fit(row: list[str], table: Columns, number: int) -> list[str]:
    width = len(table.names)
    if _width(row) > width:
        raise GhaibError(
            f"{table.origin}: data row {number} has {_width(row)} cells, but the table has {width} "
            "columns. Put quotes around a cell that holds the separator.",
            table.origin,
        )
    return row[:width] + [""] * (width - len(row))
