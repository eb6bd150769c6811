"""A copy of a release that holds no words of the withheld sources, in any file."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ghaib.corpora.release import (
    OVERLAP,
    OVERLAP_SCHEMA,
    POST_SCHEMA,
    REMOVED,
    REMOVED_SCHEMA,
    SUBSET_SCHEMA,
    TEXT_COLUMNS,
    Manifest,
    Release,
    SourceRecord,
    write_table,
)
from ghaib.corpora.sources.registry import registry
from ghaib.errors import GhaibError
from ghaib.files import write_file


def write_shareable(release: Release, withheld: Sequence[str], folder: Path) -> Manifest:
    """Write the release's tables into `folder`, and return the manifest that describes them."""
    manifest = release.manifest
    sent = pa.array([name for name in manifest.sources if name not in withheld], pa.string())
    files = dict(manifest.files)
    for name in manifest.files:
        data = _checked_bytes(release, name)
        with pq.ParquetFile(pa.BufferReader(data)) as file:
            columns = [column for column in TEXT_COLUMNS if column in file.schema_arrow.names]
            shared = pc.is_in(file.read(["source"])["source"], sent) if columns else None
            if shared is None or pc.all(shared, min_count=0).as_py():
                write_file(folder / name, data)
                continue
            table = file.read()
        for column in columns:
            table = with_column(table, column, pc.if_else(shared, table[column], None))
        files[name] = write_table(table, folder / name)
    sources = {
        name: _without_private_links(record, name in withheld)
        for name, record in manifest.sources.items()
    }
    return manifest.model_copy(
        update={"files": files, "sources": sources, "withheld": list(withheld)}
    )


def with_column(table: pa.Table, name: str, values: pa.ChunkedArray) -> pa.Table:
    return table.set_column(table.column_names.index(name), name, values)


def _checked_bytes(release: Release, name: str) -> bytes:
    """One file of a release. A file or column that we do not know might hold any text."""
    manifest = release.manifest
    schemas = {REMOVED: REMOVED_SCHEMA, OVERLAP: OVERLAP_SCHEMA}
    for configs, schema in ((manifest.sources, POST_SCHEMA), (manifest.subsets, SUBSET_SCHEMA)):
        schemas |= {path: schema for config in configs for path in manifest.paths(config).values()}
    data = (release.path / name).read_bytes()
    if name in schemas and hashlib.sha256(data).hexdigest() == manifest.files[name].sha256:
        found = pq.read_schema(pa.BufferReader(data))
        if found.equals(schemas[name]) and not found.metadata:
            return data
    raise GhaibError(
        f"{release.path / name} is not a table as this ghaib builds it, so it cannot tell whose "
        "text is in it. Build the release again.",
        name,
    )


def _without_private_links(record: SourceRecord, withheld: bool) -> SourceRecord:
    """A user's download link can carry a key, or be all that guards the withheld text."""
    published = {file.url for source in registry().values() for file in source.files}
    files = [
        file.model_copy(update={"url": None})
        if file.url and file.url not in published and (withheld or {"?", "@"} & set(file.url))
        else file
        for file in record.entry.files
    ]
    return record.model_copy(update={"entry": record.entry.model_copy(update={"files": files})})
