"""The rows of a build as the Arrow tables of the release format."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ghaib.corpora.build.duplicates import Selection
from ghaib.corpora.build.findings import BuildFindings
from ghaib.corpora.build.rows import PREFERRED_SPLITS, Positions
from ghaib.corpora.build.votes import RowLabel
from ghaib.corpora.release import (
    BENCHMARK_SCHEMA,
    GROUPS_SCHEMA,
    MEMBER,
    OVERLAP_SCHEMA,
    POST_SCHEMA,
    REMOVED_SCHEMA,
)

_SPLITS = pa.array(PREFERRED_SPLITS, pa.string())
_LABEL_COLUMNS = {
    name: pa.bool_() if name == "harmful" else pa.string()
    for name in ("label", "harmful", *RowLabel._fields)
}


@dataclass(frozen=True)
class RowTables:
    """Every raw row of one language. Each table of a release is a choice of these rows.

    To save memory, a table's `text` holds row numbers until it goes through `with_text`.
    """

    found: BuildFindings
    columns: pa.Table
    texts: pa.Array
    labels: dict[RowLabel, int]
    """Each distinct label, before or after a vote, and its number."""
    label_of: Positions

    @classmethod
    def of(cls, found: BuildFindings) -> Self:
        rows, origins = found.rows, found.rows.origins()
        columns = {
            "id": rows.ids,
            "source": pa.array(rows.spans).take(origins),
            "split": _SPLITS.take(rows.splits),
            "text": np.arange(len(origins)),
            "variety": pa.array(found.varieties, pa.string()),
            "control": pa.array([source.control for source in rows.sources.values()]).take(origins),
            "text_sha256": rows.hashes,
            "language": pa.repeat(rows.profile.code, len(origins)),
            "group": pa.array(found.division.ids, pa.string()).take(found.division.group_of),
        }
        # Given `str`, Arrow would leave a UTF-8 copy cached in each one.
        texts = pa.array(map(str.encode, rows.published), pa.large_string(), size=len(origins))
        votes = [found.combined.kept, *(source.kept for source in found.sifted.values())]
        distinct = set(rows.labels).union(*(kept.settled.values() for kept in votes))
        labels = {label: number for number, label in enumerate(distinct)}
        label_of = np.fromiter(map(labels.get, rows.labels), np.intp, len(origins))
        return cls(found, pa.table(columns), texts, labels, label_of)

    def with_text(self, table: pa.Table) -> pa.Table:
        texts = self.texts.take(table["text"]).cast(pa.string())
        place = table.schema.get_field_index("text")
        return table.set_column(place, "text", texts)

    def posts(self, kept: Selection) -> pa.Table:
        flags = {
            "label_conflict": _among(kept.rows, kept.label_conflicts),
            "near_conflict": _among(kept.rows, kept.near_conflicts),
        }
        return _table(POST_SCHEMA, self._take(kept.rows, POST_SCHEMA, kept.settled) | flags)

    def combined(self) -> pa.Table:
        """The combined set with its groups. Its members show the votes within their sources."""
        combined, sifted = self.found.combined, self.found.sifted.values()
        settled = {row: label for source in sifted for row, label in source.kept.settled.items()}
        fields = self._take(combined.members, MEMBER, settled)
        members = pa.StructArray.from_arrays(
            [_flat(fields[field.name]) for field in MEMBER], fields=list(MEMBER)
        )
        posts = self.posts(combined.kept)
        columns = dict(zip(posts.column_names, posts.columns, strict=True))
        columns["split"] = self._group_splits(combined.kept.rows)
        columns["group"] = self.columns["group"].take(combined.kept.rows)
        columns["members"] = pa.ListArray.from_arrays(combined.offsets, members)
        return _table(BENCHMARK_SCHEMA, columns)

    def groups(self) -> pa.Table:
        rows = np.flatnonzero(self.found.rows.is_post)
        columns = {name: self.columns[name].take(rows) for name in ("id", "source", "group")}
        return _table(GROUPS_SCHEMA, columns | {"split": self._group_splits(rows)})

    def removed(self) -> pa.Table:
        sifted = self.found.sifted.values()
        removed = {row: why for source in sifted for row, why in source.removed.items()}
        rows = sorted(removed)
        removals = [removed[row] for row in rows]
        columns = self._take(np.array(rows, np.intp), REMOVED_SCHEMA, {})
        columns["reason"] = [removal.reason for removal in removals]
        columns["score"] = [removal.score for removal in removals]
        kept = pa.array([removal.kept for removal in removals], pa.int64())
        columns["kept_id"] = self.columns["id"].take(kept)
        return _table(REMOVED_SCHEMA, columns)

    def overlap(self) -> pa.Table:
        """Each side shows the label that its raw row has, before any vote."""
        links, labels = self.found.links, self.found.rows.labels
        columns = {"kind": [link[2] for link in links], "score": [link[3] for link in links]}
        for position, side in enumerate("ab"):
            rows = np.array([link[position] for link in links], np.intp)
            for name in ("id", "source", "split"):
                columns[f"{name}_{side}"] = self.columns[name].take(rows)
            columns[f"label_{side}"] = [labels[row].meaning for row in rows.tolist()]
        return _table(OVERLAP_SCHEMA, columns)

    def _group_splits(self, rows: Positions) -> pa.Array:
        division = self.found.division
        return _SPLITS.take(division.splits[division.group_of[rows]])

    def _take(
        self, rows: Positions, fields: Iterable[pa.Field], settled: Mapping[int, RowLabel]
    ) -> dict[str, pa.Array]:
        """Those of `fields` that a row or its label gives."""
        names = [field.name for field in fields]
        label_of = self.label_of.copy()
        label_of[list(settled)] = [self.labels[label] for label in settled.values()]
        codes, distinct = label_of[rows], self.labels
        return {
            name: self.columns[name].take(rows)
            for name in names
            if name in self.columns.column_names
        } | {
            name: pa.array([getattr(label, name) for label in distinct], _LABEL_COLUMNS[name]).take(
                codes
            )
            for name in names
            if name in _LABEL_COLUMNS
        }


def _flat(column: pa.Array) -> pa.Array:
    return column.combine_chunks() if isinstance(column, pa.ChunkedArray) else column


def _among(rows: Positions, chosen: set[int]) -> NDArray[np.bool_]:
    return np.isin(rows, np.fromiter(chosen, np.intp))


def _table(schema: pa.Schema, columns: Mapping[str, object]) -> pa.Table:
    fields = [field.with_type(pa.int64()) if field.name == "text" else field for field in schema]
    return pa.table({name: columns[name] for name in schema.names}, schema=pa.schema(fields))
