"""What the workers that scan the Anthology and read its papers are given, and give back."""

import msgspec

from ghaib.audit.evidence.languages import LanguageCatalogue
from ghaib.audit.evidence.topics import Topic
from ghaib.audit.result import Edition, Evidence, Paper, Unread


class Vocabulary(msgspec.Struct, frozen=True):
    """All that decides which languages a text names."""

    catalogue: LanguageCatalogue
    not_languages: list[str]
    common_words: list[str]


class StudiedRules(msgspec.Struct, frozen=True):
    """The lists of data/studied.toml."""

    references: list[str]
    skipped_sections: list[str]
    other_sections: list[str]
    passing: list[str]
    hypothetical: list[str]
    others: list[str]
    phrases: list[str]
    people: list[str]
    authors: list[str]
    using: list[str]
    data: list[str]
    code_words: list[str]


class ScanQuery(msgspec.Struct, frozen=True):
    """All that a file's result depends on, besides the file."""

    venues: list[str]
    topic: Topic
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


class PaperFile(msgspec.Struct, frozen=True, gc=False):
    """A file to read. `key` stands for its content together with the title and the abstract."""

    key: str
    path: str
    checksum: str
    title: str
    abstract: str


class Reading(msgspec.Struct, frozen=True, gc=False):
    studied: tuple[Evidence, ...]
    unread: Unread | None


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
