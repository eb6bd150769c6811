"""The release format: its Parquet schemas and its manifest, and opening and checking a release."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Self, get_args

import pyarrow as pa
import pyarrow.parquet as pq
from pydantic import BaseModel, ConfigDict, Field

from ghaib.corpora.card.settings import CardSettings
from ghaib.corpora.sources.locations import InputFile
from ghaib.corpora.sources.source import SUBSETS, Source, SourceName, Split
from ghaib.errors import GhaibError, unknown
from ghaib.files import StrPath, read_versioned
from ghaib.provenance import file_sha256
from ghaib.study import Protocol, validate

FORMAT = 1
MANIFEST = "manifest.json"
REMOVED = "removed.parquet"
OVERLAP = "overlap.parquet"
CARD = "README.md"
SPLITS: tuple[Split, ...] = get_args(Split)
_GROUP_ROWS = 65_536

REASONS = {
    "empty": "The row has no text.",
    "no_split": "The post is in none of the source's official splits.",
    "unknown_label": "The label is missing, or is not one that the source defines.",
    "label_tie": "Copies of the text have different labels, and none has the most votes.",
    "outvoted": "Most copies of the text have another label.",
    "exact": "A kept row has the same text.",
    "same_key": "A kept row differs only in spacing, punctuation, case or the like.",
    "near": "A kept row with the same label is a near copy.",
}
"""Why a row can be removed, in the order in which the build decides."""

_LABEL_FIELDS = [
    ("label", pa.string()),
    ("harmful", pa.bool_()),
    ("label_basis", pa.string()),
    ("source_label", pa.string()),
]
POST_SCHEMA = pa.schema(
    [
        ("id", pa.string()),
        ("source", pa.string()),
        ("split", pa.string()),
        ("text", pa.string()),
        *_LABEL_FIELDS,
        ("source_sublabel", pa.string()),
        ("paper_label", pa.string()),
        ("variety", pa.string()),
        ("control", pa.bool_()),
        ("label_conflict", pa.bool_()),
        ("near_conflict", pa.bool_()),
        ("text_sha256", pa.string()),
    ]
)
MEMBER = pa.struct([("id", pa.string()), ("source", pa.string()), *_LABEL_FIELDS])
SUBSET_SCHEMA = POST_SCHEMA.append(pa.field("members", pa.list_(pa.field("element", MEMBER))))
REMOVED_SCHEMA = pa.schema(
    [
        ("id", pa.string()),
        ("source", pa.string()),
        ("split", pa.string()),
        ("reason", pa.string()),
        ("kept_id", pa.string()),
        ("score", pa.float64()),
        ("text", pa.string()),
        *_LABEL_FIELDS,
        ("unknown_label", pa.string()),
        ("text_sha256", pa.string()),
    ]
)
OVERLAP_SCHEMA = pa.schema(
    [
        *[(f"{name}_{side}", pa.string()) for side in "ab" for name in ("id", "source", "split")],
        ("kind", pa.string()),
        ("score", pa.float64()),
        ("label_a", pa.string()),
        ("label_b", pa.string()),
    ]
)
TEXT_COLUMNS = ("text", "unknown_label")
"""The only columns, in any file, that can hold words of a post. `source` says whose they are."""


class _Record(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)


class Counts(_Record):
    """The rows of one source or subset. A value that never occurs is left out."""

    rows: int
    splits: dict[str, int]
    labels: dict[str, int]
    """By hate, offensive, normal, harmful (of no stated kind) and unknown."""
    bases: dict[str, int]
    varieties: dict[str, int]
    sources: dict[str, int]
    label_conflicts: int
    near_conflicts: int


class Conflicts(_Record):
    """Texts whose copies have different labels within one source."""

    texts: int
    settled: int
    tied: int


class Leakage(_Record):
    """The raw test rows, and those with a copy, or else a near copy, in another split."""

    test_rows: int
    copies: int
    near_copies: int


class SourceRecord(_Record):
    """One source's funnel: `raw_rows` is `kept.rows` plus the sum of `removed`."""

    entry: Source
    own: bool = False
    """Whether the study added the source, which is then not in the registry."""
    inputs: list[InputFile]
    raw_rows: int
    raw_labels: dict[str, int]
    source_labels: dict[str, int]
    """Raw rows under each label that the source defines."""
    removed: dict[str, int]
    kept: Counts
    conflicts: Conflicts
    leakage: Leakage


