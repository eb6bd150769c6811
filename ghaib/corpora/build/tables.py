"""The rows of a build as the Arrow tables of the release format."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ghaib.corpora.build.combined import Combined
from ghaib.corpora.build.duplicates import Removal, Selection
from ghaib.corpora.build.labels import Tag
from ghaib.corpora.build.rows import PREFERRED_SPLITS, Positions, Rows
from ghaib.corpora.release import MEMBER, OVERLAP_SCHEMA, POST_SCHEMA, REMOVED_SCHEMA, SUBSET_SCHEMA
from ghaib.corpora.sources.source import Source
from ghaib.text.variety import varieties

Link = tuple[int, int, str, float]
"""Two rows that overlap, with the kind of their match and its score."""

_SPLITS = pa.array(PREFERRED_SPLITS, pa.string())
_TAG_COLUMNS = {
    name: pa.bool_() if name == "harmful" else pa.string()
    for name in ("label", "harmful", *Tag._fields)
}


@dataclass(frozen=True)
class Store:
    """Every raw row. Each table of a release is a choice of these rows.

    To save memory, a table's `text` holds positions in `texts` until it goes through `with_text`.
    """

    columns: pa.Table
    tags: list[Tag]
    texts: list[str]

    @classmethod
    def of(cls, rows: Rows, sources: Mapping[str, Source]) -> Self:
        origin = np.repeat(np.arange(len(rows.spans)), [len(s) for s in rows.spans.values()])
        columns = {
            "id": rows.ids,
            "source": pa.array(rows.spans).take(origin),
            "split": _SPLITS.take(rows.splits),
            "text": np.arange(len(rows.published)),
            "variety": pa.array(varieties(rows.texts, cleaned=True), pa.string()),
            "control": pa.array([sources[name].control for name in rows.spans]).take(origin),
            "text_sha256": rows.hashes,
        }
        return cls(pa.table(columns), rows.tags, rows.published)

    def with_text(self, table: pa.Table) -> pa.Table:
        # Given `str`, Arrow would leave a UTF-8 copy cached in each one.
        texts = [self.texts[row].encode("utf-8") for row in table["text"].to_numpy().tolist()]
        place = table.schema.get_field_index("text")
        return table.set_column(place, "text", pa.array(texts, pa.string()))

    def posts(self, kept: Selection) -> pa.Table:
        flags = {
            "label_conflict": _among(kept.rows, kept.label_conflicts),
            "near_conflict": _among(kept.rows, kept.near_conflicts),
        }
        return _table(POST_SCHEMA, self._take(kept.rows, POST_SCHEMA, kept.settled) | flags)

    def combined(self, combined: Combined, settled: Mapping[int, Tag]) -> pa.Table:
        """`settled` holds the votes within each source, which its members show."""
        fields = self._take(combined.members, MEMBER, settled)
        members = pa.StructArray.from_arrays(
            [_flat(fields[field.name]) for field in MEMBER], fields=list(MEMBER)
        )
        posts = self.posts(combined.kept)
        columns = dict(zip(posts.column_names, posts.columns, strict=True))
        columns["split"] = _SPLITS.take(combined.splits)
        columns["members"] = pa.ListArray.from_arrays(combined.offsets, members)
        return _table(SUBSET_SCHEMA, columns)

    def removed(self, removed: Mapping[int, Removal]) -> pa.Table:
        rows = sorted(removed)
        removals = [removed[row] for row in rows]
        columns = self._take(np.array(rows, np.intp), REMOVED_SCHEMA, {})
        columns["reason"] = [removal.reason for removal in removals]
        columns["score"] = [removal.score for removal in removals]
        kept = pa.array([removal.kept for removal in removals], pa.int64())
        columns["kept_id"] = self.columns["id"].take(kept)
        return _table(REMOVED_SCHEMA, columns)

    def overlap(self, links: Sequence[Link]) -> pa.Table:
        """Each side shows the label that its raw row has, before any vote."""
        columns = {"kind": [link[2] for link in links], "score": [link[3] for link in links]}
        for position, side in enumerate("ab"):
            rows = np.array([link[position] for link in links], np.intp)
            for name in ("id", "source", "split"):
                columns[f"{name}_{side}"] = self.columns[name].take(rows)
            columns[f"label_{side}"] = [self.tags[row].meaning for row in rows.tolist()]
        return _table(OVERLAP_SCHEMA, columns)

    def _take(
        self, rows: Positions, fields: Iterable[pa.Field], settled: Mapping[int, Tag]
    ) -> dict[str, pa.Array]:
        """Those of `fields` that a row or its tag gives."""
        names = [field.name for field in fields]
        distinct: dict[Tag, int] = {}
        tags = (settled.get(row, self.tags[row]) for row in rows.tolist())
        codes = np.fromiter((distinct.setdefault(tag, len(distinct)) for tag in tags), np.intp)
        return {
            name: self.columns[name].take(rows)
            for name in names
            if name in self.columns.column_names
        } | {
            name: pa.array([getattr(tag, name) for tag in distinct], _TAG_COLUMNS[name]).take(codes)
            for name in names
            if name in _TAG_COLUMNS
        }


def _flat(column: pa.Array) -> pa.Array:
    return column.combine_chunks() if isinstance(column, pa.ChunkedArray) else column


def _among(rows: Positions, chosen: set[int]) -> NDArray[np.bool_]:
    return np.isin(rows, np.fromiter(chosen, np.intp))


def _table(schema: pa.Schema, columns: Mapping[str, object]) -> pa.Table:
    fields = [field.with_type(pa.int64()) if field.name == "text" else field for field in schema]
    return pa.table({name: columns[name] for name in schema.names}, schema=pa.schema(fields))
