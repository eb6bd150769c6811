"""Read the audited papers themselves, reusing the work for each file that has not changed."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec.structs import replace
from xxhash import xxh3_128_hexdigest

from ghaib.audit.anthology.downloads import OFFICIAL_SITE, Approve, PdfLink, download_pdfs
from ghaib.audit.anthology.own_files import own_files
from ghaib.audit.anthology.pages import MAX_PAPER_BYTES
from ghaib.audit.cache import cache_file, keep, recall
from ghaib.audit.evidence.scanned import PaperFile, PaperSource, Reading
from ghaib.audit.result import FullText, Paper, Unread
from ghaib.audit.settings import AuditSettings
from ghaib.progress import Progress
from ghaib.provenance import digest


def find_files(
    sources: Sequence[PaperSource],
    settings: AuditSettings,
    approve: Approve | None,
    progress: Progress,
) -> dict[str, Path | Unread]:
    """Each paper's file, or why it has none."""
    if settings.papers:
        return own_files(settings.papers, [source.id for source in sources])
    links = {source.id: PdfLink(source.link, source.crc32) for source in sources}
    files = download_pdfs([*links.values()], settings.mirror or OFFICIAL_SITE, approve, progress)
    return {paper: files[link] for paper, link in links.items()}


def read_papers(
    sources: Sequence[PaperSource],
    paths: dict[str, Path | Unread],
    rules: bytes,
    progress: Progress,
) -> tuple[dict[str, Reading], str]:
    """Each paper's reading, and a hash of the files. `rules` is the packed vocabulary and rules."""
    files = {source.id: _file(source, paths[source.id]) for source in sources}
    present = {paper: file for paper, file in files.items() if isinstance(file, PaperFile)}
    cache = cache_file("readings", rules)
    known = recall(cache, dict[str, Reading]) or {}
    if new := [file for file in present.values() if file.key not in known]:
        for done, (file, reading) in enumerate(_read(new, rules), 1):
            known[file.key] = reading
            progress("Reading papers", done, len(new))
        keep(cache, {key: reading for key, reading in known.items() if reading.unread != "broken"})
    readings = {
        paper: known[file.key] if isinstance(file, PaperFile) else Reading((), file)
        for paper, file in files.items()
    }
    return readings, digest({paper: file.checksum for paper, file in present.items()}, 8)


def with_readings(papers: Sequence[Paper], readings: dict[str, Reading]) -> list[Paper]:
    return [
        replace(p, studied=readings[p.id].studied, unread=readings[p.id].unread) for p in papers
    ]


def count_readings(papers: Sequence[Paper], rules: str) -> FullText:
    reasons = Counter(paper.unread for paper in papers if paper.unread)
    return FullText(
        read=len(papers) - reasons.total(),
        unread=reasons.total(),
        reasons=dict(reasons.most_common()),
        no_language_stated=sum(not (paper.studied or paper.unread) for paper in papers),
        rules=rules,
    )


def _file(source: PaperSource, path: Path | Unread) -> PaperFile | Unread:
    if isinstance(path, str):
        return path
    try:
        if path.stat().st_size > MAX_PAPER_BYTES:
            return "oversized"
        checksum = xxh3_128_hexdigest(path.read_bytes()) + path.suffix.casefold()
    except OSError:
        return "broken"
    key = xxh3_128_hexdigest(f"{checksum}|{source.title}|{source.abstract}".encode())
    return PaperFile(key, str(path.resolve()), checksum, source.title, source.abstract)


def _read(files: list[PaperFile], rules: bytes) -> Iterator[tuple[PaperFile, Reading]]:
    from ghaib.audit.evidence.reader import read_paper
    from ghaib.audit.workers import map_isolated

    for file, reading in map_isolated(read_paper, files, rules):
        yield file, reading or Reading((), "broken")