class SharedTexts(_Record):
    """Distinct raw texts of source `a` that are also in `b`, each under its closest kind."""

    a: str
    b: str
    texts: int
    kinds: dict[str, int]


class StoredFile(_Record):
    sha256: str
    bytes: int
    rows: int


class Manifest(_Record):
    """manifest.json. It holds no words of any post, no local path and no time."""

    format: int = FORMAT
    signature: str
    ghaib: str
    protocol: Protocol
    publishable: bool
    rules: str
    threshold: float
    command: str
    card: CardSettings = CardSettings()
    sources: dict[SourceName, SourceRecord]
    subsets: dict[str, Counts]
    """`combined` and `code_switched`."""
    code_switch_precision: dict[str, Any] = {}
    """How often the test for the code-switched subset was right on a model-labelled sample."""
    overlap: list[SharedTexts]
    """Both directions of each pair of sources. A pair that shares nothing is left out."""
    files: dict[Annotated[str, Field(pattern=r"^([\w-]+/)*[\w-]+\.parquet$")], StoredFile]
    withheld: list[str] = []
    """Sources whose text was left out when this copy was published."""

    def paths(self, config: str) -> dict[Split, str]:
        """The file of each split of a source or subset. A split without rows has none."""
        if config not in self.sources and config not in self.subsets:
            raise unknown("source or subset", config, [*self.sources, *self.subsets])
        paths = {split: data_path(config, split) for split in SPLITS}
        return {split: path for split, path in paths.items() if path in self.files}


def data_path(config: str, split: str) -> str:
    return f"{'subsets' if config in SUBSETS else 'data'}/{config}/{split}.parquet"


def write_table(
    table: pa.Table, path: Path, complete: Callable[[pa.Table], pa.Table] = lambda group: group
) -> StoredFile:
    """Write one file of a release into a staged folder. Equal tables give equal bytes.

    `complete` gives each row group its last form, so that large columns are never held whole.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    schema = complete(table.slice(0, 0)).schema
    repetitive = [name for name in schema.names if not name.startswith(("id", "text"))]
    # Through Python's own file, a full disk raises the OSError that the command line explains.
    with (
        path.open("wb") as file,
        pq.ParquetWriter(
            file, schema, compression="zstd", use_dictionary=repetitive, write_statistics=False
        ) as writer,
    ):
        for start in range(0, max(table.num_rows, 1), _GROUP_ROWS):
            writer.write_table(complete(table.slice(start, _GROUP_ROWS)).combine_chunks())
    return StoredFile(sha256=file_sha256(path), bytes=path.stat().st_size, rows=table.num_rows)


@dataclass(frozen=True)
class Release:
    """A built release on disk."""

    path: Path
    manifest: Manifest

    @classmethod
    def open(cls, path: StrPath) -> Self:
        manifest = Path(path) / MANIFEST
        if not manifest.is_file():
            raise GhaibError(
                f"{path} is not a corpus release: it has no {MANIFEST}. Make one with "
                "`ghaib corpora build --out RELEASE`.",
                path,
            )
        document = read_versioned(manifest, "a release manifest", FORMAT)
        return cls(Path(path), validate(Manifest, document, manifest))

    def verify(self) -> None:
        """Raise unless each file that the manifest lists is there, with its checksum."""
        changed = [
            name
            for name, stored in self.manifest.files.items()
            if not (self.path / name).is_file() or file_sha256(self.path / name) != stored.sha256
        ]
        if changed:
            raise GhaibError(
                f"{self.path} does not match its manifest. Missing or changed: "
                f"{', '.join(changed)}. Build the release again.",
                changed,
            )

    def posts(self, config: str = "combined") -> pa.Table:
        """Every split of one source or subset. Call `.to_pandas()` on it for a data frame."""
        tables = [self._read(name) for name in self.manifest.paths(config).values()]
        schema = SUBSET_SCHEMA if config in SUBSETS else POST_SCHEMA
        return pa.concat_tables(tables) if tables else schema.empty_table()

    def removed(self) -> pa.Table:
        return self._read(REMOVED)

    def overlap(self) -> pa.Table:
        return self._read(OVERLAP)

    def _read(self, name: str) -> pa.Table:
        try:
            with pq.ParquetFile(self.path / name) as file:
                return file.read()
        except (pa.ArrowException, OSError):
            raise GhaibError(
                f"{self.path / name} is missing or damaged. Build the release again.", name
            ) from None
