"""Read a snapshot's files into evidence, reusing the work for each file that has not changed."""

import os
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from importlib.util import find_spec
from itertools import repeat
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import msgspec
from xxhash import xxh3_128_hexdigest

from ghaib.audit.evidence.languages import Catalogue, build_catalogue
from ghaib.audit.result import Paper
from ghaib.files import cache_dir, read_bytes, write_file
from ghaib.progress import Progress
from ghaib.provenance import digest

if TYPE_CHECKING:
    from ghaib.audit.evidence.rules import Rules
    from ghaib.audit.scanner import Scanner

MAX_XML_BYTES = 256 * 1024**2

_KEPT_IN_CACHE = 24
_BATCHES = 96
_WORKERS_FROM_BYTES = 24 * 1024**2
_MOST_WORKERS = 4

T = TypeVar("T")


class ScannedVolume(msgspec.Struct, frozen=True):
    id: str
    year: int
    title: str
    papers: list[Paper]
    withdrawn: list[str]


class ScannedFile(msgspec.Struct, frozen=True):
    """`venues` are all those that the file names, and `volumes` only those that were asked for."""

    checksum: str
    venues: list[str]
    volumes: list[ScannedVolume]


class Query(msgspec.Struct, frozen=True):
    """All that a file's result depends on, besides the file."""

    venues: list[str]
    keywords: list[str]
    catalogue: Catalogue
    not_languages: list[str]
    common_words: list[str]


def catalogue_for(rules: "Rules") -> Catalogue:
    path = _cache_file("languages", rules.model_dump_json().encode())
    catalogue = _recall(path, Catalogue)
    if catalogue is None:
        catalogue = build_catalogue(rules)
        _keep(path, catalogue)
    return catalogue


def scan(folder: Path, query: Query, progress: Progress) -> dict[str, ScannedFile]:
    """Each file's result, by name. A stored one is used only if the file's content is the same."""
    packed = msgspec.msgpack.encode(query)
    path = _cache_file("scan", os.fsencode(folder) + packed)
    known = _recall(path, dict[str, ScannedFile]) or {}
    names = sorted(n for n in os.listdir(folder) if n.endswith(".xml") and n[0] != ".")  # noqa: PTH208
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
        _keep(path, results)
    return {name: results[name] for name in names}


def read_collection(file: Path) -> tuple[bytes, str]:
    data = read_bytes(file, MAX_XML_BYTES)
    return data, xxh3_128_hexdigest(data)


def _scan_batches(files: list[Path], query: bytes, *, spread: bool) -> Iterator[bytes]:
    batches = [files[start::_BATCHES] for start in range(min(_BATCHES, len(files)))]
    if not spread or sum(file.stat().st_size for file in files) < _WORKERS_FROM_BYTES:
        yield from map(_scan_batch, batches, repeat(query))
        return
    import loky  # unlike the standard pools, it needs no __main__ guard in the user's script

    with loky.ProcessPoolExecutor(min(loky.cpu_count(), _MOST_WORKERS)) as pool:
        yield from pool.map(_scan_batch, batches, repeat(query))


def _scan_batch(files: list[Path], query: bytes) -> bytes:
    return msgspec.msgpack.encode({file.name: _scanner(query).scan(file) for file in files})


@lru_cache(maxsize=1)
def _scanner(query: bytes) -> "Scanner":
    from ghaib.audit.scanner import Scanner

    return Scanner(msgspec.msgpack.decode(query, type=Query))


def _cache_file(kind: str, query: bytes) -> Path:
    """Named after the query, this package's code, and the installed copies of its data sources."""
    code = b"".join(file.read_bytes() for file in sorted(Path(__file__).parent.rglob("*.py")))
    specs = map(find_spec, ("acl_anthology", "langcodes", "language_data"))
    installed = [Path(spec.origin).stat().st_mtime_ns for spec in specs if spec and spec.origin]
    key = digest([xxh3_128_hexdigest(query + code), installed], 24)
    return cache_dir() / "audit" / f"{kind}-{key}.msgpack"


def _recall(path: Path, kind: type[T]) -> T | None:
    try:
        return msgspec.msgpack.decode(path.read_bytes(), type=kind)
    except (OSError, msgspec.DecodeError):
        return None


def _keep(path: Path, value: object) -> None:
    with suppress(OSError):  # the answer is right without a cache, only slower
        write_file(path, msgspec.msgpack.encode(value))
        stored = sorted(path.parent.glob("*.msgpack"), key=lambda file: -file.stat().st_mtime)
        for old in stored[_KEPT_IN_CACHE:]:
            old.unlink()
