"""One collection file, read into evidence."""

import re
from collections.abc import Sequence
from pathlib import Path

from ghaib.audit.anthology.collection import Volume, parse, volumes
from ghaib.audit.evidence.mentions import Matcher
from ghaib.audit.evidence.topics import topic_test
from ghaib.audit.result import Paper
from ghaib.audit.scan import Query, ScannedFile, ScannedVolume, read_collection

_VENUE = re.compile(rb"<venue>\s*([^<\s]+)\s*</venue>")


class Scanner:
    def __init__(self, query: Query) -> None:
        self._venues: Sequence[str] = query.venues
        self._matcher = Matcher(query.catalogue, query.not_languages, query.common_words)
        self._on_topic = topic_test(query.keywords) if query.keywords else None

    def scan(self, file: Path) -> ScannedFile:
        data, checksum = read_collection(file)
        named = sorted({slug.decode(errors="replace").lower() for slug in _VENUE.findall(data)})
        whole = data[-100:].rstrip().endswith(b"</collection>")
        if self._venues and whole and named and set(named).isdisjoint(self._venues):
            return ScannedFile(checksum, named, [])
        found = volumes(parse(data, file), file, self._venues)
        return ScannedFile(checksum, named, [self._audit(volume) for volume in found])

    def _audit(self, volume: Volume) -> ScannedVolume:
        entries, evidence = volume.entries, self._matcher.evidence
        if self._on_topic:
            entries = [e for e in entries if self._on_topic(f"{e.title} | {e.abstract}")]
        papers = [
            Paper(identifier, volume.year, title, bool(abstract), evidence(title, abstract))
            for identifier, title, abstract, withdrawn in entries
            if not withdrawn
        ]
        withdrawn = [entry.id for entry in entries if entry.withdrawn]
        return ScannedVolume(volume.id, volume.year, volume.title, papers, withdrawn)
