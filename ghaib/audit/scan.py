"""Read a snapshot's files into evidence, reusing the work for each file that has not changed."""

import os
from collections.abc import Iterator
from functools import lru_cache
from itertools import repeat
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from ghaib.audit.anthology.xml_files import collection_names, read_collection
from ghaib.audit.cache import cache_file, keep, recall
from ghaib.audit.evidence.scanned import ScannedFile, ScanQuery
from ghaib.progress import Progress

if TYPE_CHECKING:
    from ghaib.audit.evidence.scanner import Scanner

_BATCHES = 96
_WORKERS_FROM_BYTES = 24 * 1024**2
_MOST_WORKERS = 4


def scan(folder: Path, query: ScanQuery, progress: Progress) -> dict[str, ScannedFile]:
    """Each file's result, by name. A stored one is used only if the file's content is the same."""
    packed = msgspec.msgpack.encode(query)
    path = cache_file("scan", os.fsencode(folder) + packed)
    known = recall(path, dict[str, ScannedFile]) or {}
    names = collection_names(folder)
    results = {
        name: known[name]
        for name in names
        if name in known and known[name].checksum == read_collection(folder / name)[1]
    }
    changed = [folder / name for name in names if name not in results]
    if changed:
        for batch in _scan_batches(changed, packed, spread=not query.venues):
            results |= msgspec.msgpack.decode(batch, type=dict[str, ScannedFile])
            progress("Reading the Anthology", len(results), len(names))
        keep(path, results)
    return {name: results[name] for name in names}


def _scan_batches(files: list[Path], query: bytes, *, spread: bool) -> Iterator[bytes]:
    batches = [files[start::_BATCHES] for start in range(min(_BATCHES, len(files)))]
    if not spread or sum(file.stat().st_size for file in files) < _WORKERS_FROM_BYTES:
        yield from map(_scan_batch, batches, repeat(query))
        return
    from ghaib.audit.workers import worker_pool

    with worker_pool(_MOST_WORKERS) as pool:
        yield from pool.map(_scan_batch, batches, repeat(query))


def _scan_batch(files: list[Path], query: bytes) -> bytes:
    return msgspec.msgpack.encode({file.name: _scanner(query).scan(file) for file in files})


@lru_cache(maxsize=1)
def _scanner(query: bytes) -> "Scanner":
    from ghaib.audit.evidence.scanner import Scanner

    return Scanner(msgspec.msgpack.decode(query, type=ScanQuery))
