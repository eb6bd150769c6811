"""JSON and JSON Lines."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

from ghaib.labels import fold
from ghaib.reading.columns import Columns, LazyColumn, as_text, unreadable

_NEXT = re.compile(r"\S")


@dataclass(frozen=True)
class _Field(LazyColumn):
    """Made on demand, as records that each have keys of their own would fill rows x keys cells."""

    records: list[dict[str, Any]]
    key: str

    def __len__(self) -> int:
        return len(self.records)

    def strings(self) -> list[str]:
        return [as_text(record.get(self.key)) for record in self.records]


def read_json(text: str, origin: str, need: Sequence[str]) -> Columns:
    decoder, documents, end = json.JSONDecoder(), [], 0
    try:
        while found := _NEXT.search(text, end):
            document, end = decoder.raw_decode(text, found.start())
            documents.append(document)
    except (ValueError, RecursionError) as error:
        raise unreadable(origin, "JSON or JSON Lines file", error) from None
    values = _records(documents[0], need) if len(documents) == 1 else documents
    records = list(map(_record, values))
    names = list(dict.fromkeys(chain.from_iterable(records)))
    return Columns(origin, names, [_Field(records, name) for name in names])


def _record(value: Any) -> dict[str, Any]:
    if isinstance(value, list):
        return {str(position): cell for position, cell in enumerate(value)}
    return value if isinstance(value, dict) else {"text": value}


def _records(document: Any, need: Sequence[str]) -> list[Any]:
    """The rows of one document, in the layouts that pandas and dataset authors write."""
    if isinstance(document, list):
        return document
    values = list(document.values())
    if all(isinstance(value, dict) for value in values):
        rows = dict.fromkeys(chain.from_iterable(values))
        named = set(map(fold, need)) & set(map(fold, document))
        if named or (not need and all(map(str.isdecimal, rows))):
            return [{name: cells.get(row) for name, cells in document.items()} for row in rows]
        return [{"_key": key, **value} for key, value in document.items()]
    lists = [value for value in values if isinstance(value, list)]
    if len(lists) == 1 and all(isinstance(item, dict) for item in lists[0]):
        return lists[0]
    if len(lists) == len(values):
        if {"columns", "data"} <= document.keys() <= {"columns", "index", "data"}:
            names = list(map(str, document["columns"]))
            return [dict(zip(names, _record(r).values(), strict=False)) for r in document["data"]]
        if len(set(map(len, lists))) == 1:
            return [dict(zip(document, row, strict=True)) for row in zip(*lists, strict=True)]
    return [document]
