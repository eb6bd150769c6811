"""What a scan of the Anthology's files asks, and what it gives."""

import msgspec

from ghaib.audit.evidence.languages import LanguageCatalogue
from ghaib.audit.result import Edition, Paper


class Vocabulary(msgspec.Struct, frozen=True):
    """All that decides which languages a text names."""

    catalogue: LanguageCatalogue
    not_languages: list[str]
    common_words: list[str]


class ScanQuery(msgspec.Struct, frozen=True):
    """All that a file's result depends on, besides the file."""

    venues: list[str]
    keywords: list[str]
    not_topics: list[str]
    multilingual: list[str]
    vocabulary: Vocabulary
    full_text: bool


class PaperSource(msgspec.Struct, frozen=True, gc=False):
    """What reading a paper needs. `link` names its PDF, and `crc32` is that file's hash."""

    id: str
    title: str
    abstract: str
    link: str
    crc32: str


class ScannedVolume(msgspec.Struct, frozen=True):
    """`sources` are there only for a full-text audit."""

    edition: Edition
    papers: list[Paper]
    withdrawn: list[str]
    sources: list[PaperSource]


class ScannedFile(msgspec.Struct, frozen=True):
    """`venues` are all those that the file names, and `volumes` only those that were asked for."""

    checksum: str
    venues: list[str]
    volumes: list[ScannedVolume]
