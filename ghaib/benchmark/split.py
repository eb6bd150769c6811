"""The posts that every system is scored on: a benchmark's test split, and its English control."""

from dataclasses import dataclass
from typing import Self

import pyarrow as pa
import pyarrow.compute as pc

from ghaib.corpora import Release
from ghaib.errors import GhaibError
from ghaib.files import StrPath
from ghaib.provenance import digest

_GOLD = ["id", "source", "label", "harmful", "label_basis", "control", "variety"]


@dataclass(frozen=True)
class BenchmarkSplit:
    release: Release
    posts: pa.Table
    """The gold of the test posts, and then of the control's."""
    train: pa.Table
    """The `source` and `harmful` of each training post."""
    without_text: list[str]
    """The sources of which this copy withholds some of `posts`."""

    @classmethod
    def open(cls, path: StrPath) -> Self:
        release = Release.open(path)
        benchmark = release.posts("benchmark")
        release.verify()
        in_test = pc.field("split") == "test"
        parts = [benchmark.filter(in_test)]
        if not parts[0].num_rows:
            raise GhaibError(
                f"{path} has no benchmark test split. Build the release again, with more posts "
                "from sources that label both harmful and normal ones.",
                path,
            )
        held_out = release.groups().filter(in_test)["id"]
        for name, source in release.manifest.sources.items():
            if source.entry.control:
                parts.append(release.posts(name).filter(pc.field("id").isin(held_out)))
        posts = pa.concat_tables(part.select([*_GOLD, "text"]) for part in parts)
        return cls(
            release,
            posts.select(_GOLD),
            benchmark.select(["source", "harmful"]).filter(pc.equal(benchmark["split"], "train")),
            posts["source"].filter(pc.is_null(posts["text"])).unique().to_pylist(),
        )

    def ids(self, *, control: bool = False) -> list[str]:
        ids: list[str] = self._part(control)["id"].to_pylist()
        return ids

    def sources(self, *, control: bool = False) -> list[str]:
        names: list[str] = self._part(control)["source"].unique().to_pylist()
        return names

    def digest(self) -> str:
        """A hash of the ids and gold, which a copy with withheld text shares."""
        return digest(self.posts.to_pydict())

    def _part(self, control: bool) -> pa.Table:
        return self.posts.filter(pc.field("control") == control)
