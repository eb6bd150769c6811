"""One system's answers, wherever they came from, and their scoring."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import pyarrow as pa

from ghaib.benchmark.split import BenchmarkSplit
from ghaib.labels import UNUSABLE, VERDICTS
from ghaib.provenance import digest
from ghaib.stats import Scoring, score_systems

SEED = 0
"""Fixed, so that rows which were recorded at different times share one signature."""

_FINAL = {*VERDICTS, *UNUSABLE}


@dataclass(frozen=True)
class SystemAnswers:
    name: str
    outcomes: Mapping[str, str]
    """By id, for the test posts and the control's."""
    kind: str
    two_way: bool
    public_name: str = ""
    """The name without a local path, if it holds one."""
    revision: str | None = None
    label_map: dict[str, str] | None = None
    threshold: float | None = None
    notes: list[str] = field(default_factory=list)

    def covers(self, ids: Sequence[str]) -> bool:
        """Whether each post has a reply, even if that is a refusal."""
        return all(self.outcomes.get(id_) in _FINAL for id_ in ids)

    def digest(self) -> str:
        """A hash of the answers, which is the same wherever they were made."""
        return digest(dict(self.outcomes))


def score_answers(split: BenchmarkSplit, systems: Sequence[SystemAnswers]) -> Scoring:
    """The scores, in the order of `systems`, each of which is named by its position."""
    ids = split.posts["id"].to_pylist()
    gold = split.posts.rename_columns({"source": "dataset", "label": "gold"})
    columns = pa.concat_tables([gold] * len(systems)).to_pydict()
    columns["model"] = [str(position) for position in range(len(systems)) for _ in ids]
    columns["original"] = [system.outcomes.get(id_, "") for system in systems for id_ in ids]
    return score_systems(columns, seed=SEED)
