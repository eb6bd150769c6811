"""What an audit found, and its JSON file."""

from codecs import BOM_UTF8
from typing import Literal, Self

import msgspec

from ghaib.errors import GhaibError, unknown
from ghaib.files import StrPath, check_format, read_bytes, write_file

FORMAT = 1

Level = Literal["dedicated", "mentioned"]


class Evidence(msgspec.Struct, frozen=True, gc=False):
    """Why a paper counts for a language."""

    code: str
    level: Level
    field: Literal["title", "abstract", "override"]
    match: str
    snippet: str


class Paper(msgspec.Struct, frozen=True, gc=False):
    id: str
    year: int
    title: str
    has_abstract: bool
    evidence: tuple[Evidence, ...]

    @property
    def url(self) -> str:
        return f"https://aclanthology.org/{self.id}/"


class Edition(msgspec.Struct, frozen=True):
    """A volume. `papers` counts those in the audit."""

    id: str
    year: int
    papers: int
    title: str


class Coverage(msgspec.Struct, frozen=True):
    """One language's papers. `mentioned` includes `dedicated`, which includes `in_title`."""

    code: str
    name: str
    mentioned: list[str]
    dedicated: list[str]
    in_title: list[str]
    speakers: int | None
    speakers_source: str | None
    papers_per_100m: float | None
    fair_share: float | None
    mentioned_by_year: dict[int, int]
    dedicated_by_year: dict[int, int]


class Overruled(msgspec.Struct, frozen=True):
    """A line of the user's overrides. `was` is None if the paper is outside this audit."""

    paper: str
    code: str
    level: Level | Literal["none"]
    was: Level | Literal["none"] | None
    note: str


class Provenance(msgspec.Struct, frozen=True):
    signature: str
    ghaib: str
    source: str
    commit: str | None
    modified: bool
    data: str
    rules: str
    overrides: str | None
    venue: str
    years: str | None
    topic: str | None
    keywords: list[str]


class Audit(msgspec.Struct, frozen=True, kw_only=True):
    format: int = FORMAT
    papers: int
    no_language_named: int
    no_abstract: int
    withdrawn: list[str]
    provenance: Provenance
    editions: list[Edition]
    languages: list[Coverage]
    overruled: list[Overruled]
    records: list[Paper]

    def __repr__(self) -> str:
        return f"<Audit of {self.papers} papers, {self.provenance.signature}>"

    def language(self, name: str) -> Coverage:
        """The row with this code or name."""
        for row in self.languages:
            if name.casefold() in (row.code.casefold(), row.name.casefold()):
                return row
        raise unknown("language in this audit", name, [row.name for row in self.languages])

    def evidence(self, code: str) -> list[tuple[Paper, Evidence]]:
        return [(p, found) for p in self.records for found in p.evidence if found.code == code]

    def gaps(self) -> list[Coverage]:
        """The languages with no dedicated paper, largest first."""
        rows = [row for row in self.languages if row.speakers and not row.dedicated]
        return sorted(rows, key=lambda row: -(row.speakers or 0))

    def unused(self) -> list[str]:
        """A sentence for each override that had no effect."""
        papers = sorted({line.paper for line in self.overruled if line.was is None})
        return [
            f"The override for {paper} is unused: no such paper is audited." for paper in papers
        ]

    def to_json(self) -> bytes:
        return msgspec.json.format(msgspec.json.encode(self), indent=2) + b"\n"

    def save(self, path: StrPath) -> None:
        write_file(path, self.to_json())

    @classmethod
    def load(cls, path: StrPath) -> Self:
        text = read_bytes(path).removeprefix(BOM_UTF8)
        try:
            check_format(msgspec.json.decode(text, type=_Version).format, path, "an audit", FORMAT)
            return msgspec.json.decode(text, type=cls)
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            raise GhaibError(
                f"{path} is not a saved audit ({error}). "
                "Write one with `ghaib audit run --out audit.json`.",
                path,
            ) from None


class _Version(msgspec.Struct):
    format: object = None
