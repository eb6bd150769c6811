"""leaderboard.json: the scores that a release's card shows, and the files that they belong to.

It is no part of the manifest, so recording scores leaves the release's signature as it is.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Self

from pydantic import BaseModel, ConfigDict

from ghaib.corpora.release import Manifest, Release
from ghaib.files import StrPath, read_versioned, to_json
from ghaib.printing import Cell, Table
from ghaib.study import validate

FORMAT = 1
LEADERBOARD = "leaderboard.json"


class _ScoreTable(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True, from_attributes=True)

    title: str
    columns: list[str]
    rows: list[list[Cell]]
    note: str = ""
    signature: str = ""
    name: str = ""


class RecordedScores(BaseModel):
    """`files` has the checksums of the benchmark that the tables may be shown with.

    `withheld` names the sources whose text was missing when the scores were measured.
    """

    model_config = ConfigDict(frozen=True, defer_build=True)

    format: int = FORMAT
    files: dict[str, str]
    withheld: list[str]
    tables: list[_ScoreTable]

    @classmethod
    def of(cls, manifest: Manifest, tables: Sequence[Table]) -> Self:
        stored = [_ScoreTable.model_validate(table) for table in tables]
        return cls(files=_checksums(manifest), withheld=manifest.withheld, tables=stored)

    @classmethod
    def find(cls, folder: Path, manifest: Manifest) -> Self | None:
        """The scores in `folder`, unless they belong to other files than the manifest's."""
        path = folder / LEADERBOARD
        if not path.is_file():
            return None
        scores = validate(cls, read_versioned(path, "a leaderboard", FORMAT), path)
        return scores if scores.files == _checksums(manifest) else None

    def carried_to(self, copy: Manifest) -> Self | None:
        """The scores for a published or restored copy, unless it has text that they never saw."""
        if not set(self.withheld) <= set(copy.withheld):
            return None
        return self.model_copy(update={"files": _checksums(copy)})

    def shown(self) -> list[Table]:
        return [Table(**table.model_dump()) for table in self.tables]

    def to_json(self) -> str:
        return to_json(self.model_dump(mode="json"))


def read_leaderboard(release: StrPath) -> list[Table]:
    """The tables that `record_leaderboard` stored. There are none once the benchmark changes."""
    opened = Release.open(release)
    scores = RecordedScores.find(opened.path, opened.manifest)
    return scores.shown() if scores else []


def _checksums(manifest: Manifest) -> dict[str, str]:
    """A release from before the `benchmark` config is scored on `combined`."""
    config = "benchmark" if "benchmark" in manifest.subsets else "combined"
    return {path: manifest.files[path].sha256 for path in manifest.paths(config).values()}
