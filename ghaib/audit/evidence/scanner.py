"""One collection file, read into evidence."""

import re
from pathlib import Path

import msgspec

from ghaib.audit.anthology.collection import PaperMetadata, Volume, parse, volumes
from ghaib.audit.anthology.xml_files import read_collection
from ghaib.audit.evidence.mentions import MentionFinder
from ghaib.audit.evidence.scanned import (
    Citation,
    PaperSource,
    ScannedFile,
    ScannedVolume,
    ScanQuery,
)
from ghaib.audit.evidence.topics import Keywords, TopicTest
from ghaib.audit.result import Edition, Paper

_VENUE = re.compile(rb"<venue>\s*([^<\s]+)\s*</venue>")


class Scanner:
    def __init__(self, query: ScanQuery) -> None:
        self._query = query
        self._finder = MentionFinder(query.vocabulary)
        self._on_topic = TopicTest(query.topic) if query.topic.words else None
        self._multilingual = Keywords(query.multilingual)

    def scan(self, file: Path) -> ScannedFile:
        data, checksum = read_collection(file)
        venues = self._query.venues
        slugs = set(_VENUE.findall(data)) if venues else set()
        named = sorted({slug.decode(errors="replace").lower() for slug in slugs})
        whole = data[-100:].rstrip().endswith(b"</collection>")
        if whole and named and set(named).isdisjoint(venues):
            return ScannedFile(checksum, named, [])
        found = volumes(parse(data, file), file, venues)
        return ScannedFile(checksum, named, [self._audit(volume) for volume in found])

    def _audit(self, volume: Volume) -> ScannedVolume:
        entries = volume.entries
        if self._on_topic:
            entries = [e for e in entries if self._on_topic(e.title, e.abstract)]
        kept = [entry for entry in entries if not entry.withdrawn]
        to_read = kept if self._query.full_text else []
        citations = [Citation(e.key, e.authors, e.pages, e.doi) for e in kept]
        return ScannedVolume(
            Edition(volume.id, volume.year, len(kept), volume.title, volume.cited_as),
            [self._paper(entry, volume.year) for entry in kept],
            [entry.id for entry in entries if entry.withdrawn],
            [PaperSource(e.id, e.title, e.abstract, *e.link) for e in to_read],
            msgspec.Raw(msgspec.msgpack.encode(citations)),
        )

    def _paper(self, entry: PaperMetadata, year: int) -> Paper:
        title, abstract = entry.title, entry.abstract
        evidence = self._finder.evidence(title, abstract)
        multilingual = not evidence and self._multilingual.count(f"{title} | {abstract}") > 0
        return Paper(entry.id, year, title, bool(abstract), evidence, multilingual=multilingual)
