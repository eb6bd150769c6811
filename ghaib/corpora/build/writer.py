"""Writing a release's Parquet files, and counting what is in them."""

from collections.abc import Sequence
from concurrent.futures import Executor, Future
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ghaib.corpora.build.counts import count_posts, tally
from ghaib.corpora.build.tables import RowTables
from ghaib.corpora.release import (
    GROUPS,
    OVERLAP,
    REASONS,
    REMOVED,
    SUBSETS,
    Counts,
    GroupCounts,
    SourceRecord,
    StoredFile,
    data_path,
    write_table,
)
from ghaib.corpora.sources.locations import describe_inputs
from ghaib.corpora.sources.registry import registry
from ghaib.labels import MEANINGS


@dataclass(frozen=True)
class ReleaseWriter:
    """Arrow compresses without Python's lock, so `pool` writes while the next table is made."""

    folder: Path
    pool: Executor
    _written: dict[str, Future[StoredFile]] = field(default_factory=dict)

    def files(self) -> dict[str, StoredFile]:
        """Wait until every file is written."""
        return {name: written.result() for name, written in self._written.items()}

    def source(self, name: str, tables: RowTables, raw: Path) -> SourceRecord:
        rows, sifted = tables.found.rows, tables.found.sifted[name]
        source, span = rows.sources[name], rows.spans[name]
        labels = rows.labels[span.start : span.stop]
        return SourceRecord(
            entry=source.entry(rows.profile.code, rows.profile.name),
            own=name not in registry(),
            inputs=describe_inputs(name, source, raw),
            raw_rows=len(labels),
            raw_labels=tally((label.meaning for label in labels), MEANINGS),
            source_labels=tally((label.source_label for label in labels), source.labels),
            removed=tally((removal.reason for removal in sifted.removed.values()), REASONS),
            kept=self._posts(name, tables, tables.posts(sifted.kept)),
            conflicts=sifted.conflicts,
            leakage=tables.found.leakage[name],
        )

    def subsets(self, tables: RowTables) -> dict[str, Counts]:
        profile, texts = tables.found.rows.profile, tables.found.rows.texts
        grouped = tables.combined()
        combined = grouped.drop_columns("group")
        varieties = pa.array(profile.named("native_mixed"), pa.string())
        mixed = combined.filter(pc.is_in(combined["variety"], varieties))
        switched = [profile.is_code_switched(texts[row]) for row in mixed["text"].to_pylist()]
        subsets = {
            "benchmark": grouped.filter(tables.found.division.benchmark),
            "combined": combined,
            "code_switched": mixed.filter(pa.array(switched, pa.bool_())),
        }
        return {name: self._posts(name, tables, posts) for name, posts in subsets.items()}

    def accounts(self, languages: Sequence[RowTables]) -> None:
        """The files that tell of every source's raw rows."""
        for name, parts in {
            REMOVED: [tables.with_text(tables.removed()) for tables in languages],
            OVERLAP: [tables.overlap() for tables in languages],
            GROUPS: [tables.groups() for tables in languages],
        }.items():
            table = pa.concat_tables(parts)
            self._written[name] = self.pool.submit(write_table, table, self.folder / name)

    def _posts(self, config: str, tables: RowTables, posts: pa.Table) -> Counts:
        rows = tables.found.rows
        counts = count_posts(posts, rows.sources, rows.profile.varieties)
        for split, count in counts.splits.items():
            part = posts if count == counts.rows else posts.filter(pc.field("split") == split)
            name = data_path(config, split, subset=config in SUBSETS)
            path = self.folder / name
            self._written[name] = self.pool.submit(write_table, part, path, tables.with_text)
        return counts


def count_groups(tables: RowTables) -> GroupCounts:
    division = tables.found.division
    sizes = np.bincount(division.group_of[tables.found.combined.kept.rows])
    return GroupCounts(
        groups=int(np.count_nonzero(sizes)),
        largest=int(sizes.max(initial=0)),
        left_out=division.left_out,
    )
