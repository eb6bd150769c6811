"""Writing a release's tables again with recovered text in them."""

from collections import Counter
from collections.abc import Sequence
from concurrent.futures import Executor, Future
from dataclasses import dataclass, field
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ghaib.corpora.hub.recover import RecoveredText
from ghaib.corpora.hub.withhold import with_column
from ghaib.corpora.release import Release, StoredFile, write_table


@dataclass(frozen=True)
class RefilledFile:
    """A written file, and each source's rows in it that still have no text."""

    stored: StoredFile
    lacking: Counter[str]


@dataclass(frozen=True)
class Refiller:
    """Writes in `pool`. Arrow needs no interpreter, so the next source can be read meanwhile."""

    release: Release
    sources: Sequence[str]
    folder: Path
    pool: Executor
    files: dict[str, Future[RefilledFile]] = field(default_factory=dict)

    def start(self, paths: Sequence[str], recovered: Sequence[RecoveredText]) -> None:
        lookup = self.pool.submit(self._look_up, paths, recovered)
        labels = {row: cell for found in recovered for row, cell in found.unknown_labels.items()}
        for path in sorted(paths, key=lambda path: -self.release.manifest.files[path].rows):
            self.files[path] = self.pool.submit(self._write, path, lookup, labels)

    def _look_up(
        self, paths: Sequence[str], recovered: Sequence[RecoveredText]
    ) -> tuple[pa.Array, dict[str, pa.ChunkedArray]]:
        """The texts, and where each file's rows are in them. One search serves all the files."""
        posts = pa.concat_tables(found.posts for found in recovered)
        tables = [self._read(path, ["source", "text_sha256"]) for path in paths]
        rows = pa.concat_tables(tables)
        ours = pc.is_in(rows["source"], pa.array(self.sources, pa.string()))
        found = pc.if_else(ours, pc.index_in(rows["text_sha256"], posts["text_sha256"]), None)
        places = {}
        for path, table in zip(paths, tables, strict=True):
            places[path], found = found[: len(table)], found[len(table) :]
        return posts["text"].combine_chunks(), places

    def _write(
        self,
        path: str,
        lookup: Future[tuple[pa.Array, dict[str, pa.ChunkedArray]]],
        labels: dict[str, str],
    ) -> RefilledFile:
        table = self._read(path)
        texts, places = lookup.result()
        if "unknown_label" in table.column_names:
            cells = pa.array(map(labels.get, table["id"].to_pylist()), pa.string())
            table = with_column(table, "unknown_label", pc.coalesce(table["unknown_label"], cells))

        def with_text(group: pa.Table) -> pa.Table:
            text = texts.take(group["place"].combine_chunks()).cast(pa.binary()).view(pa.string())
            return with_column(group, "text", pc.coalesce(group["text"], text)).drop_columns(
                "place"
            )

        stored = write_table(
            table.append_column("place", places[path]), self.folder / path, with_text
        )
        lacking = table["source"].filter(pc.and_(table["text"].is_null(), places[path].is_null()))
        return RefilledFile(stored, Counter(lacking.to_pylist()))

    def _read(self, path: str, columns: list[str] | None = None) -> pa.Table:
        with pq.ParquetFile(self.release.path / path) as file:
            return file.read(columns)
