"""Everything that one upload sends, settled before the network is touched."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from ghaib.corpora.hub.personal import CURRENT_RULES
from ghaib.corpora.hub.record import RECORD, Kind, PublicationRecord
from ghaib.corpora.hub.settings import PublishSettings, Visibility
from ghaib.corpora.sources.licences import COLUMNS, Decision
from ghaib.files import StrPath, to_json, write_file
from ghaib.outputs import staged_folder
from ghaib.printing import Table


@dataclass(frozen=True)
class Publication:
    """The exact files that go to `repo`, and the decision on each source's text."""

    kind: Kind
    repo: str
    settings: PublishSettings
    signature: str
    content: Mapping[str, bytes] = field(repr=False)
    decisions: tuple[Decision, ...] = ()
    notes: tuple[str, ...] = ()

    @property
    def visibility(self) -> Visibility:
        return self.settings.visibility

    @cached_property
    def files(self) -> dict[str, bytes]:
        """The content and its record, by path."""
        record = PublicationRecord(
            kind=self.kind,
            files={path: _sha256(data) for path, data in sorted(self.content.items())},
            text={d.source: d.ground for d in self.decisions if d.ground},
            withheld=tuple(d.source for d in self.decisions if not d.ground),
            rules=CURRENT_RULES,
        )
        return dict(sorted({**self.content, RECORD: to_json(record.model_dump()).encode()}.items()))

    @cached_property
    def checksums(self) -> dict[str, str]:
        return {path: _sha256(data) for path, data in self.files.items()}

    @property
    def tag(self) -> str:
        """The user's tag, or else one that only these very files can have."""
        return self.settings.tag or f"{self.kind}-{self.checksums[RECORD][:8]}"

    def save(self, folder: StrPath) -> None:
        """Write the files into a folder, to look at them before they go up."""
        with staged_folder(folder, "publication") as stage:
            for path, data in self.files.items():
                write_file(stage / path, data)

    def to_dict(self) -> dict[str, Any]:
        return {
            "repo": self.repo,
            "visibility": self.visibility,
            "tag": self.tag,
            "signature": self.signature,
            "files": [
                {"path": path, "bytes": len(data), "sha256": self.checksums[path]}
                for path, data in self.files.items()
            ],
            "sources": [
                {"source": d.source, "licence": d.licence, "text": bool(d.ground), "why": d.why}
                for d in self.decisions
            ],
        }

    def tables(self) -> list[Table]:
        sizes = [(path, len(data)) for path, data in self.files.items()]
        files = Table(
            f"{self.repo}: {self.visibility}, tag {self.tag}",
            ("File", "Bytes"),
            [*sizes, ("Total", sum(size for _, size in sizes))],
            signature=self.signature,
        )
        licences = Table("Licence decisions", COLUMNS, [d.row() for d in self.decisions])
        return [files, licences] if self.decisions else [files]


def _sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
