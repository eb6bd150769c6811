"""A copy of a release that holds no words of the withheld sources or posts, in any file."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ghaib.corpora.hub.personal import CURRENT_RULES, personal_posts
from ghaib.corpora.release import (
    TEXT_COLUMNS,
    Manifest,
    Release,
    SourceRecord,
    file_schema,
    write_table,
)
from ghaib.corpora.sources.registry import registry
from ghaib.errors import GhaibError
from ghaib.files import write_file


def write_shareable(release: Release, withheld: Sequence[str], folder: Path) -> Manifest:
    """Write the release's tables into `folder`, and return the manifest that describes them."""
    manifest = release.manifest
    originals = {name: _checked_bytes(release, name) for name in manifest.files}
    sent = [name for name in manifest.sources if name not in withheld]
    personal, counts = _personal_posts(release, sent)
    files = dict(manifest.files)
    for name, data in originals.items():
        with pq.ParquetFile(pa.BufferReader(data)) as file:
            columns = [column for column in TEXT_COLUMNS if column in file.schema_arrow.names]
            stays = _stays(file, sent, personal) if columns else None
            if stays is None or pc.all(stays, min_count=0).as_py():
                write_file(folder / name, data)
                continue
            table = file.read()
        for column in columns:
            table = with_column(table, column, pc.if_else(stays, table[column], None))
        files[name] = write_table(table, folder / name)
    sources = {
        name: _without_private_links(record, name in withheld)
        for name, record in manifest.sources.items()
    }
    changes = {"withheld": list(withheld), "withheld_posts": counts}
    return manifest.model_copy(update={"files": files, "sources": sources, **changes})


def with_column(table: pa.Table, name: str, values: pa.ChunkedArray) -> pa.Table:
    return table.set_column(table.column_names.index(name), name, values)


def _stays(file: pq.ParquetFile, sent: Sequence[str], personal: set[str]) -> pa.ChunkedArray:
    rows = file.read(["source", "text_sha256"])
    return pc.and_not(
        pc.is_in(rows["source"], pa.array(sent, pa.string())),
        pc.is_in(rows["text_sha256"], pa.array(personal, pa.string())),
    )


def _personal_posts(release: Release, sent: Sequence[str]) -> tuple[set[str], dict[str, int]]:
    """The hashes of the posts that older rules did not mask fully, and each source's rows of them.

    Such a post cannot be masked now, since its id and hash would no longer be its own.
    """
    if release.manifest.rules == CURRENT_RULES or not sent:
        return set(), {}
    tables = [*map(release.posts, sent), release.removed().filter(pc.field("source").isin(sent))]
    personal = set().union(*map(personal_posts, tables))
    held = (
        pc.field("text_sha256").isin(pa.array(personal, pa.string())) | pc.field("text").is_null()
    )
    counts = Counter(name for table in tables for name in table.filter(held)["source"].to_pylist())
    return personal, dict(sorted(counts.items()))


def _checked_bytes(release: Release, name: str) -> bytes:
    """One file of a release. A file or column that we do not know might hold any text."""
    schema = file_schema(release.manifest, name)
    data = (release.path / name).read_bytes()
    if schema and hashlib.sha256(data).hexdigest() == release.manifest.files[name].sha256:
        found = pq.read_schema(pa.BufferReader(data))
        if found.equals(schema) and not found.metadata:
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
