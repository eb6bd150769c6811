"""What a release stores of a source: its credit, how it was read, and what its labels meant."""

import re
from collections.abc import Iterable
from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict

from ghaib.corpora.release.layout import Split
from ghaib.labels import Basis, Label, Meaning


def _folder_name(name: str) -> str:
    if not re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,63}", name):
        raise ValueError("a source's name takes up to 64 lower-case letters, digits, _ and -")
    return name


SourceName = Annotated[str, AfterValidator(_folder_name)]


class Record(BaseModel):
    """A part of the manifest."""

    model_config = ConfigDict(frozen=True, defer_build=True)


class PinEntry(Record):
    name: str
    url: str | None = None
    sha256: str | None = None
    git_blob: str | None = None
    bytes: int | None = None


class TableEntry(Record):
    file: str | None = None
    member: str | None = None
    sheet: str | None = None


class AnswersEntry(TableEntry):
    on: str


class SplitEntry(TableEntry):
    answers: AnswersEntry | None = None


class RefinementEntry(Record):
    tables: list[TableEntry]
    label: str | int
    labels: dict[str, Meaning]
    label_names: dict[str, str] = {}


class SourceEntry(TableEntry):
    """The keys mean what they do in a study file, but the language is always stated."""

    title: str | None = None
    authors: str | None = None
    citation: str | None = None
    bibtex: str | None = None
    released: str | None = None
    homepage: str | None = None
    origin: str | None = None
    licence: str | None = None
    licence_note: str | None = None
    copyright: str | None = None
    redistribute: bool | None = None
    language: str
    language_name: str
    script: str | None = None
    harms: list[str] = []
    platform: str | None = None
    period: str | None = None
    collection: str | None = None
    annotators: str | None = None
    agreement: str | None = None
    defects: list[str] = []
    in_study: bool = False
    control: bool = False

    files: list[PinEntry] = []
    how_to_get: str | None = None

    kind: str | None = None
    encoding: str = "utf-8"
    header: bool
    text: str | int
    label: str | int
    label_all: str | None = None
    split_column: str | int | None = None
    splits: dict[Split, SplitEntry] = {}
    count_empty_rows: bool = False
    placeholders: dict[str, str] = {}

    labels: dict[str, Meaning]
    label_names: dict[str, str] = {}
    basis: Basis | None = None
    refine: RefinementEntry | None = None
    paper_labels: dict[str, Label] = {}

    @property
    def label_basis(self) -> Basis:
        return self.basis or implied_basis(self.labels.values(), refined=bool(self.refine))


def implied_basis(labels: Iterable[Meaning], *, refined: bool) -> Basis:
    """The strongest basis that the meanings of a source's labels support."""
    meanings = set(labels)
    if meanings == {"unknown"}:
        return "proxy"
    if "unknown" in meanings and "normal" not in meanings:
        return "partial"
    three = refined or "harmful" not in meanings or meanings >= {"hate", "offensive"}
    return "direct" if three else "binary"
